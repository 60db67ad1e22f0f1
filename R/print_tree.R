# The indented form of a tree. Nodes are stored in the order that it prints.

# Below this depth a line states its depth, so that the text keeps its room.
deepest_indent <- 12L

# `nodes` are the first nodes of a branch.
tree_lines <- function(fit, nodes, digits = NULL) {
  if (length(nodes) == 0L) {
    return(character())
  }
  tree <- fit$tree
  leaf <- is_leaf(tree)[nodes]
  steps <- condition_text(
    node_conditions(fit, nodes[-1L], merged = FALSE),
    fit$predictors,
    comma = ",\t"
  )
  top <- if (nodes[1L] == 1L) "root" else "branch"
  depth <- tree$depth[nodes] - tree$depth[nodes[1L]]
  deep <- ifelse(depth > deepest_indent, paste0("(depth ", depth, ") "), "")
  heads <- paste0(deep, "[", nodes, "] ", c(top, steps), ":")
  guides <- strrep("| ", pmin(depth, deepest_indent))
  # Only a leaf's equation predicts, so other nodes show their means.
  equations <- has_equations(fit$settings)
  outcomes <- if (equations) {
    as.list(paste("mean", format_alike(tree$value[nodes], digits)))
  } else {
    as.list(leaf_text(fit, nodes, digits))
  }
  outcomes[leaf & equations] <-
    lapply(
      nodes[leaf & equations],
      equation_phrases,
      fit = fit,
      digits = digits
    )
  notes <- paste0(node_notes(fit, nodes, digits), ifelse(leaf, " *", ""))
  lines <- function(head, outcome, note, guide) {
    pieces <- c(strsplit(head, "\t", fixed = TRUE)[[1L]], outcome, note)
    room <- getOption("width", 80L) - nchar(guide)
    paste0(guide, fill_lines(pieces, room, seq_along(pieces) > 1L))
  }
  c(
    unlist(Map(lines, heads, outcomes, notes, guides), use.names = FALSE),
    "* marks a leaf."
  )
}
