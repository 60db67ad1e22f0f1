skip_on_cran()
skip_if_not_installed("workflows")
skip_if_not_installed("recipes")

air <- transform(airquality[!is.na(airquality$Ozone), ], Month = factor(Month))

fit_flow <- function(preprocessor, data = air, mode = "regression") {
  model <- parsnip::decision_tree(mode, "cartreg", tree_depth = 3)
  parsnip::fit(workflows::workflow(preprocessor, model), data)
}

plain <- recipes::recipe(Ozone ~ ., air)
scaled <- fit_flow(recipes::step_normalize(plain, Wind, Temp))
root_mean_square <- function(x) sqrt(mean(x^2))

test_that("a workflow that changes no column is its tree", {
  direct <- cart_regressor(Ozone ~ ., air, max_depth = 3)
  model <- parsnip::decision_tree("regression", "cartreg", tree_depth = 3)
  holders <- list(
    parsnip::fit(model, Ozone ~ ., air),
    parsnip::fit_xy(model, air[-1], air["Ozone"]),
    fit_flow(Ozone ~ .),
    fit_flow(recipes::step_zv(plain, recipes::all_predictors())),
    fit_flow(workflows::workflow_variables(Ozone, Solar.R:Day))
  )
  for (holder in holders) {
    expect_identical(printed_lines(as_cart(holder)), printed_lines(direct))
    expect_identical(tree_rules(holder), tree_rules(direct))
    expect_identical(
      regression_metrics(holder, air),
      regression_metrics(direct, air)
    )
    expect_identical(predict(through_json(holder), air), predict(direct, air))
    expect_identical(
      as_sql(holder, dialect = "sqlite"),
      as_sql(direct, dialect = "sqlite")
    )
  }
  unnamed <- parsnip::fit_xy(model, air[-1], air$Ozone)
  expect_match(printed_lines(as_cart(unnamed))[1], "tree for y:")
})

test_that("a workflow and its extracted tree name the response", {
  expect_match(printed_lines(scaled), "then Ozone = ", all = FALSE)
  engine <- workflows::extract_fit_engine(scaled)
  baked <- recipes::bake(workflows::extract_recipe(scaled), air)
  expect_identical(rmse(engine, baked), rmse(scaled, air))
  expect_match(printed_lines(engine), "recipe makes", all = FALSE)
})

test_that("new rows pass through the recipe", {
  expected <- predict(scaled, air)$.pred
  error <- air$Ozone - expected
  expect_identical(predict(as_cart(scaled), air[-1]), expected)
  expect_equal(rmse(scaled, air), root_mean_square(error))
  expect_equal(mae(scaled, air[-1], truth = air$Ozone), mean(abs(error)))
  expect_equal(explain_metrics(scaled, air)$residual, error)
  expect_equal(deviance(as_cart(scaled), air), sum(error^2))
  report <- leaf_report(scaled, cbind(air, half = air$Day > 15), by = half)
  expect_equal(sum(report$n), nrow(air))
  expect_s3_class(explain_split(scaled, air), "cartreg_candidates")
  expect_s3_class(explain_prediction(scaled, air[1, ]), "cartreg_steps")
  expect_error(rmse(scaled, air[-3]), "`Wind`", class = "cartreg_absent_error")

  # The cut is in the recipe's units, and the result keeps the recipe.
  edited <- set_split(scaled, air, 1, Temp <= 0, grow = FALSE)
  expect_equal(predict(edited, air), ave(air$Ozone, air$Temp > mean(air$Temp)))
  shown <- augment(edited, air)
  expect_identical(shown$Temp, air$Temp)
  expect_equal(shown$.resid, air$Ozone - shown$.fitted)

  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  expect_no_error(plot(scaled))
  expect_no_error(plot(workflows::extract_fit_parsnip(scaled)))
})

test_that("classes are scored through the recipe", {
  steps <- recipes::recipe(Species ~ ., iris) |>
    recipes::step_pca(recipes::all_predictors())
  flow <- fit_flow(steps, iris, "classification")
  predicted <- predict(flow, iris)$.pred_class
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  expect_no_error(plot(workflows::extract_fit_parsnip(flow)))
  expect_equal(
    class_metrics(flow, iris)$accuracy,
    mean(predicted == iris$Species)
  )
  expect_equal(
    c(confusion_matrix(flow, iris)),
    c(table(iris$Species, predicted))
  )
  expect_error(rmse(flow, iris), "class_metrics", class = "cartreg_error")
  expect_error(class_metrics(scaled, air), class = "cartreg_task_error")
})

test_that("a transformed response is scored on the tree's scale", {
  flows <- list(
    fit_flow(recipes::step_log(plain, Ozone, skip = TRUE)),
    fit_flow(recipes::step_log(plain, Ozone, Temp, skip = TRUE)),
    fit_flow(log(Ozone) ~ sqrt(Wind) + Temp)
  )
  for (flow in flows) {
    expected <- predict(flow, air)$.pred
    expect_identical(predict(as_cart(flow), air[-1]), expected)
    expect_identical(predict(as_cart(flow), air), expected)
    expect_equal(rmse(flow, air), root_mean_square(log(air$Ozone) - expected))
  }
})

