# The search by buckets, against the sorted scan. The option `cartreg.buckets`
# is 0 to sort, k to search each node by at most k buckets, and unset to choose.

skip_if_not_installed("withr")

grow_by <- function(buckets, ...) {
  withr::local_options(cartreg.buckets = buckets)
  fit <- cart_regressor(...)
  list(tree_nodes(fit), predict(fit, type = "leaf"), tree_rules(fit)$code)
}

test_that("both searches give the same tree on small tables", {
  expect_for_seeds(1:200, function(seed) {
    case <- random_case(seed, 4:150, c(column_kinds, rep("continuous", 5)))
    if (seed %% 5 == 0) {
      case$y <- case$y + 1e9
    }
    limits <- random_limits()
    buckets <- sample(c(1, 2, 3, 5, 16, 255), 1)
    all.equal(
      fit_case(case, limits, buckets = 0, fit = grow_by),
      fit_case(case, limits, buckets = buckets, fit = grow_by)
    )
  })
})

for (criterion in names(every_loss)) {
  loss <- every_loss[[criterion]]

  test_that(paste("both searches agree on small tables for", criterion), {
    expect_for_seeds(1:72, function(seed) {
      kinds <- c(column_kinds, rep("continuous", 5))
      monotone <- seed %% 5 == 0
      case <- random_case(seed, 4:200, if (monotone) kinds[1:3] else kinds)
      n <- length(case$y)
      case$y <- legal_response(
        switch(
          seed %/% 2 %% 4 + 1,
          case$y,
          case$y + 1e9,
          case$y * c(1, rbinom(n - 1, 1, 0.15)),
          case$y * rlnorm(n, 0, 4)
        ),
        loss
      )
      settings <- c(
        loss,
        random_limits(),
        if (monotone) list(monotone = c(x1 = sample(c(-1, 1), 1))),
        if (seed %% 3 == 0) list(min_weight_leaf = sample(c(1, 4, 10.5), 1))
      )
      buckets <- sample(c(1, 2, 3, 5, 16, 255), 1)
      # A deviance of responses near 1e9 that differ by 1 keeps seven digits.
      all.equal(
        fit_case(case, settings, buckets = 0, fit = grow_by),
        fit_case(case, settings, buckets = buckets, fit = grow_by),
        tolerance = 1e-6
      )
    })
  })

  test_that(paste("both searches agree on large tables for", criterion), {
    set.seed(1)
    n <- 12000
    x <- data.frame(
      smooth = runif(n),
      skewed = rlnorm(n, 0, 6),
      spike = ifelse(runif(n) < 0.9, 0, rnorm(n)),
      tied = sample(300, n, replace = TRUE),
      gaps = sample(c(NA, -Inf, Inf, 1:7), n, replace = TRUE) + rnorm(n),
      few = factor(sample(c(letters[1:4], NA), n, replace = TRUE))
    )
    mean <- exp(sin(9 * x$smooth) + (x$skewed > 50) + is.na(x$gaps))
    cases <- list(
      counts = list(y = rpois(n, mean), monotone = c(smooth = -1, tied = 1)),
      rare = list(
        y = rbinom(n, 1, mean / 400) * rexp(n),
        min_samples_leaf = 40
      ),
      noise = list(y = rexp(n), weights = runif(n), min_weight_leaf = 100),
      tails = list(y = mean * abs(rcauchy(n)), weights = x$tied %% 7 / 3),
      offset = list(y = 1e9 + rbinom(n, 2, x$tied / 300))
    )
    for (name in names(cases)) {
      case <- c(list(x = x), cases[[name]], loss, max_depth = 4)
      case$y <- legal_response(case$y, loss)
      grow <- function(...) do.call(grow_by, c(list(...), case))
      automatic <- grow(buckets = NULL, threads = 2)
      expect_identical(
        grow(buckets = NULL, threads = 1),
        automatic,
        info = name
      )
      expect_equal(grow(buckets = 0), automatic, info = name)
    }
  })
}

