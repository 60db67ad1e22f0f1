cars <- mtcars[c("mpg", "wt", "hp", "cyl")]

expect_as_data_frame <- function(table) {
  expected <- cart_regressor(mpg ~ ., cars, prune = "none")
  fit <- cart_regressor(mpg ~ ., table, prune = "none")
  testthat::expect_identical(tree_rules(fit), tree_rules(expected))
  testthat::expect_identical(predict(expected, table), fitted(expected))
  testthat::expect_identical(rmse(expected, table), rmse(expected))
}

test_that("matrices and lists are taken as data frames", {
  expect_as_data_frame(as.matrix(cars))
  expect_as_data_frame(as.list(cars))
})

test_that("tibbles, grouped or not, are taken as data frames", {
  skip_if_not_installed("dplyr")
  expect_as_data_frame(dplyr::as_tibble(cars))
  expect_as_data_frame(dplyr::group_by(cars, cyl))
})

test_that("a data.table is taken as a data frame", {
  skip_if_not_installed("data.table")
  expect_as_data_frame(data.table::as.data.table(cars))
  days <- data.table::as.IDate("2024-01-01") + 0:1
  expect_identical(
    predict(cart_regressor(days, 1:2, prune = "none"), as.Date(days)),
    c(1, 2)
  )
})

test_that("duplicate and empty names are refused", {
  named <- function(...) setNames(cars, c(...))
  expect_refusal(cart_regressor(mpg ~ ., named("mpg", "a", "a", "b")), "`a`")
  expect_refusal(
    cart_regressor(mpg ~ ., named("mpg", "a", "mpg", "b")),
    "`mpg`"
  )
  expect_refusal(cart_regressor(mpg ~ ., named("mpg", "a", "", "b")), "3")
  expect_refusal(cart_regressor(mpg ~ ., named("mpg", NA, "a", "b")), "2")
  expect_refusal(cart_regressor(cbind(a = 1:3, 3:1), 1:3), "no name")
  expect_refusal(cart_regressor(cbind(a = 1:3, a = 3:1), 1:3), "`a`")
  fit <- cart_regressor(mpg ~ wt, cars, prune = "none")
  expect_refusal(predict(fit, cbind(cars, wt = 1)), "`wt`")
})

test_that("new columns are matched by name, and only if the tree uses them", {
  fit <- cart_regressor(mpg ~ ., cars, max_depth = 1)
  expect_identical(predict(fit, cbind(extra = "a", rev(cars))), fitted(fit))
  expect_identical(predict(fit, cars["wt"]), fitted(fit))
  expect_identical(predict(fit, transform(cars, hp = "text")), fitted(fit))
  expect_refusal(predict(fit, unname(as.matrix(cars))), "`wt`")
  expect_refusal(predict(fit, cars$wt), "`wt`")
})

test_that("what is not a table is refused", {
  expect_refusal(cart_regressor(mpg ~ ., mean), "`data`")
  expect_refusal(cart_regressor(hp ~ ., "cars.csv"), "`data`")
  expect_refusal(cart_regressor(list(a = 1:2, b = 1:3), 1:2), "`x`")
  expect_refusal(cart_regressor(array(1:8, c(2, 2, 2)), 1:2), "`x`")
  expect_refusal(cart_regressor(cars, 1:3), "32 rows.*3")
})

test_that("data past the limits is refused at once", {
  expect_refusal(cart_regressor(seq_len(2^30 + 1), 1), "limit")
  expect_refusal(cart_regressor(matrix(0L, 1, 1e6 + 1), 1), "limit")
  expect_refusal(predict(cart_regressor(1:2, 1:2), 1:2^31), "limit")
})

test_that("a formula that names its table is told to drop it", {
  d <- mtcars
  expect_refusal(rmse(cart_regressor(d$mpg ~ ., d), d), "Drop `d\\$`")
  fit <- cart_regressor(mpg ~ log(d[["wt"]]), d, prune = "none")
  expect_error(predict(fit, d), "Drop", class = "cartreg_absent_error")
})

test_that("series that cover other times are refused", {
  x <- ts(c(1, 5, 2, 4, 3, 6), start = 2000)
  y <- ts(1:6, start = 2001)
  expect_refusal(cart_regressor(x, y), "2001 to 2006.*2000 to 2005")
  refused <- function(code) expect_error(code, class = "cartreg_times_error")
  refused(cart_regressor(y ~ x))
  refused(cart_regressor(log(y) ~ sqrt(x), data.frame(x, y)))
  refused(cart_regressor(cbind(a = x, b = -x), y))
  refused(cart_regressor(y ~ stats::lag(x, 1)))
  expect_silent(cart_regressor(y ~ stats::lag(x, -1)))
  expect_silent(cart_regressor(x, 1:6))
})

test_that("an Arrow table is refused with a remedy", {
  table <- structure(new.env(), class = c("Table", "ArrowTabular", "R6"))
  expect_refusal(cart_regressor(y ~ x, table), "as.data.frame")
})
