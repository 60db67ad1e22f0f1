rows <- data.frame(x = 1:4, w = c(1, 1, 1, 5), k = 1:2, y = c(1, 1, 9, 9))
root_value <- function(fit) tree_nodes(fit)$prediction[1]

test_that("a column that hides a variable that could be meant is an error", {
  weighted <- function(dat, w = NULL) cart_regressor(y ~ x, dat, weights = w)
  expect_refusal(weighted(rows, rep(1, 4)), "`w` is both")
  expect_error(weighted(rows), class = "cartreg_names_error")
  expect_error(weighted(rows, "k"), class = "cartreg_names_error")
  folded <- function(k) cart_regressor(y ~ x, rows, prune = "min", folds = k)
  expect_error(folded(3), "`folds`", class = "cartreg_names_error")
  part <- function(k) cart_regressor(y ~ x, rows, subset = k == k)
  expect_error(part(1), "`subset`", class = "cartreg_names_error")
})

test_that("a call can say which of a column and a variable it means", {
  w <- rep(1, 4)
  root <- function(...) root_value(cart_regressor(y ~ x, rows, cp = 0, ...))
  expect_equal(root(weights = .data$w), 56 / 8)
  expect_equal(root(weights = .env$w), 20 / 4)
  expect_equal(root(weights = !!w), 20 / 4)
  embraced <- function(w) root(weights = {{ w }})
  expect_equal(embraced(k), 30 / 6)
})

test_that("a stray variable of another length is no clash", {
  w <- 5
  x <- 3
  fit <- cart_regressor(y ~ x, rows, weights = w, subset = x > 1, cp = 0)
  expect_equal(root_value(fit), 55 / 7)
})

test_that("a variable that is the column, or cannot be meant, is no cause", {
  weighted <- function(w) {
    cart_regressor(y ~ x, rows, weights = w, prune = "none")
  }
  expect_silent(weighted(c(1L, 1L, 1L, 5L)))
  expect_silent(weighted("w"))
  expect_silent(weighted())
  expect_silent(weighted(1:100))
  w <- 4:1
  expect_silent(cart_regressor(y ~ x, rows, weights = rows$w, prune = "none"))
})

test_that("an argument passed through dots sees its writer's variables", {
  inner <- function(...) {
    z <- 1
    cart_regressor(y ~ x, rows, ...)
  }
  outer <- function(depth, ...) inner(max_depth = depth, ...)
  looped <- function(...) lapply(1, function(i) inner(...))[[1]]
  for (wrapper in list(inner, function(...) outer(1, ...), looped)) {
    fit <- local({
      z <- c(3, 3, 1, 1)
      wrapper(weights = w * z)
    })
    expect_equal(root_value(fit), 60 / 12)
    expect_identical(update(fit, evaluate = FALSE)$weights, quote(w * z))
  }
})

test_that("an argument that cannot be computed is named", {
  expect_refusal(cart_regressor(y ~ x, rows, weights = w * stop("no")), "weig")
})

test_that("an argument computes with integer64 as with doubles", {
  skip_if_not_installed("bit64")
  d <- data.frame(x = 1:4, y = 1:4, w = bit64::as.integer64(c(1, 3, 5, 7)))
  fit <- cart_regressor(y ~ x, d, weights = w * 0.5, max_depth = 0)
  expect_equal(fitted(fit)[1], 50 / 16)
})

test_that("an exposure with pronouns is computed again from new rows", {
  k <- 2
  fit <- cart_regressor(
    y ~ x,
    rows,
    criterion = "poisson",
    exposure = .data$w * .env$k,
    max_depth = 0
  )
  expect_equal(predict(fit, data.frame(w = 4, k = 9)), 8 * 20 / 16)
})

test_that("weights picked from a table are found again in new rows", {
  fit <- cart_regressor(rows["x"], rows$y, weights = rows$w, max_depth = 0)
  # The root predicts 7.
  expect_equal(mse(fit, data.frame(x = 1:2, y = c(7, 9), w = c(3, 1))), 1)
})
