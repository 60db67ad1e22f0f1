#' See how much a tree depends on its sample
#'
#' Grows the tree afresh on bootstrap resamples of `data`, and counts how often
#' each predictor is used, how often it is the root, and how far its importance
#' and its first cut move. A rule whose predictor comes and goes, or whose cut
#' wanders, is one of several that fit about as well. Call [set.seed()] to
#' repeat a result.
#'
#' Each resample draws as many rows as are in use, with replacement and with
#' their weights. Its tree has the fit's settings, but none of its edits. It is
#' pruned at the fit's `cp`, or at the one that cross-validation or
#' [prune_tree()] chose: cross-validating a resample would test rows on their
#' own copies. Those copies also make a resample's tree somewhat larger than the
#' fit. The columns are sorted or bucketed once, for all the trees.
#'
#' @param fit A fit from [cart_regressor()] or [cart_classifier()].
#' @param data A data frame: the training rows, or others with no new levels.
#' @param times A whole number of resamples.
#' @param weights A numeric vector of case weights, the name of a column of
#'   `data`, or `NULL`, as for [refit_tree()].
#' @param level A number between 0 and 1: the share of the trees that each range
#'   holds.
#' @return A data frame with a row for each predictor, the most important first,
#'   which `plot()` draws:
#'   * `variable`;
#'   * `used` and `root`: the shares of the trees that use it, in a split or an
#'     equation, and that split on it first;
#'   * `importance`, the mean of its [variable_importance()], and the range from
#'     `importance_lwr` to `importance_upr`;
#'   * `cut`, the median of its cut nearest the root, and the range from
#'     `cut_lwr` to `cut_upr`, over the trees that cut it. The units are those
#'     of `threshold` in [tree_nodes()], and a category has `NA`.
#' @examples
#' fit <- cart_regressor(mpg ~ wt + hp + disp + qsec, mtcars, max_depth = 2)
#' set.seed(1)
#' tree_stability(fit, mtcars, times = 50)
#' @export
tree_stability <- function(
  fit,
  data,
  times = 100,
  weights = NULL,
  level = 0.9
) {
  fit <- as_current(fit)
  require_data(missing(data), "the rows to resample")
  times <- check_number(times, "times", 1, 1e6, whole = TRUE)
  tail <- (1 - check_between(level, "level", 0:1)) / 2
  frame <- new_frame(fit, data, "data")
  weights <- stated_weights(fit, data, weights, match.call(), parent.frame())
  trees <- resample_trees(fit, frame, weights, times)

  spread <- function(x, share) {
    by_column <- function(j) {
      stats::quantile(x[, j], share, na.rm = TRUE, names = FALSE, type = 1L)
    }
    vapply(seq_len(ncol(x)), by_column, 0)
  }
  columns <- list(
    variable = fit$predictors$name,
    used = colMeans(trees$used),
    root = colMeans(trees$root),
    importance = colMeans(trees$importance),
    importance_lwr = spread(trees$importance, tail),
    importance_upr = spread(trees$importance, 1 - tail),
    cut = spread(trees$cut, 0.5),
    cut_lwr = spread(trees$cut, tail),
    cut_upr = spread(trees$cut, 1 - tail)
  )
  rank <- order(-columns$importance)
  structure(
    list2DF(lapply(columns, function(x) unname(x)[rank])),
    resamples = trees[c("importance", "cut")],
    level = level,
    predictors = fit$predictors,
    class = c("cartreg_stability", "data.frame")
  )
}

#' @param frame List from `as_frame()`.
#' @param weights Result of `stated_weights()`.
#' @inheritParams tree_stability
#' @return A list like that of `tree_traits()`, of matrices with a row for each
#'   tree.
#' @noRd
resample_trees <- function(fit, frame, weights, times) {
  names <- fit$predictors$name
  columns <- encode_frame(fit, frame, seq_along(names), quiet = TRUE)
  leaf <- route_columns(fit, columns, frame$rows, values = FALSE)$leaf
  rates <- loss_rows(fit, given_rows(fit, frame, leaf, weights))
  refuse_unseen(fit, lapply(columns, in_use, rates$used))
  rows <- in_use(seq_len(frame$rows), rates$used)
  draw <- function() {
    n <- length(rows)
    rep.int(rows, tabulate(sample.int(n, n, replace = TRUE), n))
  }
  traits <- vector("list", times)
  with_progress("Resampling", stored = FALSE, function(progress) {
    take <- function(k, tree) {
      fit$tree <- tree
      traits[[k]] <<- tree_traits(fit)
      if (!is.null(progress)) progress(k / times)
    }
    core_resample(
      search_data(fit, columns, rates),
      growing_settings(fit),
      times,
      draw,
      take,
      getOption("cartreg.buckets", -1L),
      default_threads()
    )
  })
  lapply(stats::setNames(nm = names(traits[[1L]])), function(trait) {
    values <- unlist(lapply(traits, `[[`, trait))
    matrix(values, times, length(names), TRUE, list(NULL, names))
  })
}

#' @param fit A fit.
#' @param columns List of all its encoded predictors.
#' @noRd
refuse_unseen <- function(fit, columns) {
  labelled <- which(fit$predictors$kind %in% labelled_kinds)
  unseen <- Filter(function(j) 0 %in% columns[[j]], labelled)
  if (length(unseen) > 0L) {
    abort(
      "data",
      "The tree never saw some levels of ",
      enumerate(fit$predictors$name[unseen]), " in `data`. Give its training ",
      "rows, or fit a tree to these first."
    )
  }
}

#' How a tree uses each predictor
#'
#' @param fit A fit, of which only the nodes need be true.
#' @return A list of vectors by predictor: `used`, `root`, `importance` and
#'   `cut`.
#' @noRd
tree_traits <- function(fit) {
  tree <- fit$tree
  every <- seq_along(fit$predictors$name)
  importance <- variable_importance(fit)
  cuts <- which(is.finite(tree$threshold))
  cuts <- cuts[order(tree$depth[cuts], -tree$gain[cuts])]
  list(
    used = every %in% used_predictors(fit),
    root = every %in% tree$variable[1L],
    importance = importance$importance[
      match(fit$predictors$name, importance$variable)
    ],
    cut = tree$threshold[cuts][match(every, tree$variable[cuts])]
  )
}
