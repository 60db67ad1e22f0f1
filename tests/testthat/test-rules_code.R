skip_if_not_installed("withr")

test_that("each row satisfies the code of its own leaf alone", {
  expect_for_seeds(1:150, function(seed) {
    case <- random_case(seed, 4:80)
    fit <- fit_case(case, random_limits(), digits = seed %% 4)
    rows <- rbind(case$x, case$fresh)
    all.equal(leaves_of(fit, rows), leaves_by_code(tree_rules(fit), rows))
  })
})

test_that("code and words are the same under any options, locale or zone", {
  set.seed(1)
  x <- random_predictors(column_kinds, 150, gaps = 0.1)
  x$x1 <- x$x1 * 1e-7
  x$x2 <- x$x2 * 1e15
  y <- rnorm(150) * 1e4
  fresh <- rbind(x, random_predictors(column_kinds, 200, 0.1, fresh = TRUE))
  plain <- cart_regressor(x, y, prune = "none")
  expected <- list(tree_rules(plain), printed_lines(plain, n = Inf))
  leaves <- leaves_of(plain, fresh)
  expect_unchanged <- function() {
    fit <- expect_silent(cart_regressor(x, y, prune = "none"))
    expect_identical(
      list(tree_rules(fit), printed_lines(fit, n = Inf)),
      expected
    )
    expect_identical(printed_lines(summary(fit)), summarised)
    expect_identical(leaves_of(plain, fresh), leaves)
    expect_identical(leaves_by_code(expected[[1]], fresh), leaves)
  }
  summarised <- printed_lines(summary(plain))
  withr::with_options(list(OutDec = ","), expect_unchanged())
  withr::with_options(list(scipen = 100, digits = 22), expect_unchanged())
  withr::with_options(list(scipen = -9, digits = 1), expect_unchanged())
  withr::with_options(list(digits.secs = 6), expect_unchanged())
  withr::with_timezone("NPT-5:45", expect_unchanged())
  for (locale in c("C", "C.UTF-8", "en_US.UTF-8", "tr_TR.UTF-8")) {
    suppressWarnings(
      withr::with_locale(
        c(LC_COLLATE = locale, LC_CTYPE = locale),
        expect_unchanged()
      )
    )
  }
})

test_that("R reads each printed cut back as the stored number", {
  set.seed(1)
  columns <- list(
    rnorm(400),
    rnorm(400) * 10^runif(400, -320, 307),
    1 + 1:200 * 2^-52,
    1e15 + runif(200) * 1000,
    0.1 + runif(400) * 1e-11,
    c(0, 1e-7, 1.6e308, 1.7e308, 5e-324, -Inf, Inf)
  )
  for (x in columns) {
    x <- sort(unique(x))
    fit <- cart_regressor(x, seq_along(x), prune = "none")
    expect_identical(predict(fit, x), as.numeric(seq_along(x)))
    rules <- grep("<=", printed_lines(fit, n = Inf), value = TRUE)
    cuts <- as.numeric(sub(".*<= (\\S+).*", "\\1", rules))
    expect_identical(cuts, sort(tree_nodes(fit)$threshold))
    expect_identical(predict(fit, cuts), as.numeric(seq_along(cuts)))
    expect_true_rules(fit, data.frame(x = c(x, cuts, NA)))
  }
})

test_that("code is true of odd dates and times", {
  columns <- list(
    .Date(c(-800000, -1, 0, 0.25, 0.5, 3e6, 4e6, Inf)),
    .POSIXct(c(-1e11, -0.75, -0.25, 0, 1e-3, 1.7e9, 1.7e9 + 1e-4, 1e12), "UTC"),
    # The hour that comes twice when the clocks go back.
    .POSIXct(1730610000 + 900 * 0:8, "EST5EDT")
  )
  for (x in columns) {
    fit <- cart_regressor(x, seq_along(x), prune = "none")
    expect_identical(predict(fit, x), as.numeric(seq_along(x)))
    expect_true_rules(fit, data.frame(x = c(x, x + 0.5, x + 1)))
    expect_identical(anyDuplicated(tree_rules(fit)$rule), 0L)
  }
})

awkward <- c(
  "two words",
  "it's \"so\"",
  "back`tick",
  "100%s %d",
  "a, b",
  "line\nbreak",
  "back\\slash",
  "\u4ef7\u683c",
  "stop(\"run\")",
  "\"); stop(\"run",
  "if",
  "NA",
  "TRUE",
  "c",
  "1st",
  "{x}"
)

test_that("awkward names stay text", {
  for (name in awkward) {
    d <- setNames(data.frame(1:4, c(0, 0, 1, 1)), c(name, "y"))
    fit <- cart_regressor(y ~ ., d, prune = "none")
    expect_identical(tree_nodes(fit)$variable[1], name)
    expect_identical(predict(fit, d), d$y)
    expect_true_rules(fit, d)
    expect_length(printed_lines(fit), 5)
    expect_identical(fitted(update(fit, . ~ .)), d$y)
  }
})

test_that("awkward levels stay text, in the C locale too", {
  d <- data.frame(g = c(awkward, "", NA))
  y <- as.numeric(seq_len(nrow(d)))
  expect_kept <- function() {
    fit <- cart_regressor(d, y, prune = "none")
    expect_identical(predict(fit, d), y)
    expect_true_rules(fit, d)
    expect_length(grep("^if ", printed_lines(fit)), nrow(d))
  }
  expect_kept()
  withr::with_locale(c(LC_CTYPE = "C"), expect_kept())
})

