#' Fitted values, residuals and refitting
#'
#' These work as for [lm()]. `fitted()` and `residuals()` keep the length of the
#' training data, with `NA` where the response was missing. A fit does not keep
#' the response of a row of weight 0, so its residual is `NA` too. `nobs()`
#' counts the rows that have a response and a weight above zero or, with
#' `counts`, their cases.
#'
#' @param object A fit from [cart_regressor()] or, except for `residuals()`,
#'   [cart_classifier()].
#' @param formula. A formula of changes, such as `. ~ . - x`.
#' @param ... For `update()`, arguments of the fit to change, or to
#'   reset with `NULL`. Otherwise must be empty.
#' @param evaluate A flag. If `FALSE`, return the new call instead of a fit.
#' @return `fitted()` and `residuals()` return a numeric vector (a classifier's
#'   fitted values are a factor), `nobs()` an integer, and `update()` a fit.
#'   `update()` needs the training data where the first call found it. It warns
#'   if the data, or another argument that it is not asked to change, is no
#'   longer what the fit was made with. The new call is read as any other: once
#'   it names a limit on size, it chooses the size only with `prune = "auto"`.
#'   A classifier of the same response keeps its event: see [set_decision()].
#' @examples
#' fit <- cart_regressor(Ozone ~ ., airquality, max_depth = 3)
#' nobs(fit)
#' head(cbind(fitted(fit), residuals(fit)))
#' update(fit, . ~ . - Temp, max_depth = 1)
#' @name fitted.cart_regressor
#' @aliases nobs.cart_regressor update.cart_regressor
#' @export
fitted.cart_tree <- function(object, ...) {
  check_dots(...)
  training_rows(object)$fitted
}

#' @rdname fitted.cart_regressor
#' @export
residuals.cart_regressor <- function(object, ...) {
  check_dots(...)
  rows <- training_rows(object)
  rows$response - rows$fitted
}

#' @rdname fitted.cart_regressor
#' @export
nobs.cart_tree <- function(object, ...) {
  check_nobs_dots(...)
  as_current(object)$tree$n[1L]
}

# Some of R's functions pass `use.fallback` to every method of `nobs()`.
check_nobs_dots <- function(...) {
  if (!identical(...names(), "use.fallback")) check_dots(...)
}
