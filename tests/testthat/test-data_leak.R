test_that("the response's own column is refused as a predictor", {
  d <- mtcars[c("mpg", "wt", "am")]
  d$mpg[1] <- NA
  target <- "mpg"
  expect_refusal(cart_regressor(log(mpg) ~ mpg + wt, d), "`mpg`")
  leaks <- function(code) expect_error(code, class = "cartreg_leak_error")
  leaks(cart_regressor(d[[target]] ~ ., d))
  leaks(cart_regressor(log(d[, target]) ~ ., d))
  leaks(cart_regressor(mpg ~ stats::lag(mpg, 1), d))
  leaks(cart_regressor(am ~ I(am == 1), d))
  leaks(cart_regressor(d, d$mpg))
  leaks(cart_regressor(d, log(d$mpg)))
  m <- as.matrix(d)
  leaks(cart_regressor(m, log(m[, 1])))
  leaks(cart_regressor(d[2:4, ], d[2:4, 1]))
  leaks(cart_classifier(d, d$mpg > 20))
  leaks(cart_classifier(iris, iris$Species))
  expect_silent(cart_regressor(d[[target]] ~ wt, d))
  expect_silent(cart_regressor(I(d[["mpg"]] - d[["wt"]]) ~ wt, d))
  expect_silent(cart_regressor(I(mpg - wt) ~ wt, d))
  expect_silent(cart_regressor(d$wt, sin(d$wt)))
})

test_that("a copy of the response is refused, unless it is named outright", {
  d <- transform(mtcars[c("mpg", "wt")], copy = mpg)
  expect_refusal(cart_regressor(mpg ~ ., d), "`copy` holds")
  expect_one_warning(cart_regressor(mpg ~ copy + wt, d), "`copy` holds")
  flowers <- transform(iris, kind = as.character(Species))
  expect_error(cart_classifier(Species ~ ., flowers), "`kind`")
  for (y in list(mtcars$cyl, mtcars$am == 1, factor(mtcars$cyl, c(8, 4, 6)))) {
    expect_warning(cart_classifier(y, y), class = "cartreg_leak_warning")
  }
})

test_that("a few equal values are no copy", {
  d <- transform(mtcars[c("mpg", "wt")], few = replace(mpg, -c(1, 3), NA))
  expect_silent(cart_regressor(mpg ~ ., d))
  expect_silent(cart_regressor(rep(1, 20), rep(1, 20)))
})
