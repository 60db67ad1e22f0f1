# The split search, against brute force and peers.

for (criterion in names(every_loss)) {
  loss <- every_loss[[criterion]]

  test_that(paste("trees equal brute force for", criterion), {
    seeds <- if (criterion == "squared_error") 1:300 else 1:80
    undecided <- 0
    expect_for_seeds(seeds, function(seed) {
      case <- loss_case(loss, seed)
      settings <- c(random_limits(), loss, prune = "none")
      fit <- fit_case(case, settings)
      expected <- fit_case(case, settings, fit = reference_tree)
      if (reference_is_open(expected)) {
        undecided <<- undecided + 1
        return(TRUE)
      }
      rows <- rbind(case$x, case$fresh)
      all.equal(
        list(reference_nodes(expected), reference_leaves(expected, rows)),
        list(tree_nodes(fit), leaves_of(fit, rows))
      )
    })
    expect_lt(undecided, length(seeds) / 10)
  })

  test_that(paste("min_weight_leaf equals brute force for", criterion), {
    expect_for_seeds(1:40, function(seed) {
      case <- loss_case(loss, seed, 8:24)
      settings <- c(loss, min_weight_leaf = sample(c(0.5, 2, 3, 4.5), 1))
      expected <- fit_case(case, settings, fit = reference_tree)
      if (reference_is_open(expected)) {
        return(TRUE)
      }
      all.equal(reference_nodes(expected), tree_nodes(fit_case(case, settings)))
    })
  })

  test_that(paste("cross-validation equals a loop for", criterion), {
    expect_for_seeds(1:2, function(seed) {
      set.seed(seed)
      x <- random_predictors(c("continuous", "factor"), 60, gaps = 0.1)
      y <- legal_response(rexp(60) * rbinom(60, 2, 0.6), loss)
      case <- list(x = x, y = y, weights = runif(60, 0.5, 2))
      folds <- rep_len(1:3, 60)
      limits <- list(max_depth = 2, shrink = 3 * (seed - 1))
      fit <- fit_case(case, loss, limits, list(prune = "min", folds = folds))
      path <- pruning_path(fit)
      inputs <- list(x, y, case$weights, folds, path$cp, loss)
      looped <- do.call(looped_validation, c(inputs, limits))
      all.equal(looped[-1], as.list(path[c("cv_error", "cv_se")]))
    })
  })

  test_that(paste("monotone trees equal brute force for", criterion), {
    expect_for_seeds(1:50, function(seed) {
      kinds <- c("continuous", "tied", "ordered", "date")
      case <- loss_case(loss, seed, 8:24, kinds, gaps = 0)
      signs <- c(sample(c(-1, 1), 1), sample(-1:1, ncol(case$x) - 1, TRUE))
      monotone <- setNames(signs, names(case$x))
      settings <- c(loss, list(monotone = monotone, prune = "none"))
      all.equal(
        reference_nodes(fit_case(case, settings, fit = reference_tree)),
        tree_nodes(fit_case(case, settings))
      )
    })
  })

  test_that(paste("nodes equal a recount of their rows for", criterion), {
    expect_for_seeds(1:15, function(seed) {
      case <- loss_case(loss, seed, 100:300)
      case$y[2:4] <- NA
      w <- if (is.null(case$weights)) rep(1, nrow(case$x)) else case$weights
      fit <- fit_case(case, loss, random_limits(), prune = "none")
      nodes <- tree_nodes(fit)
      leaf <- replace(leaves_of(fit, case$x), is.na(case$y) | w == 0, NA)
      rows <- rows_by_node(nodes, leaf)
      own <- sapply(rows, \(i) reference_value(case$y[i], w[i], loss))
      values <- reference_rate(own, own[nodes$parent], loss)
      recount <- mapply(rows, values, FUN = function(i, value) {
        errors <- reference_errors(case$y[i], value, loss)
        c(length(i), value, sum(w[i] * errors))
      })
      all.equal(recount, rbind(nodes$n, nodes$prediction, nodes$loss))
    })
  })

  test_that(paste("order, threads and units change nothing for", criterion), {
    expect_for_seeds(1:30, function(seed) {
      case <- loss_case(loss, seed, 10:120)
      settings <- c(random_limits(), loss, prune = "none")
      grow <- function(rows = seq_along(case$y), y = case$y, w = 1, ...) {
        weights <- if (!is.null(case$weights)) case$weights[rows] * w
        x <- case$x[rows, , drop = FALSE]
        fit <- fit_case(
          list(x = x, y = y[rows], weights = weights),
          settings,
          ...
        )
        list(
          tree_nodes(fit)[c("variable", "threshold", "n")],
          leaves_of(fit, case$fresh)
        )
      }
      # A shift keeps the precision of counts, and not of other responses.
      shift <- if (is_deviance(loss)) 0 else c(-1e9, -3)[seed %% 2 + 1]
      variants <- list(
        shuffled = grow(sample(nrow(case$x))),
        threads = grow(threads = 1),
        tiny = grow(y = case$y * 1e-12),
        huge = grow(y = case$y * 1e200),
        shifted = grow(y = case$y + shift),
        light = grow(w = 1e-30),
        heavy = grow(w = 1e30 / 3)
      )
      same <- vapply(variants, identical, NA, grow())
      if (all(same)) TRUE else names(which(!same))
    })
  })

  test_that(paste("whole weights equal repeated rows for", criterion), {
    expect_for_seeds(1:40, function(seed) {
      case <- loss_case(loss, seed, 5:40)
      case$weights <- c(1, sample(0:3, nrow(case$x) - 1, replace = TRUE))
      rows <- rep(seq_along(case$y), case$weights)
      x <- case$x[rows, , drop = FALSE]
      repeated <- fit_case(
        list(x = x, y = case$y[rows], weights = NULL),
        loss,
        prune = "none"
      )
      weighted <- fit_case(case, loss, prune = "none")
      all.equal(
        list(tree_nodes(repeated)[-7], leaves_of(repeated, case$fresh)),
        list(tree_nodes(weighted)[-7], leaves_of(weighted, case$fresh))
      )
    })
  })

  test_that(paste("monotone fits are monotone on probes for", criterion), {
    expect_for_seeds(1:20, function(seed) {
      set.seed(seed)
      kinds <- c("continuous", "tied", "factor", "continuous")
      x <- random_predictors(kinds, 150, gaps = 0.15 * (seed %% 2))
      y <- rpois(150, exp(sin(4 * replace(x$x1, is.na(x$x1), 0))))
      fit <- fit_case(
        list(x = x, y = legal_response(y, loss), weights = runif(150)),
        loss,
        list(monotone = c(x1 = 1, x2 = -1)),
        cp = if (seed %% 3 == 0) 0.003 else 0
      )
      probes <- random_predictors(kinds, 300, gaps = 0.1)
      at <- predict(fit, probes)
      all(
        predict(fit, transform(probes, x1 = x1 + rexp(300, 3))) >= at,
        predict(fit, transform(probes, x2 = x2 + rexp(300))) <= at
      )
    })
  })
}

