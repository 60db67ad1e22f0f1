train <- mtcars[1:22, ]
test <- mtcars[23:32, ]
root_mean <- function(residuals) sqrt(mean(residuals^2, na.rm = TRUE))

test_that("an rpart tree is scored as our own copy of it", {
  skip_if_not_installed("rpart")
  control <- rpart::rpart.control(minsplit = 2, cp = 0, maxdepth = 2, xval = 0)
  peer <- rpart::rpart(log(mpg) ~ wt, train, control = control)
  fit <- cart_regressor(log(mpg) ~ wt, train, max_depth = 2, digits = 9)
  for (metric in list(rmse, mse, mae, rsq, adj_rsq)) {
    expect_equal(metric(peer), metric(fit))
    expect_equal(metric(object = peer, newdata = test), metric(fit, test))
  }
  expect_equal(rmse(peer, test["wt"], log(test$mpg)), rmse(fit, test))
  expect_equal(explain_metrics(peer, test), explain_metrics(fit, test))

  peer <- rpart::rpart(mpg ~ wt, train, weights = hp, control = control)
  expect_equal(mse(peer), stats::weighted.mean(residuals(peer)^2, train$hp))
  errors <- test$mpg - predict(peer, test)
  expect_equal(mse(peer, test), stats::weighted.mean(errors^2, test$hp))

  for (action in list(rpart::na.rpart, stats::na.exclude)) {
    peer <- rpart::rpart(Ozone ~ ., airquality, na.action = action)
    expect_equal(rmse(peer), root_mean(residuals(peer)))
  }
  expect_error(
    rmse(rpart::rpart(Species ~ ., iris), iris),
    "class_metrics",
    class = "cartreg_error"
  )
})

test_that("other models with a formula are scored on their predictions", {
  smooth <- loess(mpg ~ wt, mtcars)
  expect_equal(rmse(smooth), root_mean(residuals(smooth)))
  expect_equal(rmse(smooth, test), root_mean(residuals(smooth)[23:32]))
  curve <- nls(mpg ~ a + b / wt, mtcars, start = list(a = 1, b = 10))
  expected <- summary(lm(mpg ~ I(1 / wt), mtcars))$adj.r.squared
  expect_equal(adj_rsq(curve, mtcars), expected)
  expect_equal(adj_rsq(curve), expected)
  curve <- nls(
    Ozone ~ a + b / Wind,
    data = airquality,
    start = list(a = 1, b = 10),
    subset = Month > 5
  )
  expect_equal(rmse(curve), root_mean(residuals(curve)))
})

test_that("a model with a link is scored on the response's scale", {
  inner <- glm(carb ~ wt, poisson, train)
  outer <- structure(list(terms = terms(inner)), class = "linked_model")
  method <- function(generic, fun) {
    registerS3method(generic, "linked_model", fun, asNamespace("stats"))
  }
  method("family", function(object, ...) family(inner))
  method("predict", function(object, ...) predict(inner, ...))
  expect_equal(
    rmse(outer, test),
    root_mean(test$carb - exp(predict(inner, test)))
  )
})

test_that("a model's own method for a metric is still used", {
  rmse.own_model <- function(object, ...) "own" # nolint: object_name_linter.
  expect_identical(rmse(structure(list(), class = "own_model")), "own")
})

test_that("a model that cannot be scored says why", {
  smooth <- loess(mpg ~ wt, mtcars)
  wt <- test$wt
  expect_refusal(rmse(smooth, test["mpg"]), "`wt`")
  expect_refusal(rmse(smooth, test["wt"]), "`mpg`")
  expect_refusal(adj_rsq(smooth), "p = ")
  expect_refusal(rmse(stats::prcomp(cars)), "one number for each row")
  gone <- mtcars
  curve <- nls(mpg ~ a + b / wt, gone, start = list(a = 1, b = 10))
  rm(gone)
  expect_refusal(rmse(curve), "`newdata`")
  expect_error(rmse(t.test(1:3)), "htest", class = "cartreg_error")
})

test_that("a model's dropped rows are skipped, and the rest keep their place", {
  complete <- which(!is.na(airquality$Ozone + airquality$Solar.R))
  for (action in c("na.omit", "na.exclude")) {
    line <- lm(Ozone ~ Solar.R, airquality, na.action = action)
    curve <- nls(
      Ozone ~ a + b * Solar.R,
      airquality,
      start = list(a = 1, b = 1),
      na.action = action
    )
    for (model in list(line, curve)) {
      expect_equal(rmse(model), root_mean(residuals(line)))
      expect_identical(explain_metrics(model)$row, complete)
    }
  }
})

test_that("a Poisson rpart tree is scored on its counts", {
  skip_if_not_installed("rpart")
  peer <- rpart::rpart(carb ~ wt, mtcars, method = "poisson")
  expect_equal(rmse(peer), root_mean(mtcars$carb - predict(peer)))
})

test_that("predictions that leave out an offset are not scored", {
  skip_if_not_installed("rpart")
  skip_if_not_installed("MASS")
  claims <- MASS::Insurance
  formula <- Claims ~ District + Group + Age + offset(log(Holders))
  peer <- rpart::rpart(formula, claims, method = "poisson")
  expect_refusal(rmse(peer), "offset")
  expect_error(rmse(peer, claims), "offset", class = "cartreg_argument_error")
  line <- glm(formula, poisson, claims)
  expect_equal(rmse(line, claims), root_mean(claims$Claims - fitted(line)))
})
