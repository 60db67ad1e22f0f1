steps <- c(0, 0, 10, 10)

test_that("a label is the same in any encoding", {
  utf8 <- "caf\u00e9"
  latin1 <- iconv(utf8, "UTF-8", "latin1")
  fit <- cart_regressor(c(utf8, latin1, "b", "b", "b"), c(1, 3, 9, 9, 9))
  expect_identical(expect_silent(predict(fit, c(latin1, utf8))), c(2, 2))
  expect_true_rules(fit, data.frame(x = c(latin1, utf8, "b")))
})

test_that("text that is not valid in its encoding never gives false rules", {
  skip_if_not(l10n_info()[["UTF-8"]])
  x <- c("caf\xe9", "b", "b")
  fit <- tryCatch(cart_regressor(x, c(1, 5, 5)), cartreg_error = identity)
  if (inherits(fit, "error")) {
    return(expect_match(conditionMessage(fit), "ncoding"))
  }
  expect_identical(predict(fit, x), c(1, 5, 5))
  expect_output(print(fit), "caf")
  expect_true_rules(fit, data.frame(x))
})

test_that("wrapped numbers are taken by value", {
  x <- c(1, 2, 4, 8)
  wrapped <- list(
    I(x),
    structure(x, label = "Size"),
    matrix(x),
    array(x),
    ts(x),
    scale(x, FALSE, FALSE),
    setNames(as.integer(x), letters[1:4])
  )
  for (column in wrapped) {
    d <- data.frame(y = steps)
    d$x <- column
    fit <- cart_regressor(y ~ x, d, prune = "none")
    expect_identical(tree_rules(fit)$rule, c("x <= 3", "x > 3"))
    expect_identical(predict(fit, d), steps)
    expect_identical(predict(fit, data.frame(x)), steps)
    expect_true_rules(fit, d)
    expect_identical(
      fitted(cart_regressor(x ~ y, d, prune = "none")),
      c(1.5, 1.5, 6, 6)
    )
  }
  expect_identical(
    fitted(cart_regressor(I(c("a", "a", "b", "b")), steps, prune = "none")),
    steps
  )
})

test_that("integer64 is taken by value, up to 2^53", {
  skip_if_not_installed("bit64")
  d <- data.frame(x = bit64::as.integer64(c(-5, 2, 3, 2^53, NA)), y = 1:5)
  fit <- cart_regressor(y ~ x, d, prune = "none")
  expect_identical(predict(fit, c(-5, 2, 3, 2^53, NA)), c(1, 2, 3, 4, 5))
  expect_true_rules(fit, d[-4, ])
  expect_true_rules(cart_regressor(c(-5, 2, 3, 9, NA), 1:5), d[-4, ])
  expect_identical(
    fitted(cart_regressor(x ~ y, d, prune = "none")),
    c(-5, 2, 3, 2^53, NA)
  )
  d$x[4] <- d$x[4] + 1L
  expect_refusal(cart_regressor(y ~ x, d), "`x`.*row 4")
  expect_refusal(predict(fit, d), "2\\^53")
})

test_that("labelled vectors are taken by value", {
  skip_if_not_installed("haven")
  d <- data.frame(y = steps)
  d$x <- haven::labelled(c(1, 2, 4, 8), c(small = 1, large = 8))
  d$s <- haven::labelled(c("a", "a", "b", "b"), c(first = "a"))
  d$m <- haven::labelled_spss(c(1, 2, 99, 99), c(refused = 99), na_values = 99)
  expected <- c(x = "x <= 3", s = "s = a", m = "m is not missing")
  for (name in names(expected)) {
    fit <- cart_regressor(d[name], steps, prune = "none")
    expect_identical(tree_rules(fit)$rule[1], expected[[name]])
    expect_identical(predict(fit, d), steps)
    expect_true_rules(fit, d)
  }
})

test_that("columns of other types are refused by name", {
  columns <- list(as.list(1:4), 1:4 + 1i, as.raw(1:4), data.frame(a = 1:4))
  for (column in columns) {
    d <- data.frame(y = steps, x = 1:4)
    d$odd <- column
    expect_refusal(cart_regressor(y ~ ., d), "`odd`")
    expect_identical(
      predict(cart_regressor(y ~ . - odd, d, prune = "none"), d),
      steps
    )
  }
})

test_that("a lubridate duration is a duration", {
  # Loading it asks the system for its time zone, which can warn.
  withr::local_envvar(TZ = "UTC")
  skip_if_not_installed("lubridate")
  d <- data.frame(x = lubridate::dminutes(1:10), y = rep(c(1, 9), each = 5))
  hours <- data.frame(x = as.difftime(c(0.05, 0.1), units = "hours"))
  for (formula in c(y ~ x, y ~ as.numeric(x))) {
    fit <- cart_regressor(formula, d, prune = "none")
    expect_identical(tree_nodes(fit)$threshold[1], 330)
    expect_identical(predict(fit, hours), c(1, 9))
    expect_true_rules(fit, d)
  }
  expect_identical(rmse(lubridate::dminutes(3), hours$x[2]), 180)
})

test_that("a measurement is converted to its training units", {
  skip_if_not_installed("units")
  measured <- function(x, unit) {
    x <- units::set_units(x, unit, mode = "standard")
    data.frame(x = x, y = x * 2)
  }
  km <- measured(c(0.1, 3), "km")
  for (formula in c(y ~ x, y ~ as.numeric(x), y ~ I(x * x))) {
    fit <- cart_regressor(formula, measured(c(100, 3000), "m"))
    for (fit in list(fit, through_json(fit))) {
      expect_identical(predict(fit, km), c(200, 6000))
      expect_equal(rmse(fit, km), 0)
      expect_true_rules(fit, km)
      expect_error(
        predict(fit, measured(1, "kg")),
        "in kg.*to m",
        class = "cartreg_error"
      )
    }
  }
})
