#' How a decision tree chooses its splits
#'
#' Each split minimises the summed loss of the two children, over every
#' predictor and every cut. Rows with `x <= cut` go left. A node is split
#' whenever its responses differ and a legal split exists, even if that gains
#' nothing yet. The one exception is under "Many labels", below.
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
#' @section Categorical predictors:
#' Levels are divided into two sets, and the set with the first label goes left.
#' For squared error, a deviance or two classes the best set is found, however
#' many levels there are. If `min_samples_leaf` or `min_weight_leaf` forbids it
#' in a node with more than 12 levels, the search finds the best legal set or
#' one that gains about 99% as much. In the cases below, the levels are ranked
#' and the ranking is cut like a number, which may miss the best set. In the
#' first two, a node with fewer levels has every set tried.
#'
#' * With three or more classes, a node has more than 12 levels. They are ranked
#'   along the first principal component of their class shares.
#' * With absolute error or a quantile, a node has more than 8 levels. They are
#'   ranked by their own medians or quantiles.
#' * With `leaf = "linear"`, levels are ranked by their mean residuals.
#'
#' @section Many labels:
#' Among hundreds of labels, some set will always seem to tell the response
#' apart. So in a tree that chooses its own size (`prune = "auto"`, with the
#' greedy search), each split of a column with more than 12 labels pays a
#' penalty, and is made only if it gains more than that. A column of noise then
#' loses to real predictors, while a telling one, such as a postcode, still
#' wins. Every other call grows the textbook's tree.
#'
#' If a node's n cases fell at random into its L levels, a value for each level
#' would explain (L - 1) / (n - 1) of their sum of squares, or of their Gini
#' impurity. The penalty is 1.27 times that amount. For entropy and deviances
#' it is that share of Pearson's statistic, and for a quantile it follows from
#' the spread of the responses around it. Uneven weights lower n to an
#' effective number of cases. [explain_split()] shows the penalty.
#'
#' @section Children without events:
#' A Poisson or Tweedie split may leave a child whose responses are all 0. The
#' split is judged by that mean of 0, though the child predicts a little more:
#' see [cartreg-losses].
#'
#' @section Guided trees:
#' This page describes the default, greedy search. `search = "guided"` is not
#' exact: see [cart_regressor()].
#'
#' @section Vector instructions:
#' A fit uses the widest vector instructions that the processor has. Set the
#' environment variable `CARTREG_SIMD` to `"avx2"` or `"portable"` to limit
#' them. That changes the speed, and never the tree.
#'
#' @section Constraints:
#' A split on a `monotone` predictor is legal only if the children's values are
#' in order and within the node's bounds. The middle of the two values then
#' bounds everything below, and each node's value is clipped to its bounds.
#' Missing values have no place in the order. These meanings are scikit-learn's.
#' @concept monotone constraints
#' @name cartreg-splits
NULL
