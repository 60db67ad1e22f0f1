# Numbers and text for people. Nothing here depends on options or the locale.

# Round numbers for display, keeping all of the whole part.
format_number <- function(x, digits = 3L) {
  x <- as.double(x) + 0
  text <- sprintf("%.*g", as.integer(digits), x)
  plain <- which(abs(x) >= 10^(digits - 1) & abs(x) < 1e15)
  text[plain] <- sprintf("%.0f", x[plain])
  text
}

# Round predictions for display: to `digits` significant digits or, by default,
# to enough to tell them apart.
format_values <- function(x, least = 3L, digits = NULL) {
  format_number(x, digits %||% telling_digits(x, least))
}

# As `format_values()`, but all with the same decimals. A value that is tiny
# beside the typical one adds no decimals, unless they are needed to tell two
# values apart. Typical values below 1e-6 or from 1e15 keep their powers of ten.
format_alike <- function(x, digits = NULL) {
  text <- format_values(x, digits = digits)
  typical <- which(abs(x) >= stats::quantile(abs(x), 0.25, TRUE, type = 1) / 10)
  power <- as.integer(ifelse(grepl("e", text), sub(".*e", "", text), "0"))
  plain <- power %in% -6:0
  if (!all(is.finite(x), plain[typical])) {
    return(text)
  }
  decimals <- nchar(gsub("^[^.]*[.]?|e.*", "", text)) - power
  most <- max(decimals[plain], 0L)
  for (places in seq(max(decimals[typical], 0L), most)) {
    fixed <- sub("^-([0.]*)$", "\\1", sprintf("%.*f", places, x))
    if (length(unique(fixed)) >= length(unique(text))) {
      return(fixed)
    }
  }
  text
}

telling_digits <- function(x, digits = 3L) {
  x <- x[is.finite(x)]
  spread <- if (length(x) > 0L) max(x) / 2 - min(x) / 2 else 0
  if (spread == 0) {
    return(digits + 1L)
  }
  digits <- min(15L, digits + max(0L, floor(log10(max(abs(x)) / spread / 2))))
  distinct <- length(unique(signif(x, min(15L, digits + 6L))))
  most <- min(15L, digits + 6L)
  while (digits < most && length(unique(format_number(x, digits))) < distinct) {
    digits <- digits + 1L
  }
  digits
}

# The shortest text that R reads back as exactly these numbers.
format_exact <- function(x) {
  text <- sprintf("%.15g", x)
  for (form in c("%.16g", "%.17g", "%a")) {
    wrong <- which(suppressWarnings(as.numeric(text)) != x)
    if (length(wrong) == 0L) {
      break
    }
    text[wrong] <- sprintf(form, x[wrong])
  }
  text
}

with_commas <- function(text) {
  prettyNum(
    text,
    big.mark = ",",
    decimal.mark = ".",
    input.d.mark = ".",
    preserve.width = "none"
  )
}

residuals_line <- function(quartiles) {
  if (!is.null(quartiles)) {
    text <- format_number(zapsmall(quartiles, 10L))
    paste(
      "Residuals:",
      toString(paste(c("min", "Q1", "median", "Q3", "max"), text))
    )
  }
}

# Shares as percentages, which are 0% or 100% only if that is exact.
percent_text <- function(share, decimals = 0L) {
  step <- 10^-decimals
  percent <- round(100 * share, decimals)
  sign <- character(length(share))
  sign[percent == 100 & share < 1 - 1e-12] <- ">"
  sign[percent == 0 & share > 1e-12] <- "<"
  percent <- percent + step * ((sign == "<") - (sign == ">"))
  sprintf("%s%.*f%%", sign, as.integer(decimals), percent)
}

# Probabilities as percentages. Near 0 or 1 a reader wants the rarer outcome's
# rate, so each has the decimals that give that to within a tenth of itself.
# With `apart`, different ones that would read the same get a decimal more.
share_text <- function(share, digits = NULL, apart = FALSE) {
  if (!is.null(digits)) {
    return(percent_text(share, max(digits - 2, 0)))
  }
  rare <- 100 * pmin(share, 1 - share)
  decimals <- integer(length(share))
  for (places in 0:3) {
    rough <- abs(round(rare, places) - rare) > rare / 10 + 1e-9
    decimals[which(rough)] <- places + 1L
  }
  text <- percent_text(share, decimals)
  finer <- percent_text(share, decimals + 1L)
  distinct <- text[!duplicated(paste(text, finer))]
  ifelse(apart & text %in% distinct[duplicated(distinct)], finer, text)
}

format_count <- function(n) with_commas(sprintf("%.0f", n))

plural <- function(n) ifelse(n == 1, "", "s")

count_of <- function(n, one, many = paste0(one, "s")) {
  paste(format_count(n), ifelse(n == 1, one, many))
}

# Users' text with its line breaks and other control characters spelled out.
one_line <- function(x) {
  x <- as_utf8(as.character(x))
  odd <- grepl("[\001-\037]", x, useBytes = TRUE)
  x[odd] <- encodeString(x[odd])
  x
}

pad <- function(x) {
  width <- nchar(x, "width")
  paste0(x, strrep(" ", max(width, 0L) - width))
}

# Break text into lines no wider than `room`. `word` matches a word and the
# spaces after it, and a wider word has a line to itself.
wrap_text <- function(text, room, word = "\\S+ *", measure = text_columns) {
  lines <- character()
  for (piece in matches_of(word, text)) {
    longer <- paste0(lines[length(lines)], piece)
    if (length(lines) > 0L && measure(sub(" +$", "", longer)) <= room) {
      lines[length(lines)] <- longer
    } else {
      lines <- c(lines, piece)
    }
  }
  sub(" +$", "", lines)
}

text_columns <- function(text) nchar(text, "width")

matches_of <- function(pattern, text) {
  regmatches(text, gregexpr(pattern, text, perl = TRUE))[[1L]]
}
