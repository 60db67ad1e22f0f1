# Every step that shares its work, on enough rows to do so. CI also runs this
# file under ThreadSanitizer.

threaded_table <- local({
  n <- 40000
  set.seed(1)
  d <- data.frame(a = runif(n), b = rnorm(n), c = runif(n), d = rexp(n))
  d$g <- factor(sample(letters, n, TRUE))
  d$y <- with(
    d,
    exp(a + (b > 0) * c + (g %in% letters[1:12]) / 2 + rnorm(n, sd = 0.3))
  )
  d$c[seq(1, n, 50)] <- NA
  d
})

expect_any_threads <- function(run) {
  results <- lapply(c(1, 4), function(threads) {
    withr::local_options(cartreg.threads = threads)
    withr::with_seed(1, run())
  })
  expect_identical(results[[2]], results[[1]])
}

test_that("no fit depends on the number of threads", {
  d <- threaded_table
  regress <- function(..., rows = seq_len(nrow(d))) {
    expect_any_threads(\() tree_nodes(cart_regressor(y ~ ., d[rows, ], ...)))
  }
  regress()
  regress(prune = "none")
  regress(max_leaves = 20, shrink = "cv", folds = 3)
  regress(max_depth = 5, criterion = "gamma")
  regress(max_depth = 5, criterion = "absolute_error")
  regress(max_depth = 3, leaf = "additive", shrink = 10)
  regress(max_depth = 2, search = "optimal", time_limit = Inf, rows = 1:3000)
  regress(max_leaves = 4, search = "guided", leaf = "additive", rows = 1:1000)
  expect_any_threads(function() {
    tree_nodes(cart_classifier(cut(y, c(0, 2, 4, Inf)) ~ ., d, max_depth = 6))
  })
})

test_that("no prediction, score or edit depends on the number of threads", {
  d <- threaded_table
  for (criterion in c("squared_error", "absolute_error")) {
    fit <- cart_regressor(y ~ ., d, max_depth = 5, criterion = criterion)
    expect_any_threads(function() {
      list(
        predict(fit, d),
        deviance(fit, d),
        leaf_report(fit, d)$actual,
        tree_nodes(refit_tree(fit, d[-1, ])),
        tree_nodes(set_split(fit, d, 1, b <= 0))
      )
    })
  }
})
