#' Predictions along one predictor
#'
#' @param fit A fit.
#' @param axes List of one axis: see plot_fit.R.
#' @param y Double vector: the rows' responses.
#' @param note String: the line under the title.
#' @param options List: see plot_options.R.
#' @noRd
steps_picture <- function(fit, axes, y, note, options) {
  axis <- axes[[1L]]
  spans <- leaf_spans(fit, axis)
  spans <- spans[order(spans$from), ]
  if (leaf_model(fit$settings)$flat || isTRUE(axis$named)) {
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
