# The databases that tests run on. SQLite and DuckDB need only their packages,
# and .ci/with-databases provides the rest.
#
# An engine is a list:
#   class      that of its connections
#   package    its driver
#   needs      the environment variable that says where it is, if any
#   connect    function() that gives a connection
#   write      function(con, name, table) that makes a temporary table
#   shared     TRUE if one connection serves the whole run

write_temporary <- function(con, name, table, ...) {
  DBI::dbWriteTable(con, name, table, temporary = TRUE, overwrite = TRUE, ...)
}

is_plain_double <- function(x) is.double(x) && !is.object(x)

double_text <- function(x) {
  text <- sub("Inf", "Infinity", sprintf("%.17g", x))
  replace(text, is.na(x) & !is.nan(x), NA)
}

connect_server <- function(driver, port, dbname) {
  DBI::dbConnect(
    driver,
    host = "127.0.0.1",
    port = as.integer(Sys.getenv(port)),
    dbname = dbname,
    user = "cartreg",
    password = Sys.getenv("CARTREG_TEST_PASSWORD")
  )
}

# A view of a file of text, since sparklyr's copy_to() changes names.
write_spark <- function(con, name, table) {
  typed <- function(type, text) list(type = type, text = as.character(text))
  columns <- lapply(table, function(x) {
    switch(
      class(x)[1L],
      numeric = ,
      difftime = typed("DOUBLE", double_text(as.double(x))),
      integer = typed("INT", x),
      logical = typed("BOOLEAN", x),
      Date = typed("DATE", x),
      POSIXct = typed("TIMESTAMP", format(x + 5e-7, "%FT%R:%OS6Z", tz = "UTC")),
      typed("STRING", x)
    )
  })
  fields <- paste0("c", seq_along(columns))
  text <- list2DF(stats::setNames(lapply(columns, `[[`, "text"), fields))
  path <- tempfile(fileext = ".json")
  jsonlite::stream_out(text, file(path), verbose = FALSE)
  casts <- sprintf("CAST(%s AS %s)", fields, vapply(columns, `[[`, "", "type"))
  sparklyr::spark_session(con) |>
    sparklyr::invoke("read") |>
    sparklyr::invoke("schema", toString(paste(fields, "STRING"))) |>
    sparklyr::invoke("json", path) |>
    sparklyr::invoke("selectExpr", as.list(casts)) |>
    sparklyr::invoke("toDF", as.list(names(table))) |>
    sparklyr::invoke("createOrReplaceTempView", name)
}

test_engines <- list(
  SQLite = list(
    class = "SQLiteConnection",
    package = "RSQLite",
    connect = function() {
      con <- DBI::dbConnect(RSQLite::SQLite())
      RSQLite::initExtension(con)
      con
    },
    write = write_temporary
  ),
  PostgreSQL = list(
    class = "PqConnection",
    package = "RPostgres",
    needs = "CARTREG_TEST_POSTGRES_PORT",
    connect = function() {
      port <- "CARTREG_TEST_POSTGRES_PORT"
      connect_server(RPostgres::Postgres(), port, "postgres")
    },
    # The driver would write 15 digits.
    write = function(con, name, table) {
      types <- DBI::dbDataType(con, table)
      doubles <- vapply(table, is_plain_double, NA)
      table[doubles] <- lapply(table[doubles], double_text)
      write_temporary(con, name, table, field.types = types)
    }
  ),
  DuckDB = list(
    class = "duckdb_connection",
    package = "duckdb",
    connect = function() {
      config <- list(threads = "2", autoinstall_known_extensions = "false")
      DBI::dbConnect(duckdb::duckdb(config = config))
    },
    write = write_temporary
  ),
  MariaDB = list(
    class = "MariaDBConnection",
    package = "RMariaDB",
    needs = "CARTREG_TEST_MARIADB_PORT",
    connect = function() {
      port <- "CARTREG_TEST_MARIADB_PORT"
      connect_server(RMariaDB::MariaDB(), port, "cartreg")
    },
    write = write_temporary
  ),
  Spark = list(
    class = "spark_connection",
    package = "sparklyr",
    needs = "CARTREG_TEST_SPARK_HOME",
    # On a few rows, compiling a query takes far longer than running it.
    connect = function() {
      connect_spark(
        `sparklyr.shell.driver-java-options` = "-XX:TieredStopAtLevel=1",
        spark.sql.codegen.wholeStage = "false",
        spark.sql.codegen.factoryMode = "NO_CODEGEN",
        spark.sql.subexpressionElimination.enabled = "false"
      )
    },
    write = write_spark,
    shared = TRUE
  )
)

shared_connections <- new.env()

# A connection that lasts until `frame` ends. Skips the test if the engine is
# not at hand, except beside .ci/with-databases, where that is a failure.
# Tests on databases are too long for CRAN.
local_database <- function(name, frame = parent.frame()) {
  testthat::skip_on_cran()
  engine <- test_engines[[name]]
  # Loading a driver asks the system for its time zone, which can warn.
  withr::local_envvar(TZ = "UTC")
  if (Sys.getenv("CARTREG_TEST_EVERY_ENGINE") == "") {
    for (variable in engine$needs) {
      testthat::skip_if(Sys.getenv(variable) == "", paste("no", name))
    }
    testthat::skip_if_not_installed(engine$package)
  }
  if (!isTRUE(engine$shared)) {
    con <- engine$connect()
    withr::defer(DBI::dbDisconnect(con), frame)
    return(con)
  }
  if (is.null(shared_connections[[name]])) {
    con <- shared_connections[[name]] <- engine$connect()
    withr::defer(sparklyr::spark_disconnect(con), testthat::teardown_env())
  }
  shared_connections[[name]]
}

# Runs `check(con)` as one test for each engine.
test_on_databases <- function(description, check, on = names(test_engines)) {
  for (name in on) {
    testthat::test_that(paste(description, "on", name), {
      con <- local_database(name)
      check(con)
    })
  }
}

engine_name <- function(con) {
  names(Filter(function(engine) inherits(con, engine$class), test_engines))
}

# Stores a table with every digit, and its row numbers as `id`. Returns it as it
# was stored: MariaDB has no infinity, and gets a large number instead.
store_rows <- function(con, table, name = "scored") {
  if (engine_name(con) == "MariaDB") {
    doubles <- vapply(table, is_plain_double, NA)
    table[doubles] <- lapply(table[doubles], function(x) {
      ifelse(is.infinite(x), sign(x) * 1e300, x)
    })
  }
  table$id <- seq_len(nrow(table))
  test_engines[[engine_name(con)]]$write(con, name, table)
  invisible(table)
}
