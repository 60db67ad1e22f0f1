# What the explanations share: each is a data frame that prints as a worked
# exercise for as long as it is whole, and as any data frame after that.

new_explanation <- function(columns, class, ...) {
  structure(
    list2DF(columns),
    work = list(..., fingerprint = fingerprint(columns)),
    class = c(class, "data.frame")
  )
}

# A few numbers that change when rows or columns are dropped, moved or edited.
fingerprint <- function(columns) {
  vapply(
    columns,
    function(x) {
      if (!is.numeric(x) && !is.logical(x)) {
        return(length(x))
      }
      sum(as.double(x) * seq_along(x), na.rm = TRUE)
    },
    0
  )
}

# `lines` is a function of `x`, its `work` attribute and `n` that gives the
# text.
print_explanation <- function(x, n, lines, ...) {
  n <- check_number(n, "n", 1, whole = TRUE)
  if (is_whole_explanation(x)) {
    writeLines(lines(x, attr(x, "work"), n))
  } else {
    print(as.data.frame(x), ...)
  }
  invisible(x)
}

is_whole_explanation <- function(x) {
  identical(attr(x, "work")$fingerprint, fingerprint(x))
}

# Keep the worked exercise where R Markdown prints data frames as tables.
#' @rawNamespace S3method(knitr::knit_print, cartreg_steps, knit_explanation)
#' S3method(knitr::knit_print, cartreg_candidates, knit_explanation)
#' S3method(knitr::knit_print, cartreg_metric_sums, knit_explanation)
knit_explanation <- function(x, ...) {
  if (is_whole_explanation(x)) print(x) else NextMethod()
}

# Numbers with the same decimals, so that a column of them can be added up.
format_addends <- function(x, digits = 4L) {
  size <- max(abs(x[is.finite(x)]), 0)
  if (size < 1e-4 || size >= 1e15) {
    return(format_number(x, digits))
  }
  decimals <- max(0, digits - 1 - floor(log10(size)))
  x <- round(x, decimals) + 0
  while (decimals > 0 && all(round(x, decimals - 1) == x, na.rm = TRUE)) {
    decimals <- decimals - 1
  }
  with_commas(sprintf("%.*f", as.integer(decimals), x))
}

# Set columns of text side by side, aligned on the right but for those in
# `left`.
exercise_lines <- function(columns, left = integer()) {
  aligned <- lapply(columns, function(text) {
    width <- nchar(text, "width", keepNA = FALSE)
    paste0(strrep(" ", max(width) - width), text)
  })
  aligned[left] <- lapply(columns[left], pad)
  sub(" +$", "", do.call(paste, c(list(""), unname(aligned), sep = "  ")))
}

# As `exercise_lines()`, wrapping one column into the room that the rest leave.
wrapped_lines <- function(columns, k, left = k) {
  rest <- max(text_columns(exercise_lines(columns[-k])))
  room <- max(30L, getOption("width", 80L) - rest - 2L)
  cells <- wrap_rules(columns[[k]], room)
  first <- sequence(lengths(cells)) == 1L
  blank <- character(length(first))
  columns <- lapply(columns, function(text) replace(blank, first, text))
  columns[[k]] <- unlist(cells)
  exercise_lines(columns, left)
}

# As in "bad in 5 of 40 (12%)", for each of some `event_stats()`.
seen_event_text <- function(fit, stats) {
  label <- label_text(fit$response$classes[event_of(fit)])
  text <- sprintf("%s in %s", label, event_count_text(fit, stats))
  some <- which(!is.na(stats$rate))
  if (length(some) == 0L) {
    return(text)
  }
  replace(
    text,
    some,
    paste0(text[some], " (", share_text(stats$rate[some]), ")")
  )
}

paragraph <- function(...) {
  wrap_text(paste(c(...), collapse = " "), getOption("width", 80L) - 1L)
}

# Conditions in words, with long names and sets of levels shortened. Operators,
# cuts and "or missing" are kept, even if they then run over.
short_conditions <- function(
  conditions,
  predictors,
  most = max(40L, getOption("width", 80L) - 30L),
  lines = 1L,
  comma = ", "
) {
  brief <- function(names) {
    short <- shorten(names, max(12L, most - 22L))
    ifelse(short %in% short[duplicated(short)], names, short)
  }
  text <- condition_text(conditions, predictors, comma = comma)
  wordy <- unique(conditions$variable[text_columns(unbroken(text)) > most])
  predictors$name[wordy] <- brief(predictors$name[wordy])
  long <- which(conditions$variable %in% wordy)
  for (levels in c(12L, 8L, 6L, 4L, 3L, 2L, 1L, 0L)) {
    if (levels == 0L) {
      listed <- wordy[lengths(predictors$levels[wordy]) > 0L]
      predictors$levels[listed] <- lapply(predictors$levels[listed], brief)
    }
    part <- lapply(conditions, `[`, long)
    text[long] <- condition_text(part, predictors, max(1L, levels), comma)
    long <- long[text_columns(unbroken(text[long])) > most * lines]
  }
  text
}

wrappable_conditions <- function(conditions, predictors) {
  short_conditions(conditions, predictors, lines = 3L, comma = ",\t")
}
