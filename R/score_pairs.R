# The checks and arithmetic behind the metrics of numbers.

# What a metric dispatches on: its `object`, or else its first argument.
metric_subject <- function(..., metric) {
  if (...length() == 0L) {
    abort("argument", "`", metric, "()` needs two vectors or a model.")
  }
  subject <- tree_of(...elt(match("object", ...names(), 1L)))
  if (inherits(subject, "cart_classifier")) {
    abort_regression_only(paste0("`", metric, "()`"), "Use `class_metrics()`")
  }
  if (is.data.frame(subject)) {
    twin <- switch(metric, rsq = "rsq_trad", mae = "mae", "rmse")
    abort(
      "argument",
      "`", metric, "()` takes two vectors or a model, not a data frame. ",
      "Write `", metric, "(df$truth, df$estimate)`, or use `yardstick::", twin,
      "()`."
    )
  }
  if (!is_model(subject)) {
    return(subject)
  }
  # A model without a method of its own then gets the one for all models.
  structure(list(), class = c(.class2(subject), "cartreg_model"))
}

is_model <- function(x) is.object(x) && !is_vector(x) && !is.atomic(x)

# Checks observed and predicted values, and keeps the pairs that count: a list
# of their `truth`, `estimate`, `weights` and positions `row`. `drop` is a
# metric's `na.rm`. A model's rows without a response are skipped in any case.
scored_pairs <- function(
  truth,
  estimate,
  weights,
  drop,
  skip_unobserved = FALSE
) {
  if (missing(truth) || missing(estimate)) {
    abort(
      "argument",
      if (missing(truth)) "`truth`" else "`estimate`",
      " is missing. Give observed and predicted values, or a model."
    )
  }
  series <- list(truth = truth, estimate = estimate, weights = weights)
  check_aligned_series(series)
  unit <- unit_of(truth)
  truth <- as_numbers(truth, "truth")
  estimate <- as_numbers(estimate, "estimate", unit, infinite = TRUE)
  if (length(truth) != length(estimate)) {
    abort_lengths(length(truth), length(estimate))
  }
  skipped <- if (check_flag(drop, "na.rm")) {
    is.na(truth) | is.na(estimate)
  } else {
    skip_unobserved & is.na(truth)
  }
  kept <- kept_rows(skipped, weights)
  row <- if (length(kept$row) < length(truth)) kept$row
  c(list(truth = in_use(truth, row), estimate = in_use(estimate, row)), kept)
}

# The `weights` and positions `row` of the rows that are not `skipped`, and have
# a weight above zero.
kept_rows <- function(skipped, weights) {
  weights <- check_weights(weights, length(skipped), unused = skipped)
  row <- if (any(skipped) || !all_positive(weights)) {
    which(!skipped & (weights %||% 1) > 0)
  } else {
    seq_along(skipped)
  }
  if (length(row) == 0L) {
    abort(
      "empty",
      "There is nothing to score: no row has both values and a weight above ",
      "zero."
    )
  }
  list(weights = weights[row], row = row)
}

abort_lengths <- function(observed, estimated) {
  abort(
    "length",
    "`truth` has ", count_of(observed, "value"), ", but there ",
    if (estimated == 1L) "is " else "are ", count_of(estimated, "estimate"),
    ". Give one for each."
  )
}

pair_scores <- function(pairs) {
  core(core_pair_scores(pairs$truth, pairs$estimate, pairs$weights))
}

# `metric` names one or more. `p` is the number of predictors, for adj_rsq().
score <- function(metric, pairs, p = NULL) {
  if (anyNA(pairs$truth) || anyNA(pairs$estimate)) {
    return(rep(NA_real_, length(metric)))
  }
  pick_scores(metric, pair_scores(pairs), pair_count(pairs), p)
}

pair_count <- function(pairs) sum(pairs$counts %||% length(pairs$row))

