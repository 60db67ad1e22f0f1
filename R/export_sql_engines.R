# All that differs between databases. Each engine lists only where it departs
# from `common_sql`. Templates are for `sprintf()`.
#
#   classes       those of the connections that reach it
#   of_driver     function of a connection: the fields that its settings change
#   name, string  functions that quote a character vector
#   double, text  the names of the types
#   typed         template: makes the literals of a `CASE` doubles
#   infinity      an expression for it, or else the largest double as a stand-in
#   has_infinity  FALSE if that is the stand-in
#   has_nan       whether doubles can be NaN, which then compares as a number
#   ln            template: the natural logarithm
#   zero_sign     template: 1 for a zero, and -1 for a negative zero
#   least, greatest   the names of those functions
#   bind          template: with a value given a name, an expression of that
#   kth           function of numbers, labels and k: the label of the kth least
#                 number, with ties in the order given
#   among         function of a value and lists of literals: is it in each?
#   exact         template: a column's text, to be compared byte for byte
#   trims         whether that drops the padding of a column of fixed width
#   is_number     template: whether a column holds numbers rather than text
#   loose         whether each value has its own type, whatever its column's
#   date, time    templates for literals, or NULL where they are numbers
#   zone          the zone that those times are written in
#   read          templates by kind: the value that R would have for a column.
#                 That for durations is also given the unit in seconds
#   unreadable    templates by kind: whether `read` would misread a value
#   refused       by kind: why such a column cannot be read at all
#   elapsed       templates: what `read` gives for a date or a time, as the days
#                 or seconds since 1970, unless it is those already
#
# And for the queries on a lazy table:
#   lazy_number   a quicker `read` for numbers, if there is one
#   random        an expression between 0 and 1, drawn anew for each row
#   repeats       function of a count: joins the numbers `j` up to it to a table
#   fence         ends a subquery that is to be computed once before that join
#   most_sets     the most columns to sum by `GROUPING SETS`, without that join
#   checksum      function of some numeric columns: aggregates that change with
#                 any of their values. NULL where no tree can be fitted

quote_with <- function(mark) {
  function(x) {
    doubled <- gsub(mark, strrep(mark, 2L), x, fixed = TRUE)
    sprintf("%s%s%1$s", mark, doubled)
  }
}

# Where a setting decides what a backslash means, text with one is `escaped()`.
quote_backslashes <- function(escaped) {
  function(x) {
    sql <- quote_with("'")(x)
    odd <- grepl("\\", x, fixed = TRUE)
    replace(sql, odd, vapply(x[odd], escaped, ""))
  }
}

common_sql <- list(
  of_driver = function(con) NULL,
  name = quote_with("\""),
  string = quote_with("'"),
  double = "DOUBLE",
  text = "TEXT",
  typed = "%s",
  infinity = "CAST('Infinity' AS DOUBLE)",
  has_infinity = TRUE,
  has_nan = TRUE,
  ln = "LN(%s)",
  zero_sign = "SIGN(ATAN2(%s, -1))",
  least = "LEAST",
  greatest = "GREATEST",
  kth = function(keys, labels, k) {
    sprintf(
      paste(
        "(SELECT column3 FROM (VALUES %s) ranked",
        "ORDER BY column1, column2 LIMIT 1 OFFSET %d)"
      ),
      toString(sprintf("(%s, %d, %s)", keys, seq_along(keys), labels)),
      k - 1L
    )
  },
  among = function(x, sets, negated) {
    listed <- vapply(sets, toString, "")
    paste0(x, ifelse(negated, " NOT IN (", " IN ("), listed, ")")
  },
  trims = FALSE,
  loose = FALSE,
  date = "DATE '%s'",
  # Without a type, it takes the column's, and the session's zone plays no part.
  time = "'%s+00:00'",
  zone = "UTC",
  read = list(number = "CAST(%s AS DOUBLE)"),
  random = "RANDOM()",
  repeats = function(count) {
    paste("CROSS JOIN", sql_literals(list(j = seq_len(count)), "repeats"))
  },
  fence = "",
  most_sets = 0L
)

