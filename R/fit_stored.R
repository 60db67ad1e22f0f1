#' Check that an object is a whole fit, in a format that this version knows
#'
#' @param fit Any object.
#' @param tree Flag: check the nodes too? The core does when it reads them.
#' @noRd
check_fit <- function(fit, tree = TRUE) {
  if (!inherits(fit, "cart_regressor") || !is.list(fit)) {
    abort(
      "argument",
      "`fit` must come from `cart_regressor()`, but is ", describe(fit), "."
    )
  }
  format <- fit[["format"]]
  if (!identical(format, fit_format)) {
    if (!is.numeric(format) || !isTRUE(format > fit_format)) {
      abort_damaged("`format` is not valid.")
    }
    abort(
      "version",
      "This fit has format ", format, ", from a newer cartreg. Update the ",
      "package to use it."
    )
  }
  if (!is.list(fit$tree) || !has_predictors(fit)) {
    abort_damaged("its parts do not match.")
  }
  if (tree) {
    core(core_check_tree(fit$tree, lengths(fit$predictors$levels)))
  }
  invisible(fit)
}

has_predictors <- function(fit) {
  sizes <- lengths(fit$predictors)
  length(sizes) == 8L &&
    all(sizes == sizes[1L]) &&
    all(fit$predictors$term %in% seq_along(fit$terms$expr))
}

#' The training rows of a fit, which one read from JSON lacks
#'
#' @param fit A `cart_regressor`.
#' @noRd
training_rows <- function(fit) {
  check_fit(fit)
  fit$training %||%
    abort(
      "no_training",
      "This fit was read from a file that holds no training rows. ",
      "Give it data, as in `predict(fit, newdata)` or `rmse(fit, newdata)`."
    )
}
