# Reads the arguments of a fit that say where its data is.

# The names that those of `x`, `y`, `formula` and `data` that were `given` to
# the function `name` should have had.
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

# The call as the user wrote it, through any wrapper's dots, and without any
# data that was written into it.
stored_call <- function(call, env, by_row, name) {
  if (!is.language(call[[1L]])) {
    call[[1L]] <- as.name(name)
  }
  call[-1L] <- lapply(names(call)[-1L], as.name)
  call[-1L] <- as.list(do.call(substitute, list(call, env)))[-1L]
  call[names(by_row)] <- lapply(by_row, rlang::quo_squash)
  own_copy(without_data(call))
}
