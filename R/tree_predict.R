#' Predict from a regression tree
#'
#' `predict(fit, newdata)` gives a value for each row. It can also give the
#' row's leaf or rule, the reasons for its value, or a prediction interval.
#'
#' Columns are matched by name, and only those that the tree uses are needed.
#' Every row gets a prediction: see [cartreg-data] for where missing values and
#' unseen levels go.
#'
#' @section Prediction intervals:
#' Intervals need a fit that chose its size, as the default call does, or
#' `shrink = "cv"`. They come from the fit's residuals on held-out rows, as in
#' conformal prediction.
#'
#' First each leaf gets a spread: the mean absolute residual of its rows, pulled
#' towards its parent's. A leaf with fewer than 30 rows takes its parent's
#' spread. Each end of the interval then lies a multiple of that spread from the
#' prediction. The two multiples are chosen to leave out the same share of the
#' residuals on either side, so the width follows the local noise and any skew.
#' Coverage holds on average over rows like the training rows, not in every
#' leaf.
#'
#' If no training response was negative, no end is. The lower end is then a
#' share of the prediction instead, if that suits the residuals better.
#'
#' Some tables hold less evidence than their number of rows suggests, so the
#' intervals count *effective rows*. With unequal weights `w` there are
#' `sum(w)^2 / sum(w^2)` of them.
#'
#' Labels in `folds` can lower the number too. Suppose that each label is a
#' hospital, and that the tree predicts too high for all the patients of one
#' hospital and too low for those of another. The patients of a hospital then
#' count as little more than one row, and the intervals are for patients of a
#' new hospital. With few such groups, the number is estimated cautiously.
#'
#' With n effective rows, a `level` above n / (n + 1) cannot be reached, and its
#' limits are infinite.
#'
#' @section Contributions and reasons:
#' A row starts at the root's value, the `(baseline)`. Each split on its path
#' moves it to the value of the next node, and that step is credited to the
#' split's predictor. A predictor's contribution is the sum of its steps, so a
#' row's contributions add up to its prediction. Its reasons are the predictors
#' with the largest positive contributions, the earlier one first on a tie.
#' [explain_prediction()] shows the steps.
#'
#' **These are not Shapley values.** They follow the one order in which the tree
#' asks its questions. A predictor that is not on the row's path gets nothing,
#' and an interaction is credited to the later split. They describe the tree,
#' and not what would happen if a predictor were changed.
#'
#' * **Terms of one column**, such as `x + I(x^2)` or the parts of `poly(x, 2)`,
#'   are summed as one predictor, `x`. The columns of a matrix stay apart.
#' * **Classes.** The value is the probability of the event, in every row: see
#'   [set_decision()]. With more than two classes it is that of the row's
#'   predicted class, so the baseline differs between rows.
#' * **Exposure.** The steps are in rates, and contributions are those times the
#'   row's exposure. Reasons need no exposure.
#' * **Equations.** The path ends at the leaf's mean, and each term adds
#'   `slope * (x - centre)`. The centres are a point at which the equation gives
#'   that mean, so no intercept is left. A centre is its predictor's training
#'   mean, but those of steps and of the predictors on the path are moved to
#'   reach that point; without any such, all are. Where the sum passes the
#'   leaf's limits, the terms are scaled down alike. This needs `newdata`.
#' * **Guided trees** are explained by their terms, on the scale of their link:
#'   see [cartreg-guided].
#'
#' @param object A fit from [cart_regressor()].
#' @param newdata A data frame, matrix or vector. If `NULL`, the training rows.
#' @param type A string: `"response"` for predicted values, `"leaf"` for the
#'   leaves' node ids, `"rule"` for their rules in words, `"contributions"` or
#'   `"reasons"`. With an exposure, `"response"` is the rate times each row's
#'   exposure, and `NA` where that is missing; `"rate"` is the rate, which needs
#'   no exposure in `newdata`.
#' @param interval A string: `"none"` or `"prediction"`.
#' @param level A number between 0 and 1: the intervals' coverage.
#' @param ... Must be empty.
#' @param n A whole number of reasons for each row.
#' @param threads A whole number of threads.
#' @return A plain vector with one value for each row or, with intervals, a
#'   matrix with columns `fit`, `lwr` and `upr`.
#'
#'   `"contributions"` gives a numeric matrix with a column for each predictor
#'   and one for `(baseline)`. `"reasons"` gives a character matrix of
#'   predictors' names, with columns `reason_1` to `reason_n`, and `NA` where
#'   fewer than `n` predictors raised the prediction.
#' @concept prediction interval
#' @examples
#' fit <- cart_regressor(mpg ~ wt + hp, mtcars)
#' cars <- data.frame(wt = c(2, 3.5), hp = c(90, NA))
#' predict(fit, cars)
#' predict(fit, cars, type = "rule")
#' predict(fit, cars, type = "contributions")
#' predict(fit, cars, type = "reasons", n = 2)
#' predict(fit, cars, interval = "prediction", level = 0.9)
#' @export
predict.cart_regressor <- function(
  object,
  newdata = NULL,
  type = "response",
  interval = "none",
  level = 0.95,
  ...,
  n = 3,
  threads = getOption("cartreg.threads", 2)
) {
  check_dots(...)
  object <- as_current(object, tree = FALSE)
  if (!missing(type)) {
    type <- check_choice(type, "type", prediction_types(object))
  }
  banded <- !missing(interval) &&
    check_choice(interval, "interval", c("none", "prediction")) != "none"
  if (banded && type != "response") {
    abort(
      "argument",
      "Intervals are for `type = \"response\"`, not \"", type, "\"."
    )
  }
  if (type %in% reason_types) {
    return(predict_reasons(object, newdata, type, n, threads))
  }
  routed <- if (is.null(newdata)) {
    route_training(object, rates = type == "rate")
  } else {
    route_frame(
      object,
      new_frame(object, newdata),
      rates = type != "response",
      leaves = banded || type %in% c("leaf", "rule"),
      values = type %in% c("response", "rate"),
      threads = check_threads(threads)
    )
  }
  if (banded) {
    return(routed_intervals(object, routed, level))
  }
  if (type == "rule") {
    return(leaf_rules(object, routed$leaf))
  }
  if (type == "leaf") routed$leaf else routed$value
}

