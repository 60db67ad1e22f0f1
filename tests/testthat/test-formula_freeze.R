d <- data.frame(t = 1:100, g = rep_len(c(4, 6, 8), 100), y = sqrt(1:100))

test_that("a summary of the training rows is frozen into its term", {
  d$t[c(31, 40)] <- c(1000, NA)
  terms <- expression(
    I(g - mean(g)),
    I(t / max(t, na.rm = TRUE)),
    ifelse(is.na(t), stats::median(t, na.rm = TRUE), t),
    pmin(t, 5 * median(t, na.rm = TRUE)),
    cut(t, quantile(t, na.rm = TRUE)),
    I(scale(g)^2),
    I(g / nrow(d)),
    cut(g, 3),
    cut(sqrt(t), 7, right = FALSE),
    I(2 * cut(t, breaks = 40, labels = FALSE)),
    factor(g, labels = c("s", "m", "l")),
    ordered(g > 4, labels = c("s", "l")),
    as.integer(relevel(as.factor(g), "6")),
    sapply(g, function(v) max(v, 5) - min(g))
  )
  rows <- c(40, 31, 2)
  for (term in terms) {
    formula <- eval(call("~", quote(y), term))
    fit <- expect_silent(cart_regressor(formula, d, prune = "none"))
    column <- data.frame(x = c(eval(term, d)))
    expected <- fitted(cart_regressor(column, d$y, prune = "none"))
    expect_identical(predict(fit, d[rows, ]), expected[rows])
    expect_true_rules(fit, d[rows, ])
  }
  centred <- cart_regressor(y ~ I(g - mean(g)), d, max_depth = 1)
  expect_identical(
    predict(through_json(centred), d[rows, ]),
    fitted(centred)[rows]
  )
})

test_that("a summary is frozen into the response too", {
  fit <- cart_classifier(I(y > median(y)) ~ t, d)
  expect_identical(class_metrics(fit, d[41:100, ])$accuracy, 1)
})

test_that("any other term that depends on its batch is refused", {
  d$s <- c("a", "b", rep("a", 98))
  terms <- expression(
    as.numeric(factor(g)),
    as.numeric(factor(s)),
    seq_along(t),
    rank(t),
    c(NA, diff(t^2))
  )
  for (term in terms) {
    for (rows in list(1:100, 100:1)) {
      expect_error(
        cart_regressor(eval(call("~", quote(y), term)), d[rows, ]),
        "depends on the other rows",
        class = "cartreg_term_error"
      )
    }
  }
  expect_refusal(cart_regressor(rank(y) ~ t, d), "other rows")
  expect_silent(cart_regressor(y ~ poly(t, g, degree = 2) + scale(t), d))
  expect_silent(cart_regressor(y ~ replace(t, which(t > 90), 90), d))
})

test_that("a difference of times inside a user's function must have units", {
  start <- as.POSIXct("2020-01-01", tz = "UTC")
  d <- data.frame(a = start, b = start + 3600 * 1:20, y = sqrt(1:20))
  loose <- function(a, b) as.numeric(b - a)
  fixed <- function(a, b) as.numeric(b - a, units = "hours")
  expect_error(cart_regressor(y ~ loose(a, b), d), class = "cartreg_term_error")
  expect_silent(cart_regressor(y ~ fixed(a, b), d))
  d$b[7] <- start + 60
  expect_error(cart_regressor(y ~ loose(a, b), d), class = "cartreg_term_error")
})

test_that("frozen levels and breaks mean the same in any batch", {
  d <- data.frame(k = c(4L, 6L, 100000L), y = rep(c(1, 2, 9), 4))
  new <- data.frame(k = c(6L, 100000L, 200000L))
  labelled <- y ~ factor(k, labels = c("s", "m", "l"))
  for (formula in c(labelled, y ~ as.integer(relevel(factor(k), "6")))) {
    fit <- cart_regressor(formula, d, prune = "none")
    expect_identical(predict(fit, new)[1:2], c(2, 9))
    expect_identical(predict(fit, new[2, , drop = FALSE]), 9)
    expect_true_rules(fit, new)
  }
  fit <- cart_regressor(labelled, d, prune = "none")
  expect_identical(predict(through_json(fit), new), predict(fit, new))
  fit <- cart_regressor(y ~ cut(k, 2), d, prune = "none")
  beyond <- data.frame(k = c(-Inf, -1e6, 1e6))
  expect_identical(predict(fit, beyond), c(1.5, 1.5, 9))
  expect_identical(predict(through_json(fit), beyond), c(1.5, 1.5, 9))
})

test_that("a spline takes a lone missing value as it does one among others", {
  for (term in c(mpg ~ splines::ns(wt, 3), mpg ~ splines::bs(log(wt), 4))) {
    fit <- cart_regressor(term, mtcars, max_depth = 2)
    both <- predict(fit, data.frame(wt = c(NA, 3)))
    expect_identical(predict(fit, data.frame(wt = NA_real_)), both[1])
  }
})
