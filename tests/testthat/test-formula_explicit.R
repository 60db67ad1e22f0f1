noon <- as.POSIXct("2024-01-01 12:00", "UTC")

test_that("a difference of times keeps its training units in any batch", {
  d <- data.frame(a = noon, b = noon + 3600 * 1:20, y = 1:20 + 0.1)
  new <- data.frame(a = noon, b = noon + 3600 * c(2, 10, 0.5))
  formulas <- c(
    y ~ as.numeric(b - a),
    y ~ as.integer(difftime(b, a)),
    y ~ log(as.numeric(abs(a - b))),
    y ~ I(b - a)
  )
  for (formula in formulas) {
    fit <- expect_silent(cart_regressor(formula, d, prune = "none"))
    expect_equal(predict(fit, new), c(2.1, 10.1, 1.1))
    expect_equal(predict(through_json(fit), new), c(2.1, 10.1, 1.1))
    expect_true_rules(fit, new)
  }
})

test_that("integers of either size compute as doubles", {
  d <- data.frame(a = c(1L, 2L, 60000L, 70000L), y = 1:4)
  fit <- expect_silent(cart_regressor(y ~ I(a * a), d, prune = "none"))
  expect_identical(predict(fit, d), c(1, 2, 3, 4))
  expect_true_rules(fit, d)

  skip_if_not_installed("bit64")
  d <- data.frame(x = bit64::as.integer64(1:4), l = TRUE, y = 1:4)
  fit <- cart_regressor(y ~ I(x * 0.5), d, prune = "none")
  expect_identical(sort(tree_nodes(fit)$threshold), c(0.75, 1.25, 1.75))
  fit <- cart_regressor(y ~ ifelse(l, x, 0), d, prune = "none")
  expect_identical(sort(tree_nodes(fit)$threshold), c(1.5, 2.5, 3.5))
  expect_identical(
    fitted(cart_regressor(I(x * 0.5) ~ y, d, prune = "none")),
    1:4 / 2
  )
  d$x <- d$x + bit64::as.integer64(2^60)
  fit <- cart_regressor(y ~ I(x %% 2L), d, prune = "none")
  expect_identical(predict(fit, d), c(2, 3, 2, 3))
  expect_true_rules(fit, d)
})

test_that("a row's leaf is the same however it is stored, batched or run", {
  skip_if_not_installed("bit64")
  draw <- function(n, labels) {
    pick <- function(x) replace(sample(x, n, TRUE), runif(n) < 0.1, NA)
    data.frame(
      i = pick(c(-3:9, 6e4, 7e4)),
      k = pick(c(1, 25, 1e5, 2e6)),
      x = runif(n, 1, 9),
      z = runif(n),
      l = pick(c(TRUE, FALSE)),
      f = factor(pick(labels), rev(labels)),
      o = ordered(pick(labels[1:3]), labels[3:1]),
      s = pick(labels),
      day = as.Date("2024-01-01") + pick(1:90),
      a = noon,
      b = noon + pick(c(30, 600, 3600 * 1:50)),
      w = as.difftime(pick(1:12 * 30), units = "mins"),
      y = rnorm(n)
    )
  }
  terms <- expression(
    k,
    f,
    o,
    s,
    l,
    day,
    b,
    w,
    I(i * i),
    I(i * 0.5),
    I(i * k),
    exp(i / 1e4),
    ifelse(l, i, 0.5),
    pmax(i, 2.5),
    I(i %/% 2L),
    log(k),
    factor(k),
    as.character(k),
    paste0(s, k),
    ordered(k),
    factor(k * 10),
    cut(x, c(0, 2.5, 9)),
    poly(x, 2),
    poly(x, z, degree = 2),
    scale(x),
    as.integer(f),
    I(as.numeric(f) %% 2),
    I(f == "b"),
    I(o > "b"),
    as.integer(o),
    nchar(s),
    ifelse(l, s, "none"),
    as.numeric(day),
    format(day, "%m"),
    format(b, "%H"),
    as.numeric(b - a),
    I(b - a),
    I(b - a > 600),
    as.numeric(w),
    I(w > 100),
    I(w * 2),
    round(w / 7)
  )
  restore <- function(d) {
    whole <- sample(c(as.double, as.integer, bit64::as.integer64), 1)[[1]]
    d[c("i", "k")] <- lapply(d[c("i", "k")], whole)
    d[c("f", "o", "s")] <- lapply(d[c("f", "o", "s")], function(x) {
      sample(c(identity, factor), 1)[[1]](as.character(x))
    })
    attr(d$b, "tzone") <- sample(c("UTC", "Asia/Tokyo"), 1)
    units(d$w) <- sample(c("secs", "hours"), 1)
    d
  }
  expect_for_seeds(seq_len(2 * length(terms)), function(seed) {
    set.seed(seed)
    term <- terms[[(seed - 1) %% length(terms) + 1]]
    train <- draw(60, c("a", "b", "cc", "ddd"))
    if (seed > length(terms)) {
      train[c("i", "k")] <- lapply(train[c("i", "k")], as.integer)
    }
    fit <- withCallingHandlers(
      cart_regressor(eval(call("~", quote(y), term)), train, prune = "none"),
      cartreg_warning = function(w) invokeRestart("muffleWarning")
    )
    new <- draw(12, c("a", "b", "cc", "new", "newer"))
    rules <- tree_rules(fit)
    rows <- sample(12, 5)
    other <- restore(new)
    wanted <- leaves_of(fit, new)
    ways <- list(
      alone = vapply(1:12, function(i) leaves_of(fit, new[i, ]), 0L),
      batch = replace(wanted, rows, leaves_of(fit, droplevels(new[rows, ]))),
      stored = leaves_of(fit, other),
      options = withr::with_options(
        list(scipen = -5, digits = 3, OutDec = ","),
        leaves_of(fit, new)
      ),
      code = leaves_by_code(rules, new),
      stored_code = leaves_by_code(rules, other),
      options_code = withr::with_options(
        list(scipen = 99),
        leaves_by_code(rules, new)
      )
    )
    differ <- names(ways)[!vapply(ways, identical, NA, wanted)]
    if (length(differ) == 0) TRUE else paste(deparse1(term), toString(differ))
  })
})

test_that("a matrix inside a term keeps its shape in rule code", {
  d <- data.frame(m = I(cbind(1:6, c(3L, 1L))), f = factor(1:2), y = 6:1 / 2)
  terms <- expression(m[, 1], rowSums(m * 2), I(m * 2), m[, 1] * as.integer(f))
  for (term in terms) {
    fit <- cart_regressor(eval(bquote(y ~ I(.(term)))), d, prune = "none")
    expect_true_rules(fit, d)
  }
})
