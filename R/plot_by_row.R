# What the views with a row for each predictor or leaf share. Rows run from the
# top down, so the first of n stands at n.

most_rows <- function(options, taken = 8) {
  max(1, (options$room()[2L] - taken) %/% 1.1)
}

# An axis of names, on which a few rows do not grow too wide.
rows_axis <- function(names) {
  axis <- level_axis("", rev(names))
  spare <- 0.1 + 0.2 * max(0, 4 - length(names))
  replace(axis, "limits", list(axis$limits + c(-spare, spare)))
}

share_ticks <- function(limits) percent_ticks(pmin(pmax(limits, 0), 1))

share_axis <- function(most) {
  ticks <- function(limits) percent_ticks(pmin(limits, 1))
  axis <- number_axis("", c(0, if (most > 0) most else 1), ticks)
  replace(axis, "limits", list(c(0, axis$limits[2L])))
}

row_bars <- function(lengths, band = c(-0.35, 0.35), ...) {
  at <- rev(seq_along(lengths))
  mark("boxes", x = 0, y = at + band[1L], x2 = lengths, y2 = at + band[2L], ...)
}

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
