simple_rows <- function(n = 600) {
  set.seed(1)
  rows <- data.frame(
    x = runif(n),
    z = runif(n),
    g = sample(letters[1:4], n, TRUE)
  )
  rows$e <- sample(c(0, 0.5, 1, 2), n, TRUE)
  rows$y <- 3 * rows$x + (rows$g == "b") + rexp(n)
  rows$events <- as.double(rpois(n, rows$e * rows$y * (rows$z > 0.3)))
  rows
}

test_lazily("a table under the limit is fetched whole", function(con) {
  rows <- mixed_rows(1, 300, con)
  lazy <- lazy_rows(con, rows)
  sizes <- expect_same_fit(
    out ~ .,
    lazy,
    rows,
    weights = "mass",
    max_depth = 4,
    limit = 1e7
  )$sizes
  expect_equal(max(sizes), 11 * 300)
})

test_lazily("a small table is read once", on = "DuckDB", function(con) {
  lazy <- lazy_rows(con, simple_rows())
  drawn <- dplyr::slice_sample(lazy, n = 200)
  expect_identical(nobs(cart_regressor(y ~ x + g, drawn, max_depth = 2)), 200L)
  jittered <- dplyr::mutate(lazy, y = y + dbplyr::sql("RANDOM() * 1e-12"))
  expect_equal(
    cart_regressor(y ~ x + g, jittered, max_depth = 2)$tree,
    cart_regressor(y ~ x + g, simple_rows(), max_depth = 2)$tree
  )
})

test_lazily("a bare call chooses a size", on = "SQLite", function(con) {
  rows <- simple_rows()
  lazy <- lazy_rows(con, rows)
  fit <- expect_same_fit(y ~ x + z + g, lazy, rows, limit = 1e7)$fit
  expect_identical(
    capture.output(fit),
    capture.output(cart_regressor(y ~ x + z + g, rows))
  )
  withr::local_options(cartreg.fetch_limit = 2000)
  fit <- cart_regressor(y ~ x + z + g, lazy)
  best <- cart_regressor(
    y ~ x + z + g,
    rows,
    max_leaves = 32,
    min_samples_leaf = 3
  )
  expect_equal(fit$tree, best$tree)
  expect_output(print(fit), "too large to fetch")
  expect_false(any(grepl("cross-validation", capture.output(fit))))
})

test_lazily("columns are checked as in memory", on = fitting_engines, \(con) {
  rows <- simple_rows()[c("x", "g", "y")]
  rows[c("id", "name", "t")] <- list(600:1, paste0("n", 1:600), 1:600)
  rows$share_id <- rows$x / 2
  lazy <- lazy_rows(con, rows)
  for (limit in c(1000, 1e7)) {
    fit <- expect_same_fit(y ~ ., lazy, rows, max_depth = 1, limit = limit)$fit
    expect_identical(fit$terms$left_out, c("id", "name"))
  }
})

test_lazily("so are misread numbers and copies", on = "SQLite", function(con) {
  rows <- simple_rows()[c("x", "g", "y")]
  rows$rate <- paste0(1:30, "%")
  rows[c("copy", "twin")] <- rows[c("y", "g")]
  lazy <- lazy_rows(con, rows)
  withr::local_options(cartreg.fetch_limit = 1000)
  refused <- function(kind, fitter, formula) {
    class <- paste0("cartreg_", kind, "_error")
    expect_error(fitter(formula, lazy, max_depth = 1), class = class)
  }
  refused("text_numbers", cart_regressor, y ~ x + rate)
  refused("leak", cart_regressor, y ~ . - rate)
  refused("leak", cart_classifier, g ~ . - rate)
  rows$g[1:100] <- ""
  lazy <- lazy_rows(con, rows)
  expect_same_fit(
    g ~ x + y,
    lazy,
    rows,
    max_depth = 1,
    limit = 1000,
    fitter = cart_classifier
  )
})

test_lazily("a pool serves as a connection", on = "SQLite", function(con) {
  skip_if_not_installed("pool")
  pool <- pool::dbPool(RSQLite::SQLite(), dbname = withr::local_tempfile())
  withr::defer(pool::poolClose(pool))
  rows <- simple_rows()
  DBI::dbWriteTable(pool, "kept", rows)
  fit <- cart_regressor(y ~ ., rows, max_depth = 2)
  expect_identical(as_sql(fit, pool), as_sql(fit, con))
  lazy <- tryCatch(dplyr::tbl(pool, "kept"), error = function(e) {
    skip("this pool does not support this dbplyr")
  })
  expect_same_fit(y ~ ., lazy, rows, max_depth = 2)
  expect_equal(rmse(fit, lazy), rmse(fit, rows))
})

