# The values of some expressions, in one query because Spark's are slow.
select_rows <- function(con, sql, from = "scored") {
  columns <- toString(paste0(sql, " AS p", seq_along(sql)))
  query <- paste("SELECT", columns, "FROM", from, "ORDER BY id")
  unname(as.list(DBI::dbGetQuery(con, query)))
}

score_rows <- function(con, fit, sql = as_sql(fit, con), ...) {
  select_rows(con, sql, ...)[[1L]]
}

# `fits` is a fit or a named list of them, and `from` holds the rows of `table`.
expect_sql_predicts <- function(con, fits, table, from = "scored") {
  if (inherits(fits, "cart_regressor")) {
    fits <- list(fit = fits)
  }
  sql <- vapply(fits, function(fit) as.character(as_sql(fit, con)), "")
  scores <- select_rows(con, sql, from)
  for (i in seq_along(fits)) {
    testthat::expect_equal(
      scores[[i]],
      suppressWarnings(predict(fits[[i]], table)),
      tolerance = 1e-14,
      label = names(fits)[i]
    )
  }
}

# A fit of `y` on each term.
term_fits <- function(terms, table, ...) {
  fits <- lapply(terms, function(term) {
    formula <- stats::as.formula(call("~", quote(y), term))
    suppressWarnings(cart_regressor(formula, table, ...))
  })
  stats::setNames(fits, vapply(terms, deparse1, ""))
}

# The stored rows, with other expressions for columns.
scored_as <- function(...) {
  columns <- c(...)
  sprintf(
    "(SELECT id, %s FROM scored) t",
    toString(paste(columns, "AS", names(columns)))
  )
}
