# How much each node holds, besides its count of rows.

#' The weights of some nodes, or their exposure and summed response
#'
#' @param fit A fit.
#' @param nodes Integer vector of node ids.
#' @return A named list of double vectors, empty if every row has weight 1.
#' @noRd
node_sizes <- function(fit, nodes) {
  tree <- fit$tree
  if (is.null(fit$exposure)) {
    return(if (any(tree$weight != tree$n)) list(weight = tree$weight[nodes]))
  }
  totals <- fit$totals[nodes]
  inner <- !is_leaf(tree)[nodes]
  ends <- branch_ends(tree)[nodes[inner]]
  totals[inner] <- vapply(
    Map(seq, nodes[inner], ends),
    function(branch) {
      sum(fit$totals[branch])
    },
    0
  )
  stats::setNames(
    list(tree$weight[nodes], totals),
    c("exposure", criterion_of(fit$settings)$total)
  )
}

#' The rows and sizes of some nodes, in words
#'
#' @inheritParams node_sizes
#' @return A list of character vectors, each with an element for each node.
#' @noRd
size_text <- function(fit, nodes) {
  sizes <- lapply(node_sizes(fit, nodes), function(size) {
    with_commas(format_number(size, 4L))
  })
  sizes <- c(list(n = format_count(fit$tree$n[nodes])), sizes)
  unname(Map(paste, names(sizes), "=", sizes))
}

#' Add up amounts by node
#'
#' @param x Double vector, or a matrix with a row for each amount.
#' @param node Integer vector: the node of each amount, or `NA` for none.
#' @param tree List: a fit's nodes.
#' @noRd
sum_by_node <- function(x, node, tree) {
  sums <- rowsum(take_rows(x, !is.na(node)), node[!is.na(node)])
  totals <- matrix(0, length(tree$n), ncol(sums))
  totals[as.integer(rownames(sums)), ] <- sums
  if (is.matrix(x)) totals else totals[, 1L]
}
