train <- mtcars[1:22, ]
test <- mtcars[23:32, ]

root_mean_square <- function(x) sqrt(mean(x^2, na.rm = TRUE))

test_that("a tree is scored on its own rows or on others", {
  fit <- cart_regressor(mpg ~ wt, train, max_depth = 2)
  expect_equal(rmse(fit), root_mean_square(train$mpg - predict(fit, train)))
  expected <- root_mean_square(test$mpg - predict(fit, test))
  expect_equal(rmse(fit, test), expected)
  expect_equal(rmse(newdata = test, object = fit), expected)
  expect_equal(rmse(fit, test["wt"], truth = test$mpg), expected)
  expect_refusal(rmse(fit, test["wt"]), "`truth`")
  expect_refusal(rmse(fit, test["wt"], truth = 1:3), "3 values")
})

test_that("a tree has the R-squared of a regression on its leaves", {
  fit <- cart_regressor(mpg ~ wt, mtcars, weights = hp, max_depth = 2)
  leaf <- factor(predict(fit, type = "leaf"))
  peer <- summary(lm(mpg ~ leaf, mtcars, weights = hp))
  expect_equal(c(rsq(fit), adj_rsq(fit)), c(peer$r.squared, peer$adj.r.squared))
  expect_identical(adj_rsq(cart_regressor(1:3, 1:3)), NA_real_)
})

test_that("a predictor called y is not taken for the response", {
  d <- data.frame(x = 1:4, y = 4:1)
  fit <- cart_regressor(d, c(5, 6, 7, 9))
  expect_refusal(rmse(fit, d), "`truth`")
  expect_identical(rmse(fit, d, truth = c(5, 6, 7, 9)), 0)
})

test_that("lm() fits are scored as summary() scores them", {
  fits <- list(
    lm(mpg ~ wt + factor(cyl), mtcars),
    lm(mpg ~ wt + I(2 * wt), mtcars),
    lm(mpg ~ wt, mtcars, weights = carb - 1),
    lm(log(Ozone) ~ Solar.R, airquality, na.action = na.exclude),
    lm(mpg ~ wt, mtcars, model = FALSE)
  )
  for (fit in fits) {
    peer <- summary(fit)
    expect_equal(
      c(rsq(fit), adj_rsq(fit)),
      c(peer$r.squared, peer$adj.r.squared)
    )
  }
  fit <- lm(log(mpg) ~ poly(wt, 2), train)
  expect_equal(
    rmse(fit, test),
    root_mean_square(log(test$mpg) - predict(fit, test))
  )
  fit <- lm(scale(mpg) ~ wt, mtcars)
  expect_equal(rmse(fit, test), root_mean_square(residuals(fit)[23:32]))
  fit <- lm(Ozone ~ Wind, airquality)
  expect_equal(rmse(fit, airquality), root_mean_square(residuals(fit)))
})

test_that("lm() is not scored on columns from the workspace", {
  wt <- test$wt
  mpg <- test$mpg
  expect_refusal(rmse(lm(mpg ~ wt, train), test["mpg"]), "`wt`")
  expect_refusal(rmse(lm(mpg ~ wt, train), test["wt"]), "`mpg`")
  expect_error(
    rmse(lm(mpg ~ log(wt), train), test["mpg"]),
    "`wt`",
    class = "cartreg_error"
  )
})

test_that("glm() fits are scored on the response scale", {
  fit <- glm(carb ~ wt, poisson, train)
  expect_equal(rmse(fit), root_mean_square(residuals(fit, "response")))
  expect_equal(
    rmse(fit, test),
    root_mean_square(test$carb - exp(predict(fit, test)))
  )
  for (formula in c(am ~ wt, factor(am) ~ wt, cbind(am, 1 - am) ~ wt)) {
    fit <- glm(formula, binomial, mtcars)
    expect_equal(rmse(fit), root_mean_square(mtcars$am - fitted(fit)))
  }
})
