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
#' `predicted` is the mean of the rows' predictions. With two classes, both are
#' the rate of the fit's `event`, in every row. With more, they are shares of
#' the `class` that the leaf predicts.
#'
#' `actual` is what happened, so class weights and priors play no part in it.
#' They do move `predicted`, which is the probability that [predict()] gives.
#' For such a tree, compare `actual` with `training_rate`, as `plot()` does.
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
#' @section Monitoring:
#' `psi` is a leaf's part of the population stability index, (s - t) log(s / t)
#' for its `share` s and `training_share` t. Its sum over the leaves is the
#' index: by custom, under 0.1 is stable and over 0.25 a large shift, though a
#' small sample gives large values by chance. A leaf without rows is taken to
#' have half of one, or its other share if that is less.
#'
#' `share` and `psi` count the rows of `newdata` whether or not their response
#' is known. The other columns skip rows with a missing response, as training
#' did. But if `newdata` lacks the response, or a group of `by` has none yet,
#' they count all its rows and `actual` is `NA`. An exposure is then not needed,
#' and the `weight` of a tree that has one is `NA`.
#'
#' @param fit A fit from [cart_regressor()] or [cart_classifier()].
#' @param newdata A data frame, or `NULL` for the training rows. Or a dbplyr
#'   lazy table, which must lack the response if the leaves hold quantiles.
#' @param weights A numeric vector of case weights, the name of a column of
#'   `newdata`, or `NULL` for none. By default, the fit's own columns of weights
#'   and counts are read, if `newdata` has them. Weights that were given as a
#'   vector stay with the training rows in their order.
#' @param level A number between 0 and 1: the intervals' coverage.
#' @param by The name of a column of `newdata`, or a vector with a value for
#'   each row, such as its month. Each value gets a report of its own, `NA` too.
#'   For a lazy table, only a name. `NULL` for one report.
#' @return A data frame with a row for each leaf, which `plot()` draws:
#'   * with `by`, the group, named as its column or else `group`;
#'   * `leaf` and `rule`, as in [tree_rules()];
#'   * `n`, its rows in `newdata`, and their `weight`, times any exposure;
#'   * `share` and `training_share`, of the rows there and in training;
#'   * `predicted`, `actual`, and `lwr` and `upr` for the actual, which are `NA`
#'     in a leaf without rows;
#'   * for a classifier, the `class` that the leaf predicts, the `event` if
#'     there are two classes, and `training_rate`, the actual of the training
#'     rows;
#'   * `psi`.
#' @seealso [refit_tree()] to take the new values, and [pruning_path()] to
#'   score every size of tree on new rows. `vignette("editing")` uses them all.
#' @references Hall (1992). On the removal of skewness by transformation.
#'   *Journal of the Royal Statistical Society B*.
#' @concept drift and population stability
#' @examples
#' odd <- seq(1, nrow(airquality), by = 2)
#' fit <- cart_regressor(Ozone ~ Wind + Temp, airquality[odd, ], max_leaves = 4)
#' leaf_report(fit, airquality[-odd, ])
#'
#' # Month by month, before any outcome is known.
#' days <- airquality[c("Month", "Wind", "Temp")]
#' report <- leaf_report(fit, days, by = Month)
#' tapply(report$psi, report$Month, sum)
#' plot(report)
#' @export
leaf_report <- function(
  fit,
  newdata = NULL,
  weights = NULL,
  level = 0.95,
  by = NULL
) {
  weights <- if (!missing(weights)) rlang::enquo(weights)
  report_leaves(as_current(fit), newdata, weights, level, rlang::enquo(by))
}

report_leaves <- function(fit, newdata, weights, level, by = rlang::quo(NULL)) {
  tail <- (1 - check_between(level, "level", 0:1)) / 2
  count_rows <- function(...) reread_rows(fit, newdata, weights, "count")
  rows <- tryCatch(
    read_rows(fit, newdata, weights, "monitor"),
    cartreg_empty_error = function(e) {
      if (is.null(newdata)) stop(e) else count_rows()
    }
  )
  observed <- !isTRUE(rows$unobserved)
  if (observed && is_lazy(newdata)) {
    check_summable(fit)
  }
  groups <- row_groups(rows, by)
  stats <- group_stats(rows, fit, groups)
  waiting <- lengths(stats) == 0L
  counted <- stats
  leaves <- which(is_leaf(fit$tree))
  if (observed && may_omit_rows(newdata, rows, stats, leaves)) {
    counted <- group_stats(count_rows(), fit, groups)
    stats[waiting] <- counted[waiting]
  }
  kept <- which(lengths(stats) > 0L)
  named <- list(leaf = leaves, rule = rule_text(fit, leaves))
  reports <- lapply(kept, function(i) {
    ends <- if (observed && !waiting[i]) tail
    c(named, leaf_columns(fit, stats[[i]], counted[[i]]$n[leaves], ends))
  })
  columns <- do.call(Map, c(list(c), reports))
  if (sum(columns$n) < 2^31) {
    columns$n <- as.integer(columns$n)
  }
  values <- groups$values[rep(kept, each = length(leaves))]
  new_report(fit, columns, level, values, groups$column)
}

