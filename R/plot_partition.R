#' Predictions over the plane of two predictors
#'
#' @inheritParams steps_picture
#' @param axes List of two axes.
#' @noRd
partition_picture <- function(fit, axes, y, note, options) {
  across <- axes[[1L]]
  up <- axes[[2L]]
  look <- node_look(fit, options, character())
  cells <- merge(leaf_spans(fit, across), leaf_spans(fit, up), by = "leaf")
  names(cells) <- c("leaf", "x", "x2", "y", "y2")
  count <- nrow(cells)
  flat <- leaf_model(fit$settings)$flat
  regions <- mark(
    "boxes",
    x = cells$x,
    y = cells$y,
    x2 = cells$x2,
    y2 = cells$y2,
    colour = if (count <= 1000L) "#404040" else NA,
    width = if (count <= 50L) 1.2 else 0.4,
    value = if (flat) fit$tree$value[cells$leaf]
  )
  dots <- mark(
    "dots",
    x = across$values,
    y = up$values,
    shape = 21L,
    size = dot_size(length(y)),
    colour = if (length(y) <= 2000L) "#1A1A1A" else "transparent",
    width = 0.6,
    value = y
  )
  marks <- list(
    if (!flat) prediction_image(fit, axes),
    regions,
    dots,
    region_labels(labelled_cells(fit, cells, look), cut_lines(fit, axes))
  )
  title <- paste("Predicted and observed", response_title(fit))
  new_picture(title, note, marks, across, up, scale = look$scale)
}

#' @inheritParams partition_picture
#' @noRd
prediction_image <- function(fit, axes) {
  share <- (seq_len(250L) - 0.5) / 250
  grid <- expand.grid(lapply(axes, function(axis) {
    axis$limits[1L] + share * diff(axis$limits)
  }))
  value <- predict_at(fit, axes, grid)
  mark("image", x = grid[[1L]], y = grid[[2L]], value = value)
}

#' The largest cells, with the `text` of their labels
#'
#' @param fit A fit.
#' @param cells Data frame of `leaf`, `x`, `x2`, `y` and `y2`.
#' @param look List from `node_look()`.
#' @noRd
labelled_cells <- function(fit, cells, look) {
  if (nrow(cells) == 0L) {
    return(NULL)
  }
  area <- log(cells$x2 - cells$x) + log(cells$y2 - cells$y)
  cells <- cells[utils::head(order(-area), 300L), ]
  # An equation has no one prediction, so its region is named instead.
  flat <- leaf_model(fit$settings)$flat
  lines <- Map(
    c,
    if (!flat || "id" %in% look$show) paste("node", cells$leaf) else list(NULL),
    if (flat) look$text(cells$leaf) else list(NULL),
    size_lines(fit, cells$leaf, look$show)
  )
  cells$text <- vapply(lines, paste, "", collapse = "\n", USE.NAMES = FALSE)
  cells
}
