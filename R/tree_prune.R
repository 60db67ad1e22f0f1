#' Prune a tree, by cost-complexity or by hand
#'
#' `prune_tree(fit, leaves = 5)` cuts a tree back without refitting, and
#' `pruning_path(fit)` lists the sizes that it can have, with their errors. By
#' default a fit has already chosen one of them: see [cart_regressor()].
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
#' standard error is taken over rows. Copies of a row count as one. So do the
#' rows of each of your own `folds`, if the folds' errors differ by more than
#' chance, as those of groups do.
#'
#' The path of a cross-validated fit also lists the larger trees that were
#' turned down. The fit does not keep them, so `prune_tree()` can only make it
#' smaller, and warns if asked for more.
#' Prediction intervals belong to the size that was chosen, and a tree
#' pruned further has none.
#'
#' `nodes` prunes by hand instead: each of those nodes becomes a leaf. The path
#' is then that of the new tree, without cross-validated errors, which a message
#' says. With equations, its `cp` no longer includes the penalty for terms.
#' Any pruning numbers the nodes afresh.
#'
#' `merge = TRUE` joins a classifier's sibling leaves that predict the same
#' class, again and again until none are left. No row's class changes, but the
#' probabilities are pooled. Set any costs or threshold first, since it goes by
#' the classes that they decide. Leaves stay apart if shrinkage would give their
#' parent another class. It counts as pruning by hand, and comes after any `cp`,
#' `leaves` or `nodes`.
#'
#' A classifier's loss is its impurity, and its `cv_error` and `test_error` are
#' Brier scores under either criterion.
#'
#' @param fit A fit from [cart_regressor()] or [cart_classifier()].
#' @param newdata A data frame or lazy table of held-out rows, or `NULL`.
#' @param weights Their case weights: a numeric vector, the name of a column, or
#'   `NULL`, as for the [metrics].
#' @param cp A number from 0 to 1: collapse the branches whose penalty is at
#'   most this.
#' @param leaves A whole number: take the largest tree on the path with at most
#'   this many leaves.
#' @param data A data frame: the training data. Needed only for a guided tree
#'   or leaves with equations, to recompute the fitted values.
#' @param nodes A numeric vector of ids from [tree_nodes()], to be made leaves.
#' @param merge A flag: whether to join sibling leaves of one class.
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
#' fit <- cart_regressor(mag ~ ., quakes)
#' head(pruning_path(fit))
#' prune_tree(fit, leaves = 3)
#' prune_tree(fit, cp = 0.05)
#' prune_tree(prune_tree(fit, leaves = 5), nodes = 2)
#' prune_tree(cart_classifier(Species ~ ., iris, max_depth = 3), merge = TRUE)
#'
#' odd <- seq(1, 32, by = 2)
#' full <- cart_regressor(mpg ~ ., mtcars[odd, ], prune = "none")
#' pruning_path(full, mtcars[-odd, ])
#' @export
pruning_path <- function(fit, newdata = NULL, weights = NULL) {
  fit <- as_current(fit)
  path <- fit$path
  path$leaves <- as.integer(path$leaves)
  path <- c(path, path_amounts(fit))
  if (!is.null(newdata)) {
    weights <- if (!missing(weights)) rlang::enquo(weights)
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
  nodes = NULL,
  merge = FALSE
) {
  fit <- as_current(fit)
  given <- !c(is.null(cp), is.null(leaves), is.null(nodes))
  if (sum(given) > 1L || !any(given, check_flag(merge, "merge"))) {
    abort(
      "argument",
      "Give `prune_tree()` one of `cp`, `leaves` and `nodes`, or ",
      "`merge = TRUE`."
    )
  }
  if (!is.null(nodes)) {
    fit <- prune_nodes(fit, nodes, data)
  } else if (any(given)) {
    fit <- prune_at(fit, wanted_cp(fit, cp, leaves), data)
  }
  if (merge) prune_nodes(fit, one_class_branches(fit), data) else fit
}

prune_at <- function(fit, cp, data) {
  old <- fit
  path <- fit$path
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
    if (fit$settings$prune == "auto") {
      fit$call$prune <- "auto"
    }
  }
  forget_labels(merge_rows(fit, old, pruned$into, data))
}

# The penalty that `prune_tree()` is asked for.
wanted_cp <- function(fit, cp, leaves) {
  path <- fit$path
  if (is.null(cp)) {
    leaves <- check_number(leaves, "leaves", 1, whole = TRUE)
    cp <- path$cp[sum(path$leaves <= leaves)]
    asked <- paste("leaves =", format(leaves, scientific = FALSE))
  } else {
    cp <- check_number(cp, "cp")
    asked <- paste("cp =", format(cp))
    if (cp >= 2 && is.finite(cp)) {
      abort(
        "argument",
        "`cp` is a share of the root's loss, from 0 to 1, not ", format(cp),
        ". To keep a number of leaves, name it: `leaves = ",
        format(ceiling(cp)), "`."
      )
    }
    cp <- min(cp, .Machine$double.xmax)
  }
  has <- sum(is_leaf(fit$tree))
  if (path$leaves[min(sum(path$cp > cp) + 1L, length(path$cp))] > has) {
    warn(
      "prune",
      "This fit keeps only ", format_count(has), " of its leaves, and pruning ",
      "cannot add any. For a larger tree, use ",
      "`prune_tree(update(fit, prune = \"none\"), ", asked, ")`."
    )
  }
  cp
}
