# The one encoder: turns columns into numbers or level codes, for fitting and
# predicting alike.
#
# A fit's `predictors` are a list of vectors with an element for each:
#   name, term   its name, and the index of the term it comes from
#   part         its column of a matrix term, or 0
#   kind         number, category, logical, ordered, date, time or duration
#   levels       labels, whose positions are the codes (a list)
#   unit         a time's zone or a duration's units
#   boxed        whether R code must call as.numeric() to get at its values
#   has_missing  whether training rows had gaps in it

labelled_kinds <- c("category", "logical", "ordered")

#' The kind of a column
#'
#' @param x A vector.
#' @param name String: its name, for the error if it has no kind.
#' @noRd
column_kind <- function(x, name) {
  if (is.object(x)) {
    known <- c(
      ordered = "ordered",
      factor = "category",
      Date = "date",
      POSIXt = "time",
      difftime = "duration"
    )
    found <- inherits(x, names(known), which = TRUE) > 0L
    if (any(found)) {
      return(known[found][[1L]])
    }
  }
  type <- if (isS4(x)) {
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
      enumerate(name),
      " is a column of type ",
      type,
      ". Convert it to ",
      "numbers, text, a factor, dates or times, or leave it out."
    )
  )
}

#' Text in UTF-8, with bytes that are not valid there written as `<e9>`
#'
#' @param x Character vector.
#' @noRd
as_utf8 <- function(x) {
  # Unmarked UTF-8 is what a file gives in the C locale, too.
  plain <- Encoding(x) == "unknown" & validUTF8(x)
  if (!l10n_info()[["Latin-1"]] && any(plain)) {
    Encoding(x)[plain] <- "UTF-8"
  }
  iconv(enc2utf8(x), "UTF-8", "UTF-8", sub = "byte")
}

#' A labelled column as its distinct labels and each row's index among them
#'
#' @param x A factor, character or logical vector.
#' @noRd
index_labels <- function(x) {
  if (is.factor(x)) {
    return(list(labels = as_utf8(levels(x)), index = as.integer(x)))
  }
  x <- as.vector(unclass(x))
  distinct <- unique(x)
  list(labels = as_utf8(as.character(distinct)), index = match(x, distinct))
}

