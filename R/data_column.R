# What kind of column a vector is, and its values as numbers or labels.

labelled_kinds <- c("category", "logical", "ordered")

column_kind <- function(x, name) {
  if (is.object(x)) {
    known <- c(
      ordered = "ordered",
      factor = "category",
      Date = "date",
      POSIXt = "time",
      difftime = "duration",
      Duration = "duration"
    )
    found <- inherits(x, names(known), which = TRUE) > 0L
    if (any(found)) {
      return(known[found][[1L]])
    }
  }
  type <- if (isS4(x) || is.data.frame(x)) {
    class(x)[1L]
  } else if (length(dim(x)) > 2L) {
    "array"
  } else {
    typeof(x)
  }
  switch(
    type,
    double = ,
    integer = "number",
    character = "category",
    logical = "logical",
    abort(
      "type",
      enumerate(name), " is a column of type ", type, ". Convert it to ",
      "numbers, text, a factor, dates or times, or leave it out."
    )
  )
}

# A time's zone, or the units of a duration or measurement, and otherwise `NA`.
column_unit <- function(x) {
  if (inherits(x, "POSIXt")) {
    c(attr(x, "tzone"), "")[1L]
  } else if (inherits(x, "difftime")) {
    units(x)
  } else if (inherits(x, "Duration")) {
    "secs"
  } else if (inherits(x, "units")) {
    sub("^$", "1", units::deparse_unit(x))
  } else {
    NA_character_
  }
}

# Text in UTF-8, with bytes that are not valid there written as `<e9>`.
as_utf8 <- function(x) {
  # Unmarked UTF-8 is what a file gives in the C locale, too.
  plain <- Encoding(x) == "unknown" & validUTF8(x)
  if (!l10n_info()[["Latin-1"]] && any(plain)) {
    Encoding(x)[plain] <- "UTF-8"
  }
  iconv(enc2utf8(x), "UTF-8", "UTF-8", sub = "byte")
}

check_encoding <- function(name, invalid) {
  if (length(invalid) > 0L) {
    abort(
      "encoding",
      enumerate(name), " holds text that is not valid in this encoding, such ",
      "as ", enumerate(invalid[1L], "\""), ". Read the file again with ",
      "`fileEncoding =`, such as \"latin1\"."
    )
  }
}

# A labelled column as its distinct labels and each row's index among them.
index_labels <- function(x) {
  if (is.factor(x)) {
    distinct <- levels(x)
    index <- as.integer(x)
  } else {
    x <- as.vector(unclass(x))
    distinct <- unique(x)
    index <- match(x, distinct)
  }
  distinct <- as.character(distinct)
  list(labels = as_utf8(distinct), index = index, valid = validEnc(distinct))
}

# The values of a column that is not labelled, as doubles.
column_numbers <- function(x, name, unit = NA) {
  if (!is.object(x)) {
    return(as.double(x))
  }
  if (inherits(x, "POSIXt")) {
    return(as.double(unclass(as.POSIXct(x))))
  }
  if (inherits(x, c("difftime", "Duration", "units"))) {
    return(as.double(unclass(in_units(x, name, unit))))
  }
  if (inherits(x, "integer64")) {
    return(integer64_numbers(x, name))
  }
  values <- as.double(unclass(x))
  if (inherits(x, "haven_labelled_spss")) {
    values[is.na(x)] <- NA
  }
  values
}

# A duration or measurement in `unit`, which plain numbers are taken to be in.
in_units <- function(x, name, unit) {
  if (inherits(x, "Duration")) {
    x <- as.difftime(x@.Data, units = "secs")
  }
  if (is.na(unit) || identical(column_unit(x), unit)) {
    return(x)
  }
  if (inherits(x, "difftime") && unit %in% duration_units) {
    x <- as.difftime(unclass(x), units = units(x))
    return(`units<-`(x, unit))
  }
  tryCatch(units::set_units(x, unit, mode = "standard"), error = function(e) {
    abort(
      "type",
      enumerate(name), " is in ", column_unit(x), ", which cannot be ",
      "converted to ", unit, ". Give it in units of that kind."
    )
  })
}

beyond_doubles <- function(x) {
  abs(bit64::as.integer64(x)) > bit64::as.integer64(2^53)
}

is_beyond_doubles <- function(x) {
  inherits(x, "integer64") && any(beyond_doubles(x), na.rm = TRUE)
}

integer64_numbers <- function(x, name) {
  beyond <- beyond_doubles(x)
  if (any(beyond, na.rm = TRUE)) {
    abort(
      "type",
      enumerate(name), " holds an integer beyond 2^53",
      in_row(which(beyond)[1L]), ", which a double cannot keep exactly. ",
      "Subtract an offset, or convert it to text if it is a code."
    )
  }
  as.vector(suppressWarnings(as.double(x)))
}

# Labels without the differences that a reader would not notice: case, spaces, a
# final period and Unicode normal form.
spelling_key <- function(labels) {
  key <- utf8::utf8_normalize(
    labels,
    map_compat = TRUE,
    map_quote = TRUE,
    remove_ignorable = TRUE
  )
  # Together with `map_compat`, this would leave accented capitals as they are.
  key <- utf8::utf8_normalize(key, map_case = TRUE)
  key <- gsub("\\s+", " ", key, perl = TRUE)
  gsub("^ |(?<=\\w)[. ]+$| $", "", key, perl = TRUE)
}

spelling_details <- "case, spaces, a final period or Unicode form"

is_blank <- function(labels) grepl("^[\\h\\v]*$", labels, perl = TRUE)

is_text <- function(x) is.character(x) || is.factor(x)
