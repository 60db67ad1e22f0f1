test_that("the line equals lm()'s, gaps and all", {
  line <- fit_line(airquality$Solar.R, airquality$Ozone)
  d <- data.frame(x = airquality$Solar.R, y = airquality$Ozone)
  peer <- lm(y ~ x, d, na.action = na.exclude)
  expect_equal(coef(line), coef(peer))
  expect_equal(nobs(line), nobs(peer))
  expect_equal(residuals(line), unname(residuals(peer)))
  expect_equal(fitted(line) + residuals(line), d$y + 0 * d$x)
  expect_equal(predict(line, d), unname(predict(peer, d)))
  expect_equal(predict(line, d$x), predict(line, d))
  expect_equal(adj_rsq(line), summary(peer)$adj.r.squared)
  expect_equal(rmse(line, d, na.rm = TRUE), sqrt(deviance(peer) / nobs(peer)))
  expect_identical(predict(line, numeric()), numeric())
})

test_that("the line is steady far from the origin", {
  y <- c(1, 2, 3, 6)
  expect_equal(fitted(fit_line(1e15 + c(1, 2, 2, 3), y)), c(0.5, 3, 3, 5.5))
  for (unit in c(1e200, 1e-200)) {
    expect_equal(coef(fit_line(c(1, 2, 2, 3) * unit, y * unit))[["x"]], 2.5)
  }
})

test_that("durations in other units are converted", {
  line <- fit_line(as.difftime(1:3, units = "hours"), c(2, 4, 6))
  expect_equal(predict(line, as.difftime(120, units = "mins")), 4)
})

test_that("print() shows the means, slope and intercept", {
  expect_text_snapshot(printed_lines(fit_line(c(1, 2, 2, 3), c(1, 2, 3, 6))))
})

test_that("what has no line is refused", {
  expect_refusal(fit_line(1:3, 1:2), "3 values.*2")
  expect_refusal(fit_line(rep(0.1, 3), 1:3), "different values")
  expect_refusal(fit_line(c(1, NA), c(NA, 1)), "two complete")
  expect_refusal(fit_line(c(1, Inf), 1:2), "row 2")
  expect_refusal(fit_line(c("a", "b"), 1:2), "`x`")
  expect_refusal(predict(fit_line(1:2, 1:2), mtcars), "`x`")
})
