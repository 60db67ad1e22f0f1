residuals_view <- function(fit, options) {
  exact <- if (is.null(options$data)) {
    "Every training row is fitted exactly. Pass new rows as `data`, or prune."
  } else {
    "Every row is predicted exactly. Pass rows that the tree has not seen."
  }
  residuals_picture(
    view_rows(fit, options),
    response_title(fit),
    exact,
    options
  )
}

residuals_picture <- function(rows, name, exact_note, options) {
  residuals <- rows$truth - rows$estimate
  rounding <- 8 * .Machine$double.eps * abs(rows$truth)
  exact <- all(is.finite(residuals) & abs(residuals) <= rounding)
  if (exact) {
    residuals[] <- 0
    rows$note <- exact_note
  }
  cases <- rows[["counts"]] %||% rep(1, length(residuals))
  bins <- min(50, max(6, 4 * sum(cases)^(1 / 3)))
  breaks <- pretty(padded_range(c(0, residuals)), bins)
  # One bar is centred on zero, so that exact predictions lean to neither side.
  half <- (breaks[2L] - breaks[1L]) / 2
  breaks <- c(breaks[1L] - half, breaks + half)
  bin <- findInterval(residuals, breaks)
  binned <- bin %in% seq_along(breaks[-1L])
  counts <- rowsum(cases[binned], bin[binned])
  filled <- as.integer(rownames(counts))
  x <- number_axis(paste("Predicted", name), rows$estimate)
  x <- with_limits(x, options$xlim)
  y <- number_axis(
    "Observed - predicted",
    if (exact) breaks else c(0, breaks[c(filled, filled + 1L)])
  )
  # The histogram lies on its side, in a strip without ticks to the right.
  edge <- x$limits[2L]
  strip <- diff(x$limits / 4)
  x$limits[2L] <- edge + strip
  x$ticks <- NULL
  seen <- rows$estimate <= edge
  inks <- view_inks(options$palette)
  marks <- list(
    mark(
      "boxes",
      x = edge,
      y = breaks[filled],
      x2 = edge + 0.95 * strip * c(counts / max(counts, 0)),
      y2 = breaks[filled + 1L],
      fill = inks[["data"]],
      alpha = 0.4,
      colour = inks[["data"]],
      width = 0.5
    ),
    mark("rule", x = edge, colour = "line"),
    mark("rule", y = 0, colour = inks[["model"]], width = 2),
    row_dots(rows$estimate[seen], residuals[seen], colour = inks[["data"]])
  )
  new_picture("Residuals and their distribution", rows$note, marks, x, y)
}
