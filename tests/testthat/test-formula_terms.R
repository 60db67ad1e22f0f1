test_that("a term that depends on other rows warns, in any row order", {
  d <- data.frame(t = 1:100, g = rep_len(c(4, 6, 8), 100), y = sqrt(1:100))
  terms <- expression(I(t - min(t)), I(t / max(t)), as.numeric(factor(g)))
  for (term in c(terms, quote(seq_along(t)))) {
    formula <- stats::as.formula(call("~", quote(y), term))
    for (rows in list(1:100, 100:1)) {
      expect_warning(
        cart_regressor(formula, d[rows, ]),
        "depends on the other rows",
        class = "cartreg_term_warning"
      )
    }
  }
  expect_silent(cart_regressor(y ~ poly(t, g, degree = 2) + scale(t), d))
})
