test_that("the metrics are those worked by hand", {
  fit <- cart_classifier(late ~ debt, loans, max_depth = 1)
  expected <- data.frame(
    accuracy = 8 / 10,
    balanced_accuracy = (5 / 6 + 3 / 4) / 2,
    brier = (5 / 36 + 25 / 36 + 3 / 16 + 9 / 16) / 10,
    log_loss = -(5 * log(5 / 6) + log(1 / 6) + 3 * log(3 / 4) + log(1 / 4)) /
      10,
    auc = (3 * 5 + (3 * 1 + 1 * 5) / 2) / 24,
    sensitivity = 3 / 4,
    specificity = 5 / 6,
    precision = 3 / 4,
    f1 = 3 / 4,
    ks = 3 / 4 - 1 / 6,
    mean_cost = NA_real_
  )
  shares <- predict(fit, loans, "prob")
  expect_equal(class_metrics(fit), expected)
  expect_equal(class_metrics(fit, loans), expected)
  expect_equal(class_metrics(fit, loans[1], truth = loans$late), expected)
  for (estimate in list(
    shares,
    shares[, 2:1],
    shares[, 2],
    data.frame(shares)
  )) {
    expect_equal(class_metrics(loans$late, estimate), expected)
  }
  expect_equal(class_metrics(loans$late == "yes", shares[, 2]), expected)
  expected[c("brier", "log_loss", "auc", "ks")] <- NA_real_
  expect_equal(class_metrics(loans$late, fitted(fit)), expected)
})

test_that("the confusion matrix is the table of actual by predicted", {
  fit <- cart_classifier(Species ~ ., iris, max_depth = 1)
  expected <- table(actual = iris$Species, predicted = fitted(fit))
  expect_equal(confusion_matrix(fit), expected)
  expect_equal(confusion_matrix(fit, iris), expected)
  expect_equal(confusion_matrix(iris$Species, fitted(fit)), expected)
  expect_equal(confusion_matrix(fit, weights = rep(2, 150)), 2 * expected)
  expect_equal(
    c(confusion_matrix(c(1, 1, NA), c(0, 1, 1))["1", ]),
    c(`0` = 1, `1` = 1)
  )
})

test_that("the metrics are yardstick's", {
  skip_if_not_installed("yardstick", "1.2.0")
  # Some versions take the exponential of these weights, so rows are repeated.
  brier <- function(y, shares, w) {
    rows <- rep(seq_along(y), w %||% 1)
    yardstick::brier_class_vec(y[rows], take_rows(shares, rows))
  }
  expect_for_seeds(1:12, function(seed) {
    classes <- c(2, 3, 6)[seed %% 3 + 1]
    case <- class_case(seed, classes, 150:160, kinds = "continuous")
    odd <- seq_along(case$y) %% 2 == 1
    rows <- !odd & !is.na(case$y)
    fit <- cart_classifier(
      case$x[odd, , drop = FALSE],
      case$y[odd],
      max_depth = 4
    )
    test <- case$x[rows, , drop = FALSE]
    y <- case$y[rows]
    w <- if (seed > 6) sample(4, length(y), TRUE)
    class <- predict(fit, test)
    shares <- predict(fit, test, "prob")[, if (classes == 2) 1 else TRUE]
    expected <- c(
      yardstick::accuracy_vec(y, class, case_weights = w),
      yardstick::bal_accuracy_vec(y, class, case_weights = w),
      brier(y, shares, w),
      yardstick::mn_log_loss_vec(y, shares, case_weights = w),
      # With weights, yardstick has no mean over pairs.
      if (classes == 2 || is.null(w)) {
        yardstick::roc_auc_vec(y, shares, case_weights = w)
      }
    )
    found <- unlist(class_metrics(fit, test, y, w), use.names = FALSE)
    all.equal(found[seq_along(expected)], expected)
  })
})

