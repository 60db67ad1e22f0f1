four_points <- data.frame(x = c(1, 2, 2, 3), y = c(1, 2, 3, 6))

test_that("the steps lead from the root to the leaf", {
  steps <- explain_prediction(
    cart_regressor(y ~ x, four_points, prune = "none"),
    c(2, 9)
  )
  expect_equal(
    lapply(steps, identity),
    list(
      row = c(1, 1, 1, 2, 2),
      node = c(1, 2, 4, 1, 5),
      variable = c(NA, "x", "x", NA, "x"),
      condition = c("all rows", "x <= 2.5", "x > 1.5", "all rows", "x > 2.5"),
      change = c(3, -1, 0.5, 3, 3),
      prediction = c(3, 2, 2.5, 3, 6)
    )
  )
  expect_snapshot(steps)
})

test_that("the changes add up to the prediction for every kind of tree", {
  air <- transform(airquality, Month = month.abb[Month])
  new <- rbind(air, transform(air, Wind = 5 * Wind, Temp = NA))
  settings <- list(
    list(),
    list(max_depth = 0),
    list(criterion = "absolute_error"),
    list(criterion = "poisson"),
    list(shrink = 10),
    list(monotone = c(Temp = 1)),
    list(weights = air$Day),
    list(leaf = "linear"),
    list(leaf = "linear", shrink = 20, max_depth = 2),
    list(search = "optimal", max_depth = 2)
  )
  for (s in settings) {
    fit <- do.call(cart_regressor, c(list(Ozone ~ ., air), s))
    steps <- explain_prediction(fit, new)
    last <- !duplicated(steps$row, fromLast = TRUE)
    expect_false(is.unsorted(steps$row))
    expect_equal(steps$prediction[last], predict(fit, new))
    expect_identical(steps$node[last], predict(fit, new, type = "leaf"))
    expect_equal(ave(steps$change, steps$row, FUN = cumsum), steps$prediction)
  }
})

test_that("a linear leaf is added term by term, with its limits", {
  # y = 2.5x - 2, held within 0.25 and 6.75; a missing x counts as 2.
  fit <- cart_regressor(y ~ x, four_points, leaf = "linear", max_depth = 0)
  change <- function(x) explain_prediction(fit, x)$change
  expect_equal(change(3), c(3, 2.5))
  expect_equal(change(10), c(3, 3.75))
  expect_equal(change(0), c(3, -2.75))
  expect_equal(change(NA), c(3, 0))
  expect_equal(change(Inf), c(3, 3.75))
  expect_snapshot(explain_prediction(fit, c(10, NA, -Inf)))
})

test_that("infinite terms that cancel leave the mean", {
  grid <- expand.grid(a = 1:4, b = 1:4)
  fit <- cart_regressor(
    grid,
    grid$a - grid$b + 7,
    leaf = "linear",
    prune = "none"
  )
  steps <- explain_prediction(fit, data.frame(a = Inf, b = Inf))
  expect_equal(steps$change, c(7, 0, 0))
})

test_that("each step is true of a missing value or an unseen level", {
  data <- data.frame(
    kind = c("a", "a", "a", "b"),
    day = as.Date("2024-01-01") + c(0, 1, 3, 1),
    y = c(1, 1, 2, 9)
  )
  fit <- cart_regressor(y ~ ., data, prune = "none")
  new <- data.frame(kind = c("c", "a"), day = as.Date(c(NA, "2024-02-01")))
  expect_warning(
    steps <- explain_prediction(fit, new),
    class = "cartreg_unseen_level_warning"
  )
  expect_identical(
    steps$condition[2:3],
    c("kind = a or unseen", "day <= 2024-01-03 or missing")
  )
  expect_snapshot(steps)
})

test_that("no rows, many rows and deep trees work", {
  fit <- cart_regressor(mpg ~ wt, mtcars, max_depth = 1, leaf = "linear")
  none <- explain_prediction(fit, mtcars[0, ])
  expect_identical(dim(none), c(0L, 6L))
  expect_output(print(none), "no rows")
  expect_output(print(explain_prediction(fit, mtcars)), "27 more rows")

  deep <- cart_regressor(1:3000, rep(0:1, 1500), prune = "none")
  x <- which.max(tree_nodes(deep)$depth[predict(deep, type = "leaf")])
  steps <- explain_prediction(deep, x)
  expect_identical(nrow(steps), 3000L)
  expect_equal(sum(steps$change), (x + 1) %% 2)
})

test_that("bad arguments are refused", {
  fit <- cart_regressor(mpg ~ wt, mtcars, prune = "none")
  expect_error(explain_prediction(fit), class = "cartreg_argument_error")
  expect_error(explain_prediction(1, mtcars), class = "cartreg_argument_error")
  expect_error(explain_prediction(fit, iris), class = "cartreg_absent_error")
})