test_lazily("results are read by position", on = "SQLite", function(con) {
  rows <- simple_rows()
  lazy <- lazy_rows(con, rows)
  package <- asNamespace("cartreg")
  upper <- quote(expr <- stats::setNames(expr, toupper(names(expr))))
  suppressMessages(trace(
    "with_database",
    bquote(if (is.data.frame(expr)) .(upper)),
    print = FALSE,
    where = package
  ))
  withr::defer(suppressMessages(untrace("with_database", where = package)))
  fit <- expect_same_fit(y ~ ., lazy, rows, max_depth = 2)$fit
  expect_equal(deviance(fit, lazy), deviance(fit, rows))
  expect_equal(pruning_path(fit, lazy), pruning_path(fit, rows))
})

test_lazily("many columns may have many levels", on = "SQLite", function(con) {
  set.seed(1)
  rows <- as.data.frame(matrix(sample(letters[1:18], 70 * 300, TRUE), 300))
  rows$y <- (rows$V1 < "h") + 2 * (rows$V70 < "e") + runif(300)
  lazy <- lazy_rows(con, rows)
  expect_same_fit(y ~ ., lazy, rows, max_depth = 1, limit = 20000)
})

test_lazily("integers beyond a double's digits are refused", function(con) {
  skip_if_not_installed("bit64")
  rows <- simple_rows()
  query <- "SELECT y, 9007199254740992 + CAST(x * 9 AS INTEGER) AS big
    FROM stored"
  lazy_rows(con, rows)
  lazy <- dplyr::tbl(con, dbplyr::sql(query))
  if (engine_name(con) == "DuckDB") {
    # Its driver gives doubles.
    fetched <- dplyr::collect(lazy)
    return(expect_same_fit(y ~ big, lazy, fetched, max_depth = 2, limit = 900))
  }
  for (limit in c(900, 1e7)) {
    withr::local_options(cartreg.fetch_limit = limit)
    expect_error(
      cart_regressor(y ~ big, lazy, max_depth = 1),
      "beyond 2\\^53",
      class = "cartreg_type_error"
    )
  }
})

test_lazily("tiny responses are fitted, or named as the cause", function(con) {
  rows <- transform(simple_rows(), y = y * 1e-200)
  lazy <- lazy_rows(con, rows)
  fit <- expect_same_fit(y ~ x, lazy, rows, max_depth = 2, limit = 1e7)$fit
  withr::local_options(cartreg.fetch_limit = 900)
  expect_error(cart_regressor(y ~ x, lazy, max_depth = 2), "Rescale")
  if (engine_name(con) == "PostgreSQL") {
    expect_error(
      lazy_select(lazy_table(lazy, "data"), "y * y", "stored"),
      "too near 0",
      class = "cartreg_database_error"
    )
  }
})

test_lazily("the deviances, with an exposure, are as in memory", function(con) {
  rows <- simple_rows(1000)
  lazy <- lazy_rows(con, rows)
  same <- function(...) expect_same_fit(lazy = lazy, rows = rows, ...)
  same(events ~ x + z + g, criterion = "poisson", max_depth = 3, shrink = 20)
  same(y ~ x + z + g, criterion = "gamma", max_leaves = 5, monotone = c(z = 1))
  same(
    events ~ x + z + g + offset(log(e)),
    criterion = "poisson",
    max_depth = 2
  )
  same(
    events ~ x + g,
    criterion = "tweedie",
    power = 1.3,
    exposure = "e",
    weights = "z",
    min_weight_leaf = 40,
    max_depth = 3
  )
})

test_lazily("a filtered and joined table takes formula terms", function(con) {
  rows <- simple_rows()
  names <- data.frame(g = letters[1:3], size = c(100000L, 2L, 30L))
  lazy <- lazy_rows(con, rows) |>
    dplyr::inner_join(lazy_rows(con, names, "sizes"), "g") |>
    dplyr::filter(z > 0.1) |>
    dplyr::mutate(x = x * 2)
  formula <- sqrt(y) ~ I(x - z) + factor(size) + ordered(e) + I(z > 0.5)
  tables <- DBI::dbListTables(con)
  expect_same_fit(
    formula,
    lazy,
    dplyr::collect(lazy),
    max_depth = 3,
    limit = 1000
  )
  expect_identical(DBI::dbListTables(con), tables)
})

