# The bare call beside rpart's, by repeated 5-fold cross-validation.
#
#   Rscript bench/defaults.R [TESTS [PART ...]]
#
# Each table is divided again until TESTS rows have been held out in all.
# The parts are `rpart`, `added` and `noise`. Error is the RMSE of a number, or
# of the class probabilities.

source("bench/common.R")
# nolint start: object_usage_linter. It does not follow source().

sampled <- function(data, rows = 3000) {
  set.seed(1)
  data[sort(sample(nrow(data), min(rows, nrow(data)))), ]
}

# Dropped columns are identifiers, or other measures of the response.
tables <- function() {
  numbers <- function(...) sampled(data_set(...))
  classes <- function(...) sampled(data_set(..., as = factor))
  list(
    Boston = numbers("Boston", "MASS", "medv"),
    cpus = numbers("cpus", "MASS", "perf", c("name", "estperf")),
    airquality = numbers("airquality", "datasets", "Ozone"),
    quakes = numbers("quakes", "datasets", "mag"),
    diamonds = numbers("diamonds", "ggplot2", "price"),
    mpg = numbers("mpg", "ggplot2", "hwy", c("model", "cty")),
    concrete = numbers("concrete", "modeldata", "compressive_strength"),
    Sacramento = numbers("Sacramento", "modeldata", "price", c("city", "zip")),
    car_prices = numbers("car_prices", "modeldata", "Price"),
    biomass = numbers("biomass", "modeldata", "HHV", c("sample", "dataset")),
    Servo = numbers("Servo", "mlbench", "Class"),
    Ozone = numbers("Ozone", "mlbench", "V4"),
    solder = numbers("solder", "rpart", "skips"),
    iris = classes("iris", "datasets", "Species"),
    Pima = classes("Pima.te", "MASS", "type"),
    fgl = classes("fgl", "MASS", "type"),
    biopsy = classes("biopsy", "MASS", "class", "ID"),
    Sonar = classes("Sonar", "mlbench", "Class"),
    HouseVotes84 = classes("HouseVotes84", "mlbench", "Class"),
    Vehicle = classes("Vehicle", "mlbench", "Class"),
    Soybean = classes("Soybean", "mlbench", "Class"),
    penguins = classes("penguins", "modeldata", "species"),
    credit_data = classes("credit_data", "modeldata", "Status"),
    mlc_churn = classes("mlc_churn", "modeldata", "churn"),
    lending_club = classes("lending_club", "modeldata", "Class")
  )
}

with_added <- function(data) {
  set.seed(1)
  n <- nrow(data)
  data$X <- seq_len(n)
  data$id <- sprintf("C%06d", sample(1e6, n))
  data$noise <- factor(sample(sprintf("L%03d", 1:500), n, replace = TRUE))
  data
}

# A model takes training and test rows, and returns predictions and its leaves.
ours <- function(train, test) {
  classes <- is.factor(train$y)
  fit <- (if (classes) cart_classifier else cart_regressor)(y ~ ., train)
  type <- if (classes) "prob" else "response"
  list(suppressWarnings(predict(fit, test, type = type)), nrow(tree_rules(fit)))
}

# rpart's cross-validation does not change its tree, so it is switched off.
theirs <- function(train, test) {
  fit <- rpart::rpart(y ~ ., train, xval = 0)
  list(predict(fit, test), sum(fit$frame$var == "<leaf>"))
}

held_out <- function(data, model, tests) {
  truth <- if (is.factor(data$y)) diag(nlevels(data$y))[data$y, ] else data$y
  truth <- as.matrix(truth)
  runs <- lapply(seq_len(ceiling(tests / nrow(data))), function(seed) {
    set.seed(seed)
    folds <- split(seq_len(nrow(data)), sample(rep_len(1:5, nrow(data))))
    vapply(folds, FUN.VALUE = c(error = 0, leaves = 0), function(test) {
      result <- model(data[-test, ], data[test, ])
      c(sum((as.matrix(result[[1L]]) - truth[test, ])^2), result[[2L]])
    })
  })
  means <- rowMeans(do.call(cbind, runs))
  c(error = sqrt(means[["error"]]), means["leaves"])
}

compare <- function(tests, parts) {
  data <- tables()
  run <- function(data, model) sapply(data, held_out, model, tests)
  with_mean <- function(x) sprintf("%.3f", c(x, exp(mean(log(x)))))
  leaves <- function(result) c(round(result["leaves", ]), "")
  own <- run(data, ours)
  table <- data.frame(
    Table = c(names(data), "Geometric mean"),
    Rows = c(vapply(data, nrow, 0L), ""),
    Leaves = leaves(own)
  )
  if ("rpart" %in% parts) {
    peer <- run(data, theirs)
    table$`rpart's` <- leaves(peer)
    table$`Error over rpart's` <- with_mean(own["error", ] / peer["error", ])
  }
  if ("added" %in% parts) {
    added <- run(lapply(data, with_added), ours)
    table$`With added columns, over without` <-
      with_mean(added["error", ] / own["error", ])
  }
  show_table(table)
}

# The share of fits to pure noise in five columns that keep one leaf.
on_noise <- function(runs = 100) {
  responses <- list(
    Normal = stats::rnorm,
    Skewed = function(n) exp(stats::rnorm(n)),
    `Even classes` = function(n) factor(stats::runif(n) < 0.5),
    `A 10% class` = function(n) factor(sample(n) <= n / 10)
  )
  share <- function(response, n) {
    set.seed(1)
    mean(replicate(runs, {
      data <- data.frame(matrix(stats::runif(5 * n), n), y = response(n))
      ours(data, data[1L, ])[[2L]] == 1L
    }))
  }
  table <- data.frame(Response = names(responses))
  for (n in c(50, 200, 1000)) {
    table[[paste(n, "rows")]] <- vapply(responses, share, 0, n)
  }
  show_table(table)
}

if (sys.nframe() == 0L) {
  arguments <- commandArgs(trailingOnly = TRUE)
  parts <- arguments[-1L]
  if (length(parts) == 0L) {
    parts <- c("rpart", "added", "noise")
  }
  show_versions(c("cartreg", "rpart"))
  if (any(parts != "noise")) {
    compare(as.integer(c(arguments, 3000)[1L]), parts)
  }
  if ("noise" %in% parts) {
    on_noise()
  }
}
# nolint end
