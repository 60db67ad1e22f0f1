set.seed(1)
table <- export_table(200)
fresh <- export_table(60, fresh = TRUE)
grow <- function(...) cart_regressor(y ~ ., table, ...)
classes <- cart_classifier(I(y > 6) ~ ., table, max_depth = 3)
grid <- expand.grid(a = 1:4, b = 1:4)
grid$y <- grid$a - grid$b + 7

expect_sql_reasons <- function(con, fit, rows, n) {
  sql <- as_sql(fit, con, type = "reasons", n = n)
  found <- lapply(select_rows(con, sql), as.character)
  testthat::expect_identical(
    do.call(cbind, stats::setNames(found, names(sql))),
    predict_unseen(fit, rows, type = "reasons", n = n)
  )
}

test_on_databases("SQL gives the reasons of constant leaves", function(con) {
  stored <- store_rows(con, fresh)
  expect_sql_reasons(con, grow(max_depth = 3, shrink = 2), stored, 4)
  expect_sql_reasons(con, grow(max_depth = 0), stored, 1)
  expect_sql_reasons(con, classes, stored, 2)
})

test_on_databases("SQL ranks the terms of equations", function(con) {
  stored <- store_rows(con, fresh)
  expect_sql_reasons(con, grow(leaf = "linear", max_depth = 2), stored, 2)
  expect_sql_reasons(con, grow(leaf = "additive", max_depth = 1), stored, 3)

  values <- c(-Inf, -30, 1, 2.5, 4, 40, Inf, NA)
  stored <- store_rows(con, expand.grid(a = values, b = values))
  fit <- cart_regressor(y ~ ., grid, leaf = "linear", max_depth = 0)
  expect_sql_reasons(con, fit, stored, 3)
})

test_on_databases("SQL follows the decision", function(con) {
  stored <- store_rows(con, fresh)
  fits <- list(
    set_decision(classes, costs = c(`TRUE` = 9, `FALSE` = 1)),
    set_decision(classes, event = TRUE, threshold = 0.9),
    set_decision(classes, priors = c(`TRUE` = 0.02, `FALSE` = 0.98))
  )
  sql <- vapply(fits, function(fit) as.character(as_sql(fit, con)), "")
  found <- select_rows(con, c(sql, as_sql(fits[[3]], con, type = "prob")))
  wanted <- lapply(fits, function(fit) predict_unseen(fit, stored))
  expect_identical(found[1:3], lapply(wanted, as.character))
  expect_false(identical(wanted[[1]], wanted[[2]]))
  expect_equal(
    unlist(found[4:5]),
    c(predict_unseen(fits[[3]], stored, "prob")),
    tolerance = 1e-14
  )
})

test_that("SQL has no contributions", {
  skip_if_not_installed("DBI")
  sql <- function(...) as_sql(classes, dialect = "sqlite", ...)
  expect_refusal(sql(type = "contributions"), "reasons")
  expect_refusal(sql(type = "reasons", n = 1.5), "`n`")
})

test_on_databases("SQL sums the terms of one column", function(con) {
  stored <- store_rows(con, grid)
  formula <- I(y + a^2) ~ a + I(a^2) + b
  for (leaf in c("constant", "linear")) {
    fit <- cart_regressor(formula, grid, leaf = leaf, max_depth = 2)
    expect_sql_reasons(con, fit, stored, 3)
  }
})
