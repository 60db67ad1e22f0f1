# Speed and memory beside rpart, LightGBM and XGBoost.
#
#   Rscript bench/speed.R [ROUNDS [CASE ...]]

source("bench/common.R")
source("bench/peers.R")

arguments <- commandArgs(trailingOnly = TRUE)
rounds <- as.integer(c(arguments, 5)[1])

#' One row for each peer: the median over rounds of its time divided by ours
#'
#' @param work String: what was timed.
#' @param seconds Matrix from `time_in_turn()`, with our times first.
#' @param loss Numeric vector of training losses, in the same order.
ratios <- function(work, seconds, loss = NULL) {
  ours <- seconds[, 1]
  theirs <- seconds[, -1, drop = FALSE]
  data.frame(
    Work = work,
    `Our time (s)` = signif(median(ours), 3),
    Peer = colnames(theirs),
    `Its time (s)` = signif(apply(theirs, 2, median), 3),
    Ratio = signif(apply(theirs / ours, 2, median), 3),
    `Our MSE` = if (is.null(loss)) "" else signif(loss[[1]], 7),
    `Its MSE` = if (is.null(loss)) "" else signif(loss[-1], 7),
    check.names = FALSE
  )
}

# nolint start: object_usage_linter. It does not follow source().

#' Fit with each library in turn
#'
#' @param work String: a name for the case.
#' @param data A data frame with the response `y`.
#' @param peers Character vector of names in `libraries`.
#' @param depth,threads,calls Whole numbers.
#' @param ... Passed to each library's function.
compare_fits <- function(
  work,
  data,
  peers,
  depth = 10,
  threads = 2,
  calls = 1,
  ...
) {
  runs <- lapply(libraries[c("cartreg", peers)], function(fit) {
    function() fit(data, depth, threads, ...)
  })
  timed <- time_in_turn(runs, rounds, calls)
  loss <- vapply(timed$result, function(model) mse(data$y, model(data)), 0)
  # With folds, ours is pruned and rpart's is not.
  ratios(work, timed$seconds, if (...length() == 0) loss)
}

#' Seconds and extra peak memory of one fit, in a new process (Linux only)
#'
#' @param rows Whole number.
#' @param loss String: a name in `losses`.
fit_alone <- function(rows, loss) {
  callr::r(args = list(rows, losses[[loss]]), function(rows, loss) {
    source("bench/common.R")
    source("bench/peers.R")
    megabytes <- function(field) {
      line <- grep(field, readLines("/proc/self/status"), value = TRUE)
      as.double(gsub("\\D", "", line)) * 1024 / 1e6
    }
    fit_cartreg(friedman(100), 10, 2)
    data <- friedman(rows)
    data$y <- loss$response(data$y)
    gc()
    # Resets the record of the peak.
    writeLines("5", "/proc/self/clear_refs")
    before <- megabytes("VmRSS")
    timed <- system.time(fit_cartreg(data, 10, 2, loss = loss$ours), FALSE)
    seconds <- timed[["elapsed"]]
    c(seconds, megabytes("VmHWM") - before, object.size(data) / 1e6)
  })
}

#' One loss beside LightGBM's, and beside our squared error on the same rows
#'
#' @param name String: a name in `losses`.
compare_loss <- function(name) {
  loss <- losses[[name]]
  data <- friedman(1e6)
  data$y <- loss$response(data$y)
  runs <- list(
    cartreg = function() fit_cartreg(data, 10, 2, loss = loss$ours),
    LightGBM = function() fit_lightgbm(data, 10, 2, loss$theirs),
    `Our squared error` = function() fit_cartreg(data, 10, 2)
  )
  ratios(paste("1,000,000 rows,", name), time_in_turn(runs, rounds)$seconds)
}

#' Time and memory at a million rows and at ten million
#'
#' @param loss String: a name in `losses`.
compare_sizes <- function(loss) {
  runs <- replicate(rounds, cbind(fit_alone(1e6, loss), fit_alone(1e7, loss)))
  medians <- signif(apply(runs, 1:2, median), 3)
  data.frame(
    Loss = loss,
    Rows = c("1,000,000", "10,000,000"),
    `Time (s)` = medians[1, ],
    `Extra peak memory (MB)` = medians[2, ],
    `Data (MB)` = medians[3, ],
    check.names = FALSE
  )
}

# nolint end

# Each loss as we and LightGBM ask for it, and a `response` that suits it.
new_loss <- function(ours, theirs, response = identity) {
  list(ours = ours, theirs = theirs, response = response)
}
counts <- function(y) rpois(length(y), pmax(y, 1) / 5)
sizes <- function(y) rgamma(length(y), 2, 2 / pmax(y, 1))
totals <- function(y) rgamma(length(y), 2 * rpois(length(y), pmax(y, 1) / 15))
losses <- list(
  `squared error` = new_loss(list(), list()),
  Poisson = new_loss(
    list(criterion = "poisson"),
    list(objective = "poisson"),
    counts
  ),
  gamma = new_loss(list(criterion = "gamma"), list(objective = "gamma"), sizes),
  Tweedie = new_loss(
    list(criterion = "tweedie"),
    list(objective = "tweedie"),
    totals
  ),
  `absolute error` = new_loss(
    list(criterion = "absolute_error"),
    list(objective = "regression_l1")
  ),
  `quantile 0.9` = new_loss(
    list(criterion = "quantile", quantile = 0.9),
    list(objective = "quantile", alpha = 0.9)
  ),
  `linear leaves` = new_loss(list(leaf = "linear"), list(linear_tree = TRUE))
)

