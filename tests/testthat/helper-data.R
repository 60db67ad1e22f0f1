holds_text <- function(fit, text) {
  length(grepRaw(text, serialize(fit, NULL), fixed = TRUE)) > 0
}
