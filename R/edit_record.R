# What a fit remembers of its edits, and how it tells of them.
#   tree$by_hand   whether each node's split was set by hand; NULL if none was
#   refitted       TRUE if its counts and values come from refit_tree()
#   imported       TRUE if its splits come from as_cart()
#   edited         TRUE if its call no longer makes it

# A fit that is about to be edited, without what will no longer be true of it.
open_edit <- function(fit) {
  fit$settings$cp <- chosen_cp(fit)
  fit$path[c("cv_error", "cv_se")] <- NULL
  fit$validation <- fit$device <- NULL
  fit$edited <- TRUE
  fit
}

# Says what an edit has dropped, and keeps the limits that still hold.
close_edit <- function(new, old) {
  if (!is.null(old$path$cv_error)) {
    rlang::inform(
      paste0(
        "The cross-validated scores",
        if (!is.null(old$validation$intervals)) " and prediction intervals",
        " were of the tree as it was fitted, and are dropped. Check this one ",
        "on held-out rows with `leaf_report()`."
      ),
      class = "cartreg_edit_message"
    )
  }
  if (!identical(new$tree$depth, old$tree$depth)) {
    new$limits <- edited_limits(new)
  }
  forget_labels(new)
}

with_nodes <- function(fit, found) {
  fit$tree <- found$tree
  fit$path <- found[c("cp", "leaves", "rel_error")]
  fit
}

hand_splits <- function(tree) which(tree$by_hand %||% FALSE)

# Whether a tree's splits need not be those that its search would choose.
is_reworked <- function(fit) isTRUE(fit$refitted) || !is.null(fit$tree$by_hand)

# "auto" holds no rows out of a tiny table or of a very large lazy one. Where it
# did, an edit has kept the penalty that it chose as `cp`.
lost_validation <- function(fit) {
  s <- fit$settings
  cross_validates(s) &&
    (s$prune != "auto" || (s$cp > 0 && !is_as_fitted(fit))) &&
    is.null(fit$path$cv_error) &&
    (fit$tree$n[1L] > 1L || isTRUE(fit$refitted))
}

# What a fit's header says of its edits.
edit_lines <- function(fit) {
  count <- length(hand_splits(fit$tree))
  c(
    if (isTRUE(fit$imported)) "Converted from rpart, without surrogate splits",
    if (count > 0L) paste("Edited:", count_of(count, "split"), "set by hand"),
    if (isTRUE(fit$refitted)) {
      "Refitted: counts and values are of the rows given to refit_tree()"
    },
    if (lost_validation(fit)) {
      "Changed since cross-validation, whose scores no longer apply"
    }
  )
}

# The splits that were set by hand above some leaves, listed under their rules.
hand_lines <- function(fit, leaves) {
  nodes <- hand_splits(fit$tree)
  nodes <- nodes[nodes < max(leaves, 0L)]
  if (length(nodes) == 0L) {
    return(NULL)
  }
  steps <- node_conditions(fit, nodes + 1L, merged = FALSE)
  where <- paste(", where", rule_text(fit, nodes, most_levels = 6L))
  text <- paste0(
    "Set by hand at node ", nodes, ": ",
    condition_text(steps, fit$predictors, most_levels = 6L),
    replace(where, nodes == 1L, "")
  )
  unlist(lapply(text, paragraph))
}

# What chose a node's split: "hand", "refit", "rpart" or the search. A greedy
# split that is `beaten` was "kept" below a moved cut, or is of "other" rows.
split_origin <- function(fit, node, beaten) {
  hand <- hand_splits(fit$tree)
  below_hand <- any(hand < node & branch_ends(fit$tree)[hand] >= node)
  if (node %in% hand) {
    "hand"
  } else if (isTRUE(fit$refitted)) {
    "refit"
  } else if (isTRUE(fit$imported) && !below_hand) {
    "rpart"
  } else if (!beaten || fit$settings$search != "greedy") {
    fit$settings$search
  } else if (below_hand) {
    "kept"
  } else {
    "other"
  }
}

# A refit moves no row, so "larger" in what is printed means as it was before.
before_refit <- function(refitted) if (isTRUE(refitted)) " (before the refit)"
