# The sums by node from which the explorer scores any pruning of a tree. Each
# node has those that it would have as a leaf.

explorer_scores <- function(fit) {
  criterion <- criterion_of(fit$settings)
  scores <- if (!is.null(criterion$impurity)) {
    cost <- if (is.null(class_priors(fit))) "Mean" else "Prior-weighted"
    c(
      accuracy = "Accuracy",
      mean = "Brier score",
      cost = if (!is.null(fit$settings$costs)) paste(cost, "cost")
    )
  } else if (criterion$squares) {
    c(root = "RMSE", rsq = "R-squared")
  } else if (is.null(criterion$share)) {
    c(mean = "Mean deviance", explained = "Deviance explained")
  } else {
    loss <- sub(" of the .*", "", criterion$label)
    c(mean = paste("Mean", loss), explained = "Loss explained")
  }
  list(kind = names(scores), label = unname(scores))
}

# `own` is NULL, or the training rows.
training_sums <- function(fit, own) UseMethod("training_sums")

#' @export
training_sums.cart_regressor <- function(fit, own) {
  tree <- fit$tree
  node_sums("Training", tree$n, tree$weight, tree$loss, null_loss(fit))
}

#' @export
training_sums.cart_classifier <- function(fit, own) {
  groups <- if (!is.null(own)) {
    node_groups(fit, own)
  } else if (is_guided(fit$settings) && !is.null(fit$training)) {
    class_groups(read_rows(fit), fit)
  }
  class_node_sums(fit, "Training", fit$tree$n, observed_counts(fit), groups)
}

row_sums <- function(fit, rows, label) UseMethod("row_sums")

#' @export
row_sums.cart_regressor <- function(fit, rows, label) {
  stats <- node_stats(rows, fit, c("n", "w", "wy"))
  sums <- sum_upwards(cbind(stats$n, stats$w, stats$wy), fit$tree)
  means <- sums[, 3L] / sums[, 2L] * stats$unit[["y"]]
  losses <- losses_as_leaves(fit, rows)
  # R-squared is measured about the mean of the rows themselves.
  reference <- if (criterion_of(fit$settings)$squares) {
    sum(node_stats(rows, fit, "loss", rep(means[1L], length(means)))$loss)
  }
  weight <- sums[, 2L] * stats$unit[["w"]]
  c(
    node_sums(
      label,
      sums[, 1L],
      weight,
      losses$nodes,
      reference %||% losses$root
    ),
    list(observed = signif(means, telling_digits(means, 4L)))
  )
}

#' @export
row_sums.cart_classifier <- function(fit, rows, label) {
  stats <- node_stats(rows, fit)
  sums <- sum_upwards(cbind(stats$n, stats$w * stats$unit[["w"]]), fit$tree)
  counts <- sums[, -1L, drop = FALSE]
  class_node_sums(fit, label, sums[, 1L], counts, node_groups(fit, rows))
}

# For a guided tree, the `class_groups()` of every node were it a `leaf`.
node_groups <- function(fit, rows) {
  if (!is_guided(fit$settings)) {
    return(NULL)
  }
  depths <- fit$tree$depth
  parts <- lapply(0:max(depths), function(depth) {
    groups <- class_groups(rows, fit, cut_at_depth(fit, depth))
    at <- which(depths[groups$leaf] >= depth)
    here <- which(depths == depth)
    list(
      leaf = cbind(here[findInterval(groups$leaf[at], here)]),
      w = groups$w[at, , drop = FALSE],
      shares = groups$shares[at, , drop = FALSE]
    )
  })
  do.call(Map, c(list(rbind), parts))
}

node_sums <- function(label, n, weight, loss, reference = NULL) {
  list(
    label = jsonlite::unbox(label),
    n = n,
    weight = if (any(weight != n)) signif(weight, 10L),
    loss = signif(loss, 10L),
    reference = jsonlite::unbox(reference)
  )
}

# `counts` is a matrix of nodes by named classes. A guided tree predicts by row,
# so the loss of a node that has no `groups` is not known.
class_node_sums <- function(fit, label, n, counts, groups) {
  occurs <- counts[1L, ] > 0 | colnames(counts) %in% fit$response$classes
  counts <- counts[, occurs, drop = FALSE]
  whole <- setdiff(seq_along(n), groups$leaf)
  node <- c(whole, groups$leaf)
  tally <- node_tally(
    fit,
    rbind(counts[whole, , drop = FALSE], groups$w[, occurs, drop = FALSE]),
    with_priors(rbind(grown_shares(fit, whole), groups$shares), fit)
  )
  loss <- c(rowsum(brier_losses(tally), node)) / 2
  loss[whole[n[whole] > 0 & is_guided(fit$settings)]] <- NA
  c(
    node_sums(label, n, rowSums(counts), loss),
    list(
      labels = label_text(colnames(counts)),
      cells = tally_cells(fit, tally, node),
      costs = scaled_costs(tally, counts[1L, ])
    )
  )
}

# The groups of a tally, each of which is in some `node`, pooled as far as any
# threshold on the slider treats them alike.
tally_cells <- function(fit, tally, node) {
  event <- event_of(fit)
  passed <- if (is.null(event)) {
    integer(length(node))
  } else {
    stops <- threshold_grid(fit) * (1 + 1e-12)
    findInterval(tally$shares[, event], stops, left.open = TRUE)
  }
  key <- passed + 256 * (tally$predicted + ncol(tally$counts) * node)
  counts <- rowsum(tally$counts, key, reorder = FALSE)
  some <- rowSums(counts) > 0
  at <- which(!duplicated(key))[some]
  list(
    node = node[at] - 1L,
    decided = tally$predicted[at] - 1L,
    passed = if (!is.null(event)) passed[at],
    counts = signif(counts[some, , drop = FALSE], 10L)
  )
}

# What a unit of weight in each cell of the confusion matrix adds to
# `mean_cost()`, given the `totals` of the classes.
scaled_costs <- function(tally, totals) {
  if (is.null(tally$costs)) {
    return(NULL)
  }
  labels <- colnames(tally$counts)
  at <- match(labels, rownames(tally$costs))
  priors <- tally$priors[match(labels, names(tally$priors))]
  scale <- if (is.null(priors)) 1 / sum(totals) else priors / totals
  costs <- unname(tally$costs[at, at, drop = FALSE]) * scale
  # Without rows of a class that has a prior, the cost is not known.
  costs[totals == 0 & is.na(priors %||% NA), ] <- 0
  costs
}
