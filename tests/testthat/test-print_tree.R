body_of <- function(...) {
  lines <- printed_lines(...)
  lines[-seq_len(match("", lines))]
}

test_that("the indented form has a line for each node", {
  fit <- cart_regressor(c(1, 2, 2, 3), c(1, 2, 3, 6))
  expect_identical(
    body_of(fit, style = "tree"),
    c(
      "[1] root: 3.0 (n = 4)",
      "| [2] x <= 2.5: 2.0 (n = 3)",
      "| | [3] x <= 1.5: 1.0 (n = 1) *",
      "| | [4] x > 1.5: 2.5 (n = 2) *",
      "| [5] x > 2.5: 6.0 (n = 1) *",
      "* marks a leaf."
    )
  )
  branch <- body_of(fit, style = "tree", node = 2)
  expect_identical(branch[1L], "From node 2: x <= 2.5")
  expect_identical(branch[3L], "| [3] x <= 1.5: 1.0 (n = 1) *")
  expect_length(branch, 5L)
  expect_length(grep("then", body_of(fit, node = 2)), 2L)
  expect_match(body_of(fit, style = "tree", node = 5)[2L], "6 .n = 1. [*]")
  expect_match(body_of(fit, style = "tree", n = 1)[5L], "2 more rules")
  expect_refusal(print(fit, node = 6), "from 1 to 5")
  expect_refusal(print(fit, style = "list"), "\"rules\" or \"tree\"")
})

test_that("every kind of tree has an indented form", {
  data <- transform(mtcars, cyl = factor(cyl))
  fits <- list(
    cart_regressor(mpg ~ wt + hp, data, leaf = "linear", max_depth = 1),
    cart_regressor(mpg ~ wt + cyl, data, leaf = "additive", max_depth = 1),
    cart_classifier(cyl ~ mpg, data, max_depth = 2, costs = c(`6` = 3)),
    cart_classifier(am ~ wt, data, weights = qsec, max_depth = 1),
    cart_classifier(am ~ wt, data, max_depth = 0)
  )
  expect_text_snapshot(unlist(lapply(fits, body_of, style = "tree")))
})

test_that("a deep tree keeps its lines short", {
  fit <- cart_classifier(1:1200, rep(c("a", "b"), 600), prune = "none")
  lines <- body_of(fit, style = "tree", n = Inf)
  expect_match(lines, "(depth 1199)", fixed = TRUE, all = FALSE)
  expect_lte(max(nchar(lines)), 80L)
})
