skip_on_cran()
skip_if_not_installed("mlr3", "1.0.0")

test_that("both learners pass mlr3's own checks", {
  skip_if_not_installed("mirai")
  # The checks also train in another process. One serves them all.
  mirai::daemons(1, dispatcher = FALSE, .compute = "mlr3_encapsulation")
  on.exit(mirai::daemons(0, .compute = "mlr3_encapsulation"))
  checks <- new.env(parent = asNamespace("mlr3"))
  folder <- system.file("testthat", package = "mlr3")
  for (file in list.files(
    folder,
    "^helper_(auto|expect|misc)",
    full.names = TRUE
  )) {
    sys.source(file, checks)
  }
  for (name in c("regr.cartreg", "classif.cartreg")) {
    learner <- mlr3::lrn(name)
    has_help <- length(utils::help("cartreg-mlr3", "cartreg")) > 0L
    checks$expect_learner(learner, check_man = has_help)
    by_task <- c("x", "y", "formula", "data", "weights", "event")
    by_row <- c("subset", "counts", "exposure")
    fitting <- if (name == "regr.cartreg") cart_regressor else cart_classifier
    expect_true(checks$run_paramtest(learner, fitting, c(by_task, by_row)))
    set.seed(1)
    utils::capture.output(result <- checks$run_autotest(learner))
    expect_true(isTRUE(result), info = if (!isTRUE(result)) result$error)
  }
})

test_that("the learners fit what the functions do", {
  air <- transform(
    airquality[!is.na(airquality$Ozone), ],
    Month = factor(Month)
  )
  air$w <- rep_len(c(1, 3, 0.5), nrow(air))
  task <- mlr3::as_task_regr(air, "Ozone")
  task$set_col_roles("w", "weights_learner")
  learner <- mlr3::lrn("regr.cartreg")
  expect_error(learner$importance(), "no model")
  direct <- cart_regressor(
    Ozone ~ .,
    as.data.frame(task$data()),
    weights = air$w
  )
  expect_identical(
    learner$train(task)$predict(task)$response,
    predict(direct, air)
  )
  expect_identical(
    unname(learner$importance()),
    variable_importance(direct)$importance
  )
  expect_setequal(
    learner$selected_features(),
    na.omit(tree_nodes(direct)$variable)
  )

  cars <- data.frame(am = factor(mtcars$am), wt = mtcars$wt)
  task <- mlr3::as_task_classif(cars, "am", positive = "0")
  costs <- c(`0` = 1, `1` = 30)
  learner <- mlr3::lrn("classif.cartreg", max_depth = 1, costs = costs)
  learner$predict_type <- "prob"
  predicted <- learner$train(task)$predict(task)
  direct <- cart_classifier(am ~ wt, cars, max_depth = 1, costs = costs)
  expect_identical(predicted$response, predict(direct, cars))
  expect_equal(predicted$prob, predict(direct, cars, type = "prob"))
  expect_match(printed_lines(learner$model), "^Event: 0", all = FALSE)
})

test_that("both learners are tuned", {
  skip_if_not_installed("mlr3tuning")
  for (task in mlr3::tsks(c("iris", "mtcars"))) {
    learner <- mlr3::lrn(
      paste0(task$task_type, ".cartreg"),
      max_depth = paradox::to_tune(c(0, 2))
    )
    set.seed(1)
    tuned <- mlr3tuning::auto_tuner(
      mlr3tuning::tnr("grid_search"),
      learner,
      mlr3::rsmp("cv", folds = 2)
    )
    utils::capture.output(tuned$train(task))
    expect_equal(tuned$learner$param_set$values$max_depth, 2)
    expect_length(tuned$predict(task)$response, task$nrow)
  }
})

test_that("the learners are there whichever package is loaded first", {
  found <- in_new_process(function(input) {
    keys <- function() mlr3::mlr_learners$keys("cartreg")
    first <- keys()
    unloadNamespace("cartreg")
    unloaded <- keys()
    loadNamespace("cartreg")
    list(first, unloaded, keys())
  })
  both <- c("classif.cartreg", "regr.cartreg")
  expect_identical(found, list(both, character(), both))
})
