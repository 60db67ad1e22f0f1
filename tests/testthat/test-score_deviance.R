test_that("deviance() sums the criterion's loss on any rows", {
  set.seed(1)
  d <- friedman_table(80)
  d$y <- abs(d$y)
  d$y[c(3, 60)] <- NA
  train <- d[1:50, ]
  test <- d[51:80, ]
  w <- runif(30)
  for (loss in every_loss) {
    settings <- c(list(y ~ ., train, max_depth = 3, shrink = 2), loss)
    fit <- do.call(cart_regressor, settings)
    total <- function(fit, rows, w = 1) {
      sum(w * reference_errors(rows$y, predict(fit, rows), loss), na.rm = TRUE)
    }
    expect_equal(deviance(fit), total(fit, train))
    expect_equal(deviance(fit, test), total(fit, test))
    expect_equal(deviance(fit, test, weights = w), total(fit, test, w))
    small <- prune_tree(through_json(fit), leaves = 3)
    expect_equal(deviance(small), total(small, train))
  }
})

test_that("for squared error it is that of lm()", {
  fit <- cart_regressor(dist ~ speed, cars, max_depth = 0, leaf = "linear")
  expect_equal(deviance(fit), sum(residuals(fit)^2))
  expect_equal(deviance(fit, cars), deviance(fit))
  fit <- cart_regressor(dist ~ speed, cars, max_depth = 0, weights = speed)
  expect_equal(deviance(fit), deviance(lm(dist ~ 1, cars, weights = speed)))
  expect_equal(deviance(fit, cars, weights = speed), deviance(fit))
  expect_equal(deviance(fit, cars), deviance(fit))
  expect_equal(deviance(fit, cars, weights = NULL), sum(residuals(fit)^2))
})

test_that("new rows may all be zeros, but not outside the loss's range", {
  fit <- cart_regressor(
    y ~ x,
    list(x = 1:2, y = 2:3),
    criterion = "poisson",
    prune = "none"
  )
  expect_equal(deviance(fit, data.frame(x = 1:2, y = 0)), 10)
  expect_refusal(deviance(fit, data.frame(x = 1:2, y = 0:-1)), "row 2")
  expect_refusal(deviance(fit, data.frame(x = 1:2)), "`y`")
})
