# Equations in words, for rules and pictures.

#' A node's equation, rounded: its intercept, then each term with its sign
#'
#' @param fit A fit with equations.
#' @param node Integer: a node id.
#' @param digits Least number of significant digits.
#' @param mark Function applied to the text of the numbers.
#' @noRd
equation_parts <- function(fit, node, digits, mark = identity) {
  e <- lapply(fit$tree$linear, `[[`, node)
  if (length(e$variables) == 0L) {
    return(mark(format_number(min(max(e$intercept, e$lower), e$upper), digits)))
  }
  # A slope needs more digits where its term is large beside the leaf's range.
  size <- max(abs(e$slopes * e$fills)) / (e$upper - e$lower)
  digits <- min(15, max(digits, 3 + ceiling(log10(size))), na.rm = TRUE)
  numbers <- mark(format_number(c(e$intercept, abs(e$slopes)), digits))
  names <- one_line(fit$predictors$name[e$variables])
  c(
    numbers[1L],
    paste(ifelse(e$slopes < 0, "-", "+"), numbers[-1L], "*", names)
  )
}

equation_digits <- function(linear) {
  telling_digits(c(linear$lower[1L], linear$upper[1L]), 4L)
}

equation_text <- function(fit, nodes) {
  digits <- equation_digits(fit$tree$linear)
  one <- function(node) {
    e <- lapply(fit$tree$linear, `[[`, node)
    ends <- format_number(c(e$lower, e$upper), digits - 1L)
    names <- one_line(fit$predictors$name[e$variables])
    fills <- paste("missing", names, "as", format_number(e$fills, 4L))
    toString(c(
      paste(equation_parts(fit, node, digits), collapse = " "),
      if (length(names) > 0L) paste0("within [", toString(ends), "]"),
      fills[fit$predictors$has_missing[e$variables]]
    ))
  }
  vapply(nodes, one, "")
}

equation_box <- function(fit, leaf) {
  linear <- fit$tree$linear
  parts <- equation_parts(fit, leaf, equation_digits(linear), with_commas)
  ends <- value_text(c(linear$lower[leaf], linear$upper[leaf]))
  list(
    equation = parts,
    detail = if (length(parts) > 1L) paste("limits", ends[1L], "to", ends[2L])
  )
}
