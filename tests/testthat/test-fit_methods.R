test_that("fitted(), residuals() and nobs() agree with lm() on the leaves", {
  d <- cbind(airquality, w = rep_len(0:3, 153))
  fit <- cart_regressor(Ozone ~ ., d, weights = w, max_depth = 2)
  leaf <- factor(predict(fit, d, type = "leaf"))
  peer <- lm(Ozone ~ leaf, d, weights = w, na.action = na.exclude)
  expect_equal(fitted(fit), unname(fitted(peer)))
  expect_equal(residuals(fit), replace(unname(residuals(peer)), d$w == 0, NA))
  expect_identical(nobs(fit), nobs(peer))
})

test_that("nobs() prints at the console", {
  expect_visible(nobs(cart_regressor(mpg ~ wt, mtcars, max_depth = 1)))
})
