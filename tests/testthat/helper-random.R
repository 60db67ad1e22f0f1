# Random tables for property tests. The caller sets the seed.

column_kinds <- c(
  "continuous",
  "tied",
  "infinite",
  "factor",
  "text",
  "logical",
  "ordered",
  "date",
  "time",
  "duration"
)

# A `fresh` column also has values on cuts, and levels that others lack.
random_column <- function(kind, n, fresh = FALSE) {
  draw <- function(x, extra) sample(c(x, if (fresh) extra), n, replace = TRUE)
  ranks <- c("none", "low", "fair", "high", "top")
  switch(
    kind,
    continuous = stats::runif(n, -1, 1),
    tied = draw(1:5, c(0:5 + 0.5, -Inf, Inf)),
    infinite = draw(c(-Inf, -0.1, 0, 0.3, Inf), c(-0.05, 0.1, 0.15, -9, 9)),
    factor = factor(draw(letters[1:5], "z"), c("z", letters[5:1])),
    text = draw(c("B", "a", "C d", "e,f"), c("Z", "")),
    logical = draw(c(TRUE, FALSE), NULL),
    ordered = ordered(draw(ranks, NULL), ranks),
    date = as.Date("2024-02-25") + draw(c(0, 1, 3, 6, 10), 0:10),
    time = .POSIXct(1.7e9 + draw(c(0, 1, 4, 3600), c(2, 1800, 1802)), "UTC"),
    duration = as.difftime(draw(c(0, 1, 2.5, 9), c(0.5, 1.75)), units = "mins")
  )
}

random_predictors <- function(kinds, n, gaps = 0, fresh = FALSE) {
  columns <- Map(
    function(kind, share) {
      x <- random_column(kind, n, fresh)
      x[stats::runif(n) < share] <- NA
      x
    },
    kinds,
    gaps
  )
  list2DF(stats::setNames(columns, paste0("x", seq_along(kinds))))
}

# Predictors `x`, response `y`, `weights` and `fresh` rows to predict. Half the
# responses are small counts, so that gains often tie.
random_case <- function(seed, rows = 4:24, kinds = column_kinds, gaps = 0.25) {
  set.seed(seed)
  n <- rows[sample(length(rows), 1)]
  kinds <- sample(kinds, sample(3, 1), replace = TRUE)
  x <- random_predictors(kinds, n, sample(c(0, gaps), length(kinds), TRUE))
  y <- if (seed %% 2 == 0) c(1, sample(0:3, n - 1, TRUE)) else stats::rexp(n)
  list(
    x = x,
    y = y,
    weights = switch(
      sample(4, 1),
      NULL,
      NULL,
      c(1, sample(0:3, n - 1, replace = TRUE)),
      stats::runif(n, 0.1, 2)
    ),
    fresh = random_predictors(kinds, 40, 0.15, fresh = TRUE)
  )
}

# The same, with a response that suits one of `every_loss`.
loss_case <- function(loss, ...) {
  case <- random_case(...)
  case$y <- legal_response(case$y, loss)
  case
}

# A response of 0 or more, moved into the range of a loss.
legal_response <- function(y, loss) {
  y + (loss$criterion == "gamma") * (y == 0) / 2
}

random_limits <- function() {
  limits <- list(
    min_samples_split = sample(3:8, 1),
    min_samples_leaf = sample(2:4, 1),
    max_depth = sample(4, 1),
    max_leaves = sample(2:7, 1)
  )
  limits[stats::runif(4) < 0.3]
}

# Calls `fit` on a case, with further arguments in lists.
fit_case <- function(case, ..., fit = cart_regressor) {
  do.call(fit, c(case[c("x", "y", "weights")], ...))
}

# Friedman's first function.
friedman_table <- function(n, p = 5) {
  d <- as.data.frame(matrix(stats::runif(n * p), n))
  names(d) <- paste0("x", seq_len(p))
  signal <- 10 * sin(pi * d$x1 * d$x2) + 20 * (d$x3 - 0.5)^2 + 10 * d$x4
  d$y <- signal + 5 * d$x5 + stats::rnorm(n)
  d
}
