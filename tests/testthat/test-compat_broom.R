points <- data.frame(x = c(1, 2, 2, 3), y = c(1, 2, 3, 6))

test_that("tidy() and glance() describe the four points", {
  fit <- cart_regressor(y ~ x, points, prune = "none")
  expect_s3_class(tidy(fit), "tbl_df")
  expect_equal(
    as.list(tidy(fit)),
    list(
      leaf = 3:5,
      rule = c("x <= 1.5", "1.5 < x <= 2.5", "x > 2.5"),
      estimate = c(1, 2.5, 6),
      n = c(1, 2, 1)
    )
  )
  expect_equal(
    unlist(glance(fit)),
    c(
      leaves = 3,
      depth = 2,
      shrink = 0,
      rmse = sqrt(1 / 8),
      r.squared = 27 / 28,
      cv.rmse = NA,
      cv.r.squared = NA,
      nobs = 4
    )
  )
  line <- cart_regressor(y ~ x, points, leaf = "linear", max_depth = 0)
  expect_match(tidy(line)$equation, "-2 + 2.5 * x", fixed = TRUE)
})

test_that("augment() adds predictions, and residuals where it can", {
  fit <- cart_regressor(y ~ x, points, prune = "none")
  added <- list(
    .fitted = c(1, 2.5, 2.5, 6),
    .resid = c(0, -0.5, 0.5, 0),
    .leaf = c(3, 4, 4, 5)
  )
  expect_equal(as.list(augment(fit, points)), c(points, added))
  expect_equal(as.list(augment(fit)), c(points["y"], added))
  expect_named(augment(fit, newdata = points["x"]), c("x", ".fitted", ".leaf"))
  expect_identical(nrow(augment(fit, points[0, ])), 0L)
  expect_error(augment(fit, points, points), class = "cartreg_argument_error")
  expect_error(augment(fit, new_data = points), "Did you mean `newdata`")
})

test_that("augment() gives the intervals of predict(), on the model's scale", {
  set.seed(1)
  fit <- cart_regressor(log(Ozone) ~ ., airquality, prune = "min")
  rows <- augment(fit, airquality, interval = "prediction", level = 0.8)
  expect_equal(
    cbind(fit = rows$.fitted, lwr = rows$.lower, upr = rows$.upper),
    predict(fit, airquality, interval = "prediction", level = 0.8)
  )
  expect_equal(rows$.resid, residuals(fit))
  expect_gt(glance(fit)$cv.rmse, glance(fit)$rmse)
})

test_that("the residuals of durations are in the response's unit", {
  d <- data.frame(x = 1:4, y = as.difftime(c(1, 3, 7, 9), units = "hours"))
  fit <- cart_regressor(y ~ x, d, max_depth = 1)
  units(d$y) <- "mins"
  expect_equal(augment(fit)$.resid, c(-1, 1, -1, 1))
  expect_equal(augment(fit, d)$.resid, c(-1, 1, -1, 1))
})

test_that("glance() has the mean cost of a fit with costs", {
  fit <- cart_classifier(late ~ debt, loans, max_depth = 1)
  expect_null(glance(fit)[["mean_cost"]])
  # Both leaves predict "yes", which is wrong for the 6 other rows.
  scores <- glance(set_decision(fit, costs = c(yes = 10, no = 1)))
  expect_equal(c(scores$mean_cost, scores$cv.mean_cost), c(0.6, NA))
})
