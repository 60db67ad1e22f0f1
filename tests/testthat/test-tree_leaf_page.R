rows <- page_rows()
odd <- odd_page_rows()
fits <- lapply(stats::setNames(nm = names(page_calls)), page_fit)
few <- data.frame(
  x = c(0.5, 6, NA, 20),
  z = c(300, 700, NA, -Inf),
  kind = c("a", "b", "new", NA),
  grade = c("hi", "lo", NA, "hi"),
  years = c(1, 2, 0.5, 1)
)
# The terms of `hand_page()` for those rows, without the step of `kind`.
sums <- c(
  1 - 1 + 0.2 - 0.5 + 0.1,
  1 + 1 - 0.2 + 0.25 - 0.4,
  1 + 0.7 - 0.5,
  1 + 2 + 0.2 + 0.25 + 0.8
)
scores <- pmin(sums - c(0, 1, 0, 0), 3)

predicted <- function(fit, ...) {
  type <- if (inherits(fit, "cart_classifier")) "prob" else "response"
  quiet_predict(fit, ..., type = type)
}

test_that("terms add up along the path, and pass through the link", {
  expect_equal(predicted(hand_page("identity"), few), scores)
  expect_equal(predicted(hand_page("log"), few), exp(scores) * few$years)
  expect_equal(predicted(hand_page("logit"), few)[, "good"], plogis(scores))
  odds <- exp(cbind(pmin(sums, 3), c(0, 1, 0, 1), c(0, -1, 0, 0)))
  expect_equal(
    unname(predicted(hand_page("softmax"), few)),
    odds / rowSums(odds)
  )
})

test_that("a fit's own rows are predicted as new ones are", {
  for (fit in fits) {
    expect_equal(predicted(fit), predicted(fit, rows))
    expect_equal(deviance(fit), deviance(fit, rows))
  }
  expect_equal(
    predict(fits$log, type = "rate"),
    predict(fits$log, rows) / rows$years
  )
  expect_identical(fitted(fits$softmax), predict(fits$softmax, rows))
})

test_that("predictions are bounded, and no probability is 0 or 1", {
  expect_lt(max(abs(predicted(fits$identity, odd))), 2 * max(rows$amount))
  expect_true(all(is.finite(log(predicted(fits$log, odd)))))
  apart <- data.frame(x = 1:200, y = rep(c("a", "b"), each = 100))
  fit <- cart_classifier(y ~ x, apart, search = "guided")
  shares <- predicted(fit, data.frame(x = c(-Inf, 1, 200, Inf)))
  expect_true(all(shares > 0 & shares < 1))
})

test_that("decisions are made row by row", {
  p <- predicted(fits$logit, rows)[, "bad"]
  is_bad <- function(...) predict(set_decision(fits$logit, ...), rows) == "bad"
  expect_identical(is_bad(), p >= 0.5)
  expect_identical(is_bad(threshold = 0.8), p > 0.8)
  expect_identical(is_bad(costs = c(bad = 9, good = 1)), p >= 0.1)
  rare <- set_decision(fits$logit, priors = c(bad = 0.1, good = 0.9))
  shift <- qlogis(0.1) - qlogis(mean(rows$state == "bad"))
  expect_equal(predicted(rare, rows)[, "bad"], plogis(qlogis(p) + shift))
  expect_equal(glance(rare)$accuracy, mean(predict(rare, rows) == rows$state))
})

test_that("scores and reports are of each row's own prediction", {
  for (fit in fits[c("logit", "softmax")]) {
    truth <- rows[[fit$response$name]]
    wanted <- class_metrics(truth, predicted(fit, rows))
    expect_equal(class_metrics(fit, rows), wanted)
    expect_equal(class_metrics(fit), wanted)
    path <- pruning_path(fit, rows)
    expect_equal(path$test_error, path$rel_error)
  }
  p <- predicted(fits$logit, rows)[, "bad"]
  leaf <- predict(fits$logit, rows, type = "leaf")
  report <- leaf_report(fits$logit, rows)
  expect_equal(report$predicted, as.vector(tapply(p, leaf, mean)))
  gains <- gains_table(fits$logit, rows)
  expect_equal(sum(gains$predicted * gains$n), sum(p))

  loss <- function(mean) sum(poisson()$dev.resids(rows$claims, mean, 1))
  flat <- loss(rows$years * sum(rows$claims) / sum(rows$years))
  expect_equal(
    glance(fits$log)$deviance.explained,
    1 - loss(predicted(fits$log, rows)) / flat
  )
})

test_that("coef() has each leaf's whole equation", {
  table <- coef(hand_page("identity"))
  expect_equal(table[["(Intercept)"]], c(0.5, 1.25))
  expect_equal(table[["x [2,8]"]], c(0.5, 0.5))
  expect_equal(table[["z [100,900]"]], c(0, -0.002))
  expect_equal(attr(table, "fill")[["x [2,8]"]], 4)
  # The event is the first class.
  expect_equal(coef(hand_page("logit"))[["x if <=1"]], c(-0.1, 0))
  table <- coef(hand_page("softmax"))
  expect_equal(table[["kind if {b, c d}"]], -(table$class == "three"))
})

test_that("shared terms count towards importance", {
  importance <- variable_importance(fits$identity)
  expect_equal(sum(importance$importance), 1)
  expect_true(all(importance$importance > 0))
})

