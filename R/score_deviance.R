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
#' its impurity. Costs and priors play no part.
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
  weights <- if (!missing(weights)) rlang::enquo(weights)
  if (is_training(newdata, weights)) {
    return(fit_scores(fit)$loss)
  }
  sum(leaf_losses(fit, read_rows(fit, newdata, weights, "loss")))
}

# Whether a score is of the training rows as they were, which a fit knows even
# if it does not hold them.
is_training <- function(newdata, weights) {
  is.null(newdata) &&
    (is.null(weights) || is.null(row_argument(weights, "weights", NULL)))
}

leaf_losses <- function(fit, rows) UseMethod("leaf_losses")

#' @export
leaf_losses.cart_regressor <- function(fit, rows) {
  node_stats(rows, fit, "loss")$loss
}

#' @export
leaf_losses.cart_classifier <- function(fit, rows) {
  criterion_of(fit$settings)$impurity$losses(loss_tally(fit, rows))
}

# A classifier's tally as its loss sees it, with any class weights, and without
# priors.
loss_tally <- function(fit, rows, about = NULL) {
  groups <- class_groups(rows, fit, about)
  tally <- node_tally(fit, with_class_weights(groups$w, fit), groups$shares)
  c(tally, groups["leaf"])
}

# The loss of predicting the value of the root for every row.
root_loss <- function(fit, rows) {
  values <- rep(fit$tree$value[1L], length(fit$tree$n))
  sum(node_stats(rows, fit, "loss", values)$loss)
}

# Leaves out the rows that lack their exposure, which make a loss unknown.
exposed_rows <- function(fit, rows) {
  rows$unknown <- FALSE
  if (inherits(rows, "cartreg_lazy")) rows else weigh_rows(rows, fit$response)
}

total_loss <- function(fit, rows) {
  stats <- node_stats(rows, fit, c("w", "loss"))
  list(loss = sum(stats$loss), weight = sum(stats$w) * stats$unit[["w"]])
}
