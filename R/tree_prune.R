#' Prune a tree
#'
#' `prune_tree(fit, leaves = 5)` cuts a tree back without refitting, and
#' `pruning_path(fit)` lists the sizes that it can have, with their errors. To
#' let cross-validation choose the size, fit with `prune = "1se"` instead.
#'
#' The path is the sequence of nested trees from weakest-link pruning, which
#' `vignette("pruning-by-hand")` works through. Each has the least loss plus
#' penalty for a range of penalties per leaf.
#'
#' `cp` is the penalty as a share of the root's loss. scikit-learn's `ccp_alpha`
#' is `cp` times the root's impurity, which for squared error is the weighted
#' variance of the response. A branch that saves nothing collapses at any
#' positive `cp`, which the path shows as the smallest positive number.
#'
#' Cross-validation follows rpart: a size is scored at the geometric mean of the
#' penalties that bound it, scaled by the fold's share of the weight, and the
#' standard error is taken over rows.
#'
#' The path of a cross-validated fit also lists the larger trees that were
#' turned down. The fit does not keep them, so `prune_tree()` can only make it
#' smaller, and warns if asked for more.
#' Prediction intervals belong to the size that was chosen, and a tree
#' pruned further has none.
#'
#' `nodes` prunes by hand instead: each of those nodes becomes a leaf. The path
#' is then that of the new tree, without cross-validated errors, which a message
#' says. With equations, its penalties no longer include the charge for terms.
#' Any pruning numbers the nodes afresh.
#'
#' A classifier's loss is its impurity, and its `cv_error` and `test_error` are
#' Brier scores under either criterion.
#'
#' @param fit A fit from [cart_regressor()] or [cart_classifier()].
#' @param newdata A data frame or lazy table of held-out rows, or `NULL`.
#' @param weights Their case weights: a numeric vector, the name of a column, or
#'   `NULL`, as for the [metrics].
#' @param cp A number: collapse the branches whose penalty is at most this.
#' @param leaves A whole number: take the largest tree on the path with at most
#'   this many leaves.
#' @param data A data frame: the training data. Needed only for linear leaves,
#'   to recompute the fitted values.
#' @param nodes A numeric vector of ids from [tree_nodes()], to be made leaves.
#' @return `pruning_path()` returns a data frame with a row for each tree, from
#'   the root alone: the least `cp` that gives it (but no less than the `cp` it
#'   was fitted with), its `leaves`, and `rel_error`, its training loss as a
#'   share of the root's. After cross-validation, `cv_error` and its standard
#'   error `cv_se` are on the same scale. With linear leaves, the root's loss
#'   here is that of its mean.
#'
#'   `loss` and `alpha` are `rel_error` and `cp` in the units of the total loss,
#'   so each tree has the least `loss + alpha * leaves` at its own `alpha`. With
#'   `newdata`, `test_error` is the loss there as a share of the root's, and
#'   `NA` for trees larger than the fit.
#'
#'   `prune_tree()` returns a fit.
#' @seealso [set_split()] and [refit_tree()] for other edits.
#' @examples
#' fit <- cart_regressor(mpg ~ ., mtcars)
#' head(pruning_path(fit))
#' prune_tree(fit, leaves = 3)
#' prune_tree(fit, cp = 0.05)
#' prune_tree(prune_tree(fit, leaves = 5), nodes = 2)
#'
#' odd <- seq(1, 32, by = 2)
#' pruning_path(cart_regressor(mpg ~ ., mtcars[odd, ]), mtcars[-odd, ])
#' @export
pruning_path <- function(fit, newdata = NULL, weights = NULL) {
  fit <- as_current(fit)
  path <- fit$path
  path$leaves <- as.integer(path$leaves)
  path <- c(path, path_amounts(fit))
  if (!is.null(newdata)) {
    weights <- score_weights(
      fit,
      newdata,
      weights,
      match.call(),
      parent.frame()
    )
    path$test_error <- test_errors(fit, newdata, weights)
  }
  list2DF(own_copy(path))
}

