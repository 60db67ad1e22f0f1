# What differs between databases, and the literals and columns that depend on
# it.
#
# A dialect is a list:
#   con             the connection, which does the quoting
#   double          the name of the type
#   infinity        an expression for it, or the largest double if there is none
#   has_nan         whether doubles can be NaN, which then compares as a number
#   converts        whether a quoted number always takes its column's type
#   ln              the natural logarithm, as a template
#   date, time      templates for literals, or NULL where they are numbers
#   read            templates that turn a column of some kind into a number

standard_sql <- list(
  double = "DOUBLE PRECISION",
  infinity = "1.7976931348623157e308",
  has_nan = FALSE,
  converts = TRUE,
  ln = "LN(%s)",
  date = "DATE '%s'",
  time = "TIMESTAMP '%s+00:00'",
  read = list()
)

sqlite_sql <- list(
  double = "REAL",
  infinity = "9e999",
  # A computed column has no type.
  converts = FALSE,
  # LOG has base e in RSQLite, which may lack LN, and base 10 in SQLite itself.
  ln = "(LOG(%s) / LOG(EXP(1)))",
  date = NULL,
  time = NULL,
  read = list(
    date = "IIF(TYPEOF(%1$s) = 'text', JULIANDAY(%1$s) - 2440587.5, %1$s)",
    time = paste(
      "IIF(TYPEOF(%1$s) = 'text', STRFTIME('%%s', %1$s) +",
      "(STRFTIME('%%f', %1$s) - STRFTIME('%%S', %1$s)), %1$s)"
    )
  )
)

postgres_sql <- list(
  infinity = "CAST('Infinity' AS DOUBLE PRECISION)",
  has_nan = TRUE,
  # Without a type, it takes the column's, and the session's zone plays no part.
  time = "'%s+00:00'",
  read = list(duration = "CAST(EXTRACT(EPOCH FROM %s) AS DOUBLE PRECISION)")
)

spark_sql <- list(
  double = "DOUBLE",
  infinity = "CAST('Infinity' AS DOUBLE)",
  has_nan = TRUE
)

#' @param con The argument of [as_sql()].
#' @noRd
sql_dialect <- function(con) {
  if (!inherits(con, "DBIConnection")) {
    abort(
      "argument",
      "`con` must be a connection from `DBI::dbConnect()`, not ", describe(con),
      "."
    )
  }
  is_any <- function(...) any(vapply(c(...), inherits, NA, x = con))
  own <- if (is_any("SQLiteConnection", "SQLite")) {
    sqlite_sql
  } else if (is_any("PqConnection", "PostgreSQLConnection", "PostgreSQL")) {
    postgres_sql
  } else if (is_any("spark_connection", "Spark SQL")) {
    spark_sql
  }
  db <- c(standard_sql, list(con = con))
  db[names(own)] <- own
  db
}

#' Doubles as literals
#'
#' @param x Numeric vector.
#' @param db List from `sql_dialect()`.
#' @noRd
sql_number <- function(x, db) {
  x <- as.double(x)
  text <- format_portable(x)
  plain <- !grepl("e", text, fixed = TRUE)
  text[plain] <- paste0(text[plain], "e0")
  text[x %in% Inf] <- db$infinity
  text[x %in% -Inf] <- paste0("-", db$infinity)
  text[is.na(x)] <- sql_double("NULL", db)
  text
}

#' Labels as items of an `IN` list, matching a column of text or of numbers
#'
#' @param labels Character vector.
#' @param db List from `sql_dialect()`.
#' @noRd
sql_literals <- function(labels, db) {
  sql <- as.character(DBI::dbQuoteString(db$con, labels))
  # As R writes a number, so "01" and "1.0" stay text.
  number <- "^-?(0|[1-9][0-9]*)([.][0-9]*[1-9])?(e[-+][0-9]+)?$"
  bare <- !db$converts &
    grepl(number, labels) &
    labels != "-0" &
    nchar(labels) < 16L
  sql[bare] <- paste0(sql[bare], ", ", labels[bare])
  sql
}

#' Cast to a double, or turn NaN into NULL
#'
#' @param sql Character vector of expressions.
#' @param db List from `sql_dialect()`.
#' @noRd
sql_double <- function(sql, db) sprintf("CAST(%s AS %s)", sql, db$double)

sql_known <- function(sql, db) {
  if (db$has_nan) {
    sprintf("NULLIF(%s, %s)", sql, sql_double("'NaN'", db))
  } else {
    sql
  }
}

#' A column's value, as `sql_cuts()` expects it
#'
#' @param name String: the column's name.
#' @param db List from `sql_dialect()`.
#' @param kind,unit Strings: its kind and unit as a predictor.
#' @noRd
sql_column <- function(name, db, kind = "category", unit = NA) {
  sql <- as.character(DBI::dbQuoteIdentifier(db$con, as_utf8(name)))
  if (kind == "number" && db$has_nan) {
    return(sql_known(sql_double(sql, db), db))
  }
  if (is.null(db$read[[kind]])) {
    return(sql)
  }
  sql <- sprintf(db$read[[kind]], sql)
  if (kind == "duration") {
    seconds <- as.double(as.difftime(1, units = unit), units = "secs")
    sql <- paste(sql, "/", sql_number(seconds, db))
  }
  sql
}

#' Cut points as literals
#'
#' @param cuts Double vector of encoded values, `NA` where there is no bound.
#' @param predictor List: one predictor that is not labelled.
#' @param db List from `sql_dialect()`.
#' @noRd
sql_cuts <- function(cuts, predictor, db) {
  kind <- predictor$kind
  if (!kind %in% c("date", "time") || is.null(db[[kind]])) {
    return(sql_number(cuts, db))
  }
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
  sprintf(db$time, paste0(format(moments, "%Y-%m-%d %H:%M:%S"), fraction))
}
