#' Score predictions or a model
#'
#' Each metric takes two vectors, as in `rmse(truth, estimate)`, or a model:
#' `rmse(fit)` scores its training rows and `rmse(fit, newdata)` others.
#'
#' * `mse()` is the mean squared error, and `rmse()` its root, in the response's
#'   units. `mae()` is the mean absolute error.
#' * `rsq()`, the coefficient of determination, is 1 - SS_res / SS_tot: the sums
#'   of squares about the estimates and about the mean. It is negative for a
#'   model that does worse than the mean, and `NA`, with a warning, if the truth
#'   is constant.
#' * `adj_rsq()` is 1 - (1 - R^2) (n - 1) / (n - p - 1), and `NA` when no
#'   degrees of freedom remain. For a model, `p` is its number of coefficients
#'   less one: a tree with constant leaves has one for each leaf.
#'
#' @section Models:
#' A model is a tree, a line from [fit_line()], or any other fit with a formula
#' and a numeric [predict()], such as one from [lm()], [glm()], [loess()] or
#' `rpart::rpart()`. It is scored on the scale of the formula's response, so
#' `log(y) ~ x` is scored on `log(y)`. Rows with a missing response are skipped.
#'
#' Another package's model is scored on what its `predict()` returns, with
#' `type = "response"` if it has a [family()]. `adj_rsq()` needs its [coef()],
#' or an rpart tree's leaves. A model whose `predict()` may leave out its
#' offset, as rpart's does, is refused.
#'
#' @section Beside yardstick:
#' yardstick also has `rmse()`, `mae()` and `rsq()`, for data frames, and the
#' package attached last masks the other. Write `cartreg::rmse(fit, test)` and
#' `yardstick::rmse(data, truth, estimate)` to use both, or call
#' [regression_metrics()]. Our `rsq()` is yardstick's `rsq_trad()` and
#' scikit-learn's `r2_score()`; yardstick's `rsq()` is the squared correlation,
#' which is never negative.
#'
#' @param ... For the generics, the arguments of a method. Otherwise must be
#'   empty.
#' @param truth A numeric vector of observed values. For a model, needed only if
#'   `newdata` lacks the response.
#' @param estimate A numeric vector of predictions, as long as `truth`. If both
#'   are time series, they must cover the same times.
#' @param weights A numeric vector of case weights, the name of a column of
#'   `newdata`, or `NULL` to count each row once. If it is left out, a model's
#'   training rows have their own weights and counts. New rows have those of
#'   the columns that the model was fitted with, or none if they lack them.
#' @param na.rm A flag. If `FALSE`, a missing value makes the result `NA`.
#' @param p A whole number: how many predictors the estimates used.
#' @param object A model.
#' @param newdata A data frame, or `NULL` for the training rows. A tree also
#'   takes a lazy table: see [cartreg-databases].
#' @return A number.
#' @seealso [regression_metrics()] for several at once, and [explain_metrics()]
#'   to see the sums.
#' @concept R-squared
#' @examples
#' truth <- c(1, 2, 3, 6)
#' estimate <- c(0.5, 3, 3, 5.5)
#' rmse(truth, estimate)
#' mse(truth, estimate)
#' mae(truth, estimate)
#' rsq(truth, estimate)
#' adj_rsq(truth, estimate, p = 1)
#'
#' train <- mtcars[1:22, ]
#' test <- mtcars[23:32, ]
#' rmse(cart_regressor(mpg ~ wt, train, max_depth = 2), test)
#' rmse(lm(mpg ~ wt, train), test)
#' @name metrics
NULL

# nolint start: object_name_linter.

# These make the methods of a metric.
vector_method <- function(metric) {
  function(truth, estimate, weights = NULL, na.rm = FALSE, ...) {
    check_dots(...)
    score(metric, scored_pairs(truth, estimate, weights, na.rm))
  }
}

model_method <- function(metric) {
  function(
    object,
    newdata = NULL,
    truth = NULL,
    weights = NULL,
    na.rm = FALSE,
    ...
  ) {
    check_dots(...)
    weights <- if (!missing(weights)) rlang::enquo(weights)
    score_model(metric, object, newdata, truth, weights, na.rm)
  }
}

#' @rdname metrics
#' @export
rmse <- function(...) UseMethod("rmse", metric_subject(..., metric = "rmse"))

#' @rdname metrics
#' @export
rmse.default <- vector_method("rmse")

#' @rdname metrics
#' @export
rmse.cart_regressor <- model_method("rmse")

#' @rdname metrics
#' @export
mse <- function(...) UseMethod("mse", metric_subject(..., metric = "mse"))

#' @rdname metrics
#' @export
mse.default <- vector_method("mse")

#' @rdname metrics
#' @export
mse.cart_regressor <- model_method("mse")

#' @rdname metrics
#' @export
mae <- function(...) UseMethod("mae", metric_subject(..., metric = "mae"))

#' @rdname metrics
#' @export
mae.default <- vector_method("mae")

#' @rdname metrics
#' @export
mae.cart_regressor <- model_method("mae")

#' @rdname metrics
#' @export
rsq <- function(...) UseMethod("rsq", metric_subject(..., metric = "rsq"))

#' @rdname metrics
#' @export
rsq.default <- vector_method("rsq")

#' @rdname metrics
#' @export
rsq.cart_regressor <- model_method("rsq")

#' @rdname metrics
#' @export
adj_rsq <- function(...) {
  UseMethod("adj_rsq", metric_subject(..., metric = "adj_rsq"))
}

#' @rdname metrics
#' @export
adj_rsq.default <- function(
  truth,
  estimate,
  weights = NULL,
  na.rm = FALSE,
  ...,
  p
) {
  check_dots(...)
  if (missing(p)) {
    abort(
      "argument",
      "`adj_rsq()` needs the number of predictors by name, as in `p = 3`."
    )
  }
  p <- check_number(p, "p", whole = TRUE)
  score("adj_rsq", scored_pairs(truth, estimate, weights, na.rm), p)
}

#' @rdname metrics
#' @export
adj_rsq.cart_regressor <- model_method("adj_rsq")

# nolint end

# Every other model is scored by the same methods: see metric_subject().
#' @rawNamespace S3method(rmse, cartreg_model, rmse.cart_regressor)
#' @rawNamespace S3method(mse, cartreg_model, mse.cart_regressor)
#' @rawNamespace S3method(mae, cartreg_model, mae.cart_regressor)
#' @rawNamespace S3method(rsq, cartreg_model, rsq.cart_regressor)
#' @rawNamespace S3method(adj_rsq, cartreg_model, adj_rsq.cart_regressor)
NULL
