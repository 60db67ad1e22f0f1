test_that("a fit is scored in its own loss, trained and cross-validated", {
  x <- c(1, 1, 2, 2)
  y <- c(1, 3, 10, 14)
  folds <- c(1, 2, 1, 2)
  grow <- function(...) cart_regressor(x, y, prune = "min", folds = folds, ...)
  held_out <- c(3, 1, 14, 10)

  fit <- grow(criterion = "gamma")
  losses <- vapply(
    list(c(2, 2, 12, 12), held_out, 7),
    function(value) sum(Gamma()$dev.resids(y, rep_len(value, 4), 1)),
    0
  )
  expect_equal(
    unlist(glance(fit)[-(1:8)]),
    c(
      deviance = losses[1],
      deviance.explained = 1 - losses[1] / losses[3],
      cv.deviance = losses[2],
      cv.deviance.explained = 1 - losses[2] / losses[3]
    )
  )
  expect_text_snapshot(printed_lines(fit))

  # The root predicts 14, for a loss of 2.8, and the leaves 3 and 14.
  fit <- cart_regressor(
    x,
    y,
    criterion = "quantile",
    quantile = 0.9,
    prune = "none"
  )
  expect_equal(
    unlist(glance(fit)[-(1:8)]),
    c(
      pinball = 0.6 / 4,
      pinball.explained = 1 - 0.6 / 2.8,
      cv.pinball = NA,
      cv.pinball.explained = NA
    )
  )
  expect_text_snapshot(printed_lines(summary(fit)))

  expect_output(
    print(grow(criterion = "absolute_error")),
    "Cross-validated MAE 3 (40.0% explained)\nTraining MAE 1.5 (70.0% exp",
    fixed = TRUE
  )
  expect_length(glance(grow()), 8)
})

test_that("a constant response has a loss, and nothing to explain", {
  fit <- cart_regressor(1:3, c(2, 2, 2), criterion = "poisson")
  expect_output(print(fit), "Training deviance 0\n")
  expect_identical(glance(fit)$deviance.explained, NA_real_)
})
