old <- data.frame(x = 1:6, y = c(1, 1, 5, 5, 20, 20))
fit <- cart_regressor(y ~ x, old, prune = "none")

limits <- function(report, row = 1) c(report$lwr[row], report$upr[row])

test_that("each leaf's new rows are set beside its prediction", {
  new <- data.frame(x = c(1, 1, 2, 2, 6, 6), y = c(0, 1, 5, 6, 30, NA))
  report <- leaf_report(fit, new, level = 0.9)
  expect_named(
    report,
    c(
      c("leaf", "rule", "n", "weight", "share", "training_share"),
      c("predicted", "actual", "lwr", "upr", "psi")
    )
  )
  expect_identical(report$rule, tree_rules(fit)$rule)
  expect_identical(report$n, c(4L, 0L, 1L))
  expect_equal(report$share, c(4, 0, 2) / 6)
  expect_equal(report$training_share, rep(1 / 3, 3))
  expect_equal(report$predicted, c(1, 5, 20))
  expect_equal(report$actual, c(3, NA, 30))
  peer <- t.test(new$y[1:4], conf.level = 0.9)
  expect_equal(limits(report), as.vector(peer$conf.int))
  expect_identical(c(limits(report, 2), limits(report, 3)), rep(NA_real_, 4))
  expect_identical(leaf_report(through_json(fit), new, level = 0.9), report)
})

test_that("a report equals a recount for every loss and kind of leaf", {
  expect_for_seeds(seq_along(edit_models), function(seed) {
    set.seed(seed)
    model <- edit_models[[seed]]
    kinds <- edit_kinds()
    fit <- edit_fit(model, edit_rows(model, kinds), max_depth = 2)
    new <- edit_rows(model, kinds, 100)
    report <- quiet_edit(leaf_report(fit, new, weights = "w"))
    report <- report[report$n > 0, ]
    new <- counted_rows(new, replace(model, "class_weights", NULL))
    new$p <- predict_unseen(fit, transform(new, e = 1))
    if (has_classes(model)) {
      new$y <- new$y == new$p
      new$p <- apply(predict_unseen(fit, new, type = "prob"), 1, max)
    }
    loss <- utils::modifyList(every_loss$squared_error, model)
    wanted <- sapply(split(new, leaves_of(fit, new)), function(d) {
      actual <- reference_value(d$y, d$w, loss)
      c(nrow(d), sum(d$w), weighted.mean(d$p, d$w), actual)
    })
    found <- report[c("n", "weight", "predicted", "actual")]
    inside <- report$lwr <= report$actual & report$actual <= report$upr
    all.equal(
      list(unname(t(wanted)), TRUE),
      list(unname(as.matrix(found)), all(inside, na.rm = TRUE))
    )
  })
})

test_that("without new rows it reports on the training rows", {
  fit <- cart_regressor(Ozone ~ ., airquality, weights = Day, max_leaves = 3)
  report <- leaf_report(fit)
  expect_equal(report, leaf_report(fit, subset(airquality, !is.na(Ozone))))
  expect_equal(report$actual, report$predicted)
  expect_identical(report$share, report$training_share)
  expect_error(leaf_report(through_json(fit)), "no training rows")
})

test_that("skewed numbers have Hall's end on their long side", {
  y <- c(1:19, 60)
  peer <- t.test(y)
  skew <- mean(scale(y, scale = FALSE)^3) / (var(y) * 19 / 20)^1.5 / sqrt(20)
  cubic <- function(t) t + skew * t^2 / 3 + skew^2 * t^3 / 27 + skew / 6
  t <- uniroot(\(t) cubic(t) - qt(0.025, 19), c(-50, 0), tol = 1e-10)$root
  wanted <- c(peer$conf.int[1], mean(y) - t * peer$stderr)
  found <- function(y) limits(leaf_report(fit, data.frame(x = 1, y = y)))
  expect_equal(found(y), wanted)
  expect_equal(found(-y), -rev(wanted))
})

test_that("shares have Wilson's interval", {
  d <- data.frame(x = 1, y = rep(c(TRUE, FALSE), c(13, 7)))
  peer <- as.vector(prop.test(13, 20, correct = FALSE)$conf.int)
  report <- leaf_report(cart_classifier(y ~ x, d, prune = "none"))
  # The event is the rarer class.
  expect_equal(limits(report), 1 - rev(peer))
  expect_identical(as.character(report$class), "TRUE")
  expect_equal(
    limits(leaf_report(cart_regressor(as.double(y) ~ x, d, prune = "none"))),
    peer
  )
})

