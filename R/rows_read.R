# The one reader of rows, for every verb that scores, reports or refits.
#
# Rows in memory are a list of vectors, of which all but the first may be NULL:
#   leaf       the leaf that each row reaches
#   value      what its equation predicts: see row_values()
#   columns    its encoded predictors, a list with NULL for those not read
#   response, weights, counts, exposure   as observed. A class is a code from 0
#   y, w       the response and weight as the loss sees them: see weigh_rows()
#   fold       its group in a guided fit: see guided_groups()
#   used       whether it counts, or NULL if all rows do
# and of these:
#   labels     the classes by code: those of training, and then any others
#   unknown    whether some row that counts lacks its exposure
#   unobserved TRUE if the response was not read. It is then 0 in every row
#   sources    the terms that gave the weights and counts: see rows_weights.R
#   frame      the table that they came from
#
# `use` says what the rows must satisfy. Each asks more than the one before:
#   count      nothing. The response and the exposure are not read
#   metric     they have a response
#   loss       the criterion allows that response
#   report     those that count have their exposure
#   fit        they have weights if the fit had, and only classes that it knows
# own_rows() asks for "own", which is "report" for the training rows.
# "monitor" is "report" for a table that has the response, and else "count".
# Asked for outright, "count" is `idle`: it skips rows that lack their weight,
# as those without a response may.

# `data` is NULL for the training rows, a table in memory, or a lazy table.
# `weights` is a quosure, or NULL if the user gave none. `truth` is passed by
# the verbs that have such an argument.
read_rows <- function(
  fit,
  data = NULL,
  weights = NULL,
  use = "metric",
  argument = "newdata",
  truth
) {
  request <- list(
    weights = weights,
    use = use,
    idle = use == "count",
    argument = argument,
    offers_truth = !missing(truth),
    truth = if (!missing(truth)) truth
  )
  if (is_lazy(data)) {
    return(read_lazy_rows(fit, data, request))
  }
  check_aligned_series(list(newdata = data, truth = request$truth))
  frame <- if (!is.null(data)) new_frame(fit, data, argument)
  request$use <- settle_use(use, fit, frame)
  read <- if (is.null(data)) stored_rows else frame_rows
  checked_rows(fit, read(fit, frame, request), request$use)
}

settle_use <- function(use, fit, frame) {
  if (use != "monitor") {
    return(use)
  }
  observed <- is.null(frame) || !is.null(response_term(fit, frame))
  if (observed) "report" else "count"
}

# For a second reading of a table, whose warnings the first has given.
reread_rows <- function(...) {
  suppressWarnings(read_rows(...), classes = "cartreg_warning")
}

stored_rows <- function(fit, frame, request) {
  rows <- training_rows(fit)
  rows$value <- training_values(fit, rows)
  rows$labels <- fit$response$classes
  if (!is.null(request$truth)) {
    rows <- with_response(fit, rows, request$truth, "truth")
    # A row that training left out has no leaf.
    rows$response[is.na(rows$leaf)] <- NA
  }
  given <- given_sources(fit, NULL, request$weights)
  if (request$use != "report") {
    given <- Filter(Negate(is.null), given)
  }
  rows[names(given)] <- source_values(given, NULL, rows$response)
  rows
}

frame_rows <- function(fit, frame, request) {
  columns <- encode_frame(fit, frame, quiet = request$use == "own")
  equations <- has_equations(fit$settings)
  routed <- route_columns(fit, columns, frame$rows, values = equations)
  rows <- list(leaf = routed$leaf, columns = columns, frame = frame)
  rows$value <- if (equations) routed$value
  frame_outcomes(fit, frame, rows, request)
}

frame_outcomes <- function(fit, frame, rows, request) {
  use <- request$use
  rows <- frame_response(fit, frame, rows, request)
  sources <- row_sources(fit, frame, request$weights)
  known <- if (isTRUE(request$idle)) rows$response * NA else rows$response
  rows[names(sources)] <- source_values(sources, frame, known)
  rows$sources <- sources
  # What was given to the fit as a vector is in no column of its own rows.
  lend <- function(part) {
    stored <- fit$training[[part]]
    if (!is.null(stored) && in_training_order(fit, rows$leaf, rows$response)) {
      stored
    }
  }
  # A score never borrows them, or it would depend on the order of the rows.
  unnamed <- switch(
    use,
    own = names(no_sources),
    fit = setdiff(names(no_sources), names(fit$sources)),
    report = setdiff("weights", names(fit$sources))
  )
  for (part in setdiff(unnamed, names(sources))) {
    rows[[part]] <- lend(part)
  }
  rows$fold <- lend("fold")
  if (!"weights" %in% names(sources) && is.null(rows[["weights"]])) {
    check_unweighted(fit, request)
  }
  if (!is.null(fit$exposure) && use != "count") {
    lacks <- use %in% exposed_uses && !has_term(frame, fit$exposure)
    rows$exposure <- (if (lacks) lend("exposure")) %||% new_exposure(fit, frame)
  }
  rows
}

exposed_uses <- c("report", "own", "fit")

