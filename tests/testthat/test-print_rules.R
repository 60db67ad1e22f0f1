test_that("print() shows a header and one rule for each leaf", {
  fit <- cart_regressor(c(1, 2, 2, 3), c(1, 2, 3, 6), prune = "none")
  expect_identical(
    printed_lines(fit),
    c(
      "Regression tree for y: 4 rows, 3 leaves, depth 2",
      "Training RMSE 0.354, R-squared 0.964",
      "",
      "if x <= 1.5        then y = 1.0  (n = 1)",
      "if 1.5 < x <= 2.5  then y = 2.5  (n = 2)",
      "if x > 2.5         then y = 6.0  (n = 1)"
    )
  )
  expect_output(expect_identical(expect_invisible(print(fit)), fit))
})

test_that("a large tree prints its first rules, and how to see the rest", {
  fit <- cart_regressor(1:100, (1:100)^2, prune = "none")
  expect_text_snapshot(printed_lines(fit, n = 2))
  expect_lt(length(printed_lines(fit)), 40)
  expect_length(grep("^if ", printed_lines(fit, n = Inf)), 100)
  expect_refusal(print(fit, n = -1), "`n`")
})

test_that("printed values differ, however the response is scaled or shifted", {
  y <- c(1, 1.01, 2, 6)
  for (y in list(
    y + 1e9,
    y * 1e-12,
    y * 1e200,
    -y,
    1 + y * 1e-12,
    c(y[-4], 1e12)
  )) {
    rules <- grep("then", printed_lines(cart_regressor(1:4, y)), value = TRUE)
    values <- as.numeric(sub(".*y = (\\S+).*", "\\1", rules))
    expect_identical(rank(values), rank(y))
    expect_equal(values / y, rep(1, 4), tolerance = 0.01)
  }
})

test_that("leaves that a monotone constraint holds are marked", {
  # The halves' means are 4 and 10, so the left half must stay below 7.
  d <- data.frame(x = c(1, 1, 2, 2), z = c(1, 2, 1, 1), y = c(0, 8, 10, 10))
  fit <- cart_regressor(y ~ x + z, d, monotone = c(x = 1), prune = "none")
  expect_equal(fitted(fit), c(0, 7, 10, 10))
  for (one in list(fit, through_json(fit))) {
    marked <- grep("held from", printed_lines(one), value = TRUE)
    expect_length(marked, 1)
    expect_match(marked, "z > 1.*held from 8$")
  }
  for (one in list(
    prune_tree(fit, leaves = 2),
    cart_regressor(y ~ ., d, prune = "none")
  )) {
    expect_false(any(grepl("held", printed_lines(one), ignore.case = TRUE)))
  }
})

test_that("long rules wrap, hide no level and keep their endings aligned", {
  data <- data.frame(state = rep(state.name, 2), z = rep(1:2, each = 50))
  data$y <- 10 * (data$state > "N") + data$z
  fit <- suppressWarnings(cart_regressor(y ~ ., data, prune = "none"))
  lines <- printed_lines(fit)
  expect_lte(max(nchar(lines)), 80)
  columns <- regexpr("then y", lines, fixed = TRUE)
  expect_identical(sum(columns > 0), 4L)
  expect_length(unique(columns[columns > 0]), 1)
  for (state in state.name) {
    expect_match(lines, state, fixed = TRUE, all = FALSE)
  }
  expect_rules_route(printed_rules(fit), fit, data)
})

test_that("a rule breaks between conditions, and ends beside its last line", {
  data <- expand.grid(first_predictor_name = 1:2, second_predictor_name = 1:2)
  data$y <- c(0, 5, 1, 5)
  lines <- printed_lines(cart_regressor(y ~ ., data, prune = "none"))
  expect_identical(
    lines[-(1:3)],
    c(
      "if first_predictor_name <= 1.5",
      "   and second_predictor_name <= 1.5  then y = 0  (n = 1)",
      "if first_predictor_name <= 1.5",
      "   and second_predictor_name > 1.5   then y = 1  (n = 1)",
      "if first_predictor_name > 1.5        then y = 5  (n = 2)"
    )
  )
})

test_that("all leaves have the same decimals", {
  values <- function(y) {
    rules <- grep(
      "then",
      printed_lines(cart_regressor(seq_along(y), y, prune = "none")),
      value = TRUE
    )
    sub(".*y = (\\S+).*", "\\1", rules)
  }
  expect_identical(values(c(2.634, 12.187, 8)), c("2.63", "12.19", "8.00"))
  expect_identical(values(c(1, 20, 300)), c("1", "20", "300"))
  expect_identical(
    values(c(1.5e-5, 3e-4, 0.002)),
    c("0.000015", "0.000300", "0.002000")
  )
  expect_identical(
    values(c(-4.26, -1e-7, 3, 5.5, 7)),
    c("-4.26", "0.00", "3.00", "5.50", "7.00")
  )
})

test_that("rare rates can be read, and `digits` is obeyed", {
  rows <- data.frame(
    g = rep(c("a", "b"), each = 1000),
    y = rep(rep(c("bad", "good"), 2), c(6, 994, 14, 986))
  )
  fit <- cart_classifier(y ~ g, rows, max_depth = 1)
  shares <- function(...) {
    sub(
      ".*[(](.*%).*",
      "\\1",
      grep("^if", printed_lines(fit, ...), value = TRUE)
    )
  }
  expect_identical(shares(), c("0.60%", "1.4%"))
  expect_identical(shares(digits = 4), c("0.60%", "1.40%"))
  expect_among(c("0.60% bad (6)", "1.4% bad (14)"), drawn_text(plot(fit)))
  expect_identical(
    share_text(c(0, 0.00004, 0.632, 0.634, 0.9, 1), apart = TRUE),
    c("0%", "0.004%", "63.2%", "63.4%", "90%", "100%")
  )

  thirds <- cart_regressor(c(1, 2), c(1, 2) / 3, max_depth = 1)
  expect_match(printed_lines(thirds, digits = 5), "= 0.66667 ", all = FALSE)
  expect_error(print(fit, digits = 0), class = "cartreg_argument_error")
})

test_that("a leaf without events is marked as such", {
  rows <- data.frame(
    g = rep(c("a", "b"), each = 5),
    y = rep(c(0, 10), each = 5)
  )
  fit <- cart_regressor(y ~ g, rows, criterion = "poisson", max_depth = 1)
  lines <- printed_lines(fit)
  expect_match(grep("no events", lines, value = TRUE), "^if g = a")
  expect_false(any(grepl("held|monotone", lines, ignore.case = TRUE)))
})
