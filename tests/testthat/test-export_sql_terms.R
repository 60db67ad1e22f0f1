skip_if_not_installed("DBI")

term_table <- function() {
  table <- expand.grid(
    a = c(-7L, -2L, 0L, 1L, 3L, 11L, NA),
    b = c(-3L, 0L, 2L, 5L, NA),
    g = c("u", "v'", NA),
    stringsAsFactors = FALSE
  )
  table$z <- seq_len(nrow(table)) / 7
  table$flag <- table$a > table$b
  table$y <- sin(seq_len(nrow(table)))
  table
}

test_on_databases("terms are computed as in R", function(con) {
  table <- term_table()
  store_rows(con, table)
  terms <- expression(
    I(a / b),
    I(a / 2),
    I(-a * b - -1 + (+z)),
    I(a^2),
    I(a^-1),
    I(a^0.5),
    I(a^3),
    log(a),
    log(a, 3),
    log(base = 10, z),
    log2(a),
    log10(a),
    log1p(b),
    sqrt(a),
    exp(a * 150),
    abs(a),
    floor(a / b),
    ceiling(z),
    pmin(a, b),
    pmax(a, 2),
    I(a > b),
    I(a == b),
    I(z * flag),
    I(!a | flag),
    ifelse(b, z, 0),
    I(g != "u"),
    I(log(a) > 0.5),
    I(g == "v'" | !flag & b != 2),
    I((a >= 1) * z),
    ifelse(flag, z, a),
    scale(z),
    scale(a, center = FALSE),
    poly(z, 4),
    poly(a, 3, raw = TRUE)
  )
  fits <- term_fits(terms, table, max_leaves = 3)
  expect_terms_agree(con, fits, table)
  frozen <- term_fits(expression(I(z - mean(z))), table, max_leaves = 3)
  expect_sql_predicts(con, frozen, table)
  labelled <- term_fits(expression(factor(a), ordered(b), as.factor(g)), table)
  fits <- c(fits, labelled)
  expect_sql_predicts(con, fits, table)
  for (fit in fits) {
    expect_identical(as_sql(through_json(fit), con), as_sql(fit, con))
  }
})

test_on_databases("a linear leaf's logarithm is natural", function(con) {
  table <- data.frame(x = 1:30, y = 2 * log(1:30))
  fit <- cart_regressor(y ~ log(x), table, leaf = "linear", max_depth = 0)
  store_rows(con, table)
  expect_equal(score_rows(con, fit), table$y)
})

test_that("a term that cannot be translated is named, if the tree uses it", {
  table <- term_table()
  table$m <- cbind(table$z, table$a)
  table$day <- as.Date("2020-01-01") + seq_len(nrow(table))
  table$g[1:9] <- "1"
  sqrt <- function(x) -x
  terms <- expression(
    sin(z),
    sqrt(z),
    I(a^z),
    I(g > "u"),
    I(g == 1),
    I(a == "1"),
    I(day > 18300),
    stats::poly(z, 2),
    cut(z, c(0, 3, 20)),
    factor(flag),
    factor(z > 2),
    pmin(a, b, na.rm = TRUE),
    m
  )
  for (term in terms) {
    formula <- stats::as.formula(call("~", quote(y), term))
    error <- expect_error(
      as_sql(
        suppressWarnings(cart_regressor(formula, table, prune = "none")),
        dialect = "sqlite"
      ),
      class = "cartreg_sql_error"
    )
    expect_match(conditionMessage(error), deparse(term), fixed = TRUE)
  }
  unused <- cart_regressor(y ~ z + sin(0 * z), table, max_depth = 1)
  expect_match(as_sql(unused, dialect = "sqlite"), "`z`", fixed = TRUE)
})
