# Builds cartreg into a temporary library and runs its tests. Those that need a
# suggested package are skipped without it.
#
#   Rscript tools/test.R [PATTERN]

source("tools/setup.R")
scratch <- tempfile("library")
dir.create(scratch)
install_cartreg(c("testthat", "withr", "MASS", "rpart"), into = scratch)

Sys.setenv(NOT_CRAN = "true")
pattern <- commandArgs(trailingOnly = TRUE)
results <- as.data.frame(testthat::test_dir(
  "tests/testthat",
  filter = if (length(pattern) > 0) pattern[1],
  package = "cartreg",
  load_package = "installed",
  reporter = "check",
  stop_on_failure = FALSE
))
failed <- sum(results$failed) + sum(results$error)
cat(sprintf("%d passed, %d failed\n", sum(results$passed), failed))
quit(status = as.integer(failed > 0))
