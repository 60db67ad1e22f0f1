four <- data.frame(x = c(1, 2, 2, 3), y = c(1, 2, 3, 6))

test_that("the scores are those of the rows shown", {
  fit <- cart_regressor(y ~ x, four, prune = "none")
  expect_true(
    "4 training rows: RMSE 0.354, R-squared 0.964" %in%
      drawn_text(plot(fit, "observed"))
  )
  # Predictions 1 and 6: squared errors sum to 2, and deviations to 24.5.
  new <- data.frame(x = c(1, 3, 3), y = c(0, 7, NA))
  text <- drawn_text(plot(fit, "residuals", data = new))
  expect_true("2 rows: RMSE 1, R-squared 0.918" %in% text)
  expect_identical(drawn_text(plot(fit, "residuals", newdata = new)), text)
})

test_that("the views of scores look as they did", {
  fit <- cart_regressor(mpg ~ ., mtcars, prune = "1se", folds = rep(1:4, 8L))
  expect_picture("observed", plot(fit, "observed"))
  expect_picture("residuals", plot(fit, "residuals"))
})

test_that("residuals that are all zero are explained, on an axis with room", {
  fit <- cart_regressor(1:9, sqrt(1:9))
  text <- drawn_text(plot(fit, "residuals"))
  expect_match(text, "^Every training row is fitted exactly", all = FALSE)
  expect_among(c("-1", "1"), text)
  text <- drawn_text(plot(fit, "residuals", data.frame(x = 4, y = 2)))
  expect_match(text, "^Every row is predicted exactly", all = FALSE)
})
