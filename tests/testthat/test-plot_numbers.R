test_that("a rounded prediction keeps its zeros, and an exact one gets none", {
  values <- c(7.001, 5.098, 9.999, -0.02001, 12000.2, 7, 0.1 + 0.2, 0, NA, Inf)
  expect_identical(
    value_text(values, digits = 3),
    c("7.00", "5.10", "10.0", "-0.0200", "12,000", "7", "0.3", "0", "NA", "Inf")
  )
  expect_identical(value_text(1.0001e-9, digits = 3), "1e-09")
})
