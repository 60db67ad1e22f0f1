fit <- cart_regressor(1:8, c(1, 1, 2, 2, 6, 6, 9, 13))

test_that("the given nodes become leaves", {
  expect_identical(tree_nodes(fit)$n, c(8L, 4L, 2L, 2L, 4L, 3L, 2L, 1L, 1L))
  pruned <- prune_tree(fit, nodes = 5)
  expect_equal(fitted(pruned), c(1, 1, 2, 2, rep(8.5, 4)))
  expect_equal(pruning_path(pruned)$loss, c(132, 34, 33))
  expect_equal(pruning_path(pruned)$alpha, c(98, 1, 0))
  expect_equal(rmse(pruned), sqrt(33 / 8))
  # A node below another, or a leaf, adds nothing.
  expect_identical(prune_tree(fit, nodes = c(7, 5, 3)), pruned)
  expect_identical(count_leaves(prune_tree(fit, nodes = c(2, 6))), 3L)
  expect_identical(prune_tree(fit, nodes = integer()), fit)
})

test_that("equations that are left are those of their nodes", {
  grow <- function(depth) {
    cart_regressor(Ozone ~ ., airquality, leaf = "linear", max_depth = depth)
  }
  nodes <- tree_nodes(grow(2))
  pruned <- prune_tree(
    grow(2),
    nodes = which(nodes$depth == 1),
    data = airquality
  )
  expect_equal(fitted(pruned), fitted(grow(1)))
  expect_equal(variable_importance(pruned), variable_importance(grow(1)))
})

test_that("bad nodes are refused, and leaves warned of", {
  expect_refusal(prune_tree(fit, nodes = 10), "1 to 9")
  expect_refusal(prune_tree(fit, nodes = c(2, NA)), "`nodes`")
  expect_refusal(prune_tree(fit, nodes = "2"), "`nodes`")
  expect_refusal(prune_tree(fit, leaves = 2, nodes = 2), "one of")
  expect_identical(expect_one_warning(prune_tree(fit, nodes = 3), "leaf"), fit)
})

test_that("merging joins leaves of one decided class until none are left", {
  set.seed(1)
  d <- data.frame(x = runif(400), z = runif(400))
  d$y <- ifelse(runif(400) < d$x * d$z, "bad", "good")
  grown <- cart_classifier(y ~ ., d, max_depth = 5, min_samples_leaf = 15)
  for (fit in list(grown, set_decision(grown, costs = c(bad = 6)))) {
    merged <- prune_tree(fit, merge = TRUE)
    expect_lt(count_leaves(merged), count_leaves(fit))
    expect_identical(predict(merged, d), predict(fit, d))
    leaves <- subset(tree_nodes(merged), is_leaf)
    expect_identical(anyDuplicated(leaves[c("parent", "prediction")]), 0L)
    expect_equal(
      predict(merged, type = "prob")[, "bad"],
      ave(d$y == "bad", predict(merged, type = "leaf"))
    )
    expect_identical(prune_tree(merged, merge = TRUE), merged)
    expect_equal(
      tree_nodes(prune_tree(through_json(fit), merge = TRUE)),
      tree_nodes(merged)
    )
    expect_identical(
      prune_tree(fit, leaves = 6, merge = TRUE),
      prune_tree(prune_tree(fit, leaves = 6), merge = TRUE)
    )
  }
  expect_refusal(prune_tree(grown, merge = NA), "`merge`")
})

test_that("a regression tree has no classes to merge", {
  expect_error(prune_tree(fit, merge = TRUE), class = "cartreg_task_error")
})
