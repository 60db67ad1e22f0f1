# All that differs between databases. Each engine lists only where it departs
# from `standard_sql`. Templates are for `sprintf()`.
#
#   classes       those of the connections that reach it
#   quote_name, quote_text   functions of a connection and a character vector
#   double, text  the names of the types
#   infinity      an expression for it, or else the largest double as a stand-in
#   has_infinity  FALSE if that is the stand-in
#   has_nan       whether doubles can be NaN, which then compares as a number
#   ln            template: the natural logarithm
#   exact         template: a column's text, to be compared byte for byte
#   trims         whether that drops the padding of a column of fixed width
#   is_number     template: whether a column holds numbers rather than text. If
#                 NULL, a quoted number is left to take its column's type
#   loose         whether each value has its own type, whatever its column's
#   date, time    templates for literals, or NULL where they are numbers
#   zone          function of a connection: the zone that times are written in
#   read          templates that turn a column of some kind into the number that
#                 R holds. That for durations is also given the unit in seconds
#   elapsed       templates: what `read` gives for a date or a time, as the days
#                 or seconds since 1970, unless it is those already
#
# And to fit a tree where the rows are:
#   random        an expression between 0 and 1, drawn anew for each row
#   repeats       function of a count: joins the numbers `j` up to it to a table
#   fence         ends a subquery that is to be computed once before that join
#   most_sets     the most columns to sum by `GROUPING SETS`, without that join
#   checksum      function of some numeric columns: aggregates that change with
#                 any of their values. NULL where no tree can be fitted

standard_sql <- list(
  quote_name = function(con, x) as.character(DBI::dbQuoteIdentifier(con, x)),
  quote_text = function(con, x) as.character(DBI::dbQuoteString(con, x)),
  double = "DOUBLE PRECISION",
  text = "TEXT",
  infinity = "1.7976931348623157e308",
  has_infinity = FALSE,
  has_nan = FALSE,
  ln = "LN(%s)",
  exact = "%s",
  trims = FALSE,
  is_number = NULL,
  loose = FALSE,
  date = "DATE '%s'",
  time = "TIMESTAMP '%s+00:00'",
  zone = function(con) "UTC",
  read = list(),
  elapsed = list(
    date = "EXTRACT(EPOCH FROM %s) / 86400",
    time = "EXTRACT(EPOCH FROM %s)"
  ),
  random = "RANDOM()",
  repeats = function(count) {
    paste("CROSS JOIN", sql_literals(list(j = seq_len(count)), "repeats"))
  },
  fence = "",
  most_sets = 0L,
  checksum = NULL
)

sqlite_sql <- list(
  classes = c("SQLiteConnection", "SQLite"),
  double = "REAL",
  infinity = "9e999",
  has_infinity = TRUE,
  # LOG has base e in RSQLite, which may lack LN, and base 10 in SQLite itself.
  ln = "(LOG(%s) / LOG(EXP(1)))",
  exact = "%s COLLATE BINARY",
  is_number = "TYPEOF(%s) <> 'text'",
  loose = TRUE,
  date = NULL,
  time = NULL,
  read = list(
    date = "IIF(TYPEOF(%1$s) = 'text', JULIANDAY(%1$s) - 2440587.5, %1$s)",
    time = paste(
      "IIF(TYPEOF(%1$s) = 'text', STRFTIME('%%s', %1$s) +",
      "(STRFTIME('%%f', %1$s) - STRFTIME('%%S', %1$s)), %1$s)"
    )
  ),
  elapsed = list(),
  random = "(RANDOM() / 18446744073709551616e0 + 0.5)",
  fence = "LIMIT -1 OFFSET 0",
  # It has no hash, but adds the rows up in the same order each time. Infinity
  # counts as a small number, or it would hide all the others.
  checksum = function(x) {
    x <- sprintf("IIF(ABS(%1$s) < 9e999, %1$s, (%1$s > 0) - 0.456)", x)
    x <- sprintf("COALESCE(%s, 0.123)", x)
    c(sprintf("TOTAL(%s)", x), sprintf("TOTAL(%s * y)", x))
  }
)

postgres_sql <- list(
  classes = c("PqConnection", "PostgreSQLConnection", "PostgreSQL"),
  infinity = "CAST('Infinity' AS DOUBLE PRECISION)",
  has_infinity = TRUE,
  has_nan = TRUE,
  exact = "CAST(%s AS TEXT) COLLATE \"C\"",
  trims = TRUE,
  is_number = paste(
    "PG_TYPEOF(%s) IN",
    "('int2'::REGTYPE, 'int4', 'int8', 'float4', 'float8', 'numeric')"
  ),
  # Without a type, it takes the column's, and the session's zone plays no part.
  time = "'%s+00:00'",
  read = list(
    duration = "CAST(EXTRACT(EPOCH FROM %s) AS DOUBLE PRECISION) / %s"
  ),
  checksum = function(x) {
    sprintf("CAST(SUM(HASHTEXT(CAST(ROW(%s) AS TEXT))) AS TEXT)", toString(x))
  }
)

