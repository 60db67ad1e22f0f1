# The frame of a view with axes. It leaves the user's margins and its own
# coordinates in place, so that what the user adds afterwards lands rightly.
#
# An axis is a list of `title`, `limits`, `at` (its ticks) and `labels`, and
# perhaps `named`, if its ticks are levels, and `optional`, if these are better
# left out than shortened.

#' @param title String.
#' @param values Double vector: what the axis must cover, if finite.
#' @noRd
number_axis <- function(title, values) {
  limits <- padded_range(values)
  at <- pretty(limits)
  at <- at[at >= limits[1L] & at <= limits[2L]]
  labels <- with_thousands(format_values(at, 6L), at)
  list(title = title, limits = limits, at = at, labels = labels)
}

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

#' @param predictor List: one predictor.
#' @param values Double vector: its encoded values.
#' @noRd
predictor_axis <- function(predictor, values) {
  if (predictor$kind %in% labelled_kinds) {
    at <- seq_along(predictor$levels)
    return(list(
      title = predictor$name,
      limits = c(0.5, length(at) + 0.5),
      at = at,
      labels = one_line(predictor$levels),
      named = TRUE
    ))
  }
  unit <- if (predictor$kind == "duration") predictor$unit else NA
  axis <- number_axis(with_unit(predictor$name, unit), values)
  if (predictor$kind %in% c("date", "time")) {
    ticks <- pretty(switch(
      predictor$kind,
      date = .Date(axis$limits),
      time = .POSIXct(axis$limits, predictor$unit)
    ))
    axis$at <- as.double(ticks)
    axis$labels <- attr(ticks, "labels")
  }
  axis
}

with_unit <- function(name, unit) {
  if (is.na(unit)) name else sprintf("%s (%s)", name, unit)
}

response_title <- function(fit) with_unit(fit$response$name, fit$response$unit)

#' Start a figure with two axes, a grid and a heading
#'
#' @param x,y Axes.
#' @param title,note Strings: the heading.
#' @param titles List from `check_titles()`, which replace the defaults.
#' @param log String, as for [plot.window()].
#' @noRd
plot_axes <- function(x, y, title, note, titles, log = "") {
  x$title <- titles$xlab %||% x$title
  y$title <- titles$ylab %||% y$title
  graphics::plot.new()
  graphics::plot.window(x$limits, y$limits, log, xaxs = "i", yaxs = "i")
  graphics::abline(v = x$at, h = y$at, col = page_ink("grid"), lty = 1L)
  redrawn(draw_axis, x, 1L)
  redrawn(draw_axis, y, 2L)
  redrawn(draw_heading, titles$main %||% title, note)
}

#' Draw a view with margins widened for levels that do not fit along their axis
#'
#' @param axes List of one or two axes: the bottom one, then the left.
#' @param draw An expression that draws one figure.
#' @noRd
with_room_for_levels <- function(axes, draw) {
  graphics::plot.new()
  old <- mar <- graphics::par("mar")
  for (side in seq_along(axes)) {
    labels <- drawable(axes[[side]]$labels)
    along <- 72 * graphics::par("pin")[side] / length(labels)
    size <- min(0.9 * zoom() * font_size(), along / 1.1)
    widest <- max(0, text_width(labels, max(size, 0.6 * font_size())))
    if (isTRUE(axes[[side]]$named) && widest > 1.1 * along) {
      most <- 0.35 * 72 * graphics::par("fin")[3L - side] / margin_line()
      mar[side] <- max(mar[side], min(1.05 * widest / margin_line() + 2, most))
    }
  }
  graphics::par(new = TRUE)
  if (!identical(mar, old)) {
    plain <- graphics::par("plt")
    graphics::par(mar = mar)
    # The old margins come back with coordinates that still match the picture.
    on.exit({
      x <- graphics::grconvertX(plain[1:2], "nfc")
      y <- graphics::grconvertY(plain[3:4], "nfc")
      graphics::par(mar = old)
      graphics::par(usr = c(x, y))
    })
  }
  draw
}

#' Draw an axis, with its labels level if there is room
#'
#' @param axis An axis.
#' @param side Integer: 1 for the bottom, 2 for the left.
#' @noRd
draw_axis <- function(axis, side) {
  labels <- drawable(axis$labels)
  size <- 0.9 * zoom() * font_size()
  line <- margin_line()
  title_line <- max(1, graphics::par("mar")[side] - 1.2)
  out <- (title_line - 0.7) * line
  along <- 72 * graphics::par("pin")[side] / length(labels)
  widest <- max(0, text_width(labels, size))
  across <- side == 2L && widest <= out
  if (isTRUE(axis$named)) {
    across <- across || (widest > 0.9 * along && along < 1.2 * out)
    room <- if (across) out else 0.9 * along
    size <- fitting_size(labels, room, size, 1L, 0.5)
    size <- max(min(size, if (across) along / 1.1), 0.6 * font_size())
    short <- shorten_to(labels, room, size)
    cramped <- any(short != labels) || size > along
    labels <- if (cramped && isTRUE(axis$optional)) {
      character(length(labels))
    } else {
      short
    }
  }
  graphics::axis(
    side,
    axis$at,
    labels,
    las = if (across) 2L else 0L,
    cex.axis = size / font_size(),
    col.axis = page_ink("note"),
    col.ticks = page_ink("line"),
    lwd = 0,
    lwd.ticks = 1,
    tcl = -0.25,
    mgp = c(3, 0.5, 0),
    gap.axis = if (isTRUE(axis$named)) 0 else NA
  )
  graphics::box(bty = "l", col = page_ink("line"))
  taken <- if (across) max(text_width(labels, size)) / line else zoom()
  title_line <- min(title_line, taken + 1.2)
  margin_text(axis$title, side, title_line, 1, 0.5, page_ink("text"))
}

#' Draw rows as dots, smaller and fainter the more there are
#'
#' @param x,y Double vectors.
#' @noRd
draw_points <- function(x, y) {
  blends <- grDevices::dev.capabilities("semiTransparency")$semiTransparency
  alpha <- if (isFALSE(blends)) 1 else min(0.9, max(0.15, 2 / length(x)^0.25))
  graphics::points(
    x,
    y,
    pch = if (length(x) > 20000L) 15L else 16L,
    cex = point_size(length(x)),
    col = grDevices::adjustcolor(inks[["data"]], alpha)
  )
}

point_size <- function(count) zoom() * min(1.6, max(0.3, 2.8 / count^0.17))
