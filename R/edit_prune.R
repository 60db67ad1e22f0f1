# Pruning by hand, and what any pruning must then put right.

prune_nodes <- function(fit, nodes, data) {
  tree <- fit$tree
  count <- length(tree$n)
  if (!is.numeric(nodes) || !all(nodes %in% seq_len(count))) {
    abort(
      "argument",
      "`nodes` must hold ids from `tree_nodes()`, which run from 1 to ",
      format_count(count), ", not ", describe(nodes), "."
    )
  }
  if (all(is_leaf(tree)[nodes])) {
    if (length(nodes) > 0L) {
      warn(
        "prune",
        "Every one of `nodes` is a leaf already, so nothing is pruned. To ",
        "merge a leaf with its neighbour, give its `parent` in `tree_nodes()`."
      )
    }
    return(fit)
  }
  unit <- path_amounts(fit)$loss[1L] / fit$path$rel_error[1L]
  unit <- if (isTRUE(unit > 0)) unit else 1
  # A gain is what penalties came from, unless it was shared with equations.
  gains <- if (!has_equations(fit$settings)) {
    tree$gain
  } else {
    left <- c(tree$loss[-1L], 0)
    pmax((tree$loss - left - tree$loss[tree$right]) / unit, 0, na.rm = TRUE)
  }
  found <- core(core_snip(
    tree,
    lengths(fit$predictors$levels),
    as.integer(nodes),
    gains,
    unit
  ))
  pruned <- with_nodes(open_edit(fit), found)
  pruned$limits <- as_limits(fit$limits, "prune_tree")
  close_edit(merge_rows(pruned, fit, found$into, data), fit)
}

# The inner nodes that predict the same class as every node below them.
one_class_branches <- function(fit) UseMethod("one_class_branches")

#' @export
one_class_branches.cart_regressor <- function(fit) {
  abort(
    "task",
    "`merge` joins leaves of one class, and this tree predicts numbers. Prune ",
    "it with `cp`, `leaves` or `nodes`."
  )
}

#' @export
one_class_branches.cart_classifier <- function(fit) {
  if (is_guided(fit$settings)) {
    abort(
      "combination",
      "`merge` joins leaves of one class, and in a guided tree the rows of a ",
      "leaf differ in class. Prune it with `cp`, `leaves` or `nodes`."
    )
  }
  run <- cumsum(c(0L, diff(as.integer(node_classes(fit))) != 0L))
  which(run == run[branch_ends(fit$tree)] & !is_leaf(fit$tree))
}

# Moves a fit's rows into the leaves that pruning has left. `into` is the node
# that now holds the rows of each of the `old` fit's.
merge_rows <- function(fit, old, into, data) {
  rows <- fit$training
  if (is.null(rows)) {
    if (!is.null(fit$totals)) {
      fit$totals <- sum_by_node(fit$totals, into, fit$tree)
    }
    fit <- reorder_stored(fit, data)
    fit$scores <- scores_from_losses(fit)
    return(fit)
  }
  rows$leaf <- into[rows$leaf]
  if (is_solved(fit)) {
    return(recount(fit, rows))
  }
  fitted <- if (!has_equations(fit$settings)) {
    fit$tree$value[rows$leaf]
  } else {
    if (is.null(data)) {
      abort(
        "argument",
        "Pruning a tree with equations needs its training rows as `data`."
      )
    }
    own <- own_rows(old, data, ordered = TRUE)
    fit[c("terms", "predictors")] <- own$fit[c("terms", "predictors")]
    route_columns(fit, own$columns, length(own$leaf), leaves = FALSE)$value
  }
  with_training(fit, rows$response, rows$weights, rows$leaf, fitted)
}

# Whether a tree's leaves were solved for together, and so keep `monotone` only
# as they stand.
is_solved <- function(fit) {
  isTRUE(fit$refitted) && !is.null(fit$settings$monotone)
}

# Solves again for the leaves of a pruned fit that has no rows, if need be.
reorder_stored <- function(fit, data) {
  if (!is_solved(fit)) {
    return(fit)
  }
  if (criterion_of(fit$settings)$sums) {
    return(refit_nodes(fit, stored_cells(fit)))
  }
  if (is.null(data)) {
    abort(
      "argument",
      "To keep `monotone`, pruning this refitted tree of quantiles needs the ",
      "rows that it was refitted on, as `data`."
    )
  }
  refit_rows(fit, read_rows(fit, data, NULL, "fit", "data"))
}
