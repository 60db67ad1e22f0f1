# nolint start: object_usage_linter. It does not see the other helpers.

fitting_engines <- c("DuckDB", "SQLite", "PostgreSQL", "Spark")

# As test_on_databases(). A query on Spark takes a second, so it runs few tests.
test_lazily <- function(description, check, on = fitting_engines[1:3]) {
  test_on_databases(description, on = on, function(con) {
    testthat::skip_if_not_installed("dbplyr")
    check(con)
  })
}

# Stores rows, and gives them as a lazy table.
lazy_rows <- function(con, rows, name = "stored") {
  test_engines[[engine_name(con)]]$write(con, name, rows)
  dplyr::tbl(con, dbplyr::sql(paste("SELECT * FROM", name)))
}

# Calls `before(number)` ahead of each query until `frame` ends. The result's
# `sizes` are the numbers of values that the queries returned.
watch_queries <- function(before = identity, frame = parent.frame()) {
  seen <- new.env()
  seen$sizes <- double()
  package <- asNamespace("cartreg")
  note <- function(result) seen$sizes <- c(seen$sizes, prod(dim(result)))
  enter <- function() before(length(seen$sizes) + 1L)
  suppressMessages(trace(
    "lazy_query",
    bquote(.(enter)()),
    bquote(.(note)(returnValue())),
    print = FALSE,
    where = package
  ))
  withr::defer(suppressMessages(untrace("lazy_query", where = package)), frame)
  seen
}

# A fit in place, within `limit`, must be the fit of `rows` in memory. Returns
# the `fit` and the `sizes` of its queries.
expect_same_fit <- function(
  formula,
  lazy,
  rows,
  ...,
  limit = 2000,
  fitter = cart_regressor
) {
  withr::local_options(cartreg.fetch_limit = limit)
  seen <- watch_queries()
  fit <- suppressWarnings(fitter(formula, lazy, ...))
  expected <- suppressWarnings(fitter(formula, rows, ...))
  exact <- c(
    "variable",
    "threshold",
    "missing_left",
    "levels",
    "levels_left",
    "n"
  )
  testthat::expect_identical(fit$tree[exact], expected$tree[exact])
  parts <- c("tree", "path", "limits", "shrink", "dropped", "scores")
  parts <- intersect(
    c(parts, "response", "exposure", "totals"),
    names(expected)
  )
  testthat::expect_equal(fit[parts], expected[parts], tolerance = 1e-9)
  known <- c("name", "kind", "levels", "has_missing")
  testthat::expect_identical(fit$predictors[known], expected$predictors[known])
  testthat::expect_lte(max(seen$sizes), limit)
  invisible(list(fit = fit, sizes = seen$sizes))
}

# Every kind of column that an engine has, with NAs and awkward names.
mixed_rows <- function(seed, n, con) {
  set.seed(seed)
  labels <- c(
    "it's",
    "a\"b",
    "back\\slash",
    "${x}",
    "?",
    "caf\u00e9",
    "a",
    "A",
    "a ",
    ""
  )
  rows <- list(
    x2 = stats::runif(n),
    `my col` = stats::rlnorm(n, sdlog = 3),
    select = sample(-3:40, n, TRUE),
    `it's` = sample(labels, n, TRUE),
    k = sprintf("g%02d", sample(30, n, TRUE)),
    r = stats::runif(n) < 0.4,
    j = sample(c(-Inf, Inf, stats::rnorm(50)), n, TRUE),
    node = as.Date("2024-01-01") + sample(400, n, TRUE),
    `w` = .POSIXct(1.7e9 + sample(1e6, n, TRUE), "UTC")
  )
  effect <- function(x) stats::rnorm(30)[match(x, unique(x))]
  rows$out <- 4 *
    sin(5 * rows$x2) +
    log(rows$`my col`) / 2 +
    rows$select / 15 +
    effect(rows$`it's`) +
    effect(rows$k) +
    2 * rows$r +
    tanh(rows$j) +
    2 * (rows$node > as.Date("2024-08-01")) +
    2 * (as.double(rows$w) > 1.7003e9) +
    stats::rnorm(n)
  for (name in names(rows)[stats::runif(length(rows)) < 0.5]) {
    rows[[name]][stats::runif(n) < 0.1] <- NA
  }
  rows$mass <- sample(c(0, 0.5, 1, 7.3), n, TRUE)
  if (engine_name(con) == "SQLite") {
    rows[c("r", "node", "w")] <- lapply(rows[c("r", "node", "w")], as.double)
  }
  if (engine_name(con) == "Spark") {
    # sparklyr cannot open a table with a quote in a name.
    names(rows) <- sub("'", "-", names(rows))
  }
  list2DF(rows)
}

# nolint end
