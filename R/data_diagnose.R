# Recognises the marks that a misread file leaves on a table.

absence_hint <- function(frame, absent) {
  present <- names(frame$columns)
  if (length(present) == 0L) {
    return("It has no columns at all.")
  }
  columns <- c(list(frame$row_names), utils::head(frame$columns, 50L))
  top <- unlist(
    lapply(columns, function(column) {
      if (is_text(column)) {
        as_utf8(as.character(utils::head(column, 10L)))
      }
    }),
    use.names = FALSE
  )
  fields <- trimws(unlist(strsplit(as.character(top), "[;\t]")))
  fields <- setdiff(fields, fields[duplicated(fields)])
  wanted <- make.names(absent)
  # read.csv() turns the header "a;b" into the name "a.b".
  dotted <- paste0(".", c(wanted[1L], present[1L]), ".")
  glued <- any(grepl("[;\t]", top)) ||
    (length(present) == 1L && grepl(dotted[1L], dotted[2L], fixed = TRUE))
  if (!is.null(frame$vector)) {
    paste0("It is ", frame$vector, ", not a data frame.")
  } else if (any(wanted %in% present)) {
    paste0(
      "R seems to have changed the name to ",
      enumerate(intersect(wanted, present)[1L]),
      ". Give `check.names = FALSE` to `data.frame()` or `read.csv()`."
    )
  } else if (any(wanted %in% make.names(fields))) {
    paste0(
      "The names stand in a row of the data. Read the file again with ",
      if (identical(present[1L], "V1")) {
        "`header = TRUE`"
      } else {
        "`skip =`, to pass over its title"
      },
      if (glued) ", and with `read.csv2()` if semicolons separate its fields",
      "."
    )
  } else if (glued && length(present) <= 2L) {
    paste0(
      "Its fields seem to have been read as one, ", enumerate(present[1L]),
      ". Read the file again with the right `sep =`, or with `read.csv2()` ",
      "for semicolons and decimal commas."
    )
  } else {
    paste0("Its columns are ", enumerate(present, most = 10L), ".")
  }
}

# Files that were joined end to end repeat their header. That turns every column
# into text, but for those whose name is blank.
check_header_row <- function(frame) {
  columns <- frame$columns
  for (x in columns) {
    if (is.numeric(x) && !anyNA(x)) {
      return(invisible())
    }
  }
  columns <- rev(Filter(is_text, columns))
  if (length(columns) < 2L) {
    return(invisible())
  }
  holds_name <- function(x, name) {
    indexed <- index_labels(x)
    same <- make.names(trimws(indexed$labels)) == make.names(as_utf8(name))
    same[indexed$index] %in% TRUE
  }
  rows <- which(holds_name(columns[[1L]], names(columns)[1L]))
  named <- Map(holds_name, lapply(columns, `[`, rows), names(columns))
  # One name may differ, as by a byte order mark.
  is_header <- Reduce(`+`, named) >= max(2L, length(columns) - 1L)
  if (length(rows) > 0L && all(is_header)) {
    abort(
      "header",
      "`", frame$argument, "` has its column names again", in_row(rows[1L]),
      ", so its numbers were read as text. Remove every such row, and then ",
      "call `type.convert(as.is = TRUE)`."
    )
  }
}

# A number as people format it: with a currency or percent sign, a decimal
# comma, groups of digits, or as a limit of detection such as "<0.5".
number_pattern <- paste0(
  "^([<>]=?(?=.*[.]))?[\\h(]*[-+\u2212]?\\p{Sc}?\\h*[-+]?(?:",
  "[0-9]*[.,]?[0-9]+(?:[eE][-+]?[0-9]+)?|",
  "[0-9]{1,3}(?:,[0-9]{2})*([.,'\u2019\\h])[0-9]{3}(?:\\2[0-9]{3})*",
  "(?:(?!\\2)[.,][0-9]+)?",
  ")[-%\\p{Sc})\\h]*$"
)

marker_pattern <- paste0(
  "(?i)^\\h*(n[/.]?a[.]?|nan|null|missing|unknown|#[a-z/0]+[!?]?|",
  "[.?*_\\p{Pd}]+)\\h*$"
)