boosters <- c("LightGBM", "XGBoost hist")

cases <- list(
  million = function() {
    compare_fits(
      "1,000,000 rows",
      friedman(1e6),
      c("rpart", boosters, "XGBoost exact")
    )
  },
  one_thread = function() {
    compare_fits("The same, one thread", friedman(1e6), "rpart", threads = 1)
  },
  noise = function() {
    data <- friedman(1e6)
    data$y <- rnorm(1e6)
    compare_fits("1,000,000 rows, pure noise", data, "rpart")
  },
  deep = function() {
    compare_fits("100,000 rows, depth 30", friedman(1e5), "rpart", depth = 30)
  },
  folds = function() {
    compare_fits("100,000 rows, 10 folds", friedman(1e5), "rpart", folds = 10)
  },
  flights = function() {
    flights <- as.data.frame(nycflights13::flights)
    data <- flights[
      !is.na(flights$arr_delay),
      c(
        "month",
        "day",
        "dep_time",
        "sched_dep_time",
        "dep_delay",
        "sched_arr_time",
        "distance",
        "carrier",
        "origin",
        "dest",
        "arr_delay"
      )
    ]
    data <- list2DF(lapply(data, function(x) {
      if (is.character(x)) factor(x) else x
    }))
    names(data)[11] <- "y"
    compare_fits("Flights", data, c("rpart", "LightGBM"))
  },
  wide = function() {
    compare_fits("2,000 rows by 2,000", friedman(2000, 2000), "rpart")
  },
  boston = function() {
    models <- lapply(libraries[1:2], function(fit) fit(boston, 10, 2))
    row <- boston[1, ]
    runs <- lapply(models, function(model) function() model(row))
    bare <- list(
      cartreg = function() cart_regressor(y ~ ., boston),
      rpart = function() rpart::rpart(y ~ ., boston)
    )
    rbind(
      ratios("Boston, the bare call", time_in_turn(bare, rounds, 50)$seconds),
      compare_fits("Boston, one fit", boston, "rpart", calls = 200),
      ratios(
        "Boston, one row predicted",
        time_in_turn(runs, rounds, 1000)$seconds
      )
    )
  },
  predict = function() {
    data <- friedman(1e6)
    matrix <- predictor_matrix(data)
    models <- lapply(libraries[c("cartreg", boosters)], function(fit) {
      fit(data, 10, 2)
    })
    runs <- lapply(models, function(model) function() model(data))
    from_matrix <- lapply(models[-1], function(model) function() model(matrix))
    names(from_matrix) <- paste(boosters, "from a matrix")
    ratios(
      "Predict 1,000,000 rows",
      time_in_turn(c(runs, from_matrix), rounds, 3)$seconds
    )
  },
  losses = function() do.call(rbind, lapply(names(losses)[-1], compare_loss)),
  full = function() {
    data <- friedman(1e6)
    runs <- list(
      cartreg = function() nobs(cart_regressor(y ~ ., data, prune = "none")),
      `Our depth 10` = function() fit_cartreg(data, 10, 2)
    )
    ratios("1,000,000 rows, full tree", time_in_turn(runs, rounds)$seconds)
  },
  scale = function() compare_sizes("squared error"),
  scale_losses = function() {
    some <- c("Tweedie", "absolute error", "linear leaves")
    do.call(rbind, lapply(some, compare_sizes))
  },
  show = function() {
    data <- friedman(1e5)
    fit <- cart_regressor(y ~ ., data, prune = "none")
    picture <- tempfile(fileext = ".png")
    runs <- list(
      fit = function() cart_regressor(y ~ ., data, prune = "none"),
      print = function() capture.output(print(fit)),
      summary = function() capture.output(summary(fit)),
      plot = function() {
        png(picture, 1200, 800)
        plot(fit)
        dev.off()
      }
    )
    seconds <- signif(apply(time_in_turn(runs, rounds)$seconds, 2, median), 3)
    data.frame(
      `100,000 leaves` = names(runs),
      `Time (s)` = seconds,
      check.names = FALSE
    )
  }
)

show_versions(c("cartreg", "rpart", "lightgbm", "xgboost"))
tables <- lapply(
  cases[if (length(arguments) > 1) arguments[-1] else TRUE],
  do.call,
  list()
)
for (alike in split(tables, -lengths(tables))) {
  show_table(do.call(rbind, alike))
}
