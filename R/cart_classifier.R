#' Fit a classification tree: a decision tree for classes
#'
#' `cart_classifier(y ~ ., data)` fits a tree of if-then rules that predict a
#' class, and chooses its size on held-out rows. Then use [print()], [plot()],
#' [predict()] and [class_metrics()].
#'
#' Each leaf holds the share of each class, and predicts the largest or, with
#' `costs`, the cheapest. `event`, `costs` and `priors` change no split:
#' [set_decision()] describes them, and changes them afterwards.
#' Predictors, missing values, weights and counts are treated as by
#' [cart_regressor()]. The defaults use no random numbers.
#'
#' @section Classes:
#' The response is a factor, text, logicals or whole numbers, in which at most
#' 64 classes occur. A factor keeps the order of its levels. Numbers and
#' logicals are in their own order, and text in that of its bytes, in every
#' locale.
#'
#' * When classes **tie** in a leaf, the first is predicted.
#' * An **unused level** stays among the levels of predictions, with probability
#'   0, and changes nothing else.
#' * Rows with a **missing** class are dropped, and [print()] counts them.
#' * **One class** gives a tree of one leaf.
#' * **Fractions** are an error. Whole numbers that seldom repeat get a warning,
#'   since they are more likely an amount for [cart_regressor()].
#'
#' @section Splits:
#' A node's loss is its weight times its impurity: `1 - sum(p^2)` for
#' `"gini"`, or `-sum(p * log2(p))` for `"entropy"`, where `p` holds its class
#' shares. Each split leaves the least loss over all cut points, and
#' [explain_split()] shows the sums.
#'
#' The best set of a factor's levels is found for two classes, and for more when
#' the node has up to 12 levels. Above that, the levels are ranked along the
#' first principal component of their class shares, and the best cut of that
#' ranking is taken, which need not be the best set.
#'
#' @section Choosing the size:
#' A call chooses its size unless it names one of `prune`, `cp`, `max_depth`,
#' `max_leaves`, `min_samples_split`, `min_samples_leaf`, `min_weight_leaf`,
#' `shrink` and `search`. `prune = "none"` grows the full tree.
#' [cart_regressor()] describes the rules of `prune`, and folds of your own.
#' The folds are stratified: each gets its share of every class. The held-out
#' rows are scored by the Brier score, the squared error of their probabilities.
#'
#' `cp` and the [pruning_path()] measure the same impurity as the splits do, not
#' the count of errors as in rpart. So two leaves may predict one class, with
#' different probabilities.
#'
#' @section Guided search:
#' `search = "guided"` gives a scorecard with a small tree, in which each row
#' has probabilities of its own. They are much more accurate than a plain
#' tree's, and never exactly 0 or 1. [cartreg-guided] says how to read the
#' model, and [cart_regressor()] how it is found. It is fitted by likelihood,
#' and `criterion` only says how [deviance()] and [pruning_path()] score it.
#'
#' @inheritParams cart_regressor
#' @inheritParams set_decision
#' @param y A factor, text, logicals or whole numbers: the class of each row of
#'   `x`.
#' @param formula A formula such as `class ~ .` or `I(price > 100) ~ . - id`.
#' @param class_weights `NULL`, `"balanced"` to give each class the same total
#'   weight, or a named numeric vector such as `c(yes = 5)`, where other classes
#'   have weight 1. They multiply `weights` in the splits, the shares and the
#'   choice of size, so the probabilities are those of the reweighted classes.
#'   [deviance()] and [pruning_path()] count them too, but no score or observed
#'   rate does. To act on unequal errors and keep true probabilities, use
#'   `costs`.
#' @param criterion A string: the impurity, `"gini"` or `"entropy"`.
#' @param monotone For two classes, a named numeric vector such as
#'   `c(debt = 1, age = -1)`. The probability of the `event`, if one is named,
#'   and otherwise of the second class, then never falls as `debt` rises, and
#'   never rises with `age`. It rules out `shrink`.
#' @param shrink A number: each step from a parent's shares to its child's is
#'   divided by `1 + shrink / (the parent's total weight)`. Or `"cv"` to choose
#'   it by cross-validation.
#' @param min_weight_leaf A number: the least total weight in a child, with any
#'   `class_weights`.
#' @param search A string: `"greedy"` or `"guided"`.
#' @param max_terms A whole number, up to 1,000: the most slopes and steps in a
#'   guided tree or, with more than two classes, for each class.
#' @param threads A whole number of threads. It never changes the result.
#' @return An object of classes `cart_classifier` and `cart_tree`. It is a plain
#'   list that [saveRDS()] can store, and holds the training classes but no
#'   predictors. Read it through [predict()][predict.cart_classifier],
#'   [class_metrics()], [tree_rules()] and the like: its elements are not part
#'   of the interface.
#' @concept decision tree
#' @concept CART
#' @concept stratified cross-validation
#' @concept imbalanced classes
#' @concept Gini impurity and entropy
#' @references Breiman, Friedman, Olshen and Stone (1984). *Classification and
#'   Regression Trees*.
#'
#'   Coppersmith, Hong and Hosking (1999). Partitioning nominal attributes in
#'   decision trees. *Data Mining and Knowledge Discovery*.
#' @examples
#' fit <- cart_classifier(Species ~ ., iris)
#' fit
#' predict(fit, iris[c(1, 51, 101), ], type = "prob")
#' confusion_matrix(fit)
#'
#' cart_classifier(Survived ~ ., Titanic, costs = c(Yes = 4, No = 1))
#' cart_classifier(am ~ wt + hp, mtcars, class_weights = "balanced")
#' cart_classifier(Survived ~ ., Titanic, search = "guided")
#' @export
cart_classifier <- function(
  x,
  y,
  ...,
  formula,
  data,
  weights = NULL,
  class_weights = NULL,
  min_samples_split = 2,
  min_samples_leaf = 1,
  min_weight_leaf = 0,
  max_depth = Inf,
  max_leaves = Inf,
  digits = 2,
  cp = 0,
  prune = "auto",
  folds = 10,
  criterion = "gini",
  monotone = NULL,
  shrink = 0,
  threads = getOption("cartreg.threads", 2),
  subset = NULL,
  use_gpu = FALSE,
  counts = NULL,
  event = NULL,
  costs = NULL,
  priors = NULL,
  search = "greedy",
  max_terms = 60
) {
  check_dots(...)
  fit_call("cart_classifier", match.call(), environment())
}
