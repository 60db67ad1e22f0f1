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
  outcomes <- sql_outcomes(fit, leaves, values, db)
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
    "  ELSE ", outcomes[last], "\nEND"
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
  text <- paste(above, "AND", below)
  text[is.na(conditions$lower)] <- below[is.na(conditions$lower)]
  text[is.na(conditions$upper)] <- above[is.na(conditions$upper)]
  text <- sql_or_null(text, x, conditions$missing)
  text[is_unbounded(conditions)] <- paste(x, "IS NOT NULL")
  text[!conditions$observed] <- paste(x, "IS NULL")
  text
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
  text <- sql_or_null(text, x, conditions$missing)
  empty <- lengths(sets$labels) == 0L
  text[empty] <- paste(x, ifelse(sets$negated[empty], "IS NOT NULL", "IS NULL"))
  text
}

sql_or_null <- function(text, x, missing) {
  ifelse(missing, paste0("(", text, " OR ", x, " IS NULL)"), text)
}

#' What some leaves predict
#'
#' @inheritParams sql_rules
#' @noRd
sql_outcomes <- function(fit, leaves, values, db) {
  means <- sql_number(fit$tree$value[leaves], db)
  if (is.null(fit$tree$linear)) {
    return(means)
  }
  linear <- lapply(fit$tree$linear, `[`, leaves)
  terms <- sprintf(
    " + %s * COALESCE(%s, %s)",
    sql_number(unlist(linear$slopes), db),
    sql_double(values[unlist(linear$variables)], db),
    sql_number(unlist(linear$fills), db)
  )
  counts <- lengths(linear$slopes)
  owner <- factor(rep(seq_along(leaves), counts), seq_along(leaves))
  sums <- paste0(
    sql_number(linear$intercept, db),
    vapply(split(terms, owner), paste, "", collapse = "")
  )
  limited <- sprintf(
    "CASE WHEN %1$s < %2$s THEN %2$s WHEN %1$s > %3$s THEN %3$s %4$s END",
    sql_known(sums, db),
    sql_number(linear$lower, db),
    sql_number(linear$upper, db),
    sprintf("ELSE COALESCE(%s, %s)", sql_known(sums, db), means)
  )
  constant <- pmin(pmax(linear$intercept, linear$lower), linear$upper)
  ifelse(counts == 0L, sql_number(constant, db), limited)
}
