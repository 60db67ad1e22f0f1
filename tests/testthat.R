library(testthat)
library(cartreg)

test_check("cartreg")
