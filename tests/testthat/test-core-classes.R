for (buckets in c(0L, 3L)) {
  path <- if (buckets == 0L) "when sorting" else "by buckets"

  test_that(paste("every split is the best there is,", path), {
    withr::local_options(cartreg.buckets = buckets)
    for (classes in c(2, 5, 12)) {
      expect_for_seeds(1:12 + 100 * classes + 20 * buckets, function(seed) {
        criterion <- c("gini", "entropy")[seed %% 2 + 1]
        is_best_tree(class_case(seed, classes), criterion, max_depth = 3)
      })
    }
  })

  test_that(paste("so it is in full trees and with a least leaf,", path), {
    withr::local_options(cartreg.buckets = buckets)
    numbers <- c("continuous", "tied", "infinite", "ordered")
    expect_for_seeds(1:10, function(seed) {
      criterion <- c("gini", "entropy")[seed %% 2 + 1]
      case <- class_case(seed, 3, 10:25, kinds = numbers)
      is_best_tree(case, criterion, least_rows = seed %% 3 + 1)
    })
  })

  test_that(paste("12 levels get their best set,", path), {
    withr::local_options(cartreg.buckets = buckets)
    expect_for_seeds(c(2, 5, 12), function(classes) {
      set.seed(classes + buckets)
      case <- list(
        x = data.frame(g = sample(rep_len(letters[1:12], 90))),
        y = factor(sample(rep_len(seq_len(classes), 90))),
        weights = runif(90)
      )
      is_best_tree(case, if (buckets == 0L) "gini" else "entropy", 1)
    })
  })
}

test_that("more levels are cut along their first principal component", {
  # With more classes, the first two components often explain nearly as much.
  expect_for_seeds(1:30, function(seed) {
    set.seed(seed)
    g <- sample(rep_len(letters[1:20], 600))
    y <- factor(sample(c(4, 8, 20)[seed %% 3 + 1], 600, TRUE))
    counts <- unclass(table(g, y))
    shares <- counts / rowSums(counts)
    spread <- cov.wt(shares, rowSums(counts) / 600)$cov
    score <- drop(shares %*% eigen(spread)$vectors[, 1])
    ranked <- data.frame(rank = rank(score, ties.method = "first")[g])
    all.equal(
      deviance(cart_classifier(g, y, max_depth = 1)),
      least_impurity(ranked, y, rep(1, 600), "gini")
    )
  })
})

test_that("large hard tables give one tree by either path", {
  for (kind in c("ties", "skewed_weights", "gaps", "many_levels")) {
    d <- hard_table(kind, 6000)
    for (classes in c(2, 5, 12)) {
      y <- cut(rank(d$y, "keep"), classes)
      criterion <- if (classes == 5) "entropy" else "gini"
      grow <- function(buckets) {
        withr::local_options(cartreg.buckets = buckets)
        arguments <- list(criterion = criterion, max_depth = 4)
        case <- list(x = d$x, y = y, weights = d$weights)
        tree_nodes(fit_case(case, arguments, fit = cart_classifier))
      }
      expect_equal(grow(255L), grow(0L), info = paste(kind, classes))
    }
  }
})

test_that("two classes by Gini are a regression on 0 and 1", {
  d <- hard_table("gaps", 500)
  y <- d$y > 2
  settings <- list(
    list(max_leaves = 12),
    list(cp = 0.01, shrink = 20),
    list(monotone = c(a = -1, c = 1), max_depth = 4),
    list(weights = rep(1:4, 125), min_weight_leaf = 100),
    list(prune = "1se", shrink = "cv", folds = rep(1:5, 100))
  )
  for (arguments in settings) {
    classifier <- do.call(cart_classifier, c(list(d$x, y), arguments))
    regressor <- do.call(cart_regressor, c(list(d$x, y), arguments))
    expect_equal(predict(classifier, d$x, "prob")[, 2], predict(regressor, d$x))
    expect_equal(deviance(classifier), 2 * deviance(regressor))
    expect_equal(
      variable_importance(classifier),
      variable_importance(regressor)
    )
    expect_equal(glance(classifier)$cv.brier, glance(regressor)$cv.rmse^2)
  }
})

test_that("shrinkage divides each step in the shares", {
  fit <- cart_classifier(Species ~ ., iris, max_depth = 2, shrink = 50)
  root <- rep(1 / 3, 3)
  right <- c(0, 1, 1) / 2
  leaf <- c(0, 1, 45) / 46
  expect_equal(
    unname(predict(fit, iris[150, ], "prob")[1, ]),
    root + (right - root) / (1 + 50 / 150) + (leaf - right) / (1 + 50 / 100)
  )
})

