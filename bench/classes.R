# Classification trees beside rpart's: speed, and held-out accuracy.
#
#   Rscript bench/classes.R speed [ROUNDS [ROWS]]
#   Rscript bench/classes.R accuracy [REPEATS]

source("bench/common.R")

#' Each row's squared error over all classes. On a tree's training rows, its
#' mean is the Gini impurity, and half its mean is always the Brier score.
#'
#' @param shares A matrix of probabilities, with a column for each level.
#' @param y A factor.
squared_errors <- function(shares, y) {
  rowSums((shares - diag(nlevels(y))[y, ])^2)
}

# nolint start: object_usage_linter. It does not follow source().

#' Time a fit to Friedman's function, cut into classes of equal size
#'
#' @param classes,rounds,rows Whole numbers.
compare_speed <- function(classes, rounds, rows) {
  data <- friedman(rows)
  data$y <- cut(rank(data$y), classes, labels = LETTERS[seq_len(classes)])
  runs <- list(
    cartreg = function() {
      cart_classifier(
        y ~ .,
        data,
        max_depth = 10,
        min_samples_split = 20,
        min_samples_leaf = 7,
        threads = 2
      )
    },
    # With `cp = 0`, rpart drops the splits that change no predicted class.
    rpart = function() {
      rpart::rpart(
        y ~ .,
        data,
        maxdepth = 10,
        minsplit = 20,
        minbucket = 7,
        cp = -1,
        xval = 0,
        maxcompete = 0,
        maxsurrogate = 0
      )
    }
  )
  timed <- time_in_turn(runs, rounds)
  seconds <- timed$seconds
  impurity <- lapply(timed$result, function(fit) {
    signif(mean(squared_errors(predict(fit, data, type = "prob"), data$y)), 7)
  })
  data.frame(
    Classes = classes,
    `Our time (s)` = signif(median(seconds[, "cartreg"]), 3),
    `rpart's time (s)` = signif(median(seconds[, "rpart"]), 3),
    Ratio = signif(median(seconds[, "rpart"] / seconds[, "cartreg"]), 3),
    `Our training impurity` = impurity$cartreg,
    `rpart's` = impurity$rpart,
    check.names = FALSE
  )
}

# Dropped columns are identifiers, or other forms of the response.
class_sets <- function() {
  classes <- function(...) data_set(..., as = factor)
  list(
    iris = classes("iris", "datasets", "Species"),
    Pima = classes("Pima.te", "MASS", "type"),
    fgl = classes("fgl", "MASS", "type"),
    biopsy = classes("biopsy", "MASS", "class", "ID"),
    Sonar = classes("Sonar", "mlbench", "Class"),
    HouseVotes84 = classes("HouseVotes84", "mlbench", "Class"),
    Vehicle = classes("Vehicle", "mlbench", "Class"),
    Soybean = classes("Soybean", "mlbench", "Class"),
    penguins = classes("penguins", "modeldata", "species"),
    credit_data = classes("credit_data", "modeldata", "Status")
  )
}

# Each takes the training rows, and returns a tree.
models <- list(
  rpart = function(train) pruned_rpart(train),
  Matched = function(train) pruned_rpart(train, minsplit = 2, minbucket = 1),
  Pruned = function(train) cart_classifier(y ~ ., train, prune = "min"),
  Shrunk = function(train) cart_classifier(y ~ ., train, shrink = "cv")
)

# nolint end

#' The held-out accuracy, Brier score and leaves of each model, over the folds
#'
#' @param data A data frame from `data_set()`.
#' @param repeats Whole number of repeats of 5-fold cross-validation.
evaluate <- function(data, repeats) {
  score <- function(model, held_out, seed) {
    set.seed(seed)
    fit <- model(data[!held_out, ])
    test <- data[held_out, ]
    shares <- suppressWarnings(predict(fit, test, type = "prob"))
    ours <- inherits(fit, "cart_tree")
    c(
      right = sum(max.col(shares, "first") == as.integer(test$y)),
      brier = sum(squared_errors(shares, test$y)) / 2,
      leaves = sum(
        if (ours) tree_nodes(fit)$is_leaf else fit$frame$var == "<leaf>"
      )
    )
  }
  scores <- list()
  for (seed in seq_len(repeats)) {
    set.seed(seed)
    fold <- sample(rep_len(1:5, nrow(data)))
    for (k in 1:5) {
      found <- vapply(models, score, double(3), fold == k, 100 * seed + k)
      scores <- c(scores, list(found))
    }
  }
  scores <- simplify2array(scores)
  rbind(
    accuracy = 100 * rowSums(scores["right", , ]) / (repeats * nrow(data)),
    brier = rowSums(scores["brier", , ]) / (repeats * nrow(data)),
    leaves = apply(scores["leaves", , ], 1, median)
  )
}

parts <- list(
  speed = function(rounds = 3, rows = 1e6) {
    do.call(rbind, lapply(c(2, 5), compare_speed, rounds, rows))
  },
  accuracy = function(repeats = 5) {
    sets <- class_sets()
    results <- lapply(sets, evaluate, repeats)
    cells <- t(sapply(results, function(r) {
      sprintf("%.1f, %.3f (%.0f)", r[1, ], r[2, ], r[3, ])
    }))
    means <- Reduce(`+`, results) / length(results)
    cells <- rbind(cells, sprintf("%.1f, %.3f", means[1, ], means[2, ]))
    colnames(cells) <- names(models)
    data.frame(
      Data = c(names(sets), "Mean"),
      Rows = c(vapply(sets, nrow, 0L), ""),
      Classes = c(vapply(sets, function(data) nlevels(data$y), 0L), ""),
      cells
    )
  }
)

arguments <- commandArgs(trailingOnly = TRUE)
part <- match.arg(arguments[1], names(parts))
show_versions(c("cartreg", "rpart"))
show_table(do.call(parts[[part]], as.list(as.integer(arguments[-1]))))
