skip_if_not_installed("DBI")

test_that("the four points give one flat CASE", {
  sql <- as_sql(cart_regressor(c(1, 2, 2, 3), c(1, 2, 3, 6)))
  expect_s4_class(sql, "SQL")
  expect_identical(
    strsplit(as.character(sql), "\n")[[1]],
    c(
      "CASE",
      "  WHEN \"x\" <= 1.5e0 THEN 1e0",
      "  WHEN (\"x\" > 1.5e0 AND \"x\" <= 2.5e0 OR \"x\" IS NULL) THEN 2.5e0",
      "  ELSE 6e0",
      "END"
    )
  )
})

test_that("bad arguments are refused", {
  fit <- cart_regressor(1:4, 1:4)
  expect_error(as_sql(mtcars), class = "cartreg_argument_error")
  expect_error(as_sql(fit, "sqlite"), "`con`", class = "cartreg_error")
})

test_on_databases("every kind of fit and column equals predict()", \(con) {
  for (gaps in c(0, 0.15)) {
    set.seed(1)
    fits <- export_fits(export_table(200, gaps = gaps))
    new <- export_table(600, fresh = TRUE)
    store_rows(con, new)
    for (name in names(fits)) {
      expect_sql_predicts(con, fits[[name]], new, name)
    }
  }
})

test_on_databases("standard SQL runs as it is", function(con) {
  table <- transform(airquality, Month = month.name[Month], hot = Temp > 80)
  fit <- cart_regressor(Ozone ~ . - Temp, table)
  store_rows(con, table)
  expect_equal(score_rows(con, sql = as_sql(fit)), predict(fit, table))
})

test_on_databases("values on and beside a cut keep every digit", function(con) {
  set.seed(2)
  x <- stats::rnorm(300) * 10^sample(-12:12, 300, replace = TRUE)
  x <- c(x, x * (1 + 2^-52), -Inf, Inf)
  fit <- cart_regressor(x, stats::rnorm(length(x)))
  cuts <- stats::na.omit(tree_nodes(fit)$threshold)
  x <- c(x, cuts, cuts * (1 + 2^-52), cuts * (1 - 2^-53))
  # As text with 17 digits, since a driver may write fewer.
  store_rows(con, data.frame(x = 0))
  DBI::dbExecute(con, "DELETE FROM scored")
  DBI::dbExecute(
    con,
    "INSERT INTO scored VALUES ($1, $2)",
    params = list(
      if (inherits(con, "PqConnection")) sprintf("%.17g", x) else x,
      seq_along(x)
    )
  )
  expect_identical(score_rows(con, fit), predict(fit, x))
})

test_on_databases("a deep tree does not nest", function(con) {
  table <- data.frame(x = 1:1500, y = 0:1)
  fit <- cart_regressor(y ~ x, table)
  expect_gt(max(tree_nodes(fit)$depth), 1000)
  store_rows(con, table)
  expect_sql_predicts(con, fit, table)
})

test_that("a rule on over a thousand predictors stays within SQLite's depth", {
  skip_if_not_installed("RSQLite")
  skip_on_cran()
  table <- as.data.frame(diag(1010))
  fit <- cart_regressor(table, 1.5^(1010:1 / 2))
  expect_gt(max(tree_nodes(fit)$depth), 1000)
  con <- DBI::dbConnect(RSQLite::SQLite())
  on.exit(DBI::dbDisconnect(con))
  # The first rule alone, which is the longest: all of them are half a million
  # comparisons.
  first <- strsplit(as.character(as_sql(fit, con)), "\n")[[1]][2]
  store_rows(con, table[1009:1010, ])
  expect_equal(
    score_rows(con, sql = paste("CASE", first, "END")),
    c(NA, predict(fit, table[1010, ]))
  )
})

test_on_databases("infinite terms that cancel give the mean", function(con) {
  set.seed(3)
  table <- data.frame(a = stats::runif(40), b = stats::runif(40))
  fit <- cart_regressor(
    table,
    table$a - table$b,
    leaf = "linear",
    max_depth = 0
  )
  new <- data.frame(a = c(Inf, Inf, 9, NA, NaN), b = c(Inf, 0, 99, 0.5, NA))
  store_rows(con, new)
  expect_sql_predicts(con, fit, new)
  expect_equal(score_rows(con, fit)[1], mean(table$a - table$b))
})

test_on_databases("the expression works in dbplyr's mutate()", function(con) {
  skip_if_not_installed("dbplyr")
  fit <- cart_regressor(Ozone ~ ., airquality, max_depth = 3)
  store_rows(con, airquality)
  scored <- dplyr::tbl(con, "scored") |>
    dplyr::mutate(p = !!dbplyr::sql(as.character(as_sql(fit, con)))) |>
    dplyr::collect()
  expect_equal(scored$p[order(scored$id)], predict(fit, airquality))
})
