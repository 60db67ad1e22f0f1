# A fit's headline scores. Its row of `criteria` says which are shown.

# The scores that a fit stores and those that follow from its loss, on the
# training rows or on held-out ones. NULL if it has none.
fit_scores <- function(fit, validated = FALSE) {
  tree <- fit$tree
  leaf <- is_leaf(tree)
  root <- if (is_guided(fit$settings)) null_loss(fit) else tree$loss[1L]
  if (!validated) {
    c(fit$scores, loss_scores(sum(tree$loss[leaf]), root, tree$weight[1L]))
  } else if (!is.null(fit$validation)) {
    error <- fit$path$cv_error[match(sum(leaf), fit$path$leaves)] %||% NA
    weight <- tree$weight[1L]
    constant <- fit$validation$flat_loss
    constant <- if (is.null(constant)) root else constant * weight
    c(fit$validation, loss_scores(error * root, constant, weight))
  }
}

# From the total `loss` of a tree, that of its `root`, and the rows' `weight`.
loss_scores <- function(loss, root, weight) {
  list(
    loss = loss,
    mean_loss = loss / weight,
    explained = if (isTRUE(root > 0 && root < Inf)) {
      1 - loss / root
    } else {
      NA_real_
    }
  )
}

headline_scores <- function(y, estimate, weights, used) {
  pairs <- list(truth = y, estimate = estimate, weights = weights)
  as.list(pair_scores(lapply(pairs, in_use, used))[c("rmse", "rsq")])
}

headline_text <- function(scores) {
  if (!is.null(scores) && !is.na(scores$rmse)) {
    rsq <- sprintf("%.3f", round(scores$rsq, 3L) + 0)
    paste0("RMSE ", format_number(scores$rmse), ", R-squared ", rsq)
  }
}

# A loss in words, with the share of the root's that the tree removes.
loss_score_text <- function(name, loss, explained) {
  if (!is.null(loss) && !is.na(loss)) {
    paste0(
      name, " ", with_commas(format_number(loss, 4L)),
      if (!is.na(explained)) {
        sprintf(" (%.1f%% explained)", round(100 * explained, 1L) + 0)
      }
    )
  }
}
