# How much each node holds, besides its count of rows.

# The weights of some nodes, or their exposure and summed response, as a named
# list. It is empty if every row has weight 1.
node_sizes <- function(fit, nodes) {
  tree <- fit$tree
  if (is.null(fit$exposure)) {
    return(if (any(tree$weight != tree$n)) list(weight = tree$weight[nodes]))
  }
  totals <- cbind(fit$totals)
  if (!all(is_leaf(tree)[nodes])) {
    totals <- sum_upwards(totals, tree)
  }
  stats::setNames(
    list(tree$weight[nodes], totals[nodes]),
    c("exposure", criterion_of(fit$settings)$total)
  )
}

# The rows and sizes of some nodes in words, as a list of character vectors.
size_text <- function(fit, nodes) {
  sizes <- lapply(node_sizes(fit, nodes), function(size) {
    with_commas(format_number(size, 4L))
  })
  sizes <- c(list(n = format_count(fit$tree$n[nodes])), sizes)
  unname(Map(paste, names(sizes), "=", sizes))
}

# Adds up a vector, or each column of a matrix, by `node`.
sum_by_node <- function(x, node, tree) {
  nodes <- length(tree$n)
  if (is.matrix(x)) {
    return(matrix(apply(x, 2L, sum_by_node, node, tree), nodes))
  }
  rows <- list(leaf = node, y = x)
  core(core_node_sums(rows, nodes, double(nodes), FALSE, 1L))$wy
}
