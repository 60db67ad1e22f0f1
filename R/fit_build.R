# Builds a fit.
#
# A fit is a list. Changing what an element means, or dropping one, needs a new
# migration in fit_stored.R and a new stored fixture.
#   format, call, settings
#   response     name, expr, needs (its columns) and unit; more for classes
#                (see data_classes.R)
#   exposure     NULL, or the same for it (see fit_exposure.R)
#   sources      NULL, or the same for the `weights` and `counts`
#   counted      NULL, or why the rows have counts (see fit_call.R)
#   totals       with an exposure, each leaf's summed response, and else 0.
#                For classes, a matrix of the same for each class's case weights
#   terms        label, expr and needs of each term, env (see formula_capture.R)
#                and inputs (see formula_inputs.R)
#   predictors   see data_encode.R
#   tree         an element per node, in preorder; NA or NULL if it has no use:
#                parent, right (the left child is the next node), depth,
#                variable, threshold (Inf parts observed from missing),
#                missing_left,
#                levels (codes of the smaller child) and levels_left (its side),
#                n (cases), weight, value, loss,
#                gain and penalty (shares of the root's loss),
#                linear or shares (see tree_leaf_model.R) and, if `monotone`
#                holds some node, held_from (the value that it would have had)
#   path         cp, leaves and rel_error, and perhaps cv_error and cv_se
#   limits       names of the settings that kept the tree from growing
#   shrink       the strength used
#   proven       whether an optimal search showed that no tree is better
#   timed_out    whether it was stopped by `time_limit`
#   device       NULL, or its name and its share of the splitting
#   dropped      counts of rows with a `missing` response and with `zero` weight
#   scores       training rmse and rsq, or accuracy and brier
#   validation   NULL, or see fit_validation.R
#   refitted, edited, tree$by_hand   see edit_record.R
#   training     NULL, or for each row its response, weights (of one case), leaf
#                and fitted, any counts or exposure, and the fold of a guided
#                fit's grouped rows

# `named` holds the names of the call's arguments.
fit_design <- function(
  design,
  weights,
  folds,
  settings,
  threads,
  device = NULL,
  counts = NULL,
  named = character()
) {
  observed <- read_training(design, weights, counts, settings)
  design <- observed$design
  rows <- observed$rows
  used <- rows$used
  cases <- count_cases(rows, used)
  learned <- encode_training(design, used, rows$counts, cases, settings)
  design$terms <- learned$terms
  data <- core_data(
    learned$predictors,
    learned$columns,
    rows$y,
    rows[["w"]],
    settings,
    design$response$classes
  )
  data$counts <- rows$counts

  check_guided_counts(settings, rows$counts, cases)
  settings <- auto_settings(settings, named, cases)
  growing <- settings_for_core(settings, cases)
  check_monotone_alone(settings$monotone, learned$predictors, learned$terms)
  if (is_guided(settings)) {
    growing$label_widths <- label_widths(learned$predictors)
  }
  if (length(folds) == 1L && !is_fold_list(folds)) {
    check_number(folds, "folds", 2, whole = TRUE)
  }
  folds <- if (cross_validates(growing)) {
    assign_folds(folds, data, rows, design$frame, settings, named)
  }
  check_fold_events(folds, data, settings)
  groups <- guided_groups(settings, folds, length(rows$y))
  data <- with_dependence(data, settings, used, groups)
  grown <- with_progress("Fitting", stored = FALSE, function(progress) {
    with_device_errors(core_fit(
      data,
      growing,
      folds,
      getOption("cartreg.buckets", -1L),
      threads,
      progress,
      device$row %||% 0L
    ))
  })

  for (j in which(grown$has_missing)) {
    absent <- is.na(learned$columns[[j]]) & (used %||% TRUE)
    learned$predictors$missing_rows[j] <- count_cases(rows, absent)
  }
  dropped <- count_dropped(rows, used)
  fit <- new_fit(design, learned$predictors, grown, settings, dropped)
  if (!is.null(device)) {
    fit$device <- list(name = device$name, share = grown$device_share)
  }
  grown$value <- row_values(fit, learned$columns, grown$leaf, grown$value)
  if (!is.null(used)) {
    grown$leaf[is.na(rows$response)] <- NA
  }
  fit <- with_training(
    fit,
    rows$response,
    rows$weights,
    grown$leaf,
    grown$value,
    rows$exposure,
    counts = rows$counts,
    fold = groups
  )
  warn_tiny_class(fit, rows)
  fit$validation <- validation_of(fit, folds, grown$validated$held_out)
  fit
}

