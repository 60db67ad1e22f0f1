# Where the weights and counts of rows come from.
#
# A fit's `sources` are NULL, or a list with a term for its `weights`, its
# `counts` or both. One that was given as a vector has no term.

no_sources <- list(weights = NULL, counts = NULL)

# `design$sources` holds the names of columns, or expressions of them. Only what
# base R can compute from columns is kept, so that a fit holds nothing else.
stored_sources <- function(design) {
  if (length(design$sources) == 0L) {
    return(NULL)
  }
  columns <- names(design$frame$columns)
  as_source <- function(expr) {
    if (
      rlang::is_call(expr, c("frequency_weights", "importance_weights"), 1L)
    ) {
      expr <- expr[[2L]]
    }
    if (is.character(expr) || is.name(expr)) {
      return(plain_term(as.character(expr)))
    }
    needs <- intersect(all.vars(expr), columns)
    others <- setdiff(all.names(expr), needs)
    if (length(needs) > 0L && all(others %in% source_functions)) {
      list(name = deparse1(expr), expr = expr, needs = needs)
    }
  }
  sources <- Filter(Negate(is.null), lapply(design$sources, as_source))
  if (length(sources) > 0L) sources
}

# The term of a row_argument(), with the value of each constant that it names.
source_expr <- function(found, frame) {
  if (!is.call(found$term)) {
    return(found$term)
  }
  names <- setdiff(all.vars(found$term), names(frame$columns))
  values <- mget(names, found$env, ifnotfound = list(NULL), inherits = TRUE)
  is_constant <- function(x) is.atomic(x) && length(x) == 1L && !is.object(x)
  values <- lapply(Filter(is_constant, values), unname)
  do.call(substitute, list(found$term, values))
}

source_functions <- c(
  c("(", "+", "-", "*", "/", "^", "<", "<=", ">", ">=", "==", "!="),
  c("!", "&", "|", "I", "ifelse", "is.na", "as.numeric", "as.integer"),
  c("abs", "sqrt", "exp", "log", "log1p", "pmin", "pmax", "round"),
  c("as.double", "sum", "mean", "max")
)

# The sources of some rows: what the user gave, or else the fit's own terms. An
# element is NULL if the user asked for none, and absent if none was found.
row_sources <- function(fit, frame, weights) {
  sources <- Filter(function(term) has_term(frame, term), as.list(fit$sources))
  sources$counts <- frame$counts %||% sources$counts
  given <- given_sources(fit, frame, weights)
  replace(sources, names(given), given)
}

given_sources <- function(fit, frame, weights) {
  if (is.null(weights)) {
    return(list())
  }
  found <- row_argument(weights, "weights", frame)
  if (is.null(found)) {
    return(no_sources[c("weights", if (counts_by_weights(fit)) "counts")])
  }
  design <- list(frame = frame, sources = list(source_expr(found, frame)))
  source <- c(stored_sources(design)[[1L]], found["value"])
  if (are_counts(fit, found)) list(counts = source) else list(weights = source)
}

# Whether a verb's `weights` mean counts, as they would have in the fit's call.
are_counts <- function(fit, found) {
  x <- found$value
  as_fitted <- counts_by_weights(fit) ||
    isTRUE(found$column == fit$sources$counts$name)
  inherits(x, "hardhat_frequency_weights") ||
    (as_fitted && is.numeric(x) && all(x == trunc(x), na.rm = TRUE))
}

counts_by_weights <- function(fit) {
  isTRUE(fit$counted %in% c("frequency", "cross-table"))
}

source_values <- function(sources, frame, response) {
  read <- function(source, part) {
    if (is.null(source)) {
      return(NULL)
    }
    check_columns(frame, source$needs)
    values <- source$value %||%
      term_values(source, list(env = baseenv()), frame)
    check <- if (part == "counts") read_counts else check_weights
    check(values, length(response), unused = is.na(response))
  }
  Map(read, sources, names(sources))
}

# Without its weights a score is unweighted, but a fit would be another model.
check_unweighted <- function(fit, request) {
  if (!request$use %in% c("own", "fit") || !is_weighted(fit)) {
    return(invisible())
  }
  source <- fit$sources$weights
  named <- if (!is.null(source)) paste0(" ", enumerate(source$name))
  if (request$use == "own") {
    abort_not_training(
      "it lacks the weights",
      named,
      ". Add them",
      if (!is.null(fit$training)) ", or give the same rows in the same order"
    )
  }
  abort(
    "weights",
    "The tree was fitted with weights", named, ", but `",
    request$argument, "` lacks them. Give them, as in `weights = column`, or ",
    "write `weights = NULL` to count each row once."
  )
}

is_weighted <- function(object) UseMethod("is_weighted")

#' @export
is_weighted.default <- function(object) {
  !is.null(if_possible(stats::getCall(object))$weights)
}

#' @export
is_weighted.lm <- function(object) {
  any(stats::weights(object) != 1, na.rm = TRUE)
}

#' @export
is_weighted.cart_tree <- function(object) {
  if (!is.null(object$training)) {
    return(any(object$training$weights > 0 & object$training$weights != 1))
  }
  tree <- object$tree
  # A node's own weight includes any exposure or class weights.
  if (!is.null(object$exposure)) {
    return(!is.null(object$sources$weights))
  }
  weight <- if (is.matrix(object$totals)) {
    rowSums(object$totals)
  } else {
    tree$weight
  }
  any((weight != tree$n)[is_leaf(tree)])
}