#' @rdname pruning_path
#' @export
prune_tree <- function(
  fit,
  cp = NULL,
  leaves = NULL,
  data = NULL,
  nodes = NULL
) {
  fit <- old <- as_current(fit)
  path <- fit$path
  if (is.null(cp) + is.null(leaves) + is.null(nodes) != 2L) {
    abort("argument", "Give `prune_tree()` one of `cp`, `leaves` and `nodes`.")
  }
  if (!is.null(nodes)) {
    return(prune_nodes(fit, nodes, data))
  }
  cp <- wanted_cp(fit, cp, leaves)
  pruned <- core(core_prune(fit$tree, lengths(fit$predictors$levels), cp))
  if (anyDuplicated(pruned$into) == 0L) {
    return(fit)
  }
  fit$tree <- pruned$tree
  size <- match(sum(is_leaf(fit$tree)), path$leaves)
  fit$limits <- "prune_tree"
  fit$validation <- NULL
  if (is.null(path$cv_error)) {
    fit$path <- lapply(path, `[`, seq_len(size))
  }
  # So that update() starts from this size, and not the one first asked for.
  fit$settings$cp <- cp
  if (!is.null(fit$call)) {
    fit$call$cp <- cp
  }
  merge_rows(fit, old, pruned$into, data)
}

#' The penalty that [prune_tree()] is asked for, with a warning if it misleads
#'
#' @inheritParams prune_tree
#' @noRd
wanted_cp <- function(fit, cp, leaves) {
  path <- fit$path
  if (is.null(cp)) {
    leaves <- check_number(leaves, "leaves", 1, whole = TRUE)
    cp <- path$cp[sum(path$leaves <= leaves)]
    asked <- paste("leaves =", format(leaves, scientific = FALSE))
  } else {
    cp <- min(check_number(cp, "cp"), .Machine$double.xmax)
    asked <- paste("cp =", format(cp))
    if (cp > 1 && cp < 1e6 && cp == trunc(cp)) {
      warn(
        "prune",
        "`", asked, "` prunes the tree to one leaf, as any `cp` from 1 does. ",
        "Did you mean `leaves = ", format(cp, scientific = FALSE), "`?"
      )
    }
  }
  has <- sum(is_leaf(fit$tree))
  if (path$leaves[min(sum(path$cp > cp) + 1L, length(path$cp))] > has) {
    idle_folds <- !is.null(fit$call$folds) && is.numeric(fit$settings$shrink)
    warn(
      "prune",
      "This fit keeps only ", format_count(has), " of its leaves, and pruning ",
      "cannot add any. For a larger tree, use ",
      "`prune_tree(update(fit, prune = \"none\"",
      if (idle_folds) ", folds = NULL",
      "), ", asked, ")`."
    )
  }
  cp
}

#' Training scores for a pruned fit that has no training rows
#'
#' @param fit The pruned fit.
#' @noRd
scores_from_losses <- function(fit) {
  if (!criterion_of(fit$settings)$squares) {
    return(list(rmse = NA_real_, rsq = NA_real_))
  }
  tree <- fit$tree
  loss <- sum(tree$loss[is_leaf(tree)])
  list(
    rmse = sqrt(loss / tree$weight[1L]),
    rsq = 1 - fit$path$rel_error[match(sum(is_leaf(tree)), fit$path$leaves)]
  )
}

#' Check that `data` gives the fitted values of a tree with linear leaves
#'
#' @param fit A `cart_regressor`, before pruning.
#' @param data The argument of [prune_tree()].
#' @noRd
check_training_data <- function(fit, data) {
  if (is.null(data)) {
    abort(
      "argument",
      "Pruning a tree with linear leaves needs its training rows as `data`."
    )
  }
  values <- route_frame(fit, new_frame(fit, data, "data"))$value
  fitted <- fit$training$fitted
  if (
    length(values) != length(fitted) ||
      any(abs(values - fitted) > 1e-9 * abs(fitted), na.rm = TRUE)
  ) {
    abort(
      "data",
      "`data` must hold the rows that the tree was fitted on, ",
      "in the same order."
    )
  }
}
