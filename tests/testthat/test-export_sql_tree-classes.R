set.seed(1)
fits <- export_classifiers(export_classes(200))
fresh <- export_classes(150, fresh = TRUE)

test_on_databases("SQL gives the classes and probabilities", function(con) {
  stored <- store_rows(con, fresh[names(fresh) != "y"])
  for (fit in fits[c("root", "weighted", "validated", "monotone", "one")]) {
    sql <- as_sql(fit, con, type = "prob")
    found <- select_rows(con, c(as.character(as_sql(fit, con)), sql))
    expect_identical(found[[1]], as.character(predict_unseen(fit, stored)))
    expect_equal(
      do.call(cbind, stats::setNames(found[-1], names(sql))),
      predict_unseen(fit, stored, "prob"),
      tolerance = 1e-14
    )
  }
})

test_that("SQL has no intervals for classes", {
  skip_if_not_installed("DBI")
  sql <- function(...) as_sql(fits$full, ..., dialect = "sqlite")
  expect_identical(sql(type = "class"), sql())
  expect_error(sql(type = "lwr"), class = "cartreg_task_error")
})
