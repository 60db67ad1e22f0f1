# Exposure. A fit with one is a tree of rates: the core is given the response
# over the exposure, weighted by the exposure, and nodes and `route_columns()`
# know only rates. `route_frame()` and a fit's training rows are on the scale of
# the response.
#
# `fit$exposure` is NULL, or says how to find it in data, as `fit$response`
# does.

#' Make an exposure that was given as a vector a column of a design
#'
#' @param design List from `formula_design()` or `xy_design()`.
#' @param exposure The value of that argument.
#' @noRd
with_exposure <- function(design, exposure) {
  if (is.null(exposure) || !is.null(design$exposure)) {
    return(design)
  }
  columns <- design$frame$columns
  name <- "exposure"
  if (!identical(columns[[name]], exposure)) {
    # New data must not be read from a column that holds something else.
    name <- utils::tail(make.unique(c(names(columns), name)), 1L)
    design$frame$columns[[name]] <- exposure
  }
  design$exposure <- list(name = name, expr = name, needs = name)
  design
}

#' The checked exposure of the training rows
#'
#' @param design List from `with_exposure()`.
#' @param y Double vector: the response.
#' @param used Result of `rows_in_use()`.
#' @param settings List: the fit's settings.
#' @return `NULL`, or a list of its `values` and the `term` for a fit to keep.
#' @noRd
training_exposure <- function(design, y, used, settings) {
  term <- design$exposure
  if (is.null(term)) {
    return(NULL)
  }
  check_takes_exposure(settings)
  values <- term_values(term, design$terms, design$frame)
  y[!(used %||% TRUE)] <- NA
  term$unit <- unit_of(values)
  values <- as_numbers(values, term$name)
  refuse_exposure(
    is.na(values) & !is.na(y),
    term$name,
    "missing",
    "Fill it in, or leave the row out."
  )
  check_exposed(values, term$name, y)
  if (!any(values > 0 & !is.na(y))) {
    abort("empty", "The exposure is 0 in every row that has a response.")
  }
  list(values = values, term = term)
}

check_takes_exposure <- function(settings) {
  check_conflicts(c(settings, has_exposure = TRUE))
}

#' Refuse an exposure that is negative, or gives a response no finite rate
#'
#' @param exposure Double vector.
#' @param name String: its name.
#' @param y Double vector: the response, or `NULL`.
#' @return `exposure`.
#' @noRd
check_exposed <- function(exposure, name, y = NULL) {
  # Nearly always, the extremes show that no row is at fault.
  least <- core_extent(exposure)$least
  if (least > 0 && is.finite(largest_size(y) / least)) {
    return(exposure)
  }
  refuse_exposure(exposure < 0, name, "negative", "Correct that value.")
  refuse_exposure(
    is.infinite(y / exposure),
    name,
    "0",
    "The response there is not, so its rate is infinite. Correct one of them."
  )
  exposure
}

#' @param bad Logical vector: the rows at fault.
#' @param name,fault,advice Strings.
#' @noRd
refuse_exposure <- function(bad, name, fault, advice) {
  if (any(bad, na.rm = TRUE)) {
    abort(
      "exposure",
      "The exposure ", enumerate(name), " is ", fault, in_row(which(bad)[1L]),
      ". ", advice
    )
  }
}

#' Rows as the loss sees them: rates, weighted by their exposure or their class
#'
#' @param rows List of `response` and perhaps `weights`, `exposure`,
#'   `class_weight` and `fitted`, as in a fit's training rows. Or `NULL`.
#' @return The list, unchanged if it has neither. A row of no exposure gets
#'   no weight.
#' @noRd
rate_rows <- function(rows) {
  if (!is.null(rows[["class_weight"]])) {
    rows$weights <- rows$class_weight * (rows$weights %||% 1)
    rows$class_weight <- NULL
  }
  exposure <- rows[["exposure"]]
  if (is.null(exposure)) {
    return(rows)
  }
  rows$weights <- exposed(exposure, rows$weights)
  if (!all_positive(exposure)) {
    idle <- is.na(exposure) | exposure == 0
    rows$weights[idle] <- 0
    exposure[idle] <- 1
  }
  for (part in intersect(c("response", "fitted"), names(rows))) {
    rows[[part]] <- rows[[part]] / exposure
  }
  if (largest_size(rows$weights) == Inf) {
    abort(
      "exposure",
      "The exposure times the weight is too large",
      in_row(which.max(rows$weights)), ". Give one of them in larger units."
    )
  }
  rows$exposure <- NULL
  rows
}

#' Rates as expected responses
#'
#' @param rate Double vector.
#' @param exposure Double vector, or `NULL`.
#' @noRd
exposed <- function(rate, exposure) {
  if (is.null(exposure)) rate else rate * exposure
}

#' Responses on the scale where their noise does not depend on the exposure
#'
#' @param x Double vector.
#' @param exposure Double vector, or `NULL`.
#' @noRd
per_noise <- function(x, exposure) {
  if (is.null(exposure)) x else x / sqrt(exposure)
}

#' Prediction intervals, which are calibrated on the scale of `per_noise()`
#'
#' @param fit A `cart_regressor`.
#' @param routed List from `route_frame()`.
#' @param level The argument of [predict()].
#' @noRd
routed_intervals <- function(fit, routed, level) {
  exposure <- routed$exposure
  value <- per_noise(routed$value, exposure)
  limits <- prediction_intervals(fit, routed$leaf, value, level)
  if (!is.null(exposure)) {
    limits <- limits * sqrt(exposure)
    limits[which(exposure == 0), ] <- 0
    limits[, "fit"] <- routed$value
  }
  limits
}

#' The exposure of new data, or `NULL` if the fit has none
#'
#' @param fit A fit.
#' @param frame List from `as_frame()`.
#' @param y Double vector: the rows' response, if they are to be scored.
#' @noRd
new_exposure <- function(fit, frame, y = NULL) {
  exposure <- fit$exposure
  if (is.null(exposure)) {
    return(NULL)
  }
  if (!has_exposure(fit, frame)) {
    absent <- setdiff(exposure$needs, names(frame$columns))
    abort(
      "absent",
      "`", frame$argument, "` lacks the exposure ",
      enumerate(if (length(absent) > 0L) absent else exposure$name),
      ". Add it, or get rates from `predict(type = \"rate\")`."
    )
  }
  values <- term_values(exposure, fit$terms, frame)
  values <- as_numbers(values, exposure$name, exposure$unit)
  check_exposed(values, exposure$name, y)
}

has_exposure <- function(fit, frame) {
  all((fit$exposure$needs %||% NA) %in% names(frame$columns))
}

#' What a node's value is a prediction of
#'
#' @param fit A fit.
#' @noRd
value_name <- function(fit) {
  paste(c(fit$response$name, fit$exposure$name), collapse = " per ")
}
