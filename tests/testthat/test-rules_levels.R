shelves <- data.frame(
  shelf = rep(c("Bad", "Good", "Medium"), c(2, 3, 6)),
  sales = rep(c(1, 9, 2), c(2, 3, 6))
)

test_that("rules name the levels on both sides of a split", {
  fit <- cart_regressor(sales ~ shelf, shelves, prune = "none")
  for (one in list(fit, through_json(fit))) {
    expect_identical(
      printed_lines(one)[-(1:3)],
      c(
        "if shelf = Bad     then sales = 1  (n = 2)",
        "if shelf = Medium  then sales = 2  (n = 6)",
        "if shelf = Good    then sales = 9  (n = 3)",
        "A new level takes the larger side of each split."
      )
    )
  }
  expect_identical(
    tree_rules(prune_tree(fit, leaves = 2))$rule,
    c("shelf in {Bad, Medium}", "shelf = Good")
  )
  expect_identical(
    tree_rules(fit)$code[2],
    "!shelf %in% c(\"Bad\", \"Good\")"
  )
})

test_that("a step names only the levels that can reach it", {
  fit <- cart_regressor(sales ~ shelf, shelves, prune = "none")
  expect_identical(tree_list(fit)$left$right$condition, "shelf = Medium")
  expect_identical(
    explain_prediction(fit, shelves[11, ])$condition,
    c("all rows", "shelf in {Bad, Medium}", "shelf = Medium")
  )
  # The larger side of node 2 is now its left one.
  shelves$shelf <- rep(c("Medium", "Good", "Bad"), c(2, 3, 6))
  fit <- cart_regressor(sales ~ shelf, shelves, prune = "none")
  expect_identical(explain_split(fit, shelves, 2)$condition, "shelf = Bad")

  sizes <- ordered(c("S", "M", "L"), c("S", "M", "L"))
  nested <- tree_list(cart_regressor(sizes, c(0, 1, 9)))
  expect_identical(nested$left$condition, "x in {S, M}")
  expect_identical(nested$left$right$condition, "x = M")
})

test_that("`not in` is kept where it is far shorter, and true of new levels", {
  rules <- function(count, y = c(1, rep(0, count - 1)), weights = NULL) {
    fit <- cart_regressor(
      letters[seq_len(count)],
      y,
      weights = weights,
      prune = "none"
    )
    tree_rules(fit)$rule
  }
  expect_identical(rules(7), c("x = a", "x in {b, c, d, e, f, g}"))
  expect_identical(rules(8), c("x = a", "x not in {a}"))
  expect_identical(
    rules(8, weights = c(99, rep(1, 7))),
    c("x = a", "x in {b, c, d, e, f, g, h}")
  )
})

test_that("the closing line says where predict() sends a new level", {
  closing <- function(x, y) {
    utils::tail(printed_lines(cart_regressor(x, y, prune = "none")), 1)
  }
  x <- ordered(c("a", "a", "b", NA))
  expect_identical(closing(x, c(0, 0, 1, 1)), "A new level counts as missing.")
  expect_match(closing(x[-4], c(0, 0, 1)), "larger side of each split[.]$")
  expect_match(closing(c(TRUE, FALSE), 0:1), "^if x is TRUE")

  new <- function(fit) suppressWarnings(predict(fit, "z"))
  expect_identical(new(cart_regressor(x, c(0, 0, 1, 1))), 1)
  expect_identical(new(cart_regressor(x[-4], c(0, 0, 1))), 0)
})

test_that("the closing line is true beside a split of missing values", {
  data <- data.frame(
    x = c("a", "b", "a", "b", NA, NA, NA, NA, NA),
    z = c("p", "q", "q", "q", "q", "q", "q", "q", "q"),
    y = c(0, 1, 1, 1, 9, 9, 9, 9, 9)
  )
  fit <- cart_regressor(y ~ ., data, prune = "none")
  expect_identical(
    utils::tail(printed_lines(fit), 1),
    "A new level takes the larger side of each split that names levels."
  )
  # The smaller side of the first split, and the larger of the second.
  new <- data.frame(x = "new", z = "new")
  expect_identical(suppressWarnings(predict(fit, new)), 1)
  expect_false(any(grepl("level", printed_lines(update(fit, max_depth = 1)))))

  data$x <- ordered(data$x)
  expect_match(
    utils::tail(printed_lines(cart_regressor(y ~ ., data, prune = "none")), 1),
    "^A new level takes .* side, or counts as missing in an ordered factor[.]$"
  )
})

test_that("printed rules, read back, route every level as predict() does", {
  awkward <- c("oil and gas", ">35", "a, b", "or missing", "", "{", "x (y)")
  values <- list(
    few = c("Bad", "Good", "Medium"),
    awkward = awkward,
    many = state.name[1:14],
    rank = ordered(c("low", "mid", "top"), c("low", "mid", "top")),
    flag = c(TRUE, FALSE),
    size = c(1, 2, 3)
  )
  for (seed in 1:16) {
    set.seed(seed)
    used <- values[c(sample(3, 2), 3 + sample(3, 1))]
    data <- list2DF(lapply(used, sample, 50, replace = TRUE))
    if (seed %% 2 == 0) {
      data[] <- lapply(data, replace, list = sample(50, 3), NA)
      data[] <- lapply(data, sample)
    }
    weights <- if (seed %% 3 == 0) stats::rexp(50)
    fit <- suppressWarnings(
      cart_regressor(data, stats::rexp(50), weights = weights, max_depth = 4)
    )
    # Every combination, most of which no training row has.
    grid <- expand.grid(lapply(data, unique), stringsAsFactors = FALSE)
    rules <- tree_rules(fit)$rule
    expect_identical(printed_rules(fit, c(40, 80, 200)[seed %% 3 + 1]), rules)
    expect_identical(tree_rules(through_json(fit))$rule, rules)
    suppressWarnings(expect_rules_route(rules, fit, grid))
  }
})

test_that("a fit that a release stored is worded as a new one is", {
  folder <- test_path("fixtures", "results-1")
  stored <- readRDS(file.path(folder, "fits.rds"))
  for (name in names(stored$fits)) {
    fit <- stored$fits[[name]]
    rules <- tree_rules(update(fit, data = stored$data))$rule
    from_json <- read_tree(file.path(folder, paste0(name, ".json")))
    expect_identical(tree_rules(fit)$rule, rules)
    expect_identical(tree_rules(from_json)$rule, rules)
  }
})
