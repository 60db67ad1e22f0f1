# Numbers as they are written in pictures.

#' Mark thousands if any number has five whole digits, so that years stay bare
#'
#' @param text Character vector of numbers.
#' @param values Double vector: the same numbers.
#' @noRd
with_thousands <- function(text, values) {
  if (any(is.finite(values) & abs(values) >= 1e4)) with_commas(text) else text
}

#' Predictions as text, with at most one extra digit to tell close ones apart
#'
#' @param values Double vector.
#' @param apart Double vector: those that should differ.
#' @param digits Number of significant digits, or `NULL` to choose them.
#' @noRd
value_text <- function(values, apart = values, digits = NULL) {
  if (is.null(digits)) {
    least <- telling_digits(range(values))
    digits <- min(telling_digits(c(range(values), apart)), least + 1L)
  }
  with_commas(format_number(values, digits))
}
