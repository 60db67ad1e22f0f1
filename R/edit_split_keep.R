# set_split(grow = "keep"): a moved cut above the branches that it had.

has_cut_to_move <- function(fit, node, condition) {
  own <- fit$tree$variable[node]
  if (isTRUE(own != condition$variable)) {
    abort_split(
      "`grow = \"keep\"` moves a cut, but node ",
      node,
      " splits on ",
      enumerate(fit$predictors$name[own]),
      ", not on ",
      enumerate(fit$predictors$name[condition$variable]),
      ". To change its predictor, use `grow = TRUE` or `FALSE`."
    )
  }
  !is.na(own)
}

# `fit` has the new split at `node`, above two leaves, and `tree` is the old
# one, which `rows` have gone down.
keep_branches <- function(fit, tree, node, rows) {
  ends <- branch_ends(tree)
  inside <- rows$leaf > node & rows$leaf <= ends[node] & (rows$used %||% TRUE)
  went_left <- rows$leaf[inside] < tree$right[node]
  goes_left <- row_leaves(fit, rows)[inside] == node + 1L
  tree$by_hand <- tree$by_hand %||% logical(length(tree$n))
  sides <- c("missing_left", "levels_left")
  for (field in c("threshold", "levels", "by_hand", sides)) {
    tree[[field]][node] <- fit$tree[[field]][node]
  }
  # Sets of levels have no order, so each takes the branch of most of its rows.
  if (is.na(tree$threshold[node]) && mean(went_left == goes_left) < 0.5) {
    tree[sides] <- lapply(tree[sides], function(x) replace(x, node, !x[node]))
  }
  fit$tree <- tree
  fit <- reroute(fit, rows)

  below <- (node + 1L):ends[node]
  empty <- below[fit$tree$n[below] == 0L]
  if (length(empty) > 0L) {
    dropped <- union(empty, fit$tree$parent[empty])
    rlang::inform(
      paste0(
        "Dropped ", count_of(length(dropped) / 2, "split"), " below node ",
        node, " that no longer divided any rows."
      ),
      class = "cartreg_edit_message"
    )
    fit$tree <- without_nodes(fit$tree, dropped)
    fit <- reroute(fit, rows)
  }
  name_missing_sides(fit, node:branch_ends(fit$tree)[node])
}

# The tree without some nodes, whose children move up in their place.
without_nodes <- function(tree, dropped) {
  kept <- !seq_along(tree$n) %in% dropped
  above <- tree$parent
  for (i in seq_along(above)[-1L]) {
    if (!kept[above[i]]) {
      above[i] <- above[above[i]]
    }
    tree$depth[i] <- tree$depth[above[i]] + 1L
  }
  tree$parent <- cumsum(kept)[above]
  part <- function(x) if (is.matrix(x)) x[kept, , drop = FALSE] else x[kept]
  tree$linear <- NULL
  tree <- lapply(tree, part)
  # Of a node's two children, the right one comes last.
  tree$right[tree$parent[-1L]] <- seq_along(tree$parent)[-1L]
  tree
}

# Rules are silent on missing values only while those take the larger child.
name_missing_sides <- function(fit, nodes) {
  tree <- fit$tree
  lead <- tree$weight[nodes + 1L] - tree$weight[tree$right[nodes]]
  smaller <- which(ifelse(tree$missing_left[nodes], lead < 0, lead > 0))
  fit$predictors$has_missing[tree$variable[nodes[smaller]]] <- TRUE
  fit
}
