# Calibrates prediction intervals on out-of-fold residuals: see the help of
# predict.cart_regressor(). Rows are counted as effective rows throughout.

# A node's spread counts its parent's as this many rows.
spread_prior <- 10

# A node with fewer rows takes its parent's spread. Deep splits sort rows by
# their noise, so there a row's neighbours tell more of it than of a new row.
spread_rows <- 30

# `rows` is a list of vectors for the rows that were held out: `leaf`,
# `response`, `held_out` (the out-of-fold prediction) and perhaps `weights`,
# `counts`, `exposure` and `group` (labels of the rows that share a fold by
# design, from 1). The result has
#   spread      for each node
#   coverage    up to 1,000 levels
#   multiple    for each level, the spreads that an interval reaches above the
#               prediction, and `below` it
#   relative    whether `below` multiplies the prediction instead
#   least       the lowest that an end may be
#   effective   the number of effective rows that can be relied on
calibrate_intervals <- function(tree, rows) {
  response <- per_root_exposure(rows$response, rows$exposure)
  held_out <- per_root_exposure(rows$held_out, rows$exposure)
  ones <- rep(1, length(response))
  cases <- list(
    w = (rows$weights %||% ones) / max(rows$weights %||% 1),
    n = rows$counts %||% ones,
    group = rows$group
  )
  n <- sum(cases$n)
  residual <- response - held_out
  effect <- design_effect(residual, cases)
  effective <- effective_rows(cases$w, cases$n) / effect[["estimate"]]
  spreads <- node_spreads(
    tree,
    rows$leaf,
    abs(residual),
    cases,
    effect[["estimate"]]
  )

  # A new row falls in any of n + 1 gaps between the rows, at either end too.
  coverage <- seq_len(999L) / 1000
  coverage <- c(coverage[coverage < n / (n + 1)], n / (n + 1))
  share <- function(level) ((1 - level) / 2 * (effective + 1) - 0.5) / effective
  reach <- function(ranked, level) pmax(-tail_quantile(ranked, share(level)), 0)
  score <- rank_scores(quotient(residual, spreads$without), cases)
  positive <- all(response >= 0)

  # Near 0 the lower end often follows the prediction better than the spread.
  if (positive) {
    ratio <- quotient(residual, held_out) * (held_out > 0)
    ratio <- rank_scores(replace(ratio, is.nan(ratio), 0), cases)
  }
  pinball <- function(score, unit) {
    lower <- pmax(held_out - reach(score, 0.9) * unit, 0)
    gap <- response - lower
    sum(cases$w * cases$n / n * gap * (0.05 - (gap < 0)))
  }
  relative <- positive &&
    isTRUE(
      pinball(ratio, held_out) < pinball(score, spreads$without)
    )
  list(
    spread = spreads$spread,
    coverage = coverage,
    multiple = reach(
      list(score = -rev(score$score), at = 1 - rev(score$at)),
      coverage
    ),
    below = reach(if (relative) ratio else score, coverage),
    relative = relative,
    least = if (positive) 0 else -Inf,
    effective = effective * effect[["estimate"]] / effect[["bound"]]
  )
}

quotient <- function(x, by) replace(x / by, x == 0, 0)

effective_rows <- function(w, n = 1) sum(w * n)^2 / sum(w^2 * n)

# Scores in rising order, each `at` the middle of its share of the weight. A row
# of several cases is there twice, for the first of them and for the last.
rank_scores <- function(score, cases) {
  rank <- order(score, cases$w)
  w <- cases$w[rank] / sum(cases$w * cases$n)
  n <- cases$n[rank]
  last <- cumsum(w * n) - w / 2
  if (all(n == 1)) {
    return(list(score = score[rank], at = last))
  }
  list(
    score = rep(score[rank], each = 2L),
    at = c(rbind(last - w * (n - 1), last))
  )
}

# Weighted quantiles that leave each `share` of the weight below, and run out to
# the largest score of either sign.
tail_quantile <- function(ranked, share) {
  ends <- ranked$score[c(1L, length(ranked$score))]
  at <- c(0, ranked$at, 1)
  value <- c(-max(abs(ends)), ranked$score, ends[2L])
  share <- pmax(share, 0)
  i <- findInterval(share, cummax(at))
  part <- (share - at[i]) / (at[i + 1L] - at[i])
  value[i] + part * (value[i + 1L] - value[i])
}

# How many rows count as one, because rows that share a label err together.
#
# The `estimate` is the variance of a mean rank by groups over that by rows. It
# is 1 for labels that only deal the rows out, unless they differ by more than
# chance. A few groups may happen to be alike, so a level is given finite ends
# only if the upper confidence `bound` allows it.
design_effect <- function(residual, cases) {
  none <- c(estimate = 1, bound = 1)
  if (is.null(cases$group)) {
    return(none)
  }
  n <- cases$n
  totals <- rowsum(cases$w * n, cases$group)
  k <- length(totals)
  effect_on <- function(x) {
    place <- match(x, sort(unique(x)))
    tied <- rowsum(n, place)[, 1L]
    x <- (cumsum(tied) - tied / 2)[place]
    x <- cases$w * (x - stats::weighted.mean(x, cases$w * n))
    sum(rowsum(x * n, cases$group)^2) / sum(x^2 * n) * k / (k - 1)
  }
  effect <- max(effect_on(residual), effect_on(abs(residual)))
  # A fold with high responses also lowers the others' predictions.
  chance <- stats::qchisq(0.999, k - 1) / (k - 1) * (k / (k - 1))^2
  if (!isTRUE(effect > chance)) {
    return(none)
  }
  bound <- effect * (k - 1) / stats::qchisq(0.1, k - 1)
  most <- effective_rows(cases$w, n) / effective_rows(totals)
  pmin(c(estimate = effect, bound = bound), most)
}

# Each node's mean `error`, pulled towards its parent's. The result has each
# node's `spread`, and each row's spread `without` its own part in it, since a
# new row has none.
node_spreads <- function(tree, leaf, error, cases, effect) {
  parent <- tree$parent
  below_root <- seq_along(parent)[-1L]
  w <- cases$w / sum(cases$w * cases$n)
  sums <- rowsum(cbind(w, w^2, w * error) * cases$n, leaf)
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

  if (effect > 1) {
    cell <- as.double(source[leaf]) * max(cases$group) + cases$group
    cell <- match(cell, unique(cell))
    sums <- rowsum(cbind(w, w * error) * cases$n, cell)
    sums <- unname(sums)[cell, , drop = FALSE]
    w <- sums[, 1L]
    error <- quotient(sums[, 2L], w)
  }
  own <- pmin(w * pull[leaf], 0.5)
  without <- (spread[leaf] - error * own) / (1 - own)
  list(spread = spread, without = pmax(without, spread[leaf] / 2))
}
