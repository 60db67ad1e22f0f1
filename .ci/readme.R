# Runs the README's R code, and fails unless it prints what the README shows.
# The blocks that install the package or need a user's own file are left out.
#
#   Rscript .ci/readme.R

lines <- readLines("README.md")
ends <- which(lines == "```")
setwd(tempdir())
for (start in which(lines == "```r")) {
  block <- lines[(start + 1):(min(ends[ends > start]) - 1)]
  if (any(grepl("install_local|[.]parquet", block))) {
    next
  }
  printed <- capture.output(
    source(exprs = parse(text = block), print.eval = TRUE, echo = FALSE)
  )
  shown <- sub("^#> ?", "", block[startsWith(block, "#>")])
  testthat::expect_identical(printed, shown)
}
