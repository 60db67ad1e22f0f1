skip_if_not_installed("DBI")

as_mariadb <- function(fit, ...) as_sql(fit, ..., dialect = "mariadb")

test_that("each split is one test, nested in the one above it", {
  x <- c(1, 2, 3, 4, 4, 4)
  sql <- as_mariadb(cart_regressor(x, c(1, 2, 8, 9, 9, 9), prune = "none"))
  expect_s4_class(sql, "SQL")
  expect_identical(
    strsplit(gsub("CAST(`x` AS DOUBLE)", "x", sql, fixed = TRUE), "\n")[[1]],
    c(
      "CASE",
      "  WHEN x <= 2.5e0 THEN CASE",
      "    WHEN x <= 1.5e0 THEN 1e0",
      "    ELSE 2e0",
      "  END",
      "  WHEN x <= 3.5e0 THEN 8e0",
      "  ELSE 9e0",
      "END"
    )
  )
})

test_that("a strict limit is written as it was set", {
  rows <- data.frame(age = c(20, 29, 30, 40), y = c(1, 2, 8, 9))
  root <- cart_regressor(y ~ age, rows, max_depth = 0)
  fit <- set_split(root, rows, 1, age < 30)
  expect_match(as_mariadb(fit), " (<|>=) 30e0 ")
})

test_that("bad arguments are refused", {
  fit <- cart_regressor(1:4, 1:4)
  expect_error(as_sql(mtcars), class = "cartreg_argument_error")
  expect_error(as_sql(fit, "sqlite"), "`con`", class = "cartreg_error")
  expect_error(
    as_mariadb(fit, type = "mean"),
    "`type`",
    class = "cartreg_error"
  )
  expect_error(
    as_mariadb(fit, type = "lwr"),
    class = "cartreg_no_intervals_error"
  )
  expect_error(as_mariadb(fit, type = "upr", level = 95), "`level`")
})

test_on_databases("every kind of fit and column equals predict()", \(con) {
  # Spark is slow to plan large trees.
  for (gaps in c(if (engine_name(con) != "Spark") 0, 0.15)) {
    set.seed(1)
    fits <- export_fits(export_table(200, gaps = gaps))
    new <- store_rows(con, export_table(600, fresh = TRUE))
    expect_sql_predicts(con, fits, new)
  }
})

test_on_databases("leaves and rules equal predict()", function(con) {
  set.seed(4)
  table <- export_table(200)
  new <- store_rows(con, export_table(200, fresh = TRUE))
  for (depth in c(0, 5)) {
    fit <- cart_regressor(y ~ ., table, max_depth = depth)
    types <- c("leaf", "rule")
    sql <- vapply(types, function(type) paste(as_sql(fit, con, type)), "")
    expect_identical(
      select_rows(con, sql),
      lapply(types, function(type) predict_unseen(fit, new, type = type))
    )
  }
})

test_that("leaves need no term that only an equation uses", {
  table <- data.frame(x = 1:30, y = 2 * sin(1:30))
  fit <- cart_regressor(y ~ sin(x), table, leaf = "linear", max_depth = 0)
  expect_error(as_mariadb(fit), "sin(x)", fixed = TRUE)
  expect_identical(as_mariadb(fit, type = "leaf"), DBI::SQL("1"))
})

test_on_databases("the ends of intervals equal predict()", function(con) {
  set.seed(5)
  table <- data.frame(x = stats::runif(300), z = stats::runif(300))
  table$y <- stats::rpois(300, 9 * table$z * (table$x > 0.5) + table$x)
  validated <- function(...) {
    cart_regressor(y ~ ., table, prune = "min", folds = 3, ...)
  }
  fits <- list(
    validated(),
    validated(criterion = "poisson"),
    validated(leaf = "linear")
  )
  new <- store_rows(con, expand.grid(x = c(0:5 / 5, NA), z = c(-9, 0.3, NA)))
  for (fit in fits) {
    sql <- c(as_sql(fit, con, "lwr", 0.8), as_sql(fit, con, "upr", 0.8))
    ends <- predict(fit, new, interval = "prediction", level = 0.8)
    expect_equal(
      select_rows(con, sql),
      list(ends[, "lwr"], ends[, "upr"]),
      tolerance = 1e-14
    )
  }
})

test_on_databases("infinite intervals are written or refused", function(con) {
  set.seed(6)
  fit <- cart_regressor(mpg ~ wt, mtcars, prune = "min")
  store_rows(con, mtcars[1:2, ])
  upper <- function() as_sql(fit, con, "upr", level = 0.999)
  if (engine_name(con) == "MariaDB") {
    expect_error(suppressWarnings(upper()), "infinite", class = "cartreg_error")
  } else {
    expect_warning(sql <- upper(), "infinite")
    expect_identical(score_rows(con, sql = sql), c(Inf, Inf))
  }
})

test_on_databases("values on and beside a cut keep every digit", function(con) {
  set.seed(2)
  x <- stats::rnorm(300) * 10^sample(-12:12, 300, replace = TRUE)
  x <- c(x, x * (1 + 2^-52), -Inf, Inf)
  fit <- cart_regressor(x, stats::rnorm(length(x)), prune = "none")
  cuts <- stats::na.omit(tree_nodes(fit)$threshold)
  x <- c(x, cuts, cuts * (1 + 2^-52), cuts * (1 - 2^-53))
  x <- store_rows(con, data.frame(x = x))$x
  expect_identical(score_rows(con, fit), predict(fit, x))
})

test_on_databases("a deep tree does not nest", function(con) {
  table <- data.frame(x = 1:1500, y = 0:1)
  fit <- cart_regressor(y ~ x, table, prune = "none")
  expect_gt(max(tree_nodes(fit)$depth), 1000)
  expect_lt(nchar(as_sql(fit, con)), 150 * 1500)
  store_rows(con, table)
  expect_sql_predicts(con, fit, table)
})

test_on_databases("a bushy tree nests at most 8 levels", function(con) {
  table <- data.frame(x = 1:1024, y = 2 * 1:1024)
  fit <- cart_regressor(y ~ x, table, prune = "none")
  lines <- strsplit(as.character(as_sql(fit, con)), "\n")[[1]]
  expect_identical(max(regexpr("WHEN", lines)), 2L * 8L + 1L)
  table <- store_rows(con, rbind(table, NA))
  expect_sql_predicts(con, fit, table)
})

test_that("a rule on over a thousand predictors stays within SQLite's depth", {
  skip_on_cran()
  con <- local_database("SQLite")
  table <- as.data.frame(diag(1010))
  fit <- cart_regressor(table, 1.5^(1010:1 / 2), prune = "none")
  expect_gt(max(tree_nodes(fit)$depth), 1000)
  rows <- store_rows(con, table[c(1, 1009, 1010), ])
  expect_sql_predicts(con, fit, rows)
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
  new <- store_rows(con, new)
  expect_sql_predicts(con, fit, new)
  if (engine_name(con) != "MariaDB") {
    expect_equal(score_rows(con, fit)[1], mean(table$a - table$b))
  }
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
