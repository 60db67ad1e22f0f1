# Finds and checks an exposure. A fit with one is a tree of rates, and
# `weigh_rows()` turns rows into those.
#
# `fit$exposure` is NULL, or says how to find it in data, as `fit$response`
# does.

# Makes an exposure that was given as a vector a column of the design.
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

# NULL, or a list of the checked `values` and the `term` for a fit to keep.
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

# Refuses an exposure that is negative, or gives a response no finite rate.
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

refuse_exposure <- function(bad, name, fault, advice) {
  if (any(bad, na.rm = TRUE)) {
    abort(
      "exposure",
      "The exposure ", enumerate(name), " is ", fault, in_row(which(bad)[1L]),
      ". ", advice
    )
  }
}

new_exposure <- function(fit, frame, y = NULL) {
  exposure <- fit$exposure
  if (is.null(exposure)) {
    return(NULL)
  }
  if (!has_term(frame, exposure)) {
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

# What a node's value is a prediction of.
value_name <- function(fit) {
  paste(c(fit$response$name, fit$exposure$name), collapse = " per ")
}
