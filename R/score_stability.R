#' See how much a tree depends on its sample
#'
#' Grows the tree afresh on bootstrap resamples of `data`, and counts how often
#' each predictor is used, how often it is the root, and how far its importance
#' and its first cut move. A rule whose predictor comes and goes, or whose cut
#' wanders, is one of several that fit about as well. Call [set.seed()] to
#' repeat a result.
#'
#' Each resample draws as many cases as are in use, with replacement and with
#' their weights. Its tree has the fit's settings, but none of its edits. It is
#' pruned at the fit's `cp`, or at the one that cross-validation or
#' [prune_tree()] chose: cross-validating a resample would test rows on their
#' own copies. Those copies also make a resample's tree grow larger, so if the
#' fit chose its size by `prune = "auto"`, no tree keeps more leaves than it
#' did.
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
  require_data(missing(data) || is.null(data), "the rows to resample")
  times <- check_number(times, "times", 1, 1e6, whole = TRUE)
  tail <- (1 - check_between(level, "level", 0:1)) / 2
  weights <- if (!missing(weights)) rlang::enquo(weights)
  rows <- resampled_rows(fit, data, weights)
  fit <- rows$fit
  trees <- resample_trees(fit, rows, times)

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

resampled_rows <- function(fit, data, weights) {
  check_in_memory(data, "data")
  rows <- suppressWarnings(
    read_rows(fit, data, weights, "fit", "data"),
    classes = "cartreg_unseen_level_warning"
  )
  if (!is.null(rows$labels)) {
    check_known_classes(fit, in_use(rows$y, rows$used) + 1)
  }
  rows <- with_all_columns(rows, fit)
  unseen <- unseen_predictors(rows)
  if (length(unseen) > 0L) {
    abort(
      "data",
      "The tree never saw some levels of ", enumerate(unseen), " in `data`. ",
      "Give its training rows, or fit a tree to these first."
    )
  }
  rows
}

# A list like that of tree_traits(), of matrices with a row for each tree.
resample_trees <- function(fit, rows, times) {
  self_sized <- fit$settings$prune == "auto" && !is.null(fit$path$cv_error)
  most <- if (self_sized) sum(is_leaf(fit$tree)) else Inf
  traits <- vector("list", times)
  with_progress("Resampling", stored = FALSE, function(progress) {
    take <- function(k, tree) {
      traits[[k]] <<- tree_traits(with_tree(fit, tree, most))
      if (!is.null(progress)) progress(k / times)
    }
    grow <- if (is.null(rows$counts)) resample_rows else resample_cases
    grow(search_data(fit, rows), rows$used, growing_settings(fit), times, take)
  })
  names <- fit$predictors$name
  lapply(stats::setNames(nm = names(traits[[1L]])), function(trait) {
    values <- unlist(lapply(traits, `[[`, trait))
    matrix(values, times, length(names), TRUE, list(NULL, names))
  })
}

# The resamples share the sorting or bucketing of the columns.
resample_rows <- function(data, used, settings, times, take) {
  rows <- in_use(seq_along(data$response), used)
  n <- length(rows)
  draw <- function() rep.int(rows, tabulate(sample.int(n, n, TRUE), n))
  buckets <- getOption("cartreg.buckets", -1L)
  core_resample(data, settings, times, draw, take, buckets, default_threads())
}

# Each resample is the same rows with other counts. Up to a million cases, they
# are drawn one by one, so that a seed gives what it does on the expanded table.
resample_cases <- function(data, used, settings, times, take) {
  counts <- data$counts * (used %||% TRUE)
  each <- data$weights / pmax(counts, 1)
  n <- sum(counts)
  for (k in seq_len(times)) {
    drawn <- if (n <= 1e6) {
      row <- findInterval(sample.int(n, n, TRUE) - 1, cumsum(counts)) + 1L
      tabulate(row, length(counts))
    } else {
      stats::rmultinom(1L, n, counts)
    }
    data[c("counts", "weights")] <- list(as.double(drawn), each * c(drawn))
    take(k, core_fit(data, settings, NULL, -1L, default_threads(), NULL)$tree)
  }
}

# A fit with another tree, which is pruned to at `most` so many leaves.
with_tree <- function(fit, tree, most) {
  penalties <- tree$penalty[!is_leaf(tree)]
  if (length(penalties) >= most) {
    cp <- sort(penalties, decreasing = TRUE)[most]
    tree <- core(core_prune(tree, lengths(fit$predictors$levels), cp))$tree
  }
  fit$tree <- tree
  fit
}

# How a tree uses each predictor. Of the fit, only the nodes need be true.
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
