# The checks and arithmetic behind the metrics.

#' What a metric dispatches on: its `object`, or else its first argument
#'
#' @param ... The metric's arguments.
#' @param metric String: its name.
#' @noRd
metric_subject <- function(..., metric) {
  if (...length() == 0L) {
    abort("argument", "`", metric, "()` needs two vectors or a model.")
  }
  subject <- ...elt(match("object", ...names(), 1L))
  if (is_classifier(subject)) {
    abort_regression_only(paste0("`", metric, "()`"), "Use `class_metrics()`")
  }
  if (is.data.frame(subject)) {
    twin <- switch(metric, rsq = "rsq_trad", mae = "mae", "rmse")
    abort(
      "argument",
      "`", metric, "()` takes two vectors or a model, not a data frame. ",
      "Write `", metric, "(df$truth, df$estimate)`, or use `yardstick::", twin,
      "()`."
    )
  }
  if (!is_model(subject)) {
    return(subject)
  }
  # A model without a method of its own then gets the one for all models.
  structure(list(), class = c(.class2(subject), "cartreg_model"))
}

is_model <- function(x) is.object(x) && !is_vector(x) && !is.atomic(x)

#' Check observed and predicted values, and keep the pairs that count
#'
#' @param truth,estimate,weights The arguments of a metric.
#' @param drop Flag: the metric's `na.rm`.
#' @param skip_unobserved Flag: drop rows with missing truth in any case?
#' @return A list of the three, and `row`, their positions.
#' @noRd
scored_pairs <- function(
  truth,
  estimate,
  weights,
  drop,
  skip_unobserved = FALSE
) {
  if (missing(truth) || missing(estimate)) {
    abort(
      "argument",
      if (missing(truth)) "`truth`" else "`estimate`",
      " is missing. Give observed and predicted values, or a model."
    )
  }
  check_same_times(truth, estimate)
  unit <- unit_of(truth)
  truth <- as_numbers(truth, "truth")
  estimate <- as_numbers(estimate, "estimate", unit, infinite = TRUE)
  if (length(truth) != length(estimate)) {
    abort(
      "length",
      "`truth` has ", count_of(length(truth), "value"), ", but there ",
      if (length(estimate) == 1L) "is " else "are ",
      count_of(length(estimate), "estimate"), ". Give one for each."
    )
  }
  skipped <- if (check_flag(drop, "na.rm")) {
    is.na(truth) | is.na(estimate)
  } else {
    skip_unobserved & is.na(truth)
  }
  weights <- check_weights(weights, length(truth), idle = skipped)
  row <- which(!skipped & (weights %||% 1) > 0)
  if (length(row) == 0L) {
    abort(
      "empty",
      "There is nothing to score: no row has both values ",
      "and a weight above zero."
    )
  }
  list(
    truth = truth[row],
    estimate = estimate[row],
    weights = weights[row],
    row = row
  )
}

#' Warn if two time series, which are paired by position, cover other times
#'
#' @param truth,estimate The arguments of a metric.
#' @noRd
check_same_times <- function(truth, estimate) {
  times <- lapply(list(truth, estimate), attr, "tsp")
  if (all(lengths(times) > 0L) && any(abs(times[[1L]] - times[[2L]]) > 1e-5)) {
    span <- vapply(
      times,
      function(t) paste(signif(t[1:2], 7L), collapse = " to "),
      ""
    )
    warn(
      "times",
      "The times differ: `truth` covers ", span[1L], " and `estimate` ",
      span[2L], ", but they are paired by position. Align them with ",
      "`ts.intersect()`."
    )
  }
}

#' @param metric String: the metric's name.
#' @param pairs List from `scored_pairs()`.
#' @param p Number of predictors, for `adj_rsq()`.
#' @noRd
score <- function(metric, pairs, p = NULL) {
  if (anyNA(pairs$truth) || anyNA(pairs$estimate)) {
    return(NA_real_)
  }
  scores <- core(core_metrics(pairs$truth, pairs$estimate, pairs$weights))
  pick_score(metric, scores, length(pairs$truth), p)
}

#' @param scores Named list or vector, as from `core_metrics()`.
#' @param n Number of rows that they are of.
#' @inheritParams score
#' @noRd
pick_score <- function(metric, scores, n, p) {
  if (!metric %in% c("rsq", "adj_rsq")) {
    return(scores[[metric]])
  }
  rsq <- scores[["rsq"]]
  if (is.na(rsq)) {
    warn(
      "constant_truth",
      "R-squared is not defined, because `truth` is constant. Use `rmse()`."
    )
  }
  if (metric == "rsq") {
    rsq
  } else if (n - p - 1 > 0) {
    1 - (1 - rsq) * (n - 1) / (n - p - 1)
  } else {
    NA_real_
  }
}

