variants <- list(
  "squared error" = list(criterion = "squared_error"),
  "absolute error" = list(criterion = "absolute_error"),
  "Poisson deviance" = list(criterion = "poisson"),
  "shrinkage" = list(criterion = "squared_error", shrink = 7),
  "monotone fits" = list(criterion = "squared_error", monotone = c(x1 = 1)),
  "max_leaves" = list(criterion = "squared_error", max_leaves = 6),
  "linear leaves" = list(
    criterion = "squared_error",
    leaf = "linear",
    shrink = 3
  )
)

for (name in names(variants)) {
  test_that(paste("cross-validation equals a loop over folds for", name), {
    expect_for_seeds(1:4, function(seed) {
      set.seed(seed)
      x <- random_predictors(
        c("continuous", "factor", "tied"),
        50,
        c(0, 0.1, 0.1)
      )
      y <- 4 * (x$x1 > 0) + 2 * x$x2 %in% c("a", "d") + rexp(50)
      w <- if (seed %% 2 == 0) runif(50, 0.2, 3) else rep(1, 50)
      folds <- sample(c("a", "b", "c"), 50, replace = TRUE)
      settings <- c(variants[[name]], max_depth = 4)
      fits <- lapply(c("min", "1se"), function(prune) {
        case <- list(x = x, y = y, weights = w)
        fit_case(case, settings, list(prune = prune, folds = folds))
      })
      path <- pruning_path(fits[[1]])
      loop <- do.call(
        looped_validation,
        c(list(x, y, w, folds, path$cp), settings)
      )
      best <- which.min(signif(loop$cv_error, 11))
      near <- which(loop$cv_error <= loop$cv_error[best] + loop$cv_se[best])[1]
      error <- sqrt(weighted.mean((y - loop$held_out[, near])^2, w))
      all.equal(
        list(
          loop$cv_error,
          loop$cv_se,
          path$leaves[c(best, near)],
          error
        ),
        list(
          path$cv_error,
          path$cv_se,
          sapply(fits, count_leaves),
          glance(fits[[2]])$cv.rmse
        )
      )
    })
  })
}

test_that("cross-validated error follows rpart's convention", {
  skip_if_not_installed("rpart")
  set.seed(1)
  d <- friedman_table(300)
  folds <- rep_len(1:5, 300)
  peer <- rpart::rpart(
    y ~ .,
    d,
    cp = 0,
    xval = folds,
    maxdepth = 2,
    maxsurrogate = 0
  )
  fit <- cart_regressor(
    y ~ .,
    d,
    prune = "min",
    folds = folds,
    max_depth = 2,
    digits = 15,
    min_samples_split = 20,
    min_samples_leaf = 7
  )
  expect_equal(
    unname(as.matrix(pruning_path(fit)[c("rel_error", "cv_error", "cv_se")])),
    unname(peer$cptable[, c("rel error", "xerror", "xstd")])
  )
})

test_that("set.seed() repeats a fit, for any number of threads", {
  path_for <- function(seed, threads) {
    set.seed(seed)
    pruning_path(cart_regressor(
      Ozone ~ .,
      airquality,
      prune = "1se",
      threads = threads
    ))
  }
  expect_identical(path_for(1, 1), path_for(1, 2))
  expect_false(identical(path_for(1, 1), path_for(2, 1)))
})

test_that("fewer rows than folds means leave-one-out", {
  y <- c(1, 2, 4, 8, 16, 32)
  path <- pruning_path(cart_regressor(1:6, y, prune = "min"))
  expect_equal(
    path,
    pruning_path(cart_regressor(1:6, y, prune = "min", folds = 6:1))
  )
  # Leaving a row out of a mean stretches its residual by n / (n - 1).
  expect_equal(path$cv_error[1], (6 / 5)^2)
})

test_that("rows that are not in use take no part in cross-validation", {
  d <- cbind(airquality, w = rep_len(c(1, 1, 0), 153))
  paths <- lapply(list(d, subset(d, w > 0 & !is.na(Ozone))), function(d) {
    set.seed(1)
    pruning_path(cart_regressor(Ozone ~ ., d, weights = w, prune = "min"))
  })
  expect_equal(paths[[1]], paths[[2]])
})

test_that("cross-validation chooses among the trees that cp leaves", {
  fit <- cart_regressor(
    Ozone ~ .,
    airquality,
    cp = 0.05,
    prune = "min",
    folds = Month
  )
  plain <- cart_regressor(Ozone ~ . - Month, airquality, cp = 0.05)
  expect_identical(pruning_path(fit)[1:3], pruning_path(plain)[1:3])
})

test_that("the choice does not depend on the response's units", {
  path_for <- function(y) {
    fit <- cart_regressor(mtcars[-1], y, prune = "1se", folds = rep(1:4, 8))
    pruning_path(fit)[c("cp", "leaves", "rel_error", "cv_error", "cv_se")]
  }
  for (scale in c(1e-200, 1e200)) {
    expect_equal(path_for(mtcars$mpg * scale), path_for(mtcars$mpg))
  }
})

