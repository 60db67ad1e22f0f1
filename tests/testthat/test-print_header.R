test_that("a single leaf says why, and every method works on it", {
  fits <- list(
    "one row" = cart_regressor(1, 5),
    "constant" = cart_regressor(1:3, c(5, 5, 5)),
    "no predictors" = cart_regressor(
      y ~ 1,
      data.frame(y = 4:6),
      prune = "none"
    ),
    "no predictors" = cart_regressor(matrix(0, 3, 0), 4:6),
    "no predictor varies" = cart_regressor(
      data.frame(a = NA, b = "k", c = rep(1, 3)),
      4:6
    ),
    "max_depth = 0" = cart_regressor(1:3, 4:6, max_depth = 0),
    "max_leaves = 1" = cart_regressor(1:3, 4:6, max_leaves = 1),
    "min_samples_leaf = 2" = cart_regressor(1:3, 4:6, min_samples_leaf = 2),
    "min_samples_split = 4" = cart_regressor(1:3, 4:6, min_samples_split = 4),
    "cp = 1" = cart_regressor(1:3, 4:6, cp = 1),
    "monotone" = cart_regressor(1:3, 4:6, monotone = c(x = -1)),
    "one row" = cart_regressor(1, 5, leaf = "linear", prune = "min")
  )
  for (i in seq_along(fits)) {
    fit <- fits[[i]]
    expect_output(print(fit), names(fits)[i])
    expect_output(print(summary(fit)), names(fits)[i])
    expect_equal(predict(fit, data.frame(x = 1:2)), c(5, 5))
    expect_equal(tree_list(fit)$prediction, 5)
    expect_true_rules(fit, data.frame(x = 1:2))
    expect_identical(pruning_path(prune_tree(fit, leaves = 1))$leaves, 1L)
    expect_identical(sum(variable_importance(fit)$importance), 0)
    expect_equal(rmse(fit), sqrt(mean(residuals(fit)^2)))
  }
})

test_that("only a tree that has memorised its rows gets the hint", {
  hinted <- function(...) {
    any(grepl(
      "memorised",
      printed_lines(cart_regressor(Ozone ~ ., airquality, ...))
    ))
  }
  expect_true(hinted())
  expect_false(hinted(max_depth = 3))
  expect_false(hinted(prune = "min", folds = airquality$Month))
})

test_that("so does one that has set apart each row of a rare class", {
  hinted <- function(y, ...) {
    any(grepl("memorised", printed_lines(cart_classifier(1:1000, y, ...))))
  }
  expect_true(hinted(1:1000 %% 50 == 7))
  expect_false(hinted(1:1000 %% 50 == 7, min_samples_leaf = 20))
  expect_false(hinted(1:1000 %% 100 < 50))
})

test_that("the header names what is not the default", {
  header <- function(...) printed_lines(cart_regressor(mpg ~ ., mtcars, ...))[2]
  expect_match(header(criterion = "absolute_error"), "absolute error")
  expect_match(
    header(criterion = "poisson", monotone = c(wt = -1)),
    "Poisson.*wt falling"
  )
  expect_match(header(leaf = "linear", shrink = 2.5), "linear.*shrink = 2.5")
})