# The checked `rows`, as `weigh_rows()` gives them, and the `design` with its
# response and exposure as a fit keeps them.
read_training <- function(design, weights, counts, settings) {
  rows <- list()
  if (!is.null(counts)) {
    unused <- is.na(design$y)
    rows$weights <- check_weights(weights, design$frame$rows, unused)
    rows$counts <- read_counts(counts, design$frame$rows, unused)
    weights <- case_weights(rows)
  }
  outcome <- learn_response(design, weights, settings)
  if (is.null(counts)) {
    rows$weights <- outcome$weights
  }
  y <- rows$response <- outcome$y
  name <- outcome$response$name
  used <- rows_in_use(y, outcome$weights, name)
  exposure <- training_exposure(design, y, used, settings)
  rows$exposure <- exposure$values
  rows <- weigh_rows(rows, outcome$response)
  criterion_of(settings)$check(y, rows$used, name)
  design$response <- outcome$response
  design$exposure <- exposure$term
  list(design = design, rows = rows)
}

# A fit, without its call and anything that comes from its training rows.
# `grown` is from the core.
new_fit <- function(design, predictors, grown, settings, dropped) {
  validated <- grown$validated
  cp <- grown$cp[validated$size %||% length(grown$cp)]
  fit <- list(
    format = fit_format,
    call = NULL,
    settings = settings,
    response = design$response,
    terms = design$terms,
    predictors = c(predictors, list(has_missing = grown$has_missing)),
    tree = grown$tree,
    path = c(
      grown[c("cp", "leaves", "rel_error")],
      validated[c("cv_error", "cv_se")]
    ),
    limits = size_limited_by(grown$stops, cp, settings),
    shrink = grown$shrink,
    proven = grown$proven,
    timed_out = grown$timed_out,
    dropped = dropped
  )
  fit$exposure <- design$exposure
  fit$sources <- stored_sources(design)
  fit$counted <- design$counted
  class(fit) <- c(fit_class(settings), "cart_tree")
  forget_labels(fit)
}

# Stores the training rows, and their scores unless those are given. `value` is
# each row's prediction before any exposure. A row of no weight takes no part in
# the model, so its response is not kept.
with_training <- function(
  fit,
  y,
  weights,
  leaf,
  value,
  exposure = fit$training$exposure,
  scores = NULL,
  counts = fit$training$counts,
  fold = fit$training$fold
) {
  rows <- list(response = y, weights = weights)
  rows$counts <- counts
  weights <- case_weights(rows)
  fitted <- product(value, exposure)
  used <- rows_in_use(y, weights, fit$response$name)
  if (!is.null(used)) {
    weightless <- (weights %||% 1) == 0
    leaf[is.na(y) & !weightless] <- NA
    fitted[is.na(leaf)] <- NA
    rows$response[!used] <- NA
  }
  rows <- c(rows, list(leaf = leaf, fitted = fitted))
  rows$exposure <- exposure
  rows$fold <- fold
  fit$training <- rows
  if (is.null(scores)) {
    rows$weights <- weights
    rows$counts <- NULL
    return(record_scores(fit, rows, used))
  }
  fit$scores <- scores
  fit
}

# The fit with the `scores` and any `totals` of some rows without counts.
record_scores <- function(fit, rows, used) UseMethod("record_scores")

#' @export
record_scores.cart_regressor <- function(fit, rows, used) {
  fit$scores <- headline_scores(rows$response, rows$fitted, rows$weights, used)
  if (!is.null(rows$exposure)) {
    amounts <- in_use(product(rows$response, rows$weights), used)
    fit$totals <- sum_by_node(amounts, in_use(rows$leaf, used), fit$tree)
  }
  fit
}

#' @export
record_scores.cart_classifier <- function(fit, rows, used) {
  fit$totals <- count_classes(
    in_use(rows$leaf, used),
    in_use(rows$response, used),
    in_use(rows$weights, used),
    c(length(fit$tree$n), length(fit$response$classes))
  )
  fit$scores <- scores_from_losses(fit)
  fit
}

# The training scores, as far as the nodes tell them without any rows.
scores_from_losses <- function(fit) UseMethod("scores_from_losses")

#' @export
scores_from_losses.cart_regressor <- function(fit) {
  if (!criterion_of(fit$settings)$squares) {
    return(list(rmse = NA_real_, rsq = NA_real_))
  }
  tree <- fit$tree
  loss <- sum(tree$loss[is_leaf(tree)])
  list(
    rmse = sqrt(loss / tree$weight[1L]),
    rsq = 1 - fit$path$rel_error[match(sum(is_leaf(tree)), fit$path$leaves)]
  )
}

#' @export
scores_from_losses.cart_classifier <- function(fit) {
  headline_class_scores(training_tally(fit))
}
