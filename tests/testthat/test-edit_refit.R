old <- data.frame(x = 1:6, y = c(1, 1, 5, 5, 20, 20))
fit <- cart_regressor(y ~ x, old, prune = "none")

test_that("the rules stay, with the counts and values of the new rows", {
  new <- data.frame(x = c(0, 3, 4, 9, 9), y = c(2, 4, 10, 7, NA), w = 1:5)
  refit <- refit_tree(fit, new, weights = w)
  rules <- tree_rules(refit)
  expect_identical(rules$code, tree_rules(fit)$code)
  expect_equal(rules$prediction, c(2, 38 / 5, 7))
  expect_identical(rules$n, c(1L, 2L, 1L))
  expect_equal(residuals(refit), c(0, -3.6, 2.4, 0, NA))
  expect_text_snapshot(printed_lines(refit))
  expect_refusal(refit_tree(refit, old), "weights")
})

test_that("a leaf without rows or events gets a value from its parent", {
  new <- data.frame(x = c(1, 2, 6), y = c(2, 4, 9))
  refit <- expect_one_warning(refit_tree(fit, new), "no rows in leaf 4")
  expect_equal(predict(refit, old), c(3, 3, 3, 3, 9, 9))
  expect_refusal(explain_split(refit, new, 4), "no rows")

  counts <- cart_regressor(y ~ x, old, criterion = "poisson", prune = "none")
  new <- transform(old, y = c(0, 0, 2, 4, 9, 9))
  refit <- expect_silent(refit_tree(counts, new))
  expect_equal(fitted(refit), c(0.015, 0.015, 3, 3, 9, 9))
})

test_that("an equation is refitted by least squares", {
  set.seed(1)
  rows <- function(slope) {
    d <- data.frame(x = runif(200), g = rep(c("a", "b"), 100))
    transform(
      d,
      y = ifelse(g == "a", slope * x, 9 - 3 * x) + rnorm(200, 0, 0.1)
    )
  }
  fit <- cart_regressor(y ~ ., rows(2), leaf = "linear", max_depth = 1)
  new <- rows(-5)
  peer <- fitted(lm(y ~ x * g, new))
  # Predictions are kept within the range of a leaf's responses.
  peer <- pmax(peer, ave(new$y, new$g, FUN = min))
  peer <- pmin(peer, ave(new$y, new$g, FUN = max))
  expect_equal(fitted(refit_tree(fit, new)), unname(peer), tolerance = 1e-3)
})

test_that("leaves that cannot constrain each other keep their own values", {
  d <- expand.grid(x = 1:2, g = c("a", "b"))
  d$y <- c(0, 6, 8, 20)
  fit <- cart_regressor(y ~ x + g, d, monotone = c(x = 1), prune = "none")
  fit <- set_split(fit, d, 1, x <= 1)
  # The halves average 4 and 13, so growing holds each to its side of 8.5.
  expect_equal(fitted(fit), c(0, 8.5, 8, 20))
  expect_equal(fitted(refit_tree(fit, d)), d$y)
})

# Every row that can be, and those of them that are trained on.
step_grid <- function(size) {
  expand.grid(a = c(1:size, NA), b = c(1:size, NA), g = c(letters[1:4], NA))
}

seen_rows <- function(grid) droplevels(na.omit(grid[grid$g != "d", ]))

# nolint start: object_usage_linter.
# The pairs of leaves that a step along a constrained predictor passes between,
# found by trying every step on a grid.
ordered_pairs <- function(fit, grid, monotone) {
  pairs <- lapply(names(monotone), function(name) {
    moved <- replace(grid, name, grid[[name]] + monotone[[name]])
    cbind(leaves_of(fit, grid), leaves_of(fit, moved))
  })
  pairs <- unique(do.call(rbind, pairs))
  pairs[pairs[, 1] != pairs[, 2], , drop = FALSE]
}

# The least loss under any constraints of order. The best values are constant on
# the blocks of some partition, at each block's own value, so try them all.
least_ordered_loss <- function(leaf, y, w, pairs, loss) {
  leaves <- sort(unique(c(leaf, pairs)))
  partitions <- list(1)
  for (k in seq_along(leaves)[-1]) {
    grown <- lapply(partitions, \(p) lapply(seq_len(max(p) + 1), \(b) c(p, b)))
    partitions <- do.call(c, grown)
  }
  min(vapply(partitions, FUN.VALUE = 0, function(block) {
    of_row <- block[match(leaf, leaves)]
    values <- vapply(seq_len(max(block)), FUN.VALUE = 0, function(b) {
      reference_value(y[of_row == b], w[of_row == b], loss)
    })
    ends <- matrix(values[block[match(pairs, leaves)]], ncol = 2)
    total <- sum(w * reference_errors(y, values[of_row], loss))
    if (all(ends[, 1] <= ends[, 2])) total else Inf
  }))
}
# nolint end

