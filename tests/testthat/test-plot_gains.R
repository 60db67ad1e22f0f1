test_that("lift falls from the best leaf's to 1", {
  fit <- cart_classifier(late ~ debt, loans, max_depth = 1)
  picture <- picture_of(fit, "lift")
  line <- marks_of(picture, "lines")[[1L]]
  at <- match(c(0, 0.4, 0.7, 1), line$x)
  expect_equal(line$y[at], c(0.75 / 0.4, 0.75 / 0.4, 0.875 / 0.7, 1))
  expect_match(picture$notes[2L], "top 20% of rows hold 38% of the events")
  none <- data.frame(debt = 1, late = "no")
  expect_error(picture_of(fit, "lift", data = none), "some events")
})

test_that("calibration sets what happened against the prediction", {
  dots <- function(fit, ...) {
    marks_of(picture_of(fit, "calibration", ...), "dots")[[1L]]
  }
  fit <- cart_classifier(late ~ debt, loans, max_depth = 1)
  found <- dots(fit, data = data.frame(debt = c(1, 99), late = c("yes", "no")))
  expect_equal(found[c("x", "y")], list(x = c(3 / 4, 1 / 6), y = c(0, 1)))

  found <- dots(ozone_tree(
    criterion = "quantile",
    quantile = 0.9,
    max_depth = 2
  ))
  expect_equal(found$y, found$x)
  expect_length(dots(cart_regressor(mag ~ ., quakes, max_leaves = 99))$x, 10L)
})

test_that("both views draw classes, rates and amounts, in both systems", {
  fits <- list(
    iris_tree(max_depth = 2),
    ozone_tree(max_depth = 1, leaf = "linear"),
    cart_regressor(
      carb ~ hp,
      mtcars,
      criterion = "poisson",
      exposure = wt,
      max_depth = 2
    )
  )
  titles <- c(lift = "^Lift for", calibration = "^Calibration for")
  for (type in names(titles)) {
    for (fit in fits) {
      expect_match(drawn_text(plot(fit, type)), titles[[type]], all = FALSE)
    }
  }
  skip_if_not_installed("ggplot2", "3.4.0")
  for (type in names(titles)) {
    for (fit in fits[1:2]) {
      text <- expect_silent(drawn_text(print(ggplot2::autoplot(fit, type))))
      expect_match(text, titles[[type]], all = FALSE)
    }
  }
})
