test_that("a number is one level in either spelling", {
  d <- data.frame(k = c(1L, 100000L, 2000000L), y = c(1, 5, 9))
  spelled <- data.frame(k = c("1", "1e+05", "2e+06"), y = d$y)
  doubles <- data.frame(k = c(1, 1e5, 2e6), y = d$y)
  for (train in list(d, doubles, spelled)) {
    fit <- cart_regressor(y ~ factor(k), train, prune = "none")
    for (new in list(d, doubles, spelled)) {
      expect_identical(expect_silent(predict(fit, new)), d$y)
      expect_true_rules(fit, new)
    }
  }
})

test_that("spellings that are levels of their own stay apart", {
  d <- data.frame(k = c("100000", "1e+05", "0100000"), y = c(1, 5, 9))
  fit <- cart_regressor(y ~ factor(k), d, prune = "none")
  expect_identical(predict(fit, d), d$y)
  expect_true_rules(fit, d)
})
