steps <- data.frame(x = 1:8, y = c(1, 1, 2, 2, 6, 6, 9, 13))
fit <- cart_regressor(y ~ x, steps, max_depth = 2)

move <- function(fit, data, node, split, ...) {
  set_split(fit, data, node, split, grow = "keep", ...)
}

test_that("a moved cut keeps the splits below it", {
  expect_identical(tree_nodes(fit)$threshold[c(1, 2, 5)], c(4.5, 2.5, 7.5))
  moved <- move(fit, steps, 1, ~ x <= 5)
  expect_identical(tree_nodes(moved)$threshold[c(1, 2, 5)], c(5, 2.5, 7.5))
  expect_equal(fitted(moved), rep(c(1, 10 / 3, 7.5, 13), c(2, 3, 2, 1)))
  for (copy in list(moved, through_json(moved))) {
    expect_output(print(explain_split(copy, steps, 2)), "kept when a cut")
  }
  expect_identical(
    move(fit, steps, 1, ~ x <= 4),
    set_split(fit, steps, 1, x <= 4)
  )
  expect_identical(count_leaves(move(fit, steps, 3, ~ x <= 1)), 5L)
})

test_that("a split that is left without rows on one side is dropped", {
  expect_message(moved <- move(fit, steps, 1, ~ x <= 2), "Dropped 1 split")
  expect_identical(tree_nodes(moved)$threshold, c(2, NA, 7.5, NA, NA))
  expect_equal(fitted(moved), rep(c(1, 5, 13), c(2, 5, 1)))
})

test_that("a set of levels keeps the branch that most of its rows had", {
  d <- expand.grid(g = letters[1:6], u = 0:1, v = 0:1)
  d$y <- ifelse(d$g %in% c("a", "b", "c"), d$u, 10 + d$v)
  fit <- cart_regressor(y ~ ., d, max_depth = 2)
  moved <- move(fit, d, 1, ~ g %in% c("b", "c"))
  others <- d$g %in% c("b", "c")
  expect_equal(fitted(moved)[others], d$u[others])
  expect_identical(c(na.omit(tree_nodes(moved)$variable)), c("g", "u", "v"))
  expect_refusal(move(fit, d, 1, ~ u <= 0), "splits on `g`")
  expect_refusal(set_split(fit, d, 1, g, grow = "kept"), "\"keep\"")
})

test_that("every kind of tree is true of its rows after a move", {
  for (name in names(edit_models)) {
    set.seed(match(name, names(edit_models)))
    model <- edit_models[[name]]
    d <- edit_rows(model, edit_kinds(), 80)
    fit <- edit_fit(model, d, max_depth = 3, min_samples_leaf = 4)
    fit <- set_split(fit, d, 1, x1 <= median(d$x1), weights = "w")
    for (cut in stats::quantile(d$x1, c(0.45, 0.9))) {
      fit <- suppressMessages(move(fit, d, 1, ~ x1 <= cut, weights = "w"))
      expect_identical(recount_agrees(fit, d, model), TRUE, label = name)
      expect_true(all(tree_nodes(fit)$n > 0))
    }
    for (node in tree_nodes(fit)$node) {
      expect_s3_class(explain_split(fit, d, node), "cartreg_candidates")
    }
  }
})