test_that("code is true of terms that are calls", {
  third <- 1 / 3
  formulas <- list(
    mpg ~ I(wt * third) + log(hp),
    mpg ~ (wt > 3) + (!am),
    mpg ~ ifelse(am == 1, "manual", "auto") + cut(hp, c(0, 100, 400))
  )
  for (formula in formulas) {
    expect_true_rules(cart_regressor(formula, mtcars, prune = "none"), mtcars)
  }
})

test_that("code is true of integer64 columns", {
  skip_if_not_installed("bit64")
  rows <- data.frame(x = -5:6, y = (1:12)^1.5)
  wide <- transform(rows, x = bit64::as.integer64(x))
  formulas <- c(
    y ~ x,
    y ~ I(x / 3),
    y ~ scale(x),
    y ~ poly(x, 2),
    y ~ factor(x),
    y ~ cut(x, c(-10, -2.5, 10))
  )
  for (formula in formulas) {
    for (training in list(rows, wide)) {
      expect_true_rules(cart_regressor(formula, training, prune = "none"), wide)
    }
  }
  expect_true_rules(cart_regressor(y ~ x, rows / 7, prune = "none"), wide)
})

test_that("code holds the user's own functions, and what they use", {
  formulas <- local({
    k <- 3
    rates <- list(low = 1 / 3, high = 2)
    logit <- stats::qlogis
    model <- stats::lm(mpg ~ wt, mtcars)
    halve <- function(v, n) if (n == 0) v else again(v / 2, n - 1)
    again <- function(v, n) halve(v, n) * pi
    wt <- function(v) halve(v, k) * rates$low
    c(
      mpg ~ wt(wt),
      mpg ~ sapply(hp, halve, 2),
      mpg ~ logit(wt / 6),
      mpg ~ I(wt * rates$high),
      mpg ~ stats::predict(model, data.frame(wt = wt))
    )
  })
  rows <- transform(mtcars, pi = 0, k = 0)
  for (formula in formulas) {
    expect_true_rules(cart_regressor(formula, mtcars, max_depth = 2), rows)
  }
})

test_that("code that writes numbers as text ignores the decimal mark", {
  rows <- data.frame(x = -5:6 / 4, y = (1:12)^1.5)
  formulas <- c(
    y ~ factor(x),
    y ~ cut(x, c(-10, -0.5, 10)),
    y ~ paste("at", x),
    y ~ I(as.character(x) == "0.5")
  )
  withr::local_options(OutDec = ",")
  for (formula in formulas) {
    expect_true_rules(cart_regressor(formula, rows, prune = "none"), rows)
  }
  expect_identical(getOption("OutDec"), ",")
})

test_that("code parses with marks of direction in names and levels", {
  skip_if_not(l10n_info()[["UTF-8"]])
  for (mark in intToUtf8(c(0x202e, 0x200f, 0x2066), multiple = TRUE)) {
    name <- paste0("a", mark, "\\u202e")
    rows <- data.frame(1:4, g = c(name, "b"), y = c(1, 3, 5, 8))
    names(rows)[1] <- name
    for (term in list(as.name(name), call("abs", as.name(name)), quote(g))) {
      formula <- stats::as.formula(call("~", quote(y), term))
      expect_true_rules(cart_regressor(formula, rows, prune = "none"), rows)
    }
  }
})

test_that("a cut just below a round number reads as a strict test", {
  below <- function(x) x - 2^(ceiling(log2(abs(x))) - 53)
  expect_identical(
    strict_limit(c(below(c(30, -2.5, 0.1)), -2^-1074, 30, 1 / 3, Inf, NA)),
    c(30, -2.5, 0.1, 0, NA, NA, NA, NA)
  )
  rows <- data.frame(age = c(10, 25, 40), y = c(0, 1, 9))
  fit <- cart_regressor(y ~ age, rows, prune = "none")
  fit$tree$threshold[1:2] <- below(c(30, 20.5))
  expect_identical(
    tree_rules(fit)$rule,
    c("age < 20.5", "20.5 <= age < 30", "age >= 30")
  )
  expect_among(c("< 30", ">= 30"), drawn_text(plot(fit)))
  expect_true_rules(fit, data.frame(age = c(20.5, below(c(20.5, 30)), 30)))
  skip_if_not_installed("bit64")
  expect_true_rules(fit, data.frame(age = bit64::as.integer64(19:31)))
})

test_that("code gives the user's function doubles, as predict() does", {
  square <- function(k) k * k
  rows <- data.frame(k = 1:30 * 10000L, y = sqrt(1:30))
  rows$m <- cbind(rows$k, 1L)
  for (formula in c(y ~ square(k), y ~ square(m)[, 1], y ~ square(k / 7))) {
    expect_true_rules(cart_regressor(formula, rows, max_depth = 3), rows)
  }
  skip_if_not_installed("bit64")
  fit <- cart_regressor(y ~ square(k), rows, max_depth = 3)
  expect_true_rules(fit, data.frame(k = bit64::as.integer64(10^(1:12))))
})
