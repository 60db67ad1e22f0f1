#' How splits are chosen
#'
#' Each split minimises the summed loss of the two children, over every
#' predictor and every cut. Rows with `x <= cut` go left. A node is split
#' whenever its responses differ and a legal split exists, even if that gains
#' nothing yet.
#'
#' @section Cut points:
#' A cut is the midpoint of the two neighbouring values in the node, rounded to
#' `digits` decimals, or more if needed to stay strictly between them. Negative
#' `digits` round to tens, hundreds and so on. If nothing lies between, or
#' either is infinite, the cut is the lower value. The model stores the number
#' that it prints. So `digits` never changes how the training rows are divided,
#' though it can move a new row that lies near a cut.
#'
#' @section Ties:
#' Gains within rounding error of the best are ties. They go to the earliest
#' column, then the lowest cut, then missing values to the larger child. Levels
#' with equal means rank by their bytes in UTF-8, and with `max_leaves` the
#' first node in preorder is split first. So the tree does not depend on the
#' order of the rows, the locale or the threads, nor on scaling the response or
#' (except for a deviance) shifting it by an amount that keeps its precision.
#'
#' @section Categories:
#' Levels are divided into two sets, and the set with the first label goes left.
#' The search is exact except in these cases, which take the best legal split of
#' the ranked levels:
#'
#' * A node has more than 12 levels, and the best set is forbidden: by
#'   `min_samples_leaf` or `min_weight_leaf`, or because a Poisson or Tweedie
#'   child would hold only zeros.
#' * With three or more classes, a node has more than 12 levels. They are ranked
#'   along the first principal component of their class shares.
#' * With absolute error or a quantile, a node has more than 8 levels. They are
#'   ranked by their own medians or quantiles.
#' * With `leaf = "linear"`, levels are ranked by their mean residuals.
#'
#' @section Guided trees:
#' The above is of the greedy search. `search = "guided"` is not exact, and its
#' tree depends on the order of the rows: see [cart_regressor()].
#'
#' @section Constraints:
#' A split on a `monotone` predictor is legal only if the children's values are
#' in order and within the node's bounds. The middle of the two values then
#' bounds everything below, and each node's value is clipped to its bounds.
#' Missing values have no place in the order. These meanings are scikit-learn's.
#' @name cartreg-splits
NULL
