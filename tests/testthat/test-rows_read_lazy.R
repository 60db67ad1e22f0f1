scored_table <- function(seed) {
  set.seed(seed)
  rows <- data.frame(x = runif(300), g = sample(c("a", "b", NA), 300, TRUE))
  rows$w <- sample(c(0, 1, 2.5), 300, TRUE)
  rows$e <- runif(300, 0.5, 2)
  rows$y <- rgamma(300, 2 + 5 * rows$x + rows$g %in% "b")
  rows$y[1:5] <- NA
  rows$events <- floor(rows$y / 3)
  rows
}

test_lazily("the metrics are those of the fetched rows", function(con) {
  rows <- scored_table(2)
  rows$far <- rows$y + 1e9
  lazy <- lazy_rows(con, rows)
  fit <- cart_regressor(log(y) ~ x + g, scored_table(1), max_depth = 3)
  for (metric in list(mse, rmse, mae, rsq, adj_rsq)) {
    expect_equal(metric(fit, lazy), metric(fit, rows))
    expect_equal(
      metric(fit, lazy, weights = "w"),
      metric(fit, rows, weights = rows$w)
    )
  }
  expect_equal(rsq(fit, lazy, truth = "far"), rsq(fit, rows, truth = rows$far))
  expect_error(rmse(fit, lazy, truth = rows$y), class = "cartreg_lazy_error")
  expect_error(
    rmse(fit, dplyr::select(lazy, -x)),
    class = "cartreg_absent_error"
  )
  expect_error(
    rmse(fit, dplyr::mutate(lazy, x = "a")),
    class = "cartreg_type_error"
  )
  expect_warning(
    rsq(fit, dplyr::mutate(lazy, y = 2)),
    class = "cartreg_constant_truth_warning"
  )
})

test_lazily(
  "each loss, and the path's test error, is that in memory",
  function(con) {
    withr::local_options(cartreg.fetch_limit = 100)
    rows <- scored_table(2)
    lazy <- lazy_rows(con, rows)
    grow <- function(formula, ..., max_depth = 3) {
      cart_regressor(formula, scored_table(1), max_depth = max_depth, ...)
    }
    fits <- list(
      grow(y ~ x + g, max_depth = 6),
      grow(y ~ x + g, leaf = "linear"),
      grow(y ~ x + g, criterion = "absolute_error"),
      grow(y ~ x + g, criterion = "quantile", quantile = 0.8),
      grow(y ~ x + g, criterion = "gamma"),
      grow(events ~ x + g, criterion = "poisson", exposure = "e"),
      grow(events ~ x + g, criterion = "tweedie", power = 1.2),
      grow(events ~ x + g, criterion = "tweedie", power = 1.7)
    )
    seen <- watch_queries()
    for (fit in fits) {
      expect_equal(deviance(fit, lazy), deviance(fit, rows))
      expect_equal(pruning_path(fit, lazy, "w"), pruning_path(fit, rows, "w"))
    }
    expect_lte(max(seen$sizes), 100)
  }
)

test_lazily(
  "a missing exposure makes a score unknown",
  on = "SQLite",
  function(con) {
    rows <- scored_table(2)
    fit <- cart_regressor(
      events ~ x,
      rows,
      criterion = "poisson",
      exposure = e,
      max_depth = 2
    )
    rows$e[10] <- NA
    lazy <- lazy_rows(con, rows)
    expect_identical(deviance(fit, lazy), NA_real_)
    expect_identical(rmse(fit, lazy), NA_real_)
    expect_equal(rmse(fit, lazy, na.rm = TRUE), rmse(fit, rows[-10, ]))
  }
)

test_lazily(
  "augment() gives a lazy table",
  on = fitting_engines,
  function(con) {
    rows <- cbind(scored_table(2), id = 1:300)
    lazy <- dplyr::mutate(lazy_rows(con, rows), x = 1 - x)
    rows$x <- 1 - rows$x
    fit <- cart_regressor(y ~ x + g, scored_table(1), prune = "min")
    added <- augment(fit, lazy, interval = "prediction", level = 0.8)
    expect_s3_class(added, "tbl_lazy")
    expect_equal(
      as.list(dplyr::collect(dplyr::arrange(added, id))),
      as.list(augment(fit, rows, interval = "prediction", level = 0.8))
    )
    expect_equal(rsq(fit, lazy), rsq(fit, rows))
  }
)