test_lazily("ifelse() has the type of its choices", on = "SQLite", \(con) {
  rows <- simple_rows()
  lazy <- lazy_rows(con, rows)
  formula <- ifelse(e > 0, y, 0) ~ ifelse(z > 0.2, x, -1) +
    ifelse(e > 1, z > 0.5, g == "b")
  fit <- expect_same_fit(formula, lazy, rows, max_depth = 3, limit = 1000)$fit
  expect_equal(rmse(fit, lazy), rmse(fit, rows))
  expect_same_fit(
    ifelse(y > 2, 2, 1) ~ x,
    lazy,
    rows,
    max_depth = 1,
    fitter = cart_classifier
  )
})

test_lazily(
  "the fit is an ordinary one, without rows",
  on = "SQLite",
  function(con) {
    rows <- simple_rows()
    lazy <- lazy_rows(con, rows)
    fit <- lazy |> cart_regressor(y ~ x + g, max_depth = 3, weights = e)
    expected <- cart_regressor(y ~ x + g, rows, max_depth = 3, weights = e)
    expect_identical(capture.output(fit), capture.output(expected))
    expect_equal(
      glance(prune_tree(fit, leaves = 3)),
      glance(prune_tree(expected, leaves = 3))
    )
    expect_equal(
      tidy(update(fit, max_depth = 1)),
      tidy(update(expected, max_depth = 1))
    )
    path <- withr::local_tempfile()
    write_tree(fit, path)
    expect_equal(predict(read_tree(path), rows), fitted(expected))
    expect_error(fitted(fit), class = "cartreg_no_training_error")
    expect_error(predict(fit, lazy), class = "cartreg_lazy_error")
  }
)

test_lazily("a read-only connection is enough", on = "SQLite", function(con) {
  path <- withr::local_tempfile()
  writer <- DBI::dbConnect(RSQLite::SQLite(), path)
  DBI::dbWriteTable(writer, "kept", simple_rows())
  DBI::dbDisconnect(writer)
  reader <- DBI::dbConnect(RSQLite::SQLite(), path, flags = RSQLite::SQLITE_RO)
  withr::defer(DBI::dbDisconnect(reader))
  lazy <- dplyr::tbl(reader, "kept")
  expect_same_fit(y ~ ., lazy, simple_rows(), max_depth = 2)
})

test_lazily("what needs rows is refused by name", on = "SQLite", function(con) {
  rows <- cbind(simple_rows(), id = paste0("r", 1:600))
  lazy <- lazy_rows(con, rows)
  refused <- function(pattern, formula = y ~ x, max_depth = 2, ...) {
    expect_error(
      cart_regressor(formula, lazy, max_depth = max_depth, ...),
      pattern,
      fixed = TRUE,
      class = "cartreg_lazy_error"
    )
  }
  refused("`max_depth` or `max_leaves`", max_depth = Inf)
  refused("dplyr::collect()", counts = e)
  refused("pruning_path(fit, newdata)", prune = "min")
  refused("shrink = \"cv\"", shrink = "cv")
  refused("absolute_error", criterion = "absolute_error")
  refused("leaf = \"linear\"", leaf = "linear")
  refused("search = \"optimal\"", search = "optimal")
  refused("`folds`", folds = 5)
  refused("`use_gpu = TRUE`", use_gpu = TRUE)
  refused("dplyr::filter()", subset = x > 0.5)
  refused("`weights` must be the name", weights = rows$z)
  refused("`poly()`", y ~ poly(x, 2))
  expect_error(cart_regressor(lazy, rows$y), "Give a formula")
  expect_error(
    cart_regressor(y ~ sin(x), lazy, max_depth = 1),
    class = "cartreg_sql_error"
  )
  expect_no_warning(expect_error(
    cart_regressor(y ~ cut(x, 3), lazy, max_depth = 1),
    "dplyr::mutate",
    class = "cartreg_term_error"
  ))
  outside <- rows$x
  expect_error(
    cart_regressor(y ~ outside, lazy, max_depth = 1),
    class = "cartreg_absent_error"
  )
  withr::local_options(cartreg.fetch_limit = 1000)
  refused("`id` has more than 332 different values", y ~ id)
  withr::local_options(cartreg.fetch_limit = 5)
  expect_error(
    cart_regressor(y ~ x, lazy, max_depth = 1),
    "cartreg.fetch_limit"
  )
})

