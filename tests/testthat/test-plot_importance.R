test_that("importance counts the predictors that it has no room for", {
  x <- as.data.frame(diag(100))
  fit <- cart_regressor(x, c(2, double(99)), prune = "none")
  text <- drawn_text(plot(fit, "importance"))
  expect_true("100.0%" %in% text)
  hidden <- 100L - sum(text %in% names(x))
  expect_match(text, sprintf("^Not shown: %d predictors", hidden), all = FALSE)
})

test_that("the importance view looks as it did", {
  fit <- cart_regressor(mpg ~ ., mtcars, prune = "1se", folds = rep(1:4, 8L))
  expect_picture("importance", plot(fit, "importance"))
})
