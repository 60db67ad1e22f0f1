skip_if_not_installed("DBI")

test_that("standard SQL has typed dates and times, to the microsecond", {
  days <- cart_regressor(as.Date("2024-01-01") + c(0, 2), 1:2)
  expect_match(as_sql(days), "<= DATE '2024-01-02'", fixed = TRUE)
  start <- as.POSIXct("2024-01-01 09:00:00", "Asia/Tokyo")
  expect_match(
    as_sql(cart_regressor(start + c(0.25, 0.75), 1:2, prune = "none")),
    "<= TIMESTAMP '2024-01-01 00:00:00.500000+00:00'",
    fixed = TRUE
  )
  expect_error(
    as_sql(cart_regressor(.Date(c(1e7, 2e7)), 1:2)),
    "years 1000 to 9999",
    class = "cartreg_sql_error"
  )
})

test_that("SQLite's dates and times may be written in ISO 8601", {
  con <- local_database("SQLite")
  table <- data.frame(
    day = as.Date("2024-01-01") + rep(0:4, 5),
    time = as.POSIXct("2024-01-01", "UTC") + rep(0:4 / 2, each = 5)
  )
  fit <- cart_regressor(table[c(1, 3, 5, 11, 13, 15, 16, 21, 25), ], 1:9)
  store_rows(
    con,
    data.frame(day = format(table$day), time = format(table$time, "%F %R:%OS3"))
  )
  expect_sql_predicts(con, fit, table)
})
