test_that("an infinite response or weight is refused by row", {
  expect_refusal(cart_regressor(1:4, c(1, Inf, 3, -Inf)), "row 2")
  expect_refusal(cart_regressor(1:3, 1:3, weights = c(1, 1, Inf)), "row 3")
  d <- data.frame(x = 1:3, y = c(2, 0, 1))
  expect_refusal(cart_regressor(log(y) ~ x, d), "`log\\(y\\)`.*row 2")
})

test_that("a constant response gives one leaf with that very value", {
  for (criterion in c("squared_error", "absolute_error", "poisson")) {
    fit <- cart_regressor(
      1:99,
      rep(0.1, 99),
      weights = 1:99 / 7,
      criterion = criterion,
      prune = "none"
    )
    expect_identical(tree_nodes(fit)$prediction, 0.1)
    expect_identical(tree_nodes(fit)$loss, 0)
  }
})

test_that("rows with a missing response are dropped, counted and padded", {
  d <- data.frame(x = 1:6, y = c(1, NA, 2, NaN, 8, 9))
  fit <- cart_regressor(y ~ x, d, max_depth = 1)
  expect_identical(nobs(fit), 4L)
  expect_equal(fitted(fit), c(1.5, NA, 1.5, NA, 8.5, 8.5))
  expect_equal(residuals(fit), c(-0.5, NA, 0.5, NA, -0.5, 0.5))
  expect_output(print(fit), "2 rows with a missing response")
  expect_equal(c(rmse(fit), rmse(fit, d)), c(0.5, 0.5))
})

test_that("nothing to learn from is an error", {
  expect_refusal(cart_regressor(mpg ~ ., mtcars[0, ]), "no rows")
  expect_refusal(cart_regressor(numeric(), numeric()), "no rows")
  expect_refusal(cart_regressor(1:2, c(NA, NA)), "missing")
  expect_refusal(cart_regressor(1:2, 1:2, weights = c(0, 0)), "weights")
  expect_refusal(cart_regressor(1:2, c(1, NA), weights = 0:1), "weights")
})

test_that("a row of zero weight changes nothing, cuts included", {
  expect_for_seeds(1:40, function(seed) {
    case <- random_case(seed, 10:60)
    kept <- c(TRUE, TRUE, runif(nrow(case$x) - 2) < 0.7)
    case$y[!kept] <- 1e300
    case$weights <- as.numeric(kept)
    limits <- c(random_limits(), leaf = if (seed %% 4 == 0) "linear")
    without <- list(
      x = case$x[kept, , drop = FALSE],
      y = case$y[kept],
      weights = NULL
    )
    fits <- lapply(list(case, without), fit_case, limits)
    all.equal(
      list(tree_rules(fits[[1]]), coef(fits[[1]]), rmse(fits[[1]])),
      list(tree_rules(fits[[2]]), coef(fits[[2]]), rmse(fits[[2]]))
    )
  })
})

test_that("size limits count rows, not weight", {
  fit <- cart_regressor(
    1:4,
    c(9, 0, 0, 0),
    weights = c(50, 1, 1, 1),
    min_samples_leaf = 2
  )
  expect_identical(tree_rules(fit)$n, c(2L, 2L))
  fit <- cart_regressor(1:2, 1:2, weights = c(9, 9), min_samples_split = 3)
  expect_identical(count_leaves(fit), 1L)
})

test_that("bad weights are refused", {
  weighted <- function(weights) cart_regressor(1:3, 1:3, weights = weights)
  expect_refusal(weighted(c(1, -1, 1)), "negative in row 2")
  expect_refusal(weighted(c(1, 1, NA)), "missing in row 3")
  expect_refusal(weighted(2), "1 value.*3 rows")
  expect_refusal(weighted(c("a", "b", "c")), "`weights`")
  expect_refusal(weighted(factor(1:3)), "`weights`")
  expect_refusal(weighted(list(1, 1, 1)), "`weights`")
  fit <- cart_regressor(1:3, c(1, 2, NA), weights = c(1, 1, NA))
  expect_identical(nobs(fit), 2L)
})

test_that("a response that is not numbers is refused", {
  expect_refusal(cart_regressor(Species ~ ., iris), "`Species`")
  expect_refusal(cart_regressor(1:4, c("1", "2", "n/a", "4")), "n/a")
  expect_refusal(cart_regressor(1:3, factor(c(5, 7, 9))), "as.character")
  expect_refusal(cart_regressor(1:3, .Date(1:3)), "dates")
  expect_refusal(cart_regressor(1:3, 1:3 + 1i), "complex")
  expect_refusal(cart_regressor(cbind(mpg, hp) ~ wt, mtcars), "one numeric")
})

test_that("logicals and durations are responses", {
  expect_identical(fitted(cart_regressor(1:2, c(TRUE, FALSE))), c(1, 0))
  d <- data.frame(x = 1:2, y = as.difftime(1:2, units = "hours"))
  fit <- cart_regressor(y ~ x, d, prune = "none")
  units(d$y) <- "mins"
  expect_equal(rmse(fit, d), 0)
  expect_equal(rmse(fit, d["x"], truth = d$y), 0)
})

test_that("Poisson needs counts or rates", {
  counts <- function(y) cart_regressor(1:3, y, criterion = "poisson")
  expect_refusal(counts(c(1, -1, 2)), "row 2")
  expect_refusal(counts(c(0, 0, 0)), "every row")
  expect_equal(fitted(counts(c(0, 1, 8))), c(0.5 / 100, 1, 8))
})

test_that("a response of times and events is refused with a remedy", {
  expect_refusal(cart_regressor(cbind(qsec, am) ~ wt, mtcars), "exposure = ")
  skip_if_not_installed("survival")
  d <- transform(mtcars, y = survival::Surv(qsec, am))
  expect_refusal(cart_regressor(y ~ wt, d), "survival.*exposure = ")
  expect_error(
    cart_classifier(survival::Surv(qsec, am + 1) ~ wt, d),
    "survival trees",
    class = "cartreg_type_error"
  )
})

test_that("what other fitting functions take is refused with a remedy", {
  fit <- function(...) cart_regressor(mpg ~ wt, mtcars, ...)
  expect_refusal(fit(na.action = na.omit), "na.omit")
  expect_refusal(fit(control = list()), "max_depth = 3")
  expect_refusal(cart_regressor(cbind(vs, am) ~ wt, mtcars), "one column")
  skip_if_not_installed("Matrix")
  sparse <- Matrix::Matrix(diag(3), sparse = TRUE)
  expect_error(
    cart_regressor(sparse, 1:3),
    "as.matrix",
    class = "cartreg_error"
  )
})
