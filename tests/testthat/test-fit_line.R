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

test_that("a formula's line equals lm()'s, and keeps its names", {
  new <- data.frame(Wind = c(5, 12), Solar.R = c(10, NA), Ozone = c(50, 20))
  for (formula in c(Ozone ~ Solar.R, log(Ozone) ~ scale(Wind))) {
    line <- fit_line(formula, airquality)
    peer <- lm(formula, airquality)
    expect_equal(coef(line), coef(peer))
    expect_equal(predict(line, new), unname(predict(peer, new)))
    expect_equal(rmse(line, new, na.rm = TRUE), rmse(peer, new, na.rm = TRUE))
    expect_equal(
      unname(summary(line)$coefficients),
      unname(summary(peer)$coefficients[, 1:2])
    )
    expect_equal(summary(line)$adj_rsq, summary(peer)$adj.r.squared)
  }
  line <- fit_line(dist ~ ., data = cars)
  expect_equal(predict(line, cars$speed), fitted(line))
  expect_equal(coef(with(cars, fit_line(dist ~ speed))), coef(line))
  expect_text_snapshot(c(printed_lines(line), printed_lines(summary(line))))
})

test_that("summary() takes two points, or a constant response", {
  expect_output(print(summary(fit_line(1:2, 3:4))), "slope +1 +NA")
  expect_output(expect_warning(print(summary(fit_line(1:3, rep(1, 3)))), NA))
})

test_that("a formula that is not a line is refused", {
  for (formula in c(mpg ~ wt + hp, mpg ~ 0 + wt, ~wt, mpg ~ 1, mpg ~ wt:hp)) {
    expect_error(fit_line(formula, mtcars), class = "cartreg_formula_error")
  }
  expect_refusal(fit_line(mpg ~ weight, mtcars), "`weight`")
  expect_refusal(fit_line(Petal.Width ~ Species, iris), "`Species`")
  expect_refusal(fit_line(cars, dist ~ speed), "formula and its data")
  expect_refusal(fit_line(1:3), "two vectors")
  line <- fit_line(dist ~ speed, cars)
  expect_refusal(predict(line, data.frame(x = 1)), "`speed`")
  expect_refusal(rmse(line, cars["speed"]), "`dist`")
})

test_that("a line through the origin prints no rounding error", {
  line <- fit_line(c(0.1, 0.2, 0.3), c(0.3, 0.6, 0.9))
  expect_output(print(line), "y = 3x [+] 0\n.*intercept 0$")
  expect_output(print(fit_line(1:2, 1:2 + 2^-30)), "intercept 9.31323e-10")
})

test_that("a line gives back its formula", {
  expect_identical(formula(fit_line(dist ~ speed, cars)), dist ~ speed)
})
