#' The JSON format of a tree
#'
#' The file that [write_tree()] writes and [read_tree()] reads.
#' This page has all that is needed to predict from it in another language.
#'
#' @section Conventions:
#' The file is one JSON object in UTF-8. `format` is `"cartreg-tree"` and
#' `version` is `3`. Every field below is present, and no other, but optional
#' ones are left out where they have no use. Files of versions 1 and 2 are read
#' too: they have the same layout, with fewer of the optional fields.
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
#' * `as.numeric`, `as.double`, `as.integer`, `as.character`, `difftime`
#' * `factor`, `as.factor`, `ordered`, `cut`, `scale`, `poly`, `c`, `:`, `list`
#'
#' What a term learned from the training rows, such as the mean in
#' `I(x - mean(x))`, is stored as a constant, and its label then shows that.
#'
#' For a fit from `x` and `y`, `response` also has an optional `origin`:
#' `"column"` if the call showed which column `y` was, and otherwise `"vector"`.
#' The optional objects `weights` and `counts` have the `name` and `expression`
#' of the columns that gave those, so that new rows are weighted alike.
#'
#' `inputs` is a table of the columns that expressions compute with, so that new
#' data can be checked. It has `name`, `kind` and `unit` as below, and `levels`
#' if the column was a factor whose codes or order matter.
#'
#' `predictors` is a table:
#'
#' * `name`: its name in rules.
#' * `term`, `part`: the position of its term, and its column in a term that is
#'   a matrix, or else 0.
#' * `kind`: `number`, `category`, `logical`, `ordered`, `date`, `time` or
#'   `duration`.
#' * `levels`: the labels of a category, logical or ordered factor. It is empty
#'   for other kinds, and for a category or ordered factor that the tree does
#'   not use.
#' * `unit`: the zone that a time prints in, or a duration's `secs`, `mins`,
#'   `hours`, `days` or `weeks`. A number, or the response, may have a unit of
#'   measurement, as the units package writes it.
#' * `boxed`: whether R held it in a class such as `integer64`. Only rule code
#'   depends on this.
#' * `column` (optional): the name of its column in a matrix, or `null`.
#' * `has_missing`, `missing_rows` (optional): whether it had missing values in
#'   training, and how many.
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
#' * `n`, `weight`, `loss`: its training rows (with counts, its cases), their
#'   weight and their loss.
#' * `value`: its prediction, after any shrinkage.
#' * `by_hand` (optional): whether its split came from [set_split()].
#' * `held_from` (optional): its rows' own value, where `monotone` or a lack of
#'   events keeps it from that, and otherwise `null`.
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
#' If any term is a step, `equations` also has the optional `set_sizes` and
#' `levels`. Each term in turn takes as many of `levels` as its element of
#' `set_sizes`. One that takes any is a step: its slope is added if the
#' predictor's value is among them, and nothing otherwise, even if it is
#' missing.
#'
#' A [guided tree][cartreg-guided] has `max_terms` among its `settings`, and its
#' `equations` are read in another way. Each row holds the node's own terms, and
#' a row's score is the sum of `intercept` and the terms over every node on its
#' path. A term that takes `levels` is a step, as above. Otherwise its elements
#' of `kinds`, `from` and `to` say what its slope multiplies:
#'
#' | `kinds` | For a value | For a missing one |
#' |---|---|---|
#' | 0 | The value less its `fills`, both held between `from` and `to` | 0 |
#' | 1 | 1 if it is above `from` and at most `to`, and else 0 | 0 |
#' | 2 | 0 | 1 |
#'
#' A `from` of `-Inf` is no limit. Hold the score between the root's `lower` and
#' `upper`. Under squared error it is the prediction, under the other losses of
#' numbers its logarithm, and for two classes the log-odds of the second. With
#' more classes each of `labels` has a score, and a probability in proportion to
#' its exponential: a node's `intercepts` then has a number for each class, and
#' `scores` gives the position of the class that each term adds to. Those
#' probabilities take the place of the leaf's `shares` below, and `training`
#' holds the `accuracy`, `brier` score and any mean `cost`.
#'
#' A fit with an exposure has the optional object `exposure`. Its `name`,
#' `expression` and `unit` are as for the response. A node's `value` is then a
#' rate, which is multiplied by the row's exposure, and its `weight` is its
#' exposure. The array `totals` has each leaf's summed response, and 0 for the
#' other nodes.
#'
#' @section Classes:
#' A classifier has the `criterion` `gini` or `entropy`, the `leaf`
#' `shares`, and these:
#'
#' * `classes`: the response's `levels`; the `labels` of those that occurred, in
#'   the same order; its `kind`, as for a predictor; and whether the class
#'   weights are `balanced`.
#' * `class_nodes`: a table with a row for each node. `shares` has its
#'   probability for each of `labels`, before any priors. `totals` has a leaf's
#'   case weight in each, without class weights, and zeros for the other nodes.
#' * `class_weights`, if some were named: a table of `label` and `weight`.
#' * `class_costs`, with costs: a table of each true class's `label` and the
#'   array `cost`. That has the cost of predicting each `label` in turn, or else
#'   one number: the cost of any wrong prediction, which is 1 for a class that
#'   is not listed.
#' * `class_priors`, with priors: a table of `label` and `prior`.
#' * `class_validation`, after cross-validation: the count of `folds`, and the
#'   `accuracy` and `brier` score, which are `null` once [set_decision()] has
#'   made them untrue. Optional are the mean `cost`, likewise, and, unless the
#'   folds tested each row once, `guessed`: the share of the tested rows in the
#'   largest training class.
#'
#' The probabilities are the leaf's `shares`. With priors, multiply each by its
#' class's `prior`, divide it by the class's weight, and scale them so that they
#' sum to 1. A class's weight is the sum of its `totals` times any class weight;
#' if those are `balanced`, it is 1. Then the first of these that applies gives
#' the class:
#'
#' 1. If `settings` has a `threshold`, it is the `event` if that has a
#'    probability above `threshold` times 1 + 1e-12, and otherwise the other.
#' 2. With costs, it is the first of `labels` whose expected cost is at most the
#'    least times 1 + 1e-12.
#' 3. It is the first whose probability is within 1e-12 of the largest.
#'
#' A node's `value` is the mean position among `labels`, from 0: for two
#' classes, the share of the second. `rmse`, `rsq` and `validation` are `null`.
#'
#' @section How it was fitted:
#' The other fields serve printing, pruning and intervals.
#'
#' * `settings`: the arguments `min_samples_split`, `min_samples_leaf`,
#'   `max_depth`, `max_leaves`, `digits`, `cp`, `prune` (`"auto"` for a tree
#'   that chose its own size), `criterion`, `leaf`, `shrink` (`null` for
#'   `"cv"`), `search` and `time_limit`. Optional are `min_weight_leaf`,
#'   `max_terms`, the `power` or `quantile` of a criterion that has one, and a
#'   classifier's `event` and `threshold`.
#' * `monotone`: `null`, or a table of each constrained predictor's `name` and
#'   `direction`, which speaks of any `event`, or else of the second class.
#' * `training`: `rmse` and `rsq`; the counts of rows `dropped_missing` and
#'   `dropped_zero`; the `limits` that kept the tree small; the `shrink` used;
#'   whether it is `proven` optimal, and whether that search `timed_out`.
#'   Optional are `refitted`, after [refit_tree()], when a node's `n` may be 0;
#'   `imported`, after [as_cart()], when the same holds;
#'   `counted`, which says where counts came from (`"counts"`, a `"table"`,
#'   `"frequency"` weights or the weights of a `"cross-table"`); and `left_out`,
#'   the names of the identifiers that `.` left out.
#' * `path`: a table of `cp`, `leaves` and `rel_error`, as from
#'   [pruning_path()].
#' * `path_errors`: `null`, or a table of `cv_error` and `cv_se` for the same
#'   rows.
#' * `validation`: `null`, or the count of `folds` (1 for one held-out part),
#'   the cross-validated `rmse` and `rsq`, and what intervals need. For losses
#'   other than squared error, unless the folds tested each row once, also
#'   `flat_loss`: the tested rows' mean loss about their own best value.
#'
#' For a prediction interval, find the first element of the array `coverage`
#' that reaches the level, and take those of `multiple` and `below` there. With
#' the leaf's element of `spread`, times the square root of any exposure:
#'
#' * The upper end is the prediction plus `multiple` times the spread.
#' * The lower end is the prediction less `below` times the spread or, if
#'   `relative` is true, less `below` times the prediction.
#' * The ends are infinite if no `coverage` reaches the level, or if the level
#'   is above n / (n + 1), where n is `effective`, the effective number of rows.
#' * Neither end is below `least`.
#'
#' Version 1 has no `below`, `relative`, `least` or `effective`. Its intervals
#' are symmetric, and stop at 0 under the Poisson criterion.
#' @name cartreg-json
NULL
