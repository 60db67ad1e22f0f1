#' The settings that made leaves of nodes that could have been split
#'
#' @param stops Character vector: the core's reasons for the tree's leaves.
#' @param cp Number: the penalty that it is pruned at.
#' @param s List of settings.
#' @noRd
size_limited_by <- function(stops, cp, s) {
  refused <- "refused" %in% stops && !"max_leaves" %in% stops
  applies <- c(
    prune = cp > s$cp,
    cp = cp == s$cp && "pruned" %in% stops,
    min_samples_leaf = refused && s$min_samples_leaf > 1,
    min_weight_leaf = refused && !is.null(s$min_weight_leaf),
    monotone = refused && !is.null(s$monotone)
  )
  intersect(size_limit_names, c(stops, names(applies)[applies]))
}

size_limit_names <- c(
  c("prune", "prune_tree", "set_split", "cp", "max_depth", "max_leaves"),
  c("min_samples_split", "min_samples_leaf", "min_weight_leaf", "monotone")
)
