skip_on_cran()
skip_if_not_installed("DALEX")

explained <- function(fit, data, y, ...) {
  DALEX::explain(fit, data, y, verbose = FALSE, ...)
}

test_that("two classes are explained by the second one's probability", {
  fit <- cart_classifier(am ~ wt + hp, mtcars, max_depth = 1)
  shares <- predict(fit, mtcars, type = "prob")
  explainer <- explained(fit, mtcars[c("wt", "hp")], mtcars$am)
  expect_identical(explainer$model_info$type, "classification")
  expect_identical(explainer$y_hat, shares[, "1"])
  expect_equal(
    DALEX::model_performance(explainer)$measures$accuracy,
    class_metrics(fit)$accuracy
  )
  first <- explained(
    fit,
    mtcars,
    1 - mtcars$am,
    predict_function_target_column = "0"
  )
  expect_identical(first$y_hat, shares[, "0"])
})

test_that("more classes and numbers are told apart", {
  fit <- cart_classifier(Species ~ ., iris)
  explainer <- explained(fit, iris[1:4], iris$Species)
  expect_identical(explainer$model_info$type, "multiclass")
  expect_identical(explainer$y_hat, predict(fit, iris, type = "prob"))

  fit <- cart_regressor(mpg ~ wt + hp, mtcars, max_depth = 2)
  explainer <- explained(fit, mtcars[c("wt", "hp")], mtcars$mpg)
  expect_identical(
    explainer$model_info[c("package", "type")],
    list(package = "cartreg", type = "regression")
  )
  expect_equal(DALEX::model_performance(explainer)$measures$rmse, rmse(fit))
  parts <- DALEX::predict_parts(explainer, mtcars[1, c("wt", "hp")])
  expect_equal(parts$cumulative[nrow(parts)], fitted(fit)[1])
})
