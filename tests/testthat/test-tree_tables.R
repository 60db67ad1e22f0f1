fit <- cart_regressor(c(1, 2, 2, 3), c(1, 2, 3, 6))

test_that("tree_nodes() lists the nodes in preorder", {
  expect_equal(
    tree_nodes(fit),
    data.frame(
      node = 1:5,
      parent = c(NA, 1, 2, 2, 1),
      depth = c(0, 1, 2, 2, 1),
      is_leaf = c(FALSE, FALSE, TRUE, TRUE, TRUE),
      variable = c("x", "x", NA, NA, NA),
      threshold = c(2.5, 1.5, NA, NA, NA),
      n = c(4, 3, 1, 2, 1),
      prediction = c(3, 2, 1, 2.5, 6),
      loss = c(14, 2, 0, 0.5, 0)
    )
  )
})

test_that("tree_rules() has a row for each leaf", {
  rules <- tree_rules(fit)
  expect_named(rules, c("leaf", "rule", "code", "prediction", "n"))
  expect_equal(
    rules[-(2:3)],
    data.frame(leaf = 3:5, prediction = c(1, 2.5, 6), n = c(1, 2, 1))
  )
})

test_that("tree_list() nests the nodes, each child with its condition", {
  expect_equal(
    tree_list(fit),
    list(
      n = 4,
      prediction = 3,
      variable = "x",
      left = list(
        condition = "x <= 2.5",
        n = 3,
        prediction = 2,
        variable = "x",
        left = list(condition = "x <= 1.5", n = 1, prediction = 1),
        right = list(condition = "x > 1.5", n = 2, prediction = 2.5)
      ),
      right = list(condition = "x > 2.5", n = 1, prediction = 6)
    )
  )
})

test_that("rules merge sets, name their levels and mention gaps", {
  rules <- function(...) tree_rules(cart_regressor(...))$rule
  expect_identical(
    rules(c("a", "a", "a", "b", "c"), c(0, 0, 0, 1, 9)),
    c("x = a", "x = b", "x = c")
  )
  expect_identical(
    rules(c("a", "a", "a", "a", "b", "b", "c"), c(0, 0, 0, 0, 8, 8, 9)),
    c("x = a", "x = b", "x = c")
  )
  expect_identical(
    rules(c(1, 2, NA), c(0, 5, 0)),
    c("x <= 1.5 or missing", "x > 1.5")
  )
  expect_identical(rules(c(1, 1, 2), c(0, 0, 5)), c("x <= 1.5", "x > 1.5"))
})
