#' A response, or any other vector that must be numbers
#'
#' @param x A vector or one-column matrix.
#' @param name String: its name, for messages.
#' @param unit String: the units to convert it to, or `NA` for its own.
#' @param infinite Flag: are infinite values allowed?
#' @param classes Flag: could a classifier take it instead?
#' @return A plain double vector that shares no memory with `x`.
#' @noRd
as_numbers <- function(x, name, unit = NA, infinite = FALSE, classes = FALSE) {
  if (any(is.null(x), !is.atomic(x), NCOL(x) != 1L)) {
    abort(
      "type",
      enumerate(name), " must be one numeric vector, not ", describe(x), "."
    )
  }
  kind <- column_kind(x, name)
  if (!kind %in% c("number", "duration", "logical")) {
    abort_not_numbers(x, name, kind, classes)
  }
  x <- own_copy(column_numbers(x, name, unit %||% NA))
  if (!infinite && largest_size(x) == Inf) {
    abort(
      "infinite",
      enumerate(name), " is infinite", in_row(which(is.infinite(x))[1L]),
      ". Correct that value, or leave the row out."
    )
  }
  x
}

#' @param y The response, as the user gave it.
#' @param name String: its name.
#' @noRd
check_one_response <- function(y, name) {
  if (NCOL(y) > 1L) {
    abort(
      "type",
      enumerate(name), " must be one numeric vector, but has ", NCOL(y),
      " columns. Fit a tree to one column at a time. For successes and ",
      "failures, fit the share of successes, with the trials as `weights`."
    )
  }
}

unit_of <- function(x) {
  if (inherits(x, "POSIXt")) NA_character_ else column_unit(x)
}

abort_not_numbers <- function(x, name, kind, classes) {
  if (kind %in% c("date", "time")) {
    abort(
      "type",
      enumerate(name), " must be numeric, but holds ", kind,
      "s. Subtract a starting point from it."
    )
  }
  value <- text_spoiler(x)
  spoilt <- isTRUE(!is.na(value))
  row <- match(value, as_utf8(as.character(x)))
  abort(
    "type",
    enumerate(name), " must be numeric, but is ",
    if (is.factor(x)) "a factor. " else "text. ",
    if (is.null(value)) {
      "Give numbers, not classes or labels."
    } else if (is.na(value)) {
      "Convert it with `as.numeric(as.character())`."
    } else {
      paste0(
        "Its first value that is not a number is ", enumerate(value, "\""), ","
      )
    },
    if (spoilt) in_row(row),
    if (spoilt) text_remedy(value, row),
    if (classes && (is.null(value) || is.factor(x))) {
      " To predict classes, use `cart_classifier()`."
    }
  )
}

text_remedy <- function(value, row) {
  paste0(
    ". ", number_remedy(value),
    if (row <= 3L && !grepl("[0-9]", value)) {
      "; if it is the column's name, with `skip =` or `header = TRUE`"
    },
    "."
  )
}

# These take one quick pass over a numeric vector, or `NULL`.
all_positive <- function(x) {
  extent <- core_extent(x)
  !extent$gaps && extent$least > 0
}

largest_size <- function(x) {
  extent <- core_extent(x)
  max(-extent$least, extent$most, 0)
}

#' Check case weights
#'
#' @param weights A numeric vector, or `NULL`.
#' @param rows Number of rows that they are for.
#' @param idle Logical vector of rows whose weight may be missing.
#' @noRd
check_weights <- function(weights, rows, idle = FALSE) {
  if (is.null(weights)) {
    return(NULL)
  }
  if (NROW(weights) != rows) {
    abort(
      "length",
      "`weights` has ", count_of(NROW(weights), "value"), ", but there are ",
      count_of(rows, "row"), ". Give one weight for each row."
    )
  }
  weights <- as_numbers(weights, "weights")
  if (all_positive(weights)) {
    return(weights)
  }
  weights[is.na(weights) & idle] <- 0
  bad <- which(is.na(weights) | weights < 0)
  if (length(bad) > 0L) {
    abort(
      "weights",
      "`weights` is ", if (is.na(weights[bad[1L]])) "missing" else "negative",
      in_row(bad[1L]), ". Use 0 to leave a row out."
    )
  }
  weights
}

#' The rows that count: those with a response and a weight above zero
#'
#' @param y Double vector.
#' @param weights Double vector, or `NULL`.
#' @param name String: the response's name.
#' @return A logical vector, or `NULL` if all rows count.
#' @noRd
rows_in_use <- function(y, weights, name) {
  if (length(y) == 0L) {
    abort("empty", "The data has no rows.")
  }
  if (!core_extent(y)$gaps && all_positive(weights)) {
    return(NULL)
  }
  used <- !is.na(y)
  if (!any(used)) {
    abort("empty", enumerate(name), " is missing in every row.")
  }
  if (!is.null(weights)) {
    used <- used & weights > 0
  }
  if (!any(used)) {
    abort("empty", "`weights` is 0 in every row that has a response.")
  }
  if (!all(used)) used
}

#' Keep the rows in use
#'
#' @param x A vector, or `NULL`.
#' @param used Result of `rows_in_use()`.
#' @noRd
in_use <- function(x, used) if (is.null(used)) x else x[used]

#' Warn if a predictor holds the response, or the column that it is made from
#'
#' @param design List from `formula_design()` or `xy_design()`.
#' @param learned List from `learn_predictors()`.
#' @param y Double vector: the response.
#' @noRd
check_leak <- function(design, learned, y) {
  # In a handful of rows, two columns may well be alike by design.
  if (length(y) < 10L) {
    return(invisible())
  }
  kind <- learned$predictors$kind
  alike <- c("number", "logical", column_kind(design$y, ""))
  candidates <- which(kind %in% alike)
  offset <- kind == "logical" # whose codes start at 1
  for (source in c(list(y), picked_columns(design))) {
    row <- first_observed(source)
    first <- vapply(learned$columns[candidates], `[`, 0, row)
    for (j in candidates[which(first - offset[candidates] == source[row])]) {
      same <- all(learned$columns[[j]] - offset[j] == source, na.rm = TRUE)
      if (same && any(source != source[row], na.rm = TRUE)) {
        return(warn(
          "leak",
          "The predictor ", enumerate(learned$predictors$name[j]), " holds ",
          "the same values as the response, so the tree's scores will be too ",
          "good. Leave it out."
        ))
      }
    }
  }
}

first_observed <- function(x) if (is.na(x[1L])) which.max(!is.na(x)) else 1L

#' The columns that a response such as `log(d[[target]])` picks from a table
#'
#' @param design List from `formula_design()` or `xy_design()`.
#' @param expr The response, or a part of it.
#' @return A list of double vectors.
#' @noRd
picked_columns <- function(design, expr = design$response$expr) {
  if (!is.call(expr)) {
    return(list())
  }
  if (!call_name(expr) %in% c("[[", "[")) {
    # With more columns, as in `after - before`, each is a fair predictor.
    picked <- do.call(c, lapply(expr, picked_columns, design = design))
    return(if (length(picked) == 1L) picked else list())
  }
  columns <- design$frame$columns[design$response$needs]
  x <- tryCatch(eval(expr, columns, design$terms$env), error = function(e) NULL)
  if (is.numeric(x) && length(x) == design$frame$rows) list(as.double(x))
}
