skip_if_not_installed("DBI")

test_on_databases("logarithms of exact powers are whole", function(con) {
  near <- 2^c(3, 20, 29)
  table <- data.frame(x = c(2^c(-1022, -40:40, 1000, 1023), near + 1, near - 1))
  table$z <- 10^rep_len(-5:22, nrow(table))
  table$y <- seq_len(nrow(table))
  terms <- expression(
    ceiling(log2(x)),
    floor(log2(x)),
    floor(log(x, 2)),
    ceiling(log10(z)),
    floor(log(z, 10))
  )
  store_rows(con, table)
  expect_terms_agree(con, term_fits(terms, table), table)
})

test_on_databases("log1p() keeps small numbers apart", function(con) {
  table <- data.frame(x = c(-2, -1, -0.5, -1e-18, 0, 10^(-20:2), 1e300))
  table$y <- seq_len(nrow(table))
  store_rows(con, table)
  expect_terms_agree(con, term_fits(expression(log1p(x)), table), table)
})

infinite_terms <- expression(
  I(log(b) / 2),
  I(log(b) * -3 + 1),
  I(log(b) * a),
  I(log(b) + log(a)),
  I(log(b) - log(a)),
  I(log(b) / a),
  I(a / log(b)),
  I(log(b) / log(a)),
  I(log(b)^2),
  I(log(b)^3),
  I(log(b)^-1),
  I((a / b)^0.5),
  sqrt(a / b),
  log(a / b),
  log2(a / b),
  log10(a / b),
  log1p(a / b),
  I(exp(a * 800) / 2),
  I(pmin(a, Inf) * 2),
  scale(log(b), center = 1, scale = 2)
)

infinite_table <- function() {
  table <- expand.grid(a = c(-2, 0, 0.5, 1, 3, NA), b = c(0, 0.25, 1, 10, NA))
  table$y <- sin(seq_len(nrow(table)))
  table
}

test_on_databases("infinity survives arithmetic", function(con) {
  table <- infinite_table()
  store_rows(con, table)
  expect_terms_agree(con, term_fits(infinite_terms, table), table)
  trees <- term_fits(expression(I(log(b) / 2), I(a / b * 2)), table)
  expect_sql_predicts(con, trees, table)
})

test_on_databases("a term's SQL grows in step with the term", function(con) {
  table <- expand.grid(a = c(-2, 0, 3, NA), b = c(0, 0.5, 2), c = c(-1, 0, 7))
  table$y <- sin(seq_len(nrow(table)))
  store_rows(con, table)
  steps <- expression(z / b / c, b / z, log(z), pmax(z, c), ifelse(z > 1, b, c))
  nested <- function(step, times) {
    wrap <- function(z, i) do.call(substitute, list(step, list(z = z)))
    call("I", Reduce(wrap, seq_len(times), quote(a)))
  }
  size <- function(step, times) {
    fit <- term_fits(list(nested(step, times)), table)[[1L]]
    nchar(sql_predictor(1L, fit, sql_dialect(con)))
  }
  for (step in steps) {
    expect_lt(size(step, 12), 2.5 * size(step, 6))
  }
  terms <- c(lapply(steps, nested, 4), expression(I(a / -b), I(a / (b * c))))
  expect_terms_agree(con, term_fits(terms, table), table)
})

test_on_databases("an equation's terms may be infinite", function(con) {
  table <- expand.grid(a = 1:6, b = 1:6)
  table$y <- 3 * log(table$a) - 0.01 * log(table$b)
  fit <- cart_regressor(
    y ~ log(a) + log(b),
    table,
    leaf = "linear",
    max_depth = 0
  )
  expect_length(coef(fit), 4L)
  new <- expand.grid(a = c(-1, 0, 2, NA), b = c(0, 3, NA))
  store_rows(con, new)
  expect_sql_predicts(con, fit, new)
})

test_on_databases("limits hold an expression", function(con) {
  store_rows(con, data.frame(x = c(-1, 2, 9)))
  db <- sql_dialect(con)
  sql <- sql_within(rep("x", 4L), c(0, -Inf, 0, -Inf), c(5, 5, Inf, Inf), db)
  expect_equal(
    select_rows(con, sql),
    list(c(0, 2, 5), c(-1, 2, 5), c(0, 2, 9), c(-1, 2, 9))
  )
})
