# Makes a formula's terms stand alone, so that a saved fit neither needs the
# workspace it was made in nor contains it.

#' Bind the names in one term
#'
#' A name is a column, or a constant or function from the formula's environment.
#' A variable there with a value for every row counts as a column. Plain
#' constants are written into the term, and the rest is copied to `store`.
#'
#' @param term A string or a call.
#' @param frame List from `as_frame()`.
#' @param env The formula's environment.
#' @param store Environment that the fit keeps.
#' @return A list of `expr`, `needs` (names of columns) and `outside` (the
#'   columns that were found in `env`).
#' @noRd
capture_term <- function(term, frame, env, store) {
  needs <- character()
  outside <- list()
  bind <- function(name) {
    symbol <- as.name(name)
    if (!name %in% names(frame$columns)) {
      value <- get0(name, env)
      is_data <- !is.null(value) && !is.function(value)
      if (is_data && (is.character(term) || has_rows(value, frame$rows))) {
        outside[[name]] <<- value
      } else if (!is.null(value) && !is.character(term)) {
        if (is.atomic(value)) {
          return(own_copy(value))
        }
        keep_object(name, value, store)
        return(symbol)
      }
    }
    needs <<- union(needs, name)
    symbol
  }
  expr <- map_names(term_expr(term), bind, function(name) {
    keep_object(name, get0(name, env, mode = "function"), store)
  })
  list(
    expr = if (is.character(term)) term else expr,
    needs = needs,
    outside = outside
  )
}

has_rows <- function(value, rows) rows > 1L && NROW(value) == rows

#' The variables that an expression reads: `d` in `d$w`, but not `w`
#'
#' @param expr An expression.
#' @noRd
free_names <- function(expr) {
  found <- character()
  note <- function(name) {
    found <<- union(found, name)
    as.name(name)
  }
  map_names(expr, note, identity)
  found
}

#' Put the name itself for `get(target)` and `eval(as.name(target))`
#'
#' @param expr An expression.
#' @param env The formula's environment.
#' @param columns Character vector: the names of the data's columns.
#' @noRd
without_lookups <- function(expr, env, columns) {
  lookups <- c("get", "get0", "eval")
  if (!is.call(expr) || !any(all.names(expr) %in% lookups)) {
    return(expr)
  }
  is_lookup <- call_name(expr) %in% lookups && length(expr) == 2L
  found <- if (is_lookup) looked_up(expr, env, columns)
  found %||% as.call(lapply(as.list(expr), without_lookups, env, columns))
}

looked_up <- function(expr, env, columns) {
  if (any(free_names(expr[[2L]]) %in% columns)) {
    return(NULL)
  }
  wanted <- tryCatch(eval(expr[[2L]], env), error = function(e) NULL)
  if (call_name(expr) != "eval") {
    return(if (is.character(wanted) && isTRUE(nzchar(wanted))) as.name(wanted))
  }
  if (is.expression(wanted)) {
    wanted <- rev(wanted)[[1L]]
  }
  switch(typeof(wanted), symbol = wanted, language = call("I", wanted))
}

#' Rewrite the free variables of an expression
#'
#' @param expr An expression.
#' @param on_value Function of a variable's name, returning its replacement.
#' @param on_function Function called with the name of each function.
#' @param bound Character vector of names to leave alone.
#' @noRd
map_names <- function(expr, on_value, on_function, bound = "") {
  if (is.name(expr) && !as.character(expr) %in% bound) {
    return(on_value(as.character(expr)))
  }
  head <- call_name(expr)
  if (!is.call(expr) || head %in% c("::", ":::")) {
    return(expr)
  }
  attributes(expr) <- NULL # which may refer to the whole source file
  if (nzchar(head)) {
    on_function(head)
  }
  parts <- seq_along(expr)[c(!nzchar(head), rep(TRUE, length(expr) - 1L))]
  if (head %in% c("$", "@")) {
    parts <- 2L
  }
  if (head == "function") {
    bound <- c(bound, names(expr[[2L]]))
    expr <- expr[1:3]
    parts <- 3L
  }
  for (i in parts) {
    expr[i] <- list(map_names(expr[[i]], on_value, on_function, bound))
  }
  expr
}

#' Copy an object into a fit's environment, and a user's function without its
#' own
#'
#' @param name String.
#' @param value The object, or `NULL` if there is none.
#' @param store Environment to copy it to.
#' @param seen List of the functions being copied, each with its `copy`.
#' @noRd
keep_object <- function(name, value, store, seen = list()) {
  if (is.null(value) || identical(value, get0(name, baseenv()))) {
    return(invisible())
  }
  if (typeof(value) == "closure" && !isNamespace(environment(value))) {
    value <- detach_function(value, seen)
  }
  assign(name, own_copy(value), envir = store)
}

detach_function <- function(fun, seen) {
  for (earlier in seen) {
    if (identical(earlier$fun, fun)) {
      return(earlier$copy)
    }
  }
  copy <- utils::removeSource(fun)
  environment(copy) <- new.env(parent = baseenv())
  seen <- c(seen, list(list(fun = fun, copy = copy)))
  for (name in codetools::findGlobals(fun)) {
    keep_object(name, get0(name, environment(fun)), environment(copy), seen)
  }
  copy
}

#' A call fit for storing: no data, functions or environments written into it
#'
#' @param expr An expression, as `do.call()` may have filled it.
#' @noRd
without_data <- function(expr) {
  if (!is.call(expr)) {
    return(if (is_small(expr)) expr else as.name("<data>"))
  }
  if (inherits(expr, "quosure")) {
    return(without_data(unclass(expr)[[2L]])) # as parsnip passes arguments
  }
  attributes(expr) <- NULL
  if (call_name(expr) == "function") {
    call("function", expr[[2L]], without_data(expr[[3L]]))
  } else if (call_name(expr) == "~" && !"function" %in% all.names(expr)) {
    expr # It holds only names, and may be nested thousands deep.
  } else {
    as.call(lapply(as.list(expr), without_data))
  }
}

# A name, one value, or named signs such as `monotone` takes.
is_small <- function(x) {
  signs <- is.numeric(x) && !is.null(names(x)) && all(x %in% -1:1)
  signs || is.name(x) || is.null(x) || (is.atomic(x) && length(x) <= 1L)
}
