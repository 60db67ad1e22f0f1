# The figures of the two teaching texts that the vignettes replay.

x <- c(1, 2, 2, 3)
y <- c(1, 2, 3, 6)

expect_figure <- function(object, figure) {
  testthat::expect_equal(object, figure, tolerance = 1e-15)
}

test_that("the line through the four points is y = 2.5x - 2", {
  line <- fit_line(x, y)
  expect_output(print(line), "Mean of x 2, mean of y 3")
  expect_figure(coef(line), c(`(Intercept)` = -2, x = 2.5))
  expect_figure(predict(line), c(0.5, 3, 3, 5.5))
  expect_figure(residuals(line), c(0.5, -1, 0, 0.5))
})

test_that("the line's sums of squares are 1.5 and 14", {
  sums <- explain_metrics(y, predict(fit_line(x, y)))
  expect_figure(sum(sums$squared_error), 1.5)
  expect_figure(sum(sums$squared_deviation), 14)
})

test_that("the line's metrics are the same from vectors and from the model", {
  line <- fit_line(x, y)
  estimate <- c(0.5, 3, 3, 5.5)
  expect_figure(c(rmse(line), rmse(y, estimate)), rep(0.6123724356957945, 2))
  expect_figure(c(rsq(line), rsq(y, estimate)), rep(0.8928571428571429, 2))
  expect_figure(c(mae(line), mae(y, estimate)), rep(0.5, 2))
  expect_figure(
    c(adj_rsq(line), adj_rsq(y, estimate, p = 1)),
    rep(0.8392857142857142, 2)
  )
})

test_that("a model can score below 0", {
  expect_figure(rsq(y, 8 - 2.5 * x), 1 - 51.5 / 14)
})

test_that("the full tree on the four points cuts at 2.5 and then 1.5", {
  tree <- cart_regressor(x, y)
  expect_identical(tree_nodes(tree)$threshold, c(2.5, 1.5, NA, NA, NA))
  expect_figure(predict(tree), c(1, 2.5, 2.5, 6))
  expect_figure(rmse(tree), 0.3535533905932738)
  expect_figure(rsq(tree), 0.9642857142857143)
})

read_singer <- function() {
  utils::read.csv(system.file("extdata", "singer.csv", package = "cartreg"))
}

test_that("the singer table is the same as a data set and as a file", {
  utils::data("singer", package = "cartreg", envir = environment())
  expect_identical(singer, read_singer())
  expect_named(singer, c("age", "gender", "spending", "liking"))
  expect_identical(nrow(singer), 30L)
  expect_setequal(singer[[2]], c("female", "male"))
  expect_true(all(singer$liking >= 0 & singer$liking <= 100))
})

test_that("gender gives the same tree as text and recoded by hand", {
  singer <- read_singer()
  coded <- transform(singer, gender = as.numeric(gender == "male"))
  for (least in c(2, 8)) {
    nodes <- lapply(list(singer, coded), function(data) {
      fit <- cart_regressor(liking ~ ., data[1:22, ], min_samples_split = least)
      list(subset(tree_nodes(fit), select = -threshold), predict(fit, data))
    })
    expect_equal(nodes[[1]], nodes[[2]])
  }
})

test_that("a small tree finds the groups that the singer table was made with", {
  train <- read_singer()[1:22, ]
  fit <- cart_regressor(liking ~ ., train, min_samples_split = 8)
  expect_identical(tree_list(fit)$variable, "age")
  expect_identical(tree_list(fit)$left$variable, "gender")
  expect_identical(tree_list(fit)$right$variable, "spending")
  nodes <- tree_nodes(fit)
  expect_identical(nodes$is_leaf, nodes$n < 8)
  expect_equal(predict(fit), ave(train$liking, predict(fit, type = "leaf")))
})

test_that("cuts keep two decimals, and the book's other names are not ours", {
  cut <- tree_nodes(cart_regressor(c(1.111, 2.222), 0:1))$threshold[1]
  expect_identical(cut, 1.67)
  expect_error(cart_regressor(x, y, bit = 1), "Did you mean `digits`")
  expect_identical(
    tree_nodes(cart_regressor(x, y, use_gpu = FALSE)),
    tree_nodes(cart_regressor(x, y))
  )
})
