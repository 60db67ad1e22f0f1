skip_if_not_installed("parsnip")

air <- transform(airquality[!is.na(airquality$Ozone), ], Month = factor(Month))

test_that("the main and engine arguments reach the fit", {
  model <- parsnip::decision_tree(
    "regression",
    tree_depth = 4,
    min_n = 15,
    cost_complexity = 0.01
  ) |>
    parsnip::set_engine("cartreg", shrink = 2)
  direct <- cart_regressor(
    Ozone ~ .,
    air,
    max_depth = 4,
    min_samples_split = 15,
    cp = 0.01,
    shrink = 2
  )
  fits <- list(
    parsnip::fit(model, Ozone ~ ., air),
    parsnip::fit_xy(model, air[-1], air$Ozone)
  )
  for (fit in fits) {
    expect_identical(parsnip::extract_fit_engine(fit)$settings, direct$settings)
    expect_identical(predict(fit, air)$.pred, predict(direct, air))
    expect_identical(tidy(fit), tidy(direct))
  }
})

test_that("a cross-validated fit gives intervals", {
  set.seed(1)
  fit <- parsnip::decision_tree("regression") |>
    parsnip::set_engine("cartreg", prune = "min", leaf = "linear") |>
    parsnip::fit(Ozone ~ ., air)
  limits <- predict(fit, air, type = "pred_int", level = 0.8)
  direct <- predict(fit$fit, air, interval = "prediction", level = 0.8)
  expect_identical(limits$.pred_lower, direct[, "lwr"])
  expect_identical(limits$.pred_upper, direct[, "upr"])
})

test_that("a workflow passes factors, gaps and case weights", {
  skip_if_not_installed("workflows")
  w <- rep_len(c(1, 5, 0.5), nrow(air))
  weighted <- cbind(air, w = hardhat::importance_weights(w))
  model <- parsnip::decision_tree("regression", "cartreg", tree_depth = 4)
  fit <- workflows::workflow(Ozone ~ ., model) |>
    workflows::add_case_weights(w) |>
    parsnip::fit(weighted)
  direct <- cart_regressor(Ozone ~ ., air, weights = w, max_depth = 4)
  expect_identical(predict(fit, air)$.pred, predict(direct, air))
})

test_that("tune_grid() scores each candidate as fitting it by hand does", {
  skip_if_not_installed("tune")
  set.seed(1)
  folds <- rsample::vfold_cv(air, 3)
  model <- parsnip::decision_tree(
    "regression",
    "cartreg",
    tree_depth = tune::tune(),
    min_n = tune::tune(),
    cost_complexity = tune::tune()
  )
  tuned <- tune::tune_grid(
    workflows::workflow(Ozone ~ ., model),
    folds,
    grid = dials::grid_random(
      hardhat::extract_parameter_set_dials(model),
      size = 3
    ),
    metrics = yardstick::metric_set(yardstick::rmse)
  )
  scores <- tune::collect_metrics(tuned)
  expect_identical(nrow(scores), 3L)
  for (i in 1:3) {
    by_hand <- function(split) {
      fit <- cart_regressor(
        Ozone ~ .,
        rsample::analysis(split),
        max_depth = scores$tree_depth[i],
        min_samples_split = scores$min_n[i],
        cp = scores$cost_complexity[i]
      )
      rmse(fit, rsample::assessment(split))
    }
    expect_equal(scores$mean[i], mean(vapply(folds$splits, by_hand, 0)))
  }
})

test_that("the engine is there whichever package is loaded first", {
  skip_on_cran()
  script <- tempfile(fileext = ".R")
  on.exit(unlink(script))
  for (order in list(c("cartreg", "parsnip"), c("parsnip", "cartreg"))) {
    writeLines(
      c(
        sprintf(".libPaths(%s)", deparse1(.libPaths())),
        sprintf("invisible(loadNamespace('%s'))", order),
        "cat(sum(parsnip::show_engines('decision_tree')$engine == 'cartreg'))"
      ),
      script
    )
    rscript <- file.path(R.home("bin"), "Rscript")
    expect_identical(system2(rscript, shQuote(script), stdout = TRUE), "2")
  }
})

test_that("engine arguments are tuned over a grid of their own ranges", {
  skip_if_not_installed("tune")
  set.seed(1)
  model <- parsnip::decision_tree("regression") |>
    parsnip::set_engine(
      "cartreg",
      shrink = tune::tune(),
      leaf = tune::tune(),
      max_leaves = tune::tune(),
      min_samples_leaf = tune::tune()
    )
  scores <- tune::collect_metrics(tune::tune_grid(
    workflows::workflow(Ozone ~ ., model),
    rsample::vfold_cv(air, 2),
    grid = 4,
    metrics = yardstick::metric_set(yardstick::rmse)
  ))
  expect_identical(scores$n, rep(2L, 4))
  expect_true(all(scores$shrink >= 1 & scores$shrink <= 1000))
  expect_true(all(c("constant", "linear") %in% scores$leaf))
  expect_true(all(scores$max_leaves %in% 2:100))
  expect_true(all(scores$min_samples_leaf %in% 1:40))
})

test_that("the default fit chooses its size", {
  model <- parsnip::decision_tree("regression", "cartreg")
  fit <- parsnip::fit(model, Ozone ~ ., air)
  expect_identical(tidy(fit), tidy(cart_regressor(Ozone ~ ., air)))
})

test_that("frequency weights are counts, whatever the columns are called", {
  model <- parsnip::decision_tree("regression", "cartreg", tree_depth = 0)
  d <- data.frame(weights = 1:4, y = c(1, 1, 9, 9))
  n <- c(1L, 1L, 1L, 5L)
  fit <- function(w) parsnip::fit(model, y ~ ., d, case_weights = w)$fit
  expect_equal(nobs(fit(hardhat::frequency_weights(n))), 8)
  expect_equal(nobs(fit(hardhat::importance_weights(n))), 4)
  expect_equal(fitted(fit(hardhat::importance_weights(n))), rep(7, 4))
})

test_that("a bare exposure is a column, or the error says how to pass it", {
  d <- data.frame(x = 1:4, y = c(0, 1, 5, 9), years = c(1, 2, 2, 4))
  model <- parsnip::decision_tree("regression", tree_depth = 0) |>
    parsnip::set_engine("cartreg", criterion = "poisson", exposure = years)
  expected <- d$years * 15 / 9
  expect_equal(predict(parsnip::fit(model, y ~ x, d), d)$.pred, expected)
  skip_if_not_installed("workflows")
  flow <- function(formula) parsnip::fit(workflows::workflow(formula, model), d)
  expect_equal(predict(flow(y ~ x + years), d)$.pred, expected)
  expect_error(flow(y ~ x), "workflow", class = "cartreg_argument_error")
})
