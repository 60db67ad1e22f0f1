settings <- cart_regressor(1:2, 1:2)$settings

test_that("every conflict is between known options, and is in the help", {
  expect_setequal(option_conflicts[, 1:2], names(options_in_use(settings)))
  rows <- grep("^[|] [^O]", conflict_help(), value = TRUE)
  expect_length(rows, nrow(option_conflicts))
  expect_match(rows, "`shrink` | `monotone`", fixed = TRUE, all = FALSE)
})

test_that("the table names the criteria by what they can do", {
  for (name in names(criteria)) {
    s <- c(replace(settings, "criterion", name), power = 1.5, quantile = 0.5)
    loss <- criterion_of(s)
    expect_identical(options_in_use(s)[["not_squares"]], !loss$squares)
    expect_identical(options_in_use(s)[["ranks"]], !loss$sums)
    expect_identical(options_in_use(s)[["not_rates"]], is.null(loss$total))
  }
})
