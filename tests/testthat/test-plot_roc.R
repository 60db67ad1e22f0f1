test_that("the curve steps through the leaves, likeliest first", {
  # The leaves have 0 of 2, 1 of 3 and 3 of 3 rows of the second class.
  x <- c(1, 1, 2, 2, 2, 3, 3, 3)
  fit <- cart_classifier(x, c(0, 0, 0, 0, 1, 1, 1, 1))
  picture <- picture_of(fit, "roc")
  curve <- marks_of(picture, "lines")[[1L]]
  expect_equal(curve$x, c(0, 0, 0.5, 1))
  expect_equal(curve$y, c(0, 0.75, 1, 1))
  # Of the 16 pairs, 14 are in order and 2 tie.
  expect_identical(picture$key$label[1L], "1 (AUC 0.938)")
  own <- marks_of(picture, "dots")[[2L]]
  expect_equal(c(own$x, own$y), c(0, 0.75))
})

test_that("more classes have a curve each, against the rest", {
  fit <- cart_classifier(Species ~ Sepal.Length, iris, max_leaves = 5)
  shares <- predict(fit, iris, type = "prob")
  area <- vapply(
    colnames(shares),
    function(class) {
      own <- iris$Species == class
      ranks <- rank(shares[, class])
      (mean(ranks[own]) - 25.5) / 100
    },
    0
  )
  expect_identical(
    picture_of(fit, "roc")$key$label,
    sprintf("%s (AUC %.3f)", names(area), area)
  )
})

test_that("rows of one class have no curve", {
  expect_error(
    plot(iris_tree(), "roc", iris[1:5, ]),
    class = "cartreg_empty_error"
  )
})

test_that("the curve is that of the event, with the tree's own decision", {
  fit <- cart_classifier(late ~ debt, loans, max_depth = 1)
  picture <- picture_of(set_decision(fit, event = "no", threshold = 0.1), "roc")
  expect_match(picture$key$label[1L], "^no")
  own <- marks_of(picture, "dots")[[2L]]
  expect_equal(c(own$x, own$y), c(1, 1))
})
