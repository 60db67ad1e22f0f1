# The arithmetic of the metrics for classes.
#
# All of them are worked out from a tally: groups of rows that were given the
# same prediction, such as a tree's leaves, or else single rows. It is a list of
#   counts      a matrix of groups by named classes: the weight of the rows that
#               are of each
#   predicted   each group's predicted class, as a column of `counts`
#   shares      a matrix like `counts` of the predicted probabilities, or NULL

# `counts` is a matrix of nodes by named classes.
node_tally <- function(fit, counts) {
  shares <- widen(node_shares(fit), colnames(counts))
  list(counts = counts, predicted = likeliest(shares), shares = shares)
}

training_tally <- function(fit) {
  counts <- fit$totals
  colnames(counts) <- fit$response$classes
  node_tally(fit, widen(counts, fit$response$levels))
}

# The tally of single rows, whose classes `y` are codes from 0 among `labels`.
row_tally <- function(
  y,
  weights,
  labels,
  shares,
  predicted = likeliest(shares)
) {
  counts <- matrix(0, length(y), length(labels), dimnames = list(NULL, labels))
  counts[cbind(seq_along(y), y + 1)] <- weights %||% 1
  list(counts = counts, predicted = predicted, shares = shares)
}

# The weight of each actual class, in rows, by predicted class.
tally_confusion <- function(tally) {
  labels <- colnames(tally$counts)
  sums <- rowsum(tally$counts, tally$predicted)
  table <- matrix(0, length(labels), length(labels))
  table[, as.integer(rownames(sums))] <- t(sums)
  dimnames(table) <- list(actual = labels, predicted = labels)
  as.table(table)
}

tally_metrics <- function(tally) {
  confusion <- tally_confusion(tally)
  weight <- sum(confusion)
  scores <- list(
    accuracy = sum(diag(confusion)) / weight,
    balanced_accuracy = balanced_accuracy(confusion),
    brier = NA_real_,
    log_loss = NA_real_,
    auc = NA_real_
  )
  if (!is.null(tally$shares)) {
    least <- .Machine$double.eps
    held <- pmin(pmax(tally$shares, least), 1 - least)
    scores$brier <- sum(brier_losses(tally)) / weight / 2
    scores$log_loss <- -sum(tally$counts * log(held)) / weight
    scores$auc <- pairwise_auc(tally)
  }
  scores
}

# The mean of the classes' sensitivities and of their specificities.
balanced_accuracy <- function(confusion) {
  actual <- rowSums(confusion)
  called <- colSums(confusion)
  right <- diag(confusion)
  if (sum(actual > 0) < 2L) {
    return(NA_real_)
  }
  sensitivity <- right / actual
  specificity <- 1 - (called - right) / (sum(actual) - actual)
  (mean(sensitivity[actual > 0]) + mean(specificity[actual + called > 0])) / 2
}

# The chance that a row has more of its own class's probability than a row of
# another class has, over all pairs of classes that occur. Ties count half.
pairwise_auc <- function(tally) {
  totals <- colSums(tally$counts)
  present <- which(totals > 0)
  if (length(present) < 2L) {
    return(NA_real_)
  }
  mass <- sweep(tally$counts[, present, drop = FALSE], 2L, totals[present], "/")
  against_others <- function(k) {
    p <- tally$shares[, present[k]]
    by_value <- rowsum(mass, match(p, sort(unique(p))))
    others <- rowMeans(by_value[, -k, drop = FALSE])
    sum(by_value[, k] * (cumsum(others) - others / 2))
  }
  # With two classes, either one's probability says it all.
  ranked <- if (length(totals) == 2L) 1L else seq_along(present)
  mean(vapply(ranked, against_others, 0))
}

# The scores that a classifier stores.
headline_class_scores <- function(tally) {
  counts <- tally$counts
  right <- counts[cbind(seq_len(nrow(counts)), tally$predicted)]
  list(
    accuracy = sum(right) / sum(counts),
    brier = sum(brier_losses(tally)) / sum(counts) / 2
  )
}

class_score_text <- function(scores) {
  if (!is.null(scores)) {
    paste0(
      "accuracy ", percent_text(scores$accuracy, 1L), ", Brier score ",
      format_number(zapsmall(c(scores$brier, 1), 12L)[1L])
    )
  }
}

largest_class <- function(fit) {
  likeliest(rbind(colSums(fit$totals) / sum(fit$totals)))
}
