test_that("the sums are laid out row by row", {
  sums <- explain_metrics(c(1, 2, 3, 6), c(0.5, 3, 3, 5.5))
  expect_equal(
    lapply(sums, identity),
    list(
      row = 1:4,
      truth = c(1, 2, 3, 6),
      estimate = c(0.5, 3, 3, 5.5),
      residual = c(0.5, -1, 0, 0.5),
      absolute_error = c(0.5, 1, 0, 0.5),
      squared_error = c(0.25, 1, 0, 0.25),
      squared_deviation = c(4, 1, 0, 9)
    )
  )
  expect_snapshot(sums)
})

test_that("weights count as repeated rows", {
  truth <- c(1, 2, 3, 6)
  estimate <- c(0.5, 3, 3, 5.5)
  weights <- c(2, 1, 0, 3)
  sums <- explain_metrics(truth, estimate, weights)
  repeated <- explain_metrics(rep(truth, weights), rep(estimate, weights))
  expect_identical(sums$row, c(1L, 2L, 4L))
  expect_equal(colSums(sums[5:7]), colSums(repeated[5:7]))
  expect_snapshot(sums)
})

test_that("the sums cover the rows that are not shown", {
  model <- lm(dist ~ speed, cars)
  sums <- explain_metrics(cars$dist, fitted(model))
  expect_equal(sum(sums$squared_error), deviance(model))
  expect_equal(
    1 - sum(sums$squared_error) / sum(sums$squared_deviation),
    summary(model)$r.squared
  )
  expect_snapshot(print(sums, n = 3))
  expect_output(print(sums, n = Inf), "\n +50 +85 ")
})

test_that("gaps and a constant truth are explained", {
  expect_snapshot(explain_metrics(c(1, NA, 3), c(1, 2, 4)))
  kept <- explain_metrics(c(1, NA, 3), c(1, 2, 4), na.rm = TRUE)
  expect_identical(kept$row, c(1L, 3L))
  expect_identical(kept$squared_deviation, c(1, 1))

  constant <- explain_metrics(rep(0.1, 3), 1:3)
  expect_identical(constant$squared_deviation, c(0, 0, 0))
  expect_output(print(constant), "not defined for a constant truth")
})

test_that("extreme values keep their digits", {
  offset <- explain_metrics(1e9 + 0:2, 1e9 + c(0.5, 1, 2))
  expect_identical(offset$squared_deviation, c(1, 0, 1))
  expect_output(print(offset), "1,000,000,000.5", fixed = TRUE)
  expect_output(print(explain_metrics(c(0, 1), c(1e200, -1e200))), "= 1e\\+200")
  expect_output(print(explain_metrics(c(0, 1), c(Inf, 1))), "RMSE .* = Inf")
})

test_that("a model's sums are those of its response and predictions", {
  d <- data.frame(x = c(1, 1, 2, 2, 2), y = c(0, 4, 8, 12, NA), w = 1:5)
  for (fit in list(
    cart_regressor(y ~ x, d, prune = "none"),
    lm(y ~ x, d),
    fit_line(y ~ x, d)
  )) {
    expect_equal(explain_metrics(fit)$residual, c(-2, 2, -2, 2))
    expect_equal(explain_metrics(fit, d[-1, ])$residual, c(2, -2, 2))
    sums <- explain_metrics(fit, newdata = d, weights = w)
    expect_equal(sums$squared_error, 4 * 1:4)
    expect_output(print(sums), "MSE += SS_res / sum of w = 40 / 10 = 4")
  }
  weighted <- cart_regressor(y ~ x, d, weights = w, prune = "none")
  expect_equal(explain_metrics(weighted)$weight, 1:4)
  expect_equal(explain_metrics(weighted, d)$weight, 1:4)
  expect_null(explain_metrics(weighted, d, weights = NULL)$weight)
})

test_that("anything but two matching vectors or a model is refused", {
  fit <- cart_regressor(mpg ~ wt, mtcars, prune = "none")
  wrong <- "cartreg_argument_error"
  expect_error(explain_metrics(fit, mtcars, newdata = mtcars), class = wrong)
  expect_error(explain_metrics(1:3, 1:3, newdata = mtcars), class = wrong)
  expect_error(explain_metrics(mtcars, mpg), "two vectors", class = wrong)
  classifier <- cart_classifier(Species ~ ., iris, max_depth = 1)
  expect_error(explain_metrics(classifier), "predicts classes")
  expect_error(explain_metrics(1:3), "two vectors", class = wrong)
  expect_error(explain_metrics(1:3, 1:2), class = "cartreg_length_error")
  expect_error(explain_metrics("a", 1), class = "cartreg_type_error")
})