test_that("each tree on the path has the least impurity for its size", {
  for (criterion in c("gini", "entropy")) {
    case <- class_case(7, 4, 80:81, kinds = "continuous")
    fit <- fit_case(
      case,
      criterion = criterion,
      prune = "none",
      fit = cart_classifier
    )
    path <- pruning_path(fit)
    expect_equal(path$loss, least_losses(tree_nodes(fit))[path$leaves])
  }
})

test_that("cross-validation gives the scores of an explicit loop", {
  folds <- rep_len(1:3, 150)
  onehot <- diag(3)[iris$Species, ]
  for (criterion in c("gini", "entropy")) {
    grow <- function(rows, prune = "none", ...) {
      cart_classifier(
        Species ~ .,
        iris[rows, 3:5],
        criterion = criterion,
        prune = prune,
        ...
      )
    }
    fit <- grow(1:150, prune = "min", folds = folds)
    path <- pruning_path(fit)
    between <- c(Inf, sqrt(path$cp[-1] * path$cp[-nrow(path)]))
    root <- function(rows) tree_nodes(grow(rows))$loss[1] / length(rows)
    held_out <- lapply(between, function(cp) {
      shares <- onehot
      for (rows in split(1:150, folds)) {
        train <- setdiff(1:150, rows)
        pruned <- prune_tree(grow(train), cp = cp * root(1:150) / root(train))
        shares[rows, ] <- predict(pruned, iris[rows, ], "prob")
      }
      shares
    })
    errors <- vapply(held_out, function(p) sum((p - onehot)^2), 0)
    expect_equal(path$cv_error, errors / 100)
    best <- which.min(errors)
    expect_identical(count_leaves(fit), path$leaves[best])
    expect_equal(glance(fit)$cv.brier, errors[best] / 300)
    expect_equal(
      glance(fit)$cv.accuracy,
      mean(max.col(held_out[[best]], "first") == as.integer(iris$Species))
    )
  }
})

test_that("the probabilities are scikit-learn's", {
  skip_if_not_installed("MASS")
  sets <- public_classes()
  path <- test_path("fixtures", "sklearn-classes.csv")
  stored <- read.csv(path, comment.char = "#")
  cases <- split(stored, stored[1:5], drop = TRUE)
  expect_gt(length(cases), 24)
  for (name in names(cases)) {
    leaves <- cases[[name]]
    data <- sets[[leaves$data[1]]]
    data$y <- as.character(data$y)
    fit <- cart_classifier(
      y ~ .,
      data,
      criterion = leaves$criterion[1],
      max_depth = leaves$max_depth[1],
      min_samples_leaf = leaves$min_samples_leaf[1],
      class_weights = if (leaves$balanced[1]) "balanced"
    )
    leaf <- predict(fit, type = "leaf")
    expect_identical(which(!duplicated(leaf)), leaves$row, info = name)
    expect_identical(tabulate(leaf)[leaf[leaves$row]], leaves$n, info = name)
    expect_equal(
      c(t(predict(fit, data[leaves$row, ], "prob"))),
      scan(text = leaves$shares, quiet = TRUE),
      info = name
    )
  }
})

test_that("the probabilities are rpart's", {
  skip_if_not_installed("MASS")
  skip_if_not_installed("rpart")
  sets <- public_classes()
  sets$cars <- with(
    MASS::Cars93,
    data.frame(Type, DriveTrain, Price, y = AirBags)
  )
  rules <- c(gini = "gini", entropy = "information")
  for (name in names(sets)) {
    for (criterion in names(rules)) {
      data <- sets[[name]]
      peer <- rpart::rpart(
        y ~ .,
        data,
        method = "class",
        parms = list(split = rules[[criterion]]),
        control = list(
          cp = -1,
          maxdepth = 3,
          minsplit = 20,
          minbucket = 1,
          maxsurrogate = 0,
          xval = 0
        )
      )
      fit <- cart_classifier(
        y ~ .,
        data,
        criterion = criterion,
        max_depth = 3,
        min_samples_split = 20
      )
      expect_equal(
        unname(predict(fit, data, "prob")),
        unname(predict(peer, data)),
        info = paste(name, criterion)
      )
    }
  }
})

test_that("a device grows the processor's tree", {
  local_device()
  same <- function(...) expect_same_on_device(..., fitter = cart_classifier)
  for (kind in c("skewed_weights", "gaps", "many_levels")) {
    d <- hard_table(kind, 12000)
    classes <- function(count) cut(rank(d$y, "keep"), count)
    same(d$x, classes(2), weights = d$weights, max_depth = 4)
    same(
      d$x,
      classes(5),
      weights = d$weights,
      criterion = "entropy",
      max_leaves = 9
    )
  }
  y <- classes(12)
  same(d$x, y, class_weights = "balanced", max_depth = 3)
  same(d$x[1:5], y, prune = "min", shrink = 500, folds = 3, max_depth = 3)
})
