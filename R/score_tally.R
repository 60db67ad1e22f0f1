# The arithmetic of the metrics for classes.
#
# All of them are worked out from a tally: groups of rows that were given the
# same prediction, such as a tree's leaves, or else single rows. It is a list of
#   counts      a matrix of groups by named classes: the weight of the rows that
#               are of each
#   predicted   each group's predicted class, as a column of `counts`
#   shares      a matrix like `counts` of the predicted probabilities, or NULL
#   event       the name of the event, if there are two classes
#   costs       a named matrix of truth by prediction, or NULL
#   priors      the named shares of the classes in the mean cost, or NULL

# `counts` is a matrix of nodes, or other groups, by named classes.
node_tally <- function(fit, counts, shares = node_shares(fit)) {
  shares <- widen(shares, colnames(counts))
  predicted <- decide_classes(fit, shares)
  with_event_and_costs(
    list(counts = counts, predicted = predicted, shares = shares),
    fit
  )
}

with_event_and_costs <- function(tally, fit) {
  event <- event_of(fit)
  tally$event <- if (!is.null(event)) fit$response$classes[event]
  tally$costs <- fit_costs(fit)
  tally$priors <- class_priors(fit)
  tally
}

# NULL for a guided tree that holds no rows.
training_tally <- function(fit) {
  if (!is_guided(fit$settings)) {
    counts <- `colnames<-`(fit$totals, fit$response$classes)
    return(node_tally(fit, widen(counts, fit$response$levels)))
  }
  if (!is.null(fit$training)) rows_tally(fit, read_rows(fit))
}

rows_tally <- function(fit, rows) {
  groups <- class_groups(rows, fit)
  counts <- widen(groups$w, union(fit$response$levels, colnames(groups$w)))
  node_tally(fit, counts, with_priors(groups$shares, fit))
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
  event <- if (!is.null(tally$event)) match(tally$event, colnames(confusion))
  rates <- class_rates(confusion)
  overall <- vapply(rates, mean, 0, na.rm = TRUE)
  varies <- sum(rowSums(confusion) > 0) > 1L
  scores <- c(
    accuracy = sum(diag(confusion)) / weight,
    balanced_accuracy = if (varies) mean(overall[1:2]) else NA,
    brier = NA,
    log_loss = NA,
    auc = NA,
    if (is.null(event)) overall else vapply(rates, `[[`, 0, event),
    ks = NA,
    mean_cost = mean_cost(tally) %||% NA
  )
  if (!is.null(tally$shares)) {
    least <- .Machine$double.eps
    held <- pmin(pmax(tally$shares, least), 1 - least)
    scores[["brier"]] <- sum(brier_losses(tally)) / weight / 2
    scores[["log_loss"]] <- -sum(tally$counts * log(held)) / weight
    scores[["auc"]] <- pairwise_auc(tally)
    if (varies && isTRUE(rowSums(confusion)[event] > 0)) {
      curve <- roc_curve(event, tally)
      scores[["ks"]] <- max(abs(curve$y - curve$x))
    }
  }
  as.list(replace(scores, is.na(scores), NA_real_))
}

# Each class's rates against the rest, which are NaN or NA where they would
# divide by 0, and for a class that neither occurs nor is predicted.
class_rates <- function(confusion) {
  actual <- rowSums(confusion)
  called <- colSums(confusion)
  right <- diag(confusion)
  others <- vapply(seq_along(actual), function(k) sum(actual[-k]), 0)
  specificity <- 1 - (called - right) / others
  unused <- actual + called == 0 & length(actual) > 2L
  list(
    sensitivity = right / actual,
    specificity = replace(specificity, unused, NA),
    precision = right / called,
    f1 = ifelse(
      actual > 0 & called > 0,
      2 * right / (actual + called),
      NA_real_
    )
  )
}

# NULL without costs, and NA if some rows have a class that they do not name.
# Priors weigh each class's own mean cost, so every class must have rows.
mean_cost <- function(tally) {
  if (is.null(tally$costs)) {
    return(NULL)
  }
  confusion <- tally_confusion(tally)
  at <- match(colnames(confusion), rownames(tally$costs))
  paid <- ifelse(confusion > 0, confusion * unname(tally$costs[at, at]), 0)
  if (is.null(tally$priors) || anyNA(paid)) {
    return(sum(paid) / sum(confusion))
  }
  by_class <- rowSums(paid) / rowSums(confusion)
  sum(tally$priors * by_class[match(names(tally$priors), colnames(confusion))])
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

# One class's ROC curve. Returns a list of the false and true positive rates at
# each threshold, as `x` and `y`, the `area` under them, and the tree's `own`
# two rates.
roc_curve <- function(class, tally) {
  counts <- tally$counts
  mass <- cbind(rowSums(counts[, -class, drop = FALSE]), counts[, class])
  mass <- sweep(mass, 2L, colSums(mass), "/")
  some <- rowSums(mass) > 0
  share <- tally$shares[some, class]
  rank <- match(share, sort(unique(share), decreasing = TRUE))
  steps <- unname(rowsum(mass[some, , drop = FALSE], rank))
  y <- cumsum(steps[, 2L])
  list(
    x = c(0, cumsum(steps[, 1L])),
    y = c(0, y),
    area = sum(steps[, 1L] * (y - steps[, 2L] / 2)),
    own = colSums(mass[tally$predicted == class, , drop = FALSE])
  )
}

# The scores that a classifier stores.
headline_class_scores <- function(tally) {
  if (is.null(tally)) {
    return(list(accuracy = NA_real_, brier = NA_real_, cost = NA_real_))
  }
  counts <- tally$counts
  right <- counts[cbind(seq_len(nrow(counts)), tally$predicted)]
  scores <- list(
    accuracy = sum(right) / sum(counts),
    brier = sum(brier_losses(tally)) / sum(counts) / 2
  )
  scores$cost <- mean_cost(tally)
  scores
}

# NULL if no score is known. `scores` also hold any `priors`.
class_score_text <- function(scores) {
  has <- function(name) isTRUE(!is.na(scores[[name]]))
  parts <- c(
    if (has("cost")) {
      cost_text(scores$cost, scores[["priors"]])
    },
    if (has("accuracy")) paste("accuracy", percent_text(scores$accuracy, 1L)),
    if (has("brier")) {
      paste("Brier score", format_number(zapsmall(c(scores$brier, 1), 12L)[1L]))
    }
  )
  if (length(parts) > 0L) toString(parts)
}

cost_text <- function(cost, priors) {
  paste(
    if (is.null(priors)) "mean cost" else "prior-weighted cost",
    with_commas(format_number(cost))
  )
}

largest_class <- function(fit) {
  likeliest(rbind(colSums(fit$totals) / sum(fit$totals)))
}
