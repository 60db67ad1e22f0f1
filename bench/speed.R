# Speed and memory beside rpart, LightGBM and XGBoost.
#
#   Rscript bench/speed.R [ROUNDS [CASE ...]]

source("bench/common.R")
source("bench/peers.R")

arguments <- commandArgs(trailingOnly = TRUE)
rounds <- as.integer(c(arguments, 5)[1])

# nolint start: object_usage_linter. It does not follow source().

#' The median seconds of each of some functions, and its last result
#'
#' One that takes over two seconds is timed only once.
#'
#' @param runs Named list of functions without arguments.
#' @param calls Whole number of calls to time together.
time_runs <- function(runs, calls = 1) {
  timed <- time_in_turn(runs, rounds, calls, slow = 2)
  timed$seconds <- apply(timed$seconds, 2, median, na.rm = TRUE)
  timed
}

#' One row for each peer: its time divided by ours
#'
#' @param work String: what was timed.
#' @param seconds Named numeric vector, with our time first.
#' @param loss Numeric vector of training losses, in the same order.
ratios <- function(work, seconds, loss = NULL) {
  shown <- function(x, digits) {
    formatC(signif(x, digits), digits, format = "fg", width = 1)
  }
  data.frame(
    Work = c(work, character(length(seconds) - 2)),
    `Our time (s)` = shown(seconds[[1]], 3),
    Peer = names(seconds)[-1],
    `Its time (s)` = shown(seconds[-1], 3),
    Ratio = shown(seconds[-1] / seconds[[1]], 3),
    `Our MSE` = if (is.null(loss)) "" else shown(loss[[1]], 7),
    `Its MSE` = if (is.null(loss)) "" else shown(loss[-1], 7),
    check.names = FALSE
  )
}

#' Fit with each library in turn
#'
#' @param work String: a name for the case.
#' @param data A data frame with the response `y`.
#' @param peers Character vector of names in `libraries`.
#' @param depth,calls Whole numbers.
#' @param ... Passed to each library's function.
#' @param variants Named list of other ways to run our fit, each a function like
#'   those in `libraries`. Each is compared with the same times of the peers.
compare_fits <- function(
  work,
  data,
  peers,
  depth = 10,
  calls = 1,
  ...,
  variants = list()
) {
  ours <- c(stats::setNames(list(fit_cartreg), work), variants)
  runs <- lapply(c(ours, libraries[peers]), function(fit) {
    function() fit(data, depth, 2, ...)
  })
  timed <- time_runs(runs, calls)
  # With folds, ours is pruned and rpart's is not.
  loss <- if (...length() == 0) {
    vapply(timed$result, function(model) mse(data$y, model(data)), 0)
  }
  do.call(
    rbind,
    lapply(names(ours), function(name) {
      ratios(name, timed$seconds[c(name, peers)], loss[c(name, peers)])
    })
  )
}

#' Our fit without the processor's wide vectors, as on Apple's chips
#'
#' @param ... Passed to `fit_cartreg()`.
fit_portably <- function(...) {
  Sys.setenv(CARTREG_SIMD = "portable")
  on.exit(Sys.unsetenv("CARTREG_SIMD"))
  fit_cartreg(...)
}

#' Each library's call without any settings
#'
#' @param work String: a name for the case.
#' @param data A data frame with the response `y`.
#' @param calls Whole number.
compare_bare <- function(work, data, calls = 1) {
  runs <- list(
    cartreg = function() nobs(cart_regressor(y ~ ., data)),
    rpart = function() rpart::rpart(y ~ ., data)$method
  )
  ratios(work, time_runs(runs, calls)$seconds)
}

#' Another loss on a million rows, beside LightGBM's
#'
#' @param work String: a name for the case.
#' @param ours,theirs Lists of the arguments that choose the loss.
#' @param response A function that makes the response suit it.
compare_loss <- function(work, ours, theirs, response = identity) {
  data <- friedman(1e6)
  data$y <- response(data$y)
  runs <- list(
    cartreg = function() fit_cartreg(data, 10, 2, loss = ours),
    LightGBM = function() fit_lightgbm(data, 10, 2, theirs)
  )
  ratios(paste("1,000,000 rows,", work), time_runs(runs)$seconds)
}

#' Seconds of a fit, and the first fit's extra peak memory, in a new process
#'
#' This needs Linux.
#'
#' @param rows Whole number.
fit_alone <- function(rows) {
  callr::r(args = list(rows, rounds), function(rows, rounds) {
    source("bench/common.R")
    source("bench/peers.R")
    megabytes <- function(field) {
      line <- grep(field, readLines("/proc/self/status"), value = TRUE)
      as.double(gsub("\\D", "", line)) * 1024 / 1e6
    }
    fit_cartreg(friedman(100), 10, 2)
    data <- friedman(rows)
    run <- list(fit = function() is.function(fit_cartreg(data, 10, 2)))
    gc()
    # Resets the record of the peak.
    writeLines("5", "/proc/self/clear_refs")
    before <- megabytes("VmRSS")
    run$fit()
    extra <- megabytes("VmHWM") - before
    c(median(time_in_turn(run, rounds)$seconds), extra, object.size(data) / 1e6)
  })
}

