test_that("every conflict is between known options, and is in the help", {
  expect_setequal(option_conflicts[, 1:2], names(fit_options))
  rows <- grep("^[|] [^O]", conflict_help(), value = TRUE)
  expect_length(rows, nrow(option_conflicts))
  expect_match(rows, "`shrink` | `monotone`", fixed = TRUE, all = FALSE)
})

test_that("the table names the criteria by what they can do", {
  for (name in names(criteria)) {
    s <- list(criterion = name, power = 1.5, quantile = 0.5)
    loss <- criterion_of(s)
    expect_identical(fit_options$not_squares$test(s), !loss$squares)
    expect_identical(fit_options$ranks$test(s), !loss$sums)
    expect_identical(fit_options$not_rates$test(s), is.null(loss$total))
  }
})
