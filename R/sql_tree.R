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
#' Give the connection that will run the query. It quotes the names and levels,
#' and says how the database holds these values:
#'
#' * **SQLite.** Dates are days since 1970, times are seconds since 1970, and
#'   either may be ISO 8601 text. Durations are numbers in the training units,
#'   and logicals are 0 and 1.
#' * **PostgreSQL.** The types are `date`, `timestamptz` or `timestamp` in UTC,
#'   `interval` or `time`, and `boolean`. `NaN` is missing.
#' * **Others.** The types are `DATE`, `TIMESTAMP` and `BOOLEAN`, and durations
#'   are numbers in the training units. `NaN` is missing in Spark; elsewhere,
#'   store it as `NULL`.
#'
#' The package is tested on SQLite and PostgreSQL. Spark gets its own type
#' names, and any other database standard SQL. Levels are compared by the
#' column's collation, so one that ignores case cannot tell `"a"` from `"A"`.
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
#' A database's logarithms and powers may differ from R's in the last digit, and
#' PostgreSQL stops at an overflow. With RSQLite, call
#' `RSQLite::initExtension()` to get the mathematical functions.
#'
#' The result is on the scale of the formula's left side: a fit of `log(y)`
#' predicts `log(y)`.
#'
#' @param fit A fit from [cart_regressor()].
#' @param con A DBI connection. It is not queried. The default writes standard
#'   SQL.
#' @return A [DBI::SQL()] string: an expression to put in a `SELECT`.
#' @seealso [write_tree()] to move a fit as a file.
#' @examplesIf requireNamespace("RSQLite", quietly = TRUE)
#' fit <- cart_regressor(Ozone ~ Wind + Temp, airquality, max_depth = 2)
#' as_sql(fit)
#'
#' con <- DBI::dbConnect(RSQLite::SQLite())
#' DBI::dbWriteTable(con, "air", head(airquality))
#' DBI::dbGetQuery(con, paste("SELECT", as_sql(fit, con), "AS ozone FROM air"))
#' DBI::dbDisconnect(con)
#' @export
as_sql <- function(fit, con = DBI::ANSI()) {
  tree <- check_fit(fit)$tree
  if (!requireNamespace("DBI", quietly = TRUE)) {
    abort("package", "`as_sql()` needs the DBI package. Install it.")
  }
  db <- sql_dialect(con)
  used <- used_predictors(fit)
  values <- character(length(fit$predictors$name))
  values[used] <- vapply(used, sql_predictor, "", fit = fit, db = db)

  leaves <- which(is_leaf(tree))
  last <- length(leaves)
  outcomes <- leaf_model(fit$settings)$sql(fit, leaves, values, db)
  if (db$has_nan) {
    # PostgreSQL takes every literal as a decimal. One double sets the type.
    outcomes[last] <- sql_double(outcomes[last], db)
  }
  if (last == 1L) {
    return(DBI::SQL(outcomes))
  }
  rules <- sql_rules(fit, leaves[-last], values, db)
  DBI::SQL(paste0(
    "CASE\n",
    paste0("  WHEN ", rules, " THEN ", outcomes[-last], "\n", collapse = ""),
    "  ELSE ",
    outcomes[last],
    "\nEND"
  ))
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
  literals <- predictor$levels
  if (predictor$kind != "logical") {
    literals <- sql_literals(literals, db)
  }
  listed <- vapply(
    sets$labels,
    function(set) toString(literals[match(set, predictor$levels)]),
    ""
  )
  text <- paste0(x, ifelse(sets$negated, " NOT IN (", " IN ("), listed, ")")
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
