# The columns that pruning_path() works out from a fit's stored path.

# The loss of one value for all the training rows. The root's own is less if it
# has terms.
null_loss <- function(fit) {
  share <- if (has_equations(fit$settings)) fit$path$rel_error[1L] else 1
  fit$tree$loss[1L] / share
}

# The path's errors and penalties in the units of the loss.
path_amounts <- function(fit) {
  path <- fit$path
  unit <- null_loss(fit)
  scaled <- function(share) ifelse(share == 0, 0, share * unit)
  list(loss = scaled(path$rel_error), alpha = scaled(path$cp))
}

# The loss of each tree on the path, as a share of that of the root's value.
test_errors <- function(fit, newdata, weights) {
  tree <- fit$tree
  losses <- losses_as_leaves(fit, read_rows(fit, newdata, weights, "loss"))
  loss <- losses$nodes
  splits <- which(!is_leaf(tree))
  splits <- splits[order(tree$penalty[splits])]
  gains <- loss[splits] - loss[splits + 1L] - loss[tree$right[splits]]
  by_size <- rev(cumsum(c(sum(loss[is_leaf(tree)]), gains)))
  by_size[fit$path$leaves] / if (isTRUE(losses$root > 0)) losses$root else 1
}

# The loss of some rows in each of the `nodes`, were it a leaf, and about the
# value of the `root`.
losses_as_leaves <- function(fit, rows) UseMethod("losses_as_leaves")

#' @export
losses_as_leaves.cart_regressor <- function(fit, rows) {
  tree <- fit$tree
  nodes <- double(length(tree$n))
  for (depth in 0:max(tree$depth)) {
    # In preorder, a node's ancestor at some depth is the last such before it.
    here <- which(tree$depth == depth)
    below <- which(tree$depth >= depth)
    ancestor <- here[findInterval(below, here)]
    about <- if (has_equations(fit$settings)) {
      cut_at_depth(fit, depth)
    } else {
      replace(tree$value, below, tree$value[ancestor])
    }
    by_leaf <- node_stats(rows, fit, "loss", about)$loss
    nodes[here] <- rowsum(by_leaf[below], ancestor)
  }
  root <- if (has_equations(fit$settings)) root_loss(fit, rows) else nodes[1L]
  list(nodes = nodes, root = root)
}

#' @export
losses_as_leaves.cart_classifier <- function(fit, rows) {
  tree <- fit$tree
  tally <- loss_tally(fit, rows)
  counts <- sum_upwards(
    sum_by_node(tally$counts, as.integer(tally$leaf), tree),
    tree
  )
  colnames(counts) <- colnames(tally$counts)
  constant <- brier_losses(node_tally(fit, counts, grown_shares(fit)))
  if (!is_guided(fit$settings)) {
    return(list(nodes = constant, root = constant[1L]))
  }
  nodes <- constant
  for (depth in 0:max(tree$depth)) {
    tally <- loss_tally(fit, rows, cut_at_depth(fit, depth))
    here <- which(tree$depth == depth)
    nodes[here] <- on_paths(tree, here, tally$leaf) %*% brier_losses(tally)
  }
  list(nodes = nodes, root = constant[1L])
}

# A fit whose tree ends at some depth, good only for predicting.
cut_at_depth <- function(fit, depth) {
  tree <- fit$tree
  tree$penalty <- ifelse(is_leaf(tree), 0, ifelse(tree$depth < depth, 2, 1))
  fit$tree <- core(core_prune(tree, lengths(fit$predictors$levels), 1))$tree
  fit
}
