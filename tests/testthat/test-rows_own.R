test_that("the training rows may come in another order or form", {
  fit <- cart_regressor(log(Ozone) ~ ., airquality, max_depth = 3)
  expected <- explain_split(fit, airquality, 2)[1:7]
  observed <- airquality[!is.na(airquality$Ozone), ]
  for (data in list(airquality[153:1, ], observed, airquality[-1])) {
    expect_equal(explain_split(fit, data, 2)[1:7], expected)
  }
  fit$training <- NULL
  expect_equal(explain_split(fit, airquality, 2)[1:7], expected)

  apart <- cart_regressor(c(1, 2, 2, 3), c(1, 2, 3, 6))
  expect_equal(explain_split(apart, c(1, 2, 2, 3))$loss, c(26 / 3, 2))
})

test_that("a level found only in dropped rows does no harm", {
  data <- data.frame(kind = c("a", "b", "c", "d"), y = c(1, 2, NA, 4))
  fit <- cart_regressor(y ~ kind, data, weights = c(1, 1, 1, 0))
  expect_identical(expect_silent(explain_split(fit, data))$loss, 0)
})

test_that("other data is refused, with the reason", {
  cars <- transform(mtcars, am = c("auto", "manual")[am + 1])
  fit <- cart_regressor(mpg ~ wt + qsec + am, cars, max_depth = 1)
  refused <- function(data, reason, model = fit) {
    expect_error(
      explain_split(model, data),
      reason,
      class = "cartreg_data_error"
    )
  }
  refused(cars[1:10, ], "it has 10 rows with a response, and the tree had 32")
  refused(cars[0, ], "it has 0 rows")
  refused(transform(cars, mpg = mpg + 1), "`mpg` has other values")
  refused(transform(cars, wt = wt + 1), "reach other leaves")
  refused(transform(cars, qsec = mpg), "split node 1 in another way")
  refused(transform(cars, am = toupper(am)), "never saw some levels of `am`")
  refused(cars[32:1, -1], "response from the fit")

  weighted <- cart_regressor(mpg ~ wt, cars, weights = gear, prune = "none")
  refused(cars[32:1, ], "weights from the fit", weighted)
  weighted$training <- NULL
  expect_error(
    explain_split(weighted, cars),
    class = "cartreg_no_training_error"
  )
})
