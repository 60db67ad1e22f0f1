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
  fit <- update(
    cart_regressor(mpg ~ halve(wt), mtcars, prune = "none"),
    . ~ . + hp
  )
  expect_setequal(variable_importance(fit)$variable, c("halve(wt)", "hp"))
})

test_that("update() refuses what it cannot do", {
  fit <- cart_regressor(mtcars["wt"], mtcars$mpg, prune = "none")
  expect_refusal(update(fit, . ~ . + hp), "no formula")
  inlined <- do.call(cart_regressor, list(mpg ~ wt, mtcars))
  expect_refusal(update(inlined, max_depth = 1), "`data`")
  expect_identical(nobs(update(inlined, data = mtcars[1:5, ])), 5L)
})

test_that("update() leaves new weights and folds out of an old dot", {
  d <- data.frame(a = 1:8, b = 8:1, w = 1:2, fold = rep(1:2, each = 4), y = 1:8)
  fit <- cart_regressor(y ~ ., d, prune = "none")
  fit <- update(fit, . ~ . - a, weights = w, folds = "fold", prune = "min")
  expect_identical(variable_importance(fit)$variable, "b")
})

test_that("update() asks for what its call can no longer find", {
  groups <- split(mtcars, mtcars$am)
  fit <- lapply(groups, cart_regressor, formula = mpg ~ wt)[[1]]
  expect_refusal(update(fit, max_depth = 1), "`data` again")
  expect_identical(nobs(update(fit, data = groups[[2]])), 13L)
  fit <- (function(df, k) cart_regressor(mpg ~ wt, df, cp = k))(mtcars, 0)
  expect_refusal(update(fit), "`data` and `cp` again")
})

test_that("update() warns of what has changed behind its back", {
  d <- mtcars
  depth <- 2
  model <- mpg ~ wt
  fit <- cart_regressor(model, d, weights = hp, max_depth = depth)
  expect_silent(update(fit, cp = 0.1))
  for (column in c("mpg", "wt")) {
    d[[column]] <- rev(d[[column]])
    expect_warning(update(fit), "`data` has", class = "cartreg_changed_warning")
    expect_silent(update(fit, data = d))
    d <- mtcars
  }
  d$hp <- 1
  depth <- 3
  model <- mpg ~ qsec
  expect_one_warning(update(fit), "`max_depth`, `formula` and `weights`")
})

test_that("update() works after parsnip::repair_call()", {
  skip_if_not_installed("parsnip")
  spec <- parsnip::decision_tree("regression", "cartreg", tree_depth = 2)
  model <- parsnip::repair_call(parsnip::fit(spec, mpg ~ wt, mtcars), mtcars)
  expect_identical(
    tree_nodes(update(model$fit, min_samples_leaf = 5)),
    tree_nodes(
      cart_regressor(mpg ~ wt, mtcars, max_depth = 2, min_samples_leaf = 5)
    )
  )
})

test_that("update() warns if a computed formula now means another", {
  target <- "mpg"
  fit <- cart_regressor(reformulate("wt", target), mtcars, prune = "none")
  expect_silent(update(fit, max_depth = 1))
  target <- "hp"
  expect_warning(update(fit, max_depth = 1), class = "cartreg_changed_warning")
})

test_that("update() is silent about folds that it leaves unused", {
  fit <- cart_regressor(mpg ~ ., mtcars, prune = "min", folds = gear)
  full <- expect_silent(update(fit, prune = "none"))
  expect_identical(
    tree_nodes(full),
    tree_nodes(cart_regressor(mpg ~ . - gear, mtcars, prune = "none"))
  )
})

test_that("a stored call that named no size still grows its tree in full", {
  fit <- cart_regressor(mpg ~ ., mtcars, prune = "none")
  old <- fit
  old$call$prune <- NULL
  expect_identical(tree_nodes(update(old)), tree_nodes(fit))
  expect_identical(update(old, prune = "auto", evaluate = FALSE)$prune, "auto")
})

test_that("a loss's own argument goes when update() changes the loss", {
  fit <- cart_regressor(
    cars[1],
    cars[2],
    criterion = "quantile",
    quantile = 0.9
  )
  expect_null(update(fit, criterion = "gamma")$call$quantile)
  expect_identical(update(fit, criterion = "quantile")$call$quantile, 0.9)
})

test_that("new weights are not mistaken for new data", {
  fit <- cart_regressor(mpg ~ wt, mtcars, max_depth = 2)
  expect_silent(update(fit, weights = am))
  cells <- as.data.frame(Titanic)
  fit <- cart_classifier(Survived ~ Sex, cells, max_depth = 1)
  expect_silent(update(fit, weights = Freq))
})
