#' Fit a regression tree: a decision tree for numbers
#'
#' `cart_regressor(y ~ ., data)` fits a tree of if-then rules that predict a
#' number, and chooses its size on held-out rows. Then use [print()], [plot()],
#' [predict()] and [rmse()].
#'
#' The method is CART: every split is the best over all cut points. The defaults
#' use no random numbers. The call may also be `data |> cart_regressor(y ~ .)`
#' or `cart_regressor(x, y)`. [cartreg-data] says how each type of column,
#' missing values and weights are treated, and states the limits on size.
#' [cartreg-splits] says how splits are chosen and ties broken, and
#' [cartreg-options] which arguments do not mix.
#'
#' @section Choosing the size:
#' A call chooses its size unless it names one of `prune`, `cp`, `max_depth`,
#' `max_leaves`, `min_samples_split`, `min_samples_leaf`, `min_weight_leaf`,
#' `shrink` and `search`. A call that names one keeps the tree that it asks for,
#' so `prune = "none"` or `min_samples_split = 2` grows the full tree. Written
#' out, `prune = "auto"` chooses the size within the limits that are named.
#'
#' The size is chosen by cost-complexity pruning and cross-validation. The rows
#' are divided into folds, a tree is grown without each fold in turn, and every
#' size on the [pruning_path()] is scored on the rows held out. Such a fit also
#' gives prediction intervals: see [predict.cart_regressor()].
#'
#' * `"auto"` keeps the smallest tree that is not clearly worse than the best.
#'   It takes the difference between their errors on each row, and "clearly"
#'   means by more than one standard error of that difference. A tree with any
#'   split must also be within 3% of the least error. The folds are fixed by the
#'   data, whatever the seed or the order of the rows.
#' * `"min"` keeps the tree with the least error, and `"1se"` the smallest
#'   within one standard error of that. Their folds are drawn at random, so call
#'   [set.seed()] to repeat a fit.
#'
#' `"auto"` leaves at least 3 rows in a leaf, unless `min_samples_leaf` is
#' named. Above 100,000 rows it holds out only one part, unless `folds` is
#' named. A table of under 20 rows is grown in full, and a lazy table that is
#' too large to fetch gets its best 32 leaves. With no more rows than folds,
#' each row is held out alone.
#'
#' Copies of a row, as from oversampling, are held out together, so that no tree
#' is tested on a row that it has seen. Some tables repeat rows by nature, and
#' their rows are held out separately. This applies when the predictors have few
#' combinations, as in a cross-table, or when the same predictors often occur
#' with different responses. It also applies to a few rows that are far more
#' common than any others, such as the zeros of inactive customers.
#'
#' To validate forward in time, list the folds: each grows a tree on its `train`
#' rows and scores it on its `test` rows. Training sets may overlap or repeat
#' rows, and a row may be tested never or often, but not by a fold that trains
#' on it. Rows are numbered before any `subset`. The final tree is grown on all
#' rows. Errors are scaled to their total weight, and testing a row again does
#' not narrow the standard error. R-squared and the share "explained" are of the
#' tested rows' own spread.
#'
#' @section Counts:
#' `counts` says how many cases each row stands for. The fit is then that of the
#' expanded table, without expanding it: size limits, folds, intervals and
#' resamples all count cases. In contrast `weights` say how much a row matters,
#' and it is still one row. The two may be combined. Counts may add up to
#' 2,147,483,647. Only a guided search takes a copy of a row for each case.
#'
#' Three things mean `counts` without naming it: a `table` of whole numbers as
#' `data`, hardhat's frequency weights, and whole `weights` on a cross-table
#' such as `as.data.frame(Titanic)`. A cross-table's other columns are all
#' labels, and its rows are distinct and fill over half of their combinations.
#'
#' @section Arguments that name columns:
#' With a formula, `weights`, `counts`, `folds`, `subset` and `exposure` are
#' looked for among the columns of `data` first. If a name is also a variable
#' that could be meant, such as an argument of your own function, and the two
#' differ, that is an error. Write `.data$w` for the column and `.env$w` for the
#' variable. A function passes on a column's bare name with `{{ w }}`.
#'
#' @section Shrinkage and linear leaves:
#' `shrink` divides each step from a parent's value to its child's by
#' `1 + shrink / (the parent's total weight)`. With `"cv"`, strengths from 0 to
#' 1,000 rows of average weight are tried at every size, and higher ones for as
#' long as the error falls. The strength with the least error is kept, and
#' `prune` then chooses the size at that strength.
#'
#' `leaf = "linear"` gives a model tree. It fits a short least-squares equation
#' in each leaf, and chooses the splits and size for that equation's error: see
#' [coef.cart_regressor()].
#' `leaf = "additive"` lets factors, logicals and dates into the equations too.
#'
#' @section Guided search:
#' `search = "guided"` gives a model on one page that predicts about as well as
#' a random forest, and needs no tuning. It has terms that all rows share, and a
#' small tree whose nodes add terms of their own: [cartreg-guided] says how to
#' read and use it. It takes squared error, and Poisson, gamma and Tweedie
#' losses with any exposure. See also `vignette("accuracy")`.
#'
#' Boosted trees with the same loss, the teacher, label extra rows that are made
#' by mixing each row with a neighbour. The page is fitted to the real and
#' synthetic rows together, and the teacher is thrown away. Its size and terms
#' are chosen on held-out real rows, so noise gets a nearly empty page. A leaf,
#' and each term below the root, must have enough real rows to support it.
#' The teacher holds out copies of a row together. With `prune = "auto"`, it
#' does the same for the rows that share a label in `folds`.
#'
#' It has at most `max_terms` terms, and 16 leaves unless `max_leaves` is named,
#' which may be up to 256. `leaf = "linear"` allows terms only in numbers.
#' `monotone` is guaranteed: such a predictor is never split on, and all its
#' terms have the right sign. Cuts are round numbers, whatever the `digits`.
#' Within those default sizes the model must also print in 66 lines, so long
#' names of predictors and levels can cost it some terms.
#'
#' Counts, means, scores and limits on size are of the real rows alone.
#' `prune = "auto"` repeats the whole search in each fold, which takes that much
#' longer, and gives held-out scores and prediction intervals. No random numbers
#' are drawn from R, and the order of the rows does not matter.
#'
#' @section Optimal trees:
#' `search = "optimal"` finds the tree of least squared error within
#' `max_depth`, which must be 3 or less, and the two limits on rows. It starts
#' from the greedy tree, so it is never worse. When `time_limit` runs out it
#' returns the best tree found, and [print()] says whether that is proven
#' optimal. With cross-validation the folds share the second half of the time.
#'
#' Every cut of a number is covered, and every subset of up to 12 levels. A
#' factor with more has its levels ranked by mean above the last split, so the
#' tree is not called proven.
#'
#' @param x A data frame, matrix or vector of predictors. An unnamed vector is
#'   called `x`, and unnamed columns `x1`, `x2` and so on.
#' @param y A numeric vector: the response, one value for each row of `x`.
#' @param ... Must be empty. Arguments after it need their full names.
#' @param formula A formula such as `y ~ .`, `y ~ . - id` or `log(y) ~ sqrt(x)`.
#' @param data A data frame holding the formula's variables, a `table` of
#'   counts, or a dbplyr lazy table, which is fitted in its database: see
#'   [cartreg-databases].
#' @param weights A numeric vector of case weights or, with a formula, the name
#'   of a column of `data`, which `.` then leaves out.
#' @param counts A vector of whole numbers or, with a formula, the name of such
#'   a column: how many cases each row stands for.
#' @param min_samples_split A whole number. A node with fewer rows is a leaf.
#' @param min_samples_leaf A whole number: the fewest rows in a child. Both
#'   sizes count rows, or cases with `counts`, and not weight.
#' @param max_depth A whole number or `Inf`. The root has depth 0.
#' @param max_leaves A whole number or `Inf`. If finite, the split that gains
#'   most is made first, until the tree has this many leaves.
#' @param digits A whole number: the decimals kept in a cut point. More are used
#'   where the neighbouring values need them. `-2` cuts at hundreds where that
#'   separates the rows, and else at tens, and so on.
#' @param cp A number. Branches that save no more than `cp` times the root's
#'   loss per added leaf are pruned; 0 prunes nothing.
#' @param prune A string: `"auto"`, `"min"` or `"1se"` to choose the size on
#'   held-out rows, or `"none"`. The default applies only if the call names no
#'   other limit on size: see below.
#' @param folds A whole number of folds, or a vector with one label for each
#'   row, or the name of such a column. Rows that share a label are held out
#'   together. Or a list of `list(train = , test = )` row numbers, or an rsample
#'   `rset`: see below.
#' @param criterion A string: the loss. `"squared_error"` predicts means,
#'   `"absolute_error"` medians and `"quantile"` any quantile. `"poisson"`,
#'   `"gamma"` and `"tweedie"` predict the means of counts, of positive amounts
#'   and of amounts with zeros, by their deviances. See [cartreg-losses].
#' @param monotone A named numeric vector such as `c(area = 1, age = -1)`.
#'   Predictions then never fall as `area` rises, and never rise with `age`.
#' @param leaf A string: `"constant"`, `"linear"` or `"additive"`.
#' @param shrink A number: the strength of the pull towards a node's ancestors.
#'   Or `"cv"` to choose it by cross-validation.
#' @param search A string: `"greedy"`, `"optimal"` or `"guided"`.
#' @param max_terms A whole number, up to 1,000: the most slopes and steps in a
#'   guided tree.
#' @param time_limit A number: the seconds that an optimal search may take.
#' @param threads A whole number of threads. It never changes the result, unless
#'   an optimal search runs out of time.
#' @param subset The rows to fit on, as for [lm()]: a logical vector, in which
#'   `NA` counts as `FALSE`, or row numbers or names. With a formula it may use
#'   columns of `data`, as in `subset = year < 2020`. The fit's training rows,
#'   as in [fitted()] and [explain_split()], are then these rows alone.
#' @param exposure For `"poisson"` and `"tweedie"`: the time or volume over
#'   which each response accumulated. A numeric vector or, with a formula, a
#'   column of `data` or an expression of columns. `offset(log(e))` in the
#'   formula of a Poisson tree means the same. Rules then show rates, and
#'   [predict()] the rate times the exposure.
#' @param min_weight_leaf A number: the least total weight in a child or, with
#'   an exposure, the least exposure times weight.
#' @param power A number above 1 and below 2: the power of `"tweedie"`.
#' @param quantile A number above 0 and below 1: the one that `"quantile"`
#'   predicts.
#' @param use_gpu A flag. `TRUE` grows the same tree on a graphics card, or is
#'   an error if it cannot. See [gpu_devices()].
#'
#' @return An object of classes `cart_regressor` and `cart_tree`. It is a plain
#'   list that [saveRDS()] can store, and holds the training responses but no
#'   predictors. Read it through [predict()], [tree_rules()], [tree_nodes()] and
#'   the like: its elements are not part of the interface.
#' @concept decision tree
#' @concept CART
#' @concept model tree
#' @concept cost-complexity pruning
#' @concept cross-validation
#' @seealso [cart_classifier()] for a response of classes.
#' @references Breiman, Friedman, Olshen and Stone (1984). *Classification and
#'   Regression Trees*.
#'
#'   Agarwal, Tan, Ronen, Singh and Yu (2022). Hierarchical shrinkage: improving
#'   the accuracy and interpretability of tree-based methods. *ICML*.
#' @examples
#' fit <- cart_regressor(Ozone ~ ., airquality)
#' fit
#' predict(fit, airquality[1:3, ], interval = "prediction", level = 0.8)
#'
#' cart_regressor(c(1, 2, 2, 3), c(1, 2, 3, 6))
#' cart_regressor(mpg ~ wt + hp, mtcars, max_depth = 1, leaf = "linear")
#'
#' cart_regressor(Ozone ~ ., airquality, search = "guided")
#' @export
cart_regressor <- function(
  x,
  y,
  ...,
  formula,
  data,
  weights = NULL,
  min_samples_split = 2,
  min_samples_leaf = 1,
  max_depth = Inf,
  max_leaves = Inf,
  digits = 2,
  cp = 0,
  prune = "auto",
  folds = 10,
  criterion = "squared_error",
  monotone = NULL,
  leaf = "constant",
  shrink = 0,
  search = "greedy",
  time_limit = 60,
  threads = getOption("cartreg.threads", 2),
  subset = NULL,
  exposure = NULL,
  min_weight_leaf = 0,
  power = 1.5,
  quantile = 0.5,
  use_gpu = FALSE,
  counts = NULL,
  max_terms = 60
) {
  check_dots(...)
  fit_call("cart_regressor", match.call(), environment())
}