# Each label is a "number" to R, a "formatted" one, a "code" with leading zeros,
# a "marker" of a missing value, "blank", or else a "word".
label_types <- function(labels) {
  types <- rep("word", length(labels))
  types[grepl(marker_pattern, labels, perl = TRUE)] <- "marker"
  types[grepl(number_pattern, labels, perl = TRUE)] <- "formatted"
  types[has_common_unit(labels)] <- "formatted"
  types[!is.na(suppressWarnings(as.numeric(labels)))] <- "number"
  types[grepl("^0[0-9]+$", labels, perl = TRUE)] <- "code"
  replace(types, is.na(labels) | is_blank(labels), "blank")
}

# Flags labels such as "5 kg", if more than 12 numbers have a unit and it is the
# same for all. One letter without a space makes a code, as in "10A".
has_common_unit <- function(labels) {
  pattern <- "^[-+]?[0-9][0-9.,]*(?=..)(\\h?[\\p{L}\\p{So}][\\p{L}/]*[23]?)$"
  found <- grepl(pattern, labels, perl = TRUE)
  units <- sub(pattern, "\\1", labels[found], perl = TRUE)
  found & length(units) > 12L & all(units == units[1L])
}

# Whether distinct labels are numbers that something kept from being read as
# such. Up to 12 whole numbers may be categories, also beside words, as in
# school grades. More, or measurements, leave room for a third as many stray
# words. Whole numbers beside several words with digits are codes like those.
is_misread_numbers <- function(labels) {
  if (!any(grepl("^\\W*[0-9]", labels, perl = TRUE))) {
    return(FALSE)
  }
  types <- label_types(labels)
  numbers <- sum(types %in% c("number", "formatted"))
  fractions <- grepl(".", labels[types == "number"], fixed = TRUE)
  measured <- any(types == "formatted", fractions)
  many <- numbers > 12L
  words <- labels[types == "word"]
  has_non_numbers <- any(types %in% c("formatted", "marker", "word"))
  all(
    numbers > 0L,
    has_non_numbers || measured && many,
    length(words) <= if (measured || many) numbers / 3 else 0,
    measured || sum(grepl("[0-9]", words)) <= 3L,
    types != "code"
  )
}

# The label that best shows why numbers were read as text, or `NA` if there is
# none. It is `NULL` if the labels are mostly words.
first_non_number <- function(labels) {
  types <- label_types(labels)
  if (sum(types %in% c("number", "formatted", "code")) > sum(types == "word")) {
    odd <- types %in% c("formatted", "word")
    c(labels[types == "marker"], labels[odd])[1L]
  }
}

number_remedy <- function(label) {
  if (is.na(label)) {
    "Convert it with `as.numeric(as.character())`."
  } else if (grepl("^\\s*[-+]?[0-9]*,[0-9]+\\s*$", label)) {
    paste(
      "Read the file with `dec = \",\"` if the comma is a decimal mark, and",
      "otherwise remove the commas."
    )
  } else if (grepl("^[^#]*\\p{Nd}", label, perl = TRUE)) {
    "Remove what is not part of the number, and convert it with `as.numeric()`."
  } else if (!grepl(marker_pattern, label, perl = TRUE)) {
    "Correct that value if it should be a number."
  } else {
    paste0(
      "If that marks a missing value, read the file with `na.strings = ",
      encodeString(label, quote = "\""), "`."
    )
  }
}

# `labels` is a named list with the distinct labels of each text column. A
# factor is taken as meant, and is not checked.
check_text_numbers <- function(labels) {
  misread <- Filter(is_misread_numbers, labels)
  if (length(misread) > 0L) {
    odd <- vapply(misread, first_non_number, "")
    shown <- ifelse(is.na(odd), vapply(misread, `[`, "", 1L), odd)
    shown <- paste0("`", names(odd), "` (\"", shown, "\")")
    abort(
      "text_numbers",
      "Numbers were read as text in ", enumerate(shown, "", 20L), ". ",
      paste(unique(vapply(odd, number_remedy, "")), collapse = " "),
      " If a column holds categories, make it a factor."
    )
  }
}

check_similar <- function(name, labels) {
  key <- spelling_key(labels)
  if (anyDuplicated(key) > 0L) {
    warn(
      "similar_levels",
      enumerate(name), " has levels that differ only in ", spelling_details,
      ": ", enumerate(labels[key %in% key[duplicated(key)]], "\"", 6L),
      ". They are kept apart. Spell them alike if they are the same, and make ",
      "it a factor if not."
    )
  }
}
