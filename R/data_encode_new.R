# Encodes new data as the training data was, and refuses what does not match.

#' Encode new data for a fit
#'
#' @param fit A `cart_regressor`.
#' @param frame List from `as_frame()`.
#' @param wanted Integer vector: the predictors to encode.
#' @param quiet Flag: leave out the warnings about unseen levels and empty
#'   columns?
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
  needs <- unlist(fit$terms$needs[terms])
  check_tables(frame, fit$terms$expr[terms], needs)
  check_columns(frame, needs)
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
    term <- fit$terms$expr[[predictors$term[j]]]
    x <- as_known_labels(columns[[j]], term, predictors$levels[[j]])
    encoded <- encode_column(x, predictors, j, frame$argument)
    columns[[j]] <- encoded$values
    unseen <- c(unseen, encoded$unseen)
  }
  if (length(unseen) > 0L && !quiet) {
    warn(
      "unseen_level",
      "`", frame$argument, "` has levels that the fit never saw: ",
      paste(unseen, collapse = "; "), ". Such a row takes the larger branch, ",
      "or counts as missing if the levels are ordered."
    )
  }
  if (!quiet) {
    check_empty(columns, predictors, wanted, frame)
  }
  columns
}

#' Warn of predictors that are missing in every one of many rows
#'
#' @param columns List of encoded columns.
#' @param predictors List: the fit's table of predictors.
#' @param wanted Integer vector: the predictors that were encoded.
#' @param frame List from `as_frame()`.
#' @noRd
check_empty <- function(columns, predictors, wanted, frame) {
  # A run of gaps is less of a surprise where training had some too.
  many <- wanted[frame$rows >= ifelse(predictors$has_missing[wanted], 30, 10)]
  empty <- Filter(
    function(j) is.na(columns[[j]][1L]) && all(is.na(columns[[j]])),
    many
  )
  if (length(empty) > 0L) {
    warn(
      "empty_column",
      "`", frame$argument, "` has no value of ",
      enumerate(predictors$name[empty], and = "or"), " in any of its ",
      count_of(frame$rows, "row"), ", so the tree treats them all as missing. ",
      "Check how the data was read or joined."
    )
  }
}

encode_column <- function(x, predictors, j, argument) {
  name <- predictors$name[j]
  kind <- predictors$kind[j]
  x <- column_part(x, predictors, j, argument)
  arrived <- column_kind(x, name)
  if (arrived != kind && !all(c(arrived, kind) %in% labelled_kinds)) {
    if (all(is.na(x))) {
      return(list(values = rep(NA_real_, length(x))))
    }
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
      enumerate(predictors$name[j]), " came from ",
      count_of(sum(parts), "column"), " when the tree was fitted, but has ",
      NCOL(x), " in `", argument, "`. Give it the same shape."
    )
  }
  if (matrix_width(x) == 0L) {
    return(x)
  }
  # The columns of a matrix are matched by name where they have the fit's names.
  named <- which(column_names(x) == predictors$column[j])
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
    enumerate(name), " was ", words[[kind]],
    " when the tree was fitted, but is ", words[[arrived]], " in `", argument,
    "`. ",
    if (is.null(value) || is.na(value)) {
      "Convert it to the same type."
    } else {
      paste0(
        enumerate(value, "\""), " is not a number. ", number_remedy(value), "."
      )
    }
  )
}

#' The predictors that a fit needs in order to predict
#'
#' @param fit A `cart_regressor`.
#' @noRd
used_predictors <- function(fit) {
  used <- c(fit$tree$variable, leaf_terms(fit)$variable)
  which(tabulate(used, length(fit$predictors$name)) > 0L)
}
