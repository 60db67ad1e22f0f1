# The leaf model: what a node predicts with. Each generic takes a fit and
# dispatches on its leaf model. `nodes` and `leaves` are node ids.
#
# A constant leaf predicts its node's `value`. A classifier's leaf is a constant
# leaf that also holds class shares (tree_leaf_shares.R). Linear and additive
# leaves hold equations (tree_leaf_equation.R), and the terms of a guided tree
# may sit at any node (tree_leaf_page.R).

leaf_models <- function() {
  list(
    constant = "constant_leaf",
    linear = "equation_leaf",
    additive = "equation_leaf",
    shares = c("shares_leaf", "constant_leaf")
  )
}

page_classes <- c("page_leaf", "equation_leaf")

leaf_model <- function(settings) {
  name <- settings$leaf
  class <- if (rlang::is_string(name)) leaf_models()[[name]]
  if (is.null(class)) {
    abort_damaged("`leaf` is not valid.")
  }
  `class<-`(list(), if (is_guided(settings)) page_classes else class)
}

has_equations <- function(settings) {
  inherits(leaf_model(settings), "equation_leaf")
}

# Whether each kind of predictor may stand in an equation.
leaf_regressors <- function(settings, kinds) {
  UseMethod("leaf_regressors", leaf_model(settings))
}

#' @export
leaf_regressors.constant_leaf <- function(settings, kinds) {
  logical(length(kinds))
}

#' @export
leaf_regressors.equation_leaf <- function(settings, kinds) {
  settings$leaf != "linear" | kinds == "number"
}

# The model's `label` in a fit's header, what a summary calls the leaves'
# `values`, and what a picture's `box` holds.
leaf_words <- function(fit) UseMethod("leaf_words", leaf_model(fit$settings))

#' @export
leaf_words.constant_leaf <- function(fit) {
  list(label = NULL, values = "predictions", box = "prediction")
}

#' @export
leaf_words.shares_leaf <- function(fit) {
  list(label = NULL, values = "classes", box = "class")
}

#' @export
leaf_words.equation_leaf <- function(fit) {
  label <- paste(fit$settings$leaf, "leaves")
  list(label = label, values = "means", box = "mean (or equation)")
}

#' @export
leaf_words.page_leaf <- function(fit) {
  terms <- count_of(length(leaf_terms(fit)$gain), "term")
  label <- paste0("guided search (", terms, ")")
  list(label = label, values = "means", box = "mean")
}

# What each node predicts, in words. `digits` is a number of significant digits.
leaf_text <- function(fit, nodes, digits = NULL) {
  UseMethod("leaf_text", leaf_model(fit$settings))
}

#' @export
leaf_text.constant_leaf <- function(fit, nodes, digits = NULL) {
  format_alike(fit$tree$value[nodes], digits)
}

#' @export
leaf_text.shares_leaf <- function(fit, nodes, digits = NULL) {
  label_text(as.character(node_classes(fit, nodes)))
}

#' @export
leaf_text.equation_leaf <- function(fit, nodes, digits = NULL) {
  phrases <- lapply(nodes, equation_phrases, fit = fit, digits = digits)
  vapply(phrases, paste, "", collapse = " ")
}

#' @export
leaf_text.page_leaf <- function(fit, nodes, digits = NULL) {
  vapply(page_path_text(fit, nodes), paste, "", collapse = "; ")
}

# The `variable` and `gain` of every term that applies in the leaves.
leaf_terms <- function(fit, leaves = which(is_leaf(fit$tree))) {
  if (is_guided(fit$settings)) {
    paths <- on_paths(fit$tree, seq_along(fit$tree$n), leaves)
    leaves <- which(rowSums(paths) > 0L)
  }
  linear <- as.list(fit$tree$linear)
  list(
    variable = unlist(linear$variables[leaves]),
    gain = unlist(linear$gains[leaves])
  )
}

# What coef() returns.
leaf_coef <- function(fit, leaves) {
  UseMethod("leaf_coef", leaf_model(fit$settings))
}

#' @export
leaf_coef.constant_leaf <- function(fit, leaves) {
  list2DF(list(leaf = leaves, `(Intercept)` = fit$tree$value[leaves]))
}

#' @export
leaf_coef.equation_leaf <- function(fit, leaves) equation_coef(fit, leaves)

#' @export
leaf_coef.page_leaf <- function(fit, leaves) page_coef(fit, leaves)

# By node, the value that a row has reached before any terms of its leaf.
leaf_origins <- function(fit) {
  UseMethod("leaf_origins", leaf_model(fit$settings))
}

#' @export
leaf_origins.constant_leaf <- function(fit) fit$tree$value

#' @export
leaf_origins.equation_leaf <- function(fit) equation_origins(fit)

# The changes from there to the predictions of some rows: a list with a result
# of `equation_changes()` for each leaf that they reach.
leaf_changes <- function(fit, leaf, columns) {
  UseMethod("leaf_changes", leaf_model(fit$settings))
}