cases <- list(
  million = function() {
    compare_fits(
      "1,000,000 rows",
      friedman(1e6),
      c("rpart", "LightGBM", "XGBoost"),
      variants = list(`The same, portable path` = fit_portably)
    )
  },
  noise = function() {
    data <- friedman(1e6)
    data$y <- rnorm(1e6)
    compare_fits("1,000,000 rows, pure noise", data, "LightGBM")
  },
  losses = function() {
    counts <- function(y) rpois(length(y), pmax(y, 1) / 5)
    halves <- function(y) factor(y > median(y))
    rbind(
      compare_loss(
        "Poisson",
        list(criterion = "poisson"),
        list(objective = "poisson"),
        counts
      ),
      compare_loss("two classes", list(), list(objective = "binary"), halves),
      compare_loss(
        "absolute error",
        list(criterion = "absolute_error"),
        list(objective = "regression_l1")
      ),
      compare_loss(
        "linear leaves",
        list(leaf = "linear"),
        list(linear_tree = TRUE)
      )
    )
  },
  bare = function() {
    compare_bare("1,000,000 rows, the bare call", friedman(1e6))
  },
  folds = function() {
    compare_fits("100,000 rows, 10 folds", friedman(1e5), "rpart", folds = 10)
  },
  deep = function() {
    compare_fits("100,000 rows, depth 30", friedman(1e5), "rpart", depth = 30)
  },
  flights = function() {
    unused <- c(
      "year",
      "arr_time",
      "flight",
      "tailnum",
      "air_time",
      "hour",
      "minute",
      "time_hour"
    )
    data <- data_set("flights", "nycflights13", "arr_delay", unused)
    compare_fits("Flights' arrival delay", data, c("rpart", "LightGBM"))
  },
  wide = function() {
    compare_fits("2,000 rows by 2,000", friedman(2000, 2000), "rpart")
  },
  boston = function() {
    models <- lapply(libraries[1:2], function(fit) fit(boston, 10, 2))
    row <- boston[1, ]
    runs <- lapply(models, function(model) function() model(row))
    rbind(
      compare_fits("Boston, one fit", boston, "rpart", calls = 200),
      compare_bare("Boston, the bare call", boston, 30),
      ratios("Boston, one row predicted", time_runs(runs, 1000)$seconds)
    )
  },
  predict = function() {
    data <- friedman(1e6)
    runs <- lapply(
      libraries[c("cartreg", "LightGBM", "XGBoost")],
      function(fit) {
        model <- fit(data, 10, 2)
        function() model(data)
      }
    )
    ratios("Predict 1,000,000 rows", time_runs(runs, 3)$seconds)
  },
  # By Amdahl's law, two threads take s + (1 - s) / 2 of the time of one.
  threads = function() {
    data <- friedman(1e6)
    calls <- list(
      `Depth 10` = function(threads) fit_cartreg(data, 10, threads),
      `The bare call` = function(threads) {
        nobs(cart_regressor(y ~ ., data, threads = threads))
      }
    )
    seconds <- vapply(
      calls,
      function(fit) {
        time_runs(list(one = function() fit(1), two = function() {
          fit(2)
        }))$seconds
      },
      double(2)
    )
    data.frame(
      `1,000,000 rows` = names(calls),
      `One thread (s)` = signif(seconds[1, ], 3),
      `Two threads (s)` = signif(seconds[2, ], 3),
      `Serial share` = sprintf(
        "%.0f%%",
        100 * (2 * seconds[2, ] / seconds[1, ] - 1)
      ),
      check.names = FALSE
    )
  },
  scale = function() {
    runs <- cbind(fit_alone(1e6), fit_alone(1e7))
    data.frame(
      Rows = c("1,000,000", "10,000,000"),
      `Time (s)` = signif(runs[1, ], 3),
      `Growth in time` = c("", signif(runs[1, 2] / runs[1, 1], 3)),
      `Extra peak memory (MB)` = round(runs[2, ]),
      `Data (MB)` = round(runs[3, ]),
      check.names = FALSE
    )
  },
  unlimited = function() {
    data <- friedman(1e6)
    runs <- list(
      `prune = "none"` = function() {
        nobs(cart_regressor(y ~ ., data, prune = "none"))
      },
      `prune = "1se"` = function() {
        nobs(cart_regressor(y ~ ., data, prune = "1se"))
      },
      `cp = 0.001` = function() nobs(cart_regressor(y ~ ., data, cp = 0.001))
    )
    data.frame(
      `1,000,000 rows, no other limit` = paste0("`", names(runs), "`"),
      `Time (s)` = signif(time_runs(runs)$seconds, 3),
      check.names = FALSE
    )
  }
)

# nolint end

show_versions(c("cartreg", "rpart", "lightgbm", "xgboost"))
# A library's first call also loads it.
for (fit in libraries) {
  fit(boston, 2, 2)
}
chosen <- cases[if (length(arguments) > 1) arguments[-1] else TRUE]
tables <- lapply(chosen, do.call, list())
for (alike in split(tables, -lengths(tables))) {
  show_table(do.call(rbind, alike))
}
