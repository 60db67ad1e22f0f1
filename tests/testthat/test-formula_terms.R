test_that("a term that depends on other rows warns, in any row order", {
  d <- data.frame(t = 1:100, g = rep_len(c(4, 6, 8), 100), y = sqrt(1:100))
  terms <- expression(I(t - min(t)), I(t / max(t)), as.numeric(factor(g)))
  for (term in c(terms, quote(seq_along(t)))) {
    formula <- stats::as.formula(call("~", quote(y), term))
    for (rows in list(1:100, 100:1)) {
      expect_warning(
        cart_regressor(formula, d[rows, ], prune = "none"),
        "depends on the other rows",
        class = "cartreg_term_warning"
      )
    }
  }
  expect_silent(cart_regressor(
    y ~ poly(t, g, degree = 2) + scale(t),
    d,
    prune = "none"
  ))
})

test_that("a difference of times inside a user's function is named", {
  start <- as.POSIXct("2020-01-01", tz = "UTC")
  d <- data.frame(a = start, b = start + 3600 * 1:20, y = sqrt(1:20))
  loose <- function(a, b) as.numeric(b - a)
  fixed <- function(a, b) as.numeric(b - a, units = "hours")
  expect_warning(
    cart_regressor(y ~ loose(a, b), d, prune = "none"),
    class = "cartreg_term_warning"
  )
  expect_silent(cart_regressor(y ~ fixed(a, b), d, prune = "none"))
})
