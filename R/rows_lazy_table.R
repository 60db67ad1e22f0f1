# A dbplyr lazy table, and the one way to query it.

is_lazy <- function(x) inherits(x, "tbl_sql")

# What queries on a lazy table need: `db`, `from` (a subquery), the fetch
# `limit`, the `argument` that it was given as, and a `frame` without rows.
lazy_table <- function(data, argument) {
  db <- sql_dialect(dbplyr::remote_con(data))
  db$read$number <- db$lazy_number %||% db$read$number
  limit <- getOption("cartreg.fetch_limit", 1e7)
  query <- with_database(dbplyr::sql_render(data, subquery = FALSE), argument)
  table <- list(
    db = db,
    from = sql_subquery(query),
    limit = check_number(limit, "cartreg.fetch_limit", 100, whole = TRUE),
    argument = argument
  )
  first <- lazy_query(table, sql_select("*", table$from), "LIMIT 1")
  names(first) <- colnames(data)
  # Without a value, a driver may only guess at a column's type.
  untyped <- function(x) identical(x, NA) || db$loose && anyNA(x)
  for (j in which(vapply(first, untyped, NA))) {
    column <- sql_column(names(first)[j], db)
    known <- paste(column, "IS NOT NULL")
    found <- lazy_select(table, column, table$from, known, limit = 1)
    first[[j]] <- found[[1L]][1L]
  }
  table$frame <- as_frame(first[0L, , drop = FALSE], argument)
  table
}

# Refuses columns that R would not get as they are: those that hold both numbers
# and text, as SQLite's can, and with `integers` those beyond a double's digits.
check_unmixed <- function(table, names, integers = TRUE) {
  doubtful <- function(x) {
    integers &&
      inherits(x, "integer64") ||
      table$db$loose && (is.numeric(x) || is.character(x))
  }
  columns <- table$frame$columns
  names <- names(Filter(doubtful, columns[intersect(names, names(columns))]))
  sql <- rep(sql_column(as.character(names), table$db), each = 2L)
  ends <- lazy_aggregates(
    table,
    sprintf(c("MIN(%s)", "MAX(%s)"), sql),
    table$from
  )
  for (j in seq_along(names)) {
    range <- ends[2L * j - 1:0]
    # Numbers sort before text.
    if (is.numeric(range[[1L]]) && is.character(range[[2L]])) {
      abort(
        "type",
        enumerate(names[j]), " in `", table$argument, "` holds both numbers ",
        "and text, such as ", enumerate(range[[2L]], "\""), ". Give it one ",
        "type, or make that text missing with `dplyr::na_if()`."
      )
    }
    if (integers) {
      without_rows(lapply(Filter(is.numeric, range), column_numbers, names[j]))
    }
  }
}

# Terms that show their types on a table's `frame`. Without rows, `ifelse()`
# would be logical whatever it chooses between.
typed_terms <- function(terms) {
  ifelse <- function(test, yes, no) c(logical(), yes[0L], no[0L])
  terms$env <- list2env(list(ifelse = ifelse), parent = terms$env)
  terms
}

lazy_query <- function(table, ...) {
  sql <- paste(...)
  with_database(DBI::dbGetQuery(table$db$con, sql), table$argument)
}

# The result is named by position, since a database may change a name's case.
lazy_select <- function(
  table,
  columns,
  from,
  where = NULL,
  group = NULL,
  limit = NULL
) {
  query <- sql_select(columns, from, where, group)
  found <- lazy_query(table, query, sprintf("LIMIT %.0f", as.double(limit)))
  aliases <- rlang::names2(columns)
  stats::setNames(found, ifelse(nzchar(aliases), aliases, columns))
}

with_database <- function(expr, argument) {
  withCallingHandlers(expr, error = function(e) {
    said <- substr(conditionMessage(e), 1L, 1000L)
    abort(
      "database",
      if (grepl("range: (under|over)flow|DOUBLE value is out of", said)) {
        paste0(
          "Some numbers in `", argument, "` are too near 0, or too large, for ",
          "the database to multiply. Rescale or round them, or fetch the rows ",
          "with `dplyr::collect()`."
        )
      } else {
        paste0("The database could not read `", argument, "`.")
      },
      " It said: ", said
    )
  })
}

# A list of the aggregates' values, from as few queries as the limits allow.
lazy_aggregates <- function(table, aggregates, from) {
  values <- lapply(in_runs(aggregates, min(table$limit, 1000)), function(some) {
    names(some) <- paste0("a", seq_along(some))
    as.list(lazy_select(table, some, from))
  })
  stats::setNames(as.list(do.call(c, unname(values))), names(aggregates))
}

in_runs <- function(x, most) {
  split(x, (seq_along(x) - 1L) %/% max(floor(most), 1))
}
