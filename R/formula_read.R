# Reads a formula without stats::terms(), whose time and memory grow with the
# square of the number of columns.
#
# A term is a column's name, as a string, or a call.

#' Split a formula into its response and terms
#'
#' @param formula A two-sided formula.
#' @param frame List from `as_frame()`.
#' @param reserved Character vector of columns that `.` leaves out.
#' @return A list of `response` (one term) and `terms` (named by their labels).
#' @noRd
read_formula <- function(formula, frame, reserved) {
  if (length(formula) != 3L) {
    abort("formula", "The formula has no response. Write it as `y ~ x`.")
  }
  read <- function(expr) {
    env <- environment(formula) %||% globalenv()
    without_lookups(expr, env, names(frame$columns))
  }
  left <- read(formula[[2L]])
  response <- as_term(left)
  parts <- signed_parts(formula[[3L]], TRUE)
  dot <- names(frame$columns)
  dot <- dot[!dot %in% c(all.vars(left), reserved)]
  pieces <- lapply(parts$expr, function(expr) {
    if (identical(expr, quote(.))) {
      return(stats::setNames(as.list(dot), dot))
    }
    term <- check_term(as_term(read(expr)))
    stats::setNames(list(term), term_label(term))
  })
  terms <- do.call(c, c(list(list()), pieces))
  adds <- rep(parts$adds, lengths(pieces))
  labels <- as.character(names(terms))

  stray <- !adds & !labels %in% labels[adds] & vapply(terms, is.character, NA)
  if (any(stray)) {
    check_columns(frame, labels[stray])
  }
  # A term stays if it is added after it was last taken away.
  removed_at <- rev(which(!adds))[match(labels, rev(labels[!adds]))]
  kept <- adds & (is.na(removed_at) | seq_along(labels) > removed_at)
  terms <- terms[kept][!duplicated(labels[kept])]
  if (term_label(response) %in% names(terms)) {
    abort(
      "formula",
      "The response `", term_label(response),
      "` is also on the right of the formula. Remove it there."
    )
  }
  list(response = response, terms = terms)
}

#' Flatten sums and differences, dropping the intercept
#'
#' @param expr An expression.
#' @param adds Flag: is `expr` itself added?
#' @return A list of `expr` (a list) and `adds` (a logical vector).
#' @noRd
signed_parts <- function(expr, adds) {
  pending <- list(list(expr, adds))
  top <- 1L
  found <- list()
  signs <- logical()
  while (top > 0L) {
    expr <- pending[[top]][[1L]]
    adds <- pending[[top]][[2L]]
    top <- top - 1L
    if (call_name(expr) %in% c("+", "-", "(")) {
      last <- xor(adds, call_name(expr) == "-")
      pending[[top <- top + 1L]] <- list(expr[[length(expr)]], last)
      if (length(expr) == 3L) {
        pending[[top <- top + 1L]] <- list(expr[[2L]], adds)
      }
    } else if (!is.numeric(expr)) {
      found[[length(found) + 1L]] <- expr
      signs[length(found)] <- adds
    }
  }
  list(expr = found, adds = signs)
}

call_name <- function(expr) {
  if (is.call(expr) && is.name(expr[[1L]])) as.character(expr[[1L]]) else ""
}

as_term <- function(expr) if (is.name(expr)) as.character(expr) else expr

term_expr <- function(term) if (is.character(term)) as.name(term) else term

term_label <- function(term) if (is.character(term)) term else deparse1(term)

check_term <- function(term) {
  if (call_name(term) %in% c("*", ":", "^", "/", "%in%", "|")) {
    abort(
      "formula",
      "The term `", term_label(term), "` is not needed: trees find ",
      "interactions themselves. Join predictors with `+`, or wrap arithmetic ",
      "in `I()`."
    )
  }
  if (is.call(term) && deparse1(term[[1L]]) %in% c("offset", "stats::offset")) {
    abort(
      "formula",
      "The term `", term_label(term), "` cannot be used: a leaf predicts one ",
      "value, with no offset. Subtract it from the response, or model a rate ",
      "with the exposure as `weights`."
    )
  }
  term
}

#' @export
formula.cart_tree <- function(x, ...) fit_formula(as_current(x, tree = FALSE))

#' @importFrom stats terms
#' @rawNamespace S3method(terms, cart_regressor, terms.cart_tree)
#' @export
terms.cart_tree <- function(x, ...) stats::terms(formula(x), ...)

fit_formula <- function(x) {
  as_expr <- function(term, label) {
    if (is.character(term)) as.name(term) else str2lang(label)
  }
  terms <- Map(as_expr, x$terms$expr, x$terms$label)
  add_up <- function(terms) Reduce(function(a, b) call("+", a, b), terms)
  # In groups, since R cannot walk a sum that is nested thousands deep.
  groups <- lapply(split(terms, seq_along(terms) %/% 500L), add_up)
  right <- add_up(groups) %||% 1
  left <- as_expr(x$response$expr, x$response$name)
  stats::as.formula(call("~", left, right), globalenv())
}
