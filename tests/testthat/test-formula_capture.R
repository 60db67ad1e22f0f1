saved_size <- function(fit) length(serialize(fit, NULL))

test_that("a fit does not contain the workspace it was made in", {
  fits <- local({
    large <- runif(1e5)
    power <- 2
    raise <- function(x) x^power
    settings <- list(power = 2, large = large)
    list(
      cart_regressor(mpg ~ ., mtcars, max_depth = 2),
      cart_regressor(mpg ~ raise(wt) + I(hp^power), mtcars, max_depth = 2),
      cart_regressor(
        mpg ~ sapply(wt, function(v) v^power),
        mtcars,
        max_depth = 2
      ),
      do.call(cart_regressor, list(mpg ~ wt, mtcars, max_depth = 2)),
      update(cart_regressor(mpg ~ wt, mtcars, max_depth = 2), . ~ . + hp)
    )
  })
  for (fit in fits) {
    expect_lt(saved_size(fit), 20000)
  }
})

test_that("a fit holds no copy of the predictors, even through do.call()", {
  d <- as.data.frame(matrix(runif(200 * 100), 200))
  expect_lt(
    saved_size(do.call(cart_regressor, list(V1 ~ ., d, max_depth = 1))),
    40000
  )
  expect_lt(
    saved_size(do.call(cart_regressor, list(d, -d$V1, max_depth = 1))),
    40000
  )
})

test_that("constants and functions are kept as they were at the fit", {
  power <- 2
  breaks <- c(0, 100, 200, 400)
  raise <- function(x) x^power
  fit <- cart_regressor(
    mpg ~ raise(wt) + cut(hp, breaks) + I(qsec * power),
    mtcars,
    prune = "none"
  )
  power <- breaks <- raise <- NULL
  expect_identical(predict(fit, cbind(mtcars, power = 0)), fitted(fit))
})


test_that("an absent column is never taken from the workspace", {
  wt <- mtcars$wt
  hp <- mtcars$hp
  fit <- cart_regressor(mpg ~ wt + log(hp), mtcars, prune = "none")
  expect_refusal(predict(fit, mtcars[c("cyl", "am")]), "`wt` and `hp`")
  mpg <- mtcars$mpg
  loose <- cart_regressor(mpg ~ wt + log(hp), prune = "none")
  expect_identical(predict(loose, mtcars), fitted(fit))
  expect_error(predict(loose, mtcars["wt"]), "`hp`", class = "cartreg_error")
})

test_that("a fit keeps only the value that it needs of another table", {
  d <- data.frame(x = 1:4, y = c(1, 1, 9, 9))
  by_function <- function(v) v / max(all$x)
  by_default <- function(v, top = max(all[["x"]])) v / top
  formulas <- c(
    y ~ I(x / max(all$x)),
    y ~ I(x / max(all[, "x"])),
    y ~ I(x / with(all, max(x))),
    y ~ by_function(x),
    y ~ by_default(x),
    y ~ I(all[x, "x"] / 20)
  )
  for (x in list(c(1:4, 10), c(1:3, 10))) {
    all <- data.frame(x = 2 * x, who = "confidential")
    # With as many rows as the data, it could be a table of more columns.
    for (formula in formulas[if (length(x) == 4) c(1, 4) else TRUE]) {
      fit <- cart_regressor(formula, d)
      expect_false(holds_text(fit, "confidential"))
      expect_identical(predict(fit, d[4:1, ]), d$y[4:1])
    }
  }
  fit <- cart_regressor(y ~ by_function(x), d, digits = 3)
  expect_equal(tree_nodes(fit)$threshold[1], 2.5 / 20)
  whole <- function(v) merge(data.frame(x = v), all, all.x = TRUE)$x
  expect_refusal(cart_regressor(y ~ whole(x), d), "whole table `all`")
})
