test_that("subset picks the rows that lm() picks", {
  d <- cbind(airquality, w = rep_len(1:3, 153))
  row.names(d) <- paste0("day", 1:153)
  picks <- expression(Solar.R > 200, -(1:30), c(1, 1, 2, 7), c("day3", "day1"))
  for (pick in picks) {
    both <- lapply(expression(cart_regressor, lm), function(fitter) {
      eval(bquote(.(fitter)(Temp ~ 1, d, weights = w, subset = .(pick))))
    })
    expect_equal(residuals(both[[1]]), unname(residuals(both[[2]])))
  }
})

test_that("subset gives the tree of those rows, with their folds", {
  d <- cbind(mtcars, g = rep_len(1:3, 32))
  fit <- function(...) cart_regressor(mpg ~ ., ..., folds = g, prune = "min")
  expect_identical(
    pruning_path(fit(d, subset = hp > 90)),
    pruning_path(fit(d[d$hp > 90, ]))
  )
  expect_identical(fitted(cart_regressor(1:4, 4:1, subset = 3:4)), c(2, 1))
  expect_identical(nobs(update(fit(d, subset = hp > 90), subset = NULL)), 32L)
})

test_that("a subset that names no rows is refused", {
  fit <- function(...) cart_regressor(mpg ~ wt, mtcars, ...)
  expect_refusal(fit(subset = hp < 0), "no rows")
  for (bad in list(c(TRUE, FALSE), 33, c(-1, 1), c("a", "b"), list(1))) {
    expect_error(fit(subset = bad), "`subset`", class = "cartreg_error")
  }
  expect_refusal(fit(subset = 1:3, weights = 1:3), "before `subset`")
})

test_that("an error that names a row says that it counts within the subset", {
  d <- data.frame(x = 1:4, y = c(1, 2, 0, 4))
  expect_error(
    cart_regressor(y ~ x, d, criterion = "gamma", subset = x > 1),
    "in row 2.*within `subset`",
    class = "cartreg_response_error"
  )
})
