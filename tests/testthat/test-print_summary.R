test_that("summary() fits on one screen, with both errors labelled", {
  fit <- cart_regressor(
    Ozone ~ .,
    airquality,
    prune = "1se",
    folds = rep_len(1:10, 153)
  )
  expect_text_snapshot(printed_lines(fit))
  expect_text_snapshot(printed_lines(summary(fit)))
  large <- printed_lines(summary(cart_regressor(
    mpg ~ .,
    mtcars,
    weights = carb - 1,
    prune = "none"
  )))
  expect_lte(length(large), 24)
  expect_lte(max(nchar(large)), 80)
  expect_match(large, "7 rows with zero weight", all = FALSE)
})
