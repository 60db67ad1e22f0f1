test_that("copies of a row share a fold", {
  expect_for_seeds(1:3, function(seed) {
    set.seed(seed)
    d <- data.frame(matrix(runif(2500), 500), y = 1:500 <= 50)
    d <- d[c(rep(1:50, 9), 51:500), ]
    fits <- list(
      cart_classifier(y ~ ., d),
      cart_classifier(y ~ ., d, prune = "1se")
    )
    all.equal(sapply(fits, count_leaves), c(1L, 1L))
  })
})

test_that("copying every row leaves the standard error as it was", {
  set.seed(1)
  d <- friedman_table(60)
  path <- function(d) {
    fit <- cart_regressor(y ~ ., d, prune = "auto", min_samples_leaf = 1)
    pruning_path(fit)[c("leaves", "cv_error", "cv_se")]
  }
  expect_equal(path(d[rep(1:60, 4), ]), path(d))
})

test_that("rows that repeat by nature are held out one by one", {
  cells <- as.data.frame(Titanic)
  people <- cells[rep(1:32, cells$Freq), 1:4]
  fit <- cart_classifier(Survived ~ ., people)
  expect_gt(glance(fit)$cv.accuracy, 0.78)

  price <- c(a = 3, b = 1, c = 4, d = 1.5, e = 9)
  tariff <- data.frame(item = rep(names(price), 30), y = rep(price, 30))
  expect_identical(count_leaves(cart_regressor(y ~ item, tariff)), 5L)
})

test_that("noise in a cross-table does not look predictable", {
  set.seed(1)
  for (size in c(8, 200)) {
    leaves <- replicate(20, {
      cells <- expand.grid(a = 1:4, b = 1:4, y = c("no", "yes"))
      count_leaves(cart_classifier(y ~ ., cells, counts = rpois(32, size)))
    })
    expect_gte(mean(leaves == 1), 0.8)
  }
})

test_that("a table that was stacked on itself holds copies", {
  set.seed(1)
  for (x in list(runif(200), sample(1000, 200))) {
    d <- data.frame(x = x, y = rnorm(200))
    expect_identical(count_leaves(cart_regressor(y ~ x, rbind(d, d))), 1L)
  }
})

test_that("rows are sorted as by order(), and runs start at each new row", {
  expect_for_seeds(1:20, function(seed) {
    set.seed(seed)
    values <- c(NA, -Inf, Inf, 0, runif(seed))
    keys <- replicate(3, sample(values, 300, TRUE), simplify = FALSE)
    rows <- sort(sample(300, 250))
    sorted <- intersect(do.call(order, keys), rows)
    starts <- which(!duplicated(do.call(paste, keys)[sorted]))
    all.equal(sorted_runs(keys, rows), list(sorted = sorted, starts = starts))
  })
})

test_that("a row that is far commoner than any other repeats by nature", {
  set.seed(1)
  d <- data.frame(a = c(runif(200), 0), n = c(rep(1:2, 100), 800))
  d$y <- c(5 + 10 * d$a[1:200] + rnorm(200), 0)
  copied <- cart_regressor(y ~ a, d[rep(1:201, d$n), ])
  # The noise has a variance of 300 / 1100, and the response one of 22.
  expect_gt(copied$validation$rsq, 0.95)
  counted <- cart_regressor(y ~ a, d, counts = n)
  expect_equal(pruning_path(counted), pruning_path(copied))
})

test_that("repeated measurements are copies, however few the predictors", {
  set.seed(1)
  d <- data.frame(matrix(sample(5, 600, TRUE), 150), y = rnorm(150))
  expect_identical(count_leaves(cart_regressor(y ~ ., d[rep(1:150, 5), ])), 1L)
})
