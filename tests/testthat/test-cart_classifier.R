test_that("a small tree is the one worked by hand", {
  fit <- cart_classifier(late ~ debt, loans, max_depth = 1)
  expect_s3_class(fit, c("cart_classifier", "cart_tree"), exact = TRUE)
  nodes <- tree_nodes(fit)
  expect_identical(nodes$threshold[1], 6.5)
  expect_equal(nodes$loss, c(4.8, 6 * 10 / 36, 4 * 6 / 16))
  expect_identical(nodes$prediction, factor(c("no", "no", "yes")))
  expect_equal(nodes$prob_yes, c(4 / 10, 1 / 6, 3 / 4))

  new <- data.frame(debt = c(9, 2, NA))
  expect_identical(predict(fit, new), factor(c("yes", "no", "no")))
  expect_equal(
    predict(fit, new, type = "prob"),
    cbind(no = c(1 / 4, 5 / 6, 5 / 6), yes = c(3 / 4, 1 / 6, 1 / 6))
  )
  expect_identical(predict(fit, new, type = "leaf"), c(3L, 2L, 2L))
  expect_identical(predict(fit, new, type = "rule")[1], "debt > 6.5")
  expect_identical(dim(predict(fit, new[0, , drop = FALSE], "prob")), c(0L, 2L))
  expect_identical(fitted(fit), predict(fit, loans))
})

test_that("every form of call gives the same tree, without random numbers", {
  set.seed(1)
  seed <- .Random.seed
  expected <- tree_nodes(cart_classifier(Species ~ ., iris, prune = "none"))
  expect_identical(.Random.seed, seed)
  expect_identical(
    tree_nodes(iris |> cart_classifier(Species ~ ., prune = "none")),
    expected
  )
  expect_identical(
    tree_nodes(cart_classifier(iris[1:4], iris[5], prune = "none")),
    expected
  )
  expect_identical(
    tree_nodes(cart_classifier(
      Species ~ .,
      iris,
      subset = Sepal.Width > 3,
      prune = "none"
    )),
    tree_nodes(cart_classifier(
      Species ~ .,
      iris[iris$Sepal.Width > 3, ],
      prune = "none"
    ))
  )
})

test_that("the header and rules say what a classifier does", {
  fit <- cart_classifier(Species ~ ., iris, max_depth = 2)
  expect_match(
    printed_lines(fit),
    "then Species = virginica +[(]98%, n = 46[)]",
    all = FALSE
  )
  validated <- update(fit, prune = "1se", folds = rep(1:5, 30))
  expect_text_snapshot(printed_lines(validated))
  expect_text_snapshot(printed_lines(summary(validated)))
  expect_text_snapshot(printed_lines(cart_classifier(
    am ~ wt + hp,
    mtcars,
    class_weights = c(`1` = 2),
    criterion = "entropy",
    monotone = c(wt = -1),
    max_depth = 2
  )))
})

test_that("a share is 100% only if it is", {
  shares <- c(0, 0.001, 0.5, 0.999, 1)
  expect_identical(percent_text(shares), c("0%", "<1%", "50%", ">99%", "100%"))
  expect_identical(percent_text(0.99999, 1), ">99.9%")
})

test_that("drawn folds share out every class", {
  set.seed(1)
  # Only then does every fold's root have the shares of the whole.
  fit <- cart_classifier(1:150, iris$Species, prune = "min", max_depth = 0)
  expect_equal(glance(fit)$cv.brier, 1 / 3)
})

test_that("tables, pruning and refitting hold classes", {
  fit <- cart_classifier(late ~ debt, loans, prune = "none")
  small <- cart_classifier(late ~ debt, loans, max_depth = 1)
  expect_identical(tree_rules(update(fit, max_depth = 1)), tree_rules(small))
  pruned <- prune_tree(fit, leaves = 2)
  expect_identical(tree_rules(pruned), tree_rules(small))
  expect_identical(glance(pruned), glance(small))
  expect_identical(fitted(pruned), fitted(small))
  expect_equal(
    tree_list(small)$right,
    list(
      condition = "debt > 6.5",
      n = 4,
      prediction = "yes",
      prob_no = 0.25,
      prob_yes = 0.75,
      events = 3,
      event_rate = 0.75,
      lift = 0.75 / 0.4
    )
  )
})

