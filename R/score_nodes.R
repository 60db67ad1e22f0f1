# Cells: one row that stands for all of a leaf's, or for those of one class.
#
# That is all that a loss of sums needs, wherever the rows are. Cells are a list
# of each one's `leaf`, mean `response` and total `weights`, and by node of the
# `counts` of rows and their `losses` about those means.

#' The cells of rows in memory
#'
#' @param fit A fit with constant leaves and a loss of sums.
#' @param rates List from `loss_rows()`.
#' @return `NULL` if the numbers are so extreme that plain sums are not safe.
#' @noRd
leaf_cells <- function(fit, rates) {
  nodes <- length(fit$tree$n)
  if (is_classifier(fit)) {
    size <- nodes * length(fit$response$classes)
    cell <- rates$leaf + nodes * as.integer(rates$response)
    sums <- group_sums(cell, rates, double(size))
    counts <- rowSums(matrix(sums$n, nodes))
    return(if (is_moderate(sums$w)) class_cells(matrix(sums$w, nodes), counts))
  }
  # Not after regrowing, when the values are yet to be found.
  centre <- if (is.null(fit$path)) double(nodes) else fit$tree$value
  sums <- group_sums(rates$leaf, rates, centre)
  ends <- c(sums$lowest, sums$highest)[sums$n > 0]
  if (!is_moderate(c(sums$w, ends, centre))) {
    return(NULL)
  }
  means <- pmin(pmax(leaf_means(sums, centre), sums$lowest), sums$highest)
  losses <- core(core_leaf_losses(
    fit$settings,
    rates$leaf,
    rates$response,
    rates$weights,
    means,
    default_threads()
  ))
  mean_cells(sums$n, sums$w, means, losses)
}

is_moderate <- function(x) all(x == 0 | abs(log10(abs(x))) < 60)

#' Sums over groups of rows, named as in `LeafSums` in the core
#'
#' @param group Integer vector: each row's group.
#' @param rates List of the rows' `response` and `weights`.
#' @param predicted Double vector: a prediction for each group.
#' @param by_row `NULL`, or a double vector with one for each row instead.
#' @noRd
group_sums <- function(group, rates, predicted, by_row = NULL) {
  core(core_leaf_sums(
    group,
    rates$response,
    rates$weights,
    length(predicted),
    by_row %||% predicted,
    !is.null(by_row),
    default_threads()
  ))
}

#' Each leaf's mean response, from whichever sum keeps more of its digits
#'
#' @param sums List from `group_sums()`.
#' @param predicted Double vector: what its residuals are from.
#' @noRd
leaf_means <- function(sums, predicted) {
  shift <- sums$wr / sums$w
  ifelse(abs(shift) < abs(predicted) / 2, predicted + shift, sums$wy / sums$w)
}

#' @param counts,weights,means,losses Double vectors, by node.
#' @noRd
mean_cells <- function(counts, weights, means, losses) {
  leaf <- which(counts > 0)
  list(
    leaf = leaf,
    response = means[leaf],
    weights = weights[leaf],
    counts = counts,
    losses = pmax(losses, 0)
  )
}

#' @param weights A double matrix of nodes by classes.
#' @param counts Double vector, by node.
#' @noRd
class_cells <- function(weights, counts) {
  filled <- which(weights > 0)
  list(
    leaf = row(weights)[filled],
    response = col(weights)[filled] - 1,
    weights = weights[filled],
    counts = counts,
    losses = 0 * counts
  )
}

#' The cells of a fit's own rows, from its nodes
#'
#' @param fit A fit with constant leaves, a loss of sums and no shrinkage.
#' @noRd
stored_cells <- function(fit) {
  tree <- fit$tree
  counts <- as.double(tree$n * is_leaf(tree))
  if (is_classifier(fit)) {
    return(class_cells(with_class_weights(fit$totals, fit), counts))
  }
  held <- which(!is.na(tree$held_from))
  means <- replace(tree$value, held, tree$held_from[held])
  moved <- core(core_leaf_losses(
    fit$settings,
    seq_along(means),
    means,
    tree$weight,
    tree$value,
    1L
  ))
  mean_cells(counts, tree$weight, means, (tree$loss - moved) * is_leaf(tree))
}

#' @param totals A matrix of nodes by classes.
#' @param fit A `cart_classifier`.
#' @noRd
with_class_weights <- function(totals, fit) {
  totals * rep(fit$response$class_weights %||% 1, each = nrow(totals))
}
