# butcher's methods, whose help is in compat_dalex.R.

# nolint start: object_name_linter.

#' @exportS3Method butcher::axe_call
axe_call.cart_tree <- function(x, verbose = FALSE, ...) {
  without_part(x, "call", "update()", verbose)
}

#' @rawNamespace S3method(butcher::axe_fitted, cart_tree, axe_data.cart_tree)
#' @exportS3Method butcher::axe_data
axe_data.cart_tree <- function(x, verbose = FALSE, ...) {
  without_part(x, "training", c("fitted()", "residuals()"), verbose)
}

# nolint end

# The class and the attribute are how butcher learns what was done.
without_part <- function(fit, part, disabled, verbose) {
  fit[part] <- list(NULL)
  class(fit) <- union(paste0("butchered_", fit_class(fit$settings)), class(fit))
  attr(fit, "butcher_disabled") <- union(
    attr(fit, "butcher_disabled"),
    disabled
  )
  if (verbose) {
    rlang::inform(paste0("Disabled: ", enumerate(disabled), "."))
  }
  fit
}
