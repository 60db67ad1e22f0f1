flats <- function(n = 120) {
  d <- data.frame(
    area = stats::runif(n, 20, 90),
    type = rep_len(c("barn", "flat", "hut", "loft", "villa", "yurt"), n),
    lift = rep_len(c(TRUE, FALSE, FALSE, FALSE, FALSE), n),
    grade = ordered(sample(c("c", "b", "a"), n, TRUE), c("c", "b", "a")),
    sold = as.Date("2020-01-01") + sample(300, n, TRUE)
  )
  d$price <- 310 +
    4 * d$area +
    180 * (d$type %in% c("flat", "loft")) +
    25 * d$lift +
    7 * as.integer(d$grade) -
    0.5 * as.double(d$sold - as.Date("2020-01-01"))
  d
}

additive <- function(formula, data, ...) {
  cart_regressor(formula, data, leaf = "additive", prune = "none", ...)
}

test_that("an additive leaf finds steps, and slopes on ranks and dates", {
  set.seed(1)
  fit <- additive(price ~ ., flats())
  expected <- c(
    leaf = 1,
    `(Intercept)` = 310 + 0.5 * as.double(as.Date("2020-01-01")),
    area = 4,
    `(type in {flat, loft})` = 180,
    `(lift = TRUE)` = 25,
    `rank(grade)` = 7,
    `days(sold)` = -0.5
  )
  expect_equal(unlist(coef(fit)), expected)
  expect_match(
    paste(printed_lines(fit), collapse = " "),
    "+ 180 * (type in {flat, loft})",
    fixed = TRUE
  )
})

test_that("its equation is that of lm() on the same terms, with weights", {
  set.seed(2)
  d <- flats()
  d$price <- d$price + stats::rnorm(120, sd = 3)
  w <- stats::runif(120, 0.5, 2)
  fit <- cart_regressor(
    price ~ .,
    d,
    weights = w,
    leaf = "additive",
    max_depth = 0
  )
  peer <- stats::lm(
    price ~ area +
      I(type %in% c("flat", "loft")) +
      lift +
      as.integer(grade) +
      sold,
    d,
    weights = w
  )
  expect_equal(unname(unlist(coef(fit))[-1]), unname(coef(peer)))
})

test_that("a step is 0 for a gap or an unseen level", {
  d <- data.frame(g = rep(c("a", "b", "b"), 6), x = 1:18)
  d$y <- d$x + 20 * (d$g == "a")
  fit <- additive(y ~ ., d)
  new <- data.frame(g = c("a", "b", NA, "z"), x = 10)
  expect_equal(predict_unseen(fit, new), c(30, 10, 10, 10))
  steps <- suppressWarnings(explain_prediction(fit, new))
  expect_equal(steps$change[steps$variable %in% "g"], c(40, -20, -20, -20) / 3)
})

test_that("with numbers alone, additive leaves are linear ones", {
  fit <- function(leaf) {
    cart_regressor(Ozone ~ ., airquality, leaf = leaf, shrink = 5)$tree
  }
  expect_identical(fit("additive"), fit("linear"))
})

additive_fits <- function(table) {
  list(
    deep = additive(y ~ ., table, max_depth = 3),
    shrunk = additive(y ~ ., table, max_depth = 2, shrink = "cv", folds = 3),
    moments = additive(
      I(as.double(day) + as.double(time) %% 60 + as.double(rank)) ~
        day + time + rank + wait,
      table,
      max_depth = 0
    )
  )
}

test_that("explanations, JSON and partykit agree with predict()", {
  set.seed(3)
  new <- export_table(60, fresh = TRUE)
  for (fit in additive_fits(export_table(300))[1:2]) {
    expected <- predict_unseen(fit, new)
    steps <- suppressWarnings(explain_prediction(fit, new))
    expect_equal(as.vector(rowsum(steps$change, steps$row)), expected)
    expect_identical(through_json(fit)$tree, fit$tree)
    expect_identical(predict_unseen(through_json(fit), new), expected)
    if (requireNamespace("partykit", quietly = TRUE)) {
      party <- partykit::as.party(fit)
      expect_equal(unname(predict_unseen(party, new)), expected)
    }
  }
})

test_on_databases("additive leaves predict as in R", function(con) {
  set.seed(4)
  fits <- additive_fits(export_table(300))
  new <- store_rows(con, export_table(80, fresh = TRUE))
  scores <- select_rows(con, vapply(fits, \(fit) paste(as_sql(fit, con)), ""))
  # A time is some 2e9 seconds, so its term loses digits.
  expect_equal(
    scores,
    unname(lapply(fits, predict_unseen, new)),
    tolerance = 1e-6
  )
})

test_that("damaged steps are refused", {
  set.seed(1)
  fit <- additive(price ~ ., flats())
  damaged <- function(field, value) {
    fit$tree$linear[[field]][[1L]] <- value
    expect_error(coef(fit), class = "cartreg_error")
  }
  damaged("levels", c(2L, 4L, 9L))
  damaged("levels", 2L)
  damaged("set_sizes", c(3L, -1L, 1L, 0L, 0L))
  damaged("set_sizes", 3L)
})