duckdb_sql <- list(
  classes = "duckdb_connection",
  double = "DOUBLE",
  infinity = "CAST('Infinity' AS DOUBLE)",
  has_infinity = TRUE,
  has_nan = TRUE,
  exact = "CAST(%s AS TEXT) COLLATE \"binary\"",
  is_number = "NOT REGEXP_MATCHES(TYPEOF(%s), '^(VARCHAR|ENUM)')",
  # A literal would be rounded to the precision of its column.
  time = NULL,
  read = list(
    # The driver reads an infinite time as the last one that can be stored.
    time = paste(
      "COALESCE(EPOCH_US(%1$s), CASE %1$s",
      "WHEN 'infinity' THEN 9223372036854775807",
      "WHEN '-infinity' THEN -9223372036854775807 END) / 1e6"
    ),
    duration = paste(
      "COALESCE(TRY_CAST(%1$s AS DOUBLE),",
      "EPOCH(CAST(CAST(%1$s AS TEXT) AS INTERVAL)) / %2$s)"
    )
  ),
  # EPOCH() would make an infinite date NULL.
  elapsed = list(date = "(CAST(%s AS DATE) - DATE '1970-01-01')"),
  most_sets = 32L,
  checksum = function(x) sprintf("CAST(SUM(HASH(%s)) AS TEXT)", toString(x))
)

mariadb_sql <- list(
  classes = c("MariaDBConnection", "MySQLConnection", "MariaDB", "MySQL"),
  double = "DOUBLE",
  text = "CHAR",
  exact = "CAST(CONVERT(%s USING utf8mb4) AS BINARY)",
  is_number = "CHARSET(%s) = 'binary'",
  # A literal has no zone. RMariaDB reads and writes in that of its connection.
  time = "TIMESTAMP '%s'",
  zone = function(con) attr(con, "timezone") %||% "UTC",
  read = list(
    duration = paste(
      "IF(%1$s LIKE '%%:%%', TIME_TO_SEC(%1$s) / %2$s,",
      "CAST(%1$s AS DOUBLE))"
    )
  ),
  elapsed = list(
    date = "DATEDIFF(%s, DATE '1970-01-01')",
    time = paste(
      "TIMESTAMPDIFF(MICROSECOND, TIMESTAMP '1970-01-01 00:00:00',",
      "CONVERT_TZ(%s, @@time_zone, '+00:00')) / 1e6"
    )
  )
)

# Spark replaces ${x} anywhere in a statement, and sparklyr looks for ? outside
# what it takes for quotes and comments, knowing neither \' nor backticks.
quote_spark_text <- function(con, x) {
  for (mark in c("\\", "'", "$")) {
    x <- gsub(mark, sprintf("\\u%04X", utf8ToInt(mark)), x, fixed = TRUE)
  }
  sprintf("'%s'", x)
}

quote_spark_name <- function(con, x) {
  sql <- sprintf("`%s`", gsub("`", "``", x, fixed = TRUE))
  odd <- grepl("['\"?]|[$][{]|--|/[*]", x)
  sql[odd] <- sprintf("IDENTIFIER(%s)", quote_spark_text(con, sql[odd]))
  sql
}

spark_sql <- list(
  classes = c("spark_connection", "Spark SQL"),
  quote_name = quote_spark_name,
  quote_text = quote_spark_text,
  double = "DOUBLE",
  text = "STRING",
  infinity = "CAST('Infinity' AS DOUBLE)",
  has_infinity = TRUE,
  has_nan = TRUE,
  exact = "CAST(%s AS STRING)",
  is_number = "TYPEOF(%s) NOT LIKE 'string%%'",
  # As for PostgreSQL.
  time = "'%s+00:00'",
  elapsed = list(
    date = "UNIX_DATE(%s)",
    time = "UNIX_MICROS(CAST(%s AS TIMESTAMP)) / 1e6"
  ),
  random = "RAND()",
  repeats = function(count) {
    numbers <- toString(seq_len(count))
    sprintf("LATERAL VIEW EXPLODE(ARRAY(%s)) repeats AS j", numbers)
  },
  checksum = function(x) sprintf("CAST(SUM(HASH(%s)) AS STRING)", toString(x))
)

sql_engines <- list(
  sqlite_sql,
  postgres_sql,
  duckdb_sql,
  mariadb_sql,
  spark_sql
)