frame_response <- function(fit, frame, rows, request) {
  if (request$use == "count") {
    rows$labels <- fit$response$classes
    return(c(rows, list(response = double(frame$rows), unobserved = TRUE)))
  }
  if (!is.null(request$truth)) {
    return(with_response(fit, rows, request$truth, "truth"))
  }
  if (request$use == "own" && is.null(response_term(fit, frame))) {
    return(with_stored_response(fit, rows))
  }
  term <- required_response(fit, frame, request)
  with_response(fit, rows, term_values(term, fit$terms, frame), term$name)
}

required_response <- function(fit, frame, request) {
  term <- response_term(fit, frame)
  if (is.null(term)) {
    needs <- fit$response$needs
    check_tables(frame, list(fit$response$expr), needs)
    unclear <- is.null(needs) || has_term(frame, fit$response)
    if (unclear && !request$offers_truth) {
      abort_no_response(fit, frame)
    }
    require_truth(frame, if (unclear) NA else needs, request$offers_truth)
  }
  check_columns(frame, term$needs)
  term
}

with_response <- function(fit, rows, values, name) {
  found <- code_response(fit, values, name)
  if (length(found$response) != length(rows$leaf)) {
    abort_lengths(length(found$response), length(rows$leaf))
  }
  replace(rows, names(found), found)
}

# A list of the `response` as the core reads it, and any `labels`.
code_response <- function(fit, values, name) UseMethod("code_response")

#' @export
code_response.cart_regressor <- function(fit, values, name) {
  list(response = as_numbers(values, name, fit$response$unit))
}

#' @export
code_response.cart_classifier <- function(fit, values, name) {
  classes <- known_classes(values, fit$response, name)
  labels <- union(fit$response$classes, levels(classes))
  list(
    response = (match(levels(classes), labels) - 1)[classes],
    labels = labels
  )
}

checked_rows <- function(fit, rows, use) {
  exposure <- rows$exposure
  if (!is.null(exposure)) {
    rows$unknown <- use != "metric" && lacks_exposure(fit, rows, use)
    # Rates are of use only if there is a loss to work out.
    rows$exposure <- if (!rows$unknown && use != "metric") exposure
  }
  rows <- weigh_rows(rows, fit$response)
  rows$exposure <- exposure
  if (!use %in% c("count", "metric")) {
    check <- criterion_of(fit$settings)$check
    check(rows$y, rows$used, fit$response$name, use == "fit")
  }
  rows
}

# Checks the exposure of the rows that count, and says if some of it is missing.
lacks_exposure <- function(fit, rows, use) {
  y <- rows$response
  used <- rows_in_use(y, case_weights(rows), fit$response$name)
  if (!is.null(used)) {
    y[!used] <- NA
  }
  name <- fit$exposure$name
  check_exposed(rows$exposure, name, y)
  lacking <- if (anyNA(rows$exposure)) is.na(rows$exposure) & !is.na(y)
  if (use %in% exposed_uses) {
    refuse_exposure(
      lacking,
      name,
      "missing",
      "Fill it in, or leave the row out."
    )
  }
  any(lacking)
}

# Adds `y`, `w` and `used`: the one place where weights, counts, class weights
# and exposure are applied. A row without exposure has no weight.
weigh_rows <- function(rows, response) {
  y <- rows$response
  w <- case_weights(rows)
  if (!is.null(response$class_weights)) {
    by_class <- response$class_weights[y + 1]
    w <- product(w, replace(by_class, is.na(by_class), 1))
  }
  exposure <- rows$exposure
  if (!is.null(exposure)) {
    w <- product(w, exposure)
    if (!all_positive(exposure)) {
      unused <- is.na(exposure) | exposure == 0
      w[unused] <- 0
      exposure[unused] <- 1
    }
    y <- y / exposure
    if (largest_size(w) == Inf) {
      abort(
        "exposure",
        "The exposure times the weight is too large", in_row(which.max(w)),
        ". Give one of them in larger units."
      )
    }
  }
  rows[c("y", "w", "used")] <- list(y, w, rows_in_use(y, w, response$name))
  class(rows) <- "cartreg_rows"
  rows
}

# What a row weighs in a metric, where classes and exposure play no part.
case_weights <- function(rows) product(rows$weights, rows$counts)

product <- function(x, y) {
  if (is.null(x)) {
    y
  } else if (is.null(y)) {
    x
  } else {
    x * y
  }
}

# The predictions on the scale of the response.
row_predictions <- function(fit, rows) {
  rows$fitted %||%
    product(rows$value %||% fit$tree$value[rows$leaf], rows$exposure)
}

# Encodes the predictors that the tree does not use as well, for a search. The
# fit may have forgotten their levels, so `rows$fit` is the one to go on with.
with_all_columns <- function(rows, fit) {
  fit <- recall_labels(fit, rows$frame, rows$used)
  rest <- setdiff(seq_along(fit$predictors$name), used_predictors(fit))
  rows$columns[rest] <- encode_frame(fit, rows$frame, rest, quiet = TRUE)[rest]
  rows$fit <- fit
  rows
}
