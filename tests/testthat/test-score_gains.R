test_that("the gains of a classifier are those worked by hand", {
  fit <- cart_classifier(late ~ debt, loans, max_depth = 1)
  gains <- gains_table(fit)
  expect_identical(gains$rule, tree_rules(fit)$rule[2:1])
  expect_equal(
    gains[-2],
    data.frame(
      leaf = 3:2,
      n = c(4L, 6L),
      weight = c(4, 6),
      predicted = c(3 / 4, 1 / 6),
      actual = c(3 / 4, 1 / 6),
      lift = c(3 / 4, 1 / 6) / 0.4,
      share_of_rows = c(0.4, 1),
      share_of_events = c(0.75, 1)
    )
  )
  expect_equal(gains_table(through_json(fit), loans), gains)
  other <- gains_table(set_decision(fit, event = "no"))
  expect_equal(other$share_of_events, c(5 / 6, 1))
  expect_equal(gains_table(fit, event = "no"), other)
  shifted <- gains_table(set_decision(fit, priors = c(yes = 0.1, no = 0.9)))
  expect_equal(shifted[-5], gains[-5])
})

test_that("gains equal a recount for every loss and kind of leaf", {
  expect_for_seeds(seq_along(edit_models), function(seed) {
    set.seed(seed)
    model <- edit_models[[seed]]
    kinds <- edit_kinds()
    fit <- edit_fit(model, edit_rows(model, kinds), max_depth = 2)
    new <- edit_rows(model, kinds, 100)
    event <- if (has_classes(model)) "b"
    gains <- quiet_edit(gains_table(fit, new, bins = 4, event = event))
    new <- counted_rows(new, replace(model, "class_weights", NULL))
    if (has_classes(model)) {
      new$y <- new$y == event
      new$p <- predict_unseen(fit, new, type = "prob")[, event]
    } else {
      new$p <- predict_unseen(fit, transform(new, e = 1))
    }
    middle <- vapply(
      new$p,
      \(p) sum(new$w * ((new$p > p) + (new$p == p) / 2)),
      0
    )
    bins <- split(new, floor(4 * middle / sum(new$w)))
    wanted <- t(sapply(bins, function(d) {
      c(nrow(d), sum(d$w), weighted.mean(d$p, d$w), weighted.mean(d$y, d$w))
    }))
    wanted <- cbind(
      wanted,
      wanted[, 4] / weighted.mean(new$y, new$w),
      cumsum(wanted[, 2]) / sum(new$w),
      cumsum(wanted[, 2] * wanted[, 4]) / sum(new$y * new$w)
    )
    all.equal(unname(as.matrix(gains[-1])), unname(wanted))
  })
})

test_that("equations are cut into tenths", {
  d <- data.frame(x = 2 * 1:50, y = 1:50)
  gains <- gains_table(cart_regressor(y ~ x, d, leaf = "linear", max_depth = 0))
  expect_identical(gains$n, rep(5L, 10))
  expect_equal(gains$actual, seq(48, 3, by = -5))
})

test_that("the gains are yardstick's", {
  skip_if_not_installed("yardstick", "1.2.0")
  d <- transform(quakes, big = factor(mag >= 5, c(TRUE, FALSE)))
  fit <- cart_classifier(big ~ stations, d[1:500, ], max_leaves = 4)
  test <- d[501:1000, ]
  test$p <- predict(fit, test, "prob")[, "TRUE"]
  peer <- yardstick::gain_curve(test, big, p)[-1, ]
  gains <- gains_table(fit, test)
  expect_equal(100 * gains$share_of_rows, peer$.percent_tested)
  expect_equal(100 * gains$share_of_events, peer$.percent_found)
})

test_that("without events there is no lift", {
  fit <- cart_classifier(late ~ debt, loans, max_depth = 1)
  gains <- gains_table(fit, data.frame(debt = 1, late = "no"))
  expect_identical(c(gains$actual, gains$lift), c(0, NA))
})

test_that("bad arguments are refused", {
  fit <- cart_classifier(Species ~ ., iris, max_depth = 2)
  expect_error(gains_table(fit), "event = ", class = "cartreg_error")
  expect_error(gains_table(fit, event = "rose"), class = "cartreg_error")
  expect_error(gains_table(fit, bins = 0), "`bins`", class = "cartreg_error")
  expect_error(gains_table(ozone_tree(), event = 1), class = "cartreg_error")
})
