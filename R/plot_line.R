#' Draw a least-squares line
#'
#' Draws the points, the line, and each residual as a segment from one to the
#' other. `type = "residuals"` draws the residuals against the predictions,
#' beside their histogram, and `"observed"` the predictions against the observed
#' values. `ggplot2::autoplot()` returns each as a ggplot.
#'
#' @param x,object A line from [fit_line()].
#' @param type A string: `"line"`, `"residuals"` or `"observed"`.
#' @param palette A character vector: the colours of the points and of the line.
#' @inheritParams plot.cart_regressor
#' @return `plot()` returns `x`, invisibly, and `autoplot()` a ggplot.
#' @examples
#' plot(fit_line(c(1, 2, 2, 3), c(1, 2, 3, 6)))
#'
#' line <- fit_line(cars$speed, cars$dist)
#' plot(line, xlab = "Speed", ylab = "Distance")
#' plot(line, type = "residuals")
#' @export
plot.cartreg_line <- function(
  x,
  ...,
  main = NULL,
  xlab = NULL,
  ylab = NULL,
  type = "line",
  cex = NULL,
  palette = NULL,
  sub = NULL,
  xlim = NULL,
  ylim = NULL
) {
  check_dots(...)
  given <- given_options()
  draw_picture(view_picture(line_views(type), x, given, figure_room))
  invisible(x)
}

# nolint start: object_name_linter.
#' @rdname plot.cartreg_line
#' @exportS3Method ggplot2::autoplot
autoplot.cartreg_line <- function(object, ..., type = "line") {
  given <- passed_options(plot.cartreg_line, ...)
  as_ggplot(view_picture(line_views(type), object, given, ggplot_room))
}
# nolint end

line_views <- function(type) {
  views <- list(
    line = line_view,
    residuals = function(line, options) {
      name <- line_labels(line)[["y"]]
      note <- "Every point is on the line."
      residuals_picture(line_pairs(line), name, note, options)
    },
    observed = function(line, options) {
      observed_picture(line_pairs(line), line_labels(line)[["y"]], options)
    }
  )
  views[[check_choice(type, "type", names(views))]]
}

line_view <- function(line, options) {
  pairs <- line_pairs(line)
  labels <- line_labels(line)
  x <- line$x[pairs$row]
  across <- with_limits(number_axis(labels[["x"]], x), options$xlim)
  inks <- view_inks(options$palette)
  marks <- list(
    segment_lines(
      x,
      pairs$truth,
      x,
      pairs$estimate,
      colour = "line",
      width = dot_size(length(x))^2
    ),
    mark(
      "lines",
      x = across$limits,
      y = predict(line, across$limits),
      colour = inks[["model"]],
      width = 2.5
    ),
    row_dots(x, pairs$truth, colour = inks[["data"]])
  )
  new_picture(
    paste("Least-squares line:", line_text(line)),
    paste0(pairs$note, ". Grey segments are residuals."),
    marks,
    across,
    number_axis(labels[["y"]], c(pairs$truth, pairs$estimate))
  )
}

line_pairs <- function(line) {
  pairs <- scored_pairs(line$y, predict(line), NULL, drop = TRUE)
  c(pairs, note = score_note(pairs, "point"))
}
