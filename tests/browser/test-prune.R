# nolint start: object_usage_linter. It does not see the helpers.

# The scores of the page's table for one set of rows, by R's own functions.
scores_in_r <- function(fit, rows, data) {
  if (inherits(fit, "cart_classifier")) {
    scores <- class_metrics(fit, rows)
    costs <- if (!is.null(fit$settings$costs)) scores$mean_cost
    return(c(scores$accuracy, scores$brier, costs))
  }
  scores <- regression_metrics(fit, rows)
  criterion <- fit$settings$criterion
  if (criterion == "squared_error") {
    return(c(scores$rmse, scores$rsq))
  }
  formula <- if (is.null(fit$exposure)) {
    y ~ wait
  } else {
    claims ~ x + offset(log(years))
  }
  root <- cart_regressor(formula, data, criterion = criterion, max_depth = 0)
  c(scores$mean_loss, 1 - deviance(fit, rows) / deviance(root, rows))
}

look <- list(
  c("read", "#call"),
  c("read", "#scores data", "value"),
  c("read", "#confusion-held-out data", "value"),
  c("read", "#confusion-training data", "value")
)

expect_scores <- function(case, results) {
  fit <- quietly(eval(str2lang(results[[1]][[1]]), case))
  sets <- list(NULL, case$held)
  wanted <- quietly(lapply(sets, scores_in_r, fit = fit, data = case$data))
  testthat::expect_equal(
    numbers(results[[2]]),
    c(do.call(rbind, wanted)),
    tolerance = 1e-8,
    label = results[[1]][[1]]
  )
  if (inherits(fit, "cart_classifier")) {
    for (k in 1:2) {
      counts <- quietly(confusion_matrix(fit, sets[[k]]))
      at <- match(fit$response$classes, colnames(counts))
      testthat::expect_equal(numbers(results[[5 - k]]), c(t(counts[at, at])))
    }
  }
}

for_cases(
  "the shown call gives the shown scores",
  cases,
  function(case) {
    stops <- sum(pruning_path(case$fit)$leaves <= sum(is_leaf(case$fit$tree)))
    key <- function(name) c("press", "#picture", name)
    c(
      list(c("activate", "#tab-prune")),
      look,
      if (stops > 1) {
        list(c("fill", "#size", min(stops - 2, (2 * stops) %/% 3)))
      },
      look,
      lapply(c("ArrowDown", "ArrowDown", "Delete", "ArrowUp"), key),
      lapply(c("ArrowRight", "Delete"), key),
      if (length(case$fit$response$classes) == 2) {
        list(c("fill", "#threshold", "39"))
      },
      look,
      list(c("activate", "#reset"), look[[1]])
    )
  },
  function(case, results) {
    for (k in 0:2) {
      expect_scores(case, results[4 * k + 1:4])
    }
    expect_identical(unlist(results[c(1, 13)]), c("fit", "fit"))
  }
)

test_that("a click snips a branch, and another restores it", {
  fit <- cart_regressor(mag ~ ., quakes, max_depth = 3)
  snip <- list(c("click", "#node-2 .box"), c("read", "#call"))
  steps <- c(list(c("activate", "#tab-prune")), snip, snip)
  path <- tempfile(fileext = ".html")
  write_html(fit, path)
  expect_identical(
    unlist(drive(list(visit(path, steps)))[[1]]$results),
    c("fit |>\n  prune_tree(nodes = 2)", "fit")
  )
})

test_that("the key does not name a threshold that the reader has moved", {
  fit <- cart_classifier(factor(am) ~ wt, mtcars)
  fit <- set_decision(fit, threshold = 0.25)
  key <- c("read", "#shading:visible")
  move <- list(c("activate", "#tab-prune"), c("fill", "#threshold", "39"))
  steps <- c(list(key), move, list(key))
  results <- drive(list(visit(page_file(fit), steps)))[[1]]$results
  expect_match(results[[1]][[1]], "25%")
  expect_length(results[[2]], 0)
})

test_that("a page with a subtree says so, and its call starts from the fit", {
  case <- cases$full
  path <- quietly(page_file(case$fit, newdata = case$held, max_leaves = 10))
  steps <- c(
    list(c("activate", "#tab-prune"), c("click", "#node-2 .box")),
    look,
    list(c("read", "#notice"))
  )
  results <- drive(list(visit(path, steps)))[[1]]$results
  expect_scores(case, results)
  expect_match(results[[5]][[1]], "holds its best subtree of (9|10),")
})

# nolint end
