# The response, weights, exposure and class weights of a lazy table. In SQL they
# are `y`, `w`, `e` and `c`, of which all but the first may be absent.

# `weights` names a column, and `y` is the response in SQL.
lazy_amounts <- function(table, fit, weights, y) {
  c(
    y = y,
    w = lazy_weights(table, fit, weights),
    e = if (!is.null(fit$exposure)) lazy_term(table, fit$exposure, fit$terms),
    c = sql_class_weight(y, fit$response, table$db)
  )
}

lazy_weights <- function(table, fit, weights) {
  if (!is.null(weights)) {
    lazy_term(table, column_term(weights, "weights"), fit$terms)
  }
}

# An argument that names a column, as a term.
column_term <- function(value, name, unit = NA) {
  if (!is.character(value) || length(value) != 1L) {
    abort_not_column(name)
  }
  list(name = value, expr = value, needs = value, unit = unit)
}

abort_not_column <- function(name) {
  abort(
    "lazy",
    "With a lazy table, `", name, "` must be the name of one of its columns. ",
    "Add that with `dplyr::mutate()`."
  )
}

# A term that must be numbers, as a double in SQL.
lazy_term <- function(table, term, terms) {
  value <- term_values(term, typed_terms(terms), table$frame)
  check_one_response(value, term$name)
  as_numbers(value, term$name)
  sql_encoded(1L, term_draft(term, terms, value), table$db)
}

# The amounts as the loss sees them: see `weigh_rows()`.
rate_amounts <- function(amounts) {
  y <- amounts[["y"]]
  if ("e" %in% names(amounts)) {
    exposure <- amounts[["e"]]
    y <- sprintf("%s / CASE WHEN %s > 0 THEN %2$s ELSE 1 END", y, exposure)
  }
  factors <- amounts[names(amounts) != "y"]
  c(y = y, w = if (length(factors) > 0L) paste(factors, collapse = " * "))
}

# The condition for a row to count.
sql_used <- function(amounts) {
  paste0("y IS NOT NULL", if ("w" %in% names(amounts)) " AND w > 0")
}

# Refuses the amounts that are refused in memory. Their extremes stand for them,
# so each check is that of a data frame. With `loss`, the response must suit the
# criterion.
check_lazy_amounts <- function(
  table,
  fit,
  amounts,
  fitting = FALSE,
  loss = TRUE
) {
  used <- sql_used(amounts)
  ends <- function(x, where = "TRUE") {
    sprintf("%s(CASE WHEN %s THEN %s END)", c("MIN", "MAX"), where, x)
  }
  absent <- function(x, where) {
    sql_count(table$db, paste(x, "IS NULL AND", where))
  }
  aggregates <- list(
    rows = sql_count(table$db),
    y = ends("y"),
    used = ends("y", used),
    w = if ("w" %in% names(amounts)) c(ends("w"), absent("w", "y IS NOT NULL")),
    e = if ("e" %in% names(amounts)) c(ends("e"), absent("e", used)),
    exposed = if ("e" %in% names(amounts)) {
      c(ends("e", used)[2L], ends("ABS(y)", paste(used, "AND e = 0"))[2L])
    }
  )
  rows <- sql_subquery(sql_select(amounts, table$from))
  found <- as.double(lazy_aggregates(table, unlist(aggregates), rows))
  found <- split(found, rep(names(aggregates), lengths(aggregates)))
  extremes <- function(x) c(stats::na.omit(x[1:2]), if (x[3L] > 0) NA_real_)
  name <- fit$response$name
  without_rows({
    as_numbers(found[["y"]], name)
    if (!is.null(found[["w"]])) {
      check_weights(extremes(found$w), length(extremes(found$w)))
    }
    if (anyNA(found$used)) {
      rows_in_use(utils::head(found$y, found$rows), 0, name)
    }
    if (!is.null(found[["e"]])) {
      check_lazy_exposure(
        extremes(found$e),
        found$exposed,
        fit$exposure$name,
        fitting
      )
    }
    if (loss) {
      criterion_of(fit$settings)$check(found$used, NULL, name, fitting)
    }
  })
}

# `ends` is the exposure's range, and NA if any is missing. `exposed` is the
# greatest exposure in use, and the greatest response that has none.
check_lazy_exposure <- function(ends, exposed, name, fitting) {
  check_exposed(as_numbers(ends, name), name)
  check_exposed(0, name, exposed[2L])
  if (fitting) {
    refuse_exposure(
      is.na(ends),
      name,
      "missing",
      "Fill it in, or filter them out."
    )
    refuse_exposure(exposed[1L] == 0, name, "0", "It is in all that count.")
  }
}

# Runs a check whose error may give a row's number, which a table does not have.
without_rows <- function(check) {
  withCallingHandlers(check, cartreg_error = function(e) {
    e$message <- e$unnumbered %||% e$message
    stop(e)
  })
}
