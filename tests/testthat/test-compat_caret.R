skip_on_cran()
skip_if_not_installed("caret")

air <- transform(airquality[!is.na(airquality$Ozone), ], Month = factor(Month))

two_folds <- function(rows, ...) {
  index <- split(seq_len(rows), c("odd", "even"))
  caret::trainControl("cv", index = index, savePredictions = "all", ...)
}

test_that("every size is scored from one fit, as fitting each one would", {
  method <- cartreg_caret()
  fits <- 0
  method$fit <- function(...) {
    fits <<- fits + 1
    cartreg_caret()$fit(...)
  }
  w <- rep_len(c(1, 3, 0.5), nrow(air))
  control <- two_folds(nrow(air))
  tuned <- caret::train(
    air[-1],
    air$Ozone,
    method,
    weights = w,
    trControl = control,
    tuneLength = 4,
    max_depth = 4
  )
  expect_identical(fits, 3)
  expect_identical(nrow(tuned$results), 4L)
  by_hand <- function(cp, rows) {
    cart_regressor(
      Ozone ~ .,
      air[rows, ],
      weights = w[rows],
      cp = cp,
      min_samples_leaf = 3,
      max_depth = 4
    )
  }
  for (part in split(tuned$pred, tuned$pred[c("cp", "Resample")])) {
    fit <- by_hand(part$cp[1], -part$rowIndex)
    expect_equal(part$pred, predict(fit, air[part$rowIndex, ]))
  }
  best <- by_hand(tuned$bestTune$cp, TRUE)
  expect_equal(predict(tuned, air), predict(best, air))
  expect_identical(tree_rules(tuned$finalModel), tree_rules(best))
  importance <- variable_importance(best)
  found <- caret::varImp(tuned, scale = FALSE)$importance
  expect_equal(found[importance$variable, "Overall"], importance$importance)
  expect_identical(caret::varImp(best), found)
  expect_setequal(caret::predictors(tuned), na.omit(tree_nodes(best)$variable))
})

test_that("classes are tuned, and have probabilities", {
  control <- two_folds(150, classProbs = TRUE)
  tuned <- caret::train(
    Species ~ .,
    iris,
    method = cartreg_caret(),
    trControl = control
  )
  by_hand <- function(cp, rows) {
    cart_classifier(Species ~ ., iris[rows, ], cp = cp, min_samples_leaf = 3)
  }
  for (part in split(tuned$pred, tuned$pred[c("cp", "Resample")])) {
    fit <- by_hand(part$cp[1], -part$rowIndex)
    rows <- iris[part$rowIndex, ]
    expect_identical(part$pred, predict(fit, rows))
    expect_equal(part$virginica, predict(fit, rows, type = "prob")[, 3])
  }
  best <- by_hand(tuned$bestTune$cp, TRUE)
  expect_identical(predict(tuned, iris), predict(best, iris))
  expect_equal(
    predict(tuned, iris, type = "prob")$versicolor,
    predict(best, iris, type = "prob")[, 2]
  )
  expect_gt(max(tuned$results$Accuracy), 0.9)
})

test_that("the grid gives trees of different sizes", {
  grid <- cartreg_caret()$grid
  size <- function(cp) {
    count_leaves(cart_regressor(mag ~ ., quakes, cp = cp, min_samples_leaf = 3))
  }
  set.seed(1)
  for (search in c("grid", "random")) {
    sizes <- vapply(grid(quakes[-4], quakes$mag, 8, search)$cp, size, 0L)
    expect_length(unique(sizes), 8)
    expect_gte(min(sizes), 2)
  }
  expect_identical(grid(data.frame(x = 1:30), rep(1, 30), 3)$cp, 0)
})

test_that("linear leaves are tuned too", {
  tuned <- caret::train(
    air[3:4],
    air$Ozone,
    cartreg_caret(),
    trControl = two_folds(nrow(air)),
    leaf = "linear"
  )
  expect_false(anyNA(tuned$results$RMSE))
  expect_identical(tuned$finalModel$settings$leaf, "linear")
})

test_that("a tree of changed columns is not exported without the change", {
  final <- function(model, ...) {
    caret::train(
      model,
      mtcars,
      method = cartreg_caret(),
      trControl = caret::trainControl("none"),
      tuneGrid = data.frame(cp = 0.02),
      ...
    )$finalModel
  }
  scaled <- final(mpg ~ wt + hp, preProcess = c("center", "scale"))
  expect_error(as_sql(scaled, dialect = "sqlite"), "caret's preprocessing")
  expect_error(as_code(scaled, "r"), "caret's preprocessing")
  expect_output(print(scaled), "caret's preprocessing")

  filtered <- final(mpg ~ wt + hp, preProcess = "zv")
  expect_identical(as_code(filtered, "r"), as_code(final(mpg ~ wt + hp), "r"))

  skip_if_not_installed("recipes")
  recipe <- recipes::step_log(recipes::recipe(mpg ~ wt + hp, mtcars), "wt")
  expect_error(as_code(final(recipe), "r"), "caret's preprocessing")
})