test_lazily("other databases are refused", on = "MariaDB", function(con) {
  lazy <- lazy_rows(con, simple_rows(), "simple")
  expect_error(cart_regressor(y ~ x, lazy, max_depth = 1), "DuckDB, PostgreSQL")
})

test_lazily("bad rows get the errors that they get in memory", function(con) {
  rows <- data.frame(
    x = 1:3 / 2,
    y = c(1, -2, 3),
    far = c(1, Inf, 2),
    gap = c(1, NA, 1)
  )
  rows[c("none", "zero", "huge")] <- list(NA_real_, 0, 1e200)
  lazy <- lazy_rows(con, rows[rep(1:3, 20), ])
  refused <- function(kind, ..., data = lazy) {
    class <- paste0("cartreg_", kind, "_error")
    for (limit in c(100, if (kind != "lazy") 1e7)) {
      withr::local_options(cartreg.fetch_limit = limit)
      expect_error(
        cart_regressor(..., data = data, max_depth = 1),
        class = class
      )
    }
  }
  refused("infinite", far ~ x)
  refused("empty", none ~ x)
  refused("empty", y ~ x, weights = zero)
  refused("empty", y ~ x, data = dplyr::filter(lazy, x > 5))
  refused("weights", x ~ far, weights = y)
  refused("weights", y ~ x, weights = gap)
  refused("response", y ~ x, criterion = "poisson")
  refused("exposure", x ~ far, criterion = "poisson", exposure = zero)
  refused("exposure", x ~ far, criterion = "poisson", exposure = gap)
  refused("combination", y ~ x, exposure = x)
  refused("lazy", huge ~ x)
})

test_lazily(
  "a change at any moment is an error, or the changed table's tree",
  on = fitting_engines[1:2],
  function(con) {
    withr::local_options(cartreg.fetch_limit = 1000)
    changes <- c(
      "DELETE FROM stored WHERE x < 0.3",
      "UPDATE stored SET y = y + 0.001 WHERE x < 0.01",
      "UPDATE stored SET z = 1 - z",
      "UPDATE stored SET g = 'new' WHERE x < 0.1"
    )
    at <- 0
    fit <- function(data) cart_regressor(y ~ x + z + g, data, max_depth = 2)
    seen <- watch_queries(function(number) {
      if (number == at) DBI::dbExecute(con, change)
    })
    fit(lazy_rows(con, simple_rows()))
    moments <- seq_along(seen$sizes)
    for (at in moments) {
      change <- changes[at %% 4 + 1]
      seen$sizes <- double()
      lazy <- lazy_rows(con, simple_rows())
      result <- tryCatch(fit(lazy), cartreg_changed_error = function(e) NULL)
      # The fifth query summarises the table, or on SQLite the sixth.
      expect_true(is.null(result) || at <= 5 + (engine_name(con) == "SQLite"))
      if (!is.null(result)) {
        expect_equal(result$tree, fit(dplyr::collect(lazy))$tree)
      }
    }
  }
)

test_lazily("infinity hides no change", on = "SQLite", function(con) {
  rows <- simple_rows()
  rows$x[1] <- Inf
  lazy <- lazy_rows(con, rows)
  withr::local_options(cartreg.fetch_limit = 1000)
  watch_queries(function(number) {
    if (number == 6) DBI::dbExecute(con, "UPDATE stored SET x = 2 * x")
  })
  expect_error(
    cart_regressor(y ~ x, lazy, max_depth = 1),
    class = "cartreg_changed_error"
  )
})

test_lazily("a table that grows is not fetched", on = "SQLite", function(con) {
  withr::local_options(cartreg.fetch_limit = 1300)
  lazy <- lazy_rows(con, simple_rows())
  seen <- watch_queries(function(number) {
    if (number == 4) {
      DBI::dbExecute(con, "INSERT INTO stored SELECT * FROM stored")
    }
  })
  expect_error(
    cart_regressor(y ~ x, lazy, max_depth = 1),
    class = "cartreg_changed_error"
  )
  expect_identical(max(seen$sizes), 1300)
})

