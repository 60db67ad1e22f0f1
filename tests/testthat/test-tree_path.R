test_that("loss and alpha are in the response's units", {
  # The root loses 14, its best split leaves 2, and the next 0.5.
  path <- pruning_path(cart_regressor(1:4, c(1, 2, 3, 6)))
  expect_equal(path$loss, c(14, 2, 0.5, 0))
  expect_equal(path$alpha, c(12, 1.5, 0.5, 0))
})

test_that("the test error is that of each pruned tree", {
  set.seed(1)
  rows <- data.frame(x = runif(400), z = runif(400), w = rexp(400))
  rows$y <- exp(2 * abs(rows$x - 0.4) + rows$z * (rows$x > 0.7)) + rexp(400)
  train <- rows[1:300, ]
  test <- rows[301:400, ]
  test$y[1] <- test$x[2] <- NA
  settings <- list(
    list(shrink = 10),
    list(leaf = "linear"),
    list(criterion = "poisson"),
    list(criterion = "absolute_error")
  )
  for (more in settings) {
    fit <- do.call(
      cart_regressor,
      c(list(y ~ x + z, train, max_depth = 4), more)
    )
    path <- pruning_path(fit, test, "w")
    pruned <- lapply(path$leaves, \(k) {
      prune_tree(fit, leaves = k, data = train)
    })
    root <- if (is.null(more$leaf)) {
      pruned[[1]]
    } else {
      cart_regressor(y ~ 1, train, prune = "none")
    }
    expect_equal(
      path$test_error,
      vapply(pruned, deviance, 0, test, test$w) / deviance(root, test, test$w)
    )
    expect_equal(path$loss, vapply(pruned, deviance, 0))
  }
})

test_that("trees that a fit turned down have no test error", {
  set.seed(1)
  fit <- cart_regressor(mpg ~ wt, mtcars, prune = "1se")
  path <- pruning_path(fit, mtcars)
  kept <- path$leaves <= glance(fit)$leaves
  expect_equal(path$test_error, ifelse(kept, path$rel_error, NA))
})
