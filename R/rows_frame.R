# The rows that a fit is asked about.

#' New data as a frame
#'
#' @param fit A `cart_regressor`.
#' @param data A data frame, matrix or vector. A vector stands for the only
#'   column that the fit was given, or is one row if it names the columns.
#' @param argument String: the argument's name.
#' @noRd
new_frame <- function(fit, data, argument = "newdata") {
  if (is.data.frame(data)) {
    return(as_frame(data, argument))
  }
  needs <- unique(unlist(fit$terms$needs))
  if (is_vector(data) && length(needs) > 0L && all(needs %in% names(data))) {
    data <- as.list(data)
  }
  frame <- as_frame(data, argument, if (length(needs) == 1L) needs else "x")
  if (is.matrix(data) && is.null(colnames(data))) {
    check_width(ncol(data), needs, argument)
  }
  frame
}

#' Refuse extra columns where they are matched by place
#'
#' @param width Whole number: how many unnamed columns the new data has.
#' @param needs Character vector: the columns that the fit was given.
#' @param argument String: the argument's name.
#' @noRd
check_width <- function(width, needs, argument) {
  by_place <- identical(needs, sprintf("x%d", seq_along(needs)))
  if (by_place && width > length(needs)) {
    abort(
      "length",
      "The tree was fitted on ", count_of(length(needs), "column"), ", but `",
      argument, "` has ", width, " without names. Give the same columns, in ",
      "the same order."
    )
  }
}

#' The response of new data, as the core reads it
#'
#' @param fit A `cart_regressor`.
#' @param frame List from `as_frame()`.
#' @noRd
new_response <- function(fit, frame) {
  response <- fit$response
  if (is.null(response$needs)) {
    abort(
      "absent",
      "The response cannot be found in `", frame$argument,
      "`, because a predictor is called `y` too. Fit with a formula."
    )
  }
  check_columns(frame, response$needs)
  values <- term_values(response, fit$terms, frame)
  task_of(fit$settings)$read(values, response)
}

#' The values of a term that is not a predictor
#'
#' @param term List of `name`, `expr` and `needs`, such as a fit's `response`.
#' @param terms List: the fit's terms, whose environment and inputs it shares.
#' @param frame List from `as_frame()`.
#' @noRd
term_values <- function(term, terms, frame) {
  terms$label <- term$name
  terms$expr <- list(term$expr)
  terms$needs <- list(term$needs)
  evaluate_terms(terms, 1L, frame)[[1L]]
}
