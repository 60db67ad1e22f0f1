test_that("a split prints as a worked exercise", {
  points <- data.frame(x = c(1, 2, 2, 3), y = c(1, 2, 3, 6))
  fit <- cart_regressor(y ~ x, points, prune = "none")
  expect_snapshot({
    explain_split(fit, points)
    explain_split(fit, points, node = 2)
    explain_split(fit, points, node = 4)
  })
})

test_that("a long list shows the best of each predictor", {
  fit <- cart_regressor(Ozone ~ ., airquality, max_depth = 1)
  found <- explain_split(fit, airquality)
  expect_snapshot({
    found
    print(found, n = 2)
  })
  expect_gt(length(capture.output(print(found, n = Inf))), nrow(found))
})

test_that("ties are pointed out", {
  data <- data.frame(a = c(0, 0, 1, 1), b = c(0, 1, 0, 1), y = c(0, 1, 1, 0))
  expect_snapshot(explain_split(cart_regressor(y ~ ., data), data))
})

test_that("the loss is named, and is the one before shrinkage", {
  data <- data.frame(x = 1:4, y = c(1, 3, 10, 12))
  says <- function(text, node = 1, ...) {
    found <- explain_split(
      cart_regressor(y ~ x, data, prune = "none", ...),
      data,
      node
    )
    expect_output(print(found), text, fixed = TRUE, width = 200)
  }
  says("mean is 2 and the loss (squared error about it) is 2.", 2, shrink = 4)
  says(
    "median is 6.5 and the loss (absolute error about it) is 18.",
    criterion = "absolute_error"
  )
  says("weighted Poisson deviance", criterion = "poisson", weights = 1:4)
  says("a penalty for each term", leaf = "linear")
  says("monotone order", monotone = c(x = 1))
})

test_that("losses beyond the range of doubles are not called ties", {
  for (size in c(1e-200, 1e200)) {
    fit <- cart_regressor(1:3, size * c(1, 2, 9))
    expect_output(print(explain_split(fit, 1:3)), "Rescale the response")
  }
})

test_that("a leaf says why it is one", {
  data <- data.frame(x = 1:6, y = c(1, 2, 4, 20, 20, 20))
  says <- function(text, fit, node = 2) {
    found <- explain_split(fit, data, node)
    expect_false(any(found$chosen))
    expect_output(print(found), text, fixed = TRUE, width = 200)
  }
  grow <- function(...) cart_regressor(y ~ x, data, ...)
  says("it is at max_depth = 1", grow(max_depth = 1))
  says("the response is constant", grow(max_depth = 1), node = 3)
  says("only one row", grow(), node = 4)
  says("fewer rows than min_samples_split = 4", grow(min_samples_split = 4))
  says("no legal split", grow(min_samples_leaf = 2))
  says("no legal split", cart_regressor(y ~ 1, data, prune = "none"), node = 1)
  says("the tree reached max_leaves = 2", grow(max_leaves = 2))
  says("its branch was pruned", grow(cp = 0.1))
  says("its branch was pruned", prune_tree(grow(), leaves = 2))
})

test_that("large losses have separators", {
  found <- explain_split(cart_regressor(1:4, 1e6 * c(1, 2, 8, 9)), 1:4)
  expect_output(print(found), "500,000,000,000  =   1,000,000,000,000")
  expect_output(print(found), "down from 50,000,000,000,000.", fixed = TRUE)
})

test_that("the penalty for many labels is part of the sum", {
  rows <- data.frame(x = sin(1:200), g = factor(1:200 %% 23))
  rows$y <- 3 * rows$x + cos(1:200 * 7)
  lines <- printed_lines(explain_split(cart_regressor(y ~ ., rows), rows))
  expect_match(lines, "right  [+]  penalty  = +loss$", all = FALSE)
  expect_match(lines, "^A column of many labels pays", all = FALSE)
})
