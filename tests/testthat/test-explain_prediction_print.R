test_that("a row's value is rounded, but never across the cut", {
  fit <- cart_regressor(c(1, 2, 2, 3), c(1, 2, 3, 6))
  expect_output(print(explain_prediction(fit, pi)), " 3.141593 ")
  expect_output(print(explain_prediction(fit, 2.5 + 1e-9)), " 2.500000001 ")
})