test_that("a monotone refit has the least loss that keeps the constraint", {
  monotone <- c(a = 1, b = -1)
  grid <- step_grid(4)
  held <- 0
  expect_for_seeds(seq_len(3 * length(every_loss)), function(seed) {
    set.seed(seed)
    loss <- every_loss[[seed %% length(every_loss) + 1]]
    d <- seen_rows(grid)
    d$y <- 4 + d$a - d$b + sample(3)[d$g] + runif(nrow(d))
    settings <- c(loss, list(monotone = monotone, max_leaves = 6))
    fit <- do.call(cart_regressor, c(list(y ~ a + b + g, d), settings))
    d$y <- rexp(nrow(d))
    w <- runif(nrow(d), 0.2, 3)
    refit <- refit_tree(fit, d, weights = w)
    held <<- held + any(!is.na(refit$tree$held_from))
    pairs <- ordered_pairs(fit, grid, monotone)
    values <- matrix(tree_nodes(refit)$prediction[pairs], ncol = 2)
    all.equal(
      list(least_ordered_loss(leaves_of(fit, d), d$y, w, pairs, loss), TRUE),
      list(deviance(refit), all(values[, 1] <= values[, 2]))
    )
  })
  expect_gt(held, 15)
})

test_that("a monotone refit of many leaves equals quadprog's solution", {
  skip_if_not_installed("quadprog")
  monotone <- c(a = 1, b = -1)
  grid <- step_grid(6)
  expect_for_seeds(1:12, function(seed) {
    set.seed(seed)
    # These share the best ordered values of squared error.
    loss <- c("squared_error", "poisson", "gamma", "tweedie")[seed %% 4 + 1]
    d <- seen_rows(grid)
    d$y <- 7 + d$a - d$b + sample(3)[d$g] + runif(nrow(d), 0, 3)
    fit <- cart_regressor(
      y ~ a + b + g,
      d,
      criterion = loss,
      monotone = monotone,
      max_leaves = 30
    )
    d$y <- d$y * rexp(nrow(d))
    w <- runif(nrow(d), 0.2, 3)
    leaves <- tree_rules(fit)$leaf
    leaf <- leaves_of(fit, d)
    pairs <- ordered_pairs(fit, grid, monotone)
    rises <- outer(leaves, pairs[, 2], "==") - outer(leaves, pairs[, 1], "==")
    peer <- quadprog::solve.QP(
      diag(rowsum(w, leaf)[, 1]),
      rowsum(w * d$y, leaf)[, 1],
      rises
    )
    found <- tree_rules(refit_tree(fit, d, weights = w))$prediction
    all.equal(list(peer$solution, TRUE), list(found, any(peer$Lagrangian > 0)))
  })
})

test_that("a monotone refit on one predictor equals isoreg()", {
  set.seed(1)
  fit <- cart_regressor(
    y ~ x,
    data.frame(x = 1:200, y = 2:201),
    monotone = c(x = 1),
    prune = "none"
  )
  new <- data.frame(x = 1:200, y = 1:200 / 50 + rnorm(200))
  expect_equal(fitted(refit_tree(fit, new)), isoreg(new$y)$yf)

  new$y <- runif(200) < 1:200 / 200
  classes <- cart_classifier(y ~ x, new, monotone = c(x = 1), prune = "none")
  shares <- predict(refit_tree(classes, new), new, type = "prob")[, "TRUE"]
  means <- ave(as.double(new$y), leaves_of(classes, new))
  expect_equal(unname(shares), isoreg(means)$yf)
})

test_that("a monotone tree stays monotone through any edits", {
  for (model in edit_models[c("monotone", "monotone_median")]) {
    expect_for_seeds(1:6, function(seed) {
      first_fault(lapply(edit_sequence(model, seed, 5), function(state) {
        along <- function(x) {
          predict_unseen(state$fit, replace(state$d, "x1", x))
        }
        all(diff(t(sapply(seq(-1, 1, 0.2), along))) >= 0)
      }))
    })
  }
})

test_that("rows that a tree cannot take are refused", {
  expect_refusal(refit_tree(fit), "`data` is missing")
  expect_refusal(refit_tree(fit, old["x"] + 1), "`y`")
  expect_refusal(refit_tree(fit, old[0, ]))
  counts <- cart_regressor(y ~ x, old, criterion = "poisson", prune = "none")
  expect_refusal(refit_tree(counts, transform(old, y = -y)), "negative")
  two <- cart_classifier(Species ~ ., droplevels(iris[1:100, ]), prune = "none")
  expect_refusal(refit_tree(two, iris), "never saw")
})

test_that("new levels and gaps keep their side, though it is now the smaller", {
  rows <- function(a, b) {
    data.frame(g = rep(c("a", "b"), c(a, b)), y = rep(1:2, c(a, b)))
  }
  refit <- refit_tree(cart_regressor(y ~ g, rows(3, 1)), rows(1, 3))
  expect_equal(predict_unseen(refit, data.frame(g = c("c", NA))), c(1, 1))
  for (shown in list(refit, summary(refit))) {
    expect_match(printed_lines(shown), "before the refit", all = FALSE)
  }
})
