#' How data is treated
#'
#' What [cart_regressor()], [cart_classifier()] and [predict()] do with each
#' type of column, with gaps and with weights. Errors inherit from the class
#' `cartreg_error`, and warnings from `cartreg_warning`.
#'
#' @section Columns:
#' * **Numbers**, including `Inf`, are ordered values.
#' * **Text, factors and logicals** are categories, matched by label.
#' * **Ordered factors** route every declared level by its rank, and an
#'   undeclared label as missing.
#' * **Dates, times and durations** are ordered values. Dates cut at whole days,
#'   and times at whole seconds where that separates. Other time zones and units
#'   in new data are converted. A lubridate `Duration` is a duration.
#' * **Measurements** from the units package are converted to their training
#'   units. Plain numbers are taken to be in those units.
#' * **`integer64`** (up to 2^53), **`haven_labelled`** and **`I()`** count by
#'   their values. Rule code is right for `integer64` data if the tree was
#'   fitted on that type.
#' * **A matrix**, such as `poly(x, 2)`, gives one predictor for each column.
#' * **Lists, complex numbers and raw bytes** are an error, as is text that is
#'   not valid in its encoding.
#'
#' There is a warning for text that is mostly numbers, for many labels that
#' start with a digit, for a column with nearly a level per row, for levels that
#' differ only in case or outer spaces, and, from 10 rows, for a predictor that
#' holds the response. A regression tree's response must be numbers, logicals or
#' durations, and never infinite. For classes, see [cart_classifier()].
#'
#' @section Missing values and unseen levels:
#' A row with a missing response is dropped, and counted by [print()]. For a
#' predictor, each split tries sending missing values left, sending them right,
#' and parting them from all observed values. There are no surrogate splits,
#' which would make the rules untrue.
#'
#' Where a node saw no missing value, one goes to the larger child. So does a
#' level that the node never saw, except that it passes `is not missing`.
#' "Larger" means more total weight, and the right child when they are equal.
#'
#' A rule names the training levels that would reach its node, as in
#' `shelf = Good` or `shelf in {Bad, Medium}`, even those that no training row
#' took there. It says `not in {...}` only on the larger side, and only if more
#' than six levels pass and at most a third as many fail.
#'
#' @section Weights:
#' A row of weight 2 counts as two rows in every mean and loss, and a row of
#' weight 0 as none. `min_samples_split` and `min_samples_leaf` count rows, and
#' `min_weight_leaf` their weight. Weights cannot be negative or infinite, nor
#' missing in a row with a response.
#'
#' @section Formulas:
#' Terms such as `log(x)` are computed again for new data, and a fit keeps the
#' constants and functions that they name. Interactions are errors, and an
#' `offset()` is an exposure: see [cartreg-losses].
#' A column that a term needs must be in the new data, with the same type: a
#' variable of the same name elsewhere is never used. It is given the training
#' levels, time zone or units first. A term that depends on other rows, such as
#' `I(x - min(x))`, gets a warning.
#'
#' A term sees integers as doubles, and R's printing options do not reach it. So
#' `factor(k)` has one level for `100000L` and `1e5`. A difference of times, as
#' in `as.numeric(b - a)`, keeps the units that R chose for the training rows.
#' `get(name)` stands for the column of that name. Rule code makes the same
#' conversions, except that a function of your own gets numbers as they are
#' stored, and labels made from numbers need `OutDec = "."`.
#'
#' `weights`, `folds` and `subset` are looked for among the columns first, with
#' a warning if another variable of that name differs. A fit keeps copies, so
#' changing a data.table in place never changes it.
#'
#' @section Limits:
#' Up to 2^30 (about a billion) rows, a million predictors and 256 threads. A
#' factor may have as many levels as there are rows, and a tree any depth. Past
#' a limit, or when the system refuses memory, the call ends in an error and R
#' goes on.
#' @name cartreg-data
NULL
