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

# The stored rows, with other expressions for columns, score as when fetched.
expect_as_fetched <- function(con, fit, ...) {
  from <- scored_as(...)
  fetched <- DBI::dbGetQuery(con, paste("SELECT * FROM", from, "ORDER BY id"))
  expect_sql_predicts(con, fit, fetched, from)
}

test_on_databases("single precision is read as its driver reads it", \(con) {
  fit <- cart_regressor(c(0.1, 0.3), c(1, 9), prune = "none")
  expect_identical(fit$tree$threshold[1L], 0.2)
  store_rows(con, data.frame(x = c(0.1, 0.2, 0.3)))
  type <- if (engine_name(con) == "PostgreSQL") "REAL" else "FLOAT"
  expect_as_fetched(con, fit, x = sprintf("CAST(x AS %s)", type))
})

test_that("a year in DuckDB is as long as its driver makes it", {
  con <- local_database("DuckDB")
  x <- as.difftime(c(350, 376), units = "days")
  store_rows(con, data.frame(years = 1:2))
  fit <- cart_regressor(x, c(1, 9), prune = "none")
  expect_as_fetched(con, fit, x = "TO_YEARS(years)")
})

test_that("DuckDB's times are refused if its driver shifts them", {
  local_database("DuckDB")
  con <- DBI::dbConnect(
    duckdb::duckdb(),
    timezone_out = "Asia/Tokyo",
    tz_out_convert = "force"
  )
  withr::defer(DBI::dbDisconnect(con))
  fit <- cart_regressor(y ~ t, hourly, max_depth = 1)
  expect_error(as_sql(fit, con), "tz_out_convert", class = "cartreg_sql_error")
})

test_that("PostgreSQL's bare times are in the zone of its connection", {
  con <- local_database("PostgreSQL")
  store_rows(con, hourly)
  # As dbConnect(timezone = ) does.
  DBI::dbExecute(con, "SET TIME ZONE 'Asia/Tokyo'")
  con@timezone <- con@timezone_out <- "Asia/Tokyo"
  fit <- cart_regressor(y ~ t, hourly, prune = "none")
  expect_as_fetched(con, fit, t = "t")
  expect_as_fetched(con, fit, t = "t AT TIME ZONE 'UTC'")
})
