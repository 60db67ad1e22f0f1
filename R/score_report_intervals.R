# Confidence intervals for what the rows of each node did. Each function returns
# a list of double vectors by node, `actual`, `lwr` and `upr`, and leaves out
# the chance `tail` at each end. `stats` are from node_stats().

mean_intervals <- function(fit, stats, actual, tail) {
  constant <- !has_equations(fit$settings)
  shift <- stats$wr / stats$w
  squares <- pmax(stats$wwrr - shift * (2 * stats$wwr - shift * stats$ww), 0)
  squares[constant & stats$lowest == stats$highest] <- 0
  # The variance of a weighted mean, as its rows show it.
  variance <- squares / stats$w^2
  rows <- stats$w^2 / stats$ww
  if (constant && is_binary(fit, stats, actual, shift)) {
    return(share_intervals(actual, variance, rows, tail))
  }
  freedom <- ifelse(stats$n > 1 & rows > 1, rows - 1, NA)
  variance <- variance * rows / freedom
  reach <- -stats::qt(tail, freedom)
  if (criterion_of(fit$settings)$least == 0) {
    step <- amount_steps(fit, stats, actual, variance)
    widened <- ifelse(actual > 0, stats::pnorm(-reach), tail)
    return(amount_intervals(actual, step, widened))
  }
  trained <- training_variance(fit) / stats$unit[["y"]] / stats$unit[["y"]]
  error <- sqrt(with_unseen_part(variance, trained / rows))
  skew <- mean_skewness(stats, shift, rows)
  list(
    actual = actual,
    lwr = actual - skewed_reach(reach, -skew) * error,
    upr = actual + skewed_reach(reach, skew) * error
  )
}

# A spread as new rows show it, or else the part of the training spread that
# they do not show, if that is more. They may have missed its rare values.
with_unseen_part <- function(own, trained) {
  pmax(own, ifelse(is.finite(trained), trained - own, 0))
}

# The variance of a training row in each node, from the node's mean loss D.
#
# For a deviance of power p and mean m that is about D m^p, which is too little
# if most rows are 0. Rows that are either 0 or t m have the variance
# (t - 1) m^2, where t^(1 - p) = 1 - (p - 1) (2 - p) D / (2 m^(2 - p)). The
# larger of the two is taken.
training_variance <- function(fit) {
  mean <- fit$tree$value
  loss <- fit$tree$loss / fit$tree$weight
  power <- criterion_of(fit$settings)$variance_power
  if (power %in% c(0, 2)) {
    return(loss * mean^power)
  }
  scaled <- (2 - power) * loss / (2 * mean^(2 - power))
  times <- if (power == 1) {
    exp(scaled)
  } else {
    pmax(1 - (power - 1) * scaled, 0)^(1 / (1 - power))
  }
  pmax(loss * mean^power, ifelse(is.finite(times), (times - 1) * mean^2, 0))
}

# The skewness of each node's mean, which only rounding takes beyond 1.
mean_skewness <- function(stats, shift, rows) {
  second <- pmax(stats$wrr / stats$w - shift^2, 0)
  third <- stats$wrrr / stats$w - shift * (3 * second + shift^2)
  skew <- third / second^1.5 / sqrt(rows)
  varies <- second > 1e-12 * shift^2
  ifelse(varies & is.finite(skew), pmin(pmax(skew, -1), 1), 0)
}

# How many standard errors an interval reaches above a mean. Hall (1992) removes
# the skewness of t by a cubic, which is inverted here. It may only lengthen
# Student's `reach`, as few rows show too little of a tail.
skewed_reach <- function(reach, skew) {
  target <- reach + skew / 6
  cube <- 1 - skew * target
  root <- sign(cube) * abs(cube)^(1 / 3)
  pmax(3 * target / (root^2 + root + 1), reach)
}

# Whether a response under squared error is always 0 or 1, in training too.
# Between those, only they reach the variance p (1 - p).
is_binary <- function(fit, stats, actual, shift) {
  most <- fit$tree$value[1L] * (1 - fit$tree$value[1L])
  spread <- stats$wrr / stats$w - shift^2
  criterion_of(fit$settings)$squares &&
    isTRUE(abs(training_variance(fit)[1L] - most) <= 1e-6 * most) &&
    all(stats$unit[["y"]] == 1, stats$lowest >= 0, stats$highest <= 1) &&
    all(abs(spread - actual * (1 - actual)) < 1e-9, na.rm = TRUE)
}

# Wilson's interval, for as many rows as would give the same variance. `rows`
# are the effective rows by the weights alone.
share_intervals <- function(actual, variance, rows, tail) {
  spread <- actual * (1 - actual)
  # A few unequal rows often show too little variance, so ten prior rows get the
  # one that the weights alone imply. Equal weights are not affected.
  padded <- (rows * variance + 10 * spread / rows) / (rows + 10)
  rows <- ifelse(spread > 0, spread / pmax(variance, padded), rows)
  pad <- stats::qnorm(tail)^2 / rows
  reach <- sqrt(pad * (spread + pad / 4))
  list(
    actual = actual,
    lwr = pmin(pmax((actual + pad / 2 - reach) / (1 + pad), 0), actual),
    upr = pmax(pmin((actual + pad / 2 + reach) / (1 + pad), 1), actual)
  )
}

# What one event adds to a node's mean, were the mean a Poisson count of equal
# steps: its variance over its mean.
amount_steps <- function(fit, stats, actual, variance) {
  tree <- fit$tree
  by_row <- training_variance(fit) / tree$value / stats$unit[["y"]]
  # The new rows, or as many training rows as would have their exposure.
  rows <- function(node) {
    if (is.null(fit$exposure)) {
      return(stats$w^2 / stats$ww)
    }
    stats$w * stats$unit[["w"]] * tree$n[node] / tree$weight[node]
  }
  trained <- by_row / rows(TRUE)
  step <- with_unseen_part(variance / actual, trained)
  # Rows that are all alike borrow from the other leaves, or else from the root.
  known <- which(!is.na(variance))
  pooled <- sum((variance * stats$w^2)[known]) / sum((actual * stats$w)[known])
  borrowed <- if (isTRUE(pooled > 0)) {
    pooled / stats$w
  } else {
    by_row[1L] / rows(1L)
  }
  alike <- actual == 0 | variance %in% 0
  ifelse(alike, pmax(borrowed, trained, na.rm = TRUE), step)
}

# Garwood's interval for a count of such steps.
amount_intervals <- function(actual, step, tail) {
  end <- function(extra, below) {
    steps <- actual / step + extra
    limit <- step * stats::qgamma(tail, steps, lower.tail = below)
    replace(limit, !is.finite(steps), NA)
  }
  list(actual = actual, lwr = end(0, TRUE), upr = end(1, FALSE))
}

# Order statistics that hold the quantile, whatever the distribution. `share` is
# the share of the weight below it.
quantile_intervals <- function(rows, stats, share, tail) {
  n <- pmax(round(stats$w^2 / stats$ww), 1, na.rm = TRUE)
  low <- stats::qbinom(tail, n, share)
  high <- stats::qbinom(1 - tail, n, share) + 1
  shares <- cbind(share - 1e-10, share + 1e-10, (cbind(low, high) - 0.5) / n)
  at <- core(core_node_ranks(rows, length(n), shares, default_threads()))
  dim(at) <- dim(shares)
  list(
    actual = at[, 1L] / 2 + at[, 2L] / 2,
    lwr = ifelse(low >= 1, at[, 3L], -Inf),
    upr = ifelse(high <= n, at[, 4L], Inf)
  )
}
