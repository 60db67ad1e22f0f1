# The optimal search: its time beside rpart's default fit, and what it gains.
#
#   Rscript bench/optimal.R

source("bench/common.R")

noise <- friedman(1e4)
noise$y <- rnorm(1e4)
cases <- list(
  list("Friedman, 10,000 by 10", friedman(1e4), 2),
  list("Pure noise, 10,000 by 10", noise, 2),
  list("Boston", boston, 3),
  list("Friedman, 10,000 by 10", friedman(1e4), 3),
  list("Pure noise, 10,000 by 10", noise, 3)
)

rows <- list()
for (case in cases) {
  data <- case[[2]]
  depth <- case[[3]]
  runs <- list(
    ours = function() {
      cart_regressor(y ~ ., data, max_depth = depth, search = "optimal")
    },
    rpart = function() rpart::rpart(y ~ ., data)
  )
  timed <- time_in_turn(runs, if (depth == 2) 5 else 1)
  seconds <- timed$seconds
  fit <- timed$result$ours
  greedy <- cart_regressor(y ~ ., data, max_depth = depth)
  rows[[length(rows) + 1]] <- data.frame(
    Data = case[[1]],
    Depth = depth,
    `Time (s)` = signif(median(seconds[, "ours"]), 2),
    `Over rpart's` = signif(median(seconds[, "ours"] / seconds[, "rpart"]), 2),
    Proven = if (fit$proven) "yes" else "no",
    `MSE over greedy's` = round(mse(fit) / mse(greedy), 3),
    check.names = FALSE
  )
}
show_versions(c("cartreg", "rpart"))
show_table(do.call(rbind, rows))
