# Makes a formula's terms stand alone, so that a saved fit neither needs the
# workspace it was made in nor contains it.

# A name in a term is a column, or a constant or function from `env`. A variable
# there with a value for every row counts as a column, and is returned in
# `outside`. Plain constants are written into the term, and other objects are
# copied to `store`, the environment that the fit keeps.
capture_term <- function(term, frame, env, store) {
  expr <- term_expr(term)
  names <- free_names(expr)
  elsewhere <- names[!names %in% names(frame$columns)]
  found <- lapply(stats::setNames(nm = elsewhere), get0, env)
  by_row <- vapply(found, has_rows, NA, frame$rows) | is.character(term)
  by_row <- by_row & !vapply(found, is.function, NA)
  known <- !vapply(found, is.null, NA)
  constants <- found[known & !by_row & is.call(term)]
  bind <- function(name) {
    value <- constants[[name]]
    if (!is.null(value) && is.atomic(value)) {
      return(own_copy(value))
    }
    keep_object(name, value, store)
    as.name(name)
  }
  keep_function <- function(call, bound) {
    name <- call_name(call)
    if (nzchar(name)) {
      keep_object(name, get0(name, env, mode = "function"), store)
    }
    NULL
  }
  expr <- map_names(fold_constants(expr, constants, env), bind, keep_function)
  list(
    expr = if (is.character(term)) term else expr,
    needs = setdiff(free_names(expr), names(constants)),
    outside = found[known & by_row]
  )
}

has_rows <- function(value, rows) rows > 1L && NROW(value) == rows

# Replaces each call that reads only `constants`, such as `max(all$x)`, by its
# value, so that the fit need not keep the object that the value came from.
fold_constants <- function(expr, constants, env) {
  is_large <- function(x) any(is.list(x), is.environment(x), length(x) > 1L)
  large <- names(Filter(is_large, constants))
  fold <- function(call, bound) {
    if (!any(all.vars(call) %in% large)) {
      return(NULL)
    }
    table <- if (length(call) > 2L && is.name(call[[2L]])) {
      constants[[as.character(call[[2L]])]]
    }
    masked <- if (call_name(call) == "with") names(table)
    is_constant <- function(expr) {
      all(free_names(expr) %in% setdiff(c(names(constants), masked), bound))
    }
    if (is_constant(call)) {
      value <- value_or_null(eval(call, env))
      if (is.atomic(value)) own_copy(value)
    } else if (picks_columns(call, table) && is_constant(call[[4L]])) {
      call[[2L]] <- own_copy(as.data.frame(table)[eval(call[[4L]], env)])
      call[[4L]] <- TRUE
      map_names(call, as.name, fold, bound)
    }
  }
  if (length(large) == 0L) expr else map_names(expr, as.name, fold)
}

picks_columns <- function(call, table) {
  is.data.frame(table) &&
    call_name(call) == "[" &&
    length(call) == 4L &&
    !rlang::is_missing(call[[4L]])
}

value_or_null <- function(code) {
  tryCatch(suppressWarnings(code), error = function(e) NULL)
}

# The variables that an expression reads: `d` in `d$w`, but not `w`.
free_names <- function(expr) {
  found <- character()
  note <- function(name) {
    found <<- union(found, name)
    as.name(name)
  }
  map_names(expr, note)
  found
}

# Puts the name itself for `get(target)` and `eval(as.name(target))`.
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
  wanted <- value_or_null(eval(expr[[2L]], env))
  if (call_name(expr) != "eval") {
    return(if (is.character(wanted) && isTRUE(nzchar(wanted))) as.name(wanted))
  }
  if (is.expression(wanted)) {
    wanted <- rev(wanted)[[1L]]
  }
  switch(typeof(wanted), symbol = wanted, language = call("I", wanted))
}

# Rewrites an expression from the top. `on_name(name)` gives the replacement of
# a free variable, and `on_call(call, bound)` that of a call, or `NULL` to go
# into it. `bound` has the arguments of the functions that enclose it.
map_names <- function(expr, on_name, on_call = NULL, bound = "") {
  if (is.name(expr) && !as.character(expr) %in% bound) {
    return(on_name(as.character(expr)))
  }
  head <- call_name(expr)
  if (!is.call(expr) || head %in% c("::", ":::")) {
    return(expr)
  }
  attributes(expr) <- NULL # which may refer to the whole source file
  replaced <- if (!is.null(on_call)) on_call(expr, bound)
  if (!is.null(replaced)) {
    return(replaced)
  }
  if (head == "function") {
    bound <- c(bound, names(expr[[2L]]))
    expr <- expr[1:3]
  }
  for (i in value_parts(expr, head)) {
    expr[i] <- list(map_names(expr[[i]], on_name, on_call, bound))
  }
  expr
}

# The parts of a call that are evaluated as values.
value_parts <- function(call, head) {
  all <- seq_along(call)
  switch(head, `$` = , `@` = 2L, `function` = 3L, all[all > nzchar(head)])
}

# Copies an object to `store`. A user's function is copied with only what it
# reads of its environment; `seen` has those being copied, which may recur.
keep_object <- function(name, value, store, seen = list()) {
  if (is.null(value) || identical(value, get0(name, baseenv()))) {
    return(invisible())
  }
  if (is.data.frame(value) && length(value) > 1L) {
    abort(
      "term",
      "The formula uses the whole table ", enumerate(name), ", which the fit ",
      "would have to store. Pick the columns that it needs, as in ",
      enumerate(paste0(name, "$", names(value)[1L])), ", or compute the term ",
      "as a column of the data."
    )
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
  home <- environment(fun)
  variables <- codetools::findGlobals(fun, merge = FALSE)$variables
  constants <- lapply(stats::setNames(nm = variables), get0, home)
  code <- lapply(as.list(copy), fold_constants, constants, home)
  copy <- as.function(code, new.env(parent = baseenv()))
  seen <- c(seen, list(list(fun = fun, copy = copy)))
  for (name in codetools::findGlobals(copy)) {
    keep_object(name, get0(name, home), environment(copy), seen)
  }
  copy
}

# A call without the data, functions or environments that `do.call()` writes
# into it.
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
  is.name(x) ||
    is.null(x) ||
    (is.atomic(x) && length(x) <= 1L) ||
    (is.numeric(x) && !is.null(names(x)) && all(x %in% -1:1))
}
