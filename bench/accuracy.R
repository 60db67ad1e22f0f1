# Held-out RMSE beside other packages, by repeated 5-fold cross-validation. All
# tuning happens inside the training folds.
#
#   Rscript bench/accuracy.R [REPEATS [PART ...]]
#
# The parts are listed at the end. `time` wants a quiet machine, so it runs only
# when it is named. `quick` is the same on few rows.

source("bench/common.R")
# The linter cannot see what that defines.
# nolint start: object_usage_linter.

sampled <- function(data, rows = 4000) {
  set.seed(1)
  data[sort(sample(nrow(data), rows)), ]
}

# Dropped columns are identifiers, or other measures of the response.
diamonds <- data_set("diamonds", "ggplot2", "price")
ten <- list(
  Boston = data_set("Boston", "MASS", "medv"),
  airquality = data_set("airquality", "datasets", "Ozone"),
  quakes = data_set("quakes", "datasets", "mag"),
  cpus = data_set("cpus", "MASS", "perf", c("name", "estperf")),
  diamonds = sampled(diamonds),
  mpg = data_set("mpg", "ggplot2", "hwy", c("model", "cty")),
  concrete = data_set("concrete", "modeldata", "compressive_strength"),
  Sacramento = data_set("Sacramento", "modeldata", "price", c("city", "zip")),
  car_prices = data_set("car_prices", "modeldata", "Price"),
  Servo = data_set("Servo", "mlbench", "Class")
)

# The guided search was not tuned on these. ames is wide, and a flight's delay
# is mostly noise to one who knows only the timetable.
untuned <- function() {
  timetable <- c(
    c("month", "day", "sched_dep_time", "sched_arr_time"),
    c("carrier", "origin", "dest", "distance", "y")
  )
  flights <- data_set("flights", "nycflights13", "arr_delay")
  hotels <- data_set(
    "hotel_rates",
    "modeldata",
    "avg_price_per_room",
    "arrival_date"
  )
  list(
    ames = data_set("ames", "modeldata", "Sale_Price"),
    flights = sampled(flights[timetable]),
    Ozone = data_set("Ozone", "mlbench", "V4"),
    hotel_rates = sampled(hotels),
    biomass = data_set("biomass", "modeldata", "HHV", c("sample", "dataset"))
  )
}

# A model takes training and test rows. It returns its predictions, and its
# counts of rules and of terms other than intercepts.
ours <- function(...) {
  function(train, test) {
    fit <- cart_regressor(y ~ ., train, ...)
    slopes <- coef(fit)[-(1:2)]
    list(
      suppressWarnings(predict(fit, test)),
      rules = nrow(slopes),
      terms = if (ncol(slopes) > 0L) sum(slopes != 0) else NA
    )
  }
}
one_page <- ours(leaf = "additive", search = "guided", max_leaves = 16)

with_rpart <- function(...) {
  function(train, test) {
    fit <- pruned_rpart(train, ...)
    list(predict(fit, test), rules = sum(fit$frame$var == "<leaf>"), terms = NA)
  }
}

with_cubist <- function(train, test) {
  fit <- Cubist::cubist(train[names(train) != "y"], train$y)
  slopes <- fit$coefficients[names(fit$coefficients) %in% names(train)]
  list(predict(fit, test), rules = nrow(slopes), terms = sum(!is.na(slopes)))
}

# earth refuses gaps, so a missing number takes the training median. It joins
# names to levels, which must not give one name twice.
with_earth <- function(train, test) {
  names(train) <- names(test) <- sub("([0-9])$", "\\1_", names(train))
  for (name in names(Filter(is.numeric, train))) {
    middle <- stats::median(train[[name]], na.rm = TRUE)
    train[[name]][is.na(train[[name]])] <- middle
    test[[name]][is.na(test[[name]])] <- middle
  }
  fit <- earth::earth(y ~ ., train, degree = 2)
  terms <- length(fit$selected.terms) - 1
  list(drop(predict(fit, test)), rules = NA, terms = terms)
}

with_ranger <- function(...) {
  function(train, test) {
    fit <- ranger::ranger(y ~ ., train, num.trees = 200, num.threads = 2, ...)
    list(predict(fit, test, num.threads = 2)$predictions, NA, NA)
  }
}

