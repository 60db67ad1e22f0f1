# Leaves 2 and 3 predict 1 and 9, each from half of the rows.
step_tree <- function(...) {
  cart_regressor(y ~ x, data.frame(x = 1:10, y = rep(c(1, 9), each = 5)), ...)
}
later <- data.frame(x = c(1, 2, 7, 8, 9), y = c(0, 4, 5, 6, 7), w = 5:1)

test_that("each leaf has its prediction, actual and interval, highest first", {
  picture <- picture_of(step_tree(), "leaves", data = later)
  expect_identical(picture$y$labels, c("x <= 5.5 [2]", "x > 5.5 [3]"))
  dots <- marks_of(picture, "dots")
  expect_equal(dots[[1L]][c("x", "y")], list(x = c(6, 2), y = 2:1))
  expect_equal(dots[[2L]]$x, c(9, 1))
  ends <- marks_of(picture, "lines")[[1L]]$x
  expect_equal(ends[1:2], c(t.test(5:7)$conf.int))
  # The interval of two rows runs off the axis.
  expect_equal(ends[4:5], picture$panels[[1L]]$x$limits)
  expect_match(picture$notes[1L], "prediction is outside 1 of 2 intervals")

  bars <- lapply(picture$panels[[2L]]$marks, `[[`, "x2")
  expect_equal(bars, list(c(0.5, 0.5), c(0.6, 0.4)))
})

test_that("a report draws what the view of its fit does", {
  report <- leaf_report(step_tree(), later, weights = w)
  expect_identical(
    pdf_lines(plot(report), 7, 5)[-(1:10)],
    pdf_lines(plot(step_tree(), "leaves", later, weights = w), 7, 5)[-(1:10)]
  )
  expect_identical(on_device(expect_invisible(plot(report))), report)
  narrow <- leaf_report(step_tree(), later, level = 0.8)
  expect_among("Actual, 80% interval", drawn_text(plot(narrow)))
})

test_that("leaves without rows or room are counted", {
  text <- drawn_text(plot(step_tree(), "leaves", later[1L, ]))
  expect_match(text, "No row reaches 1 leaf.", fixed = TRUE, all = FALSE)

  fit <- cart_regressor(mag ~ ., quakes, max_leaves = 60)
  text <- drawn_text(plot(fit, "leaves"))
  drawn <- sum(startsWith(text, "node "))
  expect_match(text, sprintf("The largest %d of 60 leaves", drawn), all = FALSE)
})

test_that("a classifier's leaves are shares of the class that each predicts", {
  picture <- picture_of(iris_tree(max_leaves = 3), "leaves", data = iris)
  expect_equal(marks_of(picture, "dots")[[1L]]$x, c(1, 49 / 54, 45 / 46))
  expect_match(picture$y$labels[1L], "virginica")
})

test_that("the leaves look as they did", {
  odd <- seq(1, 1000, by = 2)
  fit <- cart_regressor(mag ~ ., quakes[odd, ], max_leaves = 5)
  expect_picture("leaves", plot(fit, "leaves", quakes[-odd, ]))
})

test_that("a long rule is broken before an `and`, if its row is tall enough", {
  grid <- expand.grid(distance_to_station = 0:1, number_of_bedrooms = 0:1)
  fit <- cart_regressor(grid, c(0, 10, 1, 11))
  expect_identical(
    picture_of(fit, "leaves")$y$labels[1L],
    "distance_to_station <= 0.5\nand number_of_bedrooms <= 0.5 [3]"
  )
  expect_among("node 3", drawn_text(plot(fit, "leaves"), 4, 2))
})

test_that("the note says plainly when no prediction is off", {
  picture <- picture_of(ozone_tree(max_depth = 1), "leaves", data = airquality)
  expect_match(picture$notes[1L], "No prediction is outside its interval.")
})

test_that("two classes are drawn as rates of the event", {
  fit <- cart_classifier(late ~ debt, loans, max_depth = 1)
  picture <- picture_of(fit, "leaves")
  expect_equal(marks_of(picture, "dots")[[1L]]$x, c(3 / 4, 1 / 6))
  expect_identical(picture$panels[[1L]]$label, "Rate of yes")
})

test_that("a report without outcomes shows how the shares moved", {
  picture <- picture_of(step_tree(), "leaves", data = later["x"])
  expect_match(picture$notes[1L], "no outcomes")
  # 0.1 log(0.6 / 0.5) - 0.1 log(0.4 / 0.5)
  expect_match(picture$notes[2L], "0.041", fixed = TRUE)
})

test_that("a report by groups has a tile for each leaf in each", {
  report <- leaf_report(step_tree(), later, by = c("a", "b", "a", "b", "b"))
  text <- drawn_text(plot(report))
  expect_among(c("Expected", "a", "b", "33%", "67%", "(6.5)"), text)
  expect_among("Predicted", drawn_text(plot(report[report$group == "b", ])))
  skip_if_not_installed("ggplot2", "3.4.0")
  expect_among("67%", drawn_text(print(ggplot2::autoplot(report))))
})