#' The values of a column that is not labelled, as doubles
#'
#' @param x A vector.
#' @param name String: its name.
#' @param unit String: the units for a duration.
#' @noRd
column_numbers <- function(x, name, unit = NA) {
  if (!is.object(x)) {
    return(as.double(x))
  }
  if (inherits(x, "POSIXt")) {
    return(as.double(unclass(as.POSIXct(x))))
  }
  if (inherits(x, "difftime")) {
    x <- as.difftime(as.double(unclass(x)), units = units(x))
    return(as.double(x, units = if (is.na(unit)) "auto" else unit))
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

integer64_numbers <- function(x, name) {
  beyond <- abs(bit64::as.integer64(x)) > bit64::as.integer64(2^53)
  if (any(beyond, na.rm = TRUE)) {
    abort(
      "type",
      enumerate(name),
      " holds an integer beyond 2^53 in row ",
      which(beyond)[1L],
      ", which a double cannot keep exactly. Subtract an ",
      "offset, or convert it to text if it is a code."
    )
  }
  as.vector(suppressWarnings(as.double(x)))
}

#' Describe the predictors that some terms give, and encode them
#'
#' @param values List of the terms' values.
#' @param labels Character vector of their labels.
#' @param used Logical vector of the rows to learn levels from, or `NULL` for all.
#' @return A list of `predictors` and `columns`.
#' @noRd
learn_predictors <- function(values, labels, used) {
  simple <- vapply(
    values,
    function(x) is.numeric(x) && is.null(attributes(x)),
    NA
  )
  widths <- rep(0L, length(values))
  widths[!simple] <- vapply(values[!simple], matrix_width, 0L)
  term <- rep(seq_along(values), pmax(widths, 1L))
  count <- length(term)
  check_size(count, "columns")
  predictors <- list(
    name = labels[term],
    term = term,
    part = sequence(pmax(widths, 1L)) * (widths[term] > 0L),
    kind = rep("number", count),
    levels = vector("list", count),
    unit = rep(NA_character_, count),
    boxed = logical(count)
  )
  columns <- values[term]
  columns[simple[term]] <- lapply(columns[simple[term]], as.double)
  for (j in which(!simple[term])) {
    x <- columns[[j]]
    part <- predictors$part[j]
    if (part > 0L) {
      if (ncol(x) > 1L) {
        predictors$name[j] <- part_name(labels[term[j]], x, part)
      }
      x <- x[, part]
    }
    learned <- learn_column(x, predictors$name[j], used)
    columns[[j]] <- learned$values
    predictors$kind[j] <- learned$kind
    predictors$levels[j] <- list(learned$levels)
    predictors$unit[j] <- learned$unit
    predictors$boxed[j] <- inherits(
      x,
      c("integer64", "haven_labelled", "units")
    )
  }
  twice <- predictors$name[duplicated(predictors$name)]
  if (length(twice) > 0L) {
    abort(
      "names",
      "More than one predictor is named ",
      enumerate(unique(twice)),
      ". Give each column its own name."
    )
  }
  list(predictors = predictors, columns = columns)
}

matrix_width <- function(x) if (is.matrix(x) && is.atomic(x)) ncol(x) else 0L

part_name <- function(label, x, part) {
  name <- colnames(x)[part]
  paste0(
    label,
    "[",
    if (isTRUE(nzchar(name, keepNA = TRUE))) name else part,
    "]"
  )
}

learn_column <- function(x, name, used) {
  kind <- column_kind(x, name)
  if (!kind %in% labelled_kinds) {
    unit <- switch(
      kind,
      time = c(attr(x, "tzone"), "")[1L],
      duration = units(x),
      NA_character_
    )
    return(list(kind = kind, unit = unit, values = column_numbers(x, name)))
  }
  indexed <- index_labels(x)
  labels <- indexed$labels
  seen <- !is.na(labels)
  if (kind != "ordered") {
    index <- if (is.null(used)) indexed$index else indexed$index[used]
    counts <- tabulate(index, length(labels))
    seen <- seen & counts > 0L
    if (kind == "category") {
      check_labels(name, labels[seen], counts[seen], is.factor(x))
    }
  }
  levels <- unique(labels[seen])
  if (kind != "ordered") {
    levels <- levels[order(levels, method = "radix")]
  }
  list(
    kind = kind,
    unit = NA_character_,
    levels = levels,
    values = level_codes(labels, levels, kind)[indexed$index]
  )
}

#' Codes for labels. An unknown one is 0, or missing if the levels are ordered.
#'
#' @param labels,levels Character vectors.
#' @param kind String: the predictor's kind.
#' @noRd
level_codes <- function(labels, levels, kind) {
  codes <- as.double(match(labels, levels, if (kind == "ordered") NA else 0L))
  codes[is.na(labels)] <- NA
  codes
}

#' Encode new data for a fit
#'
#' @param fit A `cart_regressor`.
#' @param frame List from `as_frame()`.
#' @param wanted Integer vector: the predictors to encode.
#' @param quiet Flag: leave out the warning about unseen levels?
#' @return A list with an element for each predictor, `NULL` if not wanted.
#' @noRd
encode_frame <- function(
  fit,
  frame,
  wanted = used_predictors(fit),
  quiet = FALSE
) {
  predictors <- fit$predictors
  terms <- unique(predictors$term[wanted])
  check_columns(frame, unlist(fit$terms$needs[terms]))
  columns <- vector("list", length(predictors$name))
  if (frame$rows == 0L) {
    columns[wanted] <- list(double())
    return(columns)
  }
  values <- evaluate_terms(fit$terms, terms, frame)
  columns[wanted] <- values[match(predictors$term[wanted], terms)]
  ready <- predictors$kind[wanted] == "number" &
    predictors$part[wanted] == 0L &
    vapply(
      columns[wanted],
      function(x) is.double(x) && is.null(attributes(x)),
      NA
    )
  unseen <- character()
  for (j in wanted[!ready]) {
    encoded <- encode_column(columns[[j]], predictors, j, frame$argument)
    columns[[j]] <- encoded$values
    unseen <- c(unseen, encoded$unseen)
  }
  if (length(unseen) > 0L && !quiet) {
    warn(
      "unseen_level",
      "`",
      frame$argument,
      "` has levels that the fit never saw: ",
      paste(unseen, collapse = "; "),
      ". Such a row takes the larger branch, ",
      "or counts as missing if the levels are ordered."
    )
  }
  columns
}

encode_column <- function(x, predictors, j, argument) {
  name <- predictors$name[j]
  kind <- predictors$kind[j]
  x <- column_part(x, predictors, j, argument)
  arrived <- column_kind(x, name)
  if (arrived == "logical" && all(is.na(x))) {
    return(list(values = rep(NA_real_, length(x))))
  }
  if (arrived != kind && !all(c(arrived, kind) %in% labelled_kinds)) {
    abort_kind(x, name, kind, arrived, argument)
  }
  if (!kind %in% labelled_kinds) {
    return(list(values = column_numbers(x, name, predictors$unit[j])))
  }
  indexed <- index_labels(x)
  labels <- indexed$labels
  levels <- predictors$levels[[j]]
  occurs <- tabulate(indexed$index, length(labels)) > 0L
  unseen <- labels[occurs & !labels %in% c(levels, NA)]
  list(
    values = level_codes(labels, levels, kind)[indexed$index],
    unseen = if (length(unseen) > 0L) {
      paste(enumerate(unseen, "\""), "in", enumerate(name))
    }
  )
}

column_part <- function(x, predictors, j, argument) {
  if (predictors$part[j] == 0L && is.null(dim(x))) {
    return(x)
  }
  parts <- predictors$term == predictors$term[j]
  if (NCOL(x) != sum(parts)) {
    abort(
      "type",
      enumerate(predictors$name[j]),
      " came from ",
      count_of(sum(parts), "column"),
      " when the tree was fitted, but has ",
      NCOL(x),
      " in `",
      argument,
      "`. Give it the same shape."
    )
  }
  if (matrix_width(x) == 0L) {
    return(x)
  }
  # The columns of a matrix are matched by name where they have the fit's names.
  endings <- vapply(seq_len(ncol(x)), part_name, "", label = "", x = x)
  named <- which(endsWith(predictors$name[j], endings))
  x[, if (length(named) == 1L) named else max(predictors$part[j], 1L)]
}

abort_kind <- function(x, name, kind, arrived, argument) {
  words <- c(
    number = "numeric",
    category = "text or a factor",
    logical = "logical",
    ordered = "an ordered factor",
    date = "a Date",
    time = "a POSIXct time",
    duration = "a difftime"
  )
  value <- if (kind == "number" && arrived == "category") text_spoiler(x)
  abort(
    "type",
    enumerate(name),
    " was ",
    words[[kind]],
    " when the tree was ",
    "fitted, but is ",
    words[[arrived]],
    " in `",
    argument,
    "`. ",
    if (is.null(value) || is.na(value)) {
      "Convert it to the same type."
    } else {
      paste0(
        enumerate(value, "\""),
        " is not a number. ",
        number_remedy(value),
        "."
      )
    }
  )
}

text_spoiler <- function(x) {
  indexed <- index_labels(as.character(x))
  known <- !is.na(indexed$labels)
  spoiler(indexed$labels[known], tabulate(indexed$index, length(known))[known])
}

#' The predictors that a fit needs in order to predict
#'
#' @param fit A `cart_regressor`.
#' @noRd
used_predictors <- function(fit) {
  tree <- fit$tree
  used <- c(tree$variable, unlist(tree$linear$variables[is.na(tree$variable)]))
  which(tabulate(used, length(fit$predictors$name)) > 0L)
}
