# A design is what a call asks to be fitted. It is a list of:
#   frame      see `as_frame()`
#   terms      label, expr and needs of each predictor's term, env and inputs
#   optional   for each term, whether it may be left out as an identifier
#   response   name, expr and needs. For a fit from `x` and `y`, also its
#              origin: "column" if the call picks it from a table, or "vector"
#   y          the response's raw values
#   exposure   NULL, or its name, expr and needs

# `frame` is `NULL` if there is no data. `.` leaves out the `reserved` columns.
# `exposure` is `NULL`, or that argument's `term` and the `env` of its call.
formula_design <- function(formula, frame, reserved, exposure = NULL) {
  env <- formula_env(formula)
  frame <- frame %||% empty_frame(formula, env)
  check_header_row(frame)
  read <- read_formula(formula, frame, reserved, exposure)
  exprs <- unname(c(list(read$response), read$terms, read$exposure))
  labels <- c(
    term_label(read$response),
    names(read$terms),
    names(read$exposure)
  )
  own <- seq_along(read$terms) + 1L
  after <- length(own) + 2L
  named <- vapply(exprs, is.character, NA)
  captured <- which(!named | !labels %in% names(frame$columns))
  terms <- plain_terms(labels)
  if (length(captured) > 0L) {
    terms$env <- new.env(parent = baseenv())
  }
  for (i in captured) {
    written_in <- if (i == after) exposure$env
    term <- capture_term(exprs[[i]], frame, written_in %||% env, terms$env)
    terms$expr[[i]] <- term$expr
    terms$needs[[i]] <- term$needs
    frame$columns[names(term$outside)] <- term$outside
  }
  check_columns(frame, unlist(terms$needs))
  values <- frame$columns[labels[named]]
  if (!all(named)) {
    frozen <- freeze_terms(terms, frame)
    terms <- frozen$terms
    values <- c(values, frozen$values)
    shown <- picked_columns(term_expr(read$response), env)
    check_response_apart(shown, frame, unlist(terms$needs[own]))
  }
  y <- values[[labels[1L]]]
  check_one_response(y, labels[1L])
  check_aligned_series(values)
  part <- function(i) {
    list(name = labels[i], expr = terms$expr[[i]], needs = terms$needs[[i]])
  }
  list(
    frame = frame,
    terms = select_terms(terms, own),
    optional = read$optional,
    response = part(1L),
    exposure = if (after == length(labels)) part(after),
    y = y
  )
}

# Without data, every column is a variable, and the response says how long.
empty_frame <- function(formula, env) {
  if ("." %in% all.vars(formula)) {
    abort("formula", "A formula with `.` needs `data`.")
  }
  check_depth(formula[[2L]])
  left <- without_lookups(formula[[2L]], env, character())
  sizes <- vapply(all.vars(left), function(v) NROW(get0(v, env)), 0)
  list(columns = list(), rows = max(0, sizes), argument = "data")
}

plain_terms <- function(labels) {
  columns <- as.list(labels)
  list(
    label = labels,
    expr = columns,
    needs = columns,
    env = baseenv(),
    inputs = no_inputs
  )
}

select_terms <- function(terms, which) {
  parts <- c("label", "expr", "needs")
  replace(terms, parts, lapply(terms[parts], `[`, which))
}

# `y` is a vector or a table of one column, and `written` its quosure or `NULL`.
xy_design <- function(frame, y, written = NULL) {
  labels <- own_copy(as.character(names(frame$columns)))
  check_columns(frame, labels)
  if (is.data.frame(y) && length(y) == 1L) {
    y <- y[[1L]]
  }
  if (NROW(y) != frame$rows) {
    abort(
      "length",
      "`x` has ", count_of(frame$rows, "row"), ", but `y` has ",
      format_count(NROW(y)), ". Give one response for each row",
      if (rlang::is_string(y) && y %in% labels) {
        formula <- call("~", as.name(y), quote(.))
        paste0(", or the formula `", deparse1(formula), "`")
      },
      "."
    )
  }
  check_header_row(frame)
  response <- xy_response(written, frame)
  check_one_response(y, response$name)
  check_aligned_series(c(list(y = y), frame$columns))
  # A predictor must not be taken for the response in new data.
  if (response$needs %in% labels) {
    response["needs"] <- list(NULL)
  }
  list(
    frame = frame,
    terms = plain_terms(labels),
    optional = rep(length(labels) > 1L, length(labels)),
    response = response,
    y = y
  )
}

# The response as the call shows it: `log(d$price)` is the term `log(price)`.
xy_response <- function(written, frame) {
  expr <- if (!is.null(written)) rlang::quo_get_expr(written)
  name <- if (is.name(expr)) as.character(expr) else "y"
  as_vector <- list(name = name, expr = name, needs = name, origin = "vector")
  if (!is.call(expr)) {
    return(as_vector)
  }
  shown <- picked_columns(expr, rlang::quo_get_env(written))
  needs <- all.vars(shown$expr)
  called <- setdiff(all.names(shown$expr), needs)
  is_term <- length(needs) == 1L && identical(needs, names(shown$columns))
  if (!is_term || !all(called %in% plain_functions)) {
    return(as_vector)
  }
  if (is.null(frame$vector)) {
    check_response_apart(shown, frame, names(frame$columns))
  }
  # These may depend on the other rows, or on a factor's codes.
  unsafe <- c("as.numeric", "as.double", "as.integer", "ifelse", "cut")
  if (any(called %in% c(unsafe, "scale", "poly", "c", ":", "list"))) {
    return(as_vector)
  }
  term <- as_term(shown$expr)
  list(name = term_label(term), expr = term, needs = needs, origin = "column")
}

# Returns `expr` with `price` for `d$price`, `d[["price"]]` and the like, and
# the values of those `columns`.
picked_columns <- function(expr, env) {
  columns <- list()
  pick <- function(call, bound) {
    name <- value_or_null(picked_name(call, env))
    if (rlang::is_string(name) && nzchar(name)) {
      columns[name] <<- list(value_or_null(eval(call, env)))
      as.name(name)
    }
  }
  list(expr = map_names(expr, as.name, pick), columns = columns)
}

picked_name <- function(call, env) {
  head <- call_name(call)
  if (head == "$") {
    return(as.character(call[[3L]]))
  }
  if (!head %in% c("[", "[[")) {
    return(NULL)
  }
  table <- if (is.name(call[[2L]])) eval(call[[2L]], env)
  if (head == "[" && length(call) == 3L && !is.list(table)) {
    return(picked_name(call[[2L]], env)) # some rows of a column
  }
  index <- eval(call[[min(length(call), 4L)]], env)
  if (is.character(index)) index else (colnames(table) %||% names(table))[index]
}
