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
  expect_true(hinted(prune = "none"))
  expect_false(hinted())
  expect_false(hinted(max_depth = 3))
  expect_false(hinted(prune = "min", folds = airquality$Month))
})

test_that("so does one that has set apart each row of a rare class", {
  hinted <- function(y, ...) {
    any(grepl("memorised", printed_lines(cart_classifier(1:1000, y, ...))))
  }
  expect_true(hinted(1:1000 %% 50 == 7, prune = "none"))
  expect_false(hinted(1:1000 %% 50 == 7, min_samples_leaf = 20))
  expect_false(hinted(1:1000 %% 100 < 50, prune = "none"))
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

test_that("the header leads with the held-out score, and says what chose", {
  lines <- printed_lines(cart_regressor(mpg ~ ., mtcars))
  expect_match(lines[2], "^Cross-validated RMSE")
  expect_match(lines[3], "^Training RMSE")
  expect_match(lines[4], "^Size chosen by 10-fold cross-validation")
  expect_false(any(grepl("limited", lines)))
  expect_output(
    print(cart_regressor(mpg ~ ., mtcars[1:19, ])),
    "Grown in full: under 20 rows"
  )
  expect_output(
    print(cart_regressor(mag ~ ., quakes, prune = "auto", max_depth = 1)),
    "Size chosen.*limited by max_depth = 1"
  )
})

test_that("a large tree gives the call for a small one with most of its fit", {
  set.seed(1)
  fit <- cart_regressor(y ~ ., friedman_table(1000))
  line <- grep("% of the fit", printed_lines(fit), value = TRUE)
  small <- eval(str2lang(sub(".*: ", "", line)))
  path <- pruning_path(fit)
  gain <- path$cv_error[1] - path$cv_error
  enough <- gain >= 0.9 * gain[path$leaves == count_leaves(fit)]
  expect_identical(count_leaves(small), min(path$leaves[enough]))
})

test_that("the header names identifiers, and weights taken as counts", {
  named <- cbind(mtcars, name = rownames(mtcars))
  expect_output(print(cart_regressor(mpg ~ ., named)), "identifiers: name\\.")
  cells <- as.data.frame(Titanic)
  expect_output(
    print(cart_classifier(Survived ~ ., cells, weights = Freq)),
    "2,201 cases.*weights were taken as counts"
  )
})
