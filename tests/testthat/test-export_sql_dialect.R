skip_if_not_installed("DBI")

test_that("dates and times are written to the microsecond", {
  postgres <- function(x) {
    as_sql(cart_regressor(x, 1:2, prune = "none"), dialect = "postgres")
  }
  days <- as.Date("2024-01-01") + c(0, 2)
  expect_match(postgres(days), " DATE '2024-01-02'", fixed = TRUE)
  start <- as.POSIXct("2024-01-01 09:00:00", "Asia/Tokyo")
  expect_match(
    postgres(start + c(0.25, 0.75)),
    " '2024-01-01 00:00:00.500000+00:00'",
    fixed = TRUE
  )
  expect_error(
    postgres(.Date(c(1e7, 2e7))),
    "years 1000 to 9999",
    class = "cartreg_sql_error"
  )
})

test_that("SQL needs a connection or a dialect", {
  fit <- cart_regressor(mpg ~ wt, mtcars, max_depth = 1)
  expect_error(as_sql(fit), "`dialect`", class = "cartreg_argument_error")
  expect_error(as_sql(fit, dialect = "oracle"), "\"duckdb\"")
})

test_on_databases("a dialect gives the SQL of its connection", function(con) {
  set.seed(1)
  fit <- cart_regressor(y ~ ., export_table(200), max_depth = 6)
  dialect <- sub("postgresql", "postgres", tolower(engine_name(con)))
  expect_identical(as_sql(fit, dialect = dialect), as_sql(fit, con))
})

test_on_databases("an absent column is an error", function(con) {
  store_rows(con, mtcars["hp"])
  fit <- cart_regressor(mpg ~ wt, mtcars, max_depth = 1)
  expect_error(score_rows(con, fit))
})

test_that("untested engines are refused by name", {
  fit <- cart_regressor(mpg ~ wt, mtcars, max_depth = 1)
  for (class in list(
    c("RedshiftConnection", "PqConnection"),
    c("MySQLConnection", "MariaDBConnection"),
    "Microsoft SQL Server",
    "Snowflake"
  )) {
    con <- structure(list(), class = c(class, "DBIConnection"))
    expect_error(as_sql(fit, con), class[1L], class = "cartreg_sql_error")
    expect_s4_class(as_sql(fit, con, dialect = "postgres"), "SQL")
  }
})

test_that("SQLite's text is read as what it says, or else gives NULL", {
  con <- local_database("SQLite")
  table <- data.frame(x = c(1, 5, 20, NA), flag = c(TRUE, TRUE, FALSE, NA))
  table$day <- as.Date("2024-01-01") + table$x
  table$y <- c(1, 1, 9, 4)
  store_rows(
    con,
    data.frame(
      x = c("2", "100", "", NA, "1,200", "NA"),
      flag = c("true", "FALSE", "", NA, "no", "2"),
      day = c("2024-01-02", "2024-03-01", "", NA, "19800", "3/1/2024")
    )
  )
  terms <- expression(x, I(2 * x), flag, I(!flag), day)
  for (fit in term_fits(terms, table)) {
    expect_identical(score_rows(con, fit), c(1, 9, 4, 4, NA, NA))
  }
  # An import into a typed column leaves only the blanks as text.
  from <- scored_as(x = "IIF(id = 3, '', 100)")
  fit <- term_fits(expression(x), table)[[1L]]
  expect_identical(score_rows(con, fit, from = from), c(9, 9, 4, 9, 9, 9))
})

test_that("SQLite's dates and times may be written in ISO 8601", {
  con <- local_database("SQLite")
  table <- data.frame(
    day = as.Date("2024-01-01") + rep(0:4, 5),
    time = as.POSIXct("2024-01-01", "UTC") + rep(0:4 / 2, each = 5)
  )
  fit <- cart_regressor(
    table[c(1, 3, 5, 11, 13, 15, 16, 21, 25), ],
    1:9,
    prune = "none"
  )
  store_rows(
    con,
    data.frame(day = format(table$day), time = format(table$time, "%F %R:%OS3"))
  )
  expect_sql_predicts(con, fit, table)
})
