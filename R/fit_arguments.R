# Reads the arguments of a fit that say where its data is.

#' Sort the first arguments of [cart_regressor()] into a formula and its data
#'
#' @param given Named list of those of `x`, `y`, `formula` and `data` that were
#'   supplied.
#' @param name String: the name of the fitting function.
#' @return The names that they should have had, in the same order.
#' @noRd
argument_roles <- function(given, name) {
  roles <- names(given)
  is_formula <- vapply(given, inherits, NA, "formula")
  if (sum(is_formula) == 1L && length(given) <= 2L) {
    return(c("data", "formula")[is_formula + 1L])
  }
  is_quoted <- function(x) {
    is.character(x) && length(x) == 1L && grepl("~", x, fixed = TRUE)
  }
  if (any(vapply(given, is_quoted, NA))) {
    abort(
      "argument",
      "The formula is a string. Drop the quotes, or use `as.formula()`."
    )
  }
  if (any(is_formula) || !identical(roles, c("x", "y"))) {
    abort(
      "argument",
      "Call `", name, "(formula, data)` or `", name,
      "(x, y)`, and name any other argument. Got ",
      if (length(given) == 0L) {
        "nothing"
      } else {
        enumerate(vapply(given, describe, ""), "")
      },
      "."
    )
  }
  roles
}

#' A fit's call as the user wrote it, without any data that was written into it
#'
#' @param call The call, from `match.call()`.
#' @param caller The environment that it was made in.
#' @param name String: the name of the fitting function.
#' @noRd
stored_call <- function(call, caller, name) {
  if (!is.language(call[[1L]])) {
    call[[1L]] <- as.name(name)
  }
  if (any(startsWith(all.vars(call), ".."))) {
    written <- function(expr) argument_origin(expr, caller)$expr
    call <- as.call(lapply(as.list(call), written))
  }
  own_copy(without_data(call))
}
