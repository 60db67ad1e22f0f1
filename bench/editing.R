# Coverage of the intervals in leaf_report(), and the time that refit_tree() and
# leaf_report() take beside predict().
#
#   Rscript bench/editing.R [coverage | time] [quick]

source("bench/common.R")

parts <- commandArgs(TRUE)
quick <- "quick" %in% parts
if (!any(c("coverage", "time") %in% parts)) {
  parts <- c("coverage", "time")
}

# Coverage ---------------------------------------------------------------------

# Each case draws a response whose mean, rate, quantile or share is `truth`,
# given the exposure `e`. The other elements are arguments of the fit.
case <- function(draw, ..., scale = 1, fitter = cart_regressor) {
  list(draw = draw, arguments = list(...), scale = scale, fitter = fitter)
}
around <- function(noise) function(truth, e) truth * (1 + noise(length(truth)))
times <- function(noise) function(truth, e) truth * noise(length(truth))
claims <- function(truth, e) rpois(length(truth), truth * e)
events <- function(truth, e) runif(length(truth)) < truth

cases <- list(
  `Normal noise` = case(around(rnorm)),
  `The same, log-normal weights` = case(around(rnorm), weights = "w"),
  `Linear leaves` = case(around(rnorm), leaf = "linear"),
  `Log-normal amounts, squared error` = case(times(\(n) rlnorm(n, -0.5))),
  `Gamma amounts, shape 2` = case(
    times(function(n) rgamma(n, 2, 2)),
    criterion = "gamma"
  ),
  `Poisson rates, with exposure` = case(
    claims,
    criterion = "poisson",
    exposure = "e",
    scale = 0.3
  ),
  `The same, overdispersed` = case(
    function(truth, e) claims(truth * rgamma(length(e), 0.5, 0.5), e),
    criterion = "poisson",
    exposure = "e",
    scale = 0.3
  ),
  `Tweedie claim totals` = case(
    function(truth, e) rgamma(length(e), 2 * claims(truth, e), 2),
    criterion = "tweedie",
    exposure = "e",
    scale = 0.3
  ),
  Median = case(times(rlnorm), criterion = "absolute_error"),
  `Quantile 0.9` = case(
    times(function(n) rlnorm(n, -qnorm(0.9))),
    criterion = "quantile",
    quantile = 0.9
  ),
  `Two classes` = case(events, scale = 0.2, fitter = cart_classifier),
  `Two classes, log-normal weights` = case(
    events,
    weights = "w",
    scale = 0.2,
    fitter = cart_classifier
  )
)

#' Rows in four equal groups `g`, whose `truth` runs from 1 to 4 times a scale
#'
#' @param case An element of `cases`.
#' @param size Whole number of rows in each group.
simulate <- function(case, size) {
  g <- rep(1:4, size)
  d <- data.frame(g = factor(g), e = runif(4 * size, 0.1, 1))
  d$w <- rlnorm(4 * size)
  d$y <- case$draw(case$scale * g, d$e)
  d
}

#' The percentage of 95% intervals that hold their leaf's truth
#'
#' @param case An element of `cases`.
#' @param sizes Numeric vector: the new rows in each leaf.
#' @param samples Whole number of new samples of each size.
coverage <- function(case, sizes, samples) {
  set.seed(1)
  given <- list(y ~ g, simulate(case, 5000), prune = "none")
  fit <- do.call(case$fitter, c(given, case$arguments))
  groups <- data.frame(g = factor(1:4))
  truth <- case$scale * order(predict(fit, groups, type = "leaf"))
  stopifnot(nrow(tree_rules(fit)) == 4)
  covers <- function(size) {
    new <- simulate(case, size)
    report <- leaf_report(fit, new, weights = case$arguments$weights)
    wanted <- ifelse(report$class %in% "FALSE", 1 - truth, truth)
    wanted <- if (is.null(report$class)) truth else wanted
    (report$lwr <= wanted & wanted <= report$upr) %in% TRUE
  }
  vapply(sizes, function(size) 100 * mean(replicate(samples, covers(size))), 0)
}

if ("coverage" %in% parts) {
  sizes <- c(10, 30, 100, 1000)
  found <- t(sapply(cases, coverage, sizes, if (quick) 20 else 500))
  shown <- matrix(sprintf("%.1f", found), nrow(found))
  colnames(shown) <- paste(format(sizes, big.mark = ",", trim = TRUE), "rows")
  show_table(data.frame(Response = names(cases), shown, check.names = FALSE))
}

# Time -------------------------------------------------------------------------

if ("time" %in% parts) {
  d <- friedman(if (quick) 2e4 else 1e6)
  d$w <- runif(nrow(d), 0.5, 2)
  d$count <- rpois(nrow(d), d$w * exp(d$y / 10 - 2))
  d$high <- factor(d$y > 14)
  grow <- function(response, ..., fitter = cart_regressor) {
    formula <- reformulate(paste0("x", 1:10), response)
    other_rows <- d[seq_len(nrow(d) / 5), ]
    fitter(formula, other_rows, max_depth = 10, min_samples_leaf = 7, ...)
  }
  fits <- list(
    `Squared error` = grow("y"),
    `The same, weighted` = grow("y", weights = "w"),
    `The same, monotone` = grow("y", monotone = c(x4 = 1, x5 = 1)),
    `Poisson, with exposure` = grow(
      "count",
      criterion = "poisson",
      exposure = "w"
    ),
    `Two classes` = grow("high", fitter = cart_classifier),
    `Absolute error` = grow("y", criterion = "absolute_error"),
    `Linear leaves` = grow("y", leaf = "linear")
  )
  rows <- Map(names(fits), fits, f = function(name, fit) {
    weights <- if (grepl("weighted", name)) "w"
    runs <- list(
      predict = function() predict(fit, d),
      refit = function() refit_tree(fit, d, weights = weights),
      report = function() leaf_report(fit, d, weights = weights)
    )
    seconds <- time_in_turn(runs, if (quick) 1 else 5)$seconds
    ratios <- apply(seconds / seconds[, "predict"], 2, median)
    data.frame(
      Tree = name,
      Leaves = nrow(tree_rules(fit)),
      `predict()` = sprintf("%.3f s", median(seconds[, "predict"])),
      `refit_tree()` = sprintf("%.1f", ratios[["refit"]]),
      `leaf_report()` = sprintf("%.1f", ratios[["report"]]),
      check.names = FALSE
    )
  })
  show_table(do.call(rbind, rows))
}
