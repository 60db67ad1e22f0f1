four <- data.frame(x = c(1, 2, 2, 3), y = c(1, 2, 3, 6))

test_that("coordinates are left in place for more drawing", {
  on_device({
    plot(fit_line(four$x, four$y))
    expect_equal(par("usr")[1:2], c(0.9, 3.1))
  })
})

test_that("the line view looks as it did", {
  expect_picture("line", plot(fit_line(four$x, four$y)))
})

test_that("a line has views of its residuals and predictions", {
  line <- fit_line(four$x, four$y)
  dots <- function(type) {
    picture <- view_picture(line_views(type), line, list(), ggplot_room)
    marks_of(picture, "dots")[[1L]]
  }
  # The line is y = 2.5x - 2.
  expect_equal(dots("residuals")$y, c(0.5, -1, 0, 0.5))
  expect_equal(dots("observed")$y, c(0.5, 3, 3, 5.5))
  expect_error(plot(line, type = "tree"), class = "cartreg_argument_error")
})
