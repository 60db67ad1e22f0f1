test_that("the pruning view looks as it did", {
  fit <- cart_regressor(mpg ~ ., mtcars, prune = "1se", folds = rep(1:4, 8L))
  expect_picture("pruning", plot(fit, "pruning"))
})
