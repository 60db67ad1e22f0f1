test_that("stability equals a loop over resamples", {
  withr::local_options(cartreg.buckets = -1)
  expect_for_seeds(seq_along(edit_models), function(seed) {
    set.seed(seed)
    # Each resample would balance its own classes.
    model <- replace(edit_models[[seed]], "class_weights", NULL)
    d <- edit_rows(model, c("continuous", "factor", "continuous", "tied"), 80)
    grow <- function(d) edit_fit(model, d, max_depth = 2, min_samples_leaf = 5)
    fit <- grow(d)
    if (seed %% 2 == 0) {
      options(cartreg.buckets = 4)
      on.exit(options(cartreg.buckets = -1))
    }
    set.seed(seed)
    found <- tree_stability(fit, d, times = 3, level = 0.99)
    d <- d[-(1:2), ]
    set.seed(seed)
    fits <- lapply(1:3, function(k) grow(d[sort(sample(78, replace = TRUE)), ]))
    by_tree <- function(f) sapply(fits, f)
    importance <- by_tree(function(fit) {
      with(
        variable_importance(fit),
        importance[match(found$variable, variable)]
      )
    })
    root <- by_tree(\(fit) found$variable %in% tree_nodes(fit)$variable[1])
    all.equal(
      list(rowMeans(root), rowMeans(importance), apply(importance, 1, max)),
      list(found$root, found$importance, found$importance_upr)
    )
  })
})

test_that("a sure split is always made, near its true cut", {
  set.seed(1)
  d <- data.frame(noise = runif(200), x = runif(200), g = c("a", "b"))
  d$y <- 10 * (d$x > 0.4) + 3 * (d$g == "a")
  fit <- cart_regressor(y ~ ., d, prune = "none")
  found <- tree_stability(through_json(fit), d, times = 20)
  expect_identical(found$variable, c("x", "g", "noise"))
  expect_identical(found$used, c(1, 1, 0))
  expect_identical(found$root, c(1, 0, 0))
  cuts <- as.matrix(found[c("cut_lwr", "cut", "cut_upr")])
  expect_lt(max(abs(cuts[1, ] - 0.4)), 0.03)
  expect_true(all(is.na(cuts[2:3, ])))
})

test_that("resamples are pruned as the fit was", {
  set.seed(1)
  d <- data.frame(noise = runif(300), x = runif(300))
  d$y <- 10 * (d$x > 0.4) + rnorm(300)
  used <- function(fit) tree_stability(fit, d, times = 5)$used
  expect_identical(used(cart_regressor(y ~ ., d, prune = "none")), c(1, 1))
  expect_identical(used(cart_regressor(y ~ ., d, prune = "1se")), c(1, 0))
})

test_that("bad arguments are refused", {
  fit <- cart_regressor(
    Sepal.Length ~ Species,
    droplevels(iris[1:100, ]),
    prune = "none"
  )
  expect_refusal(tree_stability(fit), "`data` is missing")
  expect_refusal(tree_stability(fit, iris, times = 0), "`times`")
  expect_refusal(tree_stability(fit, iris), "never saw")
})

test_that("no resample of a self-sized tree has more leaves than it", {
  set.seed(1)
  d <- data.frame(noise = runif(300), x = runif(300), y = rnorm(300))
  used <- function(d) {
    tree_stability(cart_regressor(y ~ ., d, prune = "auto"), d, times = 20)$used
  }
  expect_identical(used(d), c(0, 0))
  expect_identical(used(transform(d, y = y + 2 * (x > 0.4))), c(1, 0))
})
