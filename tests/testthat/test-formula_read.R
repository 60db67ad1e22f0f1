test_that("a term that is taken away is not needed to predict", {
  d <- cbind(id = 32:1, mtcars[c("mpg", "wt", "hp")])
  fit <- cart_regressor(mpg ~ . - id, d, prune = "none")
  expect_setequal(variable_importance(fit)$variable, c("wt", "hp"))
  expect_identical(predict(fit, d[c("hp", "wt")]), fitted(fit))
  expect_refusal(cart_regressor(mpg ~ . - idd, d), "`idd`")
})

test_that("formulas give the predictors that they give lm()", {
  d <- mtcars[c("mpg", "wt", "hp", "am")]
  formulas <- list(
    mpg ~ .,
    mpg ~ . - 1,
    mpg ~ 0 + wt + wt,
    mpg ~ . - (wt + hp),
    mpg ~ . - wt + wt,
    mpg ~ -wt + .,
    mpg ~ . - wt + log(wt),
    log(mpg) ~ .,
    I(mpg / wt) ~ .,
    mpg ~ I(wt * hp) + base::abs(am),
    mpg ~ 1
  )
  for (formula in formulas) {
    expect_setequal(
      variable_importance(cart_regressor(formula, d, prune = "none"))$variable,
      labels(terms(formula, data = d))
    )
  }
})

test_that("transformed terms and responses are computed again", {
  fit <- cart_regressor(log(mpg) ~ sqrt(hp), mtcars[1:20, ], max_depth = 2)
  plain <- with(
    mtcars[1:20, ],
    cart_regressor(sqrt(hp), log(mpg), max_depth = 2)
  )
  new <- mtcars[21:32, ]
  expected <- predict(plain, sqrt(new$hp))
  expect_identical(predict(fit, new), expected)
  expect_equal(rmse(fit, new), sqrt(mean((log(new$mpg) - expected)^2)))
})

test_that("terms keep what they learnt from the training rows", {
  formulas <- list(
    mpg ~ poly(wt, 2),
    mpg ~ scale(wt),
    mpg ~ stats::poly(wt, 2),
    mpg ~ factor(cyl) + I(wt > 3)
  )
  for (formula in formulas) {
    fit <- cart_regressor(formula, mtcars, prune = "none")
    expect_identical(predict(fit, mtcars[c(3, 15), ]), fitted(fit)[c(3, 15)])
    expect_identical(predict(fit, mtcars[15, ]), fitted(fit)[15])
    expect_true_rules(fit, mtcars[1:5, ])
  }
  fit <- cart_regressor(mpg ~ poly(wt, 2), mtcars, prune = "none")
  expect_identical(nrow(variable_importance(fit)), 2L)
})

test_that("a row's prediction never silently depends on the other rows", {
  formulas <- list(
    mpg ~ base::scale(wt),
    mpg ~ I(wt - mean(wt)),
    mpg ~ rank(wt)
  )
  for (formula in formulas) {
    told <- function(condition) TRUE
    safe <- tryCatch(
      {
        fit <- cart_regressor(formula, mtcars, prune = "none")
        identical(predict(fit, mtcars[c(3, 15), ]), fitted(fit)[c(3, 15)])
      },
      cartreg_warning = told,
      cartreg_error = told
    )
    expect_true(safe, info = deparse(formula))
  }
})

test_that("interactions and offsets are refused, with the reason", {
  expect_refusal(cart_regressor(mpg ~ wt * hp, mtcars), "interactions")
  expect_refusal(cart_regressor(mpg ~ am + wt:hp, mtcars), "interactions")
  expect_refusal(cart_regressor(mpg ~ .^2, mtcars), "interactions")
  expect_refusal(cart_regressor(mpg ~ wt + offset(hp), mtcars), "offset")
  expect_refusal(cart_regressor(mpg ~ wt + stats::offset(hp), mtcars), "offset")
})

test_that("malformed formulas are refused", {
  expect_refusal(cart_regressor(~wt, mtcars), "no response")
  expect_refusal(cart_regressor(mpg ~ mpg + wt, mtcars), "also on the right")
  expect_refusal(cart_regressor(mpg ~ .), "needs `data`")
  expect_refusal(cart_regressor(mpg ~ weight, mtcars), "`weight`")
  expect_refusal(cart_regressor(mpg ~ diff(wt), mtcars), "31 values")
  expect_error(cart_regressor(mpg ~ nope(wt), mtcars), class = "cartreg_error")
})

test_that("20,000 columns fit, in space linear in their number", {
  set.seed(1)
  d <- as.data.frame(matrix(runif(20 * 20000), 20))
  d$y <- as.numeric(d$V19999 > 0.5) + d$V19999 / 100
  fit <- cart_regressor(y ~ ., d, max_depth = 2)
  expect_identical(predict(fit, d), fitted(fit))
  expect_identical(nrow(variable_importance(fit)), 20000L)
  expect_lt(length(serialize(fit, NULL)), 200 * 20000)
  expect_output(print(summary(fit)), "20,000 predictors")
  expect_identical(fitted(update(fit, max_depth = 2)), fitted(fit))
  fewer <- update(fit, . ~ . - V1)
  expect_identical(nrow(variable_importance(fewer)), 19999L)
})

test_that("a formula may spell out thousands of terms", {
  d <- as.data.frame(matrix(1:8000, 4))
  fit <- cart_regressor(reformulate(names(d)[-1], "V1"), d, prune = "none")
  expect_identical(fitted(fit), c(1, 2, 3, 4))
})

test_that("a name that is looked up is that name", {
  step <- data.frame(x = 1:10, y = rep(c(1, 9), each = 5))
  target <- "y"
  by <- c("x", "z")
  formulas <- c(
    get(target) ~ x,
    get(target) ~ .,
    eval(as.name(target)) ~ log(get(by[1])),
    y ~ eval(parse(text = "x * 2"))
  )
  for (formula in formulas) {
    fit <- expect_silent(cart_regressor(formula, step, prune = "none"))
    expect_identical(predict(fit, data.frame(x = c(1, 10))), c(1, 9))
    expect_identical(rmse(fit, step), 0)
  }
})

test_that("terms() gives the terms of the formula", {
  found <- terms(cart_regressor(log(mpg) ~ . - hp, mtcars[c(1, 4:6)]))
  expect_s3_class(found, "terms")
  expect_identical(labels(found), c("drat", "wt"))
  expect_identical(found[[2]], quote(log(mpg)))
})

test_that("a term that is nested too deep is refused", {
  nested <- function(depth) {
    term <- Reduce(function(a, b) call("+", a, 1), seq_len(depth), quote(wt))
    eval(call("~", quote(mpg), call("I", term)))
  }
  expect_silent(cart_regressor(nested(199), mtcars, max_depth = 1))
  expect_refusal(cart_regressor(nested(5000), mtcars), "200 calls")
})

test_that("a formula cannot take away a call that it does not hold", {
  cars <- mtcars
  for (formula in c(mpg ~ . - c(wt, hp), mpg ~ . - log(wt), mpg ~ . - 6)) {
    expect_error(cart_regressor(formula, cars), "not one of its terms")
  }
  fit <- cart_regressor(mpg ~ wt + log(hp) - log(hp) - 1, cars)
  expect_identical(variable_importance(fit)$variable, "wt")
})
