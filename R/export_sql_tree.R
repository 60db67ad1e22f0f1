#' A tree as SQL
#'
#' Writes a fit as one `CASE` expression, so that a database can score rows
#' where they are. It gives what [predict()] gives, also for `NULL`, unseen
#' levels and values that lie on a cut. It needs the DBI package.
#'
#' Each split is one `WHEN`, with the smaller branch nested inside it and the
#' larger one following it. So a deep tree nests no more than a shallow one.
#' Numbers are written in full, with an exponent to mark them as doubles. A
#' linear leaf is its equation, with its limits and the values that stand in for
#' `NULL`. A classifier's class follows its costs, threshold and priors: see
#' [set_decision()].
#'
#' @section Databases:
#' The SQL is written for SQLite, PostgreSQL, DuckDB, MariaDB or Spark 4, and
#' tested on each. No one text means the same in all of them, so give `con` or
#' `dialect`. A connection to any other database, such as MySQL, Redshift or SQL
#' Server, is refused.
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
#'
#' A duration held as a number is in the training units. A time without a zone
#' is in UTC or, on PostgreSQL and MariaDB, in the `timezone` of `con`, as their
#' drivers read it. Logicals are `BOOLEAN`, or 0 and 1 in SQLite. `NaN` is
#' missing. Levels are compared byte for byte whatever the collation, and a
#' level that is a number also matches a numeric column. SQL cannot check a
#' table as [predict()] does, so any other spelling is routed as a new level.
#'
#' SQLite lets a column hold anything, as after an import from CSV. There `''`
#' is a missing number, logical or date, and `'10'` and `'FALSE'` are what they
#' say. A row with any other text in such a column is scored as `NULL`.
#'
#' With dbplyr, use [augment()][tidy.cart_regressor] on the lazy table, which
#' adds the SQL as a step of its own.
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
#' Division by zero, `log(0)` and `sqrt(-1)` act as in R. MariaDB has no
#' infinity, so the largest double plays its part. A database's logarithms and
#' powers may differ from R's in the last digit, and PostgreSQL and MariaDB stop
#' at an overflow. With RSQLite, call `RSQLite::initExtension()` to get the
#' mathematical functions.
#'
#' The result is on the scale of the formula's left side: a fit of `log(y)`
#' predicts `log(y)`.
#'
#' @param fit A fit from [cart_regressor()] or [cart_classifier()].
#' @param con A DBI connection or a pool of them, which decides the dialect. It
#'   is not queried.
#' @param type A string. As for [predict()][predict.cart_regressor]:
#'   `"response"` for predicted values, `"leaf"` for the leaves' node ids, or
#'   `"rule"` for their rules in words. `"lwr"` and `"upr"` give the ends of the
#'   prediction intervals, which need a cross-validated fit. With an exposure,
#'   these and `"response"` read it from the table, and are `NULL` where it is
#'   `NULL` or negative; `"rate"` needs none. A classifier takes `"class"`,
#'   which is also its `"response"` and gives the label as text, and `"prob"`.
#'   Both kinds of tree take `"reasons"`, which are `NULL` where [predict()]
#'   gives `NA`.
#' @param level A number between 0 and 1: the intervals' coverage.
#' @param dialect A string, in place of `con`: `"sqlite"`, `"postgres"`,
#'   `"duckdb"`, `"mariadb"` or `"spark"`.
#' @param n A whole number of reasons.
#' @return A [DBI::SQL()] string: an expression to put in a `SELECT`. For
#'   `"prob"` there is one for each class, named by it, and for `"reasons"`
#'   there are `n`, named `reason_1` and so on.
#' @seealso [write_tree()] to move a fit as a file.
#' @examplesIf requireNamespace("RSQLite", quietly = TRUE)
#' fit <- cart_regressor(Ozone ~ Wind + Temp, airquality)
#' as_sql(fit, dialect = "postgres")
#' as_sql(fit, dialect = "postgres", type = "reasons", n = 1)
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
as_sql <- function(
  fit,
  con = NULL,
  type = "response",
  level = 0.95,
  dialect = NULL,
  n = 3
) {
  fit <- as_standalone(fit)
  if (!requireNamespace("DBI", quietly = TRUE)) {
    abort("package", "`as_sql()` needs the DBI package. Install it.")
  }
  sql <- sql_prediction(fit, sql_dialect(con, dialect), type, level, n)
  DBI::SQL(sql, names = names(sql))
}

