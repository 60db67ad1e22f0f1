# Coverage of 90% prediction intervals: on held-out diamonds, overall and in
# each fifth of the predictions, and on simulated data that is grouped, heavily
# weighted or skewed, overall and in each tail.
#
#   Rscript bench/intervals.R [diamonds | simulated]

source("bench/common.R")

parts <- commandArgs(TRUE)
if (length(parts) == 0L) {
  parts <- c("diamonds", "simulated")
}

fits <- list(
  default = list(),
  `prune = "1se"` = list(prune = "1se"),
  `prune = "min"` = list(prune = "min"),
  `shrink = "cv"` = list(shrink = "cv"),
  `Linear leaves, shrunk` = list(leaf = "linear", shrink = "cv", prune = "min")
)

# One random split, with a fifth of the rows held out
on_diamonds <- function(seed, ...) {
  diamonds <- ggplot2::diamonds
  set.seed(seed)
  held_out <- sample(nrow(diamonds), nrow(diamonds) / 5)
  fit <- cart_regressor(price ~ ., diamonds[-held_out, ], ...)
  test <- diamonds[held_out, ]
  band <- predict(fit, test, interval = "prediction", level = 0.9)
  below <- test$price < band[, "lwr"]
  above <- test$price > band[, "upr"]
  covered <- !below & !above
  fifth <- ceiling(5 * rank(band[, "fit"], ties.method = "first") / nrow(test))
  shares <- c(Overall = mean(covered), Below = mean(below), Above = mean(above))
  100 * c(shares, tapply(covered, paste("Fifth", fifth), mean))
}

if ("diamonds" %in% parts) {
  ranges <- lapply(fits, function(arguments) {
    runs <- sapply(1:5, function(seed) do.call(on_diamonds, c(seed, arguments)))
    apply(runs, 1, function(x) sprintf("%.1f to %.1f", min(x), max(x)))
  })
  show_table(data.frame(
    Fit = names(fits),
    do.call(rbind, ranges),
    check.names = FALSE
  ))
}

# Three uniform predictors, and `y`, a smooth function of two of them
signal <- function(rows) {
  d <- data.frame(a = runif(rows), b = runif(rows), c = runif(rows))
  d$y <- 2 * d$a + sin(5 * d$b)
  d
}

# Groups that share their predictors and most of their noise
grouped <- function(size, folds = Inf) {
  function(rows) {
    group <- rep(seq_len(rows / size), each = size)
    d <- signal(rows / size)
    d$y <- d$y + rnorm(nrow(d))
    d <- d[group, ]
    d$y <- d$y + rnorm(rows, sd = 0.3)
    d$fold <- group %% folds
    d
  }
}

weighted <- function(sd) {
  function(rows) {
    d <- signal(rows)
    d$y <- d$y + rnorm(rows)
    d$weight <- exp(rnorm(rows, sd = sd))
    d
  }
}

skewed <- function(draw) {
  function(rows) {
    d <- signal(rows)
    d$y <- 1000 * exp(d$y / 2) * draw(rows)
    d
  }
}

cases <- list(
  `100 groups of 40` = list(grouped(40), 4000),
  `The same, in 10 folds` = list(grouped(40, 10), 4000),
  `2,000 rows, weights of sd 2` = list(weighted(2), 2000),
  `200 rows, weights of sd 1` = list(weighted(1), 200),
  `200 rows, weights of sd 3` = list(weighted(3), 200),
  `2,000 log-normal claims` = list(skewed(rlnorm), 2000),
  `2,000 gamma claims` = list(skewed(function(n) rgamma(n, 2)), 2000)
)

# One sample, and 40,000 new rows. Their weights are independent of all else,
# so would change no share but by chance.
on_simulated <- function(seed, case, arguments) {
  set.seed(seed)
  train <- case[[1L]](case[[2L]])
  test <- case[[1L]](40000)
  arguments$weights <- train$weight
  arguments$folds <- train$fold
  fit <- do.call(cart_regressor, c(list(y ~ a + b + c, train), arguments))
  warned <- FALSE
  band <- withCallingHandlers(
    predict(fit, test, interval = "prediction", level = 0.9),
    cartreg_level_warning = function(w) {
      warned <<- TRUE
      invokeRestart("muffleWarning")
    }
  )
  below <- mean(test$y < band[, "lwr"])
  above <- mean(test$y > band[, "upr"])
  100 * c(Covered = 1 - below - above, Below = below, Above = above, warned)
}

if ("simulated" %in% parts) {
  grid <- expand.grid(
    Fit = names(fits),
    Data = names(cases),
    stringsAsFactors = FALSE
  )[2:1]
  means <- mapply(
    function(case, arguments) {
      runs <- sapply(1:20, on_simulated, case, arguments)
      silent <- runs[4L, ] == 0
      shares <- rowMeans(runs[1:3, silent, drop = FALSE])
      c(round(shares, 1), Warned = sum(!silent))
    },
    cases[grid$Data],
    fits[grid$Fit]
  )
  show_table(data.frame(grid, t(means), row.names = NULL))
}
