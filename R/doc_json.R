#' The JSON format of a tree
#'
#' The file that [write_tree()] writes and [read_tree()] reads.
#' This page has all that is needed to predict from it in another language.
#'
#' @section Conventions:
#' The file is one JSON object in UTF-8. `format` is `"cartreg-tree"` and
#' `version` is `1` or `2`. Every field below is present, and no other, but
#' those of version 2 are left out where they have no use. A file has the
#' oldest version that holds its fit, and older versions stay readable.
#'
#' A *table* is an object of arrays with one element for each row. Positions
#' count from 1. Numbers are doubles with as many digits as they need to be read
#' back exactly, or the strings `"Inf"`, `"-Inf"` and `"NaN"`. `null` means that
#' there is no value.
#'
#' @section The data:
#' `response` has the response's `name`, its `expression`, and its `unit` if it
#' was a duration. `terms` is a table of each formula term's `label` and
#' `expression`. An expression of `null` means the column of that name or label.
#' Any other is an object of one of these forms:
#'
#' * `{"call": "log", "arguments": [...]}`: a call to an R function. Each
#'   argument is an expression, with a `name` if it has one.
#' * `{"column": "x"}`: a column.
#' * `{"number": [2]}`: a constant vector; likewise `integer`, `string` and
#'   `boolean`.
#'
#' Calls nest at most 40 deep, and only these functions can be called:
#'
#' * `(`, `I`, `+`, `-`, `*`, `/`, `^`, `%%`, `%/%`
#' * `<`, `<=`, `>`, `>=`, `==`, `!=`, `!`, `&`, `|`, `%in%`, `is.na`, `ifelse`
#' * `abs`, `sign`, `sqrt`, `exp`, `expm1`, `log`, `log2`, `log10`, `log1p`
#' * `floor`, `ceiling`, `trunc`, `round`, `signif`, `pmin`, `pmax`
#' * `sin`, `cos`, `tan`, `asin`, `acos`, `atan`, `atan2`, `sinh`, `cosh`,
#'   `tanh`, `asinh`, `acosh`, `atanh`
#' * `as.numeric`, `as.double`, `as.integer`, `as.character` and, in version 2,
#'   `difftime`
#' * `factor`, `as.factor`, `ordered`, `cut`, `scale`, `poly`, `c`, `:`, `list`
#'
#' `inputs` is a table of the columns that expressions compute with, so that new
#' data can be checked. It has `name`, `kind` and `unit` as below, and `levels`
#' if the column was a factor.
#'
#' `predictors` is a table:
#'
#' * `name`: its name in rules.
#' * `term`, `part`: the position of its term, and its column in a term that is
#'   a matrix, or else 0.
#' * `kind`: `number`, `category`, `logical`, `ordered`, `date`, `time` or
#'   `duration`.
#' * `levels`: the labels of a category, logical or ordered factor; otherwise
#'   empty.
#' * `unit`: the zone that a time prints in, or a duration's `secs`, `mins`,
#'   `hours`, `days` or `weeks`. In version 2 a number, or the response, may
#'   have a unit of measurement, as the units package writes it.
#' * `boxed`: whether R held it in a class such as `integer64`. Only rule code
#'   depends on this.
#' * `has_missing`: whether it had gaps in training.
#'
#' A predictor's *value* is a number: days since 1970 for a date, seconds since
#' 1970 in UTC for a time, `unit`s for a duration, and for a label its position
#' in `levels`. A label that is not there is missing if the kind is `ordered`,
#' and otherwise 0. `NaN` is missing.
#'
#' @section The tree:
#' `nodes` is a table in preorder, so a node's left child is the next node.
#'
#' * `parent`, `right`, `depth`: the positions of its parent and right child,
#'   and its depth from 0.
#' * `variable`: the position of the predictor that it splits; `null` in a leaf.
#' * `threshold`, `missing_left`, `levels`, `levels_left`: the split: see below.
#' * `n`, `weight`, `loss`: its training rows, their weight and their loss.
#' * `value`: its prediction, after any shrinkage.
#' * `by_hand` (version 2): whether its split came from [set_split()].
#' * `held_from` (version 2): the value that `monotone` keeps it from, or
#'   `null`.
#' * `gain`, `penalty`: the loss that its split removes, and the `cp` at which
#'   it is pruned, as shares of the root's loss.
#'
#' To predict, start at node 1, and until a leaf is reached take the first of
#' these that applies to the value of `variable`:
#'
#' 1. If it is missing, go left if `missing_left` is true, and otherwise right.
#' 2. If `levels` is empty, go left if it is at most `threshold`.
#' 3. If it is in `levels`, go left if `levels_left` is true.
#' 4. Go left if `levels_left` is false.
#'
#' If `equations` is `null`, the prediction is the leaf's `value`. Otherwise it
#' is a table with a row for each node. Start from `intercept`, and add each of
#' `slopes` times the value of the predictor in `variables`, taken from `fills`
#' if it is missing. Hold the sum between `lower` and `upper`. If it is `NaN`,
#' use the leaf's `value`. `gains` is each term's share of the root's loss.
#'
#' If any term is a step, `equations` also has `set_sizes` and `levels` (version
#' 2). Each term in turn takes as many of `levels` as its element of
#' `set_sizes`. One that takes any is a step: its slope is added if the
#' predictor's value is among them, and nothing otherwise, even if it is
#' missing.
#'
#' A fit with an exposure has the object `exposure` (version 2). Its `name`,
#' `expression` and `unit` are as for the response. A node's `value` is then a
#' rate, which is multiplied by the row's exposure, and its `weight` is its
#' exposure. The array `totals` has each leaf's summed response, and 0 for the
#' other nodes.
#'
#' @section Classes:
#' A classifier (version 2) has the `criterion` `gini` or `entropy`, the `leaf`
#' `shares`, and these:
#'
#' * `classes`: the response's `levels`; the `labels` of those that occurred, in
#'   the same order; its `kind`, as for a predictor; and whether the class
#'   weights are `balanced`.
#' * `class_nodes`: a table with a row for each node. `shares` has its
#'   probability for each of `labels`. `totals` has a leaf's case weight in
#'   each, without class weights, and zeros for the other nodes.
#' * `class_weights`, if some were named: a table of `label` and `weight`.
#' * `class_validation`, after cross-validation: the count of `folds`, and the
#'   `accuracy` and `brier` score. Unless the folds tested each row once, also
#'   `guessed`: the share of the tested rows in the largest training class.
#'
#' The predicted class is the first whose share is within 1e-12 of the leaf's
#' largest. A node's `value` is the mean position among `labels`, from 0: for
#' two classes, the share of the second. `rmse`, `rsq` and `validation` are
#' `null`.
#'
#' @section How it was fitted:
#' The other fields serve printing, pruning and intervals.
#'
#' * `settings`: the arguments `min_samples_split`, `min_samples_leaf`,
#'   `max_depth`, `max_leaves`, `digits`, `cp`, `prune`, `criterion`, `leaf`,
#'   `shrink` (`null` for `"cv"`), `search` and `time_limit`. Version 2 adds
#'   `min_weight_leaf` if it is above 0, and the criteria `gamma`, `tweedie`
#'   with its `power`, and `quantile` with its `quantile`.
#' * `monotone`: `null`, or a table of each constrained predictor's `name` and
#'   `direction`.
#' * `training`: `rmse` and `rsq`; the counts of rows `dropped_missing` and
#'   `dropped_zero`; the `limits` that kept the tree small; the `shrink` used;
#'   whether it is `proven` optimal, and whether that search `timed_out`.
#'   Version 2 adds `refitted` after [refit_tree()], when a node's `n` may be 0.
#' * `path`: a table of `cp`, `leaves` and `rel_error`, as from
#'   [pruning_path()].
#' * `path_errors`: `null`, or a table of `cv_error` and `cv_se` for the same
#'   rows.
#' * `validation`: `null`, or the count of `folds`, the cross-validated `rmse`
#'   and `rsq`, and the arrays `spread`, `coverage` and `multiple`. For losses
#'   other than squared error, unless the folds tested each row once, also
#'   `flat_loss`: the tested rows' mean loss about their own best value.
#'
#' For a prediction interval, find the first `coverage` that reaches the level.
#' The upper end is the prediction plus the leaf's `spread` times that
#' `multiple`, and the lower end is as far below. Version 2 adds to
#' `validation`:
#'
#' * `below`: an array that takes the place of `multiple` for the lower end.
#' * `relative`: if true, `below` multiplies the prediction, not the `spread`.
#' * `least`: the lowest that either end may be.
#' * `effective`: the effective number of rows, n. A level above n / (n + 1)
#'   cannot be relied on.
#'
#' With the Poisson, gamma and Tweedie criteria, the ends always stop at 0. With
#' an exposure, `spread` is multiplied by its square root.
#' @name cartreg-json
NULL
