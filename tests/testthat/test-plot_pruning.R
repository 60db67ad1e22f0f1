test_that("the pruning view looks as it did", {
  fit <- cart_regressor(mpg ~ ., mtcars, prune = "1se", folds = rep(1:4, 8L))
  expect_picture("pruning", plot(fit, "pruning"))
})

test_that("the curves are those of the path, with the test error", {
  odd <- seq(1, 32, by = 2)
  fit <- cart_regressor(mpg ~ ., mtcars[odd, ], max_leaves = 5)
  picture <- picture_of(fit, "pruning", data = mtcars[-odd, ])
  expect_identical(picture$key$label, c("Training", "Test", "This tree"))
  errors <- vapply(
    1:5,
    function(leaves) mse(prune_tree(fit, leaves = leaves), mtcars[-odd, ]),
    0
  )
  test <- marks_of(picture, "lines")[[2L]]
  expect_equal(test$y, errors[test$x] / errors[1L])
})

test_that("weights of the test rows may be a column", {
  fit <- cart_regressor(mpg ~ hp, mtcars, weights = wt, max_leaves = 3)
  on_device({
    expect_silent(plot(fit, "pruning", mtcars))
    expect_equal(par("usr")[3:4], picture_of(fit, "pruning")$y$limits)
    expect_silent(plot(fit, "pruning", mtcars, weights = wt))
    # On the training rows, the two curves are the same.
    expect_equal(par("usr")[3:4], picture_of(fit, "pruning")$y$limits)
  })
})

test_that("the axes fit the curves of a tree that explains little", {
  set.seed(1)
  x <- runif(2000)
  y <- 0.4 * (x > 0.5) + rnorm(2000)
  small <- cart_regressor(x, y, max_leaves = 6)
  expect_gt(picture_of(small, "pruning")$y$limits[1L], 0.9)

  long <- cart_regressor(x, y, prune = "min")
  picture <- picture_of(long, "pruning")
  expect_lt(picture$panels[[1L]]$x$limits[2L], 200)
  expect_lt(diff(picture$y$limits), 0.5)
  expect_match(picture$notes, "The path runs to 2,000.", fixed = TRUE)
  whole <- picture_of(long, "pruning", xlim = c(1, 2000))
  expect_gt(diff(whole$y$limits), 1.5)
})
