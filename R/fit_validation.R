# Scores the rows that cross-validation held out.
#
# A fit's `validation` has the number of `folds`, the same scores as its
# `scores` and, for numbers, `intervals` (see fit_calibration.R). Unless each
# case was tested once, it also says how the tested rows fare without a tree:
#   flat_loss   their mean loss about their own best value, unless R-squared
#               tells that
#   guessed     their share in the largest training class

# `held_out` has each test's prediction: a vector, or a matrix of class shares.
validation_of <- function(fit, folds, held_out) {
  if (is.null(folds)) {
    return(NULL)
  }
  rows <- lapply(fit$training, `[`, folds$row)
  rows$counts <- if (!is.null(rows$counts)) folds$cases
  repeats <- !is.null(folds$train) && any(folds$together > 1)
  once_each <- !repeats && sum(folds$cases) == fit$tree$n[1L]
  scores <- score_held_out(fit, rows, folds, held_out)
  baseline <- if (!once_each) score_without_tree(fit, rows)
  append(c(list(folds = max(folds$fold)), scores), baseline, after = 3L)
}

score_held_out <- function(fit, rows, folds, held_out) {
  UseMethod("score_held_out")
}

# Scores count a case each time it is tested, and intervals only the first time.
#' @export
score_held_out.cart_regressor <- function(fit, rows, folds, held_out) {
  rows$held_out <- product(held_out, rows$exposure)
  weights <- case_weights(rows)
  scores <- headline_scores(rows$response, rows$held_out, weights, NULL)
  rows$group <- folds[["group"]]
  if (!is.null(folds$train)) {
    rows <- lapply(rows, `[`, !duplicated(folds$row))
  }
  if (!is.null(rows$group)) {
    rows$group <- match(rows$group, unique(rows$group))
  }
  c(scores, list(intervals = calibrate_intervals(fit$tree, rows)))
}

#' @export
score_held_out.cart_classifier <- function(fit, rows, folds, held_out) {
  classes <- fit$response$classes
  shares <- held_out[, seq_along(classes), drop = FALSE]
  settings <- fit$settings
  if (is.character(settings$class_weights) || !is.null(settings$priors)) {
    shares <- with_priors(balance_by_fold(shares, fit, folds), fit)
  }
  colnames(shares) <- classes
  predicted <- decide_classes(fit, shares)
  weights <- case_weights(rows)
  tally <- row_tally(rows$response, weights, classes, shares, predicted)
  headline_class_scores(with_event_and_costs(tally, fit))
}

# Balanced classes tie exactly at the root, but a fold's training rows are never
# quite in balance, and the slightest excess would decide its class. So shares
# are corrected to the weights that balance the fold's own training rows. Priors
# need the same, as each fold's tree has its own sample to be corrected from.
balance_by_fold <- function(shares, fit, folds) {
  rows <- fit$training
  size <- c(max(folds$fold), ncol(shares))
  totals <- function(fold, row, cases) {
    weights <- cases * (rows$weights[row] %||% rep(1, length(row)))
    count_classes(fold, rows$response[row], weights, size)
  }
  whole <- rep(colSums(fit$totals), each = size[1L])
  trained <- if (is.null(folds$train)) {
    whole - totals(folds$fold, folds$row, folds$cases)
  } else {
    row <- unlist(folds$train)
    fold <- rep(seq_len(size[1L]), lengths(folds$train))
    totals(fold, row, rows$counts[row] %||% 1)
  }
  factor <- ifelse(trained > 0, whole / trained, 1)
  shares <- shares * factor[folds$fold, , drop = FALSE]
  shares / rowSums(shares)
}

score_without_tree <- function(fit, rows) UseMethod("score_without_tree")

#' @export
score_without_tree.cart_regressor <- function(fit, rows) {
  if (criterion_of(fit$settings)$squares) {
    return(NULL)
  }
  rows <- weigh_rows(rows, fit$response)
  settings <- replace(fit$settings, c("prune", "shrink"), list("none", 0))
  data <- rows_data(fit, NULL, rows)
  root <- core(core_fit(data, settings, NULL, -1L, 1L, NULL))$tree
  list(flat_loss = root$loss / root$weight)
}

#' @export
score_without_tree.cart_classifier <- function(fit, rows) {
  right <- rows$response == largest_class(fit) - 1
  weights <- case_weights(rows) %||% rep(1, length(right))
  list(guessed = stats::weighted.mean(right, weights))
}
