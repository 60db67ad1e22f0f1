# Predictions along one predictor, over the rows' responses `y`.
steps_picture <- function(fit, axes, y, note, options) {
  UseMethod("steps_picture")
}

#' @export
steps_picture.cart_regressor <- function(fit, axes, y, note, options) {
  axis <- axes[[1L]]
  spans <- leaf_spans(fit, axis)
  spans <- spans[order(spans$from), ]
  if (!has_equations(fit$settings) || isTRUE(axis$named)) {
    x <- rbind(spans$from, spans$to)
    value <- rep(predict_at(fit, axes, list(colMeans(x))), each = 2L)
  } else {
    # An equation bends where it meets its limits.
    share <- seq(1e-4, 1, length.out = 60L)
    x <- outer(1 - share, spans$from) + outer(share, spans$to)
    value <- predict_at(fit, axes, list(c(x)))
  }
  up <- number_axis(response_title(fit), c(y, value))
  up <- with_limits(up, options$ylim)
  inks <- view_inks(options$palette)
  cuts <- if (nrow(spans) <= 16L) cut_lines(fit, axes, up$limits)
  marks <- list(
    mark("rule", x = cuts$x, colour = "line", dash = 3L),
    row_dots(axis$values, y, colour = inks[["data"]]),
    if (!isTRUE(axis$named)) {
      mark("lines", x = c(x), y = value, colour = inks[["model"]])
    },
    mark(
      "lines",
      x = c(rbind(x, NA)),
      y = c(rbind(matrix(value, nrow(x)), NA)),
      colour = inks[["model"]],
      width = if (nrow(spans) > 50L) 1.5 else 3.5
    ),
    region_labels(NULL, cuts)
  )
  title <- paste("Predicted", fit$response$name, "by", axis$title)
  new_picture(title, note, marks, axis, up)
}

# Class shares along one predictor, stacked, with each row in its class's band.
#' @export
steps_picture.cart_classifier <- function(fit, axes, y, note, options) {
  axis <- axes[[1L]]
  spans <- leaf_spans(fit, axis)
  spans <- spans[order(spans$from), ]
  look <- node_look(fit, options, NULL)
  if (is_guided(fit$settings)) {
    count <- if (isTRUE(axis$named)) diff(axis$limits) else 300L
    edges <- seq(axis$limits[1L], axis$limits[2L], length.out = count + 1L)
    spans <- data.frame(from = edges[-count - 1L], to = edges[-1L])
    spans$value <- predict_at(fit, axes, list(rowMeans(spans)))
  }
  shares <- row_shares(fit, spans)
  top <- stacked(shares)
  span <- findInterval(axis$values, spans$from, left.open = TRUE)
  own <- cbind(pmax(span, 1L), y + 1)
  height <- top[own] - shares[own] * (0.5 + 0.9 * scatter(length(y), 2L))
  up <- number_axis("Predicted share", 0:1, percent_ticks)
  up <- with_limits(up, options$ylim)
  marks <- list(
    mark(
      "boxes",
      x = spans$from[row(top)],
      y = c(top - shares),
      x2 = spans$to[row(top)],
      y2 = c(top),
      series = c(col(top)),
      alpha = 0.28,
      colour = if (nrow(spans) <= 50L) "page" else NA
    ),
    class_dots(axis$values, height, y),
    if (nrow(spans) <= 16L) region_labels(NULL, cut_lines(fit, axes, up$limits))
  )
  title <- paste("Predicted", fit$response$name, "by", axis$title)
  note <- paste(note, "Each lies in its class's band.")
  new_picture(title, note, marks, axis, up, dots_key(look$key))
}