test_that("shares of a few unequal rows are covered at about their level", {
  set.seed(1)
  fit <- cart_classifier(
    y ~ x,
    data.frame(x = 1:2, y = c("a", "b")),
    prune = "none"
  )
  covered <- replicate(200, {
    new <- data.frame(x = 1:2, y = ifelse(runif(20) < 0.3, "a", "b"))
    report <- leaf_report(fit, new, weights = rlnorm(20))
    report$lwr <= 0.7 & 0.7 <= report$upr
  })
  expect_equal(mean(covered), 0.95, tolerance = 0.04)
})

test_that("counts with Poisson's dispersion have about Garwood's interval", {
  d <- data.frame(x = 1, y = rep(c(1, 0), c(8, 4992)), e = 2)
  fit <- cart_regressor(
    y ~ x,
    d,
    criterion = "poisson",
    exposure = e,
    prune = "none"
  )
  peer <- as.vector(poisson.test(8, 10000)$conf.int)
  expect_equal(limits(leaf_report(fit)) / peer, c(1, 1), tolerance = 2e-3)
})

test_that("without any events, the dispersion is that of training", {
  set.seed(1)
  d <- data.frame(x = rep(1:2, each = 2000), e = 2)
  d$y <- rpois(4000, d$e * c(0.01, 0.04)[d$x])
  fit <- cart_regressor(
    y ~ x,
    d,
    criterion = "poisson",
    exposure = e,
    max_depth = 1
  )
  report <- leaf_report(fit, data.frame(x = rep(1:2, 50), y = 0, e = 0.5))
  expect_identical(c(report$actual, report$lwr), rep(0, 4))
  peer <- poisson.test(0, 25)$conf.int[2]
  expect_equal(report$upr / peer, c(1, 1), tolerance = 0.1)
})

test_that("rows that miss a leaf's rare values do not rule out its mean", {
  d <- data.frame(x = 1, y = rep(c(500, 0), c(10, 190)))
  for (criterion in c("squared_error", "poisson", "tweedie")) {
    fit <- cart_regressor(y ~ x, d, criterion = criterion, max_depth = 0)
    for (y in list(rep(0, 30), c(1, rep(0, 29)))) {
      report <- leaf_report(fit, data.frame(x = 1, y = y))
      expect_true(report$lwr <= 25 && report$upr >= 25, label = criterion)
    }
    # No 500 in 1,000 rows has a chance of 0.95^1000.
    expect_lt(leaf_report(fit, data.frame(x = 1, y = rep(0, 1000)))$upr, 10)
  }
  fit <- cart_regressor(y ~ x, d, max_depth = 0)
  expect_equal(
    leaf_report(fit, d[171:200, ])$upr,
    qt(0.975, 29) * sqrt(500^2 * 0.05 * 0.95 / 30)
  )
})

test_that("a quantile has the interval of the sign test", {
  d <- data.frame(x = 1, y = (1:20)^2)
  fit <- cart_regressor(y ~ x, d, criterion = "absolute_error", prune = "none")
  # The tables give the 6th and 15th of 20 for 95%.
  expect_equal(limits(leaf_report(fit)), c(6, 15)^2)
  expect_equal(limits(leaf_report(fit, d[1:5, ])), c(-Inf, Inf))
})

test_that("the units of the response and the weights change nothing", {
  new <- data.frame(x = rep(1:6, 2), y = c(1:6, 6:1 * 2), w = 1:12)
  report <- leaf_report(fit, new, weights = w)
  for (scale in c(1e-150, 1e-12, 1e150)) {
    scaled <- cart_regressor(
      y ~ x,
      transform(old, y = y * scale),
      prune = "none"
    )
    found <- leaf_report(scaled, transform(new, y = y * scale), w * scale)
    expect_equal(found$upr / scale, report$upr)
  }
})

