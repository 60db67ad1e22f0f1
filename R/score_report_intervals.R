# Confidence intervals for what the rows of each node did. Each function returns
# a list of double vectors by node: `actual`, `lwr` and `upr`.

#' @param fit A fit.
#' @param sums List from `group_sums()`.
#' @param actual Double vector: each node's mean response.
#' @param tail Number: the chance to leave out at each end.
#' @noRd
mean_intervals <- function(fit, sums, actual, tail) {
  flat <- leaf_model(fit$settings)$flat
  shift <- sums$wr / sums$w
  squares <- pmax(sums$wwrr - shift * (2 * sums$wwr - shift * sums$ww), 0)
  squares[flat & sums$lowest == sums$highest] <- 0
  # The variance of a weighted mean, as its rows show it.
  variance <- squares / sums$w^2
  rows <- sums$w^2 / sums$ww
  if (flat && (is_classifier(fit) || is_binary(fit, sums, actual, shift))) {
    return(share_intervals(actual, variance, rows, tail))
  }
  freedom <- ifelse(sums$n > 1 & rows > 1, rows - 1, NA)
  variance <- variance * rows / freedom
  reach <- -stats::qt(tail, freedom)
  if (criterion_of(fit$settings)$least == 0) {
    return(amount_intervals(
      actual,
      variance,
      sums$w,
      stats::pnorm(-reach),
      tail
    ))
  }
  skew <- mean_skewness(sums, shift, rows)
  error <- sqrt(variance)
  list(
    actual = actual,
    lwr = actual - skewed_reach(reach, -skew) * error,
    upr = actual + skewed_reach(reach, skew) * error
  )
}

#' The skewness of each node's mean, which only rounding takes beyond 1
#'
#' @param shift,rows Double vectors: its mean residual and effective rows.
#' @inheritParams mean_intervals
#' @noRd
mean_skewness <- function(sums, shift, rows) {
  second <- pmax(sums$wrr / sums$w - shift^2, 0)
  third <- sums$wrrr / sums$w - shift * (3 * second + shift^2)
  skew <- third / second^1.5 / sqrt(rows)
  ifelse(is.finite(skew), pmin(pmax(skew, -1), 1), 0)
}

#' How many standard errors an interval reaches above a mean
#'
#' Hall (1992) removes the skewness of t by a cubic, which is inverted here. It
#' may only lengthen Student's reach, as few rows show too little of a tail.
#'
#' @param reach,skew Double vectors: Student's, and the skewness of the mean.
#' @noRd
skewed_reach <- function(reach, skew) {
  target <- reach + skew / 6
  cube <- 1 - skew * target
  root <- sign(cube) * abs(cube)^(1 / 3)
  pmax(3 * target / (root^2 + root + 1), reach)
}

#' Whether a response under squared error is always 0 or 1
#'
#' Between those, only they reach the variance `p (1 - p)`.
#'
#' @param shift Double vector: each node's mean residual.
#' @inheritParams mean_intervals
#' @noRd
is_binary <- function(fit, sums, actual, shift) {
  spread <- sums$wrr / sums$w - shift^2
  criterion_of(fit$settings)$squares &&
    all(sums$lowest >= 0, sums$highest <= 1) &&
    all(abs(spread - actual * (1 - actual)) < 1e-9, na.rm = TRUE)
}

#' Wilson's interval, for as many rows as would give the same variance
#'
#' @param actual,variance Double vectors: the shares and their variances.
#' @param rows Double vector: the effective rows, by the weights alone.
#' @inheritParams mean_intervals
#' @noRd
share_intervals <- function(actual, variance, rows, tail) {
  spread <- actual * (1 - actual)
  # A few unequal rows often show too little variance, so ten more are imagined
  # with what the weights alone imply. Equal weights are not affected.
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

#' Garwood's interval, for a Poisson count of steps that has the same variance
#'
#' @param actual,variance,weight Double vectors: each node's mean, the variance
#'   of that, and its weight.
#' @param widened Double vector: `tail`, less for a variance from few rows.
#' @inheritParams mean_intervals
#' @noRd
amount_intervals <- function(actual, variance, weight, widened, tail) {
  known <- which(!is.na(variance))
  dispersion <- sum((variance * weight^2)[known]) /
    sum((actual * weight)[known])
  own <- actual > 0 & !variance %in% 0
  step <- ifelse(own, variance / actual, dispersion / weight)
  widened <- ifelse(actual > 0, widened, tail)
  end <- function(extra, below) {
    steps <- actual / step + extra
    limit <- step * stats::qgamma(widened, steps, lower.tail = below)
    replace(limit, !is.finite(steps), NA)
  }
  list(actual = actual, lwr = end(0, TRUE), upr = end(1, FALSE))
}

#' Order statistics that hold the quantile, whatever the distribution
#'
#' @param rates List from `loss_rows()`.
#' @param share Number: the share of the weight below the quantile.
#' @inheritParams mean_intervals
#' @noRd
quantile_intervals <- function(rates, sums, share, tail) {
  rows <- pmax(round(sums$w^2 / sums$ww), 1, na.rm = TRUE)
  low <- stats::qbinom(tail, rows, share)
  high <- stats::qbinom(1 - tail, rows, share) + 1
  shares <- cbind(share - 1e-10, share + 1e-10, (cbind(low, high) - 0.5) / rows)
  at <- core(core_leaf_ranks(
    rates$leaf,
    rates$response,
    rates$weights,
    length(rows),
    shares,
    default_threads()
  ))
  dim(at) <- dim(shares)
  list(
    actual = at[, 1L] / 2 + at[, 2L] / 2,
    lwr = ifelse(low >= 1, at[, 3L], -Inf),
    upr = ifelse(high <= rows, at[, 4L], Inf)
  )
}
