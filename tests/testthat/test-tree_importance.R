test_that("importance is the share of the loss that each predictor removes", {
  d <- data.frame(unused = 0, b = c(0, 1, 0, 1), a = c(0, 0, 1, 1))
  expect_equal(
    variable_importance(cart_regressor(d, 3 * d$a + d$b, prune = "none")),
    data.frame(variable = c("a", "b", "unused"), importance = c(0.9, 0.1, 0))
  )
})

test_that("importance equals a sum over the table of nodes", {
  expect_for_seeds(1:30, function(seed) {
    case <- random_case(seed, 30:80)
    criterion <- c("squared_error", "absolute_error", "poisson")[seed %% 3 + 1]
    fit <- fit_case(case, criterion = criterion, cp = 0.005 * (seed %% 2))
    nodes <- tree_nodes(fit)
    found <- variable_importance(fit)
    removed <- vapply(
      found$variable,
      function(name) {
        inner <- nodes$node[nodes$variable %in% name]
        sum(nodes$loss[inner]) - sum(nodes$loss[nodes$parent %in% inner])
      },
      0
    )
    shares <- if (sum(removed) > 1e-9) removed / sum(removed) else 0 * removed
    all.equal(sort(unname(shares), decreasing = TRUE), found$importance)
  })
})

test_that("a tree that removes nothing gives zeros", {
  fit <- cart_regressor(c(1, 1, 2, 2), c(0.1, 0.7, 0.3, 0.5))
  expect_identical(variable_importance(fit)$importance, 0)
})

test_that("importance ignores units and shrinkage", {
  expected <- variable_importance(cart_regressor(
    mpg ~ .,
    mtcars,
    prune = "none"
  ))
  fit <- cart_regressor(mtcars[-1], mtcars$mpg * 1e200, shrink = 10)
  expect_equal(variable_importance(fit), expected)
})

test_that("the terms of linear leaves count", {
  d <- expand.grid(a = 1:6, b = 1:6)
  fit <- cart_regressor(d, 3 * d$a + d$b, leaf = "linear", prune = "none")
  expect_equal(variable_importance(fit)$importance, c(0.9, 0.1))
})
