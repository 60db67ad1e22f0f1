# The guided search beside other packages, by repeated 5-fold cross-validation.
# All tuning happens inside the training folds.
#
#   Rscript bench/accuracy.R [REPEATS [PART ...]]
#
# The parts are listed at the end. `time` wants a quiet machine, so it runs only
# when it is named. EBM is left out unless the environment variable EBM_PYTHON
# names a Python that has pandas and interpret-core.

source("bench/common.R")
# The linter cannot see what that defines.
# nolint start: object_usage_linter.

threads <- as.integer(Sys.getenv("BENCH_THREADS", "2"))

sampled <- function(data, rows = 4000) {
  set.seed(1)
  data[sort(sample(nrow(data), min(rows, nrow(data)))), ]
}

# Dropped columns are identifiers, or other measures of the response. A flight's
# delay is mostly noise to one who knows only the timetable.
number_tables <- function() {
  timetable <- c(
    c("month", "day", "sched_dep_time", "sched_arr_time"),
    c("carrier", "origin", "dest", "distance", "y")
  )
  model_data <- function(name, ...) data_set(name, "modeldata", ...)
  tables <- list(
    Boston = data_set("Boston", "MASS", "medv"),
    airquality = data_set("airquality", "datasets", "Ozone"),
    quakes = data_set("quakes", "datasets", "mag"),
    cpus = data_set("cpus", "MASS", "perf", c("name", "estperf")),
    diamonds = data_set("diamonds", "ggplot2", "price"),
    mpg = data_set("mpg", "ggplot2", "hwy", c("model", "cty")),
    concrete = model_data("concrete", "compressive_strength"),
    Sacramento = model_data("Sacramento", "price", c("city", "zip")),
    car_prices = model_data("car_prices", "Price"),
    Servo = data_set("Servo", "mlbench", "Class"),
    ames = model_data("ames", "Sale_Price"),
    flights = data_set("flights", "nycflights13", "arr_delay")[timetable],
    Ozone = data_set("Ozone", "mlbench", "V4"),
    hotel_rates = model_data(
      "hotel_rates",
      "avg_price_per_room",
      "arrival_date"
    ),
    biomass = model_data("biomass", "HHV", c("sample", "dataset"))
  )
  lapply(tables, sampled)
}

class_table <- function(name, response, drop = NULL, package = "modeldata") {
  unordered <- function(x) factor(x, ordered = FALSE)
  sampled(data_set(name, package, response, drop, unordered))
}

class_tables <- function() {
  list(
    credit_data = class_table("credit_data", "Status"),
    mlc_churn = class_table("mlc_churn", "churn"),
    lending_club = class_table("lending_club", "Class"),
    attrition = class_table("attrition", "Attrition"),
    cells = class_table("cells", "class", "case"),
    wa_churn = class_table("wa_churn", "churn"),
    hpc_data = class_table("hpc_data", "class")
  )
}

# These were chosen only once the method was settled.
untuned_tables <- function() {
  list(
    taxi = class_table("taxi", "tip"),
    stackoverflow = class_table("stackoverflow", "Remote"),
    cat_adoption = class_table("cat_adoption", "event", "time"),
    `diamonds, cut` = class_table("diamonds", "cut", package = "ggplot2")
  )
}

# Motor insurance: the number of claims in an exposure `e`, and a claim's cost.
claim_tables <- function() {
  claims <- function(name, response, exposure, drop) {
    data <- data_set(name, "insuranceData", response, drop)
    names(data)[names(data) == exposure] <- "e"
    data[data$e > 0, ]
  }
  outcomes <- c("clm", "numclaims", "claimcst0", "X_OBSTAT_")
  costs <- claims("dataCar", "claimcst0", "exposure", outcomes)
  bikes <- claims("dataOhlsson", "antskad", "duration", "skadkost")
  bikes[c("zon", "mcklass")] <- lapply(bikes[c("zon", "mcklass")], factor)
  list(
    dataCar = claims("dataCar", "numclaims", "exposure", outcomes),
    dataOhlsson = bikes,
    `dataCar, cost` = costs[costs$y > 0, names(costs) != "e"]
  )
}

# A model takes training rows, test rows and the name of a loss. It returns its
# predictions, which for classes are a matrix of probabilities.

fit_guided <- function(train, loss, ...) {
  fit <- function(how, ...) {
    how(y ~ ., train, search = "guided", threads = threads, ...)
  }
  switch(
    loss,
    classes = fit(cart_classifier, ...),
    poisson = fit(cart_regressor, criterion = loss, exposure = "e", ...),
    fit(cart_regressor, criterion = loss, ...)
  )
}

with_guided <- function(...) {
  function(train, test, loss) {
    fit <- fit_guided(train, loss, ...)
    type <- if (loss == "classes") list(type = "prob")
    predicted <- suppressWarnings(do.call(predict, c(list(fit, test), type)))
    page <- withr::with_options(list(width = 80), capture.output(print(fit)))
    size <- c(
      leaves = sum(tree_nodes(fit)$is_leaf),
      lines = sum(pmax(1, ceiling(nchar(page) / 80)))
    )
    structure(predicted, size = size)
  }
}

