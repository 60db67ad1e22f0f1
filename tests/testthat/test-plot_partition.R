test_that("a leaf has one colour in the tree and in the partition", {
  fit <- ozone_tree(max_leaves = 6)
  leaves <- which(tree_nodes(fit)$is_leaf)
  for (palette in list(NULL, "Heat")) {
    picture <- picture_of(fit, "fit", data = airquality, palette = palette)
    fills <- shade(marks_of(picture, "boxes")[[1L]]$value, picture$scale)
    expect_length(unique(fills), 6L)
    expect_among(fills, drawn_fills(plot(fit, palette = palette)))
    # Nor does it change when only a branch is drawn.
    branch <- drawn_fills(plot(fit, node = 7, palette = palette))
    expect_among(fills[leaves > 7L], branch)
  }
})

test_that("every cut and every region with room is labelled", {
  fit <- ozone_tree(max_leaves = 6)
  nodes <- tree_nodes(fit)
  text <- drawn_text(plot(fit, "fit", airquality, digits = 4))
  expect_among(as.character(na.omit(nodes$threshold)), text)
  expect_among(as.character(signif(nodes$prediction[nodes$is_leaf], 4)), text)
  text <- drawn_text(plot(fit, "fit", airquality, show = c("id", "n")))
  expect_among(c("node 5", "n = 52"), text)
})

test_that("a cut spans the region that it divides", {
  data <- data.frame(a = c(0, 0, 4, 4), b = c(0, 2, 0, 2), y = c(0, 0, 8, 10))
  fit <- cart_regressor(y ~ a + b, data, prune = "none")
  cuts <- marks_of(picture_of(fit, "fit", data = data), "fitted")[[1L]]
  ends <- cbind(cuts$x, cuts$x2, cuts$y, cuts$y2)[cuts$is_cut, ]
  expect_equal(ends, rbind(c(2, 2, -0.1, 2.1), c(2, 4.2, 1, 1)))
})

test_that("a narrow region has an upright label, and a tiny one none", {
  cells <- data.frame(x = 0, y = 0, x2 = c(80, 12, 4), y2 = 80, text = "123.4")
  plates <- on_device(place_cell_labels(cells, figure_page(1)))
  expect_identical(plates$turned, c(FALSE, TRUE))
})

test_that("limits widen the regions, and may leave some out", {
  fit <- ozone_tree(max_depth = 1)
  wide <- picture_of(fit, "fit", data = airquality, ylim = c(0, 200))
  regions <- marks_of(wide, "boxes")[[1L]]
  expect_equal(c(regions$y, regions$y2), c(-10, 82.5, 82.5, 210))
  narrow <- picture_of(fit, "fit", data = airquality, ylim = c(60, 70))
  expect_length(marks_of(narrow, "boxes")[[1L]]$y, 1L)
})

test_that("a class's region has its leaf's colour, and its rows their own", {
  fit <- iris_tree(max_leaves = 3)
  picture <- picture_of(fit, "fit", data = iris)
  expect_among(marks_of(picture, "boxes")[[1L]]$fill, drawn_fills(plot(fit)))
  dots <- marks_of(picture, "dots")[[1L]]
  expect_identical(picture$key$label[dots$series], as.character(iris$Species))
  expect_identical(picture$key$shape[dots$series], dots$shape)
  expect_among("virginica (98%)", drawn_text(plot(fit, "fit", iris)))
})
