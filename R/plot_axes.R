# The axes of pictures.
#
# An axis is a list of `title`, `limits`, `at` (its ticks) and `labels`, and
# perhaps:
#   ticks      a function of other limits that returns `at` and `labels`
#   named      TRUE if its ticks are levels
#   optional   TRUE if these are better left out than shortened
#   log        TRUE if its scale is logarithmic
#   fixed      TRUE if the user's limits are already allowed for

number_axis <- function(title, values, ticks = number_ticks) {
  limits <- padded_range(values)
  c(list(title = title, limits = limits, ticks = ticks), ticks(limits))
}

number_ticks <- function(limits) {
  at <- pretty(limits)
  at <- at[at >= limits[1L] & at <= limits[2L]]
  list(at = at, labels = number_labels(at))
}

number_labels <- function(at) with_thousands(format_values(at, 6L), at)

percent_ticks <- function(limits) {
  at <- number_ticks(limits)$at
  list(at = at, labels = paste0(number_labels(100 * at), "%"))
}

level_axis <- function(title, labels) {
  list(
    title = title,
    limits = c(0.5, length(labels) + 0.5),
    at = seq_along(labels),
    labels = visible_labels(labels),
    named = TRUE
  )
}

# Levels on one line each, with a blank one in quotes, as in the rules.
visible_labels <- function(labels) sub("^( *)$", "\"\\1\"", one_line(labels))

padded_range <- function(values) {
  ends <- range(values, finite = TRUE)
  pad <- ends[2L] / 20 - ends[1L] / 20
  if (pad == 0) {
    pad <- if (ends[1L] == 0) 1 else abs(ends[1L]) / 10
  }
  ends <- ends + c(-1, 1) * max(pad, abs(ends) * 1e-13)
  if (!is.finite(diff(ends))) {
    abort("limit", "These values are too large for an axis. Rescale them.")
  }
  ends
}

with_limits <- function(axis, limits) {
  if (is.null(limits) || isTRUE(axis$fixed)) {
    return(axis)
  }
  axis$limits <- if (isTRUE(axis$named)) {
    round(limits) + c(-0.5, 0.5)
  } else if (isTRUE(axis$log)) {
    exp(padded_range(log(pmax(limits, 1))))
  } else {
    padded_range(limits)
  }
  if (!is.null(axis$ticks)) {
    axis[c("at", "labels")] <- axis$ticks(axis$limits)
  }
  c(axis, fixed = TRUE)
}

# How far along an axis some values lie, from 0 to 1.
axis_share <- function(axis, values) {
  scaled <- if (isTRUE(axis$log)) log else identity
  (scaled(values) - scaled(axis$limits[1L])) / diff(scaled(axis$limits))
}

predictor_axis <- function(predictor, values) {
  if (predictor$kind %in% labelled_kinds) {
    return(level_axis(predictor$name, predictor$levels))
  }
  moment_ticks <- function(limits) {
    ticks <- pretty(switch(
      predictor$kind,
      date = .Date(limits),
      time = .POSIXct(limits, predictor$unit)
    ))
    list(at = as.double(ticks), labels = attr(ticks, "labels"))
  }
  unit <- if (predictor$kind == "duration") predictor$unit else NA
  number_axis(
    with_unit(predictor$name, unit),
    values,
    if (predictor$kind %in% c("date", "time")) moment_ticks else number_ticks
  )
}

with_unit <- function(name, unit) {
  if (is.na(unit)) name else sprintf("%s (%s)", name, unit)
}

response_title <- function(fit) with_unit(fit$response$name, fit$response$unit)