test_that("trees match scikit-learn's", {
  skip_if_not_installed("MASS")
  peers <- read.csv(test_path("fixtures", "sklearn.csv"))
  expect_identical(nrow(peers), 21L)
  for (i in seq_len(nrow(peers))) {
    call <- with(
      peers[i, ],
      sprintf(
        "cart_regressor(%s ~ ., %s, prune = 'none', %s)",
        response,
        data,
        arguments
      )
    )
    fit <- eval(str2lang(call))
    expect_identical(count_leaves(fit), peers$leaves[i], info = call)
    expect_equal(rmse(fit), peers$train_rmse[i], tolerance = 1e-9, info = call)
  }
})

test_that("trees match rpart's", {
  skip_if_not_installed("rpart")
  expect_for_seeds(1:6, function(seed) {
    set.seed(seed)
    d <- friedman_table(1500)
    w <- if (seed %% 2 == 0) runif(1500) else rep(1, 1500)
    # rpart looks no further than the ranked levels, so they have no size limit.
    least <- if (seed > 3) 1 else 7
    d$g <- if (seed > 3) factor(ceiling(d$x3 * 8 + runif(1500)))
    peer <- rpart::rpart(
      y ~ .,
      d,
      weights = w,
      cp = 0,
      xval = 0,
      maxsurrogate = 0,
      minsplit = 20,
      minbucket = least,
      maxdepth = 8
    )
    fit <- cart_regressor(
      y ~ .,
      d,
      weights = w,
      min_samples_split = 20,
      min_samples_leaf = least,
      max_depth = 8
    )
    all.equal(unname(predict(peer)), fitted(fit))
  })
})

test_that("shifting or scaling Boston's response divides its rows alike", {
  skip_if_not_installed("MASS")
  d <- MASS::Boston
  expected <- predict(
    cart_regressor(medv ~ ., d, prune = "none"),
    type = "leaf"
  )
  for (y in list(d$medv + 1e9, d$medv * 1e-12, d$medv * 1e200)) {
    expect_identical(
      predict(cart_regressor(d[-14], y, prune = "none"), type = "leaf"),
      expected
    )
  }
})