pick_scores <- function(metric, ...) {
  vapply(metric, pick_score, 0, ..., USE.NAMES = FALSE)
}

pick_score <- function(metric, scores, n, p) {
  if (!metric %in% c("rsq", "adj_rsq")) {
    return(scores[[metric]])
  }
  rsq <- scores[["rsq"]]
  if (is.na(rsq)) {
    warn(
      "constant_truth",
      "R-squared is not defined, because `truth` is constant. Use `rmse()`."
    )
  }
  if (metric == "rsq") {
    rsq
  } else if (n - p - 1 > 0) {
    1 - (1 - rsq) * (n - 1) / (n - p - 1)
  } else {
    NA_real_
  }
}

# A metric of any model. `weights` is a quosure, or NULL if none were given.
score_model <- function(metric, object, newdata, truth, weights, drop) {
  object <- tree_of(object)
  if (is_lazy(newdata) && inherits(object, "cart_regressor")) {
    fit <- as_current(object)
    rows <- read_rows(fit, newdata, weights, truth = truth)
    scores <- lazy_errors(rows, fit)
    if (!check_flag(drop, "na.rm") && rows$unknown || scores$n == 0) {
      return(rep(NA_real_, length(metric)))
    }
    return(pick_scores(metric, scores, scores$n, tree_parameters(fit)))
  }
  pairs <- model_pairs(object, newdata, truth, weights, drop)
  if ("adj_rsq" %in% metric && is.null(pairs$p)) {
    abort_unscored(
      object,
      "it has no coefficients to count. Write `adj_rsq(truth, estimate, p = )`."
    )
  }
  score(metric, pairs, pairs$p)
}

# A model's pairs, with any `counts` of theirs and its number of coefficients
# less one, `p`, if that is known.
model_pairs <- function(object, newdata, truth, weights, drop) {
  read <- if (inherits(object, "cart_regressor")) tree_pairs else other_pairs
  rows <- read(object, newdata, truth, weights)
  pairs <- scored_pairs(rows$truth, rows$estimate, rows$weights, drop, TRUE)
  pairs$counts <- rows$counts[pairs$row]
  if (length(rows$omitted) > 0L) {
    every <- seq_len(length(rows$estimate) + length(rows$omitted))
    pairs$row <- every[-rows$omitted][pairs$row]
  }
  c(pairs, list(p = rows$p))
}

tree_pairs <- function(object, newdata, truth, weights) {
  fit <- as_current(object)
  check_in_memory(newdata, "newdata")
  rows <- read_rows(fit, newdata, weights, truth = truth)
  list(
    truth = rows$response,
    estimate = row_predictions(fit, rows),
    weights = case_weights(rows),
    counts = rows$counts,
    p = tree_parameters(fit)
  )
}

tree_parameters <- function(fit) {
  sum(is_leaf(fit$tree)) + length(leaf_terms(fit)$variable) - 1
}

other_pairs <- function(object, newdata, truth, weights) {
  read <- if (inherits(object, "cartreg_line")) {
    line_rows
  } else if (inherits(object, "lm")) {
    lm_rows
  } else {
    foreign_rows
  }
  rows <- read(object, newdata, is.null(truth))
  check_aligned_series(list(truth = truth, estimate = rows$estimate))
  rows$truth <- if (is.null(truth)) rows$truth else as_numbers(truth, "truth")
  named <- is.data.frame(newdata) || !is.null(colnames(newdata))
  frame <- if (named) as_frame(newdata, "newdata")
  # As for a tree, new rows are weighted by the column that the model was.
  called <- if_possible(stats::getCall(object))$weights
  design <- list(
    frame = frame,
    sources = list(weights = column_named(called) %||% called)
  )
  sources <- row_sources(list(sources = stored_sources(design)), frame, weights)
  values <- source_values(sources, frame, rows$truth)
  rows$weights <- case_weights(values) %||% rows$weights
  c(rows, list(counts = values$counts))
}
