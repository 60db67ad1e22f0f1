# Builds a fit.
#
# A fit is a list. Changing what an element means, or dropping one, needs a new
# migration in fit_stored.R and a new stored fixture.
#   format, call, settings
#   response     name, expr, needs (its columns) and unit; more for classes
#                (see data_classes.R)
#   exposure     NULL, or the same for it (see fit_exposure.R)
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
#                n, weight, value, loss, gain and penalty (shares of the root's
#                loss), linear (see tree_leaf_equation.R), shares (see tree_leaf_shares.R)
#                and, only if `monotone`
#                holds some node, held_from (the value that it would have had)
#   path         cp, leaves and rel_error, and perhaps cv_error and cv_se
#   limits       names of the settings that kept the tree from growing
#   shrink       the strength used
#   proven       whether an optimal search showed that no tree is better
#   timed_out    whether it was stopped by `time_limit`
#   device       NULL, or its name and its share of the splitting
#   dropped      counts of rows with a `missing` response and with `zero` weight
#   scores       training rmse and rsq, or accuracy and brier
#   validation   NULL, or folds, the same scores and, for numbers, intervals
#                (see fit_calibration.R); any baseline (fit_fold_list.R)
#   refitted, edited, tree$by_hand   see edit_record.R
#   training     NULL, or response, weights, leaf, fitted and any exposure or
#                class_weight for each row

#' Fit a tree to a design
#'
#' @param design List from `formula_design()` or `xy_design()`.
#' @param weights,folds The values of those arguments.
#' @param settings List from `check_settings()`.
#' @param threads Number of threads.
#' @param device Result of `choose_device()`.
#' @noRd
fit_design <- function(
  design,
  weights,
  folds,
  settings,
  threads,
  device = NULL
) {
  frame <- design$frame
  task <- task_of(settings)
  outcome <- task$learn(design, weights, settings)
  response <- outcome$response
  y <- outcome$y
  weights <- outcome$weights
  used <- rows_in_use(y, weights, response$name)
  exposure <- training_exposure(design, y, used, settings)
  rows <- list(response = y, weights = weights, exposure = exposure$values)
  rows$class_weight <- row_class_weights(y, response)
  rates <- rate_rows(rows)
  if (!is.null(exposure)) {
    used <- rows_in_use(rates$response, rates$weights, response$name)
  }
  criterion <- criterion_of(settings)
  criterion$check(y, used, response$name)

  terms <- design$terms
  values <- evaluate_terms(terms, seq_along(terms$label), frame)
  learned <- learn_predictors(values, terms$label, used)
  check_leak(design, learned, task$as_predictor(y, response))
  data <- core_data(
    learned$predictors,
    learned$columns,
    rates$response,
    rates$weights,
    settings$monotone,
    response$classes
  )
  if (length(folds) == 1L && !is_fold_list(folds)) {
    check_number(folds, "folds", 2, whole = TRUE)
  }
  fold <- if (cross_validates(settings)) {
    assign_folds(folds, frame$rows, used, strata = if (task$stratified) y)
  }
  criterion$check_folds(y, fold)
  grown <- with_progress("Fitting", stored = FALSE, function(progress) {
    with_device_errors(core_fit(
      data,
      settings,
      fold,
      getOption("cartreg.buckets", -1L),
      threads,
      progress,
      device$row %||% 0L
    ))
  })

  unobserved <- if (is.null(used)) 0L else sum(is.na(y))
  dropped <- c(
    missing = unobserved,
    zero = sum(!(used %||% TRUE)) - unobserved
  )
  design$response <- response
  design$exposure <- exposure$term
  fit <- new_fit(design, learned$predictors, grown, settings, dropped)
  if (!is.null(device)) {
    fit$device <- list(name = device$name, share = grown$device_share)
  }
  validated <- grown$validated
  fit <- with_training(fit, y, weights, grown$leaf, grown$value, rows$exposure)
  if (is.list(fold)) {
    fit$validation <- listed_validation(fit, validated$held_out, fold)
  } else if (!is.null(validated)) {
    fit$validation <- validation_of(
      fit,
      validated$held_out,
      max(fold),
      used,
      group = if (length(folds) > 1L) fold
    )
  }
  fit
}

#' A fit, without its call and anything that comes from its training rows
#'
#' @param design List of the fit's `response`, `terms` and any `exposure`.
#' @param predictors List from `learn_predictors()`.
#' @param grown List from `core_fit()`.
#' @param settings List from `check_settings()`.
#' @param dropped Named integer vector: the rows that do not count.
#' @noRd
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
  structure(fit, class = c(task_of(settings)$class, "cart_tree"))
}

#' Record how a fit treats its training rows
#'
#' @param fit A fit.
#' @param y,weights,leaf,value,exposure Vectors with an element for each row, or
#'   `NULL` for no weights or exposure. `value` is as from `route_columns()`.
#' @param scores List: all that the task would record, if it is already known.
#' @noRd
with_training <- function(
  fit,
  y,
  weights,
  leaf,
  value,
  exposure = fit$training$exposure,
  scores = NULL
) {
  fitted <- exposed(value, exposure)
  used <- rows_in_use(y, weights, fit$response$name)
  if (!is.null(used)) {
    leaf[is.na(y)] <- fitted[is.na(y)] <- NA
  }
  rows <- list(response = y, weights = weights, leaf = leaf, fitted = fitted)
  rows$exposure <- exposure
  rows$class_weight <- row_class_weights(y, fit$response)
  if (is.null(scores)) {
    fit <- task_of(fit$settings)$record(fit, rows, used)
  } else {
    fit$scores <- scores
  }
  fit$training <- rows
  fit
}

#' @param fit A fit with its training rows.
#' @param held_out Each row's prediction from its fold's tree: a double vector
#'   or, for classes, a matrix of shares.
#' @param folds Number of folds.
#' @param used Result of `rows_in_use()`.
#' @param group Integer vector: each row's fold, if the user labelled them.
#' @noRd
validation_of <- function(fit, held_out, folds, used, group = NULL) {
  validate <- task_of(fit$settings)$validate
  c(list(folds = folds), validate(fit, held_out, used, group))
}

validate_numbers <- function(fit, held_out, used, group) {
  rows <- fit$training
  scores <- criterion_of(fit$settings)$scores
  held_out <- exposed(held_out, rows$exposure)
  judged <- list(
    leaf = rows$leaf,
    response = per_noise(rows$response, rows$exposure),
    held_out = per_noise(held_out, rows$exposure),
    weights = rows$weights,
    group = group
  )
  judged <- lapply(judged, in_use, used)
  c(
    scores(rows$response, held_out, rows$weights, used),
    list(intervals = calibrate_intervals(fit$tree, judged))
  )
}
