# Literals and columns in a database's dialect: its entry in export_sql_engines.R, with
# the standard for the rest, and the connection as `con`.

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
  reaches <- function(engine) any(vapply(engine$classes, inherits, NA, x = con))
  own <- Find(reaches, sql_engines)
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
  distinct <- unique(x)
  text <- format_portable(distinct)[match(x, distinct)]
  plain <- !grepl("e", text, fixed = TRUE)
  text[plain] <- paste0(text[plain], "e0")
  text[x %in% Inf] <- db$infinity
  text[x %in% -Inf] <- paste0("-", db$infinity)
  text[is.na(x)] <- sql_double("NULL", db)
  text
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
  sql <- db$quote_name(db$con, as_utf8(name))
  read <- db$read[[kind]]
  if (!is.null(read) && kind == "duration") {
    seconds <- as.double(as.difftime(1, units = unit), units = "secs")
    sql <- sprintf(read, sql, sql_number(seconds, db))
  } else if (!is.null(read)) {
    sql <- sprintf(read, sql)
  }
  if (kind %in% c("number", "duration") && db$has_nan) {
    sql <- sql_known(sql_double(sql, db), db)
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
  clock <- format(moments, "%Y-%m-%d %H:%M:%S", tz = db$zone(db$con))
  sprintf(db$time, paste0(clock, fraction))
}