leaf_rules <- function(fit, leaf) {
  leaves <- sort(unique(leaf))
  rule_text(fit, leaves)[match(leaf, leaves)]
}

# The types of predict(), the default first.
prediction_types <- function(fit) UseMethod("prediction_types")

#' @export
prediction_types.cart_regressor <- function(fit) {
  has_rates <- !is.null(criterion_of(fit$settings)$total)
  c("response", if (has_rates) "rate", "leaf", "rule", reason_types)
}

#' @export
prediction_types.cart_classifier <- function(fit) {
  c("class", "prob", "leaf", "rule", reason_types)
}

# Sends rows down a tree, and gives a list of their `leaf`, their `value` and
# any `exposure` that is in the value. With `rates`, that is left out, as it
# always is by route_columns().
route_frame <- function(fit, frame, ..., rates = FALSE) {
  if (!is.integer(fit$tree$variable) || !is.null(fit$tree$linear)) {
    fit <- as_current(fit)
  }
  routed <- route_columns(fit, encode_frame(fit, frame), frame$rows, ...)
  routed$exposure <- if (!rates) new_exposure(fit, frame)
  routed$value <- product(routed$value, routed$exposure)
  routed
}

route_training <- function(fit, rates = FALSE) {
  rows <- training_rows(fit)
  if (rates) {
    value <- training_values(fit, rows) %||% fit$tree$value[rows$leaf]
    return(list(leaf = rows$leaf, value = value))
  }
  list(leaf = rows$leaf, value = rows$fitted, exposure = rows$exposure)
}

# What equations predict for the training `rows` before any exposure, which is
# not known where that is 0.
training_values <- function(fit, rows) {
  if (has_equations(fit$settings)) {
    exposure <- rows$exposure %||% 1
    rows$fitted / replace(exposure, exposure == 0, NA)
  }
}

route_columns <- function(
  fit,
  columns,
  rows,
  leaves = TRUE,
  values = TRUE,
  threads = check_threads(getOption("cartreg.threads", 2))
) {
  force(columns)
  by_class <- values && !is.null(fit$tree$shares) && is_guided(fit$settings)
  show <- rows > 1000 && rlang::is_interactive()
  routed <- with_progress("Predicting", show = show, function(progress) {
    core_predict(
      fit$tree,
      lengths(fit$predictors$levels),
      columns,
      rows,
      leaves || by_class,
      values && !by_class,
      threads,
      progress
    )
  })
  if (by_class) {
    routed$value <- row_values(fit, columns, routed$leaf)
  }
  routed
}