test_that("a split that gains nothing is made, so XOR is solved", {
  d <- data.frame(a = c(0, 0, 1, 1), b = c(0, 1, 0, 1), y = c(0, 1, 1, 0))
  fit <- cart_regressor(y ~ ., d, prune = "none")
  expect_identical(fitted(fit), d$y)
  expect_identical(na.omit(tree_nodes(fit)$variable)[1:3], c("a", "b", "b"))
})

test_that("ties go to the earliest column, then the lowest cut", {
  d <- data.frame(b = 1:4, a = 4:1, y = c(0, 1, 1, 0))
  root <- tree_nodes(cart_regressor(y ~ ., d, prune = "none"))[1, ]
  expect_identical(root$variable, "b")
  expect_identical(root$threshold, 1.5)
})

test_that("tied missing values go to the larger child, or else right", {
  with_gap <- function(x, y, weights = NULL) {
    fit <- cart_regressor(c(x, NA), c(y, 1), weights = weights, max_depth = 1)
    predict(fit, type = "leaf")[length(x) + 1]
  }
  expect_identical(with_gap(1:2, c(0, 2)), 3L)
  expect_identical(with_gap(1:2, c(2, 0)), 3L)
  expect_identical(with_gap(c("a", "b"), c(0, 2)), 3L)
  expect_identical(with_gap(c("a", "b"), c(2, 0)), 3L)
})

test_that("cuts are rounded no further than keeps the values apart", {
  cut_between <- function(lower, upper, ...) {
    tree_nodes(cart_regressor(c(lower, upper), 0:1, ...))$threshold[1]
  }
  expect_identical(cut_between(1, 2.2468), 1.62)
  expect_identical(cut_between(1, 2.2468, digits = 3), 1.623)
  expect_identical(cut_between(1, 2.2468, digits = 0), 2)
  expect_identical(cut_between(1, 2, digits = 0), 1.5)
  expect_identical(cut_between(0.1231, 0.1237), 0.1234)
  expect_identical(cut_between(0, 1e-7), 5e-8)
  expect_identical(cut_between(1, 1 + 2^-52), 1)
  expect_identical(cut_between(3, Inf), 3)
  expect_identical(cut_between(-Inf, 3), -Inf)
  expect_equal(cut_between(1.6e308, 1.7e308), 1.65e308)
  expect_identical(cut_between(-1.7e308, 1.7e308), 0)
  expect_identical(count_leaves(cart_regressor(c(0, -0), 0:1)), 1L)
})

test_that("digits never changes how the training rows are divided", {
  set.seed(1)
  d <- friedman_table(200)
  expected <- predict(
    cart_regressor(y ~ ., d, prune = "none"),
    d,
    type = "leaf"
  )
  for (digits in c(0, 1, 8, 17, 400)) {
    fit <- cart_regressor(y ~ ., d, digits = digits, prune = "none")
    expect_identical(predict(fit, d, type = "leaf"), expected)
  }
})

test_that("extreme responses and weights are fitted exactly", {
  responses <- list(
    c(1e200, 1, 2, 1e-50, 2e-50),
    c(-1.7e308, 1.7e308, 0, 1e308, 5),
    c(0, 5e-324, 1e-323, 0, 2e-323),
    1 + c(0, 1, 0, 2, 1) * 2^-52
  )
  for (y in responses) {
    expect_identical(fitted(cart_regressor(1:5, y)), y)
  }
  y <- c(3, 1, 4, 1, 5)
  fit <- cart_regressor(1:5, y, weights = 10^c(-100, 0, 100, -20, 20))
  expect_equal(fitted(fit), y)
})

test_that("an outlier does not blunt the search in the other branch", {
  set.seed(1)
  d <- friedman_table(200)
  spoiled <- rbind(d, c(-1, 0.5, 0.5, 0.5, 0.5, 1e15))
  expect_equal(
    predict(cart_regressor(y ~ ., spoiled, max_depth = 5), d),
    predict(cart_regressor(y ~ ., d, max_depth = 4), d)
  )
})

# A tree that is grown best first reads the table itself.
test_that("a deep tree is the same from the copy of the table by rows", {
  set.seed(1)
  d <- friedman_table(40000, 6)
  d$x2[1:4000] <- NA
  d$x3 <- round(d$x3, 1)
  d$group <- sample(letters[1:3], 40000, replace = TRUE)
  grow <- function(...) cart_regressor(y ~ ., d, min_samples_leaf = 10, ...)
  expect_equal(tree_nodes(grow()), tree_nodes(grow(max_leaves = 1e6)))
})
