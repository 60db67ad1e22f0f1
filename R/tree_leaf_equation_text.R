# Equations in words, for rules and pictures.

# The significant digits of a node's intercept, slopes and fills. They need more
# where the terms are large beside the leaf's range: rounding must not move
# their sum by more than a thousandth of it.
term_digits <- function(linear, node, digits = NULL) {
  if (!is.null(digits)) {
    return(digits)
  }
  e <- lapply(linear, `[[`, node)
  range <- e$upper - e$lower
  size <- max(abs(e$slopes * e$fills), 0) / range
  least <- max(equation_digits(linear), 3 + ceiling(log10(size)), na.rm = TRUE)
  digits <- min(15, least):15
  error <- function(digits) {
    off <- function(x) abs(signif(x, digits) - x)
    off(e$intercept) +
      sum(off(e$slopes) * abs(e$fills), abs(e$slopes) * off(e$fills))
  }
  Find(function(d) !isTRUE(error(d) > range / 1000), digits, nomatch = 15)
}

equation_digits <- function(linear) {
  telling_digits(c(linear$lower[1L], linear$upper[1L]), 4L)
}

# The rounded intercept, then each term with its sign. `mark` is applied to the
# text of the numbers.
equation_parts <- function(fit, node, mark = identity, digits = NULL) {
  linear <- fit$tree$linear
  e <- lapply(linear, `[[`, node)
  if (length(e$variables) == 0L) {
    value <- min(max(e$intercept, e$lower), e$upper)
    return(mark(format_number(value, digits %||% equation_digits(linear))))
  }
  digits <- term_digits(linear, node, digits)
  numbers <- mark(format_number(c(e$intercept, abs(e$slopes)), digits))
  names <- term_names(equation_terms(fit$tree, node), fit$predictors)
  c(
    numbers[1L],
    paste(ifelse(e$slopes < 0, "-", "+"), numbers[-1L], "*", names)
  )
}

# The equation with its limits and fills, in phrases that must stay whole.
equation_phrases <- function(fit, node, digits = NULL) {
  linear <- fit$tree$linear
  e <- lapply(linear, `[[`, node)
  parts <- equation_parts(fit, node, digits = digits)
  if (length(e$variables) == 0L) {
    return(parts)
  }
  ends <- format_number(
    c(e$lower, e$upper),
    digits %||% (equation_digits(linear) - 1L)
  )
  terms <- equation_terms(fit$tree, node)
  fills <- paste(
    "missing",
    term_names(terms, fit$predictors),
    "as",
    format_number(e$fills, term_digits(linear, node, digits))
  )
  phrases <- c(
    parts,
    paste0("within [", toString(ends), "]"),
    fills[fit$predictors$has_missing[e$variables] & lengths(terms$levels) == 0L]
  )
  listed <- seq(length(parts), length(phrases) - 1L)
  replace(phrases, listed, paste0(phrases[listed], ","))
}

# Lines of at most `room` columns, broken only between phrases.
equation_lines <- function(fit, node, room) {
  join <- function(lines, phrase) {
    longer <- paste(lines[length(lines)], phrase)
    if (text_columns(longer) > room) {
      return(c(lines, phrase))
    }
    replace(lines, length(lines), longer)
  }
  Reduce(join, equation_phrases(fit, node))
}

# The `equation` and `detail` lines of a leaf's box in a picture.
equation_box <- function(fit, leaf) {
  linear <- fit$tree$linear
  parts <- equation_parts(fit, leaf, with_commas)
  ends <- value_text(c(linear$lower[leaf], linear$upper[leaf]))
  list(
    equation = parts,
    detail = if (length(parts) > 1L) paste("limits", ends[1L], "to", ends[2L])
  )
}
