test_that("print() shows a header and one rule for each leaf", {
  fit <- cart_regressor(c(1, 2, 2, 3), c(1, 2, 3, 6))
  expect_identical(
    printed_lines(fit),
    c(
      "Regression tree for y: 4 rows, 3 leaves, depth 2",
      "Training RMSE 0.354, R-squared 0.964",
      "",
      "if x <= 1.5        then y = 1    (n = 1)",
      "if 1.5 < x <= 2.5  then y = 2.5  (n = 2)",
      "if x > 2.5         then y = 6    (n = 1)"
    )
  )
  expect_output(expect_identical(expect_invisible(print(fit)), fit))
})

test_that("a large tree prints its first rules, and how to see the rest", {
  fit <- cart_regressor(1:100, (1:100)^2)
  expect_text_snapshot(printed_lines(fit, n = 2))
  expect_lt(length(printed_lines(fit)), 40)
  expect_length(grep("^if ", printed_lines(fit, n = Inf)), 100)
  expect_refusal(print(fit, n = -1), "`n`")
})

test_that("printed values differ, however the response is scaled or shifted", {
  y <- c(1, 1.01, 2, 6)
  for (y in list(
    y + 1e9,
    y * 1e-12,
    y * 1e200,
    -y,
    1 + y * 1e-12,
    c(y[-4], 1e12)
  )) {
    rules <- grep("then", printed_lines(cart_regressor(1:4, y)), value = TRUE)
    values <- as.numeric(sub(".*y = (\\S+).*", "\\1", rules))
    expect_identical(rank(values), rank(y))
    expect_equal(values / y, rep(1, 4), tolerance = 0.01)
  }
})