sql_prediction <- function(fit, db, type = "response", level = 0.95, n = 3) {
  force(db)
  type <- sql_type(fit, type)
  used <- used_predictors(fit)
  if (type %in% c("leaf", "rule")) {
    used <- intersect(used, fit$tree$variable)
  }
  values <- character(length(fit$predictors$name))
  values[used] <- vapply(used, sql_predictor, "", fit = fit, db = db)
  lines <- tree_branches(fit$tree)
  tests <- character(length(lines$node))
  tests[lines$tested] <- sql_tests(fit, lines$node[lines$tested], values, db)
  unless <- sql_unreadable(used, fit, db)

  leaves <- lines$node[!lines$opens]
  by_leaf <- function(sql, typed = db$typed) {
    outcomes <- replace(tests, !lines$opens, sql)
    outcomes[!lines$tested] <- sprintf(typed, outcomes[!lines$tested])
    sql_case(lines, tests, outcomes, unless)
  }
  exposure <- if (!is.null(fit$exposure) && type %in% exposed_types) {
    sql_exposure(fit, db)
  }
  root <- sprintf("SQRT(%s)", exposure)
  if (is_guided(fit$settings) && !type %in% c("leaf", "rule")) {
    page <- sql_page(fit, leaves, values, db, by_leaf)
    sql <- switch(
      type,
      class = {
        labels <- db$string(fit$response$classes)
        sql_page_decision(page, fit, labels, db)
      },
      prob = sql_page_shares(page, fit, db),
      reasons = sql_page_reasons(page, fit, db, check_reasons(n)),
      rate = ,
      response = sql_times(sql_page_value(page, db), exposure),
      {
        value <- sql_page_value(page, db)
        end <- sql_interval_end(
          fit,
          leaves,
          value,
          db,
          type,
          level,
          root,
          by_leaf
        )
        sql_times(end, root)
      }
    )
    return(sql_unless(sql, unless))
  }
  switch(
    type,
    leaf = by_leaf(sprintf("%d", leaves), "%s"),
    rule = by_leaf(db$string(rule_text(fit, leaves)), "%s"),
    class = by_leaf(leaf_sql(fit, leaves, values, db), "%s"),
    prob = apply(level_shares(fit, leaves), 2L, \(p) {
      by_leaf(sql_number(p, db))
    }),
    reasons = apply(
      leaf_reasons_sql(fit, leaves, values, db, check_reasons(n)),
      2L,
      function(sql) {
        # A column of nothing but NULL would have no type.
        none <- all(sql == "NULL")
        if (none) sprintf("CAST(NULL AS %s)", db$text) else by_leaf(sql, "%s")
      }
    ),
    rate = ,
    response = sql_times(by_leaf(leaf_sql(fit, leaves, values, db)), exposure),
    {
      value <- leaf_sql(fit, leaves, values, db)
      ends <- sql_interval_end(fit, leaves, value, db, type, level, root)
      sql_times(by_leaf(ends), root)
    }
  )
}

sql_unless <- function(sql, unless) {
  if (length(unless) > 0L) {
    tests <- paste0("(", unless, ")", collapse = " OR ")
    sql[] <- sprintf("CASE WHEN %s THEN NULL ELSE %s END", tests, sql)
  }
  sql
}

exposed_types <- c("response", "lwr", "upr")

sql_times <- function(sql, by) {
  if (length(by) == 0L) sql else paste0("(", sql, " * ", by, ")")
}

sql_type <- function(fit, type) UseMethod("sql_type")

#' @export
sql_type.cart_regressor <- function(fit, type) {
  check_choice(type, "type", c(sql_types(fit), "lwr", "upr"))
}

#' @export
sql_type.cart_classifier <- function(fit, type) {
  if (isTRUE(type %in% c("lwr", "upr"))) {
    abort_no_interval()
  }
  type <- if (identical(type, "response")) "class" else type
  check_choice(type, "type", sql_types(fit))
}

sql_types <- function(fit) setdiff(prediction_types(fit), "contributions")

# One end of the prediction intervals. As in `routed_intervals()`, it is on the
# scale of the response over the `root` of any exposure. `value` is what each
# leaf predicts, or one expression for all that `by_leaf()` matches.
sql_interval_end <- function(
  fit,
  leaves,
  value,
  db,
  end,
  level,
  root,
  by_leaf = identity
) {
  reach <- interval_reach(fit, level)
  ends <- interval_end(reach, end, leaves, fit$tree$value[leaves])
  if (!db$has_infinity && any(is.infinite(ends))) {
    abort(
      "sql",
      "The intervals are infinite, which this database cannot write. ",
      "Ask for a lower `level`."
    )
  }
  if (!has_equations(fit$settings) && length(root) == 0L) {
    return(sql_number(ends, db))
  }
  sums <- sql_times(value, root)
  if (reach$scale[[end]] != 1) {
    sums <- paste0(sql_number(reach$scale[[end]], db), " * (", sums, ")")
  }
  sums <- paste(sums, "+", by_leaf(sql_number(reach[[end]][leaves], db)))
  sql_within(sums, reach$least, reach$most, db)
}

# For each node, a test that is true for those rows of its parent that go to it,
# and otherwise false or NULL. `values` are the predictors in SQL.
sql_tests <- function(fit, nodes, values, db) {
  levels <- lengths(fit$predictors$levels)
  by_predictor(
    core(core_conditions(fit$tree, levels, nodes, FALSE)),
    c(fit$predictors, list(sql = values)),
    function(conditions, predictor) {
      render <- if (predictor$kind %in% labelled_kinds) sql_set else sql_range
      render(conditions, predictor, db)
    }
  )
}

sql_range <- function(conditions, predictor, db) {
  x <- predictor$sql
  above <- sql_bound(x, conditions$lower, "above", predictor, db)
  below <- sql_bound(x, conditions$upper, "below", predictor, db)
  text <- by_bounds(conditions, above, below, paste(above, "AND", below))
  sql_missing(conditions, text, x)
}

sql_set <- function(conditions, predictor, db) {
  x <- predictor$sql
  sets <- passing_labels(conditions, predictor)
  text <- if (predictor$kind == "logical") {
    db$among(x, sets$labels, sets$negated)
  } else {
    sql_among(x, sets$labels, sets$negated, db, predictor$levels)
  }
  # A set says which labels pass, also where a new one counts as missing.
  empty <- lengths(sets$labels) == 0L
  conditions$observed <- !empty | sets$negated
  sql_missing(conditions, text, x, open = empty)
}

sql_missing <- function(conditions, text, x, ...) {
  absent <- paste(x, "IS NULL")
  with <- paste0("(", text, " OR ", absent, ")")
  by_missing(conditions, text, with, paste(x, "IS NOT NULL"), absent, ...)
}
