#' Trees on tables in a database
#'
#' Give [cart_regressor()] or [cart_classifier()] a dbplyr lazy table, and it
#' grows the tree that it would grow in memory. A small table is fetched once.
#' On a large one the database works on the rows, and R sees only sums and the
#' few rows near a cut. The table may be filtered or joined, in DuckDB (which
#' also reads Parquet files larger than memory), PostgreSQL, SQLite, or Spark 4
#' through sparklyr, and its connection may be a pool. Nothing is written, so a
#' read-only connection is enough.
#'
#' The result is an ordinary fit without training rows, so [fitted()] and
#' [residuals()] are not available.
#'
#' @section What can be fitted:
#' Predictors may be numbers, text, logicals, dates, times and durations, with
#' `NULL`s, and the terms that [as_sql()] translates, other than `scale()` and
#' `poly()`. Each has the type that `dplyr::collect()` would give it. The size
#' limits, `cp`, `digits`, `monotone`, a fixed `shrink` and `exposure` work as
#' in memory, and so does `weights` if it names a column. The criterion may be
#' squared error, or Poisson, gamma or Tweedie deviance. A classifier takes both
#' of its criteria, and `class_weights`.
#'
#' The default call chooses the size of the tree as in memory if the table is
#' small enough to fetch. A larger table gets its best 32 leaves, and `print()`
#' says so. A call that sets the size itself must give `max_depth` or
#' `max_leaves`. These are refused, whatever the table's size:
#'
#' * `prune = "min"` or `"1se"`, `folds` and `shrink = "cv"`. Choose the size on
#'   a held-out table with [pruning_path()] instead.
#' * Other criteria, leaves and searches, `counts` and `use_gpu`. Fetch the rows
#'   with `dplyr::collect()`.
#' * `subset`. Use `dplyr::filter()`.
#' * On SQLite, a column that holds both numbers and text. Looking for one takes
#'   a pass, also when scoring.
#'
#' These are refused on a table that is too large to fetch:
#'
#' * A column with more than 100,000 levels, or more than a tenth of the fetch
#'   limit (divided by the number of any classes). As in memory, `.` leaves
#'   identifiers out.
#' * More than 2^31 - 1 rows, and a largest response or weight outside 1e-80 to
#'   1e80.
#'
#' @section Scoring:
#' The [metrics], [regression_metrics()], [class_metrics()], [gains_table()],
#' [confusion_matrix()], [deviance()][deviance.cart_regressor] and
#' [pruning_path()] take a lazy table as `newdata` and compute in its database,
#' for any tree that [as_sql()] can write. `weights`, `truth` and `by` are then
#' names of columns.
#' [augment()][tidy.cart_regressor] returns a lazy table: use it in place of
#' [predict()].
#'
#' [leaf_report()] takes a lazy table too, unless it has to check a quantile
#' against the response. So does [refit_tree()], unless the leaves hold
#' quantiles or equations. [set_split()] and [tree_stability()] need the rows in
#' memory.
#'
#' @section Passes and values fetched:
#' No query returns more than `getOption("cartreg.fetch_limit", 1e7)` values,
#' and a table is fetched if the columns in use hold fewer. Otherwise each level
#' of the tree takes these passes over the table:
#'
#' 1. Sums for up to 1,024 buckets of each column in each node. Without weights,
#'    squared error sums only the smaller of two siblings.
#' 2. Finer sums in the buckets that could hold the best cut, as often as those
#'    have too many rows to fetch.
#' 3. The rows that are left in them: up to 800,000, or for a very large table a
#'    quarter of the limit.
#'
#' Three passes come first, and one more for each column of labels or classes or
#' that may be an identifier. One or two come last, for a checksum and the
#' leaves, and up to three more for a deviance. With `max_leaves` each split
#' takes the passes of a level, so prefer `max_depth` followed by
#' [prune_tree()].
#'
#' Take a billion rows of 10 predictors, with a smooth signal, at depth 6. Step
#' 1 returns under a million values and leaves about a tenth of the rows open.
#' Buckets f times finer leave at most about 1 / sqrt(f) of those, so one or two
#' rounds of step 2 (up to 900,000 buckets, 6.3 million values) leave few enough
#' for step 3 (up to 2.5 million rows, 7.5 million values). That is 3 or 4
#' passes a level and 22 to 29 in all, with at most 125 million values fetched:
#' about 1% of the table.
#'
#' Pure noise, heavy tails and one dominant value keep more buckets open. That
#' costs passes, not memory, and so does a lower limit. Each pass runs the
#' table's query again: store a costly join with `dplyr::compute()`, and cache a
#' table on Spark.
#'
#' @section Changes and failures:
#' On a table that is not fetched, every pass checks its counts against earlier
#' ones, and a checksum of the columns in use is compared before and after. A
#' table that changes, or a query that gives other rows each time, is an error
#' of class `cartreg_changed_error`, also when scoring. A lost connection is one
#' of class `cartreg_database_error`. To read a table that is being written to,
#' do so in a transaction that sees one state of it.
#'
#' In an interactive session a long fit shows its level. An interrupt takes
#' effect when the driver returns from the current query, or sooner.
#'
#' A database may add rows up in any order, so values and losses can differ from
#' those in memory, and between runs, in their last digits.
#'
#' @examplesIf requireNamespace("RSQLite") && requireNamespace("dbplyr")
#' con <- DBI::dbConnect(RSQLite::SQLite())
#' DBI::dbWriteTable(con, "air", airquality)
#' air <- dplyr::tbl(con, "air")
#' train <- dplyr::filter(air, Day %% 3 != 0)
#' test <- dplyr::filter(air, Day %% 3 == 0)
#'
#' fit <- cart_regressor(Ozone ~ Wind + Temp, train)
#' pruning_path(fit, test)
#' rmse(fit, test)
#' head(augment(fit, test))
#' DBI::dbDisconnect(con)
#' @concept dbplyr lazy tables
#' @concept DuckDB
#' @concept PostgreSQL
#' @concept SQLite
#' @concept Spark
#' @name cartreg-databases
NULL
