# Fits where the rows are: Friedman data with 10 columns, at depth 6.
#
#   .ci/with-databases Rscript bench/databases.R [growth] [duckdb] [spark]
#
# Without names it runs all three. BENCH_SCALE=0.1 takes a tenth of the rows.

source("bench/common.R")
source("tests/testthat/helper-spark.R")

scale <- as.double(Sys.getenv("BENCH_SCALE", "1"))
count <- function(x) format(x, big.mark = ",", scientific = FALSE)
seconds <- function(expr) system.time(expr)[["elapsed"]]

connect_duckdb <- function() {
  DBI::dbConnect(duckdb::duckdb(config = list(threads = "2")))
}

# The database makes the rows, so that R never holds them.
write_friedman <- function(con, rows) {
  path <- tempfile(fileext = ".parquet")
  DBI::dbExecute(con, "SELECT SETSEED(0.1)")
  DBI::dbExecute(
    con,
    sprintf(
      "COPY (SELECT *, 10 * SIN(PI() * x1 * x2) + 20 * POWER(x3 - 0.5, 2)
       + 10 * x4 + 5 * x5
       + SQRT(-2 * LN(1 - RANDOM())) * COS(2 * PI() * RANDOM()) AS y
     FROM (SELECT %s FROM RANGE(%.0f))) TO %s",
      toString(sprintf("RANDOM() AS x%d", 1:10)),
      rows,
      DBI::dbQuoteString(con, path)
    )
  )
  path
}

read_parquet <- function(con, path) {
  query <- paste("SELECT * FROM", DBI::dbQuoteString(con, path))
  dplyr::tbl(con, dbplyr::sql(query))
}

# A fit with its time, its queries, the values that they returned, and the most
# memory that R's own objects took, in MB.
measured_fit <- function(table) {
  sizes <- double()
  note <- function(result) sizes <<- c(sizes, prod(dim(result)))
  package <- asNamespace("cartreg")
  exit <- bquote(.(note)(returnValue()))
  suppressMessages(trace(
    "lazy_query",
    exit = exit,
    print = FALSE,
    where = package
  ))
  on.exit(suppressMessages(untrace("lazy_query", where = package)))
  gc(reset = TRUE)
  time <- seconds(fit <- cart_regressor(y ~ ., table, max_depth = 6))
  memory <- gc()
  list(
    seconds = time,
    queries = length(sizes),
    values = sum(sizes),
    memory = sum(memory[, ncol(memory)]),
    mse = glance(fit)$rmse^2
  )
}

# nolint start: object_usage_linter. It does not follow source().
show_pair <- function(rows, ours, peer, peer_seconds, peer_mse) {
  show_table(data.frame(
    Rows = count(rows),
    cartreg = sprintf("%.1f s", ours$seconds),
    Queries = ours$queries,
    Peer = peer,
    `Its time` = sprintf("%.1f s", peer_seconds),
    `Its time over ours` = sprintf("%.2f", peer_seconds / ours$seconds),
    `Our MSE` = sprintf("%.6f", ours$mse),
    `Its MSE` = sprintf("%.6f", peer_mse),
    check.names = FALSE
  ))
}

# rpart has the rows in memory.
bench_duckdb <- function(rows = 5e6 * scale) {
  con <- connect_duckdb()
  on.exit(DBI::dbDisconnect(con))
  table <- dplyr::compute(read_parquet(con, write_friedman(con, rows)))
  ours <- measured_fit(table)
  data <- as.data.frame(dplyr::collect(table))
  time <- seconds(
    peer <- rpart::rpart(
      y ~ .,
      data,
      maxdepth = 6,
      cp = 0,
      xval = 0,
      maxsurrogate = 0,
      maxcompete = 0
    )
  )
  leaves <- peer$frame$var == "<leaf>"
  show_pair(rows, ours, "rpart", time, sum(peer$frame$dev[leaves]) / rows)
}

# How time, R's memory and the values fetched grow with the rows.
bench_growth <- function(rows = c(2e6, 2e7) * scale) {
  con <- connect_duckdb()
  on.exit(DBI::dbDisconnect(con))
  # Loading code is no part of the smaller fit's time.
  measured_fit(read_parquet(con, write_friedman(con, 1000)))
  runs <- do.call(
    rbind,
    lapply(rows, function(n) {
      path <- write_friedman(con, n)
      on.exit(unlink(path))
      as.data.frame(measured_fit(read_parquet(con, path)))
    })
  )
  growth <- function(x) sprintf("%.2f-fold", x[2L] / x[1L])
  show_table(data.frame(
    `Rows of Parquet` = c(count(rows), "Growth"),
    Time = c(sprintf("%.1f s", runs$seconds), growth(runs$seconds)),
    `R's memory` = c(sprintf("%.0f MB", runs$memory), growth(runs$memory)),
    Queries = c(runs$queries, ""),
    `Values fetched` = c(
      sprintf("%.1f%%", 100 * runs$values / (11 * rows)),
      ""
    ),
    check.names = FALSE
  ))
}

# MLlib's default tree reads the same cached table. Ours goes first, so it bears
# Java's warming up.
bench_spark <- function(rows = 5e6 * scale) {
  con <- connect_duckdb()
  path <- write_friedman(con, rows)
  DBI::dbDisconnect(con)
  spark <- connect_spark(`sparklyr.shell.driver-memory` = "4g")
  on.exit(sparklyr::spark_disconnect(spark))
  table <- sparklyr::spark_read_parquet(spark, "friedman", path)
  ours <- measured_fit(table)
  time <- seconds(
    peer <- sparklyr::ml_decision_tree_regressor(
      sparklyr::ft_vector_assembler(table, paste0("x", 1:10), "features"),
      label_col = "y",
      max_depth = 6
    )
  )
  scored <- sparklyr::ml_transform(
    peer,
    sparklyr::ft_vector_assembler(table, paste0("x", 1:10), "features")
  )
  mse <- sparklyr::ml_regression_evaluator(scored, "y", metric_name = "mse")
  show_pair(rows, ours, "MLlib", time, mse)
}
# nolint end

# Growth comes first: R collects garbage less often once it has held the rows.
parts <- list(growth = bench_growth, duckdb = bench_duckdb, spark = bench_spark)
asked <- commandArgs(trailingOnly = TRUE)
show_versions(c("cartreg", "duckdb", "rpart", "sparklyr"))
for (name in if (length(asked) > 0L) asked else names(parts)) {
  parts[[match.arg(name, names(parts))]]()
}
