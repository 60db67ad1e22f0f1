# Reads the arguments of a fit that say where its data is.

#' Sort the first arguments of [cart_regressor()] into a formula and its data
#'
#' @param given Named list of those of `x`, `y`, `formula` and `data` that were
#'   supplied.
#' @return The names that they should have had, in the same order.
#' @noRd
argument_roles <- function(given) {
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
      "Call `cart_regressor(formula, data)` or ",
      "`cart_regressor(x, y)`, and name any other argument. Got ",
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

#' Evaluate an argument that may name columns of the data
#'
#' @param expr The argument's expression.
#' @param value The argument itself, forced only if `expr` names no column.
#' @param frame List from `as_frame()`, or `NULL`.
#' @param caller The environment of the call.
#' @return A list of its `value` and, if it is just one, the `column`'s name.
#' @noRd
column_argument <- function(expr, value, frame, caller) {
  present <- names(frame$columns)
  if (any(all.vars(expr) %in% present)) {
    value <- eval(expr, frame$columns[nzchar(present)], caller)
    # parsnip passes its case weights under this name.
    other <- if (identical(expr, quote(weights))) get0("weights", caller)
    if (is.numeric(other) && !identical(other, value)) {
      warn(
        "names",
        "`weights` is both a column and another variable, and the column is ",
        "used. Rename the column if it is a predictor."
      )
    }
  }
  column <- column_named(expr)
  if (is.character(value) && length(value) == 1L && !is.null(frame)) {
    check_columns(frame, value)
    column <- value
    value <- frame$columns[[column]]
  }
  is_column <- !is.null(column) && identical(value, frame$columns[[column]])
  list(value = value, column = if (is_column) column)
}

#' The name in `w`, `"w"`, `d$w` or `d[["w"]]`, or else `NULL`
#'
#' @param expr An expression.
#' @noRd
column_named <- function(expr) {
  if (call_name(expr) %in% c("$", "[[")) {
    expr <- expr[[3L]]
  }
  if (is.name(expr) || (is.character(expr) && length(expr) == 1L)) {
    as.character(expr)
  }
}
