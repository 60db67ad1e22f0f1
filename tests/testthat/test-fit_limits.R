test_that("a limit is named only if it kept a leaf from being split", {
  x <- rep(1:3, each = 4)
  y <- c(1:12)^2
  limited <- function(...) grep("limited", printed_lines(cart_regressor(...)))
  expect_length(limited(x, y, min_samples_leaf = 2), 0)
  expect_length(limited(x, y, monotone = c(x = 1)), 0)
  expect_length(limited(x, y, max_leaves = 3), 0)
  expect_length(limited(c(x, 1.2), c(y, NA), min_samples_leaf = 2), 0)
  expect_length(limited(x, y, min_samples_leaf = 5), 1)
  expect_output(
    print(cart_regressor(0 * x, y, min_samples_leaf = 2)),
    "no predictor varies"
  )
})
