#' Score predicted numbers, or a regression model, in one row
#'
#' The twin of [class_metrics()]. It takes two vectors, as in
#' `regression_metrics(truth, estimate)`, or a model: `regression_metrics(fit)`
#' scores its training rows and `regression_metrics(fit, newdata)` others.
#'
#' `rmse`, `mae` and `rsq` are what [rmse()], [mae()] and [rsq()] give, which
#' are yardstick's `rmse()`, `mae()` and `rsq_trad()`. Those names are masked
#' when yardstick is attached, and this one is not.
#'
#' `mean_loss` is the loss that a tree was grown to lower: its
#' [deviance()][deviance.cart_regressor] over the rows' total weight, times any
#' exposure. So it is the mean squared error, deviance or pinball loss. It is
#' `NA` for vectors and for other models.
#'
#' @inheritParams metrics
#' @return A data frame of one row, with `rmse`, `mae`, `rsq` and `mean_loss`.
#' @seealso [gains_table()] for how well a tree ranks its rows.
#' @examples
#' odd <- seq(1, 54, by = 2)
#' fit <- cart_regressor(breaks ~ ., warpbreaks[odd, ], criterion = "poisson")
#' regression_metrics(fit, warpbreaks[-odd, ])
#' regression_metrics(lm(breaks ~ ., warpbreaks[odd, ]), warpbreaks[-odd, ])
#' regression_metrics(c(1, 2, 3, 6), c(0.5, 3, 3, 5.5))
#' @export
regression_metrics <- function(...) {
  name <- "regression_metrics"
  UseMethod("regression_metrics", metric_subject(..., metric = name))
}

# nolint start: object_name_linter, object_length_linter.

#' @rdname regression_metrics
#' @export
regression_metrics.default <- function(
  truth,
  estimate,
  weights = NULL,
  na.rm = FALSE,
  ...
) {
  check_dots(...)
  pairs <- scored_pairs(truth, estimate, weights, na.rm)
  metrics_row(score(row_metrics, pairs))
}

#' @rdname regression_metrics
#' @rawNamespace S3method(regression_metrics, cartreg_model,
#'   regression_metrics.cart_regressor)
#' @export
regression_metrics.cart_regressor <- function(
  object,
  newdata = NULL,
  truth = NULL,
  weights = NULL,
  na.rm = FALSE,
  ...
) {
  check_dots(...)
  weights <- if (!missing(weights)) rlang::enquo(weights)
  object <- tree_of(object)
  scores <- score_model(row_metrics, object, newdata, truth, weights, na.rm)
  row <- metrics_row(scores)
  if (inherits(object, "cart_regressor") && !is.na(row$rmse)) {
    fit <- as_current(object)
    row$mean_loss <- if (criterion_of(fit$settings)$squares) {
      row$rmse^2
    } else {
      rows <- reread_rows(fit, newdata, weights, "loss", truth = truth)
      totals <- total_loss(fit, exposed_rows(fit, rows))
      totals$loss / totals$weight
    }
  }
  row
}

# nolint end

row_metrics <- c("rmse", "mae", "rsq")

metrics_row <- function(scores) {
  scores <- c(stats::setNames(scores, row_metrics), mean_loss = NA_real_)
  list2DF(as.list(scores))
}
