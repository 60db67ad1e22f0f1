# Calibrates prediction intervals on out-of-fold residuals: see the help of
# predict.cart_regressor(). Rows are counted as effective rows throughout.

# A node's spread counts its parent's as this many rows.
spread_prior <- 10

# A node with fewer rows takes its parent's spread. Deep splits sort rows by
# their noise, so there a row's neighbours tell more of it than of a new row.
spread_rows <- 30

#' Calibrate intervals
#'
#' @param tree List: a fit's nodes.
#' @param rows List of vectors for the rows in use: `leaf`, `response`,
#'   `held_out` (the out-of-fold prediction) and, unless `NULL`, `weights` and
#'   `group` (the user's fold labels, numbered from 1).
#' @return A list of
#'   * `spread`, for each node;
#'   * `coverage`, up to 1,000 levels, and for each the `multiple` of the spread
#'     that an interval reaches above the prediction, and that `below` it;
#'   * `relative`, whether `below` multiplies the prediction instead;
#'   * `least`, the lowest that an end may be;
#'   * `effective`, the number of effective rows.
#' @noRd
calibrate_intervals <- function(tree, rows) {
  n <- length(rows$leaf)
  w <- (rows$weights %||% rep(1, n)) / max(rows$weights %||% 1)
  residual <- rows$response - rows$held_out
  effect <- design_effect(residual, w, rows$group)
  effective <- effective_rows(w) / effect
  spreads <- node_spreads(
    tree,
    rows$leaf,
    abs(residual),
    w,
    effect,
    if (effect > 1) rows$group
  )

  # A new row falls in any of n + 1 gaps between the rows, at either end too.
  coverage <- seq_len(999L) / 1000
  coverage <- c(coverage[coverage < n / (n + 1)], n / (n + 1))
  share <- function(level) ((1 - level) / 2 * (effective + 1) - 0.5) / effective
  reach <- function(ranked, level) pmax(-tail_quantile(ranked, share(level)), 0)
  score <- rank_scores(quotient(residual, spreads$without), w)
  positive <- all(rows$response >= 0)

  # Near 0 the lower end often follows the prediction better than the spread.
  if (positive) {
    ratio <- quotient(residual, rows$held_out) * (rows$held_out > 0)
    ratio <- rank_scores(replace(ratio, is.nan(ratio), 0), w)
  }
  pinball <- function(score, unit) {
    lower <- pmax(rows$held_out - reach(score, 0.9) * unit, 0)
    gap <- rows$response - lower
    sum(w / n * gap * (0.05 - (gap < 0)))
  }
  relative <- positive &&
    isTRUE(
      pinball(ratio, rows$held_out) < pinball(score, spreads$without)
    )
  list(
    spread = spreads$spread,
    coverage = coverage,
    multiple = reach(
      list(score = -rev(score$score), w = rev(score$w)),
      coverage
    ),
    below = reach(if (relative) ratio else score, coverage),
    relative = relative,
    least = if (positive) 0 else -Inf,
    effective = effective
  )
}

quotient <- function(x, by) replace(x / by, x == 0, 0)

effective_rows <- function(w) sum(w)^2 / sum(w^2)

#' Scores in rising order, with their shares of the weight
#'
#' @param score,w Double vectors: each row's score and weight.
#' @noRd
rank_scores <- function(score, w) {
  rank <- order(score)
  list(score = score[rank], w = w[rank] / sum(w))
}

#' Weighted quantiles that run out to the largest score of either sign
#'
#' @param ranked List from `rank_scores()`.
#' @param share Double vector: the shares of the weight to leave below.
#' @noRd
tail_quantile <- function(ranked, share) {
  ends <- ranked$score[c(1L, length(ranked$score))]
  at <- c(0, cumsum(ranked$w) - ranked$w / 2, 1)
  value <- c(-max(abs(ends)), ranked$score, ends[2L])
  share <- pmax(share, 0)
  i <- findInterval(share, cummax(at))
  part <- (share - at[i]) / (at[i + 1L] - at[i])
  value[i] + part * (value[i + 1L] - value[i])
}

#' How many rows count as one, because rows that share a label err together
#'
#' This is the variance of a mean rank by groups over that by rows. It is 1 for
#' labels that only deal the rows out, unless they differ by more than chance.
#'
#' @param residual,w Double vectors: each row's residual and weight.
#' @param group Integer vector of labels from 1, or `NULL`.
#' @noRd
design_effect <- function(residual, w, group) {
  if (is.null(group)) {
    return(1)
  }
  k <- max(group)
  effect_on <- function(x) {
    x <- rank(x)
    x <- w * (x - stats::weighted.mean(x, w))
    sum(rowsum(x, group)^2) / sum(x^2) * k / (k - 1)
  }
  effect <- max(effect_on(residual), effect_on(abs(residual)))
  # A fold with high responses also lowers the others' predictions.
  chance <- stats::qchisq(0.999, k - 1) / (k - 1) * (k / (k - 1))^2
  if (!isTRUE(effect > chance)) {
    return(1)
  }
  min(effect, effective_rows(w) / effective_rows(rowsum(w, group)))
}

#' Each node's mean error, pulled towards its parent's
#'
#' @param tree List: a fit's nodes.
#' @param leaf Integer vector: each row's leaf.
#' @param error,w Double vectors: each row's absolute residual and weight.
#' @param effect Number from `design_effect()`.
#' @param group Integer vector: the rows that err together. Or `NULL`.
#' @return A list of each node's `spread`, and each row's spread `without` its
#'   own part in it, since a new row has none.
#' @noRd
node_spreads <- function(tree, leaf, error, w, effect, group) {
  parent <- tree$parent
  below_root <- seq_along(parent)[-1L]
  w <- w / sum(w)
  sums <- rowsum(cbind(w, w^2, w * error), leaf)
  by_node <- function(j) {
    x <- replace(double(length(parent)), as.integer(rownames(sums)), sums[, j])
    for (i in rev(below_root)) {
      x[parent[i]] <- x[parent[i]] + x[i]
    }
    x
  }
  weight <- by_node(1L)
  rows <- weight^2 / by_node(2L) / effect
  spread <- by_node(3L) / weight
  # A spread is a weighted mean of errors. `pull` is the part in it of one unit
  # of weight in the node, and `source` the node that it was measured in.
  pull <- rep(1, length(parent))
  source <- seq_along(parent)
  enough <- is.finite(rows) & rows > spread_rows - 1e-6
  for (i in below_root) {
    up <- parent[i]
    if (enough[i]) {
      trust <- rows[i] / (rows[i] + spread_prior)
      spread[i] <- trust * spread[i] + (1 - trust) * spread[up]
      pull[i] <- trust / weight[i] + (1 - trust) * pull[up]
    } else {
      spread[i] <- spread[up]
      pull[i] <- pull[up]
      source[i] <- source[up]
    }
  }

  if (!is.null(group)) {
    cell <- as.double(source[leaf]) * max(group) + group
    cell <- match(cell, unique(cell))
    sums <- unname(rowsum(cbind(w, w * error), cell))[cell, , drop = FALSE]
    w <- sums[, 1L]
    error <- quotient(sums[, 2L], w)
  }
  own <- pmin(w * pull[leaf], 0.5)
  without <- (spread[leaf] - error * own) / (1 - own)
  list(spread = spread, without = pmax(without, spread[leaf] / 2))
}