test_lazily(
  "a column of another kind is refused",
  on = fitting_engines[1:2],
  function(con) {
    rows <- transform(scored_table(1), flag = x > 0.5)
    rows$day <- as.Date("2024-01-01") + round(100 * rows$x)
    refused <- function(formula, changed, ...) {
      fit <- cart_regressor(formula, rows, max_depth = 1, ...)
      lazy <- lazy_rows(con, changed)
      expect_error(augment(fit, lazy), class = "cartreg_type_error")
    }
    refused(y ~ log(x), transform(rows, x = "a"))
    refused(y ~ flag, transform(rows, flag = as.character(flag)))
    refused(
      events ~ x,
      data.frame(x = 1, e = "a"),
      criterion = "poisson",
      exposure = "e"
    )
    if (engine_name(con) == "DuckDB") {
      refused(y ~ day, transform(rows, day = as.POSIXct(day)))
    }
    stored <- rows
    rows$flag <- factor(rows$flag)
    refused(y ~ flag, stored)
  }
)

test_lazily("weights and counts are read from their columns", function(con) {
  rows <- transform(scored_table(2), k = rep(0:3, 75))
  lazy <- lazy_rows(con, rows)
  fit <- cart_regressor(y ~ x + g, rows, weights = w, counts = k, max_depth = 2)
  for (verb in c(adj_rsq, deviance, leaf_report, pruning_path)) {
    expect_equal(verb(fit, lazy), verb(fit, rows))
  }
  counted <- function(data) {
    node_stats(read_rows(fit, data, use = "count"), fit, c("n", "w"))[1:2]
  }
  expect_equal(counted(dplyr::select(lazy, -y)), counted(rows))
  expect_error(rmse(fit, dplyr::mutate(lazy, k = k / 2)), "whole numbers")
  parts <- c("tree", "dropped", "sources")
  expect_equal(refit_tree(fit, lazy)[parts], fit[parts])
  expect_error(
    refit_tree(fit, dplyr::select(lazy, -w)),
    class = "cartreg_weights_error"
  )
})

test_lazily("levels and empty columns are checked as in memory", function(con) {
  rows <- data.frame(g = rep(c("a", "b"), 20), x = 1:40)
  rows$y <- 100 * (rows$g == "a") + rows$x
  fit <- cart_regressor(y ~ ., rows, max_depth = 2)
  changes <- list(
    unseen_level_warning = transform(rows, g = replace(g, 1, "c")),
    spelling_error = transform(rows, g = toupper(g)),
    empty_column_error = transform(rows, x = NA_real_)
  )
  for (kind in names(changes)) {
    lazy <- lazy_rows(con, changes[[kind]], kind)
    expected <- tryCatch(rmse(fit, changes[[kind]]), condition = identity)
    expect_s3_class(expected, paste0("cartreg_", kind))
    for (verb in c(rmse, augment)) {
      found <- tryCatch(verb(fit, newdata = lazy), condition = identity)
      expect_identical(conditionMessage(found), conditionMessage(expected))
    }
  }
})

test_lazily("classes compare as they do in memory", on = "SQLite", \(con) {
  rows <- data.frame(x = 1:10, y = 1:10 > 4, z = as.double(1:10 > 4))
  lazy <- lazy_rows(con, rows)
  for (formula in c(y ~ x, z ~ x, factor(z) ~ x)) {
    fit <- cart_classifier(formula, rows, max_depth = 1)
    expect_identical(class_metrics(fit, lazy)$accuracy, 1)
    called <- dplyr::filter(augment(fit, lazy), .fitted == 1)
    expect_identical(dplyr::pull(called, x), 5:10)
  }
  called <- dplyr::filter(augment(fit, lazy), .fitted == "1")
  expect_identical(dplyr::pull(called, x), 5:10)
})

test_lazily(
  "a table that changes is not scored",
  on = fitting_engines[1:2],
  function(con) {
    rows <- transform(scored_table(2), class = ifelse(x > 0.5, "a", "b"))
    lazy <- lazy_rows(con, rows)
    fit <- cart_regressor(y ~ x, rows, max_depth = 2)
    sampled <- dplyr::slice_sample(lazy, n = 100)
    for (verb in c(rmse, deviance, leaf_report, pruning_path)) {
      expect_error(verb(fit, sampled), class = "cartreg_changed_error")
    }
    fit <- cart_classifier(class ~ e, rows, max_depth = 6)
    expect_error(class_metrics(fit, sampled), class = "cartreg_changed_error")
  }
)
