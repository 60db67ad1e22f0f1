links <- stats::setNames(nm = names(page_calls))
fits <- c(lapply(links, page_fit), lapply(links, hand_page))

expect_sql_page <- function(con, fit, rows, type, ...) {
  found <- select_rows(con, as_sql(fit, con, type = type, ...))
  wanted <- as.vector(quiet_predict(fit, rows, type = type, ...))
  found <- unlist(lapply(found, as.vector, typeof(wanted)), use.names = FALSE)
  testthat::expect_equal(found, wanted, tolerance = 1e-12)
}

test_on_databases("SQL predicts as a guided tree does", function(con) {
  stored <- store_rows(con, odd_page_rows())
  for (fit in fits) {
    classes <- inherits(fit, "cart_classifier")
    for (type in if (classes) c("class", "prob") else "response") {
      expect_sql_page(con, fit, stored, type)
    }
  }
  for (fit in fits[5:8]) {
    expect_sql_page(con, fit, stored, "reasons", n = 2)
  }
})

test_on_databases("SQL follows a guided tree's decision", function(con) {
  stored <- store_rows(con, odd_page_rows())
  decided <- list(
    set_decision(fits$logit, threshold = 0.9),
    set_decision(fits$logit, costs = c(bad = 9, good = 1)),
    set_decision(fits$logit, priors = c(bad = 0.02, good = 0.98)),
    set_decision(fits$softmax, costs = c(one = 1, two = 8, three = 1)),
    set_decision(fits$softmax, priors = c(one = 0.8, two = 0.1, three = 0.1))
  )
  for (fit in decided) {
    expect_sql_page(con, fit, stored, "class")
  }
  expect_sql_page(con, fit, stored, "prob")
})

test_on_databases("SQL gives a guided tree's intervals", function(con) {
  stored <- store_rows(con, odd_page_rows())
  for (link in c("identity", "log")) {
    fit <- page_fit(link, prune = "auto", folds = 3)
    sql <- vapply(c("lwr", "upr"), \(end) as_sql(fit, con, end, 0.8)[[1L]], "")
    wanted <- quiet_predict(fit, stored, interval = "prediction", level = 0.8)
    expect_equal(
      unlist(select_rows(con, sql), use.names = FALSE),
      c(wanted[, -1L])
    )
  }
})

test_lazily("a guided tree is scored in a database", function(con) {
  rows <- page_rows()
  lazy <- lazy_rows(con, rows)
  for (fit in fits[1:4]) {
    expect_equal(deviance(fit, lazy), deviance(fit, rows))
    expect_equal(leaf_report(fit, lazy), leaf_report(fit, rows))
    expect_equal(pruning_path(fit, lazy), pruning_path(fit, rows))
  }
  expect_equal(rmse(fits$log, lazy), rmse(fits$log, rows))
  expect_equal(
    class_metrics(fits$softmax, lazy),
    class_metrics(fits$softmax, rows)
  )
  expect_equal(gains_table(fits$logit, lazy), gains_table(fits$logit, rows))
  withr::local_options(cartreg.fetch_limit = 500)
  expect_error(class_metrics(fits$logit, lazy), class = "cartreg_limit_error")
})
