car_reports <- function() {
  fit <- cart_regressor(mpg ~ wt + hp, mtcars, max_leaves = 3)
  set.seed(1)
  list(leaf_report(fit, mtcars[1:20, ]), tree_stability(fit, mtcars, times = 5))
}

test_that("some rows of a report can be drawn, but not some columns", {
  withr::local_pdf(NULL)
  for (report in car_reports()) {
    expect_among("One", drawn_text(plot(report[1L, ], main = "One")))
    expect_error(plot(report[0L, ]), class = "cartreg_empty_error")
    expect_error(plot(report[1:3]), "x\\[rows, \\]", class = "cartreg_error")
    expect_error(plot(report, col = 1), class = "cartreg_argument_error")
  }
})

test_that("a report's ggplot has the names and key of its plot", {
  skip_if_not_installed("ggplot2", "3.4.0")
  for (report in car_reports()) {
    picture <- view_picture(report_view(report), report, list(), ggplot_room)
    plot <- ggplot2::autoplot(report, main = "Cars")
    text <- expect_silent(drawn_text(print(plot)))
    expect_among(c("Cars", picture$y$labels, picture$key$label), text)
  }
})
