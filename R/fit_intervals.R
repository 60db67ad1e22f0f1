# Prediction intervals, from what fit_calibration.R stored. Fits of format 1
# have only `spread`, `coverage` and `multiple`, and symmetric intervals.

#' @param fit A `cart_regressor`.
#' @param leaf,value Vectors: each row's leaf and prediction.
#' @param level The argument of [predict()].
#' @noRd
prediction_intervals <- function(fit, leaf, value, level) {
  reach <- interval_reach(fit, level)
  cbind(
    fit = value,
    lwr = interval_end(reach, "lwr", leaf, value),
    upr = interval_end(reach, "upr", leaf, value)
  )
}

#' @param reach List from `interval_reach()`.
#' @param end String: `"lwr"` or `"upr"`.
#' @param leaf,value Vectors: each row's leaf and prediction.
#' @noRd
interval_end <- function(reach, end, leaf, value) {
  value <- reach$scale[[end]] * value + reach[[end]][leaf]
  pmin(pmax(value, reach$least), reach$most)
}

#' How far intervals reach. `predict()` and `as_sql()` know no more of them.
#'
#' @param fit A `cart_regressor`.
#' @param level The argument of [predict()].
#' @return A list. Each end is the prediction times its element of `scale`,
#'   plus the node's element of `lwr` or `upr`, held between the numbers `least`
#'   and `most`.
#' @noRd
interval_reach <- function(fit, level) {
  if (
    !is.numeric(level) || length(level) != 1L || !isTRUE(level > 0 && level < 1)
  ) {
    abort(
      "argument",
      "`level` must be a number between 0 and 1, such as 0.9, not ",
      describe(level), "."
    )
  }
  intervals <- fit$validation$intervals
  if (is.null(intervals)) {
    abort(
      "no_intervals",
      "Prediction intervals come from cross-validation, and ",
      if (lost_validation(fit)) {
        paste(
          "this tree was edited or refitted after it. `leaf_report()` gives",
          "each leaf's error on held-out rows."
        )
      } else if (is.null(fit$path$cv_error)) {
        "this fit has none. Fit it again with `prune = \"1se\"` or `\"min\"`."
      } else {
        paste0(
          "this tree was pruned after it. Fit it again with `prune = \"min\"` ",
          "and `cp` or `max_leaves` to limit its size."
        )
      }
    )
  }
  at <- match(TRUE, intervals$coverage >= level - 1e-12)
  check_level(fit, level, finite = !is.na(at))
  spread <- intervals$spread
  reach <- list(
    lwr = -(intervals$below %||% intervals$multiple)[at] * spread,
    upr = intervals$multiple[at] * spread,
    scale = c(lwr = 1, upr = 1),
    least = max(intervals$least, criterion_of(fit$settings)$least),
    most = Inf
  )
  if (is.na(at)) {
    reach$lwr[] <- -Inf
    reach$upr[] <- Inf
  } else if (isTRUE(intervals$relative)) {
    reach$lwr[] <- 0
    reach$scale[["lwr"]] <- 1 - intervals$below[at]
  }
  reach
}

#' Warn of a level that the training rows are too few for
#'
#' @param fit A cross-validated `cart_regressor`.
#' @param level Number.
#' @param finite Flag: was the level calibrated at all?
#' @noRd
check_level <- function(fit, level, finite) {
  intervals <- fit$validation$intervals
  effective <- intervals$effective %||% Inf
  at_most <- function(most) {
    most <- format_number(floor(most * 1e4) / 1e4, 4L)
    paste("can calibrate a `level` of at most", most)
  }
  if (!finite) {
    warn(
      "level",
      count_of(nobs(fit), "row"), " ", at_most(max(intervals$coverage)),
      ", so these intervals are infinite. Ask for a lower level."
    )
  } else if (level > 1 - 1 / (effective + 1) + 1e-12) {
    warn(
      "level",
      "With their weights or groups, ", count_of(nobs(fit), "row"),
      " count as only ", format_number(effective, 3L),
      " effective rows, which ", at_most(effective / (effective + 1)),
      ". These intervals span the largest error seen, and may cover less. ",
      "Ask for a lower level."
    )
  }
}