test_lazily("a column has the type of its values", on = "SQLite", \(con) {
  DBI::dbExecute(con, "CREATE TABLE sold (y REAL, day DATE, price REAL)")
  DBI::dbExecute(
    con,
    "INSERT INTO sold VALUES
     (1, NULL, 2), (2, '2024-01-01', ''), (9, '2024-02-01', 3)"
  )
  lazy <- dplyr::tbl(con, "sold")
  rows <- data.frame(y = c(1, 2, 9), day = c(NA, "2024-01-01", "2024-02-01"))
  expect_same_fit(y ~ day, lazy, rows, max_depth = 1)
  mixed <- "`price` in `(new)?data` holds both numbers and text"
  expect_error(cart_regressor(y ~ price, lazy, max_depth = 1), mixed)
  fit <- cart_regressor(y ~ price, cbind(rows, price = 1:3), prune = "none")
  expect_error(rmse(fit, lazy), mixed)
})

test_lazily("an infinite date is the latest", on = "DuckDB", function(con) {
  query <- "SELECT CAST(d AS %s) AS day, y FROM (VALUES
    ('2024-01-01', 1), ('2024-03-01', 9), ('infinity', 9), (NULL, 1)) v(d, y)"
  for (type in c("DATE", "TIMESTAMP")) {
    lazy <- dplyr::tbl(con, dbplyr::sql(sprintf(query, type)))
    fit <- cart_regressor(y ~ day, lazy, max_depth = 1)
    expect_equal(rmse(fit, lazy), 0)
    expect_equal(rmse(fit, dplyr::collect(lazy)), 0)
  }
})

test_lazily("NaN is a level of factor()", on = "DuckDB", function(con) {
  rows <- data.frame(g = c(NaN, 1, NA, 2), y = c(9, 1, 2, 3))
  expect_same_fit(y ~ factor(g), lazy_rows(con, rows), rows, max_depth = 1)
})

test_lazily("a lost connection is an error", on = "SQLite", function(con) {
  withr::local_options(cartreg.fetch_limit = 1000)
  doomed <- DBI::dbConnect(RSQLite::SQLite())
  lazy <- lazy_rows(doomed, simple_rows())
  watch_queries(function(number) if (number == 7) DBI::dbDisconnect(doomed))
  for (attempt in 1:2) {
    expect_error(
      cart_regressor(y ~ ., lazy, max_depth = 3),
      class = "cartreg_database_error"
    )
  }
})

test_lazily(
  "an interrupt leaves the connection fit for use",
  on = "SQLite",
  function(con) {
    withr::local_options(cartreg.fetch_limit = 1000)
    lazy <- lazy_rows(con, simple_rows())
    # The condition that R raises, as a background job may ignore the signal.
    interrupt <- structure(list(), class = c("interrupt", "condition"))
    watch_queries(function(number) if (number == 7) signalCondition(interrupt))
    fit <- function() cart_regressor(y ~ ., lazy, max_depth = 2)
    expect_null(tryCatch(fit(), interrupt = function(e) NULL))
    expect_identical(nobs(fit()), 600L)
  }
)

test_that("progress is told by level, or by leaf", {
  told <- function(done, stage) list(done, stage)
  by_level <- stage_reporter(told, list(max_depth = 4, max_leaves = Inf))
  expect_identical(by_level(3, 2), list(0.5, "level 3 of 4"))
  by_leaf <- stage_reporter(told, list(max_depth = Inf, max_leaves = 10))
  expect_identical(by_leaf(3, 2), list(0.3, "leaf 4 of 10"))
})

test_lazily("63 text columns are fitted", on = "SQLite", function(con) {
  set.seed(1)
  rows <- as.data.frame(matrix(sample(letters[1:17], 63 * 400, TRUE), 400))
  rows$y <- (rows$V63 < "h") + runif(400)
  rows$id <- c(NA, 2:400)
  lazy <- lazy_rows(con, rows)
  fit <- expect_same_fit(y ~ ., lazy, rows, max_depth = 1, limit = 2e4)$fit
  expect_identical(tree_nodes(fit)$variable[1], "V63")
  expect_identical(fit$terms$left_out, "id")
})
