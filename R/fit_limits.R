#' The settings that made leaves of nodes that could have been split
#'
#' @param tree List: the tree as grown.
#' @param cp Number: the penalty that it is pruned at.
#' @param s List of settings.
#' @param divisible Function of some leaves' ids after pruning: could any of
#'   them be split?
#' @noRd
size_limited_by <- function(tree, cp, s, divisible) {
  leaf <- is.na(tree$variable)
  kept <- surviving(tree, cp)
  stopped <- which(leaf & kept & tree$n > 1L & tree$loss > 0)
  deep <- tree$depth[stopped] >= s$max_depth
  small <- !deep & tree$n[stopped] < s$min_samples_split
  others <- cumsum(kept)[stopped[!deep & !small]]
  full <- sum(leaf) >= s$max_leaves
  suspects <- c(
    max_leaves = full,
    min_samples_leaf = !full && s$min_samples_leaf > 1,
    monotone = !full && !is.null(s$monotone)
  )
  other <- length(others) > 0L && any(suspects) && divisible(others)
  applies <- c(
    prune = cp > s$cp,
    cp = cp == s$cp && !all(kept),
    max_depth = any(deep),
    other & suspects["max_leaves"],
    min_samples_split = any(small),
    other & suspects[c("min_samples_leaf", "monotone")]
  )
  names(applies)[applies]
}

#' Whether any predictor varies within one of some leaves
#'
#' @param leaves Integer vector of node ids.
#' @param leaf Integer vector: each row's leaf, or `NA` if it is not used.
#' @param columns List of encoded columns.
#' @noRd
varies_in <- function(leaves, leaf, columns) {
  rows <- which((seq_len(max(leaves)) %in% leaves)[leaf])
  first <- rows[match(leaf[rows], leaf[rows])]
  !is.na(Position(function(x) !identical(x[rows], x[first]), columns))
}
