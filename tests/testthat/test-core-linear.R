# The bounds of the search for linear leaves. explain_split() measures every cut
# without them, and so checks that they never rule out the best.

skip_if_not_installed("withr")

# Gives Friedman's table columns that strain a bound: collinear, constant on one
# side of a cut, with gaps, and with a wild value.
awkward_table <- function(d) {
  n <- nrow(d)
  awkward <- list(
    copy = -2 * d$x1,
    near = d$x2 + rnorm(n, sd = 1e-5),
    step = as.numeric(d$x3 > 0.4),
    rare = rbinom(n, 1, 0.03),
    tied = round(d$x4, 1),
    gaps = replace(rnorm(n), sample(n, n / 5), NA),
    wild = replace(runif(n), 1, sample(c(1e9, Inf), 1)),
    day = as.Date("2024-01-01") + sample(50, n, replace = TRUE),
    group = sample(c(letters[1:4], NA), n, replace = TRUE)
  )
  d$y <- switch(
    sample(4, 1),
    d$y,
    rnorm(n),
    rcauchy(n) + 5 * d$x1 * awkward$step,
    1e6 * d$x4 + rnorm(n) + is.na(awkward$gaps) + awkward$rare
  )
  cbind(d[c(sample(5, sample(5, 1)), 6)], awkward[sample(9, sample(4, 1))])
}

grow_linear <- function(buckets, d, ...) {
  withr::local_options(cartreg.buckets = buckets)
  cart_regressor(y ~ ., d, leaf = "linear", ...)
}

test_that("no cut has less loss than the one chosen", {
  expect_for_seeds(1:40, function(seed) {
    set.seed(seed)
    d <- awkward_table(friedman_table(sample(c(60, 200, 600), 1)))
    w <- if (seed %% 3 == 0) rlnorm(nrow(d), 0, 2)
    fit <- grow_linear(NULL, d, weights = w, max_depth = 2)
    is_best <- function(node) {
      cuts <- explain_split(fit, d, node)
      cuts$loss[cuts$chosen] <=
        min(cuts$loss) * (1 + 1e-9) + 1e-12 * var(d$y) * nrow(d)
    }
    all(vapply(which(!tree_nodes(fit)$is_leaf), is_best, NA))
  })
})

test_that("both searches give the same linear tree", {
  expect_for_seeds(1:80, function(seed) {
    set.seed(seed)
    d <- awkward_table(friedman_table(sample(c(30, 150, 1000), 1)))
    w <- if (seed %% 3 == 0) runif(nrow(d))
    limits <- list(max_depth = 4, min_samples_leaf = sample(c(1, 7, 20), 1))
    grow <- function(buckets) {
      fit <- do.call(grow_linear, c(list(buckets, d, weights = w), limits))
      list(tree_nodes(fit), tree_rules(fit)$code, coef(fit))
    }
    all.equal(grow(0), grow(sample(c(1, 2, 5, 16, 255), 1)))
  })
})

test_that("they agree when some rows are a trillion times heavier", {
  expect_for_seeds(1:60, function(seed) {
    set.seed(seed)
    d <- awkward_table(friedman_table(sample(c(60, 150, 400), 1)))
    w <- replace(runif(nrow(d)), sample(nrow(d), sample(c(1, 3, 20), 1)), 1e12)
    grow <- function(buckets) {
      tree_rules(grow_linear(buckets, d, weights = w, max_depth = 3))$code
    }
    identical(grow(0), grow(16))
  })
})

test_that("a large linear tree is one, whatever the search and threads", {
  set.seed(1)
  d <- friedman_table(24000, 7)
  d$x2[1:2000] <- NA
  d$group <- sample(letters[1:3], 24000, replace = TRUE)
  grow <- function(buckets, threads) {
    tree_nodes(grow_linear(buckets, d, max_depth = 6, threads = threads))
  }
  automatic <- grow(NULL, 2)
  expect_identical(grow(NULL, 1), automatic)
  expect_equal(grow(0, 2), automatic)
})

test_that("a long column is filled with its mean, without outliers", {
  set.seed(1)
  n <- 40960
  # Every tenth row, which is all that a quick sample sees, may be unusual.
  for (shift in c(0, 3)) {
    x <- rexp(n) + shift * (seq_len(n) %% 10 == 1)
    x[2:3] <- c(1e6, NA)
    d <- data.frame(x = x, y = pmin(x, 20, na.rm = TRUE))
    fit <- cart_regressor(y ~ x, d, leaf = "linear", max_depth = 0)
    deviations <- abs(x - median(x, na.rm = TRUE))
    near <- which(deviations < 10 * median(deviations, na.rm = TRUE))
    expect_equal(fit$tree$linear$fills[[1]], mean(x[near]), tolerance = 1e-4)
  }
})

test_that("a deep node is split as its rows alone would be", {
  set.seed(1)
  d <- friedman_table(12000)
  fit <- grow_linear(NULL, d, max_depth = 8)
  nodes <- tree_nodes(fit)
  members <- rows_by_node(nodes, predict(fit, type = "leaf"))
  deep <- which(!nodes$is_leaf & nodes$depth == 7 & nodes$n > 64)
  expect_gt(length(deep), 10)
  for (node in deep[1:10]) {
    alone <- tree_nodes(grow_linear(NULL, d[members[[node]], ], max_depth = 1))
    expect_identical(alone$variable[1], nodes$variable[node])
    expect_identical(alone$threshold[1], nodes$threshold[node])
  }
})
