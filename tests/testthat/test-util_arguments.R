test_that("an unknown argument is refused, with the right name", {
  grow <- function(...) cart_regressor(mpg ~ ., mtcars, ...)
  expect_refusal(grow(maxdepth = 3), "mean `max_depth`")
  expect_refusal(grow(minsplit = 3), "mean `min_samples_split`")
  expect_refusal(grow(min_sample_leaf = 3), "mean `min_samples_leaf`")
  expect_refusal(grow(weight = 1), "mean `weights`")
  expect_refusal(grow(bit = 3), "mean `digits`")
  expect_refusal(grow(model = cyl > 4), "`model`")
  expect_refusal(grow(3), "unnamed")
  fit <- grow()
  expect_refusal(predict(fit, data = mtcars), "mean `newdata`")
  expect_refusal(predict(fit, new_data = mtcars), "mean `newdata`")
  expect_refusal(rmse(fit, data = mtcars), "mean `newdata`")
  expect_refusal(rmse(1:2, 1:2, na_rm = TRUE), "mean `na.rm`")
  expect_refusal(fitted(fit, newdata = mtcars), "`newdata`")
  expect_refusal(residuals(fit, type = "pearson"), "`type`")
  expect_refusal(update(fit, maxdepth = 2), "mean `max_depth`")
})

test_that("no method ignores an unknown argument", {
  fit <- cart_regressor(mpg ~ wt, mtcars, prune = "none")
  line <- fit_line(1:3, c(1, 2, 4))
  for (name in c("summary", "coef", "nobs")) {
    expect_error(
      get(name)(fit, newdata = mtcars),
      class = "cartreg_error",
      info = name
    )
  }
  for (name in c("predict", "fitted", "residuals", "coef", "nobs")) {
    expect_error(
      get(name)(line, data = mtcars),
      class = "cartreg_error",
      info = name
    )
  }
})

test_that("threads must be within their limit", {
  expect_refusal(cart_regressor(1:2, 1:2, threads = 0), "`threads`")
  expect_refusal(cart_regressor(1:2, 1:2, threads = 257), "256")
  expect_identical(fitted(cart_regressor(1:2, 1:2, threads = 256)), c(1, 2))
})
