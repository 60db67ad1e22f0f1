fit <- cart_regressor(c(1, 2, 2, 3), c(1, 2, 3, 6))

test_that("predict() gives values, leaves and rules as plain vectors", {
  new <- data.frame(x = c(3, 1.5, 2.5, 1.51), row.names = letters[1:4])
  expect_identical(predict(fit, new), c(6, 1, 2.5, 2.5))
  expect_identical(predict(fit, new, type = "leaf"), c(5L, 3L, 4L, 4L))
  expect_identical(
    predict(fit, new, type = "rule"),
    c("x > 2.5", "x <= 1.5", "1.5 < x <= 2.5", "1.5 < x <= 2.5")
  )
  expect_refusal(predict(fit, type = "class"), "`type`")
})

test_that("without new data it gives the training rows, padded", {
  fit <- cart_regressor(1:3, c(1, NA, 5))
  expect_identical(predict(fit), c(1, NA, 5))
  expect_identical(predict(fit, type = "leaf"), c(2L, NA, 3L))
  expect_identical(predict(fit, type = "rule"), c("x <= 2", NA, "x > 2"))
})

test_that("no rows give no predictions", {
  none <- data.frame(x = numeric())
  expect_identical(predict(fit, none), numeric())
  expect_identical(predict(fit, none, type = "leaf"), integer())
  expect_identical(predict(fit, none, type = "rule"), character())
  expect_identical(predict(fit, read.csv(text = "x,y")), numeric())
  curved <- cart_regressor(
    mpg ~ poly(wt, 2) + factor(cyl),
    mtcars,
    prune = "none"
  )
  expect_identical(predict(curved, mtcars[0, ]), numeric())
})

test_that("a single leaf needs no columns", {
  stump <- cart_regressor(1:2, c(1, 3), max_depth = 0)
  expect_identical(predict(stump, mtcars[1:3, 0]), c(2, 2, 2))
})

test_that("many rows are routed as few are, on any number of threads", {
  case <- random_case(3, 60)
  fit <- fit_case(case)
  rows <- sample(60, 100003, replace = TRUE)
  many <- list2DF(lapply(case$x, `[`, rows))
  for (threads in 1:2) {
    expect_identical(predict(fit, many, threads = threads), fitted(fit)[rows])
  }
})

test_that("a vector that names the columns is one row", {
  fit <- cart_regressor(mpg ~ wt, mtcars, prune = "none")
  expect_identical(predict(fit, unlist(mtcars[1, ])), predict(fit, mtcars[1, ]))
})

test_that("a matrix without names must have the fit's width", {
  m <- cbind(1:4, c(2, 1, 4, 3))
  expect_refusal(predict(cart_regressor(m, 1:4), cbind(1, m)), "2 columns")
})
