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

test_that("min_weight_leaf is named when it limits, and is checked", {
  grow <- function(...) cart_regressor(1:4, 1:4, weights = c(3, 1, 1, 2), ...)
  expect_output(print(grow(min_weight_leaf = 3)), "by min_weight_leaf = 3")
  expect_false(any(grepl("limited", printed_lines(grow(min_weight_leaf = 1)))))
  expect_error(grow(min_weight_leaf = -1), class = "cartreg_argument_error")
  expect_error(
    grow(min_weight_leaf = 1, search = "optimal", max_depth = 2),
    "min_weight_leaf",
    class = "cartreg_combination_error"
  )
})
