# Prediction intervals, from what fit_calibration.R stored.

# The intervals of rows that have a `leaf`, a `value` and perhaps an `exposure`.
routed_intervals <- function(fit, routed, level) {
  reach <- interval_reach(fit, level)
  exposure <- routed$exposure
  value <- per_root_exposure(routed$value, exposure)
  ends <- cbind(
    lwr = interval_end(reach, "lwr", routed$leaf, value),
    upr = interval_end(reach, "upr", routed$leaf, value)
  )
  if (!is.null(exposure)) {
    ends <- ends * sqrt(exposure)
    ends[which(exposure == 0), ] <- 0
  }
  cbind(fit = routed$value, ends)
}

# Intervals are calibrated on this scale, where the noise of a response does not
# depend on its exposure.
per_root_exposure <- function(x, exposure) {
  if (is.null(exposure)) x else x / sqrt(exposure)
}

# `end` is "lwr" or "upr". `leaf` and `value` are each row's leaf and
# prediction.
interval_end <- function(reach, end, leaf, value) {
  value <- reach$scale[[end]] * value + reach[[end]][leaf]
  pmin(pmax(value, reach$least), reach$most)
}

# How far intervals reach, which is all that `predict()` and `as_sql()` know of
# them. Each end is the prediction times its element of `scale`, plus the node's
# element of `lwr` or `upr`, held between `least` and `most`.
interval_reach <- function(fit, level) {
  level <- check_between(level, "level", 0:1, " For 90%, write 0.9.")
  intervals <- fit$validation$intervals %||% abort_no_intervals(fit)
  effective <- intervals$effective
  highest <- min(max(intervals$coverage), 1 - 1 / (effective + 1))
  at <- match(TRUE, pmin(intervals$coverage, highest) >= level - 1e-12)
  spread <- intervals$spread
  reach <- list(
    lwr = -intervals$below[at] * spread,
    upr = intervals$multiple[at] * spread,
    scale = c(lwr = 1, upr = 1),
    least = intervals$least,
    most = Inf
  )
  if (is.na(at)) {
    warn_infinite(fit, effective, highest)
    reach$lwr[] <- -Inf
    reach$upr[] <- Inf
  } else if (intervals$relative) {
    reach$lwr[] <- 0
    reach$scale[["lwr"]] <- 1 - intervals$below[at]
  }
  reach
}

abort_no_intervals <- function(fit) {
  abort(
    "no_intervals",
    "Prediction intervals come from cross-validation, and ",
    if (lost_validation(fit)) {
      paste(
        "this tree was edited or refitted after it. `leaf_report()` gives",
        "each leaf's error on held-out rows."
      )
    } else if (!is.null(fit$path$cv_error)) {
      paste(
        "this tree was pruned after it. Fit it again with `prune = \"auto\"`",
        "and `cp` or `max_leaves` to limit its size."
      )
    } else if (fit$settings$prune == "auto") {
      paste(
        "this tree's table was too small for that, or too large to fetch. Fit",
        "it again on rows in memory, with `prune = \"min\"`."
      )
    } else {
      "this fit has none. Fit it again with `prune = \"auto\"`."
    }
  )
}

warn_infinite <- function(fit, effective, highest) {
  warn(
    "level",
    count_of(nobs(fit), "row"),
    if (effective < nobs(fit) - 0.5) {
      paste(
        ", which with their weights or folds count as only",
        format_number(effective, 3L), "effective rows,"
      )
    },
    " can calibrate a `level` of at most ",
    format_number(floor(highest * 1e4 + 1e-6) / 1e4, 4L),
    ", so these intervals are infinite. Ask for a lower level."
  )
}
