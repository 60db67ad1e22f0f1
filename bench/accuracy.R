# Held-out RMSE beside rpart, ranger and Cubist, by repeated 5-fold
# cross-validation. All tuning happens inside the training folds.
#
#   Rscript bench/accuracy.R [REPEATS]

source("bench/common.R")

repeats <- as.integer(c(commandArgs(trailingOnly = TRUE), 5)[1])

# Dropped columns are identifiers, or other measures of the response.
sets <- list(
  Boston = data_set("Boston", "MASS", "medv"),
  airquality = data_set("airquality", "datasets", "Ozone"),
  quakes = data_set("quakes", "datasets", "mag"),
  cpus = data_set("cpus", "MASS", "perf", c("name", "estperf")),
  diamonds = data_set("diamonds", "ggplot2", "price"),
  mpg = data_set("mpg", "ggplot2", "hwy", c("model", "cty")),
  concrete = data_set("concrete", "modeldata", "compressive_strength"),
  Sacramento = data_set("Sacramento", "modeldata", "price", c("city", "zip")),
  car_prices = data_set("car_prices", "modeldata", "Price"),
  Servo = data_set("Servo", "mlbench", "Class")
)

# Each takes training and test rows, and returns predictions and a leaf count.
ours <- function(...) {
  function(train, test) {
    fit <- cart_regressor(y ~ ., train, ...)
    list(suppressWarnings(predict(fit, test)), sum(tree_nodes(fit)$is_leaf))
  }
}
theirs <- function(...) {
  function(train, test) {
    fit <- pruned_rpart(train, ...) # nolint: object_usage_linter.
    list(predict(fit, test), sum(fit$frame$var == "<leaf>"))
  }
}
models <- list(
  rpart = theirs(),
  matched = theirs(minsplit = 2, minbucket = 1),
  pruned = ours(prune = "min"),
  shrunk = ours(shrink = "cv"),
  linear = ours(leaf = "linear", shrink = "cv", prune = "min"),
  Cubist = function(train, test) {
    fit <- Cubist::cubist(train[names(train) != "y"], train$y)
    list(predict(fit, test), nrow(fit$coefficients))
  },
  ranger = function(train, test) {
    fit <- ranger::ranger(y ~ ., train, num.trees = 200, num.threads = 2)
    list(predict(fit, test)$predictions, NA)
  }
)

#' Held-out RMSE and median leaf count of each model
#'
#' @param data A data frame from `data_set()`.
evaluate <- function(data) {
  errors <- leaves <- NULL
  for (seed in seq_len(repeats)) {
    set.seed(seed)
    fold <- sample(rep_len(1:5, nrow(data)))
    for (k in 1:5) {
      test <- data[fold == k, ]
      fits <- lapply(models, function(model) {
        set.seed(100 * seed + k)
        model(data[fold != k, ], test)
      })
      errors <- rbind(
        errors,
        vapply(fits, function(f) sum((test$y - f[[1]])^2), 0)
      )
      leaves <- rbind(leaves, vapply(fits, function(f) as.double(f[[2]]), 0))
    }
  }
  list(
    rmse = sqrt(colSums(errors) / (repeats * nrow(data))),
    leaves = apply(leaves, 2, median)
  )
}

results <- lapply(sets, evaluate)
relative <- t(sapply(results, function(r) r$rmse / r$rmse[["rpart"]]))
leaves <- t(sapply(results, `[[`, "leaves"))
cells <- relative
cells[] <- paste0(
  sprintf("%.3f", relative),
  ifelse(is.na(leaves), "", sprintf(" (%.0f)", leaves))
)
cells <- rbind(cells, sprintf("%.3f", exp(colMeans(log(relative)))))

show_versions(c("cartreg", "rpart", "Cubist", "ranger"))
show_table(data.frame(
  Data = c(names(sets), "Geometric mean"),
  Rows = c(vapply(sets, nrow, 0L), ""),
  cells
))
