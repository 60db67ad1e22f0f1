# Recognises the marks that a misread file leaves on a table.

#' Say why columns may be absent
#'
#' @param frame List from `as_frame()`.
#' @param absent Character vector of column names.
#' @noRd
absence_hint <- function(frame, absent) {
  present <- names(frame$columns)
  if (length(present) == 0L) {
    return("It has no columns at all.")
  }
  columns <- c(list(frame$row_names), utils::head(frame$columns, 50L))
  top <- unlist(
    lapply(columns, function(column) {
      if (is.character(column) || is.factor(column)) {
        as_utf8(as.character(utils::head(column, 10L)))
      }
    }),
    use.names = FALSE
  )
  fields <- trimws(unlist(strsplit(as.character(top), "[;\t]")))
  wanted <- make.names(absent)
  # read.csv() turns the header "a;b" into the name "a.b".
  dotted <- paste0(".", c(wanted[1L], present[1L]), ".")
  glued <- any(grepl("[;\t]", top)) ||
    (length(present) == 1L && grepl(dotted[1L], dotted[2L], fixed = TRUE))
  if (!is.null(frame$vector)) {
    paste0("It is ", frame$vector, ", not a data frame.")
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

number_pattern <- paste0(
  "^[\\h(]*[-+\u2212]?\\p{Sc}?\\h*[-+]?[.,]?[0-9][0-9.,'\\h]*",
  "([eE][-+]?[0-9]+)?[%\\p{Sc})\\h]*$"
)

marker_pattern <- "^ *(#?n/?a|n[.]a[.]|null|missing|[-.?]+) *$"

#' Whether text is mostly numbers, and which value kept it from being numeric
#'
#' @param labels Character vector of distinct values, in order of appearance.
#' @param counts Numeric vector: how often each occurs.
#' @return `NULL` if it is not mostly numbers, `NA` if all are numbers, and
#'   otherwise a label that is not, if possible one that marks a missing value.
#' @noRd
spoiler <- function(labels, counts) {
  blank <- !grepl("\\S", labels, perl = TRUE)
  like_number <- grepl(number_pattern, labels, perl = TRUE)
  marker <- grepl(marker_pattern, labels, ignore.case = TRUE)
  # Among few rows a stray word is rare, and among many it is one label.
  word <- !blank & !marker & !like_number
  common <- sum(counts[like_number]) > sum(counts[word])
  mostly <- (common && sum(like_number) > sum(word)) ||
    sum(like_number) > 4 * sum(!like_number)
  if (mostly) {
    odd <- !blank & is.na(suppressWarnings(as.numeric(labels)))
    c(labels[odd & marker], labels[odd])[1L]
  }
}

#' How to read a spoiled column as numbers
#'
#' @param value String from `spoiler()`.
#' @noRd
number_remedy <- function(value) {
  if (is.na(value)) {
    "Convert it with `as.numeric()`"
  } else if (grepl("^\\s*[-+]?[0-9]*,[0-9]+\\s*$", value)) {
    "If the comma is a decimal mark, read the file with `dec = \",\"`"
  } else if (grepl("^[0-9]{1,2}[.][0-9]{1,2}[.][0-9]{4}$", value)) {
    "If these are dates, convert them with `as.Date()` and a `format`"
  } else if (grepl("[0-9]", value)) {
    "Remove what is not part of the number, and convert it with `as.numeric()`"
  } else {
    paste0(
      "If that marks a missing value, read the file with `na.strings = ",
      encodeString(value, quote = "\""), "`"
    )
  }
}

#' Warn, once at most, about a column of categories that may not be meant as one
#'
#' @param name String: the column's name.
#' @param labels Character vector of its distinct values.
#' @param counts Numeric vector: how often each occurs.
#' @param declared Flag: is it a factor?
#' @noRd
check_labels <- function(name, labels, counts, declared) {
  value <- spoiler(labels, counts)
  # A factor of numbers is meant, and so is a top class such as "4+".
  meant <- declared && any(is.na(value), grepl("^[<>]|[0-9]\\+$", value))
  if (!is.null(value) && !meant) {
    return(warn(
      "text_numbers",
      enumerate(name), " is used as categories, but holds ",
      if (is.na(value)) {
        "numbers as text. "
      } else {
        paste0("mostly numbers: ", enumerate(value, "\""), " is not one. ")
      },
      number_remedy(value),
      if (is.na(value)) ", or to a factor if it is a code", "."
    ))
  }
  if (all(length(labels) >= 20L, length(labels) > sum(counts) / 2)) {
    return(warn(
      "identifier",
      enumerate(name), " has ", format_count(length(labels)),
      " different values in ", format_count(sum(counts)), " rows, like an ",
      "identifier. A tree can memorise rows by it: leave it out, or convert ",
      "it if it holds dates or numbers."
    ))
  }
  if (all(!meant, length(labels) >= 30L, mean(grepl("^[0-9]", labels)) > 0.9)) {
    return(warn(
      "text_numbers",
      enumerate(name), " is used as ", format_count(length(labels)),
      " categories with no order, but they start with a digit, as in ",
      enumerate(labels[1L], "\""), ". If it holds dates or sizes, convert it."
    ))
  }
  check_similar(name, labels)
}

check_similar <- function(name, labels) {
  plain <- tolower(gsub("^[\\h\\v]+|[\\h\\v]+$", "", labels, perl = TRUE))
  if (anyDuplicated(plain) > 0L) {
    twins <- labels[plain %in% plain[duplicated(plain)]]
    warn(
      "similar_levels",
      enumerate(name), " has levels that differ only in case or outer spaces: ",
      enumerate(twins, "\"", 6L), ". They are kept apart; merge them with ",
      "`trimws()` or `tolower()` if they are the same."
    )
  }
}

text_spoiler <- function(x) {
  indexed <- index_labels(as.character(x))
  known <- !is.na(indexed$labels)
  spoiler(indexed$labels[known], tabulate(indexed$index, length(known))[known])
}
