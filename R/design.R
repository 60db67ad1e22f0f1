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
      env = store
    ),
    response = list(
      name = labels[1L],
      expr = terms$expr[[1L]],
      needs = needs[[1L]]
    ),
    y = evaluate_terms(terms, 1L, frame)[[1L]]
  )
}

#' Fix what a term such as `poly()` or `scale()` learns from the training rows
#'
#' Warns if the term still depends on other rows, since new data would then be
#' put on another scale.
#'
#' @param terms List of `label`, `expr`, `needs` and `env`.
#' @param i Index of a term that is a call.
#' @param frame List from `as_frame()`.
#' @noRd
fixed_term <- function(terms, i, frame) {
  expr <- terms$expr[[i]]
  if (is.call(expr) && identical(expr[[1L]], quote(base::scale))) {
    expr[[1L]] <- quote(scale)
  }
  value <- evaluate_terms(terms, i, frame)[[1L]]
  expr <- stats::makepredictcall(value, expr)

  rows <- seq_len(min(frame$rows %/% 2L, 20L))
  first <- function(x) {
    if (length(dim(x)) == 2L) x[rows, , drop = FALSE] else x[rows]
  }
  plain <- function(x) {
    if (is.factor(x)) as.character(x) else as.vector(unclass(x))
  }
  # A term that fails on a few rows will say so itself when predicting.
  same <- tryCatch(
    suppressWarnings({
      alone <- eval(
        expr,
        lapply(frame$columns[terms$needs[[i]]], first),
        terms$env
      )
      isTRUE(all.equal(plain(alone), plain(first(value))))
    }),
    error = function(e) TRUE
  )
  if (!same && length(rows) > 0L) {
    warn(
      "term",
      "The term `",
      terms$label[i],
      "` depends on the other rows, so it will ",
      "mean something else on new data. Write its constants into the formula, ",
      "or make it a column."
    )
  }
  expr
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
      "`x` has ",
      count_of(frame$rows, "row"),
      ", but `y` has ",
      format_count(NROW(y)),
      ". Give one response for each row."
    )
  }
  terms <- as.list(labels)
  list(
    frame = frame,
    terms = list(label = labels, expr = terms, needs = terms, env = baseenv()),
    # A predictor called `y` must not be taken for the response in new data.
    response = list(name = "y", expr = "y", needs = if (!"y" %in% labels) "y"),
    y = y
  )
}

#' The values of some terms
#'
#' @param terms List of `label`, `expr`, `needs` and `env`.
#' @param which Integer vector: which terms.
#' @param frame List from `as_frame()`, with the columns that they need.
#' @noRd
evaluate_terms <- function(terms, which, frame) {
  values <- terms$expr[which]
  plain <- vapply(values, is.character, NA)
  values[plain] <- frame$columns[unlist(values[plain])]
  for (k in which(!plain)) {
    columns <- frame$columns[terms$needs[[which[k]]]]
    values[k] <- list(tryCatch(
      eval(values[[k]], columns, terms$env),
      error = function(e) {
        abort(
          "term",
          "The term `",
          terms$label[which[k]],
          "` cannot be computed ",
          "from `",
          frame$argument,
          "`: ",
          conditionMessage(e)
        )
      }
    ))
  }
  for (k in which(lengths(values) != frame$rows)) {
    if (NROW(values[[k]]) != frame$rows) {
      abort(
        "length",
        "`",
        terms$label[which[k]],
        "` has ",
        count_of(NROW(values[[k]]), "value"),
        ", but there are ",
        count_of(frame$rows, "row"),
        "."
      )
    }
  }
  values
}

#' New data as a frame
#'
#' @param fit A `cart_regressor`.
#' @param data A data frame, matrix or vector. A vector stands for the only
#'   column that the fit was given.
#' @param argument String: the argument's name.
#' @noRd
new_frame <- function(fit, data, argument = "newdata") {
  as_frame(data, argument, lone = {
    needs <- unique(unlist(fit$terms$needs))
    if (length(needs) == 1L) needs else "x"
  })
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
      "The response cannot be found in `",
      frame$argument,
      "`, because a predictor is called `y` too. Fit with a formula."
    )
  }
  check_columns(frame, response$needs)
  terms <- list(
    label = response$name,
    expr = list(response$expr),
    needs = list(response$needs),
    env = fit$terms$env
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
