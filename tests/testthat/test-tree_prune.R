for (criterion in c("squared_error", "absolute_error", "poisson")) {
  test_that(paste("the path equals optimal pruning for", criterion), {
    expect_for_seeds(1:30, function(seed) {
      case <- random_case(seed, 10:40)
      fit <- fit_case(case, criterion = criterion, prune = "none")
      least <- least_losses(tree_nodes(fit))
      if (length(least) == 1) {
        return(TRUE)
      }
      least <- least / least[1]
      # The smallest of the trees with the least penalised loss.
      best_size <- function(cp) {
        cost <- least + cp * seq_along(least)
        which(cost <= min(cost) + 1e-11)[1]
      }
      path <- pruning_path(fit)
      inner <- path$cp > 1e-8
      steps <- -diff(path$rel_error) / diff(path$leaves)
      cps <- c(outer(path$cp[inner], c(1 - 1e-5, 1, 1 + 1e-5)), 1e-8, 1.5)
      cps <- cps[sample(length(cps), min(length(cps), 8))]
      all.equal(
        list(
          least[path$leaves],
          c(steps, 0),
          sapply(cps, best_size),
          length(least)
        ),
        list(
          path$rel_error,
          path$cp,
          sapply(cps, function(cp) count_leaves(prune_tree(fit, cp = cp))),
          max(path$leaves)
        )
      )
    })
  })
}

test_that("pruning afterwards equals fitting with cp", {
  expect_for_seeds(1:40, function(seed) {
    case <- random_case(seed, 20:80)
    case$y[2] <- NA
    settings <- switch(
      seed %% 5 + 1,
      list(),
      list(criterion = "absolute_error"),
      list(criterion = "poisson"),
      list(shrink = 5),
      list(leaf = "linear")
    )
    cp <- runif(1, 0, 0.05)
    views <- function(fit) {
      list(
        tree_nodes(fit),
        tree_rules(fit),
        pruning_path(fit)[c("leaves", "rel_error")],
        fitted(fit),
        coef(fit),
        variable_importance(fit),
        leaves_of(fit, case$fresh)
      )
    }
    all.equal(
      views(fit_case(case, settings, cp = cp)),
      views(prune_tree(
        fit_case(case, settings, cp = 0),
        cp = cp,
        data = case$x
      ))
    )
  })
})

test_that("a path by hand", {
  # The root's loss is 14, and its two splits save 12 and 1.5.
  fit <- cart_regressor(c(1, 2, 2, 3), c(1, 2, 3, 6))
  expect_equal(
    pruning_path(fit)[1:3],
    data.frame(
      cp = c(12, 1.5, 0) / 14,
      leaves = 1:3,
      rel_error = c(14, 2, 0.5) / 14
    )
  )
  expect_identical(fitted(prune_tree(fit, cp = 1.5 / 14)), c(2, 2, 2, 6))
})

test_that("only cp = 0 keeps a split that saves nothing", {
  fit <- cart_regressor(c(1, 1, 2, 2), c(0.1, 0.7, 0.3, 0.5))
  expect_identical(count_leaves(prune_tree(fit, cp = 0)), 2L)
  expect_identical(count_leaves(prune_tree(fit, cp = 1e-300)), 1L)
})

test_that("leaves = k picks the largest tree on the path within k", {
  fit <- cart_regressor(mpg ~ ., mtcars, prune = "none")
  sizes <- pruning_path(fit)$leaves
  for (k in c(1:30, Inf)) {
    expect_identical(
      count_leaves(prune_tree(fit, leaves = k)),
      max(sizes[sizes <= k])
    )
  }
})

test_that("the path does not depend on the response's units", {
  expected <- pruning_path(cart_regressor(mpg ~ ., mtcars, prune = "none"))[1:3]
  for (scale in c(1e-200, 1e200)) {
    expect_equal(
      pruning_path(cart_regressor(
        mtcars[-1],
        mtcars$mpg * scale,
        prune = "none"
      ))[1:3],
      expected
    )
  }
})

test_that("update() of a pruned tree keeps its size", {
  small <- prune_tree(
    cart_regressor(mpg ~ ., mtcars, prune = "none"),
    leaves = 4
  )
  expect_identical(tree_nodes(update(small)), tree_nodes(small))
  small <- prune_tree(cart_regressor(mag ~ ., quakes), leaves = 4)
  expect_identical(tree_nodes(update(small)), tree_nodes(small))
})

test_that("prune_tree() refuses bad arguments", {
  fit <- cart_regressor(mpg ~ wt + hp, mtcars, prune = "none")
  expect_refusal(prune_tree(fit), "one of")
  expect_refusal(prune_tree(fit, cp = 0.1, leaves = 2), "one of")
  expect_refusal(prune_tree(fit, cp = -1), "`cp`")
  expect_refusal(prune_tree(fit, leaves = 0), "`leaves`")
  expect_refusal(prune_tree(lm(mpg ~ wt, mtcars), cp = 0.1), "<lm>")
  linear <- update(fit, leaf = "linear")
  expect_refusal(prune_tree(linear, leaves = 1), "`data`")
  expect_refusal(prune_tree(linear, leaves = 1, data = mtcars[1:9, ]), "rows")
})

test_that("linear leaves are not pruned with rows in another order", {
  linear <- cart_regressor(
    mpg ~ wt + hp,
    mtcars,
    leaf = "linear",
    prune = "none"
  )
  expect_error(
    prune_tree(linear, leaves = 1, data = mtcars[32:1, ]),
    class = "cartreg_error"
  )
})

test_that("prune_tree() says when it cannot give what seems to be meant", {
  full <- cart_regressor(mpg ~ ., mtcars, prune = "none")
  expect_refusal(prune_tree(full, 5), "leaves = 5")
  expect_silent(prune_tree(full, cp = 1))
  expect_silent(prune_tree(full, leaves = 500))
  fit <- cart_regressor(mpg ~ ., mtcars, prune = "1se", folds = rep(1:4, 8))
  expect_one_warning(prune_tree(fit, leaves = 20), "prune = \"none\"")
  expect_warning(prune_tree(fit, cp = 0), class = "cartreg_prune_warning")
  expect_silent(prune_tree(fit, leaves = count_leaves(fit)))
  expect_identical(
    tree_nodes(prune_tree(
      update(fit, prune = "none"),
      leaves = 20
    )),
    tree_nodes(prune_tree(full, leaves = 20))
  )
})

test_that("`cp` cuts the validated path short, and changes none of the rest", {
  set.seed(1)
  d <- friedman_table(600)
  path <- function(cp) {
    fit <- cart_regressor(y ~ ., d, prune = "min", cp = cp, folds = 1:600 %% 4)
    pruning_path(fit)[c("leaves", "rel_error", "cv_error", "cv_se")]
  }
  short <- head(path(0.002), -1)
  expect_gt(nrow(short), 20)
  expect_equal(short, head(path(0), nrow(short)))
})
