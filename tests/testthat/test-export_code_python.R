test_that("terms have their values in R, also where Python would raise", {
  values <- c(-Inf, -2, -1, -0.5, 0, 1e-20, 1, 3, 8, 1e200, Inf, NA)
  table <- expand.grid(a = values, b = c(-1, 0, 0.5, 3, NA))
  table$z <- cos(seq_len(60))
  table$flag <- rep_len(c(TRUE, FALSE, NA, TRUE, FALSE), 60)
  table$g <- rep_len(c("u", "v", NA, "v", "w"), 60)
  table$y <- sin(seq_len(60))
  terms <- expression(
    I(a / b),
    I(-a * b - -1 + (+z)),
    I(a^2),
    I(a^b),
    log(a),
    log(a, 3),
    log2(a),
    log10(a),
    log1p(a),
    sqrt(a),
    exp(a * 150),
    abs(a),
    floor(a / b),
    ceiling(a),
    pmin(a, b),
    pmax(a, b),
    I((a > b) + 2 * (a >= b) + 4 * (a < b) + 8 * (a <= b)),
    I(+(a == b | !flag)),
    I(+(a != b & flag)),
    I(+(a | b)),
    I((g == "u") + 2 * ("w" != g)),
    ifelse(b, z, a),
    scale(z),
    poly(z, 3)
  )
  fits <- term_fits(terms, table, max_leaves = 2)
  programs <- lapply(fits, function(fit) {
    last <- lapply(fit$predictors, \(x) x[[length(x)]])
    body <- sprintf("return repr(%s)", python_read(last, fit))
    python_language$program(body, python_language$helpers())
  })
  results <- run_python(programs, table)
  for (i in seq_along(terms)) {
    expected <- as.matrix(suppressWarnings(eval(terms[[i]], table)))
    expected <- as.vector(expected[, ncol(expected)])
    got <- as.double(unlist(results[[i]]))
    same <- got == expected | abs(got / expected - 1) < 1e-12
    wrong <- ifelse(is.na(same), !is.na(got) | !is.na(expected), !same)
    expect_identical(which(wrong), integer(), label = names(fits)[i])
  }
  trees <- expression(I(a > b), I(g == "u"), log(a), factor(b), ordered(b))
  expect_code_predicts(term_fits(trees, table), table)
})

test_that("a number is matched to the level that R makes of it", {
  table <- data.frame(k = c(1e5, 1e-5, 0.3, 0, -2, Inf), y = 1:6)
  rows <- data.frame(k = c(table$k, 3 * 0.1, -0, 7, NA))
  expect_code_predicts(term_fits(expression(factor(k)), table), rows)
})

test_that("values may be text, as from a CSV file", {
  table <- data.frame(
    x = c(1, 2, NA),
    flag = c(TRUE, FALSE, NA),
    day = as.Date(c("2024-01-01", "2024-01-03", NA)),
    time = as.POSIXct(c("2024-01-01 10:00", "2024-01-01 11:00", NA), "UTC"),
    y = c(1, 2, 3)
  )
  fits <- term_fits(expression(x, flag, day, time), table)
  rows <- sprintf(
    "dict(x='%s', flag='%s', day='%s', time='%s')",
    c("1", "2.0", ""),
    c("TRUE", "False", ""),
    c("2024-01-01", "2024-01-03", ""),
    c("2024-01-01T12:00:00+02:00", "2024-01-01T11:00:00Z", "")
  )
  for (result in run_python(lapply(fits, as_code), rows)) {
    expect_equal(unlist(result), c(1, 2, 3))
  }
  wrong <- run_python(as_code(fits$x), c("{'x': 'ten'}", "{'X': 1}"))[[1]]
  expect_match(wrong[[1]], "ValueError")
  expect_match(wrong[[2]], "KeyError")
})

test_that("a time needs a zone, unless the tree was fitted in UTC", {
  code <- lapply(c("UTC", "Asia/Tokyo"), function(zone) {
    datetime <- as.POSIXct(c("2024-01-01 10:00", "2024-01-01 12:00"), zone)
    as_code(cart_regressor(y ~ datetime, data.frame(datetime, y = 1:2)))
  })
  times <- sprintf("{'datetime': '2024-01-01 10:00:00%s'}", c("", "+09:00"))
  results <- run_python(code, times)
  expect_equal(unlist(results[[1]]), c(1, 1))
  expect_match(results[[2]][[1]], "ValueError.*a time zone")
  expect_equal(results[[2]][[2]], 1)
})

test_that("a term without a translation is refused by name", {
  terms <- expression(sin(wt), cut(wt, 3), pmin(wt, 3, na.rm = TRUE))
  table <- data.frame(wt = mtcars$wt, y = mtcars$mpg)
  fits <- term_fits(terms, table, max_depth = 1)
  for (term in names(fits)) {
    expect_error(
      as_code(fits[[term]], "python"),
      paste0("`", term, "` cannot be written in Python"),
      fixed = TRUE,
      class = "cartreg_code_error"
    )
  }
})
