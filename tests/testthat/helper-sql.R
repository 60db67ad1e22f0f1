# The values of some expressions, in one query because Spark's are slow.
select_rows <- function(con, sql, from = "scored") {
  columns <- toString(paste0(sql, " AS p", seq_along(sql)))
  rows <- DBI::dbGetQuery(con, paste("SELECT id,", columns, "FROM", from))
  lapply(unname(as.list(rows)[-1L]), `[`, order(rows$id))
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
    suppressWarnings(cart_regressor(formula, table, prune = "none", ...))
  })
  stats::setNames(fits, vapply(terms, deparse1, ""))
}

# Each predictor of some fits has its value in R, row by row.
expect_terms_agree <- function(con, fits, table) {
  db <- sql_dialect(con)
  sql <- lapply(fits, function(fit) {
    vapply(seq_along(fit$predictors$name), sql_predictor, "", fit, db)
  })
  expected <- lapply(fits, function(fit) {
    values <- suppressWarnings(eval(fit$terms$expr[[1L]], table))
    asplit(matrix(as.double(values), nrow(table)), 2L)
  })
  labels <- rep(names(fits), lengths(sql))
  expected <- do.call(c, lapply(expected, lapply, as.vector))
  got <- select_rows(con, unlist(sql))
  for (i in seq_along(got)) {
    x <- as.double(got[[i]])
    x <- ifelse(abs(x) == .Machine$double.xmax, x * Inf, x)
    same <- x == expected[[i]] | abs(x / expected[[i]] - 1) < 1e-14
    wrong <- ifelse(is.na(same), !is.na(x) | !is.na(expected[[i]]), !same)
    testthat::expect_identical(which(wrong), integer(), label = labels[i])
  }
}

# A leaf for each level, and rows with some more levels.
expect_levels_apart <- function(con, levels, unseen, column = "g") {
  table <- data.frame(g = factor(levels), y = seq_along(levels))
  new <- data.frame(g = c(levels, unseen, NA))
  store_rows(con, new) # nolint: object_usage_linter.
  fit <- suppressWarnings(cart_regressor(y ~ g, table, prune = "none"))
  # predict() refuses another spelling of a level, which SQL takes as new.
  new$g[new$g %in% unseen] <- "unseen"
  expect_sql_predicts(con, fit, new, scored_as(g = column))
}

# The stored rows, with other expressions for columns.
scored_as <- function(...) {
  columns <- c(...)
  sprintf(
    "(SELECT id, %s FROM scored) t",
    toString(paste(columns, "AS", names(columns)))
  )
}
