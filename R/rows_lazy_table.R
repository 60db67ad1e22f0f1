# A dbplyr lazy table, and the one way to query it.

is_lazy <- function(x) inherits(x, "tbl_sql")

#' What queries on a lazy table need
#'
#' @param data A lazy table.
#' @param argument String: the argument's name, for messages.
#' @return A list of `db` (from `sql_dialect()`), `from` (a subquery), `limit`,
#'   `argument` and `frame`, which has its columns but no rows.
#' @noRd
lazy_table <- function(data, argument) {
  table <- list(
    db = sql_dialect(dbplyr::remote_con(data)),
    limit = check_number(
      getOption("cartreg.fetch_limit", 1e7),
      "cartreg.fetch_limit",
      100,
      whole = TRUE
    ),
    argument = argument
  )
  rendered <- with_database(
    dbplyr::sql_render(data, subquery = FALSE),
    argument
  )
  table$from <- sql_subquery(rendered)
  first <- lazy_query(table, sql_select("*", table$from), "LIMIT 1")
  # Without a value, a driver may only guess at a column's type.
  untyped <- function(x) identical(x, NA) || table$db$loose && anyNA(x)
  for (j in which(vapply(first, untyped, NA))) {
    column <- sql_column(names(first)[j], table$db)
    known <- sql_select(column, table$from, paste(column, "IS NOT NULL"))
    first[[j]] <- lazy_query(table, known, "LIMIT 1")[[1L]][1L]
  }
  table$frame <- as_frame(first[0L, , drop = FALSE], argument)
  table
}

#' Refuse columns that hold both numbers and text, as SQLite's can
#'
#' @param table List from `lazy_table()`.
#' @param names Character vector: the columns to look at, if it has them.
#' @noRd
check_unmixed <- function(table, names) {
  db <- table$db
  columns <- table$frame$columns[intersect(names, names(table$frame$columns))]
  names <- names(Filter(\(x) is.numeric(x) || is.character(x), columns))
  if (!db$loose || length(names) == 0L) {
    return(invisible())
  }
  # Numbers sort before text.
  lowest <- sprintf("MIN(%s)", sql_column(names, db))
  highest <- sprintf("MAX(%s)", sql_column(names, db))
  strays <- sprintf(
    "CASE WHEN %s AND NOT %s THEN %s END",
    sprintf(db$is_number, lowest),
    sprintf(db$is_number, highest),
    highest
  )
  strays <- unlist(lazy_aggregates(table, strays, table$from))
  j <- which(!is.na(strays))[1L]
  if (!is.na(j)) {
    abort(
      "type",
      enumerate(names[j]), " in `", table$argument, "` holds both numbers and ",
      "text, such as ", enumerate(strays[j], "\""), ". Give it one type, or ",
      "make that text missing with `dplyr::na_if()`."
    )
  }
}

#' Terms that show their types on a table's `frame`
#'
#' Without rows, `ifelse()` is logical whatever it chooses between.
#'
#' @param terms List: a fit's terms.
#' @noRd
typed_terms <- function(terms) {
  ifelse <- function(test, yes, no) c(logical(), yes[0L], no[0L])
  terms$env <- list2env(list(ifelse = ifelse), parent = terms$env)
  terms
}

#' Run a query
#'
#' @param table List from `lazy_table()`.
#' @param ... Strings, pasted together into the query.
#' @noRd
lazy_query <- function(table, ...) {
  sql <- paste(...)
  with_database(DBI::dbGetQuery(table$db$con, sql), table$argument)
}

with_database <- function(expr, argument) {
  withCallingHandlers(expr, error = function(e) {
    abort(
      "database",
      "The database could not read `", argument, "`. Check that the ",
      "connection is open and the table is there. It said: ",
      substr(conditionMessage(e), 1L, 1000L)
    )
  })
}

#' The values of some aggregates, in as few queries as the limits allow
#'
#' @param table List from `lazy_table()`.
#' @param aggregates Character vector of expressions.
#' @param from String: a subquery.
#' @return A list with the names of `aggregates`.
#' @noRd
lazy_aggregates <- function(table, aggregates, from) {
  values <- lapply(in_runs(aggregates, min(table$limit, 1000)), function(some) {
    names(some) <- paste0("a", seq_along(some))
    as.list(lazy_query(table, sql_select(some, from)))
  })
  stats::setNames(do.call(c, unname(values)), names(aggregates))
}

in_runs <- function(x, most) {
  split(x, (seq_along(x) - 1L) %/% max(floor(most), 1))
}