test_that("the metrics of a decision are yardstick's", {
  skip_if_not_installed("yardstick", "1.2.0")
  expect_for_seeds(1:18, function(seed) {
    count <- c(2, 2, 4)[seed %% 3 + 1]
    set.seed(seed)
    d <- data.frame(x = runif(300), z = runif(300))
    d$y <- cut(d$x^2 + runif(300), count, letters[seq_len(count)])
    costs <- stats::setNames(sample(9, count), levels(d$y))
    event <- if (count == 2) sample(levels(d$y), 1)
    fit <- cart_classifier(y ~ ., d[1:150, ], max_depth = 1 + seed %% 4)
    fit <- set_decision(fit, event = event, costs = costs)
    test <- d[151:300, ]
    y <- test$y
    w <- if (seed > 9) sample(4, 150, TRUE)
    class <- predict(fit, test)
    shares <- predict(fit, test, "prob")
    level <- if (identical(event, "b")) "second" else "first"
    peer <- function(name) {
      metric <- getExportedValue("yardstick", paste0(name, "_vec"))
      suppressWarnings(metric(y, class, case_weights = w, event_level = level))
    }
    ks <- NA
    if (count == 2) {
      curve <- yardstick::roc_curve(
        data.frame(y, p = shares[, event], w = w %||% 1),
        y,
        p,
        event_level = level,
        case_weights = w
      )
      ks <- max(abs(curve$sensitivity + curve$specificity - 1))
    }
    expected <- c(
      vapply(c("accuracy", "sens", "spec", "precision", "f_meas"), peer, 0),
      ks,
      weighted.mean(costs[y] * (class != y), w %||% rep(1, 150))
    )
    found <- class_metrics(fit, test, weights = w)
    on_vectors <- class_metrics(y, shares, w, event = event, costs = costs)
    all.equal(
      list(unlist(found[c(1, 6:11)], use.names = FALSE), found),
      list(unname(expected), on_vectors)
    )
  })
})

test_that("vectors take an event, costs and a threshold", {
  y <- factor(c("bad", "bad", "good", "good", "good"))
  bad <- c(0.9, 0.3, 0.4, 0.1, 0.1)
  rates <- function(...) unname(unlist(class_metrics(y, ...)[6:8]))
  expect_equal(rates(1 - bad), c(1 / 2, 1, 1))
  expect_equal(rates(bad, event = "bad"), c(1 / 2, 1, 1))
  expect_equal(rates(1 - bad, event = "good"), c(1, 1 / 2, 3 / 4))
  expect_equal(rates(bad, event = "bad", threshold = 0.2), c(1, 2 / 3, 2 / 3))
  expect_identical(rates(1 - bad, threshold = 0.95), c(0, 1, NA))
  expect_equal(
    class_metrics(y, 1 - bad)$ks,
    suppressWarnings(ks.test(bad[1:2], bad[3:5])$statistic[[1]])
  )

  costs <- rbind(bad = c(good = 4, bad = 0.5), good = c(0, 1))
  expect_equal(class_metrics(y, 1 - bad, costs = costs)$mean_cost, 2 / 5)
  expect_equal(class_metrics(y, rev(y), costs = costs)$mean_cost, 10 / 5)
  expect_error(class_metrics(y, bad, event = "Bad"), "classes are")
  expect_error(class_metrics(y, y, costs = c(bad = -1)), "negative")
  expect_error(class_metrics(y, y, threshold = 0.2), "needs probabilities")
  expect_error(class_metrics(1:3, 1:3, event = 1), "for two classes")
})

test_that("priors and costs do not move the deviance", {
  fit <- cart_classifier(late ~ debt, loans, max_depth = 1)
  moved <- set_decision(fit, priors = c(yes = 0.1, no = 0.9))
  expect_equal(deviance(moved, loans), deviance(fit))
})

test_that("a weight counts as so many rows", {
  fit <- cart_classifier(Species ~ Sepal.Length, iris, max_depth = 3)
  weighted <- transform(iris, w = rep_len(0:3, 150))
  repeated <- iris[rep(1:150, weighted$w), ]
  expected <- class_metrics(fit, repeated)
  expect_equal(class_metrics(fit, weighted, weights = w), expected)
  shares <- predict(fit, iris, "prob")
  expect_equal(class_metrics(iris$Species, shares, weighted$w), expected)

  fit <- cart_classifier(Species ~ ., weighted, weights = w, max_depth = 2)
  expect_equal(class_metrics(fit), class_metrics(fit, weighted, weights = w))
  expect_equal(class_metrics(fit, weighted), class_metrics(fit))
  expect_equal(
    class_metrics(fit, iris),
    class_metrics(iris$Species, predict(fit, iris, "prob"))
  )
})