# For the models that refuse gaps: a missing number takes the training median,
# and a missing or unseen level the commonest one.
filled <- function(data, train) {
  for (name in setdiff(names(train), "y")) {
    known <- stats::na.omit(train[[name]])
    if (is.factor(known)) {
      data[[name]][!data[[name]] %in% known] <- names(which.max(table(known)))
    } else {
      data[[name]][is.na(data[[name]])] <- stats::median(known)
    }
  }
  data
}

with_ranger <- function(train, test, loss) {
  fit <- ranger::ranger(
    y ~ .,
    if (loss == "classes") filled(train, train) else train,
    num.trees = 200,
    mtry = function(p) floor(max(if (loss != "classes") p / 3, sqrt(p))),
    respect.unordered.factors = "order",
    probability = loss == "classes",
    num.threads = threads
  )
  test <- if (loss == "classes") filled(test, train) else test
  predict(fit, test, num.threads = threads)$predictions
}

# Five inner folds choose the number of trees, and then all the rows are fitted.
with_lightgbm <- function(train, test, loss) {
  names <- setdiff(names(train), c("y", "e"))
  classes <- nlevels(train$y)
  exposure <- train[["e"]] %||% 1
  params <- list(
    objective = switch(
      loss,
      squared_error = "regression",
      classes = if (classes > 2L) "multiclass" else "binary",
      loss
    ),
    num_class = if (classes > 2L) classes else 1L,
    learning_rate = 0.05,
    num_threads = threads,
    verbose = -1L
  )
  unordered <- function(x) is.factor(x) && !is.ordered(x)
  rows <- lightgbm::lgb.Dataset(
    data.matrix(train[names]),
    label = as.double(train$y) / exposure - (classes > 0L),
    weight = train[["e"]],
    categorical_feature = unname(which(vapply(train[names], unordered, NA)))
  )
  tried <- lightgbm::lgb.cv(
    params,
    rows,
    nrounds = 2000L,
    nfold = 5L,
    stratified = classes > 0L,
    early_stopping_rounds = 30L,
    verbose = -1L
  )
  fit <- lightgbm::lgb.train(params, rows, tried$best_iter, verbose = -1L)
  predicted <- predict(fit, data.matrix(test[names])) * (test[["e"]] %||% 1)
  if (classes == 2L) cbind(1 - predicted, predicted) else predicted
}

# Each predictor enters as it is. Three or more classes need `multinom()`.
with_glm <- function(train, test, loss) {
  test <- filled(test, train)
  train <- filled(train, train)
  train <- train[lengths(lapply(train, unique)) > 1L]
  if (nlevels(train$y) > 2L) {
    fit <- nnet::multinom(y ~ ., train, trace = FALSE)
    return(predict(fit, test, "probs"))
  }
  family <- switch(
    loss,
    squared_error = stats::gaussian(),
    classes = stats::binomial(),
    poisson = stats::poisson(),
    gamma = stats::Gamma("log")
  )
  formula <- if (loss == "poisson") y ~ . - e + offset(log(e)) else y ~ .
  predicted <- suppressWarnings(
    predict(stats::glm(formula, family, train), test, type = "response")
  )
  if (loss == "classes") cbind(1 - predicted, predicted) else predicted
}

with_ebm <- function(train, test, loss) {
  files <- tempfile(c("train", "test", "predicted"))
  on.exit(unlink(files))
  ranks <- function(data) {
    lapply(data, function(x) if (is.ordered(x)) as.integer(x) else x)
  }
  train$y <- as.double(train$y)
  utils::write.csv(ranks(train), files[1], row.names = FALSE)
  utils::write.csv(ranks(test), files[2], row.names = FALSE)
  system2(Sys.getenv("EBM_PYTHON"), c("bench/ebm.py", loss, files))
  drop(as.matrix(utils::read.table(files[3])))
}

# The mean loss of some predictions and, for classes, the mean of each class's
# AUC against the rest.
scores <- function(y, predicted, loss) {
  if (loss != "classes") {
    losses <- switch(
      loss,
      squared_error = (y - predicted)^2,
      poisson = stats::poisson()$dev.resids(y, predicted, 1),
      gamma = stats::Gamma()$dev.resids(y, predicted, 1)
    )
    return(c(loss = mean(losses), auc = NA))
  }
  truth <- diag(nlevels(y))[y, ]
  auc <- vapply(seq_len(nlevels(y)), FUN.VALUE = 0, function(k) {
    event <- truth[, k] == 1
    (mean(rank(predicted[, k])[event]) - (sum(event) + 1) / 2) / sum(!event)
  })
  c(loss = mean(rowSums((truth - predicted)^2)) / 2, auc = mean(auc))
}

