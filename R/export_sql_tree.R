#' A tree as SQL
#'
#' Writes a fit as one `CASE` expression, so that a database can score rows
#' where they are. It gives what [predict()] gives, also for `NULL`, unseen
#' levels and values that lie on a cut. It needs the DBI package.
#'
#' Each leaf is one `WHEN`, so a deep tree nests no more than a shallow one. A
#' database tries them in turn: prune a tree that is to score many rows. Numbers
#' are written in full, with an exponent to mark them as doubles. A linear leaf
#' is its equation, with its limits and the values that stand in for `NULL`.
#'
#' @section Databases:
#' The SQL is tested on SQLite, PostgreSQL, DuckDB, MariaDB and Spark 4 (through
#' sparklyr). Give the connection that will run the query. MySQL gets the SQL of
#' MariaDB and any other database standard SQL, both untested: compare the
#' result with [predict()] before you rely on it.
#'
#' **Never run the SQL of the default `con` on MySQL, MariaDB or Spark.** They
#' read a quoted name such as `"Temp"` as text, and can score every row wrongly
#' without an error.
#'
#' Dates, times and durations are expected in these types:
#'
#' * **SQLite.** Dates are days since 1970, times are seconds since 1970, and
#'   either may be ISO 8601 text. Durations are numbers.
#' * **PostgreSQL.** `date`, `timestamptz` or `timestamp`, and `interval` or
#'   `time`.
#' * **DuckDB.** `DATE`, `TIMESTAMPTZ` or `TIMESTAMP`, and `INTERVAL`, `TIME` or
#'   a number.
#' * **MariaDB.** `DATE`, `DATETIME` or `TIMESTAMP`, and `TIME` or a number.
#' * **Spark.** `DATE`, `TIMESTAMP` or `TIMESTAMP_NTZ`, and a number.
#' * **Others.** `DATE`, `TIMESTAMP`, and a number.
#'
#' A duration held as a number is in the training units. A time without a zone
#' is in UTC, except that MariaDB's times are in the `timezone` given to
#' `DBI::dbConnect()`, as RMariaDB reads them. Logicals are `BOOLEAN`, or 0 and
#' 1 in SQLite.
#'
#' On the five tested databases `NaN` is missing, levels are compared byte for
#' byte whatever the collation, and a level that is a number also matches a
#' numeric column. Standard SQL leaves all three to the database.
#'
#' With dbplyr, give the score a `mutate()` of its own, and filter on its column
#' afterwards. dbplyr cannot see which columns raw SQL reads, so inside another
#' step it may get a column's value from before a change.
#'
#' @section Formula terms:
#' These are translated, and any other term that the tree uses is an error:
#'
#' * `+`, `-`, `*`, `/`, `I()`, and `^` with a constant exponent;
#' * `abs()`, `sqrt()`, `exp()`, `log()`, `log2()`, `log10()`, `log1p()`,
#'   `floor()`, `ceiling()`, `pmin()` and `pmax()`;
#' * comparisons of numbers, or of a column with a string, and `!`, `&`, `|` and
#'   `ifelse()`;
#' * as a whole term, `scale()`, `poly()` of one variable, and `factor()`,
#'   `as.factor()`, `ordered()` or `as.character()` of a column of text or short
#'   numbers.
#'
#' Columns in arithmetic must be numeric or logical, and are cast to doubles.
#' Division by zero (never a negative one), `log(0)` and `sqrt(-1)` act as in R.
#' MariaDB and standard SQL have no infinity, so the largest double plays its
#' part. A database's logarithms and powers may differ from R's in the last
#' digit, and PostgreSQL and MariaDB stop at an overflow. With RSQLite, call
#' `RSQLite::initExtension()` to get the mathematical functions.
#'
#' The result is on the scale of the formula's left side: a fit of `log(y)`
#' predicts `log(y)`.
#'
#' @param fit A fit from [cart_regressor()] or [cart_classifier()].
#' @param con A DBI connection. It is not queried. The default writes standard
#'   SQL.
#' @param type A string. As for [predict()][predict.cart_regressor]:
#'   `"response"` for predicted values, `"leaf"` for the leaves' node ids, or
#'   `"rule"` for their rules in words. `"lwr"` and `"upr"` give the ends of the
#'   prediction intervals, which need a cross-validated fit. With an exposure,
#'   these and `"response"` read it from the table, and are `NULL` where it is
#'   `NULL` or negative; `"rate"` needs none. A classifier takes `"class"`,
#'   which is also its `"response"` and gives the label as text, and `"prob"`.
#' @param level A number between 0 and 1: the intervals' coverage.
#' @return A [DBI::SQL()] string: an expression to put in a `SELECT`. For
#'   `"prob"` there is one for each class, named by it.
#' @seealso [write_tree()] to move a fit as a file.
#' @examplesIf requireNamespace("RSQLite", quietly = TRUE)
#' fit <- cart_regressor(Ozone ~ Wind + Temp, airquality, max_depth = 2)
#' as_sql(fit)
#'
#' con <- DBI::dbConnect(RSQLite::SQLite())
#' DBI::dbWriteTable(con, "air", head(airquality))
#' DBI::dbGetQuery(con, paste("SELECT", as_sql(fit, con), "AS ozone FROM air"))
#'
#' # Count the rows in each leaf, to watch for drift.
#' leaf <- as_sql(fit, con, type = "leaf")
#' DBI::dbGetQuery(
#'   con,
#'   paste("SELECT", leaf, "AS leaf, COUNT(*) AS n FROM air GROUP BY leaf")
#' )
#' DBI::dbDisconnect(con)
#' @export
as_sql <- function(fit, con = DBI::ANSI(), type = "response", level = 0.95) {
  fit <- as_current(fit)
  tree <- fit$tree
  if (!requireNamespace("DBI", quietly = TRUE)) {
    abort("package", "`as_sql()` needs the DBI package. Install it.")
  }
  db <- sql_dialect(con)
  type <- sql_type(fit, type)
  routes_only <- type %in% c("leaf", "rule")
  used <- used_predictors(fit)
  if (routes_only) {
    used <- intersect(used, tree$variable)
  }
  values <- character(length(fit$predictors$name))
  values[used] <- vapply(used, sql_predictor, "", fit = fit, db = db)

  leaves <- which(is_leaf(tree))
  outcomes <- switch(
    type,
    response = sql_times(
      leaf_model(fit$settings)$sql(fit, leaves, values, db),
      sql_exposure(fit, db)
    ),
    class = ,
    rate = leaf_model(fit$settings)$sql(fit, leaves, values, db),
    prob = lapply(share_columns(level_shares(fit, leaves), ""), sql_number, db),
    leaf = sprintf("%d", leaves),
    rule = db$quote_text(con, rule_text(fit, leaves)),
    sql_interval_end(fit, leaves, values, db, type, level)
  )
  last <- length(leaves)
  rules <- if (last > 1L) sql_rules(fit, leaves[-last], values, db)
  doubles <- db$has_nan && !routes_only && type != "class"
  expressions <- if (is.list(outcomes)) outcomes else list(outcomes)
  DBI::SQL(
    vapply(expressions, sql_leaf_case, "", rules, if (doubles) db),
    names = names(expressions)
  )
}