test_that("missing values are skipped or give NA, as stated", {
  fit <- cart_classifier(late ~ debt, loans, max_depth = 1)
  gappy <- rbind(loans, data.frame(debt = 1, late = NA))
  expect_identical(class_metrics(fit, gappy), class_metrics(fit))
  shares <- predict(fit, gappy, "prob")
  expect_true(all(is.na(class_metrics(gappy$late, shares))))
  expect_equal(
    class_metrics(gappy$late, shares, na.rm = TRUE),
    class_metrics(fit)
  )
  expect_equal(
    class_metrics(0:2 > 0, c(0.1, NA, 0.8), na.rm = TRUE)$brier,
    0.025
  )
})

test_that("a class that the tree never saw is wrong, with a warning", {
  fit <- cart_classifier(late ~ debt, loans, max_depth = 1)
  new <- data.frame(debt = c(1, 9), late = c("no", "maybe"))
  scores <- expect_one_warning(class_metrics(fit, new), "maybe")
  expect_equal(scores$accuracy, 0.5)
  expect_equal(scores$brier, (2 / 36 + 1 + 1 / 16 + 9 / 16) / 4)
})

test_that("named arguments may come in any order", {
  fit <- cart_classifier(late ~ debt, loans, max_depth = 1)
  shares <- as.data.frame(predict(fit, loans, "prob"))
  scores <- list(
    class_metrics(newdata = loans, fit),
    class_metrics(truth = loans$late, fit, loans[1]),
    class_metrics(truth = loans$late, shares),
    class_metrics(estimate = shares, loans$late),
    class_metrics(estimate = shares, truth = loans$late)
  )
  expect_equal(vapply(scores, `[[`, 0, "brier"), rep((5 / 6 + 3 / 4) / 10, 5))
})

test_that("bad arguments are refused", {
  y <- c("a", "b", "c")
  expect_refusal(class_metrics())
  expect_refusal(class_metrics(y))
  expect_refusal(class_metrics(loans))
  expect_refusal(class_metrics(loans, truth = late, estimate = debt), "Write")
  expect_refusal(class_metrics(c(0, 0), c(0.1, 0.2)), "both as levels")
  expect_refusal(class_metrics(cart_regressor(1:3, 3:1)), "regression_metrics")
  expect_refusal(class_metrics(y, y[-1]), "one for each")
  expect_refusal(class_metrics(y, toupper(y)), "alike")
  expect_refusal(class_metrics(y, c(0.1, 0.2, 0.3)), "two classes")
  expect_refusal(class_metrics(y[1:2], c(-1.5, 2)), "probabilities")
  expect_refusal(class_metrics(y, matrix(0.5, 3, 2)), "named")
  expect_refusal(confusion_matrix(y, y, weights = c(0, 0, 0)), "nothing")
  fit <- cart_classifier(late ~ debt, loans, prune = "none")
  expect_refusal(class_metrics(fit, loans[1]), "lacks the response")
})

test_that("probabilities without names are not matched to text by guessing", {
  y <- c("no", "no", "Yes", "no", "Yes", "Yes")
  model <- glm(factor(y) ~ seq_along(y), binomial)
  # Of the 9 pairs of a row of each class, one is out of order.
  expect_equal(class_metrics(factor(y), fitted(model))$auc, 8 / 9)
  if (levels(factor(y))[1] == "Yes") {
    expect_equal(class_metrics(y, fitted(model))$auc, 8 / 9)
  } else {
    expect_error(
      class_metrics(y, fitted(model)),
      class = "cartreg_classes_error"
    )
  }
})

test_that("series with different times are not paired", {
  truth <- ts(c(0, 1, 1, 0), start = 2000)
  estimate <- ts(c(0, 1, 1, 1), start = 2001)
  expect_error(class_metrics(truth, estimate), class = "cartreg_times_error")
  expect_error(rmse(truth, estimate), class = "cartreg_times_error")
})
