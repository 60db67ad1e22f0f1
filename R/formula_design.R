# A design: the response, terms and columns that a call asks for.

#' The response, terms and columns of a formula
#'
#' @param formula A formula.
#' @param frame List from `as_frame()`, or `NULL` if there is no data.
#' @param reserved Character vector of columns that `.` leaves out.
#' @param exposure That one of the `terms` of `column_arguments()`, or `NULL`.
#' @return A list of `frame`, `terms`, `response`, `y` (its raw values) and, if
#'   it comes from columns, `exposure`.
#' @noRd
formula_design <- function(formula, frame, reserved, exposure = NULL) {
  env <- environment(formula) %||% globalenv()
  if (is.null(frame)) {
    if ("." %in% all.vars(formula)) {
      abort("formula", "A formula with `.` needs `data`.")
    }
    left <- without_lookups(formula[[2L]], env, character())
    sizes <- vapply(all.vars(left), function(v) NROW(get0(v, env)), 0)
    frame <- list(columns = list(), rows = max(0, sizes), argument = "data")
  }
  read <- read_formula(formula, frame, reserved, exposure)
  exprs <- unname(c(list(read$response), read$terms, read$exposure))
  labels <- as.character(
    c(term_label(read$response), names(read$terms), names(read$exposure))
  )
  own <- seq_along(read$terms) + 1L
  after <- length(own) + 2L
  needs <- as.list(labels)
  plain <- vapply(exprs, is.character, NA) & labels %in% names(frame$columns)
  store <- baseenv()
  if (!all(plain)) {
    store <- new.env(parent = baseenv())
  }
  for (i in which(!plain)) {
    written_in <- if (i == after) exposure$env
    term <- capture_term(exprs[[i]], frame, written_in %||% env, store)
    exprs[[i]] <- term$expr
    needs[[i]] <- term$needs
    frame$columns[names(term$outside)] <- term$outside
  }
  check_columns(frame, unlist(needs))
  terms <- list(label = labels, expr = exprs, needs = needs, env = store)
  for (i in which(!vapply(exprs, is.character, NA))) {
    terms$expr[[i]] <- fixed_term(terms, i, frame)
  }
  part <- function(i) {
    list(name = labels[i], expr = terms$expr[[i]], needs = needs[[i]])
  }
  list(
    frame = frame,
    terms = list(
      label = labels[own],
      expr = terms$expr[own],
      needs = needs[own],
      env = store,
      inputs = if (all(plain)) no_inputs else learn_inputs(exprs, needs, frame)
    ),
    response = part(1L),
    exposure = if (after == length(labels)) part(after),
    y = evaluate_terms(terms, 1L, frame)[[1L]]
  )
}

#' The design of predictors and a response that are given apart
#'
#' @param frame List from `as_frame()`.
#' @param y The response: a vector, or a table of one column.
#' @noRd
xy_design <- function(frame, y) {
  labels <- own_copy(as.character(names(frame$columns)))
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
