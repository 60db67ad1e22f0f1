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
#   column       the name of its `part`, or else its number as text; NA unless
#                the term has several
#   has_missing  whether training rows had gaps in it

#' Describe the predictors that some terms give, and encode them
#'
#' @param values List of the terms' values.
#' @param labels Character vector of their labels.
#' @param used Logical vector of the rows to learn levels from, or `NULL` for
#'   all.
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
    boxed = logical(count),
    column = rep(NA_character_, count)
  )
  columns <- values[term]
  columns[simple[term]] <- lapply(columns[simple[term]], as.double)
  for (j in which(!simple[term])) {
    x <- columns[[j]]
    part <- predictors$part[j]
    if (part > 0L) {
      if (ncol(x) > 1L) {
        column <- predictors$column[j] <- column_names(x)[part]
        predictors$name[j] <- paste0(labels[term[j]], "[", column, "]")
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
      "More than one predictor is named ", enumerate(unique(twice)),
      ". Give each column its own name."
    )
  }
  list(predictors = predictors, columns = columns)
}

matrix_width <- function(x) if (is.matrix(x) && is.atomic(x)) ncol(x) else 0L

column_names <- function(x) {
  names <- as_utf8(colnames(x) %||% character(ncol(x)))
  ifelse(names %in% c("", NA), as.character(seq_along(names)), names)
}

learn_column <- function(x, name, used) {
  kind <- column_kind(x, name)
  if (!kind %in% labelled_kinds) {
    values <- column_numbers(x, name)
    return(list(kind = kind, unit = column_unit(x), values = values))
  }
  learn_labels(x, name, kind, function(indexed) {
    tabulate(in_use(indexed$index, used), length(indexed$labels))
  })
}

#' @param x A factor, character or logical vector.
#' @param name,kind Strings: its name and kind.
#' @param count Function that is given the result of `index_labels()`, and
#'   returns the number of rows in use with each label.
#' @noRd
learn_labels <- function(x, name, kind, count) {
  indexed <- index_labels(x)
  labels <- indexed$labels
  counts <- count(indexed)
  seen <- !is.na(labels) & (counts > 0L | kind == "ordered")
  check_encoding(name, labels[seen & !indexed$valid])
  if (kind == "category") {
    check_labels(name, labels[seen], counts[seen], is.factor(x))
  } else if (kind == "ordered") {
    check_similar(name, labels[seen])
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

#' What the core needs to search for splits
#'
#' @param predictors List: the table of predictors.
#' @param columns List of encoded columns.
#' @param y,weights Double vectors; `weights` may be `NULL`.
#' @param monotone Named integer vector, or `NULL`.
#' @param classes Character vector: the response's `classes`, or `NULL`.
#' @noRd
core_data <- function(
  predictors,
  columns,
  y,
  weights,
  settings,
  classes = NULL
) {
  if (!"leaf" %in% names(settings)) {
    settings <- list(leaf = "linear", monotone = settings)
  }
  kind <- predictors$kind
  data <- list(
    columns = columns,
    response = y,
    weights = weights,
    layout = list(
      whole = kind %in% c("ordered", "date", "time"),
      levels = lengths(predictors$levels) * (kind != "ordered"),
      direction = monotone_directions(settings$monotone, predictors),
      regressor = leaf_regressors(settings, kind)
    )
  )
  data$layout$classes <- if (!is.null(classes)) max(length(classes), 2L)
  data
}
