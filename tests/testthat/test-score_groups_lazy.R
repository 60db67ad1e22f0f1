monitored_rows <- function(seed) {
  set.seed(seed)
  rows <- data.frame(
    x = round(runif(200), 2),
    z = runif(200),
    e = runif(200) + 1
  )
  rows$y <- rpois(200, 3 * rows$e * (rows$x + rows$z))
  rows$bad <- ifelse(rows$y > 6, "yes", "no")
  rows$w <- sample(c(0, 0.5, 2), 200, TRUE)
  rows$k <- sample(3, 200, TRUE)
  rows$branch <- sample(c("a", "A", "it's", NA), 200, TRUE)
  rows$period <- sample(c(1, 2.5, NA), 200, TRUE)
  rows[rows$branch %in% "A" | seq_len(200) < 4, c("y", "bad")] <- NA
  rows
}

monitored_fits <- function(d = monitored_rows(1)) {
  list(
    cart_classifier(bad ~ x + z, d, class_weights = "balanced", max_depth = 2),
    cart_regressor(y ~ x + z, d, leaf = "linear", weights = "w", max_depth = 1),
    cart_regressor(y ~ x, d, leaf = "linear", counts = "k", max_depth = 0),
    cart_regressor(
      y ~ x + z,
      d,
      criterion = "poisson",
      exposure = "e",
      max_depth = 2
    )
  )
}

test_lazily(
  "groups are reported as in memory, with outcomes or without",
  on = names(test_engines),
  function(con) {
    rows <- monitored_rows(2)
    lazy <- lazy_rows(con, rows)
    fits <- monitored_fits()
    for (fit in if (engine_name(con) == "Spark") fits[1] else fits) {
      expect_equal(
        leaf_report(fit, lazy, by = branch),
        leaf_report(fit, rows, by = branch)
      )
      bare <- c("x", "z", "w", "k", "period")
      expect_equal(
        leaf_report(fit, dplyr::select(lazy, dplyr::all_of(bare)), by = period),
        leaf_report(fit, rows[bare], by = "period")
      )
    }
  }
)

test_lazily(
  "gains and metrics are as in memory",
  on = names(test_engines),
  function(con) {
    rows <- monitored_rows(2)
    lazy <- lazy_rows(con, rows)
    fits <- monitored_fits()
    for (fit in if (engine_name(con) == "Spark") fits[2] else fits) {
      metrics <- if (is.null(fit$response$classes)) {
        regression_metrics
      } else {
        class_metrics
      }
      expect_equal(gains_table(fit, lazy), gains_table(fit, rows))
      expect_equal(metrics(fit, lazy), metrics(fit, rows))
    }
  }
)

test_lazily("dates are groups", on = fitting_engines[c(1, 3)], function(con) {
  rows <- monitored_rows(2)
  rows$day <- as.Date("2024-01-01") + 2 * rows$period
  fit <- cart_regressor(y ~ x, rows, max_depth = 1)
  expect_equal(
    leaf_report(fit, lazy_rows(con, rows), by = day),
    leaf_report(fit, rows, by = day)
  )
})

test_lazily("groups keep to the fetch limit", on = "SQLite", function(con) {
  rows <- monitored_rows(2)
  lazy <- lazy_rows(con, rows)
  fit <- cart_regressor(y ~ x, rows, max_depth = 2)
  withr::local_options(cartreg.fetch_limit = 100)
  seen <- watch_queries()
  expect_equal(
    leaf_report(fit, lazy, by = branch),
    leaf_report(fit, rows, by = branch)
  )
  expect_lte(max(seen$sizes), 100)
  expect_error(leaf_report(fit, lazy, by = x), class = "cartreg_limit_error")
  expect_error(leaf_report(fit, lazy, by = x > 1), class = "cartreg_lazy_error")

  medians <- cart_regressor(
    y ~ x,
    rows,
    criterion = "absolute_error",
    max_depth = 1
  )
  expect_error(leaf_report(medians, lazy), "quantiles")
  expect_equal(
    leaf_report(medians, dplyr::select(lazy, x)),
    leaf_report(medians, rows["x"])
  )
})

test_lazily("shares count the rows without an outcome", function(con) {
  d <- data.frame(x = rep(1:2, each = 4), y = c(1:4, 11:14), w = 1)
  fit <- cart_regressor(y ~ x, d, max_depth = 1)
  d$y[c(1, 5:8)] <- NA
  d$w[8] <- NA
  report <- leaf_report(fit, lazy_rows(con, d), weights = w)
  expect_equal(report$share, c(4, 3) / 7)
  expect_equal(report$actual, c(3, NA))
})
