steps <- data.frame(
  x = c(1, 2, 3, 4, 5, 6, 7, 8),
  g = c("a", "b", "a", "c", "b", "c", "a", "b"),
  y = c(1, 1, 2, 2, 6, 6, 9, 13)
)

stump <- cart_regressor(y ~ x + g, steps, max_depth = 1)

split_rules <- function(..., fit = stump, data = steps) {
  tree_rules(set_split(fit, data, 1, ..., grow = FALSE))
}

test_that("a split is set as it was written", {
  rules <- split_rules(x <= 2)
  expect_identical(rules$rule, c("x <= 2", "x > 2"))
  expect_equal(rules$prediction, c(1, 38 / 6))
  expect_identical(rules$n, c(2L, 6L))
  for (same in list("x > 2", ~ x <= 2, quote(!(2 < x)), quote(2 >= x))) {
    expect_identical(split_rules(same), rules)
  }
  limit <- 2
  expect_identical(split_rules(x <= limit), rules)

  rules <- split_rules(g %in% c("a", "c"))
  expect_equal(rules$prediction, c(20 / 5, 20 / 3))
  expect_identical(split_rules(g != "b"), rules)
  # Of the three sets, that one leaves the least.
  expect_identical(split_rules(g), rules)
})

test_that("a strict boundary stays where the user put it", {
  probes <- data.frame(x = c(2, 2.5, 3 - 2^-51, 3, 3.5), g = "a")
  for (same in c(~ x < 3, ~ x >= 3, ~ 3 > x, ~ !(3 <= x))) {
    fit <- set_split(stump, steps, 1, same, grow = FALSE)
    for (copy in list(fit, through_json(fit))) {
      expect_equal(predict(copy, probes), rep(c(1, 38 / 6), 3:2))
    }
    expect_identical(tree_rules(fit)$rule, c("x < 3", "x >= 3"))
    expect_identical(leaves_by_code(tree_rules(fit), probes), rep(2:3, 3:2))
  }
  d <- transform(steps, x = x - 3)
  fit <- set_split(cart_regressor(y ~ x, d), d, 1, x < 0, grow = FALSE)
  expect_identical(leaves_of(fit, data.frame(x = c(-1e-300, 0))), 2:3)
})

test_that("a child without events takes a hundredth of its parent's rate", {
  d <- transform(steps, y = y - 1)
  fit <- cart_regressor(y ~ x, d, criterion = "poisson", max_depth = 1)
  rules <- split_rules(x <= 2, fit = fit, data = d)
  expect_equal(rules$prediction, c(4 / 100, 32 / 6))
})

test_that("a self-sized tree is edited at the size that it chose", {
  set.seed(1)
  d <- data.frame(x = runif(400), z = runif(400))
  d$noise <- sample(paste0("L", 1:100), 400, TRUE)
  d$y <- 4 * (d$x > 0.5) + 2 * (d$z > 0.5) + rnorm(400, sd = 0.3)
  fit <- cart_regressor(y ~ ., d)
  expect_message(edited <- set_split(fit, d, 1, z <= 0.5), "dropped")
  splits <- na.omit(tree_nodes(edited)$variable)
  expect_identical(c(splits), c("z", "x", "x"))
  expect_match(printed_lines(edited), "no longer apply", all = FALSE)
  # A predictor that is asked for by name is split, whatever its penalty.
  edited <- suppressMessages(set_split(fit, d, 1, noise, grow = FALSE))
  expect_identical(tree_nodes(edited)$variable[1], "noise")

  tiny <- set_split(cart_regressor(y ~ x, steps), steps, 1, x <= 2)
  expect_false(any(grepl("cross-validation", printed_lines(tiny))))
})

test_that("edits with counts equal those of the expanded table", {
  models <- edit_models[c(
    "squared_error",
    "rates",
    "quantile_0.9",
    "linear",
    "gini"
  )]
  for (model in models) {
    set.seed(1)
    d <- edit_rows(model, c("continuous", "factor", "tied", "continuous"))
    d$k <- sample(0:9, nrow(d), TRUE)
    long <- d[rep(seq_len(nrow(d)), d$k), ]
    edit <- function(d, ...) {
      fit <- edit_fit(model, d, max_depth = 3, min_samples_leaf = 4, ...)
      found <- explain_split(fit, d, 2)
      fit <- set_split(set_split(fit, d, 1, x1 < 0.5), d, 2, x2)
      fit <- prune_tree(fit, nodes = 3, data = d)
      list(tree_nodes(fit), found$loss, printed_lines(explain_split(fit, d)))
    }
    expect_equal(edit(d, counts = "k"), edit(long))
  }
})

