skip_on_cran()
skip_if_not_installed("butcher")

test_that("a butchered fit has no rows, and predicts and prints as before", {
  d <- transform(quakes, deep = depth > 300)
  fits <- list(
    cart_regressor(mag ~ log(stations) + lat, d, max_depth = 2),
    cart_classifier(deep ~ lat + long, d, max_depth = 2)
  )
  for (fit in fits) {
    small <- butcher::butcher(fit)
    saved <- length(serialize(fit, NULL)) - length(serialize(small, NULL))
    expect_gt(saved, 19 * nrow(d)) # two doubles and an integer for each row
    expect_identical(predict(small, d), predict(fit, d))
    expect_identical(printed_lines(small), printed_lines(fit))
    expect_identical(
      predict(through_json(prune_tree(small, leaves = 2)), d),
      predict(prune_tree(fit, leaves = 2), d)
    )
    expect_error(
      fitted(small),
      "butchered",
      class = "cartreg_no_training_error"
    )
    expect_error(
      update(small),
      "butchered",
      class = "cartreg_no_training_error"
    )
  }
})

test_that("a butchered workflow still passes rows through its recipe", {
  skip_if_not_installed("workflows")
  steps <- recipes::step_normalize(recipes::recipe(mpg ~ wt, mtcars), wt)
  model <- parsnip::decision_tree("regression", "cartreg")
  flow <- parsnip::fit(workflows::workflow(steps, model), mtcars)
  small <- butcher::butcher(flow)
  expect_error(fitted(as_cart(small)), class = "cartreg_no_training_error")
  expect_identical(predict(small, mtcars), predict(flow, mtcars))
  expect_identical(rmse(small, mtcars), rmse(flow, mtcars))
})
