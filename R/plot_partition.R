partition_picture <- function(fit, axes, y, note, options) {
  across <- axes[[1L]]
  up <- axes[[2L]]
  look <- node_look(fit, options, character())
  cells <- merge(leaf_spans(fit, across), leaf_spans(fit, up), by = "leaf")
  names(cells) <- c("leaf", "x", "x2", "y", "y2")
  count <- nrow(cells)
  constant <- !has_equations(fit$settings)
  shaded <- !is.null(look$scale)
  # The event's dots must show on its own colour.
  paler <- if (is.null(event_of(fit))) 0 else 0.45
  regions <- mark(
    "boxes",
    x = cells$x,
    y = cells$y,
    x2 = cells$x2,
    y2 = cells$y2,
    colour = if (count <= 1000L) "#404040" else NA,
    width = if (count <= 50L) 1.2 else 0.4,
    value = if (constant && shaded) fit$tree$value[cells$leaf],
    fill = if (shaded || !constant) NA else fade(look$fill(cells$leaf), paler)
  )
  dots <- if (shaded) shaded_dots else class_dots
  marks <- list(
    if (!constant) prediction_image(fit, axes, look$key),
    regions,
    dots(across$values, up$values, y),
    region_labels(labelled_cells(fit, cells, look), cut_lines(fit, axes))
  )
  title <- paste("Predicted and observed", response_title(fit))
  note <- c(note, if (constant) look$note)
  new_picture(title, note, marks, across, up, dots_key(look$key), look$scale)
}

shaded_dots <- function(x, y, response) {
  mark(
    "dots",
    x = x,
    y = y,
    shape = 21L,
    size = dot_size(length(y)),
    colour = if (length(y) <= 2000L) "#1A1A1A" else "transparent",
    width = 0.6,
    value = response
  )
}

class_dots <- function(x, y, response) {
  dots <- row_dots(x, y, series = response + 1, shape = class_shape(response))
  replace(dots, "alpha", sqrt(dots$alpha))
}

# Classes differ in shape too, for print and for colour-blind readers.
class_shape <- function(code) c(16L, 17L, 15L, 18L, 8L, 4L, 3L)[code %% 7 + 1]

dots_key <- function(key) {
  if (!is.null(key)) {
    replace(key, "shape", list(class_shape(seq_along(key$label) - 1L)))
  }
}

# With a `key`, a place has the colour of its class, and more of it the surer.
prediction_image <- function(fit, axes, key) {
  count <- if (is.null(key)) 250L else 80L
  share <- (seq_len(count) - 0.5) / count
  grid <- expand.grid(lapply(axes, function(axis) {
    axis$limits[1L] + share * diff(axis$limits)
  }))
  value <- predict_at(fit, axes, grid)
  if (is.null(key)) {
    return(mark("image", x = grid[[1L]], y = grid[[2L]], value = value))
  }
  shares <- row_shares(fit, list(value = value))
  class <- decide_classes(fit, shares)
  sure <- shares[cbind(seq_along(class), class)]
  fill <- fade(key$colour[class], 1 - 0.35 * sure^2)
  half <- vapply(axes, function(axis) diff(axis$limits) / count / 2, 0)
  mark(
    "boxes",
    x = grid[[1L]] - half[1L],
    y = grid[[2L]] - half[2L],
    x2 = grid[[1L]] + half[1L],
    y2 = grid[[2L]] + half[2L],
    fill = fill,
    colour = fill
  )
}

labelled_cells <- function(fit, cells, look) {
  if (nrow(cells) == 0L) {
    return(NULL)
  }
  area <- log(cells$x2 - cells$x) + log(cells$y2 - cells$y)
  cells <- cells[utils::head(order(-area), 300L), ]
  # An equation has no one prediction, so its region is named instead.
  constant <- !has_equations(fit$settings)
  named <- !constant || "id" %in% look$show
  lines <- Map(
    c,
    if (named) paste("node", cells$leaf) else list(NULL),
    if (constant) look$label(cells$leaf) else list(NULL),
    size_lines(fit, cells$leaf, look$show)
  )
  cells$text <- vapply(lines, paste, "", collapse = "\n", USE.NAMES = FALSE)
  cells
}
