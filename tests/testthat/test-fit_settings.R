grow <- function(...) cart_regressor(Sepal.Length ~ ., iris, ...)

test_that("every setting refuses what is not one valid value, by name", {
  settings <- c(
    "min_samples_split",
    "min_samples_leaf",
    "max_depth",
    "max_leaves",
    "digits",
    "cp",
    "prune",
    "criterion",
    "leaf",
    "shrink",
    "search",
    "time_limit",
    "threads"
  )
  for (name in settings) {
    for (value in list(NULL, NA, NaN, -99, "3", c(2, 3), TRUE, list(2), mean)) {
      expect_error(
        do.call(grow, setNames(list(value), name)),
        paste0("`", name, "`"),
        class = "cartreg_error"
      )
    }
  }
})

test_that("messages say what was wanted and what arrived", {
  expect_refusal(grow(max_depth = 2.5))
  expect_refusal(grow(min_samples_leaf = 0))
  expect_refusal(grow(cp = Inf))
  expect_refusal(grow(prune = TRUE))
  expect_refusal(grow(criterion = "mse"))
  expect_refusal(grow(shrink = "auto"))
})

test_that("limits beyond any integer are taken at their word", {
  full <- tree_nodes(grow(prune = "none"))
  expect_identical(tree_nodes(grow(max_depth = 2^32, max_leaves = 1e300)), full)
  for (size in c(2^31, 2^32 + 1, Inf)) {
    expect_identical(count_leaves(grow(min_samples_leaf = size)), 1L)
    expect_identical(count_leaves(grow(min_samples_split = size)), 1L)
  }
  expect_identical(count_leaves(grow(max_depth = 0)), 1L)
  expect_identical(count_leaves(grow(max_leaves = 1)), 1L)
})

test_that("monotone must name ordered predictors", {
  expect_refusal(grow(monotone = 1), "name each")
  expect_refusal(grow(monotone = c(Petal.Width = 2)), "1, -1 or 0")
  expect_refusal(grow(monotone = c(Petal = 1)), "`Petal`")
  expect_refusal(grow(monotone = c(Species = 1)), "`Species`")
  unconstrained <- grow(monotone = c(Petal.Width = 0))
  expect_identical(tree_nodes(unconstrained), tree_nodes(grow()))
})

test_that("combinations that make no sense are refused by name", {
  rising <- c(Petal.Width = 1)
  expect_refusal(
    grow(leaf = "linear", criterion = "poisson"),
    "linear.*poisson"
  )
  expect_refusal(grow(leaf = "linear", monotone = rising), "linear.*monotone")
  expect_refusal(grow(shrink = "cv", monotone = rising), "shrink.*monotone")
})
