# The shares of `y` below and above 90% intervals.
missed <- function(fit, test) {
  band <- predict(fit, test, interval = "prediction", level = 0.9)
  c(mean(test$y < band[, "lwr"]), mean(test$y > band[, "upr"]))
}

expect_even_tails <- function(tails) {
  testthat::expect_lt(max(abs(tails - 0.05)), 0.02)
  testthat::expect_lt(abs(sum(tails) - 0.1), 0.03)
}

test_that("each end is a quantile of the out-of-fold residuals", {
  # Held out alone, a row's residual is its distance from the mean, times 19/18.
  y <- (1:19)^2 - 100
  fit <- cart_regressor(rep(1, 19), y, prune = "min", folds = 19)
  residual <- (y - 30) * 19 / 18
  # Its spread is the mean absolute residual of the other rows.
  score <- residual / ((sum(abs(residual)) - abs(residual)) / 18)
  for (k in 1:3) {
    expect_equal(
      c(predict(fit, 1, interval = "prediction", level = 1 - k / 10)),
      30 + c(0, score[k], score[20 - k]) * mean(abs(residual))
    )
  }
})

test_that("intervals cover new groups", {
  grouped <- function(groups, size) {
    d <- data.frame(g = seq_len(groups), a = runif(groups), b = runif(groups))
    d$y <- 2 * d$a + rnorm(groups)
    d <- d[rep(d$g, each = size), ]
    d$y <- d$y + rnorm(nrow(d), sd = 0.3)
    d
  }
  set.seed(1)
  test <- grouped(4000, 1)
  for (folds in c(100, 10)) {
    tails <- replicate(12, {
      d <- transform(grouped(100, 30), g = g %% folds)
      missed(cart_regressor(y ~ a + b, d, folds = g, shrink = "cv"), test)
    })
    expect_even_tails(rowMeans(tails))
  }

  few <- cart_regressor(y ~ a + b, grouped(6, 50), folds = g, prune = "min")
  expect_warning(missed(few, test), "effective", class = "cartreg_warning")
})

test_that("labels that only deal out the rows are not groups", {
  set.seed(1)
  d <- friedman_table(200)
  for (folds in c(2, 3, 10)) {
    labels <- rep_len(seq_len(folds), 200)
    fit <- cart_regressor(y ~ ., d, folds = labels, prune = "min")
    expect_silent(predict(fit, interval = "prediction", level = 0.995))
  }
})

test_that("weights count by their effective number of rows", {
  draw <- function(n) {
    x <- runif(n)
    data.frame(x, y = 3 * x + rnorm(n), w = exp(rnorm(n, sd = 1.5)))
  }
  set.seed(1)
  test <- draw(3000)
  tails <- replicate(30, {
    fit <- cart_regressor(y ~ x, draw(400), weights = w, prune = "1se")
    suppressWarnings(missed(fit, test), classes = "cartreg_level_warning")
  })
  expect_even_tails(rowMeans(tails))

  # Four rows have nearly all the weight, which is enough for a level of 4/5.
  heavy <- rep(c(1e6, 1), c(4, 196))
  fit <- cart_regressor(y ~ x, draw(200), weights = heavy, prune = "1se")
  expect_silent(predict(fit, interval = "prediction", level = 0.8))
  expect_warning(
    band <- predict(fit, interval = "prediction", level = 0.81),
    "count as only 4 effective rows",
    class = "cartreg_level_warning"
  )
  expect_true(all(band[, "upr"] == Inf))
})

test_that("a skewed response is missed on both sides, and stays above 0", {
  claims <- function(n) {
    x <- runif(n)
    data.frame(x, y = 1000 * exp(2 * x) * rlnorm(n))
  }
  set.seed(1)
  train <- claims(3000)
  test <- claims(5000)
  for (leaf in c("constant", "linear")) {
    fit <- cart_regressor(
      y ~ x,
      train,
      prune = "min",
      leaf = leaf,
      max_depth = 4
    )
    expect_even_tails(missed(fit, test))
    band <- predict(fit, test, interval = "prediction", level = 0.999)
    expect_gte(min(band), 0)
    expect_identical(
      predict(through_json(fit), test, interval = "prediction", level = 0.999),
      band
    )
  }
})

test_that("four groups cannot calibrate 95%, so the ends are infinite", {
  set.seed(1)
  d <- data.frame(g = rep(1:4, each = 50), x = runif(200))
  d$y <- d$x + c(-1, 0.3, 0, 1.2)[d$g] + rnorm(200, sd = 0.5)
  fit <- cart_regressor(y ~ x, d, folds = g, prune = "min")
  band <- expect_one_warning(predict(fit, d, interval = "prediction"), "level")
  expect_identical(unname(band[1, -1]), c(-Inf, Inf))
  half <- predict(fit, d, interval = "prediction", level = 0.5)
  expect_true(all(is.finite(half)))
})

test_that("counts calibrate as their repeated rows do", {
  expect_for_seeds(1:8, function(seed) {
    set.seed(seed)
    d <- data.frame(x = runif(60), g = 1:6)
    d$y <- exp(2 * d$x + rnorm(6)[d$g] + rnorm(60, sd = 0.3))
    fit <- cart_regressor(y ~ x, d, max_depth = 2)
    rows <- list(
      leaf = predict(fit, d, type = "leaf"),
      response = d$y,
      held_out = fitted(fit),
      weights = if (seed %% 2 == 0) runif(60),
      group = if (seed > 4) d$g
    )
    counts <- sample(9, 60, replace = TRUE)
    all.equal(
      calibrate_intervals(fit$tree, c(rows, list(counts = counts))),
      calibrate_intervals(fit$tree, lapply(rows, `[`, rep(1:60, counts)))
    )
  })
})