test_that("dates, ranks, logicals and computed terms can be split", {
  d <- data.frame(
    day = as.Date("2024-01-01") + 0:7 * 10,
    rank = ordered(rep(c("lo", "mid", "hi", "hi"), 2), c("lo", "mid", "hi")),
    flag = steps$x %in% c(1, 2, 8),
    steps
  )
  fit <- cart_regressor(y ~ day + rank + flag + log(x), d, max_depth = 0)
  sizes <- function(...) split_rules(..., fit = fit, data = d)$n
  expect_identical(sizes(day < "2024-01-21"), c(2L, 6L))
  expect_identical(sizes(rank > "lo"), c(2L, 6L))
  expect_identical(sizes(rank == "hi"), c(4L, 4L))
  expect_identical(sizes(!flag), c(5L, 3L))
  expect_identical(sizes(log(x) <= 0), c(1L, 7L))
  expect_refusal(sizes(rank == "mid"), "is ordered")
  expect_refusal(sizes(day <= "soon"), "one date")
})

test_that("missing values go where they lose least, or where they are told", {
  d <- transform(steps, x = replace(x, 8, NA))
  fit <- cart_regressor(y ~ x, d, max_depth = 1)
  sizes <- function(...) split_rules(..., fit = fit, data = d)$n
  expect_identical(sizes(x <= 6), c(6L, 2L))
  expect_identical(sizes(x <= 6 | is.na(x)), c(7L, 1L))
  expect_identical(sizes(x > 6 & !is.na(x)), c(7L, 1L))
  expect_identical(sizes(is.na(x)), c(7L, 1L))
  # The rules tell of it even if training had none.
  rules <- split_rules(x <= 2 | is.na(x))
  expect_identical(rules$rule, c("x <= 2 or missing", "x > 2"))
})

test_that("a set of NA alone parts the missing values", {
  d <- transform(steps, g = replace(g, 8, NA))
  fit <- cart_regressor(y ~ g, d, max_depth = 1)
  for (same in c("g %in% NA", "g != NA", "!g %in% NA_character_")) {
    rules <- split_rules(same, fit = fit, data = d)
    expect_identical(rules$rule, c("g is not missing", "g is missing"))
  }
  expect_refusal(split_rules(g %in% NULL, fit = fit, data = d), "child empty")

  d$g <- ordered(d$g)
  fit <- cart_regressor(y ~ g, d, max_depth = 1)
  for (same in c(~ g < "a" | is.na(g), ~ g <= "c" & !is.na(g))) {
    rules <- split_rules(same, fit = fit, data = d)
    expect_identical(rules$rule, c("g is not missing", "g is missing"))
  }
})

test_that("a number names its level, however R would spell it", {
  d <- transform(steps, k = rep(c(1e5, 2e5), c(3, 5)))
  fit <- cart_regressor(y ~ factor(k), d, max_depth = 0)
  for (value in list(1e5, 100000L, "100000")) {
    rules <- split_rules(factor(k) == value, fit = fit, data = d)
    expect_identical(rules$n, c(3L, 5L))
  }
})

test_that("each child is grown as a tree on its own rows would be", {
  grow <- function(d, depth) {
    cart_regressor(mpg ~ ., d, max_depth = depth, min_samples_leaf = 2)
  }
  fit <- set_split(grow(mtcars, 3), mtcars, 1, qsec <= 18)
  sides <- lapply(split(mtcars, mtcars$qsec > 18), grow, 2)
  expect_equal(
    fitted(fit),
    unsplit(lapply(sides, fitted), mtcars$qsec > 18)
  )
})

test_that("a cut that moves no row keeps the branch, with its edits", {
  fit <- cart_regressor(y ~ x + g, steps, max_depth = 2)
  fit <- set_split(fit, steps, 2, g == "a")
  moved <- set_split(fit, steps, 1, x <= 4)
  expect_identical(fitted(moved), fitted(fit))
  expect_identical(tree_nodes(moved)$threshold[1], 4)
  expect_identical(hand_splits(moved$tree), 1:2)
  expect_text_snapshot(printed_lines(moved))
})

test_that("explain_split() shows what a split by hand costs", {
  fit <- set_split(stump, steps, 1, x <= 2)
  found <- explain_split(fit, steps)
  # 0 + 89.33 about the means 1 and 6.33, against 1 + 33 at x <= 4.5.
  expect_equal(found$loss[found$chosen], 330 - 38^2 / 6)
  expect_equal(min(found$loss), 34)
  expect_text_snapshot(printed_lines(found))
})