test_that("the loss on new rows is that of their probabilities", {
  odd <- seq(1, 150, by = 2)
  test <- transform(iris[-odd, ], w = rep_len(1:3, 75))
  onehot <- diag(3)[test$Species, ]
  by_class <- c(1, 1, 2)[test$Species]
  fit <- cart_classifier(
    Species ~ .,
    iris[odd, ],
    shrink = 5,
    class_weights = c(virginica = 2)
  )
  loss <- function(fit) {
    sum(test$w * by_class * (predict(fit, test, "prob") - onehot)^2)
  }
  expect_equal(deviance(fit, test, weights = w), loss(fit))
  expect_equal(deviance(fit), sum(with(tree_nodes(fit), loss[is_leaf])))
  path <- pruning_path(fit, test, weights = w)
  losses <- vapply(path$leaves, \(k) loss(prune_tree(fit, leaves = k)), 0)
  expect_equal(path$test_error, losses / losses[1])

  fit <- update(fit, criterion = "entropy")
  own <- rowSums(predict(fit, test, "prob") * onehot)
  expect_equal(deviance(fit, test), -sum(by_class * log2(own)))
  flipped <- transform(iris, Species = rev(Species))
  expect_identical(deviance(update(fit, shrink = 0), flipped), Inf)
})

test_that("what is only for numbers says so", {
  fit <- cart_classifier(late ~ debt, loans, prune = "none")
  expect_refusal(rmse(fit), "class_metrics")
  expect_refusal(rsq(fit, loans), "class_metrics")
  expect_refusal(residuals(fit), "confusion_matrix")
  expect_refusal(coef(fit), "tree_rules")
  expect_refusal(predict(fit, loans, interval = "prediction"), "prob")
  expect_refusal(augment(fit, loans, interval = "prediction"), "prob")
  expect_refusal(predict(fit, loans, type = "response"), "class")
  expect_refusal(cart_classifier(late ~ debt, loans, criterion = "poisson"))
  expect_refusal(cart_regressor(debt ~ late, loans, criterion = "gini"))
  expect_refusal(cart_regressor(debt ~ late, loans, leaf = "shares"))
  expect_refusal(cart_classifier(late ~ debt, loans, leaf = "linear"))
  expect_refusal(cart_classifier(late ~ offset(log(debt)), loans))
  expect_refusal(cart_classifier(loans), "cart_classifier")
})

test_that("rpart's arguments, and the other tree's, have a remedy", {
  grow <- function(...) cart_classifier(late ~ debt, loans, ...)
  expect_error(grow(method = "class"), "`cart_classifier()` for", fixed = TRUE)
  expect_error(grow(parms = list(prior = c(0.5, 0.5))), "`priors`")
  expect_error(grow(search = "optimal"), "greedy")
  expect_error(grow(exposure = debt), "cart_regressor")
  expect_error(cart_regressor(1:2, 2:1, class_weights = 1), "cart_classifier")
})

test_that("`monotone` holds the probability of the class that is printed", {
  loans$late <- factor(loans$late, c("yes", "no"))
  rises <- function(fit) any(diff(predict(fit, loans, "prob")[, "no"]) > 0)
  free <- cart_classifier(
    late ~ debt,
    loans,
    class_weights = c(yes = 2),
    prune = "none"
  )
  held <- update(free, monotone = c(debt = -1))
  expect_true(rises(free))
  expect_false(rises(held))
  expect_gt(count_leaves(held), 1)
  expect_match(printed_lines(held), "P[(]no[)] falling in debt", all = FALSE)
})

test_that("a damaged classifier is an error", {
  fit <- cart_classifier(late ~ debt, loans, prune = "none")
  for (shares in list(NULL, fit$tree$shares[-1, ], fit$tree$shares + 1)) {
    broken <- fit
    broken$tree$shares <- shares
    expect_error(predict(broken, loans), class = "cartreg_damaged_error")
  }
})
