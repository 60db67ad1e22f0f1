# The rows that a tree is edited, refitted or checked on.

# What stands for `weights` that a call does not mention.
unstated <- structure(list(), class = "cartreg_unstated")

#' The `weights` of a call, which may name a column of its data
#'
#' @inheritParams score_weights
#' @param fit A fit.
#' @param data A data frame, a lazy table or `NULL`.
#' @noRd
stated_weights <- function(fit, data, weights, call, caller) {
  if (!"weights" %in% names(call)) {
    return(unstated)
  }
  score_weights(fit, data, weights, call, caller)
}

#' No weights, with a warning if the fit had some
#'
#' @param fit A fit.
#' @param argument String: the name of the data's argument.
#' @noRd
no_weights <- function(fit, argument) {
  if (is_weighted(fit)) {
    warn(
      "unweighted",
      "The tree was fitted with weights, but `", argument, "` is given none. ",
      "Give them, as in `weights = column`, or write `weights = NULL`."
    )
  }
  NULL
}

#' Data, laid out as a fit's training rows
#'
#' Rows that reach the same leaves as the training rows, in the same order, take
#' from the fit any response, weights or exposure that they lack.
#'
#' @param fit A fit.
#' @param frame List from `as_frame()`.
#' @param leaf Integer vector: each row's leaf.
#' @param weights Result of `stated_weights()`.
#' @noRd
given_rows <- function(fit, frame, leaf, weights) {
  known <- function(part) {
    rows <- fit$training
    same <- !is.null(rows[[part]]) &&
      length(leaf) == length(rows$leaf) &&
      !any(leaf != rows$leaf, y != rows$response, na.rm = TRUE)
    if (same) rows[[part]]
  }
  y <- NULL
  if (!all((fit$response$needs %||% NA) %in% names(frame$columns))) {
    y <- known("response")
  }
  y <- y %||% new_response(fit, frame)
  if (identical(weights, unstated)) {
    weights <- known("weights") %||% no_weights(fit, frame$argument)
  }
  weights <- check_weights(weights, frame$rows, idle = is.na(y))
  rows <- list(response = y, weights = weights, leaf = leaf)
  if (!is.null(fit$exposure)) {
    lent <- if (!has_exposure(fit, frame)) known("exposure")
    rows$exposure <- lent %||% counted_exposure(fit, frame, rows)
  }
  rows
}

#' The exposure of some rows, which those that count must have
#'
#' @inheritParams given_rows
#' @param rows List of their `response` and `weights`.
#' @noRd
counted_exposure <- function(fit, frame, rows) {
  y <- rows$response
  if (!all_positive(rows$weights)) {
    y[rows$weights == 0] <- NA
  }
  exposure <- new_exposure(fit, frame, y)
  if (core_extent(exposure)$gaps) {
    refuse_exposure(
      is.na(exposure) & !is.na(y),
      fit$exposure$name,
      "missing",
      "Fill it in, or leave the row out."
    )
  }
  exposure
}

#' Rows as the loss sees them, which must suit it
#'
#' @param fit A fit.
#' @param rows List from `given_rows()`.
#' @param fitting Flag: is a tree to be fitted to them, and not just scored?
#' @return The list from `rate_rows()`, with those `used`.
#' @noRd
loss_rows <- function(fit, rows, fitting = TRUE) {
  name <- fit$response$name
  rows$class_weight <- row_class_weights(rows$response, fit$response)
  rates <- rate_rows(rows)
  rates$used <- rows_in_use(rates$response, rates$weights, name)
  criterion_of(fit$settings)$check(rows$response, rates$used, name, fitting)
  if (fitting && is_classifier(fit)) {
    refuse_new_classes(fit, largest_size(in_use(rows$response, rates$used)))
  }
  rates
}

#' @param fit A `cart_classifier`.
#' @param highest Number: the highest code among some rows' classes.
#' @noRd
refuse_new_classes <- function(fit, highest) {
  if (highest >= length(fit$response$classes)) {
    abort(
      "response",
      enumerate(fit$response$name), " has classes that the tree never saw, ",
      "and it has shares only for ", enumerate(fit$response$classes, "\""),
      ". Leave those rows out, or fit a new tree."
    )
  }
}

#' What the core needs to search these rows. An unseen level counts as missing.
#'
#' @param fit A fit.
#' @param columns List of all its encoded predictors.
#' @param rates List from `loss_rows()`.
#' @noRd
search_data <- function(fit, columns, rates) {
  for (j in which(fit$predictors$kind %in% labelled_kinds)) {
    columns[[j]][columns[[j]] == 0] <- NA
  }
  rows_data(fit, columns, rates)
}

#' @param fit A fit.
#' @param columns List of all its encoded predictors, or `NULL` for none.
#' @param rates List of the `response` and `weights` that the loss sees.
#' @noRd
rows_data <- function(fit, columns, rates) {
  core_data(
    lapply(fit$predictors, `[`, seq_along(columns)),
    as.list(columns),
    rates$response,
    rates$weights,
    if (length(columns) > 0L) fit$settings$monotone,
    fit$response$classes
  )
}

#' The fit's settings, for growing a part of it or a likeness of it
#'
#' The size is that of its `cp`, or of the one that cross-validation chose.
#'
#' @param fit A fit.
#' @noRd
growing_settings <- function(fit) {
  settings <- fit$settings
  # A little more, as a branch that was pruned at just this `cp` rounds anew.
  settings$cp <- min(chosen_cp(fit) * (1 + 1e-9), .Machine$double.xmax)
  settings$prune <- "none"
  settings$shrink <- fit$shrink
  settings
}

#' The penalty at which cross-validation scored a fit's size, or else its `cp`
#'
#' @param fit A fit.
#' @noRd
chosen_cp <- function(fit) {
  path <- fit$path
  if (is.null(path$cv_error) || !"prune" %in% fit$limits) {
    return(fit$settings$cp)
  }
  size <- match(sum(is_leaf(fit$tree)), path$leaves)
  sqrt(path$cp[size]) * sqrt(path$cp[max(size - 1L, 1L)])
}

default_threads <- function() check_threads(getOption("cartreg.threads", 2))

require_data <- function(absent, rows) {
  if (absent) {
    abort(
      "argument",
      "`data` is missing. A fit keeps no copy of its predictors, so give ",
      rows, "."
    )
  }
}
