#' See whether each leaf holds up on new rows
#'
#' Sets what each leaf predicts beside what its new rows did, with a confidence
#' interval for the latter, and shows how the shares of rows have moved. A leaf
#' whose `predicted` lies outside the interval is off by more than chance,
#' though at `level = 0.95` one sound leaf in 20 will be. On the training rows
#' the intervals take no account of how the leaves were chosen.
#'
#' @section What is compared:
#' `actual` is the weighted mean of the response in the leaf: a rate under an
#' exposure, and the quantile for a tree of quantiles. With equations,
#' `predicted` is the mean of the rows' predictions. For a classifier, both are
#' shares of the `class` that the leaf predicts, under any class weights.
#'
#' The intervals take rows to be independent, and measure the noise in each leaf
#' from its own rows, so they allow for overdispersion. Unequal weights widen
#' them. A few rows may miss the rare large values that a leaf had in training,
#' so if they show under half of its training variance, the part that they do
#' not show is used instead.
#'
#' | Response | Interval |
#' |---|---|
#' | Numbers | Student's t, lengthened by Hall's cubic on a skewed side |
#' | Poisson, gamma, Tweedie | Garwood's, for a count of equal relative error |
#' | Classes, or only 0 and 1 | Wilson's |
#' | A quantile | Two order statistics, infinite if the rows are too few |
#'
#' The intervals are approximate, and for a few rows of skewed amounts they are
#' wider than they need be. The mean of one row has none.
#'
#' @param fit A fit from [cart_regressor()] or [cart_classifier()].
#' @param newdata A data frame with the response and any exposure, or `NULL` for
#'   the training rows. Or a dbplyr lazy table, unless the leaves hold
#'   quantiles.
#' @param weights A numeric vector of case weights, the name of a column of
#'   `newdata`, or `NULL` for none. By default, the fit's own columns of weights
#'   and counts are read, if `newdata` has them.
#' @param level A number between 0 and 1: the intervals' coverage.
#' @return A data frame with a row for each leaf, which `plot()` draws:
#'   * `leaf` and `rule`, as in [tree_rules()];
#'   * `n`, its rows in `newdata`, and their `weight`, times any exposure;
#'   * `share` and `training_share`, of the rows there and in training;
#'   * `predicted`, `actual`, and `lwr` and `upr` for the actual, which are `NA`
#'     in a leaf without rows;
#'   * for a classifier, `class`.
#' @seealso [refit_tree()] to take the new values, and [pruning_path()] to
#'   score every size of tree on new rows. `vignette("editing")` uses them all.
#' @references Hall (1992). On the removal of skewness by transformation.
#'   *Journal of the Royal Statistical Society B*.
#' @examples
#' odd <- seq(1, nrow(airquality), by = 2)
#' fit <- cart_regressor(Ozone ~ Wind + Temp, airquality[odd, ], max_leaves = 4)
#' leaf_report(fit, airquality[-odd, ])
#' @export
leaf_report <- function(fit, newdata = NULL, weights = NULL, level = 0.95) {
  weights <- if (!missing(weights)) rlang::enquo(weights)
  report_leaves(as_current(fit), newdata, weights, level)
}

report_leaves <- function(fit, newdata, weights, level) {
  tail <- (1 - check_between(level, "level", 0:1)) / 2
  if (is_lazy(newdata)) {
    check_summable(fit)
  }
  found <- compare_leaves(fit, read_rows(fit, newdata, weights, "report"), tail)
  tree <- fit$tree
  leaves <- which(is_leaf(tree))
  found <- lapply(found, `[`, leaves)
  columns <- c(
    list(
      leaf = leaves,
      rule = rule_text(fit, leaves),
      n = if (sum(found$n) < 2^31) as.integer(found$n) else found$n,
      weight = found$w,
      share = found$n / sum(found$n),
      training_share = tree$n[leaves] / tree$n[1L],
      predicted = found$predicted
    ),
    lapply(found[c("actual", "lwr", "upr")], replace, found$n == 0, NA_real_)
  )
  columns$class <- found$class
  structure(
    list2DF(columns),
    level = level,
    response = value_name(fit),
    class = c("cartreg_leaf_report", "data.frame")
  )
}

# What some rows did in each node: a list of `n`, `w`, `predicted`, `actual`,
# `lwr`, `upr` and any `class`. An interval leaves out `tail` at each end.
compare_leaves <- function(fit, rows, tail) UseMethod("compare_leaves")

#' @export
compare_leaves.cart_regressor <- function(fit, rows, tail) {
  stats <- node_stats(rows, fit)
  unit <- stats$unit[["y"]]
  found <- list(n = stats$n, w = stats$w * stats$unit[["w"]])
  found$predicted <- fit$tree$value
  share <- criterion_of(fit$settings)$share
  if (!is.null(share)) {
    return(c(found, quantile_intervals(rows, stats, share, tail)))
  }
  centre <- found$predicted / unit
  if (has_equations(fit$settings)) {
    means <- unit * (stats$wy - stats$wr) / stats$w
    found$predicted <- ifelse(stats$n > 0, means, found$predicted)
    centre <- 0
  }
  limits <- mean_intervals(fit, stats, leaf_means(stats, centre), tail)
  c(found, lapply(limits, `*`, unit))
}

#' @export
compare_leaves.cart_classifier <- function(fit, rows, tail) {
  stats <- node_stats(rows, fit)
  shares <- node_shares(fit)
  called <- likeliest(shares)
  w <- with_class_weights(stats$w, fit)
  ww <- with_class_weights(stats$ww, fit, power = 2)
  right <- col(w) == called
  weight <- rowSums(w)
  actual <- rowSums(w * right) / weight
  variance <- rowSums(ww * (right - actual)^2) / weight^2
  c(
    list(
      n = stats$n,
      w = weight * stats$unit[["w"]],
      class = node_classes(fit)
    ),
    list(predicted = shares[cbind(seq_along(called), called)]),
    share_intervals(actual, variance, weight^2 / rowSums(ww), tail)
  )
}
