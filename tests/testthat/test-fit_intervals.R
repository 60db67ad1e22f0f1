noisy_steps <- function(n) {
  x <- stats::runif(n)
  data.frame(
    x,
    y = 10 * ceiling(4 * x) + stats::rnorm(n, sd = 3^ceiling(4 * x) / 27)
  )
}

covered <- function(band, y) band[, "lwr"] <= y & y <= band[, "upr"]

test_that("intervals cover at their level, and follow the local spread", {
  set.seed(1)
  train <- noisy_steps(2000)
  test <- noisy_steps(8000)
  variants <- list(
    list(prune = "1se"),
    list(prune = "min", weights = runif(2000)),
    list(prune = "min", criterion = "absolute_error", max_depth = 4),
    list(prune = "1se", leaf = "linear", max_depth = 3),
    list(shrink = "cv", min_samples_leaf = 30)
  )
  for (settings in variants) {
    fit <- do.call(cart_regressor, c(list(y ~ x, train), settings))
    for (level in c(0.5, 0.9)) {
      band <- predict(fit, test, interval = "prediction", level = level)
      expect_lt(abs(mean(covered(band, test$y)) - level), 0.04)
    }
    quarter <- ceiling(4 * test$x)
    expect_gt(min(tapply(covered(band, test$y), quarter, mean)), 0.8)
    expect_true(all(
      diff(tapply(band[, "upr"] - band[, "lwr"], quarter, median)) > 0
    ))
  }
})

test_that("intervals hold for leaves of one row", {
  set.seed(1)
  d <- data.frame(a = runif(8000), b = runif(8000))
  d$y <- 5 * d$a + rnorm(8000)
  fit <- cart_regressor(y ~ ., d[1:3000, ], shrink = "cv")
  test <- d[-(1:3000), ]
  band <- predict(fit, test, interval = "prediction", level = 0.9)
  expect_lt(abs(mean(covered(band, test$y)) - 0.9), 0.03)
})

test_that("intervals hold on small samples, on average", {
  set.seed(1)
  coverage <- replicate(40, {
    fit <- cart_regressor(y ~ ., friedman_table(60), prune = "min")
    test <- friedman_table(200)
    mean(covered(
      predict(fit, test, interval = "prediction", level = 0.9),
      test$y
    ))
  })
  expect_gt(mean(coverage), 0.85)
  expect_lt(mean(coverage), 0.95)
})

test_that("intervals have the shape that lm() gives them", {
  fit <- cart_regressor(Ozone ~ ., airquality, prune = "min", folds = Month)
  band <- predict(fit, airquality, interval = "prediction")
  expect_identical(colnames(band), c("fit", "lwr", "upr"))
  expect_identical(band[, "fit"], predict(fit, airquality))
  expect_identical(
    band,
    predict(fit, airquality, interval = "prediction", level = 0.95)
  )
  narrow <- predict(fit, airquality, interval = "prediction", level = 0.5)
  expect_true(all(
    band[, "lwr"] < narrow[, "lwr"] & narrow[, "lwr"] < band[, "fit"]
  ))
  band[is.na(airquality$Ozone), ] <- NA
  expect_identical(predict(fit, interval = "prediction"), band)
  expect_identical(
    dim(predict(fit, airquality[0, ], interval = "prediction")),
    c(0L, 3L)
  )
})

test_that("intervals scale with the response", {
  band <- function(scale) {
    fit <- cart_regressor(
      mtcars[-1],
      mtcars$mpg * scale,
      prune = "min",
      folds = rep(1:4, 8)
    )
    predict(fit, interval = "prediction", level = 0.8) / scale
  }
  expect_equal(band(1e200), band(1))
  expect_equal(band(1e-200), band(1))
  constant <- cart_regressor(1:30, rep(2, 30), prune = "min")
  expect_equal(c(predict(constant, 1, interval = "prediction")), c(2, 2, 2))
})

test_that("Poisson intervals stop at zero", {
  set.seed(1)
  fit <- cart_regressor(
    1:200,
    rpois(200, 0.5),
    criterion = "poisson",
    prune = "1se"
  )
  expect_identical(min(predict(fit, interval = "prediction")), 0)
})

test_that("a level that the rows cannot calibrate gives infinite limits", {
  fit <- cart_regressor(1:9, (1:9)^2, prune = "min")
  band <- expect_one_warning(predict(fit, 1, interval = "prediction"), "0.9")
  expect_identical(unname(band[1, -1]), c(0, Inf))
  expect_true(all(is.finite(predict(
    fit,
    1,
    interval = "prediction",
    level = 0.9
  ))))
})

test_that("intervals that cannot be given are refused, with what to do", {
  plain <- cart_regressor(mpg ~ wt, mtcars, prune = "none")
  expect_refusal(predict(plain, mtcars, interval = "prediction"), "prune = ")
  fit <- update(plain, prune = "min", folds = rep(1:4, 8))
  expect_refusal(
    predict(prune_tree(fit, leaves = 1), interval = "prediction"),
    "pruned"
  )
  expect_refusal(predict(fit, interval = "confidence"), "`interval`")
  expect_refusal(predict(fit, interval = "prediction", level = 95), "`level`")
  expect_refusal(predict(fit, interval = "prediction", type = "leaf"), "leaf")
})

test_that("the default call gives intervals, or says why it cannot", {
  set.seed(1)
  fit <- cart_regressor(y ~ x, noisy_steps(2000))
  test <- noisy_steps(8000)
  band <- predict(fit, test, interval = "prediction")
  expect_lt(abs(mean(covered(band, test$y)) - 0.95), 0.02)
  tiny <- cart_regressor(y ~ x, test[1:10, ])
  expect_refusal(predict(tiny, interval = "prediction"), "too small")
})
