# Pruning by hand, and what any pruning must then put right.

#' Make leaves of some nodes
#'
#' @inheritParams prune_tree
#' @noRd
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
  gains <- if (leaf_model(fit$settings)$flat) {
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
  pruned$limits <- intersect(size_limit_names, c(fit$limits, "prune_tree"))
  close_edit(merge_rows(pruned, fit, found$into, data), fit)
}

#' Move a fit's rows into the leaves that pruning has left
#'
#' @param fit,old Fits: with the pruned nodes and path, and before.
#' @param into Integer vector: the node that now holds each old one's rows.
#' @param data The argument of [prune_tree()].
#' @noRd
merge_rows <- function(fit, old, into, data) {
  rows <- fit$training
  if (is.null(rows)) {
    if (!is.null(fit$totals)) {
      fit$totals <- sum_by_node(fit$totals, into, fit$tree)
    }
    fit <- reorder_stored(fit, data)
    fit$scores <- task_of(fit$settings)$rescore(fit)
    return(fit)
  }
  rows$leaf <- into[rows$leaf]
  if (is_solved(fit)) {
    return(recount(fit, rows))
  }
  fitted <- if (leaf_model(fit$settings)$flat) {
    fit$tree$value[rows$leaf]
  } else {
    check_training_data(old, data)
    route_frame(fit, new_frame(fit, data, "data"))$value
  }
  with_training(fit, rows$response, rows$weights, rows$leaf, fitted)
}

#' Whether a tree's leaves keep `monotone` only as they stand, since they were
#' solved for together
#'
#' @param fit A fit.
#' @noRd
is_solved <- function(fit) {
  isTRUE(fit$refitted) && !is.null(fit$settings$monotone)
}

#' Solve again for the leaves of a pruned fit that has no rows, if need be
#'
#' @inheritParams merge_rows
#' @noRd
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
  refit_frame(fit, data, unstated)
}
