noise_table <- function(n) data.frame(matrix(stats::runif(5 * n), n))

test_that("the default size follows the paired rule, as worked by a loop", {
  expect_for_seeds(1:8, function(seed) {
    set.seed(seed)
    d <- noise_table(300)
    d$y <- (seed - 1) / 3 * (d$X1 + d$X2) + rnorm(300)
    w <- if (seed %% 2 == 0) runif(300, 0.5, 2) else rep(1, 300)
    fold <- sample(rep(1:3, 100))
    grow <- function(rows, ...) {
      cart_regressor(d[rows, 1:5], d$y[rows], weights = w[rows], ...)
    }
    fit <- grow(TRUE, prune = "auto", folds = fold, max_depth = 4)
    path <- pruning_path(fit)
    alpha <- sqrt(path$alpha[-1] * path$alpha[-nrow(path)])
    loss <- matrix(0, 300, nrow(path))
    for (k in 1:3) {
      out <- fold == k
      tree <- grow(!out, min_samples_leaf = 3, max_depth = 4)
      cps <- alpha * sum(w[!out]) / sum(w) / pruning_path(tree)$loss[1]
      loss[out, ] <- sapply(c(Inf, cps), function(cp) {
        (d$y[out] - predict(prune_tree(tree, cp = cp), d[out, ]))^2
      })
    }
    best <- which.min(colSums(w * loss))
    gap <- loss - loss[, best]
    excess <- colSums(w * gap)
    se <- sqrt(colSums((w * sweep(gap, 2, excess / sum(w)))^2))
    close <- path$leaves == 1 | excess <= 0.03 * sum(w * loss[, best])
    all.equal(count_leaves(fit), path$leaves[excess <= se & close][1])
  })
})

test_that("the default call keeps one leaf on noise", {
  set.seed(1)
  leaves <- replicate(20, {
    x <- noise_table(200)
    c(
      count_leaves(cart_regressor(x, rnorm(200))),
      count_leaves(cart_classifier(x, runif(200) < 0.3))
    )
  })
  expect_true(all(rowMeans(leaves == 1) >= 0.9))
})

test_that("the default call gives Boston a small tree, with intervals", {
  skip_if_not_installed("MASS")
  fit <- cart_regressor(medv ~ ., MASS::Boston)
  expect_true(count_leaves(fit) %in% 5:50)
  expect_gte(min(tree_rules(fit)$n), 3)
  band <- predict(fit, MASS::Boston, interval = "prediction")
  expect_true(all(is.finite(band)))
})

test_that("the default call splits on a rare class where \"1se\" does not", {
  skip_if_not_installed("modeldata")
  loans <- modeldata::lending_club[c("Class", "int_rate", "term", "annual_inc")]
  expect_gt(count_leaves(cart_classifier(Class ~ ., loans)), 1)
  set.seed(1)
  expect_output(
    print(cart_classifier(Class ~ ., loans, prune = "1se")),
    "keeps only the root, but \"min\" would keep"
  )
})

test_that("every loss and leaf model finds one step and stops", {
  set.seed(1)
  x <- noise_table(300)
  y <- ifelse(x$X1 > 0.5, 20, 5) + runif(300)
  settings <- list(
    list(criterion = "absolute_error"),
    list(criterion = "quantile", quantile = 0.8),
    list(criterion = "poisson"),
    list(criterion = "gamma"),
    list(criterion = "tweedie"),
    list(leaf = "linear"),
    list(leaf = "additive"),
    list(prune = "auto", search = "optimal", max_depth = 2)
  )
  for (setting in settings) {
    fit <- do.call(cart_regressor, c(list(x, y), setting))
    expect_true(count_leaves(fit) %in% 2:4)
  }
  fit <- cart_classifier(x, y > 10, criterion = "entropy")
  expect_identical(count_leaves(fit), 2L)
})

test_that("the default call neither reads nor changes the seed", {
  for (data in list(mtcars, mtcars[rep(1:32, 30), c("mpg", "cyl")])) {
    set.seed(1)
    before <- .Random.seed
    path <- pruning_path(cart_regressor(mpg ~ ., data))
    expect_identical(.Random.seed, before)
    set.seed(2)
    expect_identical(pruning_path(cart_regressor(mpg ~ ., data)), path)
  }
})

test_that("the default size does not depend on the rows' order or on units", {
  set.seed(1)
  view <- function(fit) {
    list(
      pruning_path(fit)[c("leaves", "cv_error", "cv_se")],
      tree_nodes(fit)$n
    )
  }
  grow <- function(d) view(cart_regressor(Ozone ~ ., d, digits = 22))
  expect_equal(grow(airquality[sample(153), ]), grow(airquality))
  scaled <- transform(airquality, Ozone = Ozone * 1e-12, Temp = Temp * 8)
  expect_equal(grow(scaled), grow(airquality))
  expect_equal(
    view(cart_classifier(Species ~ ., iris[sample(150), ])),
    view(cart_classifier(Species ~ ., iris))
  )
})

test_that("under 20 rows the tree is grown in full, within the limits named", {
  y <- (1:20)^2
  expect_identical(count_leaves(cart_regressor(1:19, y[-20])), 19L)
  small <- cart_regressor(1:19, y[-20], prune = "auto", max_depth = 2)
  expect_identical(count_leaves(small), 4L)
  expect_gte(min(tree_rules(cart_regressor(1:20, y))$n), 3)
  single <- cart_regressor(1:20, y, prune = "auto", min_samples_leaf = 1)
  expect_identical(max(pruning_path(single)$leaves), 20L)
})

test_that("above 100,000 rows one part is held out, unless folds are named", {
  set.seed(1)
  x <- runif(100001)
  y <- (x > 0.5) + rnorm(100001)
  fit <- cart_regressor(x, y, prune = "auto", max_depth = 2)
  expect_output(print(fit), "Held-out RMSE.*one set of held-out rows")
  expect_identical(count_leaves(fit), 2L)
  band <- predict(fit, x, interval = "prediction", level = 0.9)
  covered <- mean(y >= band[, "lwr"] & y <= band[, "upr"])
  expect_equal(covered, 0.9, tolerance = 0.01)
  expect_output(print(update(fit, folds = 3)), "3-fold")
})

test_that("a tiny class whose weight forbids every split is named", {
  set.seed(1)
  d <- data.frame(a = runif(600), b = rnorm(600))
  d$y <- replace(ifelse(d$a + rnorm(600, sd = 0.1) > 0.5, "hi", "lo"), 1:3, "x")
  expect_warning(
    cart_classifier(y ~ ., d, class_weights = "balanced"),
    "33% of the weight to the 3 rows of \"x\"",
    class = "cartreg_tiny_class_warning"
  )
  expect_silent(cart_classifier(y ~ ., d))
  even <- data.frame(x = rnorm(24), y = gl(3, 8))
  expect_silent(cart_classifier(y ~ x, even, class_weights = "balanced"))
})
