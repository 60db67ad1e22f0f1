# Leaves that hold the share of each class.
#
# `tree$shares` is a matrix of nodes by the response's `classes`, and a node's
# `value` is its mean code: for two classes, the share of the second. The core
# needs two columns, so one class has a spare one. Read it with `node_shares()`.

# The model's probabilities: a named column for each class that occurred in
# training.
node_shares <- function(fit, nodes = seq_along(fit$tree$n)) {
  with_priors(grown_shares(fit, nodes), fit)
}

# The same before any priors, as the tree's loss sees them.
grown_shares <- function(fit, nodes = seq_along(fit$tree$n)) {
  classes <- fit$response$classes
  if (
    length(classes) == 0L || !isTRUE(ncol(fit$tree$shares) >= length(classes))
  ) {
    abort_damaged("its classes and shares do not match.")
  }
  shares <- fit$tree$shares[nodes, seq_along(classes), drop = FALSE]
  dimnames(shares) <- list(NULL, classes)
  shares
}

# A named column for each of the response's levels.
level_shares <- function(fit, nodes = seq_along(fit$tree$n)) {
  widen(node_shares(fit), own_copy(fit$response$levels))[nodes, , drop = FALSE]
}

# Gives a matrix a column for each of `labels`, of zeros where it had none.
widen <- function(x, labels) {
  wide <- matrix(0, nrow(x), length(labels), dimnames = list(NULL, labels))
  wide[, match(colnames(x), labels)] <- x
  wide
}

node_classes <- function(fit, nodes = seq_along(fit$tree$n)) {
  class_labels(decide_classes(fit, node_shares(fit))[nodes] - 1L, fit$response)
}

# The probabilities of rows that have a `leaf` and, in a guided tree, a `value`.
row_shares <- function(fit, rows) {
  if (is_guided(fit$settings)) {
    return(with_priors(rows$value, fit))
  }
  node_shares(fit)[rows$leaf, , drop = FALSE]
}

row_level_shares <- function(fit, rows) {
  if (is_guided(fit$settings)) {
    return(widen(row_shares(fit, rows), own_copy(fit$response$levels)))
  }
  level_shares(fit, rows$leaf)
}

row_classes <- function(fit, rows) {
  if (!is_guided(fit$settings)) {
    return(node_classes(fit, rows$leaf))
  }
  class_labels(decide_classes(fit, row_shares(fit, rows)) - 1L, fit$response)
}

# What rows in each `leaf` are predicted: the core's `value`, or in a guided
# classifier a matrix of probabilities, as the tree's loss sees them.
row_values <- function(fit, columns, leaf, value) {
  classes <- fit$response$classes
  if (is.null(classes) || !is_guided(fit$settings)) {
    return(value)
  }
  levels <- lengths(fit$predictors$levels)
  shares <- core(core_probabilities(fit$tree, levels, columns, leaf))
  if (length(classes) == 1L) {
    shares <- matrix(rep(1, length(leaf)))
  }
  `colnames<-`(shares, classes)
}

# The training cases of each class, with their own weights but no others.
observed_counts <- function(fit, nodes = seq_along(fit$tree$n)) {
  counts <- fit$totals
  if (!all(is_leaf(fit$tree)[nodes], na.rm = TRUE)) {
    counts <- sum_upwards(counts, fit$tree)
  }
  dimnames(counts) <- list(NULL, fit$response$classes)
  counts[nodes, , drop = FALSE]
}

# What was observed of the event. A node without rows has no rate.
event_stats <- function(fit, nodes = seq_along(fit$tree$n)) {
  event <- event_of(fit)
  counts <- unname(observed_counts(fit, nodes))
  total <- rowSums(counts)
  rate <- counts[, event] / total
  lift <- rate / (sum(fit$totals[, event]) / sum(fit$totals))
  list(
    events = counts[, event],
    total = total,
    rate = replace(rate, is.nan(rate), NA),
    lift = replace(lift, is.nan(lift), NA)
  )
}

# The column of each row's largest share. The first wins a tie, also one that
# the rounding of weighted sums has blurred.
likeliest <- function(shares) {
  most <- shares[cbind(seq_len(nrow(shares)), max.col(shares, "first"))]
  max.col(shares >= most - 1e-12, "first")
}

share_columns <- function(shares, prefix) {
  columns <- lapply(seq_len(ncol(shares)), function(k) unname(shares[, k]))
  stats::setNames(columns, paste0(prefix, colnames(shares)))
}