#' @inheritParams as_sql
#' @noRd
sql_type <- function(fit, type) {
  if (!is_classifier(fit)) {
    return(check_choice(type, "type", c(prediction_types(fit), "lwr", "upr")))
  }
  if (isTRUE(type %in% c("lwr", "upr"))) {
    abort_no_interval()
  }
  type <- if (identical(type, "response")) "class" else type
  check_choice(type, "type", prediction_types(fit))
}

#' One expression that gives each leaf's outcome
#'
#' @param outcomes Character vector with an element for each leaf.
#' @param rules Character vector: the rules of all but the last.
#' @param db List from `sql_dialect()` if the result must be cast to a double.
#' @noRd
sql_leaf_case <- function(outcomes, rules, db) {
  last <- length(outcomes)
  if (!is.null(db)) {
    # PostgreSQL takes every literal as a decimal. One double sets the type.
    outcomes[last] <- sql_double(outcomes[last], db)
  }
  if (last == 1L) {
    return(as.character(outcomes))
  }
  paste0(
    "CASE\n",
    paste0("  WHEN ", rules, " THEN ", outcomes[-last], "\n", collapse = ""),
    "  ELSE ",
    outcomes[last],
    "\nEND"
  )
}

#' One end of the prediction intervals in some leaves
#'
#' @inheritParams sql_rules
#' @param end String: `"lwr"` or `"upr"`.
#' @param level The argument of [as_sql()].
#' @noRd
sql_interval_end <- function(fit, leaves, values, db, end, level) {
  reach <- interval_reach(fit, level)
  offsets <- reach[[end]][leaves]
  model <- leaf_model(fit$settings)
  ends <- interval_end(reach, end, leaves, fit$tree$value[leaves])
  if (!db$has_infinity && any(is.infinite(ends))) {
    abort(
      "sql",
      "The intervals are infinite, which this database cannot write. ",
      "Ask for a lower `level`."
    )
  }
  exposure <- sql_exposure(fit, db)
  if (model$flat && is.null(exposure)) {
    return(sql_number(ends, db))
  }
  # With an exposure, as routed_intervals() does.
  root <- if (!is.null(exposure)) paste0("SQRT(", exposure, ")")
  sums <- sql_times(model$sql(fit, leaves, values, db), root)
  if (reach$scale[[end]] != 1) {
    sums <- paste0(sql_number(reach$scale[[end]], db), " * (", sums, ")")
  }
  sums <- paste(sums, "+", sql_number(offsets, db))
  sql_times(sql_within(sums, reach$least, reach$most, db), root)
}

