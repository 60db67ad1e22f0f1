set.seed(1)
table <- export_classes(200)
fresh <- export_classes(150, fresh = TRUE)
fits <- export_classifiers(table)

test_that("rule code and the rules' table give predict()", {
  for (fit in fits) {
    rules <- tree_rules(fit)
    at <- match(leaves_by_code(rules, fresh), rules$leaf)
    expect_identical(rules$prediction[at], predict_unseen(fit, fresh))
    expect_identical(
      unname(as.matrix(rules[startsWith(names(rules), "prob_")]))[at, ],
      unname(predict_unseen(fit, fresh, "prob"))
    )
  }
})

test_that("a classifier comes back from JSON", {
  for (fit in fits) {
    copy <- through_json(fit)
    expect_s3_class(copy, class(fit), exact = TRUE)
    for (type in c("class", "prob")) {
      expect_identical(
        predict_unseen(copy, fresh, type),
        predict_unseen(fit, fresh, type)
      )
    }
    expect_identical(printed_lines(summary(copy)), printed_lines(summary(fit)))
    expect_identical(tree_nodes(copy), tree_nodes(fit))
    expect_identical(class_metrics(copy), class_metrics(fit))
    expect_equal(deviance(copy), deviance(fit))
    expect_equal(
      glance(prune_tree(copy, cp = 0.05)),
      glance(prune_tree(fit, cp = 0.05))
    )
  }
})

test_that("a damaged file of classes is refused", {
  path <- withr::local_tempfile(fileext = ".json")
  write_tree(cart_classifier(late ~ debt, loans, max_depth = 1), path)
  json <- jsonlite::read_json(path)
  expect_identical(json$version, 3L)
  read_with <- function(edit = NULL) {
    eval(edit)
    jsonlite::write_json(
      json,
      path,
      auto_unbox = TRUE,
      null = "null",
      digits = NA
    )
    read_tree(path)
  }
  expect_s3_class(read_with(), "cart_classifier")
  edits <- expression(
    json$classes <- NULL,
    json$class_nodes <- NULL,
    json$classes$balanced <- NULL,
    json$classes$kind <- "date",
    json$classes$labels <- list("yes", "no"),
    json$classes$levels <- list("no"),
    json$class_nodes$shares[[2]] <- list(0.5, 0.6),
    json$class_nodes$shares[[2]] <- list(1),
    json$class_nodes$totals[[2]] <- list(-1, 2),
    json$class_weights <- list(label = list("no"), weight = list(0)),
    json$class_validation <- list(folds = 2, accuracy = 2, brier = 0),
    json$settings[c("criterion", "leaf")] <- list("poisson", "constant"),
    json$version <- 1
  )
  for (edit in edits) {
    expect_error(read_with(edit), class = "cartreg_file_error")
  }
})

test_that("the broom verbs give classes and probabilities", {
  fit <- cart_classifier(late ~ debt, loans, max_depth = 1)
  expect_equal(
    as.data.frame(tidy(fit))[-2],
    data.frame(
      leaf = 2:3,
      estimate = factor(c("no", "yes")),
      n = c(6, 4),
      prob_no = c(5 / 6, 1 / 4),
      prob_yes = c(1 / 6, 3 / 4),
      events = c(1, 3),
      event_rate = c(1 / 6, 3 / 4),
      lift = c(1 / 6, 3 / 4) / 0.4
    )
  )
  expect_named(
    glance(fit),
    c(
      c("leaves", "depth", "shrink", "accuracy", "brier"),
      c("cv.accuracy", "cv.brier", "nobs")
    )
  )
  added <- augment(fit, loans)
  expect_named(
    added,
    c(names(loans), ".fitted", ".prob_no", ".prob_yes", ".leaf")
  )
  expect_identical(added$.fitted, fitted(fit))
  expect_identical(added$.prob_yes, predict(fit, loans, "prob")[, 2])
  expect_identical(augment(fit)$late, factor(loans$late))
})

test_that("a party predicts the same classes and probabilities", {
  skip_if_not_installed("partykit")
  for (fit in c(fits, list(through_json(fits$weighted)))) {
    party <- partykit::as.party(fit)
    expect_identical(
      as.character(predict_unseen(party, fresh)),
      as.character(predict_unseen(fit, fresh))
    )
    expect_equal(
      c(predict_unseen(party, fresh, type = "prob")),
      c(predict_unseen(fit, fresh, "prob"))
    )
  }
  expect_s3_class(partykit::as.party(fits$full, data = table), "constparty")
})

test_that("parsnip fits and predicts in classification mode", {
  skip_if_not_installed("parsnip")
  model <- parsnip::decision_tree("classification", tree_depth = 2) |>
    parsnip::set_engine("cartreg", criterion = "entropy")
  direct <- cart_classifier(
    Species ~ .,
    iris,
    max_depth = 2,
    criterion = "entropy"
  )
  shares <- predict(direct, iris, "prob")
  colnames(shares) <- paste0(".pred_", colnames(shares))
  both <- list(
    parsnip::fit(model, Species ~ ., iris),
    parsnip::fit_xy(model, iris[1:4], iris$Species)
  )
  for (fit in both) {
    expect_identical(fit$fit$settings, direct$settings)
    expect_identical(predict(fit, iris)$.pred_class, predict(direct, iris))
    expect_identical(as.matrix(predict(fit, iris, type = "prob")), shares)
  }
})

test_that("tune_grid() scores classifiers as fitting them by hand does", {
  skip_if_not_installed("tune")
  set.seed(1)
  folds <- rsample::vfold_cv(iris[c(1, 2, 5)], 2)
  model <- parsnip::decision_tree("classification", tree_depth = 3) |>
    parsnip::set_engine(
      "cartreg",
      criterion = tune::tune(),
      class_weights = "balanced"
    )
  scores <- tune::collect_metrics(tune::tune_grid(
    workflows::workflow(Species ~ ., model),
    folds,
    grid = data.frame(criterion = c("gini", "entropy")),
    metrics = yardstick::metric_set(yardstick::accuracy, yardstick::roc_auc)
  ))
  for (criterion in c("gini", "entropy")) {
    by_hand <- function(split) {
      fit <- cart_classifier(
        Species ~ .,
        rsample::analysis(split),
        max_depth = 3,
        criterion = criterion,
        class_weights = "balanced"
      )
      unlist(class_metrics(fit, rsample::assessment(split))[c(1, 5)])
    }
    expect_equal(
      scores$mean[scores$criterion == criterion],
      unname(rowMeans(vapply(folds$splits, by_hand, double(2))))
    )
  }
})