#' @export
leaf_changes.constant_leaf <- function(fit, leaf, columns) NULL

#' @export
leaf_changes.equation_leaf <- function(fit, leaf, columns) {
  rows <- split(seq_along(leaf), leaf)
  equations <- centred_equations(fit, as.integer(names(rows)))
  Map(equation_changes, equations, rows, list(columns))
}

# A matrix of SQL for the first `n` reasons in each leaf.
leaf_reasons_sql <- function(fit, leaves, values, db, n) {
  UseMethod("leaf_reasons_sql", leaf_model(fit$settings))
}

#' @export
leaf_reasons_sql.constant_leaf <- function(fit, leaves, values, db, n) {
  reasons <- top_reasons(path_contributions(fit, leaves), n, least_reason(fit))
  given <- !is.na(reasons)
  reasons[given] <- db$string(reasons[given])
  replace(reasons, !given, "NULL")
}

#' @export
leaf_reasons_sql.equation_leaf <- function(fit, leaves, values, db, n) {
  sql <- leaf_reasons_sql.constant_leaf(fit, leaves, values, db, n)
  paths <- path_contributions(fit, leaves)
  equations <- centred_equations(fit, leaves)
  for (i in seq_along(leaves)) {
    if (length(equations[[i]]$terms$slope) > 0L) {
      sql[i, ] <-
        sql_equation_reasons(equations[[i]], paths[i, ], fit, values, db, n)
    }
  }
  sql
}

# What each leaf predicts in SQL, where `values` is each predictor's SQL.
leaf_sql <- function(fit, leaves, values, db) {
  UseMethod("leaf_sql", leaf_model(fit$settings))
}

#' @export
leaf_sql.constant_leaf <- function(fit, leaves, values, db) {
  sql_number(fit$tree$value[leaves], db)
}

#' @export
leaf_sql.shares_leaf <- function(fit, leaves, values, db) {
  db$string(as.character(node_classes(fit, leaves)))
}

#' @export
leaf_sql.equation_leaf <- function(fit, leaves, values, db) {
  equation_sql(fit, leaves, values, db)
}

# What partykit's nodes hold.
leaf_party_info <- function(fit, nodes) {
  UseMethod("leaf_party_info", leaf_model(fit$settings))
}

#' @export
leaf_party_info.constant_leaf <- function(fit, nodes) {
  tree <- fit$tree
  lapply(nodes, function(i) {
    list(prediction = tree$value[i], n = tree$n[i], error = tree$loss[i])
  })
}

#' @export
leaf_party_info.shares_leaf <- function(fit, nodes) {
  shares <- level_shares(fit)
  classes <- node_classes(fit)
  lapply(nodes, function(i) {
    list(
      prediction = classes[i],
      n = fit$tree$n[i],
      error = c(`%` = 100 * (1 - shares[[i, as.integer(classes[i])]])),
      distribution = as.table(shares[i, ])
    )
  })
}

#' @export
leaf_party_info.equation_leaf <- function(fit, nodes) {
  # The lines are short, since partykit's boxes do not wrap.
  lines <- lapply(nodes, equation_lines, fit = fit, room = 21L)
  Map(structure, lines, node = nodes)
}

#' @export
leaf_party_info.page_leaf <- function(fit, nodes) {
  Map(structure, page_path_text(fit, nodes), node = nodes)
}

# Whether a fit that was read from a file suits its leaf model.
leaf_is_valid <- function(fit) {
  UseMethod("leaf_is_valid", leaf_model(fit$settings))
}

#' @export
leaf_is_valid.constant_leaf <- function(fit) is.null(fit$tree$linear)

#' @export
leaf_is_valid.shares_leaf <- function(fit) {
  response <- fit$response
  count <- length(response$classes)
  nodes <- length(fit$tree$n)
  all(
    is.null(fit$tree$linear) || is_guided(fit$settings),
    count > 0L,
    response$classes %in% response$levels,
    isTRUE(response$kind %in% c("number", labelled_kinds)),
    identical(dim(fit$tree$shares), c(nodes, max(count, 2L))),
    identical(dim(fit$totals), c(nodes, count))
  )
}

#' @export
leaf_is_valid.equation_leaf <- function(fit) {
  terms <- equation_terms(fit$tree, seq_along(fit$tree$n))
  kinds <- fit$predictors$kind[terms$variable]
  all(
    !is.null(fit$tree$linear),
    is.null(fit$tree$linear$kinds),
    leaf_regressors(fit$settings, kinds),
    lengths(terms$levels[kinds %in% c("category", "logical")]) > 0L
  )
}

#' @export
leaf_is_valid.page_leaf <- function(fit) {
  classes <- is.null(fit$response$classes) || leaf_is_valid.shares_leaf(fit)
  classes && page_is_valid(fit)
}