#' The rules of some leaves. Each is true for its rows, and else false or NULL.
#'
#' @param fit A `cart_regressor`.
#' @param leaves Integer vector of node ids.
#' @param values Character vector: each predictor's value in SQL.
#' @param db List from `sql_dialect()`.
#' @noRd
sql_rules <- function(fit, leaves, values, db) {
  conditions <- node_conditions(fit, leaves)
  text <- by_predictor(
    conditions,
    c(fit$predictors, list(sql = values)),
    function(conditions, predictor) {
      render <- if (predictor$kind %in% labelled_kinds) sql_set else sql_range
      render(conditions, predictor, db)
    }
  )
  # SQLite counts each AND of a chain as a level, and stops at 1,000.
  sizes <- rle(conditions$node)$lengths
  place <- sequence(sizes)
  size <- rep(sizes, sizes)
  opens <- size > 100L & place %% 100L == 1L
  closes <- size > 100L & (place %% 100L == 0L | place == size)
  text[opens] <- paste0("(", text[opens])
  text[closes] <- paste0(text[closes], ")")
  join_conditions(text, conditions, leaves, " AND ", "")
}

sql_range <- function(conditions, predictor, db) {
  x <- predictor$sql
  above <- paste(x, ">", sql_cuts(conditions$lower, predictor, db))
  below <- paste(x, "<=", sql_cuts(conditions$upper, predictor, db))
  text <- by_bounds(conditions, above, below, paste(above, "AND", below))
  sql_gaps(conditions, text, x)
}

sql_set <- function(conditions, predictor, db) {
  x <- predictor$sql
  sets <- passing_labels(conditions, predictor)
  text <- if (predictor$kind == "logical") {
    listed <- vapply(sets$labels, toString, "")
    paste0(x, ifelse(sets$negated, " NOT IN (", " IN ("), listed, ")")
  } else {
    sql_among(x, sets$labels, sets$negated, db, predictor$levels)
  }
  # A set says which labels pass, also where a new one counts as missing.
  empty <- lengths(sets$labels) == 0L
  conditions$observed <- !empty | sets$negated
  sql_gaps(conditions, text, x, open = empty)
}

sql_gaps <- function(conditions, text, x, ...) {
  absent <- paste(x, "IS NULL")
  with <- paste0("(", text, " OR ", absent, ")")
  by_gaps(conditions, text, with, paste(x, "IS NOT NULL"), absent, ...)
}
