#' Categorical predictors, missing values and other kinds of data
#'
#' What [cart_regressor()], [cart_classifier()] and [predict()] do with each
#' type of column, with missing values and with weights. Errors inherit from the
#' class `cartreg_error`, and warnings from `cartreg_warning`.
#'
#' @section Columns:
#' * **Numbers**, including `Inf`, are ordered values.
#' * **Text, factors and logicals** are categorical, and are matched by label.
#'   They need no dummy variables or one-hot encoding.
#' * **Ordered factors** are cut like numbers, in the order of their levels. A
#'   label that is not one of those levels is treated as missing.
#' * **Dates, times and durations** are ordered values. Dates cut at whole days,
#'   and times at whole seconds where that separates. Other time zones and units
#'   in new data are converted. A lubridate `Duration` is a duration.
#' * **Measurements** from the units package are converted to their training
#'   units. Plain numbers are taken to be in those units.
#' * **`integer64`** (up to 2^53), **`haven_labelled`** and **`I()`** count by
#'   their values.
#' * **A matrix**, such as `poly(x, 2)`, gives one predictor for each column.
#' * **Lists, complex numbers and raw bytes** are an error, as is text that is
#'   not valid in its encoding.
#'
#' A column of numbers that was read as text is an error. That happens when it
#' has a marker such as `"?"`, or a format such as `"12%"`, `"5 kg"` or
#' `"$1,200"`. A header that is repeated among the rows is an error too. Labels
#' that differ only in case, spaces, a final period or Unicode form stay
#' separate levels, with a warning. To use text as it is, make it a factor. Time
#' series must cover the same times.
#'
#' @section Identifiers:
#' `.` in a formula, and a table of several columns given as `x`, leave out
#' identifiers, and [print()] names them. An identifier has at least 10
#' different values, and more than 8 for every 10 rows. It is either:
#'
#' * text or an unordered factor, such as names or dates that were not parsed;
#' * whole numbers with the name of a key, such as `id` or `CustomerId`;
#' * whole numbers that fill at least half of their range, with a name such as
#'   `index`, `case`, `customerid`, `policy_no` or `PatientNumber`;
#' * the row names of a file from [write.csv()], read as `X`, `...1` or the
#'   like. In a data frame, that includes the names of copied rows, such as 7.1,
#'   and numbers that restart where files were stacked. A first column `X` may
#'   be as sparse as a sample of one row in 1,000, unless there is a `Y` too.
#'
#' Other numbers, such as a time `t` from 1 to n, are predictors.
#'
#' To keep an identifier, name it, as in `y ~ . + name`.
#'
#' @section The response:
#' A regression tree's response must be numbers, logicals or durations, and
#' never infinite. For classes, see [cart_classifier()]. Blank text is a missing
#' class.
#'
#' The column that the response is made from cannot be a predictor, as it is in
#' `log(y) ~ y + x`. From 10 rows, a copy of the response under another name is
#' an error too, or a warning if the call names that predictor outright.
#'
#' A fit from `x` and `y` looks for its response in new data under the name that
#' its call shows, such as `price` for `d$price`. Failing that, it takes a
#' column `y` if no other column could be the response.
#'
#' @section Missing values and unseen levels:
#' A row with a missing response is dropped, and counted by [print()]. For a
#' predictor, each split tries sending missing values left, sending them right,
#' and parting them from all observed values. There are no surrogate splits:
#' they would send a row to a leaf whose printed rule it does not meet.
#'
#' If none of a node's training rows had a missing value, a new row with one
#' goes to the larger child. So does a level that the node never saw, unless the
#' split only parts missing values from the rest: it then goes with the rest.
#' "Larger" means more total weight, and the right child when they are equal.
#'
#' New data is refused if a level differs from a training level only in case,
#' spaces, a final period or Unicode form. Any other new level gives a warning.
#' New data is also refused if a column that the tree uses looks misread: it has
#' several new levels and no known one in 30 rows or more, or is empty in 10
#' rows or more. If the column had missing values in training, an empty one
#' gives a warning from 30 rows, and is an error once it also has more rows than
#' were missing then.
#'
#' A rule names all the training levels that would reach its node, as in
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
#' Terms such as `log(x)` are computed again for new data. Interactions are
#' errors, and an `offset()` is an exposure: see [cartreg-losses]. A column that
#' a term needs must be in the new data, with the same type: a variable of the
#' same name elsewhere is never used. It is given the training levels, time zone
#' or units first. A term may nest up to 200 calls.
#'
#' What a term learns from the training rows is frozen, in the response too.
#' This covers `scale()`, `poly()`, splines, and the summaries `mean()`,
#' `weighted.mean()`, `median()`, `quantile()`, `min()`, `max()`, `range()`,
#' `sum()`, `sd()`, `var()`, `IQR()`, `mad()` and `nrow()`. `cut(x, 3)` keeps
#' its breaks, and its outer intervals take the values beyond them. A `factor()`
#' that needs its levels, for `labels` or for `relevel()`, keeps them, and any
#' other value is then missing. Each term is also tried on a few rows alone, and
#' one that still depends on the others, such as `rank(x)`, is an error.
#'
#' A term sees integers as doubles, and R's printing options do not reach it. So
#' `factor(k)` has one level for `100000L` and `1e5`. A difference of times, as
#' in `as.numeric(b - a)`, keeps the units that R chose for the training rows.
#' `get(name)` stands for the column of that name. Rule code makes the same
#' conversions.
#'
#' @section What a fit stores:
#' A fit keeps copies of the constants and functions that its terms name. Of
#' `max(all$x)` it keeps the number, and not the table `all`. It keeps no labels
#' of a column that the tree does not use. Of a column that it does use, it
#' keeps the labels in the rows that it was trained on, or all the declared
#' levels if their order matters. Changing a data.table in place never changes
#' a fit.
#'
#' @section Limits:
#' Up to 2^30 (about a billion) rows, a million predictors and 256 threads. A
#' factor may have as many levels as there are rows, and a tree any depth. Past
#' a limit, or when the system refuses memory, the call ends in an error and R
#' goes on.
#' @concept factors and one-hot encoding
#' @concept case weights
#' @name cartreg-data
NULL
