test_that("the Gini sums of a small table are laid out", {
  fit <- cart_classifier(late ~ debt, loans, prune = "none")
  candidates <- explain_split(fit, loans)
  expect_equal(candidates$left_loss[6], 6 * (1 - (5 / 6)^2 - (1 / 6)^2))
  expect_equal(candidates$right_loss[6], 4 * (1 - (1 / 4)^2 - (3 / 4)^2))
  expect_identical(which(candidates$chosen), 6L)
  expect_text_snapshot(printed_lines(candidates))
  fit <- update(fit, criterion = "entropy", class_weights = c(yes = 1.5))
  expect_text_snapshot(printed_lines(explain_split(fit, loans), n = 1))
})

test_that("each candidate's counts give its losses", {
  expect_for_seeds(1:30, function(seed) {
    criterion <- c("gini", "entropy")[seed %% 2 + 1]
    case <- class_case(seed, c(2, 3, 6)[seed %% 3 + 1])
    weights <- list(
      class_weights = if (seed %% 5 == 0) "balanced",
      prune = "none"
    )
    fit <- fit_case(case, criterion = criterion, weights, fit = cart_classifier)
    x <- explain_split(fit, case$x, node = seed %/% 20 + 1)
    children <- child_counts(attr(x, "work"), seq_len(nrow(x)))
    losses <- lapply(children, apply, 1, function(w) {
      reference_impurity(which(w > 0), w[w > 0], criterion)
    })
    printed_lines(x, n = Inf)
    all.equal(as.double(unlist(losses)), c(x$left_loss, x$right_loss))
  })
})

test_that("other rows are refused, and a stored fit is explained alike", {
  fit <- cart_classifier(
    late ~ debt,
    loans,
    class_weights = "balanced",
    prune = "none"
  )
  expected <- printed_lines(explain_split(fit, loans))
  expect_identical(printed_lines(explain_split(fit, loans[10:1, ])), expected)
  stored <- through_json(fit)
  expect_identical(printed_lines(explain_split(stored, loans)), expected)
  other <- transform(loans, late = replace(late, 1, "maybe"))
  expect_error(
    suppressWarnings(explain_split(stored, other)),
    class = "cartreg_data_error"
  )
})

test_that("a row's steps follow the probability of its class", {
  fit <- cart_classifier(Species ~ ., iris, max_depth = 2)
  steps <- explain_prediction(fit, iris[c(1, 150), ])
  expect_equal(steps$prediction, c(1 / 3, 1, 1 / 3, 1 / 2, 45 / 46))
  expect_equal(c(rowsum(steps$change, steps$row)), c(1, 45 / 46))
  expect_identical(steps$class, iris$Species[c(1, 1, 150, 150, 150)])
  expect_text_snapshot(printed_lines(steps))
})

test_that("what is observed of the event is free of class weights", {
  plain <- cart_classifier(late ~ debt, loans, max_depth = 1)
  weighted <- update(plain, class_weights = c(yes = 1.2))
  corrected <- set_decision(plain, priors = c(no = 0.9, yes = 0.1))
  late <- cumsum(loans$late == "yes")[1:9]
  for (fit in list(plain, weighted, corrected)) {
    candidates <- explain_split(fit, loans)
    expect_equal(candidates$left_rate, late / 1:9)
    expect_equal(candidates$right_rate, (4 - late) / 9:1)
    expect_output(print(candidates), "Observed: yes in 4 of 10")
    lines <- printed_lines(explain_prediction(fit, 1))
    expect_match(lines[2], "P(yes)", fixed = TRUE)
    expect_match(lines[5], "Observed in this leaf: yes in 1 of 6")
  }
})

test_that("no rows, and a leaf that a refit left empty, have no rate", {
  fit <- cart_classifier(late ~ debt, loans, max_depth = 1)
  expect_identical(nrow(explain_prediction(fit, loans[0, ])), 0L)
  empty <- quiet_edit(refit_tree(fit, loans[1:6, ]))
  expect_output(print(explain_prediction(empty, 9)), "yes in 0 of 0$")
})
