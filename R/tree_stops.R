# Why a tree stops where it does. The core gives each leaf's reason as the name
# of a `Stop` (src/core/tree/tree.h), and this file puts those into words.

# What may stand in `fit$limits`, in the order in which it is printed.
size_limit_names <- c(
  c("prune", "prune_tree", "set_split", "cp", "max_depth", "max_leaves"),
  c("min_samples_split", "min_samples_leaf", "min_weight_leaf", "monotone")
)

as_limits <- function(...) size_limit_names[size_limit_names %in% c(...)]

# The settings that made leaves of nodes that could have been split, given the
# `stops` that the search met and the `cp` that the tree is pruned at.
size_limited_by <- function(stops, cp, s) {
  # Held-out rows, and not these limits, stop a guided search.
  refused <- "refused" %in% stops && !"max_leaves" %in% stops && !is_guided(s)
  applies <- c(
    prune = cp > s$cp,
    cp = cp == s$cp && "pruned" %in% stops,
    min_samples_leaf = refused && s$min_samples_leaf > 1,
    min_weight_leaf = refused && !is.null(s$min_weight_leaf),
    monotone = refused && !is.null(s$monotone)
  )
  as_limits(stops, names(applies)[applies])
}

# Adds the `stops` of a new branch, which are NULL if it was not grown.
regrown_limits <- function(fit, stops) {
  if (is.null(stops)) {
    return(as_limits(fit$limits, "set_split"))
  }
  # The branch was pruned at the penalty of that earlier pruning.
  if (any(c("prune", "prune_tree") %in% fit$limits)) {
    stops <- setdiff(stops, "pruned")
  }
  as_limits(fit$limits, size_limited_by(stops, fit$settings$cp, fit$settings))
}

# The limits that still hold after an edit has changed the tree's shape.
edited_limits <- function(fit) {
  leaves <- sum(is_leaf(fit$tree))
  if (leaves == 1L) {
    return(intersect("prune_tree", fit$limits))
  }
  gone <- setdiff(c("max_depth", "max_leaves"), leaf_stops(fit))
  passed <- if (leaves > fit$settings$max_leaves) "set_split"
  as_limits(setdiff(fit$limits, gone), passed)
}

leaf_stops <- function(fit) {
  core(core_stops(fit$tree, lengths(fit$predictors$levels), fit$settings))
}

# Why a leaf was not split, as the end of a sentence. Without `found`, from
# core_candidates(), it must be a root that no limit named by the user has made.
leaf_reason <- function(fit, node, found = NULL) {
  s <- fit$settings
  setting <- function(name) paste(name, "=", format_number(s[[name]]))
  switch(
    found$stop %||% leaf_stops(fit)[node],
    one_row = "there is only one row",
    constant = paste(
      if (is.null(fit$exposure)) "the response" else "the rate",
      "is constant"
    ),
    exact = "its equation fits its rows exactly",
    max_depth = paste("it is at", setting("max_depth")),
    min_samples_split = paste(
      "it has fewer rows than",
      setting("min_samples_split")
    ),
    if (is.null(found)) {
      unsearched_reason(fit)
    } else if (length(found$chosen) == 0L) {
      "no legal split divides its rows"
    } else {
      unused_reason(fit, found, setting)
    }
  )
}

unsearched_reason <- function(fit) {
  if (length(fit$predictors$name) == 0L) {
    "there are no predictors"
  } else if (is_guided(fit$settings)) {
    "none is clearly better on held-out rows"
  } else if (has_equations(fit$settings) || fit$settings$search != "greedy") {
    "none would lower the error"
  } else if ("min_samples_leaf" %in% fit$limits) {
    paste(
      "none with",
      count_of(fit$settings$min_samples_leaf, "row"),
      "on each side gains more than chance would"
    )
  } else {
    "no predictor varies"
  }
}

# Why a leaf takes none of its legal splits, or "" if nothing explains that.
unused_reason <- function(fit, found, setting) {
  s <- fit$settings
  least <- min(found$left_loss + found$right_loss + found$penalty)
  causes <- c(
    if (any(c("prune", "cp", "prune_tree") %in% fit$limits)) {
      "its branch was pruned"
    },
    if ("set_split" %in% fit$limits) "`set_split()` left it unsplit",
    if (isTRUE(fit$refitted)) "a refit adds no splits",
    if (is.finite(s$max_leaves)) {
      paste("the tree reached", setting("max_leaves"))
    },
    if (
      s$search != "greedy" || least > found$unsplit$loss + found$unsplit$slack
    ) {
      "no split lowers the loss"
    }
  )
  paste(causes, collapse = ", or ")
}
