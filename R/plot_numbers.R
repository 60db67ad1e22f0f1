# Numbers as they are written in pictures.

# Mark thousands if any number has five whole digits, so that years stay bare.
with_thousands <- function(text, values) {
  if (any(is.finite(values) & abs(values) >= 1e4)) with_commas(text) else text
}

# Predictions as text, with at most one extra digit to tell close ones apart.
value_text <- function(values, apart = values, digits = NULL) {
  if (is.null(digits)) {
    least <- telling_digits(range(values))
    digits <- min(telling_digits(c(range(values), apart)), least + 1L)
  }
  with_commas(with_zeros(format_number(values, digits), values, digits))
}

# Put back the zeros that rounding dropped, so that 7.001 is 7.00 beside 8.96.
with_zeros <- function(text, values, digits) {
  rounded <- as.double(replace(text, is.na(values), NA))
  at <- which(abs(rounded / values - 1) > 1e-12 & !grepl("e", text))
  decimals <- pmax(digits - 1 - floor(log10(abs(rounded[at]))), 0)
  replace(text, at, sprintf("%.*f", as.integer(decimals), rounded[at]))
}
