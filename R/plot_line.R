#' Draw a least-squares line
#'
#' Draws the points, the line, and each residual as a segment from one to the
#' other.
#'
#' @param x A line from [fit_line()].
#' @param ... Must be empty.
#' @param main,xlab,ylab Strings that replace the title and the axes' labels.
#' @return `x`, invisibly.
#' @examples
#' plot(fit_line(c(1, 2, 2, 3), c(1, 2, 3, 6)))
#' plot(fit_line(cars$speed, cars$dist), xlab = "Speed", ylab = "Distance")
#' @export
plot.cartreg_line <- function(x, ..., main = NULL, xlab = NULL, ylab = NULL) {
  check_dots(...)
  titles <- check_titles(main, xlab, ylab)
  with_device(plot_line(x, titles))
  invisible(x)
}

#' @param line A `cartreg_line`.
#' @param titles List from `check_titles()`.
#' @noRd
plot_line <- function(line, titles) {
  pairs <- scored_pairs(line$y, predict(line), NULL, drop = TRUE)
  x <- line$x[pairs$row]
  across <- number_axis("x", x)
  plot_axes(
    across,
    number_axis("y", c(pairs$truth, pairs$estimate)),
    paste("Least-squares line:", line_text(line)),
    paste0(score_note(pairs, "point"), ". Grey segments are residuals."),
    titles
  )
  graphics::segments(
    x,
    pairs$truth,
    x,
    pairs$estimate,
    col = page_ink("line"),
    lwd = point_size(length(x))^2
  )
  ends <- across$limits
  graphics::lines(ends, predict(line, ends), col = inks[["model"]], lwd = 2.5)
  draw_points(x, pairs$truth)
}