# An import from CSV leaves '' for a missing value, and may leave numbers and
# logicals as text.
sqlite_sql <- list(
  classes = c("SQLiteConnection", "SQLite"),
  # In double quotes, a name that is not a column would be taken as text.
  name = quote_with("`"),
  double = "REAL",
  infinity = "9e999",
  has_nan = FALSE,
  # LOG has base e in RSQLite, which may lack LN, and base 10 in SQLite itself.
  ln = "(LOG(%s) / LOG(EXP(1)))",
  least = "MIN",
  greatest = "MAX",
  bind = "(SELECT %3$s FROM (SELECT %1$s AS %2$s))",
  exact = "%s COLLATE BINARY",
  is_number = "TYPEOF(%s) <> 'text'",
  loose = TRUE,
  date = NULL,
  time = NULL,
  read = list(
    number = "CAST(NULLIF(%s, '') AS REAL)",
    logical = "(UPPER(NULLIF(%s, '')) IN ('1', '1.0', 'TRUE'))",
    date = "IIF(TYPEOF(%1$s) = 'text', JULIANDAY(%1$s) - 2440587.5, %1$s)",
    time = paste(
      "IIF(TYPEOF(%1$s) = 'text', STRFTIME('%%s', %1$s) +",
      "(STRFTIME('%%f', %1$s) - STRFTIME('%%S', %1$s)), %1$s)"
    )
  ),
  unreadable = list(
    # Compared with a cast, text that is wholly a number becomes that number.
    number = "%1$s <> '' AND %1$s <> CAST(%1$s AS REAL)",
    logical = "UPPER(%s) NOT IN ('', '0', '0.0', 'FALSE', '1', '1.0', 'TRUE')",
    date = paste(
      "TYPEOF(%1$s) = 'text' AND %1$s <> '' AND",
      "(%1$s NOT LIKE '____-__-%%' OR JULIANDAY(%1$s) IS NULL)"
    )
  ),
  lazy_number = "CAST(%s AS REAL)",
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
sqlite_sql$unreadable[c("time", "duration")] <-
  sqlite_sql$unreadable[c("date", "number")]

postgres_sql <- list(
  classes = c("PqConnection", "PostgreSQLConnection", "PostgreSQL"),
  # RPostgres gives the session its `timezone`, and reads a bare time in that.
  of_driver = function(con) {
    if (!(attr(con, "timezone") %||% "UTC") %in% c("UTC", "Etc/UTC")) {
      list(
        time = "TIMESTAMPTZ '%s+00:00'",
        elapsed = list(time = "EXTRACT(EPOCH FROM %s::timestamptz)")
      )
    }
  },
  string = quote_backslashes(function(x) {
    paste0("E'", gsub("([\\\\'])", "\\1\\1", x), "'")
  }),
  double = "DOUBLE PRECISION",
  typed = "(%s)::float8",
  infinity = "CAST('Infinity' AS DOUBLE PRECISION)",
  bind = "(SELECT %3$s FROM (SELECT %1$s AS %2$s OFFSET 0) t)",
  exact = "%s::text COLLATE \"C\"",
  trims = TRUE,
  is_number = paste(
    "PG_TYPEOF(%s) IN",
    "('int2'::regtype, 'int4', 'int8', 'float4', 'float8', 'numeric')"
  ),
  read = list(
    # A `real` reaches R as its digits: 0.2, and not 0.20000000298.
    number = "%s::text::float8",
    duration = "EXTRACT(EPOCH FROM %s)::float8 / %s"
  ),
  elapsed = list(
    date = "EXTRACT(EPOCH FROM %s) / 86400",
    time = "EXTRACT(EPOCH FROM %s)"
  ),
  lazy_number = paste(
    "CASE WHEN PG_TYPEOF(%1$s) = 'real'::regtype",
    "THEN %1$s::text::float8 ELSE %1$s::float8 END"
  ),
  checksum = function(x) {
    sprintf("CAST(SUM(HASHTEXT(CAST(ROW(%s) AS TEXT))) AS TEXT)", toString(x))
  }
)

duckdb_sql <- list(
  classes = "duckdb_connection",
  of_driver = function(con) {
    forced <- identical(attr(con, "tz_out_convert"), "force")
    if (forced && !identical(attr(con, "timezone_out"), "UTC")) {
      list(
        refused = list(
          time = paste(
            "`tz_out_convert = \"force\"` gives R other times than the",
            "database holds. Connect without it"
          )
        )
      )
    }
  },
  bind = "[%3$s FOR %2$s IN [%1$s]][1]",
  kth = function(keys, labels, k) {
    rows <- sprintf(
      "{'x': %s, 'i': %d, 's': %s}",
      keys,
      seq_along(keys),
      labels
    )
    sprintf("STRUCT_EXTRACT(LIST_SORT([%s])[%d], 's')", toString(rows), k)
  },
  # An `IN` of five or more becomes a join, and many joins take minutes to plan.
  # A join is worth that only for a very long list.
  among = function(x, sets, negated) {
    listed <- vapply(sets, toString, "")
    ifelse(
      lengths(sets) %in% 5:2000,
      sprintf(
        "%sLIST_CONTAINS([%s], %s)",
        ifelse(negated, "NOT ", ""),
        listed,
        x
      ),
      common_sql$among(x, sets, negated)
    )
  },
  exact = "%s::TEXT COLLATE \"binary\"",
  is_number = "NOT REGEXP_MATCHES(TYPEOF(%s), '^(VARCHAR|ENUM)')",
  # A literal would be rounded to the precision of its column.
  time = NULL,
  read = list(
    number = "%s::DOUBLE",
    # The driver reads an infinite time as the last one that can be stored.
    time = paste(
      "COALESCE(EPOCH_US(%1$s), CASE %1$s",
      "WHEN 'infinity' THEN 9223372036854775807",
      "WHEN '-infinity' THEN -9223372036854775807 END) / 1e6"
    ),
    # To the driver and to EPOCH_US() a year is 360 days, but not to EPOCH().
    duration = paste(
      "COALESCE(TRY_CAST(%1$s AS DOUBLE),",
      "EPOCH_US(%1$s::TEXT::INTERVAL) / 1e6 / %2$s)"
    )
  ),
  # EPOCH() would make an infinite date NULL.
  elapsed = list(date = "(CAST(%s AS DATE) - DATE '1970-01-01')"),
  most_sets = 32L,
  checksum = function(x) sprintf("CAST(SUM(HASH(%s)) AS TEXT)", toString(x))
)

mariadb_sql <- list(
  classes = c("MariaDBConnection", "MariaDB"),
  # A literal has no zone. RMariaDB reads and writes in that of its connection.
  of_driver = function(con) list(zone = attr(con, "timezone") %||% "UTC"),
  name = quote_with("`"),
  string = quote_backslashes(function(x) {
    paste0("_utf8mb4 X'", paste(charToRaw(x), collapse = ""), "'")
  }),
  text = "CHAR",
  infinity = "1.7976931348623157e308",
  has_infinity = FALSE,
  has_nan = FALSE,
  # No other table in a subquery can read the row around it.
  bind = paste(
    "(SELECT %3$s FROM JSON_TABLE(JSON_ARRAY(%1$s),",
    "'$[0]' COLUMNS (%2$s DOUBLE PATH '$')) t)"
  ),
  kth = function(keys, labels, k) {
    sprintf(
      paste(
        "(SELECT ELT(cartreg_i, %s) FROM JSON_TABLE(JSON_ARRAY(%s), '$[*]'",
        "COLUMNS (cartreg_i FOR ORDINALITY, cartreg_x DOUBLE PATH '$')) ranked",
        "ORDER BY cartreg_x, cartreg_i LIMIT 1 OFFSET %d)"
      ),
      toString(labels),
      toString(keys),
      k - 1L
    )
  },
  exact = "CAST(CONVERT(%s USING utf8mb4) AS BINARY)",
  is_number = "CHARSET(%s) = 'binary'",
  time = "TIMESTAMP '%s'",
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
quote_spark_text <- function(x) {
  for (mark in c("\\", "'", "$")) {
    x <- gsub(mark, sprintf("\\u%04X", utf8ToInt(mark)), x, fixed = TRUE)
  }
  sprintf("'%s'", x)
}

spark_sql <- list(
  classes = c("spark_connection", "Spark SQL"),
  name = function(x) {
    sql <- quote_with("`")(x)
    odd <- grepl("['\"?]|[$][{]|--|/[*]", x)
    replace(sql, odd, sprintf("IDENTIFIER(%s)", quote_spark_text(sql[odd])))
  },
  string = quote_spark_text,
  text = "STRING",
  zero_sign = "SIGN(POWER(%s, -1))",
  bind = "TRANSFORM(ARRAY(%1$s), %2$s -> %3$s)[0]",
  kth = function(keys, labels, k) {
    rows <- sprintf(
      "NAMED_STRUCT('x', %s, 'i', %d, 's', %s)",
      keys,
      seq_along(keys),
      labels
    )
    sprintf("SORT_ARRAY(ARRAY(%s))[%d].s", toString(rows), k - 1L)
  },
  exact = "CAST(%s AS STRING)",
  is_number = "TYPEOF(%s) NOT LIKE 'string%%'",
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

sql_engines <- lapply(
  list(
    sqlite = sqlite_sql,
    postgres = postgres_sql,
    duckdb = duckdb_sql,
    mariadb = mariadb_sql,
    spark = spark_sql
  ),
  function(engine) utils::modifyList(common_sql, engine, keep.null = TRUE)
)

# Their connections inherit from those of a tested engine.
untested_classes <- c("RedshiftConnection", "MySQLConnection")