# `groups` has the group of each row, or is NULL.
new_report <- function(fit, columns, level, groups, column) {
  by <- NULL
  if (!is.null(groups)) {
    by <- c(setdiff(column, c(names(columns), "class", "event")), "group")[1L]
    columns <- c(stats::setNames(list(groups), by), columns)
  }
  structure(
    list2DF(columns),
    level = level,
    response = value_name(fit),
    by = by,
    reweighted = if (is_reweighted(fit)) TRUE,
    class = c("cartreg_leaf_report", "data.frame")
  )
}

# The columns of one group's report. `reached` counts each leaf's rows, with an
# outcome or without. `tail` is NULL if the group has no outcomes.
leaf_columns <- function(fit, stats, reached, tail) {
  found <- compare_leaves(fit, stats, tail)
  leaves <- is_leaf(fit$tree)
  n <- stats$n[leaves]
  trained <- fit$tree$n[leaves]
  found <- lapply(found, `[`, leaves)
  seen <- c("actual", "lwr", "upr")
  found[seen] <- lapply(seen, function(name) {
    ifelse(n > 0, found[[name]] %||% NA_real_, NA_real_)
  })
  if (is.null(tail) && !is.null(fit$exposure)) {
    found$weight[] <- NA
  }
  sizes <- list(
    n = n,
    weight = found$weight,
    share = reached / sum(reached),
    training_share = trained / sum(trained)
  )
  shown <- setdiff(union(c("predicted", seen), names(found)), "weight")
  c(sizes, found[shown], list(psi = stability_index(reached, trained)))
}

stability_index <- function(now, before) {
  share <- function(n, other) {
    ifelse(n > 0, n / sum(n), pmin(0.5 / sum(n), other / sum(other)))
  }
  a <- share(now, before)
  b <- share(before, now)
  ifelse(a == b, 0, (a - b) * log(a / b))
}

# What some rows did in each node: a list of `weight`, `predicted`, the task's
# own columns and, unless `tail` is NULL, `actual`, `lwr` and `upr`. An interval
# leaves out `tail` at each end.
compare_leaves <- function(fit, stats, tail) UseMethod("compare_leaves")

#' @export
compare_leaves.cart_regressor <- function(fit, stats, tail) {
  unit <- stats$unit[["y"]]
  found <- list(
    weight = stats$w * stats$unit[["w"]],
    predicted = fit$tree$value
  )
  centre <- found$predicted / unit
  if (has_equations(fit$settings)) {
    means <- unit * (stats$wy - stats$wr) / stats$w
    found$predicted <- ifelse(stats$n > 0, means, found$predicted)
    centre <- 0
  }
  share <- criterion_of(fit$settings)$share
  if (is.null(tail)) {
    return(found)
  }
  if (!is.null(share)) {
    return(c(found, quantile_intervals(stats$rows, stats, share, tail)))
  }
  limits <- mean_intervals(fit, stats, leaf_means(stats, centre), tail)
  c(found, lapply(limits, `*`, unit))
}

#' @export
compare_leaves.cart_classifier <- function(fit, stats, tail) {
  nodes <- seq_along(stats$n)
  class <- node_classes(fit, nodes)
  event <- rep(event_of(fit), length(nodes))
  cell <- cbind(nodes, event %||% match(class, fit$response$classes))
  weight <- rowSums(stats$w)
  trained <- observed_counts(fit, nodes)
  found <- list(
    weight = weight * stats$unit[["w"]],
    predicted = node_shares(fit)[cell],
    class = class
  )
  if (!is.null(stats$wp)) {
    means <- stats$wp[cell] / weight
    found$predicted <- ifelse(stats$n > 0, means, found$predicted)
  }
  found$event <- if (!is.null(event)) class_labels(event - 1L, fit$response)
  found$training_rate <- trained[cell] / rowSums(trained)
  if (is.null(tail)) {
    return(found)
  }
  actual <- stats$w[cell] / weight
  misses <- (col(stats$w) == cell[, 2L]) - actual
  variance <- rowSums(stats$ww * misses^2) / weight^2
  rows <- weight^2 / rowSums(stats$ww)
  c(found, share_intervals(actual, variance, rows, tail))
}

# Rows without an outcome count towards drift, which takes a second reading.
may_omit_rows <- function(newdata, rows, stats, leaves) {
  if (!is.data.frame(newdata) || !is.null(rows[["n"]])) {
    return(!is.null(newdata))
  }
  sum(vapply(stats, function(one) sum(one$n[leaves]), 0)) != nrow(newdata)
}
