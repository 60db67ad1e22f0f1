parts_of <- function(fit, ...) predict_unseen(fit, ..., type = "contributions")

reasons_of <- function(fit, ...) {
  unname(predict_unseen(fit, ..., type = "reasons"))
}

test_that("a predictor's steps are summed, and the largest are reasons", {
  # The means on the way to the last row are 8, 14, 18 and 20.
  d <- expand.grid(z = 0:1, x = 1:4, idle = 1)
  d$y <- c(2, 2, 2, 2, 10, 16, 10, 20)
  fit <- cart_regressor(y ~ x + z + idle, d, prune = "none")
  expect_equal(
    parts_of(fit, d[c(8, 5, 1), ]),
    cbind(x = c(8, 6, -6), z = c(4, -4, 0), idle = 0, `(baseline)` = 8)
  )
  expect_identical(
    predict(fit, d[c(8, 5, 1), ], type = "reasons", n = 2),
    cbind(reason_1 = c("x", "x", NA), reason_2 = c("z", NA, NA))
  )
  expect_identical(parts_of(fit), parts_of(fit, d))
  expect_identical(reasons_of(fit, d[8, ], n = 4), rbind(c("x", "z", NA, NA)))
  expect_identical(dim(parts_of(fit, d[0, ])), c(0L, 4L))
  expect_identical(dim(reasons_of(fit, d[0, ])), c(0L, 3L))
  expect_output(
    print(explain_prediction(fit, d[8, ])),
    "Contributions: (baseline) 8, x +8, z +4",
    fixed = TRUE
  )
})

test_that("contributions sum to the prediction for every loss and leaf", {
  models <- Filter(Negate(has_classes), edit_models)
  for (name in names(models)) {
    set.seed(match(name, names(models)))
    kinds <- edit_kinds()
    d <- edit_rows(models[[name]], kinds)
    fit <- edit_fit(models[[name]], d, max_depth = 3)
    new <- edit_rows(models[[name]], kinds, fresh = TRUE)
    new$x1[1:6] <- c(-50, 50, Inf, -Inf, NA, 1e300)
    parts <- parts_of(fit, new)
    expect_equal(rowSums(parts), predict_unseen(fit, new), label = name)
    expect_identical(parts_of(through_json(fit), new), parts)

    steps <- suppressWarnings(explain_prediction(fit, new))
    by <- list(steps$row, factor(steps$variable, paste0("x", 1:4)))
    sums <- tapply(steps$change, by, sum, default = 0)
    exposure <- if (is.null(models[[name]]$exposure)) 1 else new$e
    expect_equal(c(sums * exposure), c(parts[, 1:4]), label = name)

    expected <- vapply(seq_len(nrow(new)), FUN.VALUE = character(3), \(i) {
      x <- parts[i, 1:4]
      colnames(parts)[replace(order(-x), sort(-x) > -1e-12, NA)[1:3]]
    })
    expect_identical(reasons_of(fit, new), t(expected), label = name)
  }
})

test_that("a classifier's contributions are to the event, or else its class", {
  d <- transform(mtcars, am = factor(am, labels = c("auto", "manual")))
  grow <- function(...) cart_classifier(am ~ hp + qsec, d, max_depth = 3, ...)
  fits <- list(
    manual = grow(),
    manual = grow(class_weights = "balanced", shrink = 3),
    manual = grow(monotone = c(hp = -1), criterion = "entropy"),
    manual = set_decision(grow(), priors = c(auto = 0.9, manual = 0.1)),
    auto = set_decision(grow(), event = "auto", threshold = 0.9)
  )
  for (k in seq_along(fits)) {
    wanted <- predict(fits[[k]], d, type = "prob")[, names(fits)[k]]
    expect_equal(rowSums(parts_of(fits[[k]], d)), wanted)
    steps <- explain_prediction(fits[[k]], d)
    last <- !duplicated(steps$row, fromLast = TRUE)
    expect_equal(steps$prediction[last], wanted)
    expect_identical(steps$class[last], predict(fits[[k]], d))
    expect_true(all(steps$event == names(fits)[k]))
  }
  expect_equal(parts_of(fits[[4]], d)[, "(baseline)"], rep(0.1, 32))

  fit <- cart_classifier(Species ~ ., iris, max_depth = 2)
  fit <- set_decision(fit, costs = c(virginica = 20))
  at <- cbind(1:150, as.integer(predict(fit)))
  expect_equal(rowSums(parts_of(fit)), predict(fit, type = "prob")[at])
})

test_that("equations are centred, so no intercept dwarfs the rest", {
  set.seed(1)
  d <- data.frame(year = 2000 + runif(400, 0, 20), z = rnorm(400))
  d$y <- 50 * abs(d$year - 2010) + 30 * d$z + rnorm(400)
  line <- cart_regressor(I(y + year * 9) ~ ., d, leaf = "linear", max_depth = 0)
  terms <- predict(lm(I(y + year * 9) ~ ., d), type = "terms")
  expect_equal(
    c(parts_of(line, d)),
    c(terms, rep(attr(terms, "constant"), 400))
  )
  fit <- cart_regressor(y ~ ., d, leaf = "linear", max_depth = 1)
  truth <- scale(cbind(50 * abs(d$year - 2010), 30 * d$z), scale = FALSE)
  expect_lt(max(abs(parts_of(fit, d)[, 1:2] - truth)), 5)
  expect_identical(dim(parts_of(fit, d[0, ])), c(0L, 3L))
  expect_refusal(parts_of(fit), "`newdata`")
})

test_that("dropped rows have no reasons, and bad calls are refused", {
  fit <- cart_regressor(Ozone ~ ., airquality, max_depth = 2)
  expect_equal(rowSums(parts_of(fit)), fitted(fit))
  expect_true(all(is.na(reasons_of(fit)[is.na(airquality$Ozone), ])))
  expect_refusal(reasons_of(fit, n = 0), "`n`")
  expect_refusal(reasons_of(fit, interval = "prediction"), "Intervals")

  rates <- update(fit, criterion = "poisson", exposure = Day)
  expect_equal(rowSums(parts_of(rates)), fitted(rates))
  expect_refusal(parts_of(rates, airquality[1:5]), "exposure")
  expect_identical(
    reasons_of(rates, airquality[1:5]),
    reasons_of(rates, airquality)
  )
})

test_that("the terms of one column are one predictor", {
  d <- expand.grid(x = -2:2, z = c(-1, 1))
  d$y <- d$x + d$x^2 + 3 * d$z
  d$m <- cbind(a = d$x, b = d$z)
  line <- function(f) cart_regressor(f, d, leaf = "linear", max_depth = 0)
  parts <- cbind(x = d$x + d$x^2 - 2, z = 3 * d$z, `(baseline)` = 2)
  for (formula in c(y ~ poly(x, 2) + z, y ~ x + z + I(x^2))) {
    fit <- line(formula)
    expect_equal(parts_of(fit, d), parts, tolerance = 1e-6)
    reasons <- predict(fit, d[10, ], type = "reasons")
    expect_identical(c(reasons), c("x", "z", NA))
    expect_output(print(explain_prediction(fit, d[10, ])), "x \\+4.*z \\+3")
  }
  names_of <- function(f) utils::head(colnames(parts_of(line(f), d)), -1L)
  expect_identical(names_of(y ~ m + exp(z)), c("m[a]", "m[b]", "exp(z)"))
  expect_identical(names_of(y ~ m[, 1] + m[, 2]), c("m[, 1]", "m[, 2]"))
})
