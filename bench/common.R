# Shared by the benchmarks, which run from the repository's root.

library(cartreg)

boston <- stats::setNames(MASS::Boston, sub("medv", "y", names(MASS::Boston)))

#' Friedman's first function of ten or more uniform predictors, with unit noise
#'
#' @param rows,columns Whole numbers.
friedman <- function(rows, columns = 10) {
  set.seed(1)
  x <- lapply(seq_len(columns), function(j) stats::runif(rows))
  names(x) <- paste0("x", seq_len(columns))
  x$y <- 10 *
    sin(pi * x$x1 * x$x2) +
    20 * (x$x3 - 0.5)^2 +
    10 * x$x4 +
    5 * x$x5 +
    stats::rnorm(rows)
  list2DF(x)
}

#' A data set as a plain data frame, with factors and a complete response `y`
#'
#' @param name,package,response Strings.
#' @param drop Character vector of columns to leave out.
#' @param as A function that converts the response.
data_set <- function(name, package, response, drop = NULL, as = as.double) {
  data <- as.data.frame(get(utils::data(list = name, package = package)))
  data$y <- as(data[[response]])
  data <- data[!is.na(data$y), !names(data) %in% c(response, drop)]
  list2DF(lapply(data, function(x) if (is.character(x)) factor(x) else x))
}

#' rpart's tree of `y`, pruned at its cross-validated minimum
#'
#' @param data A data frame.
#' @param ... Passed to `rpart()`.
pruned_rpart <- function(data, ...) {
  fit <- rpart::rpart(y ~ ., data, cp = 0, xval = 10, ...)
  rpart::prune(fit, fit$cptable[which.min(fit$cptable[, "xerror"]), "CP"])
}

#' Time some functions in turn, several times over
#'
#' @param runs Named list of functions without arguments.
#' @param repeats Whole number of rounds.
#' @param calls Whole number of calls to time together, for quick ones.
#' @param slow Seconds. A function that takes longer sits out the later rounds.
#' @return A list of `seconds` per call (a matrix with a row for each round) and
#'   each function's last `result`.
time_in_turn <- function(runs, repeats, calls = 1, slow = Inf) {
  seconds <- matrix(
    NA_real_,
    repeats,
    length(runs),
    dimnames = list(NULL, names(runs))
  )
  result <- list()
  for (round in seq_len(repeats)) {
    for (name in names(runs)[!(seconds[1, ] > slow) %in% TRUE]) {
      gc()
      started <- Sys.time()
      for (k in seq_len(calls)) {
        result[[name]] <- runs[[name]]()
      }
      seconds[round, name] <- as.double(Sys.time() - started, "secs") / calls
    }
  }
  list(seconds = seconds, result = result)
}

#' Print a data frame as a Markdown table
#'
#' @param table A data frame.
show_table <- function(table) {
  rows <- do.call(paste, c(unname(table), sep = " | "))
  rule <- paste(rep("---", ncol(table)), collapse = " | ")
  header <- paste(names(table), collapse = " | ")
  writeLines(c(paste("|", c(header, rule, rows), "|"), ""))
}

#' Print the versions of R and some packages
#'
#' @param packages Character vector.
show_versions <- function(packages) {
  versions <- vapply(packages, function(p) format(packageVersion(p)), "")
  cat(R.version.string, paste(packages, versions), sep = ", ")
  cat("\n\n")
}
