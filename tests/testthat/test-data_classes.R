levels_of <- function(y, ...) {
  levels(predict(cart_classifier(seq_along(y), y, ...), 1))
}

test_that("each type of response has its stated levels", {
  expect_identical(levels_of(factor(1:2, 2:1)), c("2", "1"))
  expect_identical(levels_of(c("b", "Z", "a")), c("Z", "a", "b"))
  expect_identical(levels_of(c(10, -1, 9)), c("-1", "9", "10"))
  expect_identical(levels_of(c(1e5, -0)), c("0", "100000"))
  expect_identical(levels_of(c(TRUE, TRUE)), c("FALSE", "TRUE"))
  expect_identical(levels_of(addNA(factor(c("a", NA, "b")))), c("a", "b"))
  for (y in list(c(-0, 2), c(100000L, 2L), c(TRUE, FALSE), ordered(2:1))) {
    expect_true(all(fitted(cart_classifier(1:2, y)) == y))
  }
  ranks <- ordered(c("low", "high"), c("low", "high"))
  expect_identical(fitted(cart_classifier(1:2, ranks)), ranks)
})

test_that("an unused level changes nothing but the columns", {
  two <- iris[51:150, ]
  grow <- function(data) {
    set.seed(1)
    cart_classifier(
      Species ~ .,
      data,
      prune = "min",
      monotone = c(Petal.Width = 1)
    )
  }
  fit <- grow(two)
  dropped <- grow(droplevels(two))
  expect_identical(
    predict(fit, iris, "prob"),
    cbind(setosa = 0, predict(dropped, iris, "prob"))
  )
  expect_identical(levels(predict(fit, iris)), levels(iris$Species))
  expect_equal(class_metrics(fit), class_metrics(dropped))
  expect_identical(printed_lines(fit), printed_lines(dropped))
})

test_that("one class gives one leaf", {
  fit <- cart_classifier(1:4, rep("a", 4), prune = "1se", shrink = "cv")
  expect_identical(predict(fit, 9, "prob"), cbind(a = 1))
  expect_identical(predict(fit, 9), factor("a"))
  expect_match(printed_lines(fit), "the response is constant", all = FALSE)
  expect_identical(
    unlist(class_metrics(fit)[c(1, 3, 5)]),
    c(
      accuracy = 1,
      brier = 0,
      auc = NA
    )
  )
  expect_match(printed_lines(explain_split(fit, 1:4)), "a [(]4", all = FALSE)
})

test_that("rows without a class are dropped and counted", {
  gappy <- rbind(loans, data.frame(debt = 3:4, late = NA))
  fit <- cart_classifier(
    late ~ debt,
    gappy,
    class_weights = "balanced",
    prune = "none"
  )
  expect_equal(tree_nodes(fit), tree_nodes(update(fit, data = loans)))
  expect_identical(which(is.na(fitted(fit))), 11:12)
  expect_identical(which(is.na(predict(fit, type = "prob")[, 1])), 11:12)
  expect_match(printed_lines(fit), "Dropped 2 rows", all = FALSE)
})

test_that("the first class wins a tie, also one that rounding blurs", {
  for (levels in list(c("a", "b"), c("b", "a"))) {
    y <- factor(c("a", "b", "b"), levels)
    fit <- cart_classifier(rep(1, 3), y, weights = c(0.3, 0.1, 0.2))
    expect_identical(predict(fit, 1), factor(levels[1], levels))
  }
})

test_that("class weights are case weights that the scores leave out", {
  w <- rep(1:2, 5)
  by_class <- list(
    c(no = 1, yes = 3)[loans$late],
    (sum(w) / 2 / tapply(w, loans$late, sum))[loans$late]
  )
  asked <- list(c(yes = 3), "balanced")
  for (k in 1:2) {
    grow <- function(...) {
      cart_classifier(late ~ debt, loans, max_depth = 1, ...)
    }
    fit <- grow(weights = w, class_weights = asked[[k]])
    weighted <- tree_nodes(grow(weights = w * c(by_class[[k]])))
    model <- setdiff(names(weighted), c("events", "event_rate", "lift"))
    expect_equal(tree_nodes(fit)[model], weighted[model])
    expect_equal(
      glance(fit)$accuracy,
      weighted.mean(fitted(fit) == loans$late, w)
    )
  }
})

test_that("64 classes are the limit", {
  y <- rep(1:64, 2)
  expect_identical(fitted(cart_classifier(-y, y, prune = "none")), factor(y))
  expect_length(levels_of(factor(1:3, 1:100)), 100)
  expect_refusal(cart_classifier(-(1:65), 1:65), "limit is 64")
})

test_that("what is not classes is refused", {
  expect_refusal(cart_classifier(mpg ~ ., mtcars), "cart_regressor")
  expect_refusal(cart_classifier(1:2, c(1, Inf)), "row 2")
  expect_refusal(cart_classifier(1:2, Sys.Date() + 1:2), "dates")
  expect_refusal(cart_classifier(1:2, diag(2)), "2 columns")
  expect_refusal(cart_classifier(1:2, c(NA, NA)), "missing in every row")
  expect_refusal(cart_classifier(Species ~ ., iris[0, ]), "no rows")
  expect_refusal(
    cart_classifier(Species ~ ., iris, monotone = c(Petal.Width = 1)),
    "two classes"
  )
  for (bad in list(c(1, 2), c(yes = 0), c(yes = NA), "equal", c(Yes = 2))) {
    expect_refusal(cart_classifier(late ~ debt, loans, class_weights = bad))
  }
})

test_that("whole numbers that seldom repeat may be an amount", {
  expect_one_warning(
    cart_classifier(hp ~ wt, mtcars, prune = "none"),
    "22 different numbers"
  )
  expect_no_warning(cart_classifier(factor(hp) ~ wt, mtcars, prune = "none"))
  expect_no_warning(cart_classifier(
    hp ~ wt,
    mtcars,
    weights = carb,
    prune = "none"
  ))
  expect_no_warning(cart_classifier(carb ~ wt, mtcars, prune = "none"))
})

test_that("classes that differ only in case are kept apart", {
  y <- c("yes", "Yes", "no")
  expect_one_warning(cart_classifier(1:3, y), "case")
  expect_silent(cart_classifier(1:3, factor(y)))
})

test_that("a blank response is missing", {
  lines <- c("x,y", paste0("1,", rep(c("yes", "no", "", " "), c(7, 1, 2, 1))))
  for (factors in c(FALSE, TRUE)) {
    d <- read.csv(text = lines, stringsAsFactors = factors)
    fit <- expect_silent(cart_classifier(y ~ x, d))
    expect_equal(predict(fit, d[1, ], "prob")[1, ], c(no = 1, yes = 7) / 8)
    expect_identical(which(is.na(fitted(fit))), 9:11)
    expect_equal(class_metrics(fit, d)$accuracy, 7 / 8)
  }
})

test_that("truth that is coded otherwise is refused", {
  fit <- cart_classifier(late ~ debt, loans)
  score <- function(fit, late) class_metrics(fit, data.frame(debt = 1:2, late))
  expect_refusal(score(fit, 0:1), "\"0\" and \"1\".*\"no\" and \"yes\"")
  expect_refusal(score(fit, c("no", "Yes")), "\"Yes\".*\"yes\"")
  expect_error(score(fit, c(TRUE, FALSE)), class = "cartreg_classes_error")
  expect_warning(score(fit, c("no", "very")), class = "cartreg_classes_warning")
  coded <- cart_classifier(late ~ debt, data.frame(debt = 1:2, late = 1:2))
  expect_error(score(coded, 0:1), class = "cartreg_classes_error")
})
