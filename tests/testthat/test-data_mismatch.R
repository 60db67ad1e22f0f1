steps <- c(0, 0, 10, 10)

test_that("a bare NA in new data is missing, in any type", {
  for (kind in column_kinds) {
    set.seed(1)
    fit <- cart_regressor(random_column(kind, 2)[c(1, 2, NA, NA)], steps)
    new <- data.frame(x = c(NA, NA))
    expect_identical(expect_silent(predict(fit, new)), c(10, 10), info = kind)
    expect_true_rules(fit, new)
  }
})

test_that("declared levels go by rank, and undeclared ones as missing", {
  ranks <- c("none", "low", "good", "top")
  fit <- cart_regressor(ordered(c("low", "good", NA), ranks), c(1, 2, 9))
  expect_identical(expect_silent(predict(fit, ranks)), c(1, 1, 2, 2))
  expect_identical(predict(fit, ordered(ranks, rev(ranks))), c(1, 1, 2, 2))
  expect_identical(expect_one_warning(predict(fit, "odd"), "odd"), 9)
})

test_that("unseen levels are predicted, with one warning", {
  d <- data.frame(g = c("a", "b", "b", "b"), h = c("u", "u", "u", "v"), k = "k")
  fit <- cart_regressor(d, c(0, 10, 10, 12))
  new <- data.frame(g = c("new", "newer"), h = c("v", "w"), k = "other")
  expect_identical(expect_one_warning(predict(fit, new), "newer"), c(12, 10))
  expect_silent(predict(fit, transform(d, k = "other")))
})

test_that("a level seen only in dropped rows is unseen", {
  x <- c("a", "b", "b", "c", "d")
  fit <- cart_regressor(x, c(1, 5, 5, NA, 7), weights = c(1, 1, 1, 1, 0))
  expect_identical(expect_one_warning(predict(fit, x[4:5]), "\"d\""), c(5, 5))
})

test_that("other time zones and units are converted", {
  times <- as.POSIXct("2024-07-01 12:00:00", tz = "UTC") + 3600 * 0:3
  fit <- cart_regressor(times, 1:4, prune = "none")
  for (new in list(.POSIXct(times, "JST-9"), as.POSIXlt(times, "EST5"))) {
    expect_identical(predict(fit, new), c(1, 2, 3, 4))
    expect_true_rules(fit, data.frame(x = new))
  }
  fit <- cart_regressor(as.difftime(1:4, units = "hours"), 1:4)
  new <- data.frame(x = as.difftime(c(60, 90, 91, 600), units = "mins"))
  expect_identical(predict(fit, new), c(1, 1, 2, 4))
  expect_true_rules(fit, new)
})

test_that("a change of type between fit and predict is refused", {
  numbers <- cart_regressor(1:4, steps)
  expect_refusal(predict(numbers, c("1", "2")), "`x` was numeric.*text")
  expect_refusal(predict(numbers, factor(c("1", "2", "N/A"))), "N/A")
  expect_refusal(predict(numbers, .Date(1)), "numeric.*Date")
  expect_refusal(predict(numbers, TRUE), "numeric.*logical")
  dates <- cart_regressor(.Date(1:4), steps, prune = "none")
  expect_refusal(predict(dates, .POSIXct(1)), "Date.*POSIXct")
  expect_refusal(predict(dates, "1970-01-02"), "Date.*text")
  expect_refusal(predict(cart_regressor(factor(1:4), steps), 1), "numeric")
  hours <- cart_regressor(as.difftime(1:4, units = "hours"), steps)
  expect_refusal(predict(hours, 1), "difftime.*numeric")
})

test_that("a used column without a value in many rows is refused", {
  d <- data.frame(x = 1:10, idle = 1, y = c(1, 1, 1, rep(9, 7)))
  fit <- cart_regressor(y ~ ., d)
  for (missing in list(NA, NA_real_, NaN, NA_character_)) {
    expect_error(
      predict(fit, transform(d, x = missing)),
      "no value of `x` in any of its 10 rows",
      class = "cartreg_empty_column_error"
    )
  }
  expect_silent(predict(fit, data.frame(x = rep(NA, 3))))
  expect_silent(predict(fit, data.frame(x = c(rep(NA, 99), 1))))
  expect_silent(predict(fit, transform(d, idle = NA)))

  d$x[1] <- NA
  fit <- cart_regressor(y ~ log(x), d)
  expect_silent(predict(fit, data.frame(x = rep(NA_real_, 10))))
  expect_refusal(predict(fit, data.frame(x = rep(NA_real_, 30))), "log[(]x[)]")
})

test_that("as many missing values as training had may be predicted together", {
  fit <- cart_regressor(Temp ~ Ozone, airquality, max_depth = 2)
  missing <- is.na(airquality$Ozone)
  expect_identical(
    expect_one_warning(predict(fit, airquality[missing, ]), "37 rows"),
    fitted(fit)[missing]
  )
})

test_that("many rows with only unseen levels are refused", {
  fit <- cart_regressor(c("male", "male", "female", "female"), steps)
  expect_refusal(predict(fit, rep(c("M", "F"), 15)), "\"M\".*\"male\"")
  expect_warning(
    predict(fit, c(rep("M", 99), "male")),
    class = "cartreg_unseen_level_warning"
  )
})

test_that("a level in another spelling is refused, and both are shown", {
  d <- data.frame(x = c(" a", "b c", "caf\u00e9"), y = 1:3)
  fit <- cart_regressor(y ~ x, d)
  expect_refusal(predict(fit, "a"), "\"a\".*\" a\"")
  expect_refusal(predict(fit, "cafe\u0301"), "U[+]0301.*U[+]00E9")
  for (x in c(
    "A",
    "b c.",
    "b\tc",
    "b  c",
    "b\u00a0c",
    "CAF\u00c9",
    "\ufeffb c"
  )) {
    expect_error(predict(fit, factor(x)), class = "cartreg_spelling_error")
  }
  coded <- cart_regressor(y ~ as.integer(x), transform(d, x = factor(x)))
  expect_error(predict(coded, "A"), class = "cartreg_spelling_error")
  genes <- cart_regressor(factor(c("AA", "Aa")), 1:2)
  expect_warning(predict(genes, "aa"), class = "cartreg_unseen_level_warning")
})

test_that("one new level may fill a batch", {
  fit <- cart_regressor(c("a", "b", "b"), c(1, 5, 5), prune = "none")
  expect_warning(
    expect_identical(predict(fit, rep("c", 100)), rep(5, 100)),
    class = "cartreg_unseen_level_warning"
  )
  expect_error(predict(fit, rep("", 100)), class = "cartreg_empty_column_error")
})

test_that("TRUE and FALSE do not stand in for other labels", {
  d <- data.frame(sex = c("F", "M"), y = rep(c(1, 5), 20))
  fit <- cart_regressor(y ~ sex, d)
  expect_error(predict(fit, read.csv(text = "sex\nF")), "colClasses")
  fit <- cart_regressor(y ~ sex, transform(d, sex = sex == "F"))
  expect_error(predict(fit, data.frame(sex = "yes")), "Recode it")
  expect_identical(predict(fit, data.frame(sex = "TRUE")), 1)
})