loss_of <- function(data, claims) {
  if (claims) {
    return(if ("e" %in% names(data)) "poisson" else "gamma")
  }
  if (is.factor(data$y)) "classes" else "squared_error"
}

#' A model's held-out error and AUC, and the most leaves and lines that it had
#'
#' @param model A function, as above.
#' @param data A data frame from `data_set()`.
#' @param loss A string.
#' @param repeats Whole number of rounds of five folds.
#' @return A list. The `error` is the RMSE, or for claims the mean deviance.
evaluate <- function(model, data, loss, repeats) {
  results <- size <- NULL
  for (seed in seq_len(repeats)) {
    set.seed(seed)
    fold <- sample(rep_len(1:5, nrow(data)))
    for (k in 1:5) {
      set.seed(100 * seed + k)
      predicted <- model(data[fold != k, ], data[fold == k, ], loss)
      score <- scores(data$y[fold == k], predicted, loss)
      results <- rbind(results, score * mean(fold == k) / repeats)
      size <- rbind(size, attr(predicted, "size"))
    }
  }
  power <- if (loss %in% c("poisson", "gamma")) 1 else 0.5
  list(
    error = sum(results[, "loss"])^power,
    auc = sum(results[, "auc"]),
    size = if (!is.null(size)) apply(size, 2, max)
  )
}

#' Print the first model's error, the others' as shares of it, and any AUC
#'
#' @param models,tables Named lists of models and of data frames.
#' @param claims Whether the tables are those of `claim_tables()`.
#' @inheritParams evaluate
compare <- function(models, tables, repeats, claims = FALSE) {
  if (nzchar(Sys.getenv("EBM_PYTHON"))) {
    models$EBM <- with_ebm
  }
  results <- lapply(tables, function(data) {
    lapply(models, evaluate, data, loss_of(data, claims), repeats)
  })
  gather <- function(name) t(sapply(results, vapply, `[[`, 0, name))
  show <- function(cells, last, ...) {
    rows <- c(vapply(tables, nrow, 0L), "")
    named <- list(Data = c(names(tables), last), Rows = rows)
    show_table(data.frame(named, cells, ..., check.names = FALSE))
  }
  error <- gather("error")
  shares <- error / error[, 1]
  cells <- formatC(rbind(shares, exp(colMeans(log(shares)))), 3, format = "f")
  cells[, 1] <- c(vapply(signif(error[, 1], 4), format, ""), "")
  sizes <- vapply(results, function(one) toString(one$Guided$size), "")
  show(cells, "Geometric mean", `Most leaves, lines` = c(sizes, ""))
  auc <- gather("auc")
  if (!anyNA(auc)) {
    show(formatC(rbind(auc, colMeans(auc)), 3, format = "f"), "Mean AUC")
  }
}

#' Print the median CPU seconds of a guided fit and of LightGBM's
#'
#' @param tables Named list of data frames with a numeric response.
#' @param repeats Whole number of rounds.
compare_time <- function(tables, repeats) {
  cpu <- function(code) sum(system.time(code)[1:2])
  seconds <- vapply(tables, FUN.VALUE = c(0, 0), function(data) {
    rounds <- replicate(repeats, {
      c(
        cpu(fit_guided(data, "squared_error")),
        cpu(with_lightgbm(data, data[1:2, ], "squared_error"))
      )
    })
    apply(rounds, 1, stats::median)
  })
  show_table(data.frame(
    Data = names(tables),
    Rows = vapply(tables, nrow, 0L),
    Guided = signif(seconds[1, ], 3),
    LightGBM = signif(seconds[2, ], 3),
    Ratio = sprintf("%.2f", seconds[1, ] / seconds[2, ])
  ))
}

models <- list(
  ranger = with_ranger,
  Guided = with_guided(),
  LightGBM = with_lightgbm,
  glm = with_glm
)
longer <- list(`100 terms` = with_guided(max_terms = 100))

parts <- list(
  numbers = function(n) compare(append(models, longer, 2), number_tables(), n),
  classes = function(n) compare(models, class_tables(), n),
  untuned = function(n) compare(models, untuned_tables(), n),
  claims = function(n) compare(models[c(3, 2, 4)], claim_tables(), n, TRUE),
  time = function(n) {
    sized <- lapply(c(1e3, 1e4, 1e5), friedman, columns = 20)
    names(sized) <- rep("Friedman, 20 columns", 3)
    compare_time(c(list(Boston = boston), sized), n)
  }
)
# nolint end

if (sys.nframe() == 0L) {
  arguments <- commandArgs(trailingOnly = TRUE)
  asked <- arguments[-1]
  show_versions(c("cartreg", "ranger", "lightgbm"))
  for (part in if (length(asked) > 0L) asked else head(names(parts), -1)) {
    cat(part, "\n\n")
    parts[[match.arg(part, names(parts))]](as.integer(c(arguments, 1)[1]))
  }
}
