steps <- c(0, 0, 10, 10)

rules_of <- function(x, y = steps, ...) {
  tree_rules(cart_regressor(x, y, ...))$rule
}

test_that("infinite predictors are ordered as numbers", {
  x <- c(-Inf, 0, 1, Inf, NA)
  fit <- cart_regressor(x, 1:5, prune = "none")
  expect_identical(predict(fit, x), c(1, 2, 3, 4, 5))
  expect_identical(predict(fit, c(-1e308, 1e308, NaN)), c(2, 4, 5))
  expect_true_rules(fit, data.frame(x = c(x, -1e308, 1e308, NaN)))
})

test_that("missingness alone can decide the response, in any type", {
  for (kind in column_kinds) {
    set.seed(1)
    x <- random_column(kind, 2)[c(1, 2, NA, NA)]
    expect_identical(
      rules_of(x),
      c("x is not missing", "x is missing"),
      info = kind
    )
  }
  expect_identical(rules_of(c(1, 1, NaN, NA))[2], "x is missing")
  expect_identical(
    rules_of(addNA(factor(c("a", "a", NA, NA))))[2],
    "x is missing"
  )
})

test_that("a column of nothing but missing values is unused", {
  blanks <- list(
    NA,
    NA_real_,
    NA_character_,
    factor(NA),
    ordered(NA),
    .Date(NA)
  )
  for (blank in blanks) {
    d <- data.frame(blank = blank, x = 1:4)
    fit <- expect_silent(cart_regressor(d, steps, prune = "none"))
    expect_identical(predict(fit, d["x"]), steps)
    expect_true_rules(fit, d)
  }
})

test_that("where a node saw no missing value, one goes to the heavier child", {
  route <- function(...) predict(cart_regressor(...), NA)
  expect_identical(route(1:3, c(1, 1, 5)), 1)
  expect_identical(route(1:3, c(1, 1, 5), weights = c(1, 1, 3)), 5)
  expect_identical(route(1:2, c(1, 5)), 5)
  expect_identical(route(1:3, c(1, 1, 5), weights = c(0.1, 0.2, 0.3)), 5)
})

test_that("categories are matched by label, never by code", {
  fit <- cart_regressor(factor(c("a", "b", "c"), c("c", "a", "b")), 1:3)
  labels <- c("c", "b", "a")
  for (new in list(labels, factor(labels, c("q", labels)), ordered(labels))) {
    expect_identical(expect_silent(predict(fit, new)), c(3, 2, 1))
  }
  fit <- cart_regressor(c(TRUE, FALSE), c(1, 0))
  expect_identical(predict(fit, factor(c("FALSE", "TRUE"))), c(0, 1))
  fit <- cart_regressor(c("NA", "b", NA), 1:3)
  expect_identical(predict(fit, c(NA, "NA")), c(3, 1))
  expect_true_rules(fit, data.frame(x = c(NA, "NA", "b")))
})

test_that("text and factors give one tree, whatever the order of levels", {
  x <- c("b", "A", "_c", "Z", "\u00e9")
  y <- c(1, 2, 2, 3, 2)
  expected <- tree_rules(cart_regressor(x, y, prune = "none"))
  expect_identical(
    tree_rules(cart_regressor(factor(x, x), y, prune = "none")),
    expected
  )
  expect_identical(
    tree_rules(cart_regressor(factor(x, rev(x)), y, prune = "none")),
    expected
  )
  expect_identical(rules_of(c("a", "B"), 0:1), c("x = B", "x = a"))
})

test_that("an ordered factor cut twice shows only the levels that remain", {
  ranks <- c("low", "fair", "good", "top")
  expect_identical(
    rules_of(ordered(ranks, ranks), c(0, 10, 10, 30)),
    c("x = low", "x in {fair, good}", "x = top")
  )
})

test_that("1,000 levels fit, and are shortened in print only", {
  x <- rep(sprintf("g%04d", 1:1000), 3)
  y <- rep(0:1, 1500)
  fit <- expect_silent(cart_regressor(x, y, prune = "none"))
  expect_equal(predict(fit, x), y)
  expect_lt(max(nchar(printed_lines(fit))), 120)
  expect_identical(lengths(strsplit(tree_rules(fit)$rule, ",")), c(500L, 500L))
  expect_true_rules(fit, data.frame(x))
})

test_that("cuts read as dates, times, durations and logicals", {
  expect_identical(
    rules_of(as.Date("2024-02-27") + c(0, 1, 5, 6)),
    c("x <= 2024-03-01", "x > 2024-03-01")
  )
  noon <- as.POSIXct("2024-07-01 12:00:00", tz = "UTC")
  times <- noon + c(0, 10, 31, 40)
  expect_identical(rules_of(times)[1], "x <= 2024-07-01 12:00:20 UTC")
  expect_identical(rules_of(as.POSIXlt(times)), rules_of(times))
  expect_identical(
    rules_of(noon + c(0, 0.25, 0.75, 1))[1],
    "x <= 2024-07-01 12:00:00.5 UTC"
  )
  hours <- as.difftime(1:4, units = "hours")
  expect_identical(rules_of(hours)[1], "x <= 2.5 hours")
  expect_identical(rules_of(steps > 0), c("x is FALSE", "x is TRUE"))
})

test_that("a matrix column gives one predictor for each column", {
  d <- data.frame(y = steps)
  d$m <- cbind(a = c(1, 2, 1, 2), b = 1:4)
  fit <- cart_regressor(y ~ m, d, prune = "none")
  expect_identical(variable_importance(fit)$variable, c("m[b]", "m[a]"))
  expect_true_rules(fit, d)
  d$m <- d$m[, 2:1]
  expect_identical(predict(fit, d), steps)
  expect_true_rules(fit, d)
  expect_refusal(predict(fit, data.frame(m = 1:4)), "2 columns")
})
