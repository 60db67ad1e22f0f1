test_that("a classifier's boxes have its classes and their shares", {
  text <- drawn_text(plot(iris_tree(max_leaves = 3)))
  expect_identical(text[1L], "Classification tree for Species")
  # 49 versicolor and 5 virginica have long, narrow petals.
  expect_among(c("versicolor", "0%  91%  9%", "n = 54"), text)
  precise <- drawn_text(plot(iris_tree(max_leaves = 3), digits = 3))
  expect_among("0.0%  90.7%  9.3%", precise)
  traced <- drawn_text(plot(iris_tree(max_leaves = 3), highlight = iris[51, ]))
  expect_match(traced, "node 4: Species = versicolor .91%.$", all = FALSE)
  expect_picture("classes", plot(iris_tree(max_leaves = 4)))
})

test_that("a bar is divided as its node's rows are", {
  fit <- cart_classifier(1:4, c("a", "a", "a", "b"), max_depth = 0)
  tree <- marks_of(picture_of(fit, "tree"), "fitted")[[1L]]
  marks <- on_device(tree$draw(figure_page(1), tree))
  bar <- Find(function(mark) identical(mark$kind, "boxes"), marks)
  expect_equal(proportions(bar$x2 - bar$x), c(0.75, 0.25))
  expect_equal(bar$x[2L], bar$x2[1L])
  expect_identical(bar$fill, class_colours(c("a", "b"), NULL))
})

test_that("inner nodes drop their shares before a branch is collapsed", {
  text <- drawn_text(plot(iris_tree(max_leaves = 4)), 4, 3)
  expect_false(any(endsWith(text, " leaves")))
  expect_false("33%  33%  33%" %in% text)
  expect_among(c("n = 150", "100%  0%  0%"), text)
})

test_that("every box names its class, however crowded the tree", {
  fit <- cart_classifier(factor(stations %% 2) ~ ., quakes, max_leaves = 60)
  text <- drawn_text(plot(fit, show = "n"), 700 / 72, 500 / 72)
  expect_true(any(endsWith(text, " leaves")))
  # The key names each class once more.
  expect_identical(sum(text %in% 0:1), sum(startsWith(text, "n = ")) + 2L)
})

test_that("classes take their colours in order or by name", {
  expect_identical(class_colours(c("a", "b"), c("red", "tan")), c("red", "tan"))
  by_name <- c(b = "red", a = "tan")
  expect_identical(class_colours(c("a", "b"), by_name), c("tan", "red"))
  expect_length(unique(class_colours(as.character(1:64), NULL)), 64L)
  expect_error(
    plot(iris_tree(), palette = c("red", "tan")),
    "2 colours, but there are 3 classes",
    class = "cartreg_argument_error"
  )
})

test_that("every view draws every kind of classifier", {
  data <- transform(iris, one = "a", many = rep_len(1:40, 150L), w = 1:3)
  data$unused <- factor(data$Species, c("none", levels(data$Species)))
  fits <- list(
    cart_classifier(
      Species ~ Sepal.Width,
      data,
      criterion = "entropy",
      prune = "none"
    ),
    cart_classifier(unused ~ Petal.Width + factor(w), data, max_depth = 2),
    cart_classifier(many ~ Sepal.Width + Petal.Width, data, max_leaves = 20),
    cart_classifier(
      w > 1 ~ Species,
      data,
      class_weights = "balanced",
      prune = "none"
    ),
    iris_tree(max_depth = 0),
    cart_classifier(one ~ Sepal.Width, data, prune = "none")
  )
  on_device(
    for (fit in fits) {
      single <- length(fit$response$classes) == 1L
      for (type in setdiff(plain_views(fit), if (single) "roc")) {
        rows <- if (!type %in% c("tree", "pruning", "importance")) data
        expect_silent(plot(fit, type, rows))
      }
    }
  )
})