# The first model of a list is the one that the others are measured against.
beside_forest <- list(
  ranger = with_ranger(
    mtry = function(p) floor(max(p / 3, sqrt(p))),
    respect.unordered.factors = "order"
  ),
  Guided = one_page,
  Greedy = ours(
    leaf = "additive",
    max_leaves = 16,
    shrink = "cv",
    prune = "min"
  ),
  Cubist = with_cubist,
  earth = with_earth
)
beside_rpart <- list(
  rpart = with_rpart(),
  Matched = with_rpart(minsplit = 2, minbucket = 1),
  Pruned = ours(prune = "min"),
  Shrunk = ours(shrink = "cv"),
  Linear = ours(leaf = "linear", shrink = "cv", prune = "min"),
  Cubist = with_cubist,
  ranger = with_ranger()
)

#' A model's held-out RMSE, and its median counts of rules and terms
#'
#' @param model A function, as above.
#' @param data A data frame from `data_set()`.
#' @param repeats Whole number of rounds of five folds.
evaluate <- function(model, data, repeats) {
  folds <- NULL
  for (seed in seq_len(repeats)) {
    set.seed(seed)
    fold <- sample(rep_len(1:5, nrow(data)))
    for (k in 1:5) {
      set.seed(100 * seed + k)
      result <- model(data[fold != k, ], data[fold == k, ])
      result[[1]] <- sum((data$y[fold == k] - result[[1]])^2)
      folds <- rbind(folds, unlist(result))
    }
  }
  list(
    rmse = sqrt(sum(folds[, 1]) / (repeats * nrow(data))),
    size = stats::na.omit(apply(folds[, -1], 2, stats::median))
  )
}

#' Print the first model's RMSE, and the others' as shares of it
#'
#' @param models,sets Named lists of models and of data frames.
#' @inheritParams evaluate
compare <- function(models, sets, repeats) {
  shares <- cells <- NULL
  for (data in sets) {
    results <- lapply(models, evaluate, data, repeats)
    rmse <- vapply(results, `[[`, 0, "rmse")
    size <- vapply(results, function(r) toString(r$size), "")
    shares <- rbind(shares, rmse / rmse[1])
    shown <- c(format(signif(rmse[1], 3)), sprintf("%.3f", rmse[-1] / rmse[1]))
    cells <- rbind(cells, paste0(shown, sub("(.+)", " (\\1)", size)))
  }
  cells <- rbind(cells, c("", sprintf("%.3f", exp(colMeans(log(shares))))[-1]))
  colnames(cells) <- names(models)
  show_table(data.frame(
    Data = c(names(sets), "Geometric mean"),
    Rows = c(vapply(sets, nrow, 0L), ""),
    cells
  ))
}

#' Print the median seconds of a guided fit on Boston, and on ever more diamonds
#'
#' @param rows Whole numbers: how many diamonds.
#' @param repeats Whole number of rounds.
time_guided <- function(rows, repeats) {
  sets <- c(ten["Boston"], diamonds = lapply(rows, sampled, data = diamonds))
  runs <- lapply(sets, function(data) function() one_page(data, data[1, ]))
  timed <- time_in_turn(runs, repeats)
  show_table(data.frame(
    Data = sub("[0-9]+$", "", names(sets)),
    Rows = vapply(sets, nrow, 0L),
    Seconds = sprintf("%.2f", apply(timed$seconds, 2, stats::median))
  ))
}
# nolint end

parts <- list(
  ten = function(n) compare(beside_forest, ten, n),
  diamonds = function(n) compare(beside_forest, list(diamonds = diamonds), 1),
  untuned = function(n) compare(beside_forest, untuned(), n),
  rpart = function(n) {
    compare(beside_rpart, replace(ten, "diamonds", list(diamonds)), n)
  },
  time = function(n) time_guided(round(nrow(diamonds) / c(8, 4, 2, 1)), n),
  quick = function(n) time_guided(c(250, 500), 1)
)

if (sys.nframe() == 0L) {
  arguments <- commandArgs(trailingOnly = TRUE)
  asked <- arguments[-1]
  show_versions(c("cartreg", "ranger", "Cubist", "earth", "rpart"))
  for (part in if (length(asked) > 0L) asked else head(names(parts), -2)) {
    cat(part, "\n\n")
    parts[[match.arg(part, names(parts))]](as.integer(c(arguments, 5)[1]))
  }
}
