# A view is prepared once, as a picture, which plot_base.R and plot_ggplot.R
# both draw. A picture is a list of:
#   title, notes   its heading: the lines of the title, and those under it
#   own_title      TRUE if the user gave the title, and so its breaks
#   y              an axis (see plot_axes.R), or NULL for a bare canvas
#   panels         lists of `x` (an axis), `marks` and, if there are several,
#                  a `label`. They share `y`
#   key            NULL, or the `label`, `colour`, `dash` and `shape` of each
#                  series. A dash of 0 or a shape of NA is not drawn
#   scale          NULL, or the `limits` and `colours` of a scale of shades
#   one_row        TRUE to set the panels side by side, whatever the room
#   cex            the size of text and dots, relative to the usual
#
# A mark has a `kind`, which says what else it needs:
#   dots     x, y
#   lines    x, y, with NA where they break
#   area     x, y, the corners of a polygon
#   boxes    x, y, x2, y2
#   text     x, y, text
#   image    x, y, value, on a regular grid in which x changes first
#   rule     x or y: lines across the whole panel
#   slope    slope, intercept
#   fitted   `draw`, for what depends on the room: a function of a page and the
#            mark, with its x, y, x2 and y2 in points from the panel's top left
#            corner. It returns lines, areas, boxes and text, in such points
# Its `value`s fill it from the scale, or its `series` colours it from the key.

new_picture <- function(
  title,
  notes,
  marks,
  x = NULL,
  y = NULL,
  key = NULL,
  scale = NULL,
  panels = list(list(x = x, marks = marks)),
  one_row = FALSE
) {
  for (i in seq_along(panels)) {
    panels[[i]]$marks <- Filter(Negate(is.null), panels[[i]]$marks)
  }
  list(
    title = title,
    notes = notes,
    y = y,
    panels = panels,
    key = key,
    scale = scale,
    one_row = one_row,
    cex = 1
  )
}

# A mark, or `NULL` if it has no places. A `colour` or `fill` may name an ink of
# the page. `size` is relative to the page's text, and `width`, `dash` and
# `shape` are as `lwd`, `lty` and `pch` in `par()`.
mark <- function(kind, ...) {
  given <- list(kind = kind, ...)
  if (any(lengths(given[names(given) %in% c("x", "y")]) == 0L)) {
    return(NULL)
  }
  usual <- list(
    colour = if (kind %in% c("area", "boxes")) NA else "text",
    fill = NA,
    alpha = 1,
    width = 1,
    dash = 1L,
    shape = 16L,
    size = 1,
    font = 1L,
    adj = 0.5,
    angle = 0
  )
  utils::modifyList(usual, given)
}

new_key <- function(label, colour, dash = 0L, shape = NA) {
  list(
    label = visible_labels(label),
    colour = unname(colour),
    dash = rep_len(dash, length(label)),
    shape = rep_len(shape, length(label))
  )
}

# Which of a mark's styles its `value` or `series` sets, if either.
mapped_style <- function(mark) {
  if (!is.null(mark$value)) {
    "fill"
  } else if (!is.null(mark$series)) {
    filled <- mark$kind %in% c("area", "boxes") || identical(mark$shape, 21L)
    if (filled) "fill" else "colour"
  }
}

# Rows as dots, smaller and fainter the more there are.
row_dots <- function(x, y, ..., shape = 16L - (length(x) > 20000L)) {
  mark(
    "dots",
    x = x,
    y = y,
    shape = shape,
    size = dot_size(length(x)),
    alpha = min(0.9, max(0.15, 2 / length(x)^0.25)),
    ...
  )
}

dot_size <- function(count) min(1.6, max(0.3, 2.8 / count^0.17))

chosen_dot <- function(x, y, ...) {
  mark("dots", x = x, y = y, shape = 21L, size = 1.8, colour = "page", ...)
}

# Separate straight lines, as one mark.
segment_lines <- function(x, y, x2, y2, ...) {
  if (length(x) > 0L && length(y) > 0L) {
    count <- max(length(x), length(y))
    path <- function(from, to) c(rbind(rep_len(from, count), to, NA))
    mark("lines", x = path(x, x2), y = path(y, y2), ...)
  }
}

# What a picture is drawn on. Returns a list of `room`, the `size` of text, the
# `smallest` that can be read, and `inks`.
new_page <- function(room, size, fore, back, cex = 1) {
  lines <- min(room) / size
  # Text grows on a slide, and gives way a little in a small figure.
  size <- size * max(0.75, min(1, lines / 30), lines / 42)
  list(
    room = room,
    size = cex * size,
    smallest = cex * max(5, 0.38 * size, 7 * pixel_size()),
    inks = page_inks(fore, back)
  )
}

# The size of the device's pixels in points, or 0 if it has none.
pixel_size <- function() {
  # Asking `par()` would open a device where there is none.
  if (grepl("null|pdf|ps$|postscript|svg", names(grDevices::dev.cur()), TRUE)) {
    return(0)
  }
  72 * graphics::par("cin")[1L] / graphics::par("cra")[1L]
}
