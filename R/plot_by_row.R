# What the views with a row for each predictor or leaf share. Rows run from the
# top down, so the first of n stands at n.

#' How many rows a figure can hold
#'
#' @param options List: see plot_options.R.
#' @param taken Number of lines of text that all else takes.
#' @noRd
most_rows <- function(options, taken = 8) {
  max(1, (options$room()[2L] - taken) %/% 1.1)
}

#' An axis of names, on which a few rows do not grow too wide
#'
#' @param names Character vector.
#' @noRd
rows_axis <- function(names) {
  axis <- level_axis("", rev(names))
  spare <- 0.1 + 0.2 * max(0, 4 - length(names))
  replace(axis, "limits", list(axis$limits + c(-spare, spare)))
}

#' An axis of shares that starts at zero
#'
#' @param most Number: the largest that it must hold.
#' @noRd
share_axis <- function(most) {
  ticks <- function(limits) percent_ticks(pmin(limits, 1))
  axis <- number_axis("", c(0, if (most > 0) most else 1), ticks)
  replace(axis, "limits", list(c(0, axis$limits[2L])))
}

#' @param lengths Double vector: a bar for each row.
#' @param band Double vector: where each starts and ends, about its row's place.
#' @param ... Styles, as for `mark()`.
#' @noRd
row_bars <- function(lengths, band = c(-0.35, 0.35), ...) {
  at <- rev(seq_along(lengths))
  mark("boxes", x = 0, y = at + band[1L], x2 = lengths, y2 = at + band[2L], ...)
}

#' A dot and an interval for each row, as a list of marks
#'
#' @param value,lower,upper Double vectors. An end may be infinite or `NA`.
#' @param axis The axis that they lie along.
#' @param series Integer: their series in the key.
#' @noRd
row_intervals <- function(value, lower, upper, axis, series) {
  at <- rev(seq_along(value))
  within <- function(x) pmin(pmax(x, axis$limits[1L]), axis$limits[2L])
  list(
    segment_lines(
      within(lower),
      at,
      within(upper),
      at,
      series = series,
      width = 2
    ),
    mark("dots", x = value, y = at, series = series, size = 1.2)
  )
}
