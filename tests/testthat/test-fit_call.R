sizing <- function(fit) fit$settings$prune

test_that("a call chooses its size unless it names one", {
  grow <- function(...) cart_regressor(mpg ~ ., mtcars, ...)
  expect_identical(sizing(grow()), "auto")
  expect_identical(sizing(grow(criterion = "gamma", digits = 1)), "auto")
  expect_identical(sizing(expect_silent(grow(folds = 5))), "auto")
  expect_identical(sizing(cart_classifier(Species ~ ., iris)), "auto")
  defaults <- list(
    cp = 0,
    max_depth = Inf,
    max_leaves = Inf,
    min_samples_split = 2,
    min_samples_leaf = 1,
    min_weight_leaf = 0,
    shrink = 0,
    search = "greedy"
  )
  full <- tree_nodes(grow(prune = "none"))
  for (name in names(defaults)) {
    expect_identical(tree_nodes(do.call(grow, defaults[name])), full)
  }
  limited <- grow(prune = "auto", max_depth = 1)
  expect_identical(sizing(limited), "auto")
  expect_lte(count_leaves(limited), 2)
})

test_that("do.call() and update() follow the same rule", {
  fit <- cart_regressor(mpg ~ ., mtcars)
  called <- do.call(cart_regressor, list(mpg ~ ., mtcars))
  expect_identical(tree_nodes(called), tree_nodes(fit))
  expect_identical(tree_nodes(expect_silent(update(fit))), tree_nodes(fit))
  limited <- update(fit, max_depth = 4)
  expect_identical(sizing(limited), "none")
  expect_identical(sizing(update(limited, max_depth = NULL)), "auto")
})

cells <- as.data.frame(Titanic)
people <- cells[rep(seq_len(nrow(cells)), cells$Freq), 1:4]

test_that("a table, and whole weights on its cells, are counts", {
  expected <- tree_nodes(cart_classifier(Survived ~ ., people))
  fits <- list(
    cart_classifier(Survived ~ ., cells, counts = Freq),
    cart_classifier(cells[1:3], cells$Survived, counts = cells$Freq),
    cart_classifier(Survived ~ ., Titanic),
    cart_classifier(Survived ~ ., ftable(Titanic)),
    cart_classifier(Survived ~ ., Titanic, weights = Freq),
    cart_classifier(Survived ~ ., cells, weights = Freq),
    cart_classifier(Survived ~ ., cells[cells$Freq > 0, ], weights = Freq)
  )
  for (fit in fits) {
    expect_equal(tree_nodes(fit), expected)
  }
  crew <- cart_classifier(Survived ~ ., Titanic, subset = Class == "Crew")
  expect_equal(nobs(crew), 885)
})

test_that("frequency weights are counts", {
  skip_if_not_installed("hardhat")
  d <- transform(cars, n = hardhat::frequency_weights(rep(1:2, 25)))
  expect_equal(nobs(cart_regressor(dist ~ ., d, weights = n)), 75)
  cells$Freq <- hardhat::importance_weights(cells$Freq)
  expect_equal(nobs(cart_classifier(Survived ~ ., cells, weights = Freq)), 24)
})

test_that("other whole weights, and cells that are the response, are not", {
  weighted <- function(d) {
    nobs(cart_classifier(Survived ~ Sex, d, weights = Freq))
  }
  expect_equal(weighted(transform(cells, id = paste0("r", 1:32))), 24)
  expect_equal(weighted(transform(cells, x = 1:32)), 24)
  expect_equal(weighted(transform(cells, Freq = Freq / 2)), 24)
  expect_equal(weighted(rbind(cells, cells)), 48)
  expect_equal(nobs(cart_classifier(Survived ~ ., proportions(Titanic))), 24)
  expect_equal(nobs(cart_regressor(Freq ~ ., Titanic)), 32)
})

test_that("a series of weights must have the response's times", {
  y <- ts(1:30, start = 2000)
  expect_error(
    cart_regressor(1:30, y, weights = stats::lag(y, 1)),
    "times",
    class = "cartreg_error"
  )
  expect_error(fit_line(stats::lag(y, 1), y), "times", class = "cartreg_error")
})
