test_that("a weighted fit shows each leaf's weight", {
  fit <- cart_regressor(1:4, c(1, 1, 5, 5), weights = c(1, 0.5, 2000, 3))
  expect_identical(tree_rules(fit)$weight, c(1.5, 2003))
  expect_identical(tidy(fit)$weight, c(1.5, 2003))
  expect_output(print(fit), "(n = 2, weight = 2,003)", fixed = TRUE)
  expect_output(print(summary(fit)), "Weight per leaf: 1.5 to 2,003")
  expect_null(tree_rules(cart_regressor(1:4, 1:4))$weight)
})

test_that("events are the observed ones, whatever the leaf predicts", {
  d <- data.frame(x = 1:4, e = c(1, 2, 3, 4), y = c(1, 4, 30, 80))
  fit <- cart_regressor(
    y ~ x,
    d,
    criterion = "poisson",
    exposure = e,
    shrink = 9
  )
  expect_identical(tree_rules(fit)$events, d$y)
  for (copy in list(fit, through_json(fit))) {
    rules <- tree_rules(prune_tree(copy, leaves = 2))
    expect_identical(rules$exposure, c(3, 7))
    expect_identical(rules$events, c(5, 110))
  }
  look <- node_look(fit, list(), "n")
  labels <- tree_labels(fit, 1:7, c(4L, 2L, 1L, 1L, 2L, 1L, 1L), look)(20L)
  expect_identical(
    labels$text[labels$node == 5 & labels$role == "detail"],
    c("n = 2", "exposure = 7", "events = 110")
  )
})
