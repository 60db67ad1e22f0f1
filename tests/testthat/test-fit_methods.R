test_that("fitted(), residuals() and nobs() agree with lm() on the leaves", {
  d <- cbind(airquality, w = rep_len(0:3, 153))
  fit <- cart_regressor(Ozone ~ ., d, weights = w, max_depth = 2)
  leaf <- factor(predict(fit, d, type = "leaf"))
  peer <- lm(Ozone ~ leaf, d, weights = w, na.action = na.exclude)
  expect_equal(fitted(fit), unname(fitted(peer)))
  expect_equal(residuals(fit), unname(residuals(peer)))
  expect_identical(nobs(fit), nobs(peer))
})

test_that("update() changes settings, data and formula", {
  expect_refit <- function(updated, ...) {
    expect_identical(tree_nodes(updated), tree_nodes(cart_regressor(...)))
  }
  fit <- cart_regressor(mpg ~ ., mtcars, max_depth = 2)
  expect_refit(update(fit, max_depth = 1), mpg ~ ., mtcars, max_depth = 1)
  expect_refit(update(fit, max_depth = NULL), mpg ~ ., mtcars)
  expect_refit(
    update(fit, data = mtcars[1:9, ]),
    mpg ~ .,
    mtcars[1:9, ],
    max_depth = 2
  )
  expect_refit(update(fit, . ~ . - wt), mpg ~ . - wt, mtcars, max_depth = 2)
  expect_refit(update(fit, log(.) ~ hp), log(mpg) ~ hp, mtcars, max_depth = 2)
  expect_refit(
    update(fit, weights = hp),
    mpg ~ .,
    mtcars,
    weights = hp,
    max_depth = 2
  )
  expect_identical(update(fit, cp = 0.1, evaluate = FALSE)$cp, 0.1)
})

test_that("update() keeps a formula's functions", {
  halve <- function(x) x / 2
  fit <- update(cart_regressor(mpg ~ halve(wt), mtcars), . ~ . + hp)
  expect_setequal(variable_importance(fit)$variable, c("halve(wt)", "hp"))
})

test_that("update() refuses what it cannot do", {
  fit <- cart_regressor(mtcars["wt"], mtcars$mpg)
  expect_refusal(update(fit, . ~ . + hp), "no formula")
  inlined <- do.call(cart_regressor, list(mpg ~ wt, mtcars))
  expect_refusal(update(inlined, max_depth = 1), "`data`")
  expect_identical(nobs(update(inlined, data = mtcars[1:5, ])), 5L)
})

test_that("update() leaves new weights and folds out of an old dot", {
  d <- data.frame(a = 1:8, b = 8:1, w = 1:2, fold = rep(1:2, each = 4), y = 1:8)
  fit <- cart_regressor(y ~ ., d)
  fit <- update(fit, . ~ . - a, weights = w, folds = "fold", prune = "min")
  expect_identical(variable_importance(fit)$variable, "b")
})

test_that("nobs() prints at the console", {
  expect_visible(nobs(cart_regressor(mpg ~ wt, mtcars, max_depth = 1)))
})
