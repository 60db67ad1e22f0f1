# nolint start: object_usage_linter. It does not see the helpers.

results_of <- function(path, steps, ...) {
  report <- drive(list(visit(path, steps, ...)))[[1]]
  expect_quiet(report)
  lapply(report$results, unlist)
}

for_cases(
  "the table has the fit's rules",
  cases[c("shrunken", "classes", "edited", "root")],
  function(case) list(c("click", "#tab-rules"), c("read", "#rules tbody th")),
  function(case, results) {
    rules <- tree_rules(case$fit)
    plain <- function(text) gsub("[()]", "", text)
    expect_identical(
      plain(unlist(results)),
      plain(paste0(rules$leaf, rules$rule))
    )
  }
)

test_that("a node shows its rule and numbers, beside those of all rows", {
  data <- data.frame(x = 1:4, y = c(1, 3, 10, 20))
  held <- data.frame(x = c(1, 2, 4), y = c(3, 7, 20))
  fit <- cart_regressor(y ~ x, data, max_depth = 1, min_samples_leaf = 2)
  results <- results_of(
    page_file(fit, newdata = held, data = data),
    list(
      c("click", "#node-2 .box"),
      c("read", "#rule"),
      c("read", "#node-training data", "value"),
      c("read", "#node-held-out data", "value"),
      c("click", "#node-1 .box"),
      c("read", "#rivals li")
    )
  )
  expect_identical(results[[1]], "If x <= 2.5")
  expect_equal(numbers(results[[2]]), c(2, 4, 1, sqrt(52 / 4)))
  expect_equal(
    numbers(results[[3]]),
    c(2, 3, 5, 10, sqrt(26 / 2), sqrt(51 / 3))
  )
  # The split leaves 52 of the root's 221.
  expect_match(
    results[[4]],
    "76.5%set_split(fit, data, 1, x <= 2.5)",
    fixed = TRUE
  )
})

test_that("branches open and close, by pointer and by keyboard", {
  path <- page_file(cart_regressor(mag ~ ., quakes, max_depth = 2))
  drawn <- c("read", ".node", "data-node")
  active <- c("read", "#picture", "aria-activedescendant")
  key <- function(name) c("press", "#picture", name)
  results <- results_of(
    path,
    list(
      c("click", "#node-2 .pill"),
      drawn,
      key("Enter"),
      drawn,
      key("ArrowDown"),
      key("ArrowRight"),
      key("ArrowRight"),
      active,
      key("ArrowUp"),
      active,
      c("press", "#tab-node", "ArrowLeft"),
      c("read", "[role=tab][aria-selected=true]:focus")
    )
  )
  expect_equal(numbers(results[1:2]), c(0, 1, 4:6, 0:6))
  expect_identical(unlist(results[3:5]), c("node-6", "node-5", "Prune"))
})

test_that("the picture pans and zooms", {
  view <- c("read", "#picture svg", "viewBox")
  results <- results_of(
    cases$shrunken$path,
    list(
      view,
      list("drag", 30, 200, 120),
      view,
      c("click", "#zoom-out"),
      view,
      c("click", "#fit"),
      view
    )
  )
  boxes <- lapply(strsplit(unlist(results), " "), as.double)
  width <- boxes[[1]][3]
  expect_lt(boxes[[2]][1], boxes[[1]][1] - 90)
  expect_equal(c(boxes[[2]][3], boxes[[3]][3]), c(width, width / 0.8))
  expect_equal(boxes[[4]], boxes[[1]])
})

test_that("the search finds predictors and levels, and filters the rules", {
  data <- expand.grid(pet = c("cat", "dog"), size = 1:2)
  data$y <- c(0, 1, 10, 12)
  found <- c("read", ".node.found", "id")
  results <- results_of(
    page_file(cart_regressor(y ~ ., data, prune = "none")),
    list(
      c("click", "#tab-rules"),
      c("fill", "#search", "PET"),
      found,
      c("fill", "#search", "dog"),
      found,
      c("read", "#rules tbody button"),
      c("press", "#search", "Enter"),
      c("read", "#matches")
    )
  )
  expect_identical(
    results,
    list(c("node-2", "node-5"), c("node-4", "node-7"), c("4", "7"), "1 of 2")
  )
})

test_that("the rules sort, turn their pages, and are linked to the picture", {
  rules <- tree_rules(cases$full$fit)
  ranked <- rules$leaf[order(-rules$prediction)]
  leaves <- c("read", "#rules tbody button")
  results <- results_of(
    cases$full$path,
    list(
      c("click", "#tab-rules"),
      c("click", "#sort-2"),
      leaves,
      c("click", "#next-rules"),
      leaves,
      c("click", "#rules tbody button"),
      c("read", ".node[aria-selected=true]", "id")
    )
  )
  expect_equal(numbers(results[1:2]), ranked[1:80])
  expect_identical(results[[3]], paste0("node-", ranked[41]))
})

test_that("a phone needs no sideways scrolling, and paper gets every rule", {
  overflow <- c(
    "evaluate",
    "tree.scrollWidth - tree.clientWidth + document.body.scrollWidth - 360"
  )
  tabs <- paste0("#tab-", c("node", "rules", "case", "prune"))
  steps <- do.call(c, lapply(tabs, function(x) list(c("click", x), overflow)))
  steps <- c(
    steps,
    list(
      c("evaluate", "dispatchEvent(new Event('beforeprint'))"),
      c("read", ".paper #rules tbody button")
    )
  )
  for (case in cases[c("full", "classes")]) {
    results <- results_of(case$path, steps, width = 360, height = 740)
    expect_equal(numbers(results[1:4]), c(0, 0, 0, 0))
    expect_equal(numbers(results[[6]]), tree_rules(case$fit)$leaf)
  }
})

# nolint end
