# Starts the Spark of .ci/with-databases on loopback, with any more settings.
# bench/databases.R uses it too.
connect_spark <- function(...) {
  log <- tempfile(fileext = ".log")
  withr::local_envvar(SPARKLYR_LOG_FILE = log)
  # The gateway first opens its port only to see that it is free. A client that
  # connects in that moment is never answered.
  await_gateway <- function() {
    deadline <- Sys.time() + 180
    listens <- function() {
      file.exists(log) &&
        any(grepl("waiting for sparklyr client", readLines(log, warn = FALSE)))
    }
    while (!listens() && Sys.time() < deadline) {
      Sys.sleep(0.2)
    }
  }
  # It warns that there is no UI.
  suppressWarnings(sparklyr::spark_connect(
    "local[2]",
    spark_home = Sys.getenv("CARTREG_TEST_SPARK_HOME"),
    config = list(
      sparklyr.connect.aftersubmit = await_gateway,
      sparklyr.connect.enablehivesupport = FALSE,
      # Start a Spark of our own, rather than look for one to join.
      sparklyr.gateway.routing = FALSE,
      sparklyr.gateway.address = "127.0.0.1",
      sparklyr.gateway.port = Sys.getenv("CARTREG_TEST_SPARK_PORT"),
      spark.driver.bindAddress = "127.0.0.1",
      spark.driver.host = "127.0.0.1",
      spark.ui.enabled = "false",
      spark.sql.session.timeZone = "UTC",
      spark.sql.shuffle.partitions = "2",
      spark.sql.warehouse.dir = tempfile("warehouse"),
      ...
    )
  ))
}
