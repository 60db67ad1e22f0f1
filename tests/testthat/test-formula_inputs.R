test_that("a column inside a term must keep its type", {
  d <- data.frame(g = 1:6, day = as.Date("2020-01-01") + 1:6, y = 1:6)
  above <- cart_regressor(y ~ I(g > 3), d, prune = "none")
  expect_refusal(predict(above, data.frame(g = "10")), "`g` was numeric")
  expect_identical(predict(above, data.frame(g = c(10, NA))), c(5, 5))
  expect_identical(predict(above, data.frame(g = NA)), 5)
  days <- through_json(cart_regressor(y ~ as.numeric(day), d, prune = "none"))
  expect_refusal(predict(days, data.frame(day = .POSIXct(0))), "was a Date")
})

test_that("a factor inside a term gets its training levels", {
  fit <- cart_regressor(
    Sepal.Length ~ as.numeric(Species),
    iris,
    prune = "none"
  )
  for (fit in list(fit, through_json(fit))) {
    for (label in list("virginica", factor("virginica"))) {
      expect_equal(
        predict(fit, data.frame(Species = label)),
        mean(iris$Sepal.Length[101:150])
      )
    }
  }
  sizes <- data.frame(size = ordered(c("s", "m", "l"), c("s", "m", "l")))
  sizes$y <- c(1, 1, 7)
  large <- cart_regressor(y ~ I(size > "m"), sizes, prune = "none")
  expect_identical(predict(large, data.frame(size = c("l", "s"))), c(7, 1))
})

test_that("a time or duration inside a term gets its training units", {
  d <- data.frame(
    wait = as.difftime(c(1, 3), units = "hours"),
    at = .POSIXct(3600 * c(1, 20), "UTC"),
    y = c(0, 8)
  )
  new <- data.frame(
    wait = as.difftime(60, units = "mins"),
    at = .POSIXct(3600, "America/New_York")
  )
  expect_identical(
    predict(cart_regressor(y ~ as.numeric(wait), d, prune = "none"), new),
    0
  )
  hourly <- cart_regressor(y ~ as.numeric(format(at, "%H")), d, prune = "none")
  expect_identical(predict(hourly, new), 0)
})

test_that("a term that only labels a column takes any type", {
  fit <- cart_regressor(mpg ~ factor(cyl), mtcars, prune = "none")
  expect_equal(
    predict(fit, data.frame(cyl = "6")),
    mean(mtcars$mpg[mtcars$cyl == 6])
  )
})
