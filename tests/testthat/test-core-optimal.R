test_that("optimal trees equal exhaustive search", {
  for (seed in 1:150) {
    depth <- 1 + seed %% 5 %/% 2
    case <- optimal_case(seed, if (depth == 3) 8:14 else 8:22)
    fit <- fit_optimal_case(case, depth)
    least <- exhaustive_loss(
      case$x,
      case$y,
      case$w,
      depth,
      case$min_leaf,
      case$min_split
    )
    nodes <- tree_nodes(fit)
    expect_equal(leaf_loss(fit), least, info = seed)
    expect_equal(sum(case$w * residuals(fit)^2), least, info = seed)
    expect_true(
      fit$proven &&
        max(nodes$depth) <= depth &&
        all(nodes$n[-1] >= case$min_leaf) &&
        all(nodes$n[!nodes$is_leaf] >= case$min_split),
      info = seed
    )
  }
})

test_that("on more rows, a tree equals the best subtrees under every root", {
  case <- friedman_case(80)
  for (depth in 2:3) {
    # A greedy stump is optimal, and the first round checks depth 2.
    below <- function(rows) {
      leaf_loss(cart_regressor(
        case$x[rows, ],
        case$y[rows],
        max_depth = depth - 1,
        search = if (depth == 2) "greedy" else "optimal"
      ))
    }
    least <- best_root_loss(case, below)
    expect_equal(leaf_loss(fit_optimal_case(case, depth)), least)
  }
})

test_that("passing over long stretches of a column loses no cut", {
  for (seed in 1:12) {
    case <- optimal_case(seed, 100:160)
    # With a least leaf size, a greedy stump on a factor need not be the best.
    numbers <- !any(vapply(case$x, is.factor, NA))
    case$min_leaf <- if (numbers) 20 else 1
    stump <- function(rows) {
      part <- case
      part[c("x", "y", "w")] <- list(case$x[rows, ], case$y[rows], case$w[rows])
      leaf_loss(fit_optimal_case(part, 1, search = "greedy"))
    }
    least <- best_root_loss(case, stump)
    expect_equal(leaf_loss(fit_optimal_case(case, 2)), least, info = seed)
  }
})

test_that("the search finds a split that gains nothing by itself", {
  board <- expand.grid(a = 1:6, b = 1:6)
  board$y <- as.numeric(xor(board$a > 3, board$b > 3))
  fit <- cart_regressor(y ~ ., board, max_depth = 2, search = "optimal")
  expect_equal(predict(fit, board), board$y)
  expect_equal(tree_nodes(fit)$threshold[1], 3.5)
  expect_output(print(fit), "proven optimal for max_depth = 2")
})

test_that("row order and threads leave a proven tree alone", {
  for (seed in 1:30) {
    case <- optimal_case(seed, 30:60)
    depth <- 2 + seed %% 2
    shuffled <- case
    rows <- sample(length(case$y))
    shuffled$x <- case$x[rows, ]
    shuffled[c("y", "w")] <- list(case$y[rows], case$w[rows])
    expect_equal(
      tree_rules(fit_optimal_case(shuffled, depth, threads = 1)),
      tree_rules(fit_optimal_case(case, depth, threads = 2)),
      info = seed
    )
  }
  case <- friedman_case(3000)
  expect_identical(
    fit_optimal_case(case, 2, threads = 1)$tree,
    fit_optimal_case(case, 2, threads = 2)$tree
  )
})

test_that("a search out of time is no worse than greedy, and says so", {
  case <- friedman_case(5000, 10)
  greedy <- leaf_loss(fit_optimal_case(case, 3, search = "greedy"))
  for (seconds in c(0.1, 0)) {
    fit <- fit_optimal_case(case, 3, time_limit = seconds)
    expect_lte(leaf_loss(fit), greedy * (1 + 1e-12))
    expect_equal(sum(residuals(fit)^2), leaf_loss(fit))
  }
  expect_output(print(fit), "0 seconds, not proven optimal")
})

test_that("a factor with too many levels for every subset is not proven", {
  set.seed(1)
  x <- data.frame(g = sample(letters[1:13], 200, TRUE), u = runif(200))
  y <- rnorm(200)
  fit <- cart_regressor(x, y, max_depth = 2, search = "optimal")
  expect_output(print(fit), "not proven optimal, as a factor has more than 12")
  expect_lte(leaf_loss(fit), leaf_loss(cart_regressor(x, y, max_depth = 2)))
})

test_that("folds are searched optimally too", {
  case <- friedman_case(60)
  folds <- rep(1:3, 20)
  fit <- fit_optimal_case(case, 2, prune = "min", folds = folds)
  held_out <- numeric(60)
  for (k in 1:3) {
    out <- folds == k
    part <- case
    part[c("x", "y")] <- list(case$x[!out, ], case$y[!out])
    held_out[out] <- predict(fit_optimal_case(part, 2), case$x[out, ])
  }
  path <- pruning_path(fit)
  expect_equal(
    path$cv_error[which.max(path$leaves)],
    sum((case$y - held_out)^2) / sum((case$y - mean(case$y))^2)
  )
})
