kinds <- c("continuous", "text", "continuous", "tied")

summed <- c(
  Filter(
    function(model) {
      is.null(model$leaf) && !any(grepl("absolute|quantile", model$criterion))
    },
    edit_models
  ),
  list(shrunk_classes = list(criterion = "gini", shrink = 5))
)

test_lazily(
  "a refit and a report are those of the fetched rows",
  function(con) {
    expect_for_seeds(seq_along(summed), function(seed) {
      set.seed(seed)
      model <- summed[[seed]]
      fit <- edit_fit(model, edit_rows(model, kinds), max_depth = 3)
      new <- edit_rows(model, kinds, 40, fresh = TRUE)
      new$y <- as.vector(new$y)
      results <- lapply(list(new, lazy_rows(con, new)), function(rows) {
        weights <- if (seed %% 3 > 0) "w"
        refit <- quiet_edit(refit_tree(fit, rows, weights = weights))
        parts <- c("tree", "path", "scores", "dropped", "response")
        report <- quiet_edit(leaf_report(fit, rows, weights = weights))
        list(refit[parts], refit$totals, report)
      })
      all.equal(results[[1]], results[[2]])
    })
  }
)

test_lazily(
  "a fit from a table is refitted, checked and edited",
  on = fitting_engines,
  function(con) {
    rows <- stats::setNames(iris, c("a", "b", "c", "d", "kind"))
    rows$kind <- as.character(rows$kind)
    lazy <- lazy_rows(con, rows)
    fit <- cart_regressor(a ~ ., lazy, max_depth = 1)
    expect_equal(refit_tree(fit, lazy)$tree, fit$tree)
    report <- leaf_report(fit, lazy)
    # These are skewed to the right, which leaves the lower end as Student's.
    peer <- t.test(rows$a[leaves_of(fit, rows) == 2])
    expect_equal(report$lwr[1], peer$conf.int[1])
    expect_gt(report$upr[1], peer$conf.int[2])
    edited <- set_split(fit, rows, 1, kind == "setosa")
    expect_equal(predict(edited, rows), ave(rows$a, rows$kind == "setosa"))
  }
)

test_lazily("unseen classes are wrong, and no refit", on = "SQLite", \(con) {
  rows <- transform(iris, Species = as.character(Species))
  weighted <- c(setosa = 2, versicolor = 5)
  fit <- cart_classifier(
    Species ~ .,
    rows[1:100, ],
    class_weights = weighted,
    prune = "none"
  )
  lazy <- lazy_rows(con, rows)
  report <- expect_one_warning(leaf_report(fit, lazy), "virginica")
  expect_equal(report$actual, c(0, 1 / 2))
  expect_error(suppressWarnings(refit_tree(fit, lazy)), "never saw")
})

test_lazily("what needs the rows is refused", on = "SQLite", function(con) {
  rows <- data.frame(x = 1:20, y = (1:20)^2, e = 1)
  lazy <- lazy_rows(con, rows)
  grow <- function(...) cart_regressor(y ~ x, rows, max_depth = 1, ...)
  expect_refusal(refit_tree(grow(criterion = "quantile"), lazy), "quantiles")
  expect_refusal(refit_tree(grow(leaf = "linear"), lazy), "equations")
  expect_refusal(set_split(grow(), lazy, 1, x <= 3), "collect")
  expect_refusal(tree_stability(grow(), lazy), "collect")
  linear <- grow(leaf = "linear")
  expect_equal(leaf_report(linear, lazy), leaf_report(linear, rows))

  rates <- grow(criterion = "poisson", exposure = "e")
  gaps <- dplyr::mutate(lazy, e = ifelse(x > 1, e, NA))
  expect_refusal(leaf_report(rates, gaps), "missing")
})

test_lazily("a refit notices a change", on = fitting_engines[1:2], \(con) {
  fit <- cart_regressor(mpg ~ wt, mtcars, max_depth = 2)
  lazy <- lazy_rows(con, mtcars)
  at <- 0
  seen <- watch_queries(function(number) {
    if (number == at) DBI::dbExecute(con, "UPDATE stored SET mpg = mpg + 1")
  })
  refit_tree(fit, lazy)
  at <- 2 * length(seen$sizes) - 2
  expect_error(refit_tree(fit, lazy), class = "cartreg_changed_error")
})