test_that("degenerate data can be cross-validated", {
  set.seed(1)
  for (y in list(5, c(5, 5, 5), c(1, 2), c(0, 0, 0, 3))) {
    for (criterion in c("squared_error", "absolute_error", "poisson")) {
      fit <- suppressWarnings(
        classes = "cartreg_folds_warning",
        cart_regressor(
          seq_along(y),
          y,
          prune = "1se",
          shrink = "cv",
          criterion = criterion
        )
      )
      expect_true(all(is.finite(fitted(fit))))
      expect_false(anyNA(pruning_path(fit)))
      expect_output(print(summary(fit)), "Regression tree")
    }
  }
})

test_that("fold labels of any type group the rows", {
  block <- rep(1:4, 8)
  path_for <- function(folds) {
    pruning_path(cart_regressor(mpg ~ wt, mtcars, prune = "min", folds = folds))
  }
  for (labels in list(
    letters[block],
    factor(block, 0:9),
    .Date(block),
    1e15 + block
  )) {
    expect_equal(path_for(labels), path_for(block))
  }
})

test_that("bad folds are refused", {
  with_folds <- function(folds) {
    cart_regressor(1:4, 1:4, prune = "min", folds = folds)
  }
  expect_refusal(with_folds(1), "`folds`")
  expect_refusal(with_folds(2.5), "`folds`")
  expect_refusal(with_folds(1:3), "4 rows")
  expect_refusal(with_folds(c(1, 2, NA, 1)), "row 3")
  expect_refusal(with_folds(rep("a", 4)), "one label")
  expect_error(cart_regressor(1:4, 1:4, folds = -1), class = "cartreg_error")
})

test_that("each fold gets its share of every class", {
  # Only then does every fold's root have the shares of the whole.
  set.seed(1)
  y <- sample(rep(1:3, c(10, 20, 70)))
  for (prune in c("auto", "min")) {
    fit <- cart_classifier(runif(100), y, prune = prune, max_depth = 0)
    expect_equal(pruning_path(fit)$cv_error, 1)
  }
})

test_that("a group of equal rows counts as one in the standard error", {
  set.seed(1)
  one <- data.frame(id = 1:20, x = runif(20), y = rnorm(20))
  fit <- function(d, ...) cart_regressor(y ~ x, d, folds = id, ...)
  many <- one[rep(1:20, each = 100), ]
  expect_equal(
    pruning_path(fit(many, prune = "min"))[c("cv_error", "cv_se")],
    pruning_path(fit(one, prune = "min"))[c("cv_error", "cv_se")]
  )
  expect_identical(
    count_leaves(fit(many)),
    count_leaves(fit(one, prune = "auto", min_samples_leaf = 1))
  )
})

test_that("a huge gap in the response leaves the small errors their digits", {
  set.seed(1)
  d <- data.frame(g = rep(0:1, 100), x = runif(200), noise = rnorm(200))
  errors <- function(gap) {
    fit <- cart_regressor(
      gap * g + 3 * x + noise ~ g + x,
      d,
      prune = "min",
      folds = rep(1:5, each = 40),
      max_depth = 3
    )
    path <- pruning_path(fit)
    path[-(1:2), c("cv_error", "cv_se")] * path$loss[1]
  }
  expect_equal(errors(1e6), errors(100), tolerance = 1e-6)
})

test_that("a root of balanced classes scores alike in training and held out", {
  set.seed(1)
  x <- runif(333)
  for (folds in list(10, sample(4, 333, replace = TRUE))) {
    fit <- cart_classifier(
      x,
      1:333 <= 33,
      class_weights = "balanced",
      prune = "auto",
      max_depth = 0,
      folds = folds
    )
    expect_equal(glance(fit)$accuracy, 300 / 333)
    expect_equal(glance(fit)$cv.accuracy, 300 / 333)
  }
})

test_that("many folds, whose trees are regrown, choose the same strength", {
  set.seed(1)
  x <- data.frame(a = runif(30))
  y <- x$a + rnorm(30, sd = 0.3)
  grow <- function(shrink) {
    cart_regressor(x, y, prune = "min", shrink = shrink, folds = 30)
  }
  chosen <- grow("cv")
  grid <- c(0, 1, 2, 5, 10, 20, 50, 100)
  errors <- sapply(grid, function(shrink) glance(grow(shrink))$cv.rmse)
  expect_equal(glance(chosen)$cv.rmse, min(errors))
})

test_that("cases are dealt in turn, by stratum and then by the shuffle", {
  prime <- 67108859
  x <- ((1:400 * 1299709) %% prime)^2
  expect_identical(
    fixed_uniforms(400),
    ((((x + 15485863) %% prime)^2) %% prime + 0.5) / prime
  )
  expect_for_seeds(1:20, function(seed) {
    set.seed(seed)
    y <- sort(round(rnorm(400) * seed^2))
    shuffle <- round(runif(400), 2)
    block <- sample(c(1L, 7L), 1)
    fold <- integer(400)
    fold[order((match(y, y) - 1) %/% block, shuffle)] <- rep_len(1:7, 400)
    all.equal(core_deal(y, shuffle, 7L, block), fold)
  })
})
