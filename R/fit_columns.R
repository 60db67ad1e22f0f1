# Arguments that may name columns of the data, such as `weights`.

# Those of a fit, and whether `.` leaves out a column that one of them names.
column_roles <- c(weights = TRUE, folds = TRUE, subset = FALSE, exposure = TRUE)

#' Evaluate the arguments of a fit that may name columns
#'
#' @param call The fit's call, from `match.call()`.
#' @param frame List from `as_frame()`, or `NULL`.
#' @param env The environment of the fitting function.
#' @param caller The environment that it was called from.
#' @return A list of `values` (named, for each of `column_roles` that the
#'   function has), `reserved` (the columns that `.` leaves out) and `terms`
#'   (for each that is given, its `term` and the `env` that it was written in).
#' @noRd
column_arguments <- function(call, frame, env, caller) {
  values <- terms <- list()
  reserved <- character()
  for (name in names(column_roles)) {
    if (name %in% names(call)) {
      origin <- argument_origin(call[[name]], caller)
      found <- column_argument(name, origin, env[[name]], frame)
      values[[name]] <- found$value
      if (!is.null(found$value)) {
        terms[[name]] <- list(term = found$term, env = origin$env)
      }
      reserved <- c(reserved, if (column_roles[[name]]) found$column)
    } else {
      values[[name]] <- env[[name]]
    }
  }
  list(values = values, reserved = reserved, terms = terms)
}

#' What the user wrote for an argument, and where, through any wrappers' dots
#'
#' @param expr An argument as `match.call()` gives it: `..1` if it came in dots.
#' @param env The environment of that call.
#' @return A list of `expr` and `env`.
#' @noRd
argument_origin <- function(expr, env) {
  while (is.name(expr) && startsWith(as.character(expr), "..")) {
    place <- match(as.character(expr), paste0("..", seq_len(999L)))
    owner <- env
    while (!is.na(place) && !exists("...", owner, inherits = FALSE)) {
      owner <- parent.env(owner)
    }
    number <- Position(function(frame) identical(frame, owner), sys.frames())
    if (is.na(place) || is.na(number)) {
      break
    }
    env <- do.call(parent.frame, list(), envir = owner)
    call <- match.call(sys.function(number), sys.call(number), FALSE, env)
    expr <- call$...[[place]]
  }
  list(expr = expr, env = env)
}

#' A column as an argument is to see it: `integer64` computes as doubles
#'
#' @param x A column.
#' @param expr The argument's expression.
#' @noRd
for_arithmetic <- function(x, expr) {
  long <- is.call(expr) && inherits(x, "integer64") && !is_beyond_doubles(x)
  if (long) column_numbers(x, "") else x
}

#' Evaluate one argument, among the columns if it names any
#'
#' @param name String: the argument's name.
#' @param origin List from `argument_origin()`.
#' @param value The argument itself, forced only if it names no column.
#' @param frame List from `as_frame()`, or `NULL`.
#' @return A list of its `value`, the `column`'s name if it is just one, and the
#'   `term` that computes it if it comes from columns.
#' @noRd
column_argument <- function(name, origin, value, frame) {
  present <- names(frame$columns)
  named <- intersect(free_names(origin$expr), present)
  value <- withCallingHandlers(
    if (length(named) > 0L) {
      columns <- frame$columns[nzchar(present)]
      columns[named] <- lapply(columns[named], for_arithmetic, origin$expr)
      eval(origin$expr, columns, origin$env)
    } else {
      value
    },
    error = function(e) {
      cause <- conditionMessage(e)
      abort("argument", "`", name, "` cannot be computed: ", cause)
    }
  )
  for (column in named) {
    check_hidden(column, name, frame, origin$env)
  }
  column <- column_named(origin$expr)
  is_name <- all(is.character(value), length(value) == 1L, !is.null(frame))
  if (is_name && !(name == "subset" && value %in% frame$row_names)) {
    check_columns(frame, value)
    column <- value
    value <- frame$columns[[column]]
  }
  is_column <- !is.null(column) && identical(value, frame$columns[[column]])
  list(
    value = value,
    column = if (is_column) column,
    term = if (is_column) {
      column
    } else if (length(named) > 0L) {
      origin$expr
    }
  )
}

#' Warn if a column hides a variable of the user's that may have been meant
#'
#' @param column String: the column's name.
#' @param name String: the argument that reads it.
#' @param frame List from `as_frame()`.
#' @param env The environment in which the argument was written.
#' @noRd
check_hidden <- function(column, name, frame, env) {
  top <- topenv(env)
  while (!exists(column, env, inherits = FALSE)) {
    if (identical(env, top) || identical(env, emptyenv())) {
      return(invisible())
    }
    env <- parent.env(env)
  }
  used <- frame$columns[[column]]
  # A wrapper's argument may be absent, or itself the bare name of the column.
  other <- tryCatch(suppressWarnings(get(column, env)), error = function(e) {
    used
  })
  fits <- is_vector(other) && length(other) %in% c(1L, frame$rows)
  same <- identical(other, used) ||
    identical(other, column) ||
    (fits && identical(as.character(other), as.character(used)))
  if (fits && !same) {
    warn(
      "names",
      "In `", name, "`, ", enumerate(column), " is both a column and another ",
      "variable. They differ, and the column is used. Rename one of them."
    )
  }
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
