branches <- function(x, y, columns = 24L) {
  fit <- cart_regressor(x, y, max_depth = 1)
  conditions <- node_conditions(fit, 2:3, merged = FALSE)
  branch_text(conditions, fit$predictors, columns, "<=")
}

test_that("cuts are the model's own numbers, as people write them", {
  expect_identical(branches(c(11000, 11800), 1:2), c("<= 11,400", "> 11,400"))
  expect_identical(branches(c(2004, 2005), 1:2)[1L], "<= 2004.5")
  expect_identical(
    branches(123456 + c(0.7891, 0.7893), 1:2)[1L],
    "<= 123,456.7892"
  )
  days <- as.Date(c("2020-01-01", "2020-01-03"))
  expect_identical(branches(days, 1:2)[2L], "> 2020-01-02")
  times <- as.POSIXct("2020-01-01", tz = "UTC") + c(0, 120)
  expect_identical(branches(times, 1:2)[2L], "> 2020-01-01\n00:01:00 UTC")
})

test_that("branches say where missing values go", {
  expect_identical(
    branches(c(1, 2, NA), c(0, 5, 5)),
    c("<= 1.5", "> 1.5\nor missing")
  )
  expect_identical(
    branches(c(1, 2, NA), c(0, 0, 5)),
    c("not missing", "missing")
  )
})

test_that("sets of levels are whole if short, and counted if long", {
  expect_identical(
    branches(c("a", "b", "c"), c(0, 5, 5)),
    c("= a", "in {b, c}")
  )
  text <- branches(rep(state.name[1:40], each = 5L), rep(0:1, c(75L, 125L)))[1L]
  named <- sum(vapply(state.name, grepl, NA, text, fixed = TRUE))
  expect_match(text, sprintf("... %d more}", 15L - named), fixed = TRUE)
  expect_lte(lengths(strsplit(text, "\n")), 3L)
})

test_that("text breaks between words, and is cut only when very long", {
  expect_identical(
    wrap_label("net_income_euros", 11L),
    c("net_income_", "euros")
  )
  expect_identical(wrap_label("netIncomeEuros", 9L), c("netIncome", "Euros"))
  expect_identical(wrap_label("floor area", 6L), c("floor", "area"))
  expect_identical(
    wrap_label(strrep("\u5e74", 5L), 6L),
    strrep("\u5e74", 3:2)
  )
  expect_identical(
    wrap_label(strrep("w", 400L), 4L),
    c("wwww", "wwww", "wwww", "...wwww")
  )
})

test_that("a linear leaf shows its equation", {
  fit <- cart_regressor(1:9, 20000 - 3 * 1:9, leaf = "linear", max_depth = 0)
  expect_identical(equation_box(fit, 1L)$equation, c("20,000", "- 3 * x"))
})

test_that("no line ends inside a word, a number or a quoted label", {
  expect_identical(
    wrap_label("Massachusetts_region", 4L),
    c("Massachusetts_", "region")
  )
  for (whole in c("Haushaltsnettoeinkommen", "McDonald", "= \" Private\"")) {
    expect_identical(wrap_label(whole, 5L), whole)
  }
  expect_identical(
    wrap_label("in {\" Local gov\", \"a, b\", 1234.5678}", 5L),
    c("in", "{\" Local gov\",", "\"a, b\",", "1234.5678}")
  )
})
