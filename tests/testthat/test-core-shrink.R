test_that("each step is divided by 1 + shrink / the parent's weight", {
  # The means are 3, then 2 and 6, then 1 and 2.5. Parents hold 4 and 3 rows.
  fit <- cart_regressor(c(1, 2, 2, 3), c(1, 2, 3, 6), shrink = 4)
  expect_equal(fitted(fit), c(2.5 - 3 / 7, rep(2.5 + 1.5 / 7, 2), 4.5))
})

test_that("shrunken trees equal the formula, in nodes, rules and predictions", {
  expect_for_seeds(1:45, function(seed) {
    case <- random_case(seed, 10:60)
    criterion <- c("squared_error", "absolute_error", "poisson")[seed %% 3 + 1]
    strength <- rexp(1, 0.1)
    plain <- fit_case(case, criterion = criterion, prune = "none")
    fit <- fit_case(case, criterion = criterion, shrink = strength)
    nodes <- tree_nodes(plain)
    w <- if (is.null(case$weights)) rep(1, nrow(case$x)) else case$weights
    rows <- rows_by_node(nodes, leaves_of(plain, case$x))
    value <- nodes$prediction
    for (i in nodes$node[-1]) {
      up <- nodes$parent[i]
      step <- nodes$prediction[i] - nodes$prediction[up]
      value[i] <- value[up] + step / (1 + strength / sum(w[rows[[up]]]))
    }
    nodes$prediction <- value
    nodes$loss <- sapply(nodes$node, function(i) {
      sum((w * reference_errors(case$y, value[i], criterion))[rows[[i]]])
    })
    all.equal(
      list(nodes, value[nodes$is_leaf], value[leaves_of(plain, case$fresh)]),
      list(
        tree_nodes(fit),
        tree_rules(fit)$prediction,
        suppressWarnings(predict(fit, case$fresh))
      )
    )
  })
})

test_that("overwhelming shrinkage predicts the mean", {
  fit <- cart_regressor(mpg ~ ., mtcars, shrink = 1e300)
  expect_equal(fitted(fit), rep(mean(mtcars$mpg), 32))
})

strength_of <- function(fit) {
  line <- grep("shrink = ", utils::capture.output(print(fit)), value = TRUE)
  as.numeric(sub(".*shrink = ([0-9.e+]+).*", "\\1", line))
}

test_that("cross-validation chooses the strength with the size", {
  set.seed(1)
  d <- friedman_table(200)
  d$y <- d$y + rnorm(200, sd = 3)
  grow <- function(...) cart_regressor(y ~ ., d, folds = rep(1:5, 40), ...)
  fit <- grow(shrink = "cv", prune = "min")
  fixed <- grow(shrink = strength_of(fit), prune = "min")
  expect_gt(strength_of(fit), 0)
  expect_equal(pruning_path(fit), pruning_path(fixed))
  expect_equal(fitted(fit), fitted(fixed))
  for (other in c(0, 1000)) {
    rival <- pruning_path(grow(shrink = other, prune = "min"))
    expect_lt(min(pruning_path(fit)$cv_error), min(rival$cv_error))
  }

  unpruned <- grow(shrink = "cv")
  expect_identical(
    division_of(unpruned),
    division_of(cart_regressor(y ~ ., d, prune = "none"))
  )
  held_out <- unsplit(
    lapply(1:5, function(k) {
      test <- seq(k, 200, by = 5)
      predict(
        cart_regressor(y ~ ., d[-test, ], shrink = strength_of(unpruned)),
        d[test, ]
      )
    }),
    rep(1:5, 40)
  )
  error <- signif(sqrt(mean((d$y - held_out)^2)), 3)
  expect_output(print(unpruned), paste("Cross-validated RMSE", error))
})

test_that("the chosen shrinkage does not depend on the unit of the weights", {
  fits <- lapply(c(1, 1e-6), function(unit) {
    cart_regressor(
      mpg ~ .,
      mtcars,
      weights = unit * 1:32,
      shrink = "cv",
      folds = rep(1:4, 8)
    )
  })
  expect_equal(fitted(fits[[1]]), fitted(fits[[2]]))
})

test_that("the search for a strength goes on until the error turns", {
  cv_error <- function(fit) utils::tail(pruning_path(fit)$cv_error, 1)
  for (signal in c(0, 0.4)) {
    set.seed(1)
    d <- data.frame(a = runif(5000), b = runif(5000), years = runif(5000))
    d$rate <- rpois(5000, d$years * (0.3 + signal * (d$a - 0.5) / 2)) / d$years
    grow <- function(...) {
      cart_regressor(
        rate ~ a + b,
        d,
        weights = years,
        criterion = "poisson",
        folds = rep(1:4, 1250),
        ...
      )
    }
    fit <- grow(shrink = "cv")
    flat <- pruning_path(fit)$cv_error[1]
    expect_gt(strength_of(fit), 1000 * mean(d$years) * 1.5)
    expect_lte(cv_error(fit), flat * (1 + 1e-9))
    for (other in strength_of(fit) * c(0.2, 5)) {
      rival <- grow(shrink = other, prune = "min")
      expect_lte(cv_error(fit), cv_error(rival) * (1 + 1e-5))
    }
  }
})
