#' A synthetic table: how much people like a pop singer
#'
#' Thirty made-up rows, few enough to grow a tree on by hand. **The table is
#' synthetic**: nobody was surveyed, there is no such singer, and it says
#' nothing about real people. `vignette("tree-by-hand")` works through it.
#'
#' Load it with `data(singer)`, or read the same rows from a CSV file. Add
#' `package = "cartreg"` if lattice, which has another `singer`, is attached.
#'
#' Liking starts at 25. Being 30 or younger adds 40, and another 20 for a female
#' listener. For older people, spending more than 60 adds 20. Normal noise with
#' a standard deviation of 5 is added last, and the sum is rounded.
#'
#' @format A data frame with four columns:
#' * `age`: whole years.
#' * `gender`: text, `female` or `male`.
#' * `spending`: monthly spending on music, in no particular currency.
#' * `liking`: a score from 0 to 100.
#' @source The script `data-raw/singer.R` in the package's repository.
#' @examples
#' data(singer, package = "cartreg")
#' cart_regressor(liking ~ ., singer, max_depth = 2)
#'
#' head(read.csv(system.file("extdata", "singer.csv", package = "cartreg")))
#' @usage data(singer)
#' @docType data
#' @name singer.csv
#' @aliases singer
#' @keywords datasets
NULL