test_that("cross-validated results are dropped, and it says so", {
  fit <- cart_regressor(mpg ~ wt, mtcars, prune = "min", folds = rep(1:4, 8))
  edits <- list(
    function() set_split(fit, mtcars, 1, wt <= 3),
    function() prune_tree(fit, nodes = 1),
    function() refit_tree(fit, mtcars)
  )
  for (edit in edits) {
    expect_message(edited <- edit(), "dropped", class = "cartreg_edit_message")
    expect_null(pruning_path(edited)$cv_error)
    expect_match(printed_lines(edited), "no longer apply", all = FALSE)
  }
  expect_refusal(predict(edited, mtcars, interval = "prediction"), "edited")
  expect_one_warning(update(edited, max_depth = 1), "none of the edits")
})

test_that("a split that cannot be made is refused", {
  set <- function(...) set_split(stump, steps, ...)
  expect_refusal(set(1, x <= 8), "empty")
  expect_refusal(set(2, x > 6), "empty")
  expect_refusal(set(4, x <= 2), "`node`")
  expect_refusal(set(1), "Give a `node`")
  expect_refusal(set(1, z <= 2), "cannot be read")
  expect_refusal(set(1, x <= 2 & g == "a"), "asks two")
  expect_refusal(set(1, g == "d"), "no level")
  expect_refusal(set(1, g <= "a"), "no order")
  expect_refusal(set(1, x == 2), "no levels")
  expect_refusal(set(1, x <= 1:2), "one number")
  expect_refusal(set(1, x <= NA), "one number")
  expect_refusal(set(1, x <= unknown), "cannot be computed")
  expect_refusal(set_split(stump, node = 1, split = x), "`data` is missing")

  rising <- cart_regressor(
    mpg ~ wt + hp,
    mtcars,
    monotone = c(hp = 1),
    prune = "none"
  )
  expect_refusal(set_split(rising, mtcars, 1, hp <= 100), "monotone")
})

test_that("rows that are not the tree's own are refused", {
  set <- function(d, ...) set_split(stump, d, 1, x <= 2, ...)
  expect_refusal(set(steps[-1, ]), "7 rows")
  expect_refusal(set(transform(steps, x = x + 1)), "other leaves")
  expect_refusal(set(transform(steps, y = rev(y))), "other values")
  expect_refusal(set(steps, weights = 1:8), "weights")
  part <- cart_regressor(y ~ x, steps, subset = x > 1, prune = "none")
  expect_error(set_split(part, steps, 1, x <= 2), "that `subset` kept")
  expect_equal(tree_nodes(set(steps[8:1, ])), tree_nodes(set(steps)))
})

test_that("negative digits cut at round numbers where they can", {
  cut_between <- function(x, digits) {
    tree_nodes(cart_regressor(
      x,
      1:2,
      digits = digits,
      prune = "none"
    ))$threshold[1]
  }
  expect_identical(cut_between(c(1120, 1270), -2), 1200)
  expect_identical(cut_between(c(-1270, -1120), -2), -1200)
  expect_identical(cut_between(c(1121, 1143), -2), 1130)
  expect_identical(cut_between(c(1121.2, 1121.6), -2), 1121.4)
  fit <- cart_regressor(mpg ~ disp + hp, mtcars, digits = -2, prune = "none")
  expect_equal(
    fitted(fit),
    fitted(cart_regressor(mpg ~ disp + hp, mtcars, prune = "none"))
  )
  expect_identical(through_json(fit)$settings$digits, -2)
})

test_that("a limit that an edit has passed or cut away is no longer named", {
  limited <- function(fit) grep("limited", printed_lines(fit), value = TRUE)
  two <- cart_regressor(y ~ x, steps, max_leaves = 2)
  expect_identical(
    limited(set_split(two, steps, 3, x <= 6)),
    "Size limited by set_split()"
  )
  four <- cart_regressor(y ~ x, steps, max_leaves = 4)
  expect_identical(
    limited(set_split(four, steps, 1, x <= 2, grow = FALSE)),
    "Size limited by set_split()"
  )
  deep <- cart_regressor(y ~ x, steps, max_depth = 2)
  for (nodes in list(1, c(2, 5))) {
    expect_identical(
      limited(prune_tree(deep, nodes = nodes)),
      "Size limited by prune_tree()"
    )
  }
})
