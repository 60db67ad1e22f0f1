test_that("the training rows may come in another order or form", {
  fit <- cart_regressor(log(Ozone) ~ ., airquality, max_depth = 3)
  expected <- explain_split(fit, airquality, 2)[1:7]
  observed <- airquality[!is.na(airquality$Ozone), ]
  for (data in list(airquality[153:1, ], observed, airquality[-1])) {
    expect_equal(explain_split(fit, data, 2)[1:7], expected)
  }
  fit$training <- NULL
  expect_equal(explain_split(fit, airquality, 2)[1:7], expected)

  apart <- cart_regressor(c(1, 2, 2, 3), c(1, 2, 3, 6))
  expect_equal(explain_split(apart, c(1, 2, 2, 3))$loss, c(26 / 3, 2))
})

test_that("a level found only in dropped rows does no harm", {
  data <- data.frame(kind = c("a", "b", "c", "d"), y = c(1, 2, NA, 4))
  fit <- cart_regressor(y ~ kind, data, weights = c(1, 1, 1, 0))
  expect_identical(expect_silent(explain_split(fit, data))$loss, 0)
})

test_that("other data is refused, with the reason", {
  cars <- transform(mtcars, am = c("auto", "manual")[am + 1])
  fit <- cart_regressor(mpg ~ wt + qsec + am, cars, max_depth = 1)
  refused <- function(data, reason, model = fit) {
    expect_error(
      explain_split(model, data),
      reason,
      class = "cartreg_data_error"
    )
  }
  refused(cars[1:10, ], "it has 10 rows with a response, and the tree had 32")
  refused(cars[0, ], "it has 0 rows")
  refused(transform(cars, mpg = mpg + 1), "`mpg` has other values")
  refused(transform(cars, wt = wt + 1), "reach other leaves")
  refused(transform(cars, qsec = mpg), "split node 1 in another way")
  refused(
    transform(cars, am = sub("manual", "stick", am)),
    "never saw some levels of `am`",
    cart_regressor(mpg ~ am, cars, max_depth = 1)
  )
  refused(cars[32:1, -1], "response from the fit")

  weighted <- cart_regressor(mpg ~ wt, cars, weights = gear, max_depth = 2)
  refused(cars[32:1, c("mpg", "wt")], "lacks the weights", weighted)
  refused(transform(cars, gear = carb), "weights or exposure differ", weighted)
  expected <- explain_split(weighted, cars[c("mpg", "wt")])$loss
  weighted$training <- NULL
  refused(cars[c("mpg", "wt")], "lacks the weights", weighted)
  refused(transform(cars, mpg = mpg + 1), "has other values", weighted)
  expect_equal(explain_split(weighted, cars[32:1, ])$loss, expected)
})

test_that("a light row with a far response is no sign of other data", {
  expect_for_seeds(1:10, function(seed) {
    set.seed(seed)
    d <- data.frame(x = runif(40), z = runif(40), y = rnorm(40), w = 1)
    d[1, c("y", "w")] <- c(1e7, 1e-6)
    fit <- cart_regressor(y ~ x + z, d, weights = w, max_depth = 3)
    nodes <- tree_nodes(fit)
    chosen <- vapply(nodes$node, \(i) sum(explain_split(fit, d, i)$chosen), 0)
    all.equal(chosen, 1 - nodes$is_leaf)
  })
})

test_that("the rows of a refit may have levels that the tree never saw", {
  d <- data.frame(g = rep(c("a", "b"), c(3, 2)), y = c(1, 1, 1, 5, 5))
  new <- data.frame(g = c("a", "b", "b", "c"), y = c(1, 4, 6, 3))
  fit <- cart_regressor(y ~ g, d, max_depth = 1)
  refit <- quiet_edit(refit_tree(fit, new))
  found <- explain_split(refit, new)
  expect_equal(found$loss[found$chosen], 2 + 2)
})
