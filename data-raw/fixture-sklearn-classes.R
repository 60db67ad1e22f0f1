# Stores the leaves of scikit-learn's classification trees on public data sets.
# A tree is kept only if 40 seeds all give it, so that none hangs on a tie.
#
#   Rscript data-raw/fixture-sklearn-classes.R PYTHON

source("tests/testthat/helper-classes.R")

folder <- tempfile()
dir.create(folder)
for (name in names(public_classes())) {
  path <- file.path(folder, paste0(name, ".csv"))
  write.csv(public_classes()[[name]], path, row.names = FALSE)
}
status <- system2(
  commandArgs(trailingOnly = TRUE)[1],
  c("data-raw/fixture-sklearn-classes.py", shQuote(folder)),
  stdout = "tests/testthat/fixtures/sklearn-classes.csv"
)
stopifnot(status == 0)