test_that("every row speaks of the event, as it was observed", {
  weights <- c(no = 1, yes = 10)
  fit <- cart_classifier(
    late ~ debt,
    loans,
    class_weights = weights,
    max_depth = 1
  )
  leaf <- leaves_of(fit, loans)
  rates <- as.vector(tapply(loans$late == "yes", leaf, mean))
  for (report in list(
    leaf_report(fit),
    leaf_report(through_json(fit), loans)
  )) {
    expect_equal(report$actual, rates)
    expect_equal(report$training_rate, rates)
    expect_equal(report$weight, as.vector(table(leaf)))
    expect_equal(report$predicted, 10 * rates / (9 * rates + 1))
    expect_identical(as.character(report$event), c("yes", "yes"))
  }
  report <- leaf_report(set_decision(fit, event = "no", threshold = 1))
  expect_equal(report$actual, 1 - rates)
  expect_identical(as.character(report$class), c("yes", "yes"))
})

test_that("the parts of the stability index are those worked by hand", {
  part <- function(share) (share - 1 / 3) * log(3 * share)
  psi <- function(x) leaf_report(fit, data.frame(x = x))$psi
  expect_equal(psi(c(1, 1, 3, 5)), part(c(2, 1, 1) / 4))
  expect_equal(psi(c(1, 1, 1, 5)), part(c(3, 0.5, 1) / 4))
  expect_equal(psi(1), c(part(1), 0, 0))
  expect_identical(leaf_report(fit)$psi, double(3))
})

test_that("a group has the report of its own rows, with outcomes or without", {
  expect_for_seeds(seq_along(edit_models), function(seed) {
    set.seed(seed)
    model <- edit_models[[seed]]
    kinds <- edit_kinds()
    fit <- edit_fit(model, edit_rows(model, kinds), max_depth = 2)
    new <- edit_rows(model, kinds, 90)
    new$month <- as.Date("2024-01-01") + sample(c(0, 31, 60, NA), 90, TRUE)
    pending <- new$month %in% as.Date("2024-03-01")
    new$y[pending] <- NA
    report <- function(...) quiet_edit(leaf_report(fit, ...))
    found <- report(new, by = month)
    months <- sort(unique(new$month), na.last = TRUE)
    each <- lapply(seq_along(months), \(i) {
      report(new[new$month %in% months[i], ])
    })
    bare <- report(new[pending, !names(new) %in% c("y", "e")])
    leaf <- factor(leaves_of(fit, new), bare$leaf)[pending & new$w > 0]
    all.equal(
      list(
        unique(found$month),
        c(found[-1]),
        bare,
        bare$n,
        unique(bare$actual)
      ),
      list(
        months,
        c(do.call(rbind, each)),
        each[[3]],
        tabulate(leaf, nlevels(leaf)),
        NA_real_
      )
    )
  })
})

test_that("groups may be a vector, and never take a column's name", {
  halves <- rep(c("b", "a"), 3)
  report <- leaf_report(fit, by = halves)
  expect_identical(report$group, rep(c("a", "b"), each = 3))
  expect_identical(leaf_report(fit, cbind(old, n = halves), by = "n"), report)
  rare <- factor(halves, c("z", "b", "a"))
  expect_identical(leaf_report(fit, old, by = rare)$group[1], rare[1])
})

test_that("bad arguments are refused", {
  expect_refusal(leaf_report(fit, old, level = 95), "`level`")
  expect_refusal(leaf_report(fit, old, by = c("x", "y")), "`by`")
  expect_refusal(leaf_report(fit, old, weights = 1:2), "`weights`")
  expect_refusal(leaf_report(old), "`fit`")
})

test_that("shares count the rows whose outcome is not yet known", {
  d <- data.frame(x = rep(1:2, each = 4), y = c(1:4, 11:14))
  fit <- cart_regressor(y ~ x, d, max_depth = 1)
  d$y[c(1, 5:8)] <- NA
  report <- leaf_report(fit, d)
  expect_equal(report$share, c(0.5, 0.5))
  expect_equal(report$psi, c(0, 0))
  expect_equal(report$actual, c(3, NA))
  expect_identical(report$n, c(3L, 0L))
  halves <- leaf_report(fit, d, by = c(1, 1, 1, 2, 1, 2, 2, 2))
  expect_equal(halves$share, c(3, 1, 1, 3) / 4)
  expect_equal(sum(halves$psi), log(3) / 2)
  d$w <- c(rep(1, 7), NA)
  expect_equal(leaf_report(fit, d, weights = w)$share, c(4, 3) / 7)
})