#' A model's observed and predicted values
#'
#' @param object A model.
#' @param newdata A table, or `NULL` for the training rows.
#' @param truth A numeric vector, or `NULL` to take it from the data.
#' @return A list of `truth`, `estimate`, `weights` and `p`, the number of
#'   coefficients less one, which is `NULL` if that is not known.
#' @noRd
model_rows <- function(object, newdata = NULL, truth = NULL) {
  rows <- if (inherits(object, "cart_regressor")) {
    tree_rows(object, newdata, is.null(truth))
  } else if (inherits(object, "lm")) {
    lm_rows(object, newdata, is.null(truth))
  } else if (inherits(object, "cartreg_line")) {
    line_rows(object, newdata, is.null(truth))
  } else {
    foreign_rows(object, newdata, is.null(truth))
  }
  if (!is.null(truth)) {
    unit <- if (inherits(object, "cart_regressor")) object$response$unit
    rows$truth <- as_numbers(truth, "truth", unit)
  }
  rows
}

#' A model's checked pairs, as from `scored_pairs()`
#'
#' @param rows List from `model_rows()`.
#' @param weights What `score_weights()` returns.
#' @param drop Flag: the metric's `na.rm`.
#' @noRd
model_pairs <- function(rows, weights, drop) {
  weights <- weights %||% rows$weights
  scored_pairs(rows$truth, rows$estimate, weights, drop, skip_unobserved = TRUE)
}

#' The `weights` of a score, which may name a column of `newdata`
#'
#' @param object,newdata,weights The arguments of a metric's method.
#' @param call Its call, from `match.call()`.
#' @param caller The environment that it was called from.
#' @noRd
score_weights <- function(object, newdata, weights, call, caller) {
  if (!is.null(newdata) && "weights" %in% names(call)) {
    if (is_lazy(newdata)) {
      table <- lazy_table(newdata, "newdata")
      found <- lazy_argument("weights", call, environment(), caller, table)
      return(found$column)
    }
    origin <- argument_origin(call$weights, caller)
    frame <- if (is.data.frame(newdata) || !is.null(colnames(newdata))) {
      as_frame(newdata, "newdata")
    }
    return(column_argument("weights", origin, weights, frame)$value)
  }
  if (!is.null(newdata) && is_weighted(object)) {
    warn(
      "unweighted",
      "The model was fitted with weights, but this score has none. Give ",
      "them, as in `weights = column`, or write `weights = NULL`."
    )
  }
  weights
}

#' Was a model fitted with weights?
#'
#' @param object A model.
#' @noRd
is_weighted <- function(object) {
  if (inherits(object, "lm")) {
    return(any(stats::weights(object) != 1, na.rm = TRUE))
  }
  if (!inherits(object, "cart_tree") && !inherits(object, "cart_regressor")) {
    return(!is.null(if_possible(stats::getCall(object))$weights))
  }
  if (!is.null(object$training)) {
    return(any(object$training$weights > 0 & object$training$weights != 1))
  }
  if (is_classifier(object)) {
    return(any(rowSums(object$totals) != object$tree$n * is_leaf(object$tree)))
  }
  # An exposure is the weight of a node too.
  is.null(object$exposure) && any(object$tree$weight != object$tree$n)
}

tree_parameters <- function(fit) {
  leaves <- which(is_leaf(fit$tree))
  leaf_model(fit$settings)$parameters(fit$tree, leaves) - 1
}

tree_rows <- function(fit, newdata, find_truth) {
  fit <- as_current(fit)
  p <- tree_parameters(fit)
  if (is.null(newdata)) {
    rows <- training_rows(fit)
    return(list(
      truth = rows$response,
      estimate = rows$fitted,
      weights = rows$weights,
      p = p
    ))
  }
  frame <- new_frame(fit, newdata)
  if (find_truth) {
    check_tables(frame, list(fit$response$expr), fit$response$needs)
    require_truth(frame, fit$response$needs %||% NA)
  }
  list(
    truth = if (find_truth) new_response(fit, frame),
    estimate = route_frame(fit, frame, leaves = FALSE)$value,
    p = p
  )
}

#' @param frame List from `as_frame()`.
#' @param needs Character vector of the response's columns; `NA` if it has none.
#' @noRd
require_truth <- function(frame, needs) {
  absent <- setdiff(needs, names(frame$columns))
  if (length(absent) > 0L) {
    abort(
      "absent",
      "`newdata` lacks the response",
      if (!anyNA(absent)) paste0(" ", enumerate(absent)),
      ". Add it, or give the observed values as `truth`."
    )
  }
  frame
}
