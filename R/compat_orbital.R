# A tree as dplyr expressions, which orbital joins to those of a recipe and
# translates to SQL. orbital gives the results their names from these stand-ins.

#' @exportS3Method orbital::orbital
# nolint start: object_name_linter.
orbital.cart_tree <- function(x, ..., type = NULL, lvl = NULL, mode = NULL) {
  # nolint end
  if (is.null(mode)) {
    abort(
      "argument",
      "`orbital()` takes a workflow or a parsnip fit. For a tree by itself, ",
      "use `as_sql()`."
    )
  }
  fit <- as_current(x)
  check_orbital(fit)
  leaves <- which(is_leaf(fit$tree))
  tests <- orbital_tests(fit, leaves)
  by_leaf <- function(values) {
    cases <- toString(paste(tests, "~", values))
    if (length(leaves) == 1L) values else paste0("case_when(", cases, ")")
  }
  if (mode == "regression") {
    value <- by_leaf(format_exact(fit$tree$value[leaves]))
    exposure <- lapply(fit$exposure$expr, term_code)
    return(paste(c(value, exposure), collapse = " * "))
  }
  classes <- string_code(as.character(node_classes(fit, leaves)))
  shares <- level_shares(fit, leaves)[, lvl, drop = FALSE]
  shares <- unname(apply(shares, 2L, \(p) by_leaf(format_exact(p))))
  names(shares) <- paste0("orbital_tmp_prob_name", seq_along(shares))
  c(
    if ("class" %in% type) c(orbital_tmp_class_name = by_leaf(classes)),
    if ("prob" %in% type) shares
  )
}

# dplyr's translations of anything else differ between databases.
check_orbital <- function(fit) {
  used <- used_predictors(fit)
  terms <- c(fit$terms$expr[fit$predictors$term[used]], fit$exposure$expr)
  plain <- fit$predictors$kind %in%
    c("number", labelled_kinds) &
    fit$predictors$part == 0L &
    !fit$predictors$boxed
  cause <- if (has_equations(fit$settings)) {
    "has equations in its leaves"
  } else if (!all(vapply(terms, is.character, NA))) {
    "computes terms from its columns"
  } else if (!all(plain[used])) {
    "splits on columns other than plain numbers and labels"
  }
  if (!is.null(cause)) {
    abort(
      "workflow",
      "This tree ", cause, ", which orbital cannot take. Fit it without a ",
      "recipe, and use `as_sql()`."
    )
  }
}

# Unlike rule_code(), these put no NA in a set, since SQL matches nothing to it.
orbital_tests <- function(fit, leaves) {
  conditions <- node_conditions(fit, leaves)
  code <- by_predictor(conditions, fit$predictors, function(part, predictor) {
    x <- term_code(fit$terms$expr[[predictor$term]])
    if (predictor$kind == "number") {
      return(range_code(part, predictor, x, plain = FALSE))
    }
    sets <- passing_labels(part, predictor)
    quoted <- if (predictor$kind == "logical") identity else string_code
    items <- vapply(sets$labels, \(labels) toString(quoted(labels)), "")
    among <- sprintf(
      ifelse(sets$negated, "!(%s %%in%% c(%s))", "%s %%in%% c(%s)"),
      x,
      items
    )
    empty <- lengths(sets$labels) == 0L
    part$observed <- !empty | sets$negated
    absent <- paste0("is.na(", x, ")")
    present <- paste0("!", absent)
    with <- paste0("(", absent, " | ", among, ")")
    by_missing(part, paste(present, "&", among), with, present, absent, empty)
  })
  join_conditions(code, conditions, leaves, " & ", "TRUE")
}
