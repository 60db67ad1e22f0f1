#' Predict from a classification tree
#'
#' `predict(fit, newdata)` gives a class for each row, and `type = "prob"` the
#' probability of every class.
#'
#' Columns are matched by name, and only those that the tree uses are needed.
#' Every row gets a prediction: see [cartreg-data] for where missing values and
#' unseen levels go. A row's probabilities are the class shares of its leaf,
#' corrected to any `priors`. Its class is the likeliest, or the first of those
#' that tie, unless `costs` or a `threshold` decide it: see [set_decision()].
#' In a [guided tree][cartreg-guided] each row has probabilities of its own.
#'
#' @inheritSection predict.cart_regressor Contributions and reasons
#' @inheritParams predict.cart_regressor
#' @param object A fit from [cart_classifier()].
#' @param type A string: `"class"`, `"prob"`, `"leaf"` for the leaves' node ids,
#'   `"rule"` for their rules in words, `"contributions"` or `"reasons"`.
#' @return For `"class"`, a factor with the training levels, which is ordered if
#'   the response was. For `"prob"`, a matrix with a column for each of those
#'   levels. For `"contributions"`, a numeric matrix with a column for each
#'   predictor and one for `(baseline)`. For `"reasons"`, a character matrix
#'   with `n` columns, and `NA` where fewer predictors raised the probability.
#'   Otherwise a plain vector. `fitted()` gives the classes predicted for the
#'   training rows, with `NA` where the response was missing.
#' @examples
#' fit <- cart_classifier(Species ~ ., iris)
#' flowers <- data.frame(Petal.Length = c(1.5, 5), Petal.Width = c(0.2, 2))
#' predict(fit, flowers)
#' predict(fit, flowers, type = "prob")
#' predict(fit, flowers, type = "rule")
#' predict(fit, flowers, type = "reasons", n = 2)
#' @export
predict.cart_classifier <- function(
  object,
  newdata = NULL,
  type = "class",
  ...,
  n = 3,
  threads = getOption("cartreg.threads", 2)
) {
  check_no_interval(...)
  check_dots(...)
  fit <- as_current(object, tree = FALSE)
  type <- check_choice(type, "type", prediction_types(fit))
  if (type %in% reason_types) {
    return(predict_reasons(fit, newdata, type, n, threads))
  }
  routed <- if (is.null(newdata)) {
    route_training(fit)
  } else {
    frame <- new_frame(fit, newdata)
    values <- is_guided(fit$settings) && type %in% c("class", "prob")
    route_frame(fit, frame, values = values, threads = check_threads(threads))
  }
  switch(
    type,
    class = row_classes(fit, routed),
    prob = row_level_shares(fit, routed),
    leaf = routed$leaf,
    rule = leaf_rules(fit, routed$leaf)
  )
}

#' @rdname predict.cart_classifier
#' @export
fitted.cart_classifier <- function(object, ...) {
  check_dots(...)
  predict(object)
}

#' @export
residuals.cart_classifier <- function(object, ...) {
  abort_regression_only("`residuals()`", "See `confusion_matrix(fit)`")
}

#' @export
coef.cart_classifier <- function(object, ...) {
  if (is_guided(as_current(object)$settings)) {
    return(coef.cart_regressor(object, ...))
  }
  abort_regression_only("`coef()`", "`tree_rules(fit)` has each leaf's shares")
}

check_no_interval <- function(...) {
  if (any(c("interval", "level") %in% ...names())) {
    abort_no_interval()
  }
}

abort_no_interval <- function() {
  abort_regression_only(
    "A prediction interval",
    "Ask for probabilities, with `type = \"prob\"`"
  )
}
