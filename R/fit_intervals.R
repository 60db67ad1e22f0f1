# Prediction intervals: see the help of predict.cart_regressor().

# A node's spread counts its parent's as this many rows.
spread_prior <- 10

# A node with fewer rows takes its parent's spread. Deep splits sort rows by
# their noise, so there a row's neighbours tell more of it than of a new row.
spread_rows <- 30

#' Calibrate intervals on out-of-fold residuals
#'
#' @param tree List: a fit's nodes.
#' @param leaf Integer vector: each row's leaf.
#' @param error Double vector: each row's absolute out-of-fold residual.
#' @param weights Double vector, or `NULL`.
#' @return A list of each node's `spread`, and of the `multiple` of it that
#'   gives each `coverage`, at up to 1,000 of them.
#' @noRd
calibrate_intervals <- function(tree, leaf, error, weights) {
  n <- length(leaf)
  w <- if (is.null(weights)) rep(1, n) else weights / max(weights)
  w <- w / mean(w)
  parent <- tree$parent
  sums <- rowsum(cbind(w, w * error / n), leaf)
  weight <- total <- double(length(parent))
  weight[is_leaf(tree)] <- sums[, 1L]
  total[is_leaf(tree)] <- sums[, 2L]
  below_root <- seq_along(parent)[-1L]
  for (i in rev(below_root)) {
    weight[parent[i]] <- weight[parent[i]] + weight[i]
    total[parent[i]] <- total[parent[i]] + total[i]
  }
  # A spread is a weighted mean of errors. `pull` is the part in it of one unit
  # of weight in the node.
  spread <- rep(total[1L], length(parent))
  pull <- rep(1 / n, length(parent))
  for (i in below_root) {
    spread[i] <- spread[parent[i]]
    pull[i] <- pull[parent[i]]
    if (tree$n[i] >= spread_rows) {
      pooled <- weight[i] + spread_prior
      spread[i] <- (total[i] + spread[i] * (spread_prior / n)) * (n / pooled)
      pull[i] <- (1 + pull[i] * spread_prior) / pooled
    }
  }

  # A new row has no part in its leaf's spread, so each row is scored without
  # its own.
  own <- pmin(w * pull[leaf], 0.5)
  without <- (spread[leaf] - error * own) / (1 - own)
  score <- error / pmax(without, spread[leaf] / 2)
  score[error == 0] <- 0
  rank <- order(score)
  kept <- unique(ceiling(seq_len(1000L) * as.double(n) / 1000))
  list(
    spread = spread,
    coverage = (cumsum(w[rank]) / (n + 1))[kept],
    multiple = score[rank[kept]]
  )
}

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
  pmin(pmax(value + reach[[end]][leaf], reach$least), reach$most)
}

#' How far intervals reach. `predict()` and `as_sql()` know no more of them.
#'
#' @param fit A `cart_regressor`.
#' @param level The argument of [predict()].
#' @return A list of `lwr` and `upr`, with what each node adds to a prediction
#'   to give that end, and the numbers `least` and `most`, which limit the ends.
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
      if (is.null(fit$path$cv_error)) {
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
  if (is.na(at)) {
    warn(
      "level",
      count_of(nobs(fit), "row"), " can calibrate a `level` of at most ",
      format_number(floor(max(intervals$coverage) * 1e4) / 1e4, 4L),
      ", so these intervals are infinite. Ask for a lower level."
    )
  }
  half <- intervals$multiple[at] * intervals$spread
  if (is.na(at)) {
    half[] <- Inf
  }
  list(
    lwr = -half,
    upr = half,
    least = criterion_of(fit$settings)$least,
    most = Inf
  )
}
