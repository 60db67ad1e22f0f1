# Arguments that have a value for each row, and so may name columns of the data.

# Those of a fit, and whether `.` leaves out a column that one of them names.
column_roles <- c(
  weights = TRUE,
  counts = TRUE,
  folds = TRUE,
  subset = FALSE,
  exposure = TRUE
)

# Evaluates the quosure of the argument `name` among the columns of `frame`,
# which may be NULL. The result is NULL, or a list of the `value`, the name of
# the `column` if it is just one, the `term` that computes it if it comes from
# columns, the `env` that it was written in and, without a frame, the name of
# the column that it `picked` from some table.
row_argument <- function(quo, name, frame) {
  expr <- rlang::quo_squash(quo)
  env <- rlang::quo_get_env(quo)
  named <- intersect(free_names(expr), names(frame$columns))
  for (column in named) {
    check_hidden(column, name, frame, env, bare = is.name(expr))
  }
  value <- withCallingHandlers(
    rlang::eval_tidy(quo, column_mask(frame, expr, named)),
    error = function(e) abort_not_computed(name, expr, env, frame, e)
  )
  if (is.null(value)) {
    return(NULL)
  }
  column <- column_named(expr)
  if (names_a_column(value, name, frame)) {
    check_columns(frame, value)
    column <- value
    value <- frame$columns[[column]]
  }
  if (!is.null(column) && !identical(value, frame$columns[[column]])) {
    column <- NULL
  }
  term <- column %||% term_of_columns(expr, env, frame)
  picked <- if (is.null(frame)) picked_column(expr)
  list(value = value, column = column, term = term, env = env, picked = picked)
}

# A string is a column's name, unless it is the name of a row to keep.
names_a_column <- function(value, name, frame) {
  is_string <- is.character(value) && length(value) == 1L && !is.null(frame)
  is_string && !(name == "subset" && value %in% frame$row_names)
}

# `expr` without the pronouns `.data` and `.env`, if new rows could compute it
# from their columns, or else NULL.
term_of_columns <- function(expr, env, frame) {
  plain <- function(expr) {
    pronoun <- if (call_name(expr) %in% c("$", "[[")) deparse1(expr[[2L]])
    if (identical(pronoun, ".data")) {
      return(as.name(column_named(expr)))
    }
    if (identical(pronoun, ".env")) {
      value <- rlang::eval_tidy(expr, list(), env)
      return(if (rlang::is_scalar_atomic(value)) value else expr)
    }
    if (is.call(expr)) as.call(lapply(expr, plain)) else expr
  }
  if (any(c(".data", ".env") %in% all.names(expr))) {
    expr <- plain(expr)
  }
  names <- free_names(expr)
  if (any(names %in% names(frame$columns)) && !".env" %in% names) expr
}

# The columns as `expr` sees them. It computes with `integer64` as doubles.
column_mask <- function(frame, expr, named) {
  columns <- as.list(frame$columns)
  if (!is.call(expr)) {
    return(columns[named])
  }
  columns[named] <- Map(as_plain_doubles, columns[named], named)
  columns[nzchar(names(columns)) & !duplicated(names(columns))]
}

as_plain_doubles <- function(x, name) {
  is_long <- inherits(x, "integer64") && !is_beyond_doubles(x)
  if (is_long) column_numbers(x, name) else x
}

abort_not_computed <- function(name, expr, env, frame, error) {
  if (is.name(expr) && !exists(as.character(expr), env)) {
    abort(
      "argument",
      "`", name, "` is ", enumerate(as.character(expr)), ", which is neither ",
      "a variable nor a column of the data. ",
      if (is.null(frame)) {
        "Give its values, or use a formula and `data`."
      } else if ("..y" %in% names(frame$columns)) {
        paste(
          "A workflow passes on only its outcome and predictors, so add the",
          "column to its formula or recipe."
        )
      } else {
        paste0("The columns are ", enumerate(names(frame$columns)), ".")
      }
    )
  }
  cause <- conditionMessage(error)
  abort("argument", "`", name, "` cannot be computed: ", cause)
}

# Refuses a column that hides a variable which could have been meant instead.
check_hidden <- function(column, name, frame, env, bare) {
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
    column
  })
  same <- identical(other, column) ||
    identical(other, used) ||
    (is_vector(other) && identical(as.character(other), as.character(used)))
  if (!same && could_be_meant(other, column, name, frame, env, bare)) {
    abort(
      "names",
      "In `", name, "`, ", enumerate(column), " is both a column and another ",
      "variable, and they differ. Write ", enumerate(paste0(".data$", column)),
      " for the column or ", enumerate(paste0(".env$", column)), " for the ",
      "variable, or rename one of them."
    )
  }
}

could_be_meant <- function(other, column, name, frame, env, bare) {
  size <- if (is_vector(other)) length(other) else NA
  wrapper <- rlang::frame_fn(env)
  passed <- is.function(wrapper) && column %in% names(formals(wrapper))
  alone <- c(
    passed & is.null(other),
    rlang::is_string(other, names(frame$columns)),
    name == "folds" & (rlang::is_scalar_integerish(other) | is.list(other))
  )
  size %in% c(frame$rows, if (passed) 1L) || (bare && any(alone))
}

# The name in `w`, `"w"`, `d$w` or `d[["w"]]`, or else NULL.
column_named <- function(expr) {
  if (call_name(expr) %in% c("$", "[[")) {
    expr <- expr[[3L]]
  }
  if (is.name(expr) || rlang::is_string(expr)) as.character(expr)
}

picked_column <- function(expr) {
  by_name <- call_name(expr) == "$" ||
    (call_name(expr) == "[[" && is.character(expr[[3L]]))
  if (by_name && !identical(expr[[2L]], quote(.env))) column_named(expr)
}
