#' The total loss of a tree
#'
#' `deviance(fit, newdata)` scores a tree by the loss that it was grown to
#' lower, and `deviance(fit)` scores its training rows.
#'
#' This is the weighted sum of the rows' losses under `criterion`, as listed
#' in [cartreg-losses]. It is the residual sum of squares for squared error, as
#' for [lm()], and the deviance of [glm()] for Poisson, gamma and Tweedie.
#'
#' A classifier's loss for a row is, under `"gini"`, the sum of the squared
#' errors of its probabilities, and under `"entropy"` -log2 of that of its
#' class, which may be infinite. Both are times any `class_weights`. On the
#' training rows of an unshrunken tree, they add up to each leaf's weight times
#' its impurity.
#'
#' Rows with a missing response are skipped. A missing exposure makes the result
#' `NA`. A response that the criterion does not allow is an error.
#'
#' @param object A fit from [cart_regressor()] or [cart_classifier()].
#' @param newdata A data frame or lazy table with the response and any exposure,
#'   or `NULL` for the training rows.
#' @param weights A numeric vector of case weights, the name of a column of
#'   `newdata`, or `NULL`, as for the [metrics].
#' @param ... Must be empty.
#' @return A number.
#' @seealso [rmse()] and the other [metrics], which are the same for every
#'   criterion.
#' @examples
#' odd <- seq(1, 54, by = 2)
#' fit <- cart_regressor(breaks ~ ., warpbreaks[odd, ], criterion = "poisson")
#' deviance(fit)
#' deviance(fit, warpbreaks[-odd, ])
#' @importFrom stats deviance
#' @rawNamespace S3method(deviance, cart_regressor, deviance.cart_tree)
#' @name deviance.cart_regressor
#' @export
deviance.cart_tree <- function(object, newdata = NULL, weights = NULL, ...) {
  check_dots(...)
  fit <- as_current(object)
  weights <- score_weights(fit, newdata, weights, match.call(), parent.frame())
  if (is.null(newdata) && is.null(weights)) {
    return(fit_scores(fit)$loss)
  }
  if (is_lazy(newdata)) {
    return(sum(lazy_losses(fit, newdata, weights, list(fit))))
  }
  rows <- if (is.null(newdata)) {
    training_rows(fit)
  } else {
    new_rows(fit, new_frame(fit, newdata))
  }
  y <- rows$response
  rows$weights <- check_weights(weights, length(y), idle = is.na(y))
  rows_loss(fit, rows)$loss
}

#' @export
deviance.cart_classifier <- function(
  object,
  newdata = NULL,
  weights = NULL,
  ...
) {
  check_dots(...)
  fit <- as_current(object)
  weights <- score_weights(fit, newdata, weights, match.call(), parent.frame())
  losses <- criterion_of(fit$settings)$impurity$losses
  sum(losses(loss_tally(fit, newdata, weights)))
}

#' A classifier's tally as its loss sees it, with any class weights
#'
#' @inheritParams fit_tally
#' @noRd
loss_tally <- function(fit, newdata, weights) {
  tally <- fit_tally(fit, newdata, weights = weights)
  codes <- match(colnames(tally$counts), fit$response$classes) - 1L
  by_class <- row_class_weights(codes, fit$response) %||% 1
  tally$counts <- t(t(tally$counts) * by_class)
  tally
}

#' New data, laid out as a fit's training rows
#'
#' @param fit A fit.
#' @param frame List from `as_frame()`.
#' @noRd
new_rows <- function(fit, frame) {
  routed <- route_frame(fit, frame, leaves = FALSE)
  rows <- list(response = new_response(fit, frame), fitted = routed$value)
  rows$exposure <- routed$exposure
  rows
}

#' Score rows under a fit's criterion, against the value of its root
#'
#' @param fit A fit.
#' @param rows List like a fit's training rows.
#' @return A list from `loss_scores()`.
#' @noRd
rows_loss <- function(fit, rows) {
  name <- fit$response$name
  used <- rows_in_use(rows$response, rows$weights, name)
  criterion_of(fit$settings)$check(rows$response, used, name, fitting = FALSE)
  counted <- replace(rows$response, !(used %||% TRUE), NA)
  if (!is.null(rows$exposure)) {
    check_exposed(rows$exposure, fit$exposure$name, counted)
  }
  if (anyNA(in_use(rows$fitted, used))) {
    return(loss_scores(NA_real_, 0, 1))
  }
  rows <- rate_rows(rows)
  used <- !is.na(counted) & (rows$weights %||% 1) > 0
  total <- function(value) {
    core(core_loss(
      fit$settings,
      rows$response[used],
      value,
      rows$weights[used]
    ))
  }
  loss_scores(
    total(rows$fitted[used]),
    total(fit$tree$value[1L]),
    sum(rows$weights[used] %||% used)
  )
}
