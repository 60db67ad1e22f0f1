#' Use cartreg with DALEX and butcher
#'
#' `DALEX::explain()` takes either kind of tree. It explains a classifier's
#' probabilities: for two classes that of the second, as DALEX does for other
#' models, and otherwise those of all. Choose another class with its argument
#' `predict_function_target_column`.
#'
#' `butcher::butcher()` removes a fit's training rows and its call, also inside
#' a parsnip fit or a workflow. What is left is like a fit from [read_tree()].
#' It still predicts, prints, plots and exports, but [fitted()], [residuals()]
#' and [update()] no longer work.
#'
#' @examplesIf rlang::is_installed(c("DALEX", "butcher"))
#' fit <- cart_classifier(am ~ wt + hp, mtcars)
#' explainer <- DALEX::explain(fit, mtcars[c("wt", "hp")], mtcars$am)
#' DALEX::model_performance(explainer)
#'
#' small <- butcher::butcher(fit)
#' predict(small, mtcars[1:3, ])
#' @name cartreg-dalex
#' @aliases cartreg-butcher
NULL

# nolint start: object_name_linter.

#' @exportS3Method DALEX::yhat
yhat.cart_classifier <- function(X.model, newdata, ...) {
  shares <- predict(X.model, newdata, type = "prob")
  column <- attr(X.model, "predict_function_target_column") %||%
    if (length(X.model$response$classes) == 2L) X.model$response$classes[2L]
  if (is.null(column)) shares else unname(shares[, column])
}

#' @exportS3Method DALEX::model_info
model_info.cart_tree <- function(model, is_multiclass = FALSE, ...) {
  type <- if (is_multiclass) "multiclass" else "classification"
  info <- list(
    package = "cartreg",
    ver = format(utils::packageVersion("cartreg")),
    type = if (inherits(model, "cart_classifier")) type else "regression"
  )
  structure(info, class = "model_info")
}

# nolint end
