truth <- c(1, 2, 3, 6)
estimate <- c(0.5, 3, 3, 5.5)

all_metrics <- function(...) c(mse(...), rmse(...), mae(...), rsq(...))

test_that("metrics equal a hand calculation", {
  expect_equal(
    all_metrics(truth, estimate),
    c(0.375, sqrt(0.375), 0.5, 12.5 / 14)
  )
  expect_equal(adj_rsq(truth, estimate, p = 1), 1 - 1.5 / 14 * 3 / 2)
  expect_identical(adj_rsq(truth, estimate, p = 3), NA_real_)
  expect_equal(rsq(1:3, 3:1), -3)
  expect_equal(rmse(estimate = estimate, truth = truth), sqrt(0.375))
})

test_that("weights count as repeated rows, in any unit", {
  w <- c(2, 0, 1, 3)
  expected <- all_metrics(rep(truth, w), rep(estimate, w))
  for (unit in c(1, 1e-320, 5e307)) {
    expect_equal(all_metrics(truth, estimate, weights = w * unit), expected)
  }
})

test_that("gaps give NA unless they are removed", {
  expect_identical(all_metrics(c(truth, NA), c(estimate, 1)), rep(NA_real_, 4))
  expect_identical(all_metrics(c(truth, 1), c(estimate, NaN)), rep(NA_real_, 4))
  expect_equal(
    all_metrics(c(truth, NA, 1), c(estimate, 1, NA), na.rm = TRUE),
    all_metrics(truth, estimate)
  )
})

test_that("metrics neither cancel nor overflow", {
  expect_equal(rsq(1e9 + 0:2, 1e9 + c(0, 1, 3)), 0.5)
  expect_equal(rsq(1e15 + c(0, 1, 1), 1e15 + c(0, 1, 0)), -0.5)
  for (unit in c(1e200, 1e-200)) {
    expect_equal(rmse(truth * unit, estimate * unit) / unit, sqrt(0.375))
    expect_equal(mae(truth * unit, estimate * unit) / unit, 0.5)
    expect_equal(rsq(truth * unit, estimate * unit), 12.5 / 14)
  }
  expect_equal(rmse(c(1e308, 0, 0, 0), c(-1e308, 0, 0, 0)), 1e308)
  expect_equal(rmse(c(1e200, 1), c(1e200, 3)), sqrt(2))
  expect_equal(mse(c(2e154, 0, 0, 0), numeric(4)), 1e308)
  expect_identical(mse(1e200, 0), Inf)
  expect_identical(all_metrics(1:2, c(1, Inf)), c(Inf, Inf, Inf, -Inf))
  expect_equal(mae(.Machine$integer.max, -.Machine$integer.max), 2^32 - 2)
})

test_that("constant truth has no R-squared", {
  expect_identical(
    expect_one_warning(rsq(rep(0.1, 3), 1:3), "constant"),
    NA_real_
  )
  expect_warning(
    rsq(c(1, 1, 5), 1:3, weights = c(1, 1, 0)),
    class = "cartreg_warning"
  )
  expect_identical(expect_silent(rmse(c(1, 1), c(1, 1))), 0)
})

test_that("bad input to a metric is refused", {
  expect_refusal(rmse(1:4, 1:2), "4 values.*2")
  expect_refusal(mae(1:4, 1), "4 values.*1")
  expect_refusal(rmse(mtcars, mpg, wt), "yardstick::rmse")
  expect_refusal(rsq(mtcars, truth = mpg, estimate = wt), "yardstick::rsq")
  expect_refusal(rmse(1:4), "`estimate`")
  expect_refusal(rmse(numeric(), numeric()), "nothing")
  expect_refusal(rmse(factor(1:2), 1:2), "`truth`")
  expect_refusal(rmse(1:2, cbind(1:2, 1:2)), "`estimate`")
  expect_refusal(rmse(1:2, 1:2, weights = c(1, -1)), "negative")
  expect_refusal(rmse(1:2, 1:2, na.rm = NA), "`na.rm`")
  expect_refusal(adj_rsq(1:4, 1:4), "`p = ")
  expect_error(rmse(), class = "cartreg_error")
})

test_that("weights are read from newdata, and a score without them has none", {
  d <- data.frame(x = c(1, 1, 2, 2), y = c(0, 4, 8, 12), w = c(3, 1, 1, 3))
  fit <- cart_regressor(y ~ x, d, weights = w, prune = "none")
  # The leaves predict 1 and 11, so the errors are 1, 3, 3 and 1.
  wrapper <- function(...) mse(fit, ...)
  for (model in list(fit, through_json(fit), lm(y ~ x, d, weights = w))) {
    expect_equal(mse(model, d, weights = w), 3)
    expect_equal(mse(model, d, weights = "w"), 3)
    expect_equal(mse(model, d, weights = 1 / w), 7)
    expect_equal(expect_silent(mse(model, d, weights = NULL)), 5)
    expect_equal(expect_silent(mse(model, d)), 3)
    expect_equal(expect_silent(mse(model, d[c("x", "y")])), 5)
  }
  expect_equal(wrapper(d, weights = w), 3)
  expect_equal(mse(fit, as.matrix(d), weights = w), 3)
  expect_equal(rsq(fit, d, weights = w), expect_silent(rsq(fit)))
  expect_silent(rsq(cart_regressor(y ~ x, d, prune = "none"), d))
  expect_silent(rsq(glm(y ~ x, data = d), d))
})

test_that("`truth` is advised only where it is an argument", {
  fit <- cart_regressor(mpg ~ wt, mtcars, max_depth = 2)
  expect_error(rmse(fit, mtcars[-1]), "`truth`", class = "cartreg_error")
  for (verb in list(deviance, pruning_path, refit_tree)) {
    error <- expect_error(verb(fit, mtcars[-1]), class = "cartreg_error")
    advised <- grepl("`truth`", conditionMessage(error))
    expect_false(advised)
  }
})
