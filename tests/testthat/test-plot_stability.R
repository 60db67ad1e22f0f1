# Every resample is cut on `x`, between 0 and 10, and never on `g`.
firm_stability <- function(x = c(0, 10)) {
  data <- data.frame(g = c("a", "a", "b", "b"), x = x, y = c(1, 9))
  data <- data[rep(1:4, 10L), ]
  set.seed(1)
  tree_stability(cart_regressor(y ~ ., data, prune = "none"), data, times = 5)
}

test_that("each predictor has its use, importance and first cut", {
  picture <- view_picture(stability_view, firm_stability(), list(), ggplot_room)
  expect_identical(picture$y$labels, c("g", "x"))
  bars <- lapply(marks_of(picture, "boxes"), `[[`, "x2")
  expect_equal(bars, list(c(1, 0), c(1, 0)))
  expect_equal(picture$panels[[2L]]$marks[[2L]]$x, c(1, 0))
  expect_identical(picture$panels[[3L]]$marks[[1L]]$text, c("5", ""))
  expect_match(picture$notes, "^5 trees")

  wide <- firm_stability()
  wide[1L, c("cut_lwr", "cut_upr")] <- c(2, 7)
  expect_among("5  (2 to 7)", drawn_text(plot(wide)))
})

test_that("cuts are in their own units, and give way in a small figure", {
  dates <- firm_stability(as.Date("2024-01-01") + c(0, 10))
  expect_match(drawn_text(plot(dates)), "^2024-01-06", all = FALSE)
  expect_false("First cut (median)" %in% drawn_text(plot(dates), 4, 3))
})

test_that("trees without splits can be drawn", {
  fit <- cart_regressor(mpg ~ ., mtcars, max_depth = 0)
  text <- drawn_text(plot(tree_stability(fit, mtcars, times = 2)), 7, 2.5)
  hidden <- 10L - sum(text %in% names(mtcars))
  expect_match(text, sprintf("Not shown: %d predictor", hidden), all = FALSE)
})

test_that("stability looks as it did", {
  fit <- cart_regressor(mpg ~ wt + hp + disp + qsec, mtcars, max_depth = 2)
  set.seed(1)
  expect_picture("stability", plot(tree_stability(fit, mtcars, times = 30)))
})