test_that("skipped steps recode classes, and make up no response", {
  steps <- recipes::recipe(cyl ~ wt + hp, mtcars) |>
    recipes::step_mutate(cyl = factor(ifelse(cyl == 4, 4, 8)), skip = TRUE) |>
    recipes::step_arrange(cyl, skip = TRUE)
  flow <- fit_flow(steps, mtcars, "classification")
  right <- (predict(flow, mtcars)$.pred_class == "4") == (mtcars$cyl == 4)
  expect_equal(class_metrics(flow, mtcars)$accuracy, mean(right))

  steps <- recipes::recipe(Ozone ~ Wind, airquality) |>
    recipes::step_impute_mean(Ozone, skip = TRUE) |>
    recipes::step_normalize(Wind)
  flow <- fit_flow(steps, airquality)
  error <- airquality$Ozone - predict(flow, airquality)$.pred
  expect_equal(rmse(flow, airquality), root_mean_square(na.omit(error)))
})

test_that("a workflow's case weights are found in new rows", {
  w <- rep_len(c(1L, 5L, 2L), nrow(air))
  model <- parsnip::decision_tree("regression", "cartreg", tree_depth = 2)
  for (kind in c(hardhat::frequency_weights, hardhat::importance_weights)) {
    d <- air
    d$w <- kind(w)
    steps <- recipes::step_normalize(recipes::recipe(Ozone ~ ., d), Wind)
    flow <- workflows::add_case_weights(workflows::workflow(steps, model), w)
    flow <- parsnip::fit(flow, d)
    expected <- predict(flow, d)$.pred
    squares <- (d$Ozone - expected)^2
    expect_equal(rmse(flow, d), sqrt(weighted.mean(squares, w)))
    expect_equal(rmse(flow, air), sqrt(mean(squares)))
    expect_equal(predict(refit_tree(flow, d[order(d$Wind), ]), d), expected)
  }
})

test_that("an export that would leave out the recipe is an error", {
  holders <- list(
    scaled,
    workflows::extract_fit_parsnip(scaled),
    workflows::extract_fit_engine(scaled),
    prune_tree(scaled, leaves = 2),
    fit_flow(Ozone ~ log(Wind))
  )
  refused <- function(code) expect_error(code, class = "cartreg_workflow_error")
  for (holder in holders) {
    refused(as_sql(holder, dialect = "sqlite"))
    refused(write_tree(holder, tempfile()))
    expect_false("code" %in% names(tree_rules(holder)))
  }
  skip_if_not_installed("dbplyr")
  con <- local_database("SQLite")
  lazy <- dplyr::copy_to(con, air)
  refused(rmse(scaled, lazy))
  refused(augment(as_cart(scaled), lazy))
})

test_that("what cannot be followed is refused", {
  dropping <- fit_flow(recipes::step_naomit(plain, Solar.R, skip = FALSE))
  expect_error(
    rmse(dropping, air),
    "116 rows",
    class = "cartreg_workflow_error"
  )
  refused <- function(code, cause) {
    expect_error(code, cause, class = "cartreg_workflow_error")
  }
  refused(rmse(fit_flow(recipes::step_arrange(plain, Wind)), air), "sorts")
  refused(update(as_cart(scaled), . ~ ., data = air), "without the workflow")
  other <- parsnip::fit(parsnip::linear_reg(), Ozone ~ Wind, air)
  expect_error(tree_rules(other), class = "cartreg_argument_error")
  expect_error(
    tree_rules(workflows::workflow()),
    class = "cartreg_argument_error"
  )
  skip_if_not_installed("tailor")
  adjusted <- workflows::add_tailor(
    scaled,
    tailor::adjust_predictions_custom(tailor::tailor(), .pred = .pred / 2)
  )
  adjusted <- parsnip::fit(adjusted, air)
  expect_error(
    rmse(adjusted, air),
    "postprocessor",
    class = "cartreg_workflow_error"
  )
})

test_that("a classifier is tuned through a recipe", {
  skip_if_not_installed("tune")
  set.seed(1)
  steps <- recipes::step_normalize(
    recipes::recipe(Species ~ ., iris),
    Petal.Width
  )
  model <- parsnip::decision_tree(
    "classification",
    "cartreg",
    tree_depth = tune::tune()
  )
  tuned <- tune::tune_grid(
    workflows::workflow(steps, model),
    rsample::vfold_cv(iris, 2),
    grid = data.frame(tree_depth = 1:2),
    metrics = yardstick::metric_set(yardstick::accuracy)
  )
  accuracy <- tune::collect_metrics(tuned)$mean
  expect_lte(accuracy[1], 2 / 3)
  expect_gt(accuracy[2], 0.8)
})
