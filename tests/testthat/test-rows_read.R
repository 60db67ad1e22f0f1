test_that("given rows never take the training response", {
  fit <- cart_regressor(mpg ~ ., mtcars, max_depth = 2)
  for (verb in c(gains_table, refit_tree, tree_stability, deviance, rmse)) {
    error <- expect_error(verb(fit, mtcars[-1]), class = "cartreg_absent_error")
    advised <- grepl("`truth`", conditionMessage(error))
    expect_identical(advised, identical(verb, rmse))
  }
})

test_that("a fit from x and y finds its response by name", {
  d <- data.frame(x = 1:4, y = c(7, 7, 5, 5), price = c(10, 10, 30, 30))
  fit <- cart_regressor(d["x"], d$price, max_depth = 1)
  expect_equal(
    fitted(refit_tree(fit, transform(d, price = 2 * price))),
    2 * d$price
  )
  expect_identical(rmse(fit, d), 0)
  fit <- cart_regressor(d["x"], c(10, 10, 30, 30), max_depth = 1)
  expect_error(refit_tree(fit, d), class = "cartreg_absent_error")
})

test_that("new rows are weighted by the column that the fit was", {
  d <- data.frame(x = 1, y = c(0, 10), w = c(99, 1), v = 1 / c(99, 1))
  one <- 1
  fits <- list(
    cart_regressor(y ~ x, d, weights = w, max_depth = 0),
    cart_regressor(y ~ x, d, weights = one / v, max_depth = 0)
  )
  for (fit in c(fits, lapply(fits, through_json))) {
    expect_equal(rmse(fit, d), sqrt(0.99))
    expect_equal(deviance(fit, d[2:1, ]), 99)
    expect_equal(leaf_report(fit, d[2:1, ])$actual, 0.1)
    expect_equal(predict(refit_tree(fit, d[2:1, ]), d), c(0.1, 0.1))

    unweighted <- sqrt((0.1^2 + 9.9^2) / 2)
    expect_equal(expect_silent(rmse(fit, d[1:2])), unweighted)
    expect_equal(rmse(fit, d, weights = NULL), unweighted)
    expect_error(refit_tree(fit, d[1:2]), class = "cartreg_weights_error")
    refit <- refit_tree(fit, d, weights = NULL)
    expect_equal(c(predict(refit, d[1, ]), rmse(refit, d)), c(5, 5))
  }
  expect_equal(rmse(lm(y ~ 1, d, weights = w), d[2:1, ]), sqrt(0.99))
})

test_that("weights that were a vector stay with their own rows", {
  d <- data.frame(x = 1, y = c(0, 10))
  fit <- cart_regressor(y ~ x, d, weights = c(99, 1), max_depth = 0)
  expect_equal(fitted(refit_tree(fit, d)), c(0.1, 0.1))
  expect_equal(leaf_report(fit, d)$actual, 0.1)
  expect_equal(leaf_report(fit, d, weights = NULL)$actual, 5)
  expect_refusal(refit_tree(fit, d[2:1, ]), "fitted with weights")
  expect_equal(c(rmse(fit, d), rmse(fit, d[2:1, ])), rep(sqrt(49.01), 2))
})

test_that("counts give what the expanded table gives", {
  models <- edit_models[setdiff(names(edit_models), c("guided", "optimal"))]
  expect_for_seeds(seq_along(models), function(seed) {
    set.seed(seed)
    model <- models[[seed]]
    draw <- function() {
      d <- edit_rows(model, c("continuous", "factor", "continuous", "tied"))
      d$k <- sample(0:4, nrow(d), TRUE)
      d
    }
    expand <- function(d) d[rep(seq_len(nrow(d)), d$k), names(d) != "k"]
    d <- draw()
    new <- draw()
    results <- function(d, new, ...) {
      fit <- edit_fit(model, d, max_depth = 2, min_samples_leaf = 12, ...)
      metric <- if (has_classes(model)) class_metrics else adj_rsq
      gains <- function(...) {
        gains_table(..., event = if (has_classes(model)) "b")
      }
      verbs <- c(metric, deviance, leaf_report, gains, pruning_path)
      refit <- refit_tree(fit, new)
      set.seed(1)
      list(
        lapply(verbs, function(verb) list(verb(fit), verb(fit, new))),
        list(tree_nodes(refit), glance(refit), refit$dropped),
        lapply(tree_stability(fit, d, times = 2), c),
        explain_split(fit, d)$loss
      )
    }
    quiet_edit(all.equal(
      results(expand(d), expand(new)),
      results(d, new, counts = "k")
    ))
  })
})

test_that("a table, or its counts given as weights, are read as cases", {
  cells <- as.data.frame(Titanic)
  expanded <- cells[rep(seq_len(nrow(cells)), cells$Freq), 1:4]
  fit <- cart_classifier(Survived ~ ., cells, weights = Freq, max_depth = 2)
  expected <- leaf_report(fit, expanded)
  expect_identical(sum(expected$n), 2201L)
  expect_equal(leaf_report(fit), expected)
  expect_equal(leaf_report(fit, cells), expected)
  expect_equal(leaf_report(fit, cells, weights = Freq), expected)
  fit <- cart_classifier(Survived ~ ., expanded, max_depth = 2)
  expect_equal(leaf_report(fit, Titanic), expected)
})

test_that("rows without outcomes can be counted", {
  fit <- cart_classifier(Species ~ ., iris, max_depth = 1)
  stats <- node_stats(read_rows(fit, iris[1:70, -5], use = "count"), fit, "n")
  expect_identical(stats$n, c(0, 50, 20))
})
