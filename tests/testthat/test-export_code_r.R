test_that("R code holds any term that needs no package", {
  half <- function(x) x / 2
  table <- mtcars[c("mpg", "wt", "hp", "cyl")]
  table$m <- cbind(a = table$wt, b = table$hp)
  formulas <- c(
    mpg ~ half(wt) + sin(hp),
    mpg ~ cut(wt, 3) + factor(cyl),
    mpg ~ splines::ns(wt, 3),
    mpg ~ poly(hp, 2),
    mpg ~ m
  )
  fits <- lapply(formulas, cart_regressor, table, max_leaves = 8)
  table$wt[1] <- NA
  expect_code_predicts(fits, table, languages = "r")
})

test_that("a term that R code cannot hold is refused by name", {
  fit <- cart_regressor(mpg ~ poly(wt, hp, degree = 2), mtcars, max_depth = 1)
  expect_error(as_code(fit, "r"), "poly\\(wt, hp", class = "cartreg_code_error")
  fit <- cart_regressor(
    mpg ~ rlang::as_function(abs)(wt),
    mtcars,
    max_depth = 1
  )
  expect_error(as_code(fit, "r"), "package rlang", class = "cartreg_code_error")
})

test_that("R code refuses a row that it would misread", {
  tree <- r_function(as_code(cart_regressor(mpg ~ wt, mtcars), "r"))
  expect_error(tree(list(weight = 2)), "lacks wt")
  expect_error(tree(list(wt = factor(2))), "is.numeric")
  expect_error(tree(mtcars), "length")
})

test_that("R code converts measurements to their training units", {
  skip_if_not_installed("units")
  table <- data.frame(x = units::set_units(1:4, "m"), y = c(1, 1, 2, 2))
  fit <- cart_regressor(y ~ x, table, prune = "none")
  tree <- r_function(as_code(fit, "r"))
  expect_equal(tree(list(x = units::set_units(100, "cm"))), 1)
  expect_equal(tree(list(x = 100)), 2)
})

test_that("a large tree is kept from R's compiler, which would take minutes", {
  table <- data.frame(x = 1:2000, y = sin(1:2000))
  fit <- cart_regressor(y ~ x, table, prune = "none")
  expect_length(all.names(body(r_function(as_code(fit, "r")))), 2)
  expect_code_predicts(list(fit), table[c(1, 777, 2000), ], languages = "r")
})
