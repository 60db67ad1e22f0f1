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
#' them.
#'
#' | Response | Interval |
#' |---|---|
#' | Numbers | Student's t, lengthened by Hall's cubic on a skewed side |
#' | Poisson, gamma, Tweedie | Garwood's, for a count of equal relative error |
#' | Classes, or only 0 and 1 | Wilson's |
#' | A quantile | Two order statistics, infinite if the rows are too few |
#'
#' Under squared error, skewed amounts need some tens of rows in a leaf, or
#' their intervals are too short. A Poisson or Tweedie leaf of zeros borrows the
#' others' dispersion, so there are no intervals if every leaf has only zeros.
#' Nor has the mean of one row an interval.
#'
#' @param fit A fit from [cart_regressor()] or [cart_classifier()].
#' @param newdata A data frame with the response (as `y`, for a fit from `x` and
#'   `y`) and any exposure, or `NULL` for the training rows. Or a dbplyr lazy
#'   table, unless the leaves hold quantiles.
#' @param weights A numeric vector of case weights, the name of a column of
#'   `newdata`, or `NULL`, as for [refit_tree()].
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
  fit <- as_current(fit)
  weights <- stated_weights(fit, newdata, weights, match.call(), parent.frame())
  report_leaves(fit, newdata, weights, level)
}

#' @param weights Result of `stated_weights()`.
#' @inheritParams leaf_report
#' @noRd
report_leaves <- function(fit, newdata, weights, level) {
  tail <- (1 - check_between(level, "level", 0:1)) / 2
  observe <- if (is_lazy(newdata)) observe_lazy else observe_frame
  found <- observe(fit, newdata, weights, tail)
  tree <- fit$tree
  leaves <- which(is_leaf(tree))
  found <- lapply(found, `[`, leaves)
  empty <- found$n == 0
  columns <- c(
    list(
      leaf = leaves,
      rule = rule_text(fit, leaves),
      n = as.integer(found$n),
      weight = found$w,
      share = found$n / sum(found$n),
      training_share = tree$n[leaves] / tree$n[1L],
      predicted = found$predicted
    ),
    lapply(found[c("actual", "lwr", "upr")], replace, empty, NA_real_),
    if (is_classifier(fit)) list(class = node_classes(fit, leaves))
  )
  structure(
    list2DF(columns),
    level = level,
    response = value_name(fit),
    class = c("cartreg_leaf_report", "data.frame")
  )
}

#' What each node predicts: its value, or the share of its likeliest class
#'
#' @param fit A fit.
#' @noRd
compared_values <- function(fit) {
  if (!is_classifier(fit)) {
    return(fit$tree$value)
  }
  shares <- node_shares(fit)
  shares[cbind(seq_len(nrow(shares)), likeliest(shares))]
}

#' What some rows did in each node
#'
#' @inheritParams report_leaves
#' @param tail Number: the chance to leave out at each end of an interval.
#' @return A list of double vectors: `n`, `w`, `predicted`, `actual`, `lwr` and
#'   `upr`.
#' @noRd
observe_frame <- function(fit, newdata, weights, tail) {
  flat <- leaf_model(fit$settings)$flat
  if (is.null(newdata)) {
    rows <- training_rows(fit)
    if (!identical(weights, unstated)) {
      y <- rows$response
      rows["weights"] <- list(check_weights(weights, length(y), is.na(y)))
    }
  } else {
    frame <- new_frame(fit, newdata)
    routed <- route_frame(fit, frame, values = !flat, rates = TRUE)
    rows <- given_rows(fit, frame, routed$leaf, weights)
    rows$fitted <- if (!flat) routed$value
  }
  rates <- loss_rows(fit, rows, fitting = FALSE)
  if (is_classifier(fit)) {
    called <- likeliest(node_shares(fit)) - 1
    rates$response <- as.double(rates$response == called[rates$leaf])
  }
  observe_rows(fit, rates, compared_values(fit), tail)
}

#' @param rates List from `loss_rows()`.
#' @param values Double vector: what each node predicts.
#' @param rescale Flag: change units if squares would be too large or small?
#' @inheritParams observe_frame
#' @noRd
observe_rows <- function(fit, rates, values, tail, rescale = TRUE) {
  flat <- leaf_model(fit$settings)$flat
  sums <- group_sums(rates$leaf, rates, values, if (!flat) rates$fitted)
  ends <- c(sums$lowest, sums$highest)[sums$n > 0]
  units <- c(y = max(abs(ends)), w = max(sums$w))
  if (rescale && !is_moderate(units)) {
    units <- 2^pmin(round(log2(units + (units == 0))), 1000)
    for (part in intersect(c("response", "fitted"), present_keys(rates))) {
      rates[[part]] <- rates[[part]] / units[["y"]]
    }
    rates$weights <- (rates$weights %||% rep(1, length(rates$leaf))) /
      units[["w"]]
    found <- observe_rows(fit, rates, values / units[["y"]], tail, FALSE)
    found[c("predicted", "actual", "lwr", "upr")] <-
      lapply(found[c("predicted", "actual", "lwr", "upr")], `*`, units[["y"]])
    return(replace(found, "w", sums["w"]))
  }
  share <- criterion_of(fit$settings)$share
  if (is.null(share)) {
    return(observed_means(fit, sums, values, tail))
  }
  c(
    sums[c("n", "w")],
    list(predicted = values),
    quantile_intervals(rates, sums, share, tail)
  )
}

#' @param sums List from `group_sums()`.
#' @inheritParams observe_rows
#' @noRd
observed_means <- function(fit, sums, values, tail) {
  flat <- leaf_model(fit$settings)$flat
  actual <- leaf_means(sums, if (flat) values else 0)
  actual <- pmin(pmax(actual, sums$lowest), sums$highest)
  if (!flat) {
    values <- ifelse(sums$n > 0, (sums$wy - sums$wr) / sums$w, values)
  }
  c(
    sums[c("n", "w")],
    list(predicted = values),
    mean_intervals(fit, sums, actual, tail)
  )
}
