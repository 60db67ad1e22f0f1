set.seed(1)
d <- friedman_table(90)
d$w <- runif(90, 0.5, 2)

validated <- function(folds, ..., data = d) {
  cart_regressor(
    y ~ . - w,
    data,
    max_depth = 3,
    prune = "min",
    folds = folds,
    ...
  )
}

# Each trains on all before its test rows, and the first 30 are never tested.
forward <- lapply(c(30, 50, 70), \(k) list(train = 1:k, test = k + 1:20))

test_that("listed folds that partition the rows equal labels", {
  label <- rep(1:3, 30)
  listed <- lapply(1:3, function(k) {
    list(train = which(label != k), test = which(label == k))
  })
  expect_for_seeds(seq_along(edit_models), function(seed) {
    set.seed(seed)
    model <- edit_models[[seed]]
    d <- edit_rows(model, edit_kinds(), 90)
    fits <- lapply(list(label, listed), function(folds) {
      fit <- edit_fit(model, d, max_depth = 3, prune = "1se", folds = folds)
      list(fit$tree, pruning_path(fit), glance(fit))
    })
    all.equal(fits[[1]], fits[[2]])
  })
})

test_that("folds may overlap, repeat rows and leave rows untested", {
  repeated <- list(
    list(train = c(1:40, 1:20), test = 41:70),
    list(train = 60:11, test = 90:61)
  )
  for (folds in list(forward, repeated)) {
    fit <- validated(folds, weights = w)
    cps <- pruning_path(fit)$cp
    between <- c(Inf, sqrt(cps[-1] * cps[-length(cps)]))
    variance <- function(d) {
      weighted.mean((d$y - weighted.mean(d$y, d$w))^2, d$w)
    }
    losses <- sapply(folds, function(fold) {
      train <- d[fold$train, ]
      tree <- cart_regressor(y ~ ., train, weights = w, max_depth = 3)
      sapply(between * variance(d) / variance(train), function(cp) {
        deviance(prune_tree(tree, cp = cp), d[fold$test, ], weights = w)
      })
    })
    mse <- rowSums(losses) / sum(d$w[unlist(lapply(folds, `[[`, "test"))])
    expect_equal(pruning_path(fit)$cv_error, mse / variance(d))
    expect_equal(glance(fit)$cv.rmse, sqrt(min(mse)))
    expect_identical(nobs(fit), 90L)
    band <- predict(through_json(fit), d, interval = "prediction", level = 0.8)
    expect_true(all(band[, "lwr"] < band[, "upr"]))
  }
})

test_that("rows are numbered before a subset, and idle ones are left out", {
  later <- lapply(forward, lapply, function(rows) rows[rows > 10] - 10)
  wanted <- pruning_path(validated(later, data = d[-(1:10), ]))
  expect_equal(pruning_path(validated(forward, subset = 11:90)), wanted)
  gaps <- transform(d, y = replace(y, 1:10, NA))
  expect_equal(pruning_path(validated(forward, data = gaps)), wanted)
})

test_that("an rset gives its splits", {
  skip_if_not_installed("rsample")
  rolling <- rsample::rolling_origin(d, initial = 30, assess = 20, skip = 19)
  expect_identical(
    pruning_path(validated(rolling)),
    pruning_path(validated(forward))
  )
  expect_refusal(validated(rolling, data = d[-1, ]), "same data")
})

test_that("bad lists of folds are refused", {
  fold <- function(train, test) list(list(train = train, test = test))
  expect_refusal(validated(list()), "empty")
  expect_refusal(validated(list(1:10, 11:20)), "Fold 1")
  expect_refusal(validated(fold(1:50, 51:91)), "1 to 90")
  expect_refusal(validated(fold(d$x1 < 0.5, 1)), "which")
  expect_refusal(validated(fold(1:50, 50:60)), "row 50")
  expect_refusal(validated(fold(1:50, integer())), "no `test` row")
})

test_that("scores are set against the tested rows without a tree", {
  rows <- data.frame(x = 0, y = c(0, 10, 20, 30, 40, 18, 21, 22), w = 1)
  rows$w[8] <- 3
  last <- list(train = 1:5, test = 6:8)
  grow <- function(fitter, formula, ...) {
    fitter(formula, rows, weights = w, prune = "min", folds = last, ...)
  }
  fit <- grow(cart_regressor, y ~ x, criterion = "absolute_error")
  # The tested rows lose 2 + 1 + 6 about 20, and 4 + 1 about their own 22.
  for (copy in list(fit, through_json(fit))) {
    lines <- printed_lines(copy)
    expect_match(lines, "^Held-out.* \\(-80.0% explained", all = FALSE)
    expect_match(lines, "chosen by one set of held-out rows", all = FALSE)
  }

  fit <- grow(cart_classifier, y > 19 ~ x)
  for (copy in list(fit, through_json(fit))) {
    expect_match(
      printed_lines(copy),
      "Always guessing TRUE: accuracy 70.0%, and 80.0% on the tested rows",
      all = FALSE
    )
  }
})

test_that("an rset must be made from the same rows in the same order", {
  skip_if_not_installed("rsample")
  set.seed(1)
  grouped <- cbind(d, id = rep(1:9, each = 10))
  folds <- rsample::group_vfold_cv(grouped, id)
  expect_refusal(validated(folds, data = grouped[sample(90), ]), "order")
  expect_refusal(validated(folds, data = d[sample(90), ] + 1), "other rows")
  expect_silent(validated(folds, data = transform(grouped, y = y^2, x1 = -x1)))
})
