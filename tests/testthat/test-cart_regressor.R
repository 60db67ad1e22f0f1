test_that("every call form gives the same tree", {
  d <- round(mtcars[c("wt", "hp", "mpg")], 1)
  wt <- d$wt
  hp <- d$hp
  mpg <- d$mpg
  expected <- reference_nodes(reference_tree(d[1:2], mpg, max_depth = 2))
  fits <- list(
    cart_regressor(mpg ~ ., d, max_depth = 2),
    d |> cart_regressor(mpg ~ ., max_depth = 2),
    cart_regressor(max_depth = 2, data = d, formula = mpg ~ .),
    cart_regressor(data = d, mpg ~ ., max_depth = 2),
    cart_regressor(d, formula = mpg ~ ., max_depth = 2),
    cart_regressor(mpg ~ wt + hp, max_depth = 2),
    cart_regressor(d[1:2], mpg, max_depth = 2),
    cart_regressor(y = d["mpg"], x = cbind(wt, hp), max_depth = 2)
  )
  for (fit in fits) {
    expect_s3_class(fit, "cart_regressor")
    expect_equal(tree_nodes(fit), expected)
    expect_identical(count_leaves(update(fit, max_depth = 1)), 2L)
  }
})

test_that("other call forms are refused", {
  expect_refusal(cart_regressor(), "nothing")
  expect_refusal(cart_regressor(mtcars), "data.frame")
  expect_error(
    cart_regressor("mpg ~ .", mtcars),
    "formula",
    class = "cartreg_error"
  )
  expect_error(cart_regressor(mtcars, "mpg"), class = "cartreg_error")
})

test_that("what has no name is called x, x1, x2 and y", {
  expect_identical(tree_rules(cart_regressor(1:2, 1:2))$rule[1], "x <= 1.5")
  fit <- cart_regressor(cbind(0, 1:2), 1:2)
  expect_identical(variable_importance(fit)$variable, c("x2", "x1"))
  expect_output(print(fit), "then y = 1")
  expect_identical(predict(fit, cbind(0, 2:1)), c(2, 1))
})

test_that("a column of weights or folds is left out of the dot", {
  d <- data.frame(x = 1:8, w = c(1, 9), block = rep(1:2, each = 4), y = (1:8)^2)
  expected <- cart_regressor(
    d["x"],
    d$y,
    weights = d$w,
    folds = d$block,
    prune = "min"
  )
  wrapper <- function(...) cart_regressor(y ~ ., d, ..., prune = "min")
  fits <- list(
    cart_regressor(y ~ ., d, weights = w, folds = block, prune = "min"),
    cart_regressor(y ~ ., d, weights = "w", folds = "block", prune = "min"),
    cart_regressor(
      y ~ .,
      d,
      weights = d$w,
      folds = d[["block"]],
      prune = "min"
    ),
    wrapper(weights = w, folds = block)
  )
  for (fit in fits) {
    expect_identical(variable_importance(fit)$variable, "x")
    expect_identical(pruning_path(fit), pruning_path(expected))
  }
})

test_that("weights are found as lm() finds them", {
  other <- data.frame(hp = 1:32)
  root <- function(fit) tree_nodes(fit)$prediction[1]
  expect_equal(
    root(cart_regressor(mpg ~ wt, mtcars, weights = 1 / hp, prune = "none")),
    weighted.mean(mtcars$mpg, 1 / mtcars$hp)
  )
  fit <- cart_regressor(mpg ~ ., mtcars, weights = other$hp, prune = "none")
  expect_equal(root(fit), weighted.mean(mtcars$mpg, 1:32))
  expect_true("hp" %in% variable_importance(fit)$variable)
  fit <- cart_regressor(mpg ~ wt + hp, mtcars, weights = hp, prune = "none")
  expect_true("hp" %in% variable_importance(fit)$variable)
  expect_refusal(cart_regressor(mpg ~ ., mtcars, weights = "size"), "`size`")
  expect_error(cart_regressor(mpg ~ ., mtcars, weights = no_such), "no_such")
})

test_that("a column does not capture a setting of the same name", {
  d <- data.frame(x = 1:12, k = 12:1, y = (1:12)^2)
  k <- 3
  expect_identical(count_leaves(cart_regressor(y ~ ., d, max_leaves = k)), 3L)
})

test_that("the defaults never touch the random number generator", {
  set.seed(1)
  before <- .Random.seed
  fit <- cart_regressor(Ozone ~ ., airquality, prune = "none")
  predict(fit, airquality)
  cart_regressor(mpg ~ ., mtcars, prune = "min", folds = cyl)
  expect_identical(.Random.seed, before)
})

test_that("fitting and predicting leave the data as it was", {
  set.seed(1)
  d <- cbind(friedman_table(50), w = runif(50))
  d$x1[3] <- NA
  before <- serialize(d, NULL)
  fit <- cart_regressor(y ~ ., d, weights = w, prune = "min", leaf = "linear")
  rmse(fit, d, weights = d$w)
  expect_identical(serialize(d, NULL), before)
})

test_that("a tree 20,000 deep fits, predicts, prints, prunes and saves", {
  x <- 1:20000
  y <- x %% 2
  fit <- cart_regressor(x, y, prune = "none")
  expect_identical(max(tree_nodes(fit)$depth), 19999L)
  expect_identical(fitted(fit), y)
  expect_output(print(fit), "19,975 more rules")
  expect_output(print(summary(fit)), "depth 19999|depth 19,999")
  expect_identical(predict(fit, 19999, type = "rule"), "19998.5 < x <= 19999.5")
  expect_identical(tree_list(fit)$right$n, 19999L)
  expect_lte(count_leaves(prune_tree(fit, leaves = 10)), 10)
  expect_identical(predict(unserialize(serialize(fit, NULL)), 19999), 1)
})

test_that("a forked child can fit after a threaded fit", {
  skip_on_os("windows")
  skip_if_not_installed("parallel")
  set.seed(1)
  d <- friedman_table(30000)
  scores <- in_new_process(
    function(d) {
      score <- function(i) {
        rmse(cart_regressor(y ~ ., d, max_depth = 5, threads = 2), d)
      }
      c(score(), unlist(parallel::mclapply(1:2, score, mc.cores = 2)))
    },
    d
  )
  expect_identical(
    scores,
    rep(rmse(cart_regressor(y ~ ., d, max_depth = 5)), 3)
  )
})

test_that("folds that nothing uses get a warning", {
  expect_one_warning(
    cart_regressor(mpg ~ wt, mtcars, folds = 5, max_depth = 2),
    "not used"
  )
})
