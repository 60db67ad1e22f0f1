skip_if_not_installed("DBI")

test_on_databases("levels stay text", function(con) {
  expect_levels_apart(
    con,
    c(
      c("back\\slash", "${x}", "${spark.master}", "end\\", "a\"b", "it's"),
      c("why?", "\\u0041", "\\%", "a\tb", "-- c", "/* d", "\U1F332", "")
    ),
    c("backslash", "A", "%", "local[2]", "its")
  )
})

test_on_databases("levels are compared whatever the collation", function(con) {
  lenient <- c(
    SQLite = "g COLLATE NOCASE",
    PostgreSQL = "g COLLATE pg_temp.lenient",
    DuckDB = "g COLLATE NOCASE.NOACCENT",
    MariaDB = "CONVERT(g USING latin1)",
    Spark = "g COLLATE UNICODE_CI_AI"
  )
  levels <- c("a", "A", "a ", "e", "\u00e9")
  if (engine_name(con) == "PostgreSQL") {
    DBI::dbExecute(
      con,
      "CREATE COLLATION pg_temp.lenient
       (provider = icu, locale = 'und-u-ks-level1', deterministic = false)"
    )
  }
  for (column in c("g", lenient[[engine_name(con)]])) {
    expect_levels_apart(con, levels, c("E", "\u00e8", "a  "), column)
  }
})

test_that("PostgreSQL's padded and enumerated text is matched", {
  con <- local_database("PostgreSQL")
  expect_levels_apart(con, c("a  ", "bb ", "ccc"), "d  ", "CAST(g AS CHAR(3))")
  DBI::dbExecute(con, "CREATE TYPE pg_temp.size AS ENUM ('s', 'm')")
  fit <- cart_regressor(data.frame(g = c("s", "m", "l")), c(1, 2, 9))
  store_rows(con, data.frame(g = c("m", "s")))
  from <- scored_as(g = "CAST(g AS pg_temp.size)")
  expect_equal(score_rows(con, fit, from = from), c(2, 1))
})

test_on_databases("a level that is a number matches its column", function(con) {
  table <- data.frame(
    whole = c(100000, 3, -20000000, 0, 123456, NA),
    part = c(0.5, 1e-5, -2.25, 1e5, 1e20, NA),
    code = c("1", "01", "1.0", "1e+05", "100000", "x"),
    y = c(1, 2, 4, 8, 16, 32)
  )
  fits <- term_fits(
    expression(factor(whole), factor(part), factor(code), I(code == "1")),
    table
  )
  table[7L, ] <- list(7, 7, "1.00", 0)
  store_rows(con, transform(table, whole = as.integer(whole)))
  expect_sql_predicts(con, fits, table)
  computed <- scored_as(whole = "whole * 1.00", part = "part + 0")
  expect_sql_predicts(con, fits[1:2], table, computed)
})

test_on_databases("a level matches every number that has it", function(con) {
  table <- data.frame(g = c(3 * 0.1, 0.3, 0.7, -6 * 0.1, 2.25, NA))
  table$y <- c(1, 1, 4, 8, 16, 32)
  fits <- term_fits(expression(factor(g)), table)
  table <- rbind(table, data.frame(g = c(0.31, 0.3 + 1e-12, 1e300), y = 0))
  store_rows(con, table)
  expect_sql_predicts(con, fits, table)
})

test_on_databases(
  "infinity and NaN can be levels",
  on = c("PostgreSQL", "DuckDB", "Spark"),
  function(con) {
    table <- data.frame(g = c(NaN, 1, -Inf, Inf, NA), y = 2^(1:5))
    store_rows(con, table)
    expect_sql_predicts(con, term_fits(expression(factor(g)), table), table)
  }
)

test_that("DuckDB joins nothing to test a set of levels", {
  con <- local_database("DuckDB")
  set.seed(1)
  labels <- function() sprintf("g%02d", sample(40, 300, TRUE))
  table <- data.frame(g = labels(), h = labels(), y = stats::rnorm(300))
  fit <- cart_regressor(y ~ ., table, max_leaves = 100)
  table$g[1:2] <- c(NA, "new")
  store_rows(con, table)
  query <- paste("EXPLAIN SELECT", as_sql(fit, con), "AS p FROM scored")
  expect_false(any(grepl("JOIN", unlist(DBI::dbGetQuery(con, query)))))
  expect_sql_predicts(con, fit, table)
})