test_that("both searches agree under constraints and cross-validation", {
  expect_for_seeds(1:30, function(seed) {
    case <- random_case(seed, 40:150, c("continuous", "tied", "date"))
    settings <- switch(
      seed %% 2 + 1,
      list(monotone = c(x1 = 1)),
      list(prune = "min", folds = rep_len(1:4, nrow(case$x)))
    )
    all.equal(
      fit_case(case, settings, buckets = 0, fit = grow_by),
      fit_case(case, settings, buckets = 4, fit = grow_by)
    )
  })
})

test_that("large tables give one tree, whatever the search and threads", {
  set.seed(1)
  n <- 30000
  x <- data.frame(
    smooth = runif(n),
    skewed = rlnorm(n, 0, 6),
    spike = ifelse(runif(n) < 0.9, 0, rnorm(n)),
    tied = sample(300, n, replace = TRUE),
    sorted = seq_len(n),
    gaps = sample(c(NA, -Inf, Inf, 1:7), n, replace = TRUE) + rnorm(n),
    rare = replace(rep(1, n), 17, 2),
    few = factor(sample(c(letters[1:5], NA), n, replace = TRUE)),
    many = sample(paste0("g", 1:400), n, replace = TRUE)
  )
  x$twin <- -x$smooth
  signal <- sin(9 * x$smooth) + (x$skewed > 50) + x$spike + is.na(x$gaps)
  responses <- list(
    signal = signal + (x$many > "g3") + rnorm(n, sd = 0.3),
    noise = rnorm(n),
    outliers = signal + rcauchy(n),
    counts = 1e9 + rbinom(n, 1, x$tied / 300),
    periodic = x$sorted %% 2
  )
  for (name in names(responses)) {
    grow <- function(buckets, threads) {
      grow_by(
        buckets,
        x,
        responses[[name]],
        weights = if (name == "outliers") x$tied %% 7 / 3,
        min_samples_leaf = if (name == "noise") 40 else 1,
        max_depth = 7,
        threads = threads
      )
    }
    automatic <- grow(NULL, 2)
    expect_identical(grow(NULL, 1), automatic, info = name)
    expect_equal(grow(0, 2), automatic, info = name)
  }
})

test_that("threads change no loss, leaf type or cross-validated error", {
  set.seed(1)
  d <- friedman_table(20000)
  d$y <- abs(d$y)
  d$x2[1:2000] <- NA
  folds <- rep_len(1:3, 20000)
  variants <- list(
    list(max_leaves = 40),
    list(criterion = "absolute_error", max_depth = 2),
    list(criterion = "poisson", max_depth = 3),
    list(leaf = "linear", max_depth = 1),
    list(prune = "1se", shrink = "cv", folds = folds, max_depth = 6)
  )
  for (settings in variants) {
    results <- lapply(1:2, function(threads) {
      fit <- do.call(
        cart_regressor,
        c(list(y ~ ., d), settings, threads = threads)
      )
      list(
        tree_nodes(fit),
        pruning_path(fit),
        predict(fit, d, threads = threads)
      )
    })
    expect_identical(results[[1]], results[[2]], info = names(settings)[1])
  }
})

test_that("a large root split equals a scan by cumulative sums", {
  set.seed(2)
  x <- matrix(rnorm(50000 * 4), ncol = 4)
  y <- rnorm(50000)
  gains <- apply(x, 2, function(column) {
    k <- seq_len(49999)
    max(cumsum(y[order(column)] - mean(y))[k]^2 * (1 / k + 1 / (50000 - k)))
  })
  nodes <- tree_nodes(cart_regressor(x, y, max_depth = 1))
  expect_identical(nodes$variable[1], paste0("x", which.max(gains)))
  expect_equal(nodes$loss[1] - sum(nodes$loss[2:3]), max(gains))
})
