# Reads a formula without stats::terms(), whose time and memory grow with the
# square of the number of columns.
#
# A term is a column's name, as a string, or a call.

# Returns the `response` (one term), `terms` and `exposure` (lists named by
# their labels), and which terms are `optional` because only `.` names them.
# `.` leaves out the `reserved` columns.
read_formula <- function(formula, frame, reserved, exposure = NULL) {
  if (length(formula) != 3L) {
    abort("formula", "The formula has no response. Write it as `y ~ x`.")
  }
  read <- function(expr) {
    check_depth(expr)
    without_lookups(expr, formula_env(formula), names(frame$columns))
  }
  left <- read(formula[[2L]])
  response <- as_term(left)
  parts <- signed_parts(formula[[3L]], TRUE)
  offset <- vapply(parts$expr, is_offset, NA)
  if (any(offset) || !is.null(exposure)) {
    exposure <- exposure_term(lapply(parts, `[`, offset), exposure, read)
    parts <- lapply(parts, `[`, !offset)
    reserved <- c(
      reserved,
      unlist(lapply(lapply(exposure, term_expr), all.vars))
    )
  }
  dot <- names(frame$columns)
  dot <- dot[!dot %in% c(all.vars(left), reserved)]
  is_dot <- vapply(parts$expr, identical, NA, quote(.))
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
  kept <- if (all(adds)) adds else still_added(terms, adds, frame)
  terms <- terms[kept][!duplicated(labels[kept])]
  outright <- labels[kept & !rep(is_dot, lengths(pieces))]
  if (term_label(response) %in% names(terms)) {
    abort(
      "formula",
      "The response `", term_label(response),
      "` is also on the right of the formula. Remove it there."
    )
  }
  list(
    response = response,
    terms = terms,
    exposure = exposure,
    optional = !names(terms) %in% outright
  )
}

# A term stays if it is added after it was last taken away. A name that is only
# taken away must still be a column, and a call would take nothing away.
still_added <- function(terms, adds, frame) {
  labels <- names(terms)
  stray <- !adds & !labels %in% labels[adds]
  calls <- labels[stray & !vapply(terms, is.character, NA)]
  if (length(calls) > 0L) {
    abort(
      "formula",
      "The formula takes away `", calls[1L], "`, which is not one of its ",
      "terms. Take columns away by name, as in `y ~ . - a - b`."
    )
  }
  check_columns(frame, labels[stray])
  removed_at <- rev(which(!adds))[match(labels, rev(labels[!adds]))]
  adds & (is.na(removed_at) | seq_along(labels) > removed_at)
}

formula_env <- function(formula) environment(formula) %||% globalenv()

# Terms are walked by recursion, which R's stack limits.
check_depth <- function(expr, limit = 200L) {
  if (length(all.names(expr)) <= limit) {
    return(invisible())
  }
  level <- list(expr)
  depth <- 0L
  while (length(level <- Filter(is.call, level)) > 0L) {
    if ((depth <- depth + 1L) > limit) {
      abort(
        "formula",
        "A term of the formula nests more than ", limit, " calls. Compute it ",
        "as a column of the data, or write a long sum as `rowSums(cbind(...))`."
      )
    }
    level <- do.call(c, lapply(level, as.list))
  }
}

is_offset <- function(expr) function_name(expr) == "offset"

# The term for the exposure, from a formula's offset or from the argument.
exposure_term <- function(offsets, argument, read) {
  kept <- setdiff(offsets$expr[offsets$adds], offsets$expr[!offsets$adds])
  if (sum(length(kept), !is.null(argument)) > 1L || any(lengths(kept) != 2L)) {
    abort(
      "formula",
      "Give the exposure once: as `exposure = e`, or as one `offset(log(e))`."
    )
  }
  term <- argument$term
  if (length(kept) == 1L) {
    logged <- read(kept[[1L]][[2L]])
    is_log <- call_name(logged) == "log" && length(logged) == 2L
    term <- if (is_log) as_term(logged[[2L]]) else call("exp", logged)
  }
  if (!is.null(term)) stats::setNames(list(term), term_label(term))
}

# Flattens sums and differences into `expr` and `adds`, without the intercept.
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
    } else if (!is.numeric(expr) || !(adds || all(expr %in% 0:1))) {
      found[[length(found) + 1L]] <- expr
      signs[length(found)] <- adds
    }
  }
  list(expr = found, adds = signs)
}

call_name <- function(expr) {
  if (is.call(expr) && is.name(expr[[1L]])) as.character(expr[[1L]]) else ""
}

# As `call_name()`, but "f" for `package::f(x)` too.
function_name <- function(expr) {
  qualified <- is.call(expr) && call_name(expr[[1L]]) == "::"
  if (qualified) as.character(expr[[1L]][[3L]]) else call_name(expr)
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
  term
}

#' @export
formula.cart_tree <- function(x, ...) {
  x <- as_current(x, tree = FALSE)
  formula <- fit_formula(x)
  if (!is.null(x$exposure) && is.null(x$call[["exposure"]])) {
    term <- written_term(x$exposure$expr, x$exposure$name)
    is_exp <- call_name(term) == "exp"
    logged <- if (is_exp) term[[2L]] else call("log", term)
    formula[[3L]] <- call("+", formula[[3L]], call("offset", logged))
  }
  formula
}

written_term <- function(term, label) {
  if (is.character(term)) as.name(term) else str2lang(label)
}

#' @importFrom stats terms
#' @rawNamespace S3method(terms, cart_regressor, terms.cart_tree)
#' @export
terms.cart_tree <- function(x, ...) stats::terms(formula(x), ...)

fit_formula <- function(x) {
  terms <- Map(written_term, x$terms$expr, x$terms$label)
  add_up <- function(terms) Reduce(function(a, b) call("+", a, b), terms)
  # In groups, since R cannot walk a sum that is nested thousands deep.
  groups <- lapply(split(terms, seq_along(terms) %/% 500L), add_up)
  right <- add_up(groups) %||% 1
  left <- written_term(x$response$expr, x$response$name)
  stats::as.formula(call("~", left, right), globalenv())
}
