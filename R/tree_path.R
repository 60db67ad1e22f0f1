# The columns that pruning_path() works out from a fit's stored path.

#' The path's errors and penalties in the units of the loss
#'
#' @param fit A fit.
#' @noRd
path_amounts <- function(fit) {
  path <- fit$path
  # With equations, errors are shares of another loss than the root's own.
  unit <- if (leaf_model(fit$settings)$flat) {
    fit$tree$loss[1L]
  } else {
    fit$tree$loss[1L] / path$rel_error[1L]
  }
  scaled <- function(share) ifelse(share == 0, 0, share * unit)
  list(loss = scaled(path$rel_error), alpha = scaled(path$cp))
}

#' The loss of each tree on the path, as a share of that of the root's value
#'
#' @param fit A fit.
#' @param newdata,weights The arguments of [pruning_path()].
#' @noRd
test_errors <- function(fit, newdata, weights) {
  tree <- fit$tree
  losses <- task_of(fit$settings)$node_losses(fit, newdata, weights)
  loss <- losses$nodes
  splits <- which(!is_leaf(tree))
  splits <- splits[order(tree$penalty[splits])]
  gains <- loss[splits] - loss[splits + 1L] - loss[tree$right[splits]]
  by_size <- rev(cumsum(c(sum(loss[is_leaf(tree)]), gains)))
  by_size[fit$path$leaves] / if (isTRUE(losses$root > 0)) losses$root else 1
}

#' The loss of new rows in each node, were it a leaf
#'
#' @inheritParams test_errors
#' @return A list of that, as `nodes`, and of the `root`'s value for all rows.
#' @noRd
frame_node_losses <- function(fit, newdata, weights) {
  tree <- fit$tree
  frame <- new_frame(fit, newdata)
  rows <- new_rows(fit, frame)
  rows$weights <- check_weights(weights, frame$rows, is.na(rows$response))
  nodes <- double(length(tree$n))
  if (is.na(rows_loss(fit, rows)$loss)) {
    return(list(nodes = nodes + NA, root = NA))
  }
  rows <- rate_rows(rows)
  used <- which(!is.na(rows$response) & (rows$weights %||% 1) > 0)
  loss <- function(i, value) {
    core(core_loss(fit$settings, rows$response[i], value, rows$weights[i]))
  }
  columns <- vector("list", length(fit$predictors$name))
  for (depth in 0:max(tree$depth)) {
    cut <- cut_at_depth(fit, depth)
    wanted <- setdiff(used_predictors(cut), which(lengths(columns) > 0L))
    columns[wanted] <- encode_frame(fit, frame, wanted, quiet = TRUE)[wanted]
    routed <- route_columns(cut, columns, frame$rows)
    node <- which(tree$depth <= depth)[routed$leaf]
    here <- used[tree$depth[node[used]] == depth]
    groups <- split(here, node[here])
    nodes[as.integer(names(groups))] <-
      vapply(groups, function(i) loss(i, routed$value[i]), 0)
  }
  list(nodes = nodes, root = loss(used, tree$value[1L]))
}

lazy_node_losses <- function(fit, newdata, weights) {
  tree <- fit$tree
  depths <- 0:max(tree$depth)
  cuts <- c(lapply(depths, cut_at_depth, fit = fit), tree$value[1L])
  by_leaf <- lazy_losses(fit, newdata, weights, cuts)
  nodes <- double(length(tree$n))
  for (depth in depths) {
    # In preorder, a node's ancestor at some depth is the last such before it.
    here <- which(tree$depth == depth)
    below <- which(tree$depth >= depth)
    nodes[here] <- rowsum(by_leaf[below, depth + 1L], findInterval(below, here))
  }
  list(nodes = nodes, root = sum(by_leaf[, length(cuts)]))
}

class_node_losses <- function(fit, newdata, weights) {
  tally <- loss_tally(fit, newdata, weights)
  parent <- fit$tree$parent
  for (level in rev(split(seq_along(parent), fit$tree$depth)[-1L])) {
    sums <- rowsum(tally$counts[level, , drop = FALSE], parent[level])
    tally$counts[as.integer(rownames(sums)), ] <- sums
  }
  nodes <- brier_losses(tally)
  list(nodes = nodes, root = nodes[1L])
}

#' A fit whose tree ends at some depth, good only for predicting
#'
#' @param fit A fit.
#' @param depth Whole number.
#' @noRd
cut_at_depth <- function(fit, depth) {
  tree <- fit$tree
  tree$penalty <- ifelse(is_leaf(tree), 0, ifelse(tree$depth < depth, 2, 1))
  fit$tree <- core(core_prune(tree, lengths(fit$predictors$levels), 1))$tree
  fit
}
