# Literals and columns in a database's dialect. Throughout, `db` is an entry of
# `sql_engines`, with any connection as `con`.

sql_dialect <- function(con = NULL, dialect = NULL) {
  if (is.null(con) && is.null(dialect)) {
    abort(
      "argument",
      "No SQL means the same in every database. Give the connection as `con`, ",
      "or name a `dialect`: ", enumerate(names(sql_engines), "\"", and = "or"),
      "."
    )
  }
  driver <- con
  if (inherits(con, "Pool")) {
    driver <- pool::poolCheckout(con)
    on.exit(pool::poolReturn(driver))
  }
  if (!is.null(con) && !inherits(driver, "DBIConnection")) {
    abort(
      "argument",
      "`con` must be a connection from `DBI::dbConnect()`, not ", describe(con),
      ". Without one, name a `dialect`."
    )
  }
  dialect <- dialect %||% dialect_of(driver)
  db <- sql_engines[[check_choice(dialect, "dialect", names(sql_engines))]]
  db <- utils::modifyList(db, as.list(db$of_driver(driver)))
  db$con <- con
  db
}

dialect_of <- function(con) {
  is_any <- function(classes) any(vapply(classes, inherits, NA, x = con))
  found <- Filter(function(engine) is_any(engine$classes), sql_engines)
  if (length(found) == 0L || is_any(untested_classes)) {
    abort(
      "sql",
      "cartreg writes SQL for SQLite, PostgreSQL, DuckDB, MariaDB and Spark, ",
      "not for <", class(con)[1L], ">. Fetch the rows with ",
      "`dplyr::collect()`. Or give `as_sql()` the `dialect` that this ",
      "database follows, and compare the result with `predict()`."
    )
  }
  names(found)[1L]
}

sql_number <- function(x, db) {
  x <- as.double(x)
  distinct <- unique(x)
  text <- format_portable(distinct)[match(x, distinct)]
  plain <- !grepl("e", text, fixed = TRUE)
  text[plain] <- paste0(text[plain], "e0")
  text[x %in% Inf] <- db$infinity
  text[x %in% -Inf] <- paste0("-", db$infinity)
  text[is.na(x)] <- sql_double("NULL", db)
  text
}

sql_double <- function(sql, db) sprintf("CAST(%s AS %s)", sql, db$double)

# NaN as NULL.
sql_known <- function(sql, db) {
  if (db$has_nan) sprintf("NULLIF(%s, 'NaN')", sql) else sql
}

# A column's value, as `sql_bound()` expects it. `nan` leaves NaN as it is.
sql_column <- function(name, db, kind = "category", unit = NA, nan = FALSE) {
  if (!is.null(db$refused[[kind]])) {
    abort(
      "sql",
      enumerate(name), " cannot be read in SQL: ", db$refused[[kind]], "."
    )
  }
  sql <- db$name(as_utf8(name))
  if (kind == "duration" && !is.null(db$read$duration)) {
    seconds <- as.double(as.difftime(1, units = unit), units = "secs")
    sql <- sprintf(db$read$duration, sql, sql_number(seconds, db))
  } else {
    read <- db$read[[if (kind == "duration") "number" else kind]]
    sql <- sprintf(read %||% "%s", sql)
  }
  if (kind %in% c("number", "duration") && !nan) sql_known(sql, db) else sql
}

# Whether `x` is on one `side` of each cut, "above" or "below". The cuts are
# encoded values, and NA where there is no bound.
sql_bound <- function(x, cuts, side, predictor, db) {
  if (predictor$kind %in% c("date", "time") && !is.null(db[[predictor$kind]])) {
    sign <- c(above = ">", below = "<=")[[side]]
    return(paste(x, sign, sql_moments(cuts, predictor, db)))
  }
  written <- written_cuts(cuts)
  paste(x, written[[side]], sql_number(written$value, db))
}

sql_moments <- function(cuts, predictor, db) {
  kind <- predictor$kind
  whole <- floor(cuts)
  moments <- .POSIXct(whole * if (kind == "date") 86400 else 1, "UTC")
  limits <- ISOdate(c(1000, 9999), c(1, 12), c(1, 31), c(0, 24), tz = "UTC")
  if (any(moments < limits[1L] | moments >= limits[2L], na.rm = TRUE)) {
    abort(
      "sql",
      enumerate(predictor$name),
      " is cut outside the years 1000 to 9999, which SQL cannot write. ",
      "Correct those values, or convert the column to numbers."
    )
  }
  if (kind == "date") {
    return(sprintf(db$date, format(moments, "%Y-%m-%d")))
  }
  # Databases keep microseconds: take the last one that is not above the cut.
  micro <- round((cuts - whole) * 1e6)
  micro <- pmin(micro - (whole + micro / 1e6 > cuts), 999999)
  fraction <- ifelse(micro > 0, sprintf(".%06.0f", micro), "")
  clock <- format(moments, "%Y-%m-%d %H:%M:%S", tz = db$zone)
  sprintf(db$time, paste0(clock, fraction))
}
