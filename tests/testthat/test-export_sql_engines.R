skip_if_not_installed("DBI")

test_on_databases("names stay names", function(con) {
  names <- c("a.b", "it's", "x\"y", "`", "why?", "${spark.master}", "b\\", "/*")
  table <- stats::setNames(as.data.frame(diag(8)), names)
  fit <- cart_regressor(table, 2^(1:8), prune = "none")
  table <- rbind(table, 0)
  store_rows(con, table)
  expect_sql_predicts(con, fit, table)
})

test_on_databases("NaN is missing", function(con) {
  table <- data.frame(x = c(1, 2, NA, NaN), y = c(1, 9, 1, 1))
  store_rows(con, table)
  terms <- expression(x, I(x * 2), abs(x), I(x > 1), pmax(x, 0))
  expect_sql_predicts(con, term_fits(terms, table), table)
})

hourly <- data.frame(
  t = as.POSIXct("2024-01-01", "UTC") + 3600 * 0:11,
  y = 0:11
)

test_on_databases(
  "the session's zone does not shift times",
  on = c("PostgreSQL", "MariaDB", "Spark"),
  function(con) {
    store_rows(con, hourly)
    engine <- engine_name(con)
    set_zone <- function(zone) {
      statement <- switch(
        engine,
        PostgreSQL = "SET TIME ZONE INTERVAL '%s' HOUR TO MINUTE",
        MariaDB = "SET time_zone = '%s'",
        Spark = "SET TIME ZONE '%s'"
      )
      DBI::dbExecute(con, sprintf(statement, zone))
    }
    set_zone("-05:00")
    on.exit(set_zone("+00:00"))
    unzoned <- switch(
      engine,
      PostgreSQL = "t AT TIME ZONE 'UTC'",
      Spark = "CONVERT_TIMEZONE('UTC', CAST(t AS TIMESTAMP_NTZ))"
    )
    fit <- cart_regressor(y ~ t, hourly, prune = "none")
    for (column in c("t", unzoned)) {
      expect_equal(score_rows(con, fit, from = scored_as(t = column)), 0:11)
    }
  }
)

test_that("MariaDB's times are in the zone of RMariaDB's connection", {
  con <- local_database("MariaDB")
  # As dbConnect(timezone = ) does, on a server that has the zones' names.
  DBI::dbExecute(con, "SET time_zone = '-05:00'")
  con@timezone <- "Etc/GMT+5"
  store_rows(con, hourly)
  fit <- cart_regressor(y ~ t, hourly, prune = "none")
  expect_equal(score_rows(con, fit), 0:11)
  DBI::dbExecute(con, "ALTER TABLE scored MODIFY t TIMESTAMP")
  expect_equal(score_rows(con, fit), 0:11)
})

test_that("DuckDB's times may have a zone or any precision", {
  con <- local_database("DuckDB")
  table <- data.frame(t = hourly$t[1L] + 0:11, y = 0:11)
  store_rows(con, table)
  fit <- cart_regressor(y ~ t, table, prune = "none")
  for (type in c("TIMESTAMPTZ", "TIMESTAMP_S", "TIMESTAMP_NS")) {
    from <- scored_as(t = sprintf("CAST(t AS %s)", type))
    expect_equal(score_rows(con, fit, from = from), 0:11, label = type)
  }
})

test_on_databases("durations may be typed or numbers", function(con) {
  minutes <- c(0.125, 0.5, 59, 61, 600, NA)
  table <- data.frame(wait = as.difftime(minutes, units = "mins"), y = 2^(1:6))
  store_rows(con, cbind(table, minutes))
  columns <- switch(
    engine_name(con),
    PostgreSQL = "minutes * INTERVAL '1 minute'",
    DuckDB = c("TO_SECONDS(minutes * 60)", "TIME '00:00:00' + wait", "minutes"),
    "minutes"
  )
  fit <- cart_regressor(y ~ wait, table, prune = "none")
  for (column in c("wait", columns)) {
    expect_sql_predicts(con, fit, table, scored_as(wait = column))
  }
})
