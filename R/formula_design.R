# From a call's data to the table that the core reads: the same steps serve
# fitting and, with the fit's terms and predictors, predicting.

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

#' The response, terms and columns of a formula
#'
#' @param formula A formula.
#' @param frame List from `as_frame()`, or `NULL` if there is no data.
#' @param reserved Character vector of columns that `.` leaves out.
#' @return A list of `frame`, `terms`, `response` and `y` (its raw values).
#' @noRd
formula_design <- function(formula, frame, reserved) {
  env <- environment(formula) %||% globalenv()
  if (is.null(frame)) {
    if ("." %in% all.vars(formula)) {
      abort("formula", "A formula with `.` needs `data`.")
    }
    sizes <- vapply(all.vars(formula[[2L]]), function(v) NROW(get0(v, env)), 0)
    frame <- list(columns = list(), rows = max(0, sizes), argument = "data")
  }
  read <- read_formula(formula, frame, reserved)
  exprs <- unname(c(list(read$response), read$terms))
  labels <- c(term_label(read$response), as.character(names(read$terms)))
  needs <- as.list(labels)
  plain <- vapply(exprs, is.character, NA) & labels %in% names(frame$columns)
  store <- baseenv()
  if (!all(plain)) {
    store <- new.env(parent = baseenv())
  }
  for (i in which(!plain)) {
    term <- capture_term(exprs[[i]], frame, env, store)
    exprs[[i]] <- term$expr
    needs[[i]] <- term$needs
    frame$columns[names(term$outside)] <- term$outside
  }
  check_columns(frame, unlist(needs))
  terms <- list(label = labels, expr = exprs, needs = needs, env = store)
  for (i in which(!vapply(exprs, is.character, NA))) {
    terms$expr[[i]] <- fixed_term(terms, i, frame)
  }
  list(
    frame = frame,
    terms = list(
      label = labels[-1L],
      expr = terms$expr[-1L],
      needs = needs[-1L],
      env = store,
      inputs = if (all(plain)) no_inputs else learn_inputs(exprs, needs, frame)
    ),
    response = list(
      name = labels[1L],
      expr = terms$expr[[1L]],
      needs = needs[[1L]]
    ),
    y = evaluate_terms(terms, 1L, frame)[[1L]]
  )
}

#' The design of predictors and a response that are given apart
#'
#' @param frame List from `as_frame()`.
#' @param y The response: a vector, or a table of one column.
#' @noRd
xy_design <- function(frame, y) {
  labels <- as.character(names(frame$columns))
  check_columns(frame, labels)
  if (is.data.frame(y) && length(y) == 1L) {
    y <- y[[1L]]
  }
  if (NROW(y) != frame$rows) {
    abort(
      "length",
      "`x` has ", count_of(frame$rows, "row"), ", but `y` has ",
      format_count(NROW(y)), ". Give one response for each row."
    )
  }
  terms <- as.list(labels)
  list(
    frame = frame,
    terms = list(
      label = labels,
      expr = terms,
      needs = terms,
      env = baseenv(),
      inputs = no_inputs
    ),
    # A predictor called `y` must not be taken for the response in new data.
    response = list(name = "y", expr = "y", needs = if (!"y" %in% labels) "y"),
    y = y
  )
}

#' New data as a frame
#'
#' @param fit A `cart_regressor`.
#' @param data A data frame, matrix or vector. A vector stands for the only
#'   column that the fit was given, or is one row if it names the columns.
#' @param argument String: the argument's name.
#' @noRd
new_frame <- function(fit, data, argument = "newdata") {
  if (is.data.frame(data)) {
    return(as_frame(data, argument))
  }
  needs <- unique(unlist(fit$terms$needs))
  if (is_vector(data) && length(needs) > 0L && all(needs %in% names(data))) {
    data <- as.list(data)
  }
  frame <- as_frame(data, argument, if (length(needs) == 1L) needs else "x")
  if (is.matrix(data) && is.null(colnames(data))) {
    check_width(ncol(data), needs, argument)
  }
  frame
}

#' Refuse extra columns where they are matched by place
#'
#' @param width Whole number: how many unnamed columns the new data has.
#' @param needs Character vector: the columns that the fit was given.
#' @param argument String: the argument's name.
#' @noRd
check_width <- function(width, needs, argument) {
  by_place <- identical(needs, sprintf("x%d", seq_along(needs)))
  if (by_place && width > length(needs)) {
    abort(
      "length",
      "The tree was fitted on ", count_of(length(needs), "column"), ", but `",
      argument, "` has ", width, " without names. Give the same columns, in ",
      "the same order."
    )
  }
}

#' The response of new data, as numbers
#'
#' @param fit A `cart_regressor`.
#' @param frame List from `as_frame()`.
#' @noRd
new_response <- function(fit, frame) {
  response <- fit$response
  if (is.null(response$needs)) {
    abort(
      "absent",
      "The response cannot be found in `", frame$argument,
      "`, because a predictor is called `y` too. Fit with a formula."
    )
  }
  check_columns(frame, response$needs)
  terms <- list(
    label = response$name,
    expr = list(response$expr),
    needs = list(response$needs),
    env = fit$terms$env,
    inputs = fit$terms$inputs
  )
  as_numbers(
    evaluate_terms(terms, 1L, frame)[[1L]],
    response$name,
    response$unit
  )
}

#' What the core needs to search for splits
#'
#' @param predictors List: the table of predictors.
#' @param columns List of encoded columns.
#' @param y,weights Double vectors; `weights` may be `NULL`.
#' @param monotone Named integer vector, or `NULL`.
#' @noRd
core_data <- function(predictors, columns, y, weights, monotone) {
  kind <- predictors$kind
  list(
    columns = columns,
    response = y,
    weights = weights,
    layout = list(
      whole = kind %in% c("ordered", "date", "time"),
      levels = lengths(predictors$levels) * (kind != "ordered"),
      direction = monotone_directions(monotone, predictors),
      regressor = kind == "number"
    )
  )
}