test_that("a file holds the whole model", {
  for (fit in fits) {
    read <- through_json(fit)
    expect_identical(predicted(read, odd), predicted(fit, odd))
    expect_identical(capture.output(read), capture.output(fit))
    expect_output(print(summary(read)), "Importance")
  }
  expect_error(class_metrics(read), class = "cartreg_no_training_error")
  broken <- fits$identity
  broken$tree$linear$scores[[1L]][1L] <- 2L
  expect_error(predict(broken, rows), class = "cartreg_error")
})

test_that("pruning drops a branch's terms, and keeps the others", {
  for (fit in fits) {
    root <- suppressMessages(prune_tree(fit, leaves = 1, data = rows))
    expect_identical(page_node_text(root, 1L), page_node_text(fit, 1L))
    expect_equal(predicted(root), predicted(root, rows))
    expect_equal(deviance(root, rows), pruning_path(fit)$loss[1L])
  }
  expect_refusal(prune_tree(fits$logit, merge = TRUE), "differ in class")
})

test_that("a refit keeps the terms, and fits them to other rows", {
  doubled <- transform(rows, claims = 2 * claims)
  fit <- suppressMessages(refit_tree(fits$log, doubled))
  expect_equal(sum(predict(fit, rows)), sum(doubled$claims), tolerance = 0.02)
  expect_among(names(coef(fit)), names(coef(fits$log)))
  for (fit in fits) {
    part <- rows[1:300, ]
    refitted <- suppressMessages(refit_tree(fit, part))
    expect_equal(nobs(refitted), 300)
    expect_equal(deviance(refitted), deviance(refitted, part))
    expect_lt(deviance(refitted), 1.05 * deviance(fit, part))
  }
})

test_that("a refit shrinks terms on few rows, but not on exact ones", {
  skip_if_not_installed("MASS")
  set.seed(2)
  houses <- MASS::Boston[sample(506), ]
  fit <- cart_regressor(medv ~ ., houses[1:200, ], search = "guided")
  for (first in c(200, 240, 280, 320, 360)) {
    few <- suppressWarnings(refit_tree(fit, houses[first + 1:40, ]))
    expect_gt(rsq(few, houses[401:506, ]), 0.4)
  }
  line <- data.frame(x = 1:40, y = 2 * 1:40)
  fit <- cart_regressor(y ~ x, line, search = "guided")
  steeper <- refit_tree(fit, transform(line, y = 3 * x))
  expect_equal(fitted(steeper), 3 * line$x, tolerance = 1e-3)
  narrow <- data.frame(x = seq(20, 22, length.out = 200))
  narrow$y <- 50 * narrow$x + rnorm(200, sd = 5)
  expect_equal(
    rsq(refit_tree(fit, narrow), narrow),
    summary(lm(y ~ x, narrow))$r.squared,
    tolerance = 1e-3
  )
})

test_that("splits can be set, moved and explained", {
  for (fit in fits) {
    edit <- function(...) {
      suppressMessages(set_split(..., data = rows, node = 1))
    }
    forced <- edit(fit, split = "x <= 4", grow = FALSE)
    expect_identical(tree_nodes(forced)$n[2L], sum(rows$x <= 4))
    moved <- edit(edit(fit, split = "x <= 4"), split = "x <= 5", grow = "keep")
    expect_identical(tree_nodes(moved)$n[2L], sum(rows$x <= 5))
    expect_equal(predicted(moved), predicted(moved, rows))
    expect_lt(deviance(moved), 1.5 * deviance(fit))
    expect_output(print(explain_split(moved, rows)), "x <= 5")
  }
})

test_that("edits keep a guided tree monotone", {
  fit <- page_fit("identity", monotone = c(x = 1))
  expect_refusal(set_split(fit, rows, 1, "x <= 4"), "never splitting")
  fit <- suppressMessages(refit_tree(fit, transform(rows, x = 10 - x)))
  higher <- transform(rows, x = x + 1)
  expect_true(all(predict(fit, higher) >= predict(fit, rows)))
})

test_that("a party predicts as a guided tree of numbers does", {
  skip_if_not_installed("partykit")
  party <- partykit::as.party(fits$identity)
  expect_equal(unname(predict(party, rows)), predict(fits$identity, rows))
  expect_refusal(partykit::as.party(fits$logit), "one for each row")
})

test_that("`monotone` is refused if its column also acts freely", {
  guided <- function(formula, monotone) {
    cart_regressor(formula, page_rows(), search = "guided", monotone = monotone)
  }
  expect_refusal(guided(amount ~ x + I(x^2), c(x = -1)), "through `I.x.2.`")
  expect_refusal(
    cart_regressor(amount ~ x + I(x^2), page_rows(), monotone = c(x = -1)),
    "through `I.x.2.`"
  )
  fit <- guided(amount ~ x + I(x^2) + z, c(x = 1, `I(x^2)` = 1))
  expect_gte(min(diff(predict(fit, data.frame(x = 0:10, z = 200)))), 0)
  expect_false("monotone" %in% fit$limits)
})

test_that("a response about a huge offset is not rounded away", {
  set.seed(1)
  rows <- data.frame(x = runif(300))
  rows$y <- 1e13 + 10 * rows$x + rnorm(300)
  fit <- cart_regressor(y ~ x, rows, search = "guided")
  expect_lt(sqrt(mean((predict(fit, rows) - rows$y)^2)), 1.2)
})
