#' Draw a report on the leaves, or on a tree's stability
#'
#' `plot(leaf_report(fit, newdata))` shows whether each leaf held up on new
#' rows, and `plot(tree_stability(fit, data))` how much the tree changes from
#' one sample to the next. `ggplot2::autoplot()` returns each as a ggplot.
#'
#' There is a row for each leaf or predictor, as many as the figure can hold.
#'
#' * For [leaf_report()]: each leaf's prediction against its actual value and
#'   interval, from the highest prediction down, beside its share of the rows
#'   now and in training. Leaves are named by their rules if there is room, and
#'   otherwise by their ids. `plot(fit, type = "leaves")` is the same picture.
#' * For a report with `by`: each leaf's share of the rows and its actual value,
#'   as expected from training and in each group, shaded by its `psi`. The rows
#'   of one group are drawn as a report of their own.
#' * For [tree_stability()]: how often each predictor is used and is the root,
#'   the spread of its importance and, if there is room, that of its first cut.
#'
#' @param x,object A result of [leaf_report()] or [tree_stability()], or some of
#'   its rows.
#' @param main,sub Strings that replace the title and the lines under it.
#' @param palette A character vector of colours: the first is for the data, and
#'   the second for predictions or the root.
#' @param xlim Two numbers: the range of the predictions, or of the importance.
#' @inheritParams plot.cart_regressor
#' @return `plot()` returns `x`, invisibly, and `autoplot()` a ggplot.
#' @examples
#' odd <- seq(1, 1000, by = 2)
#' fit <- cart_regressor(mag ~ ., quakes[odd, ])
#' plot(leaf_report(fit, quakes[-odd, ]))
#'
#' set.seed(1)
#' plot(tree_stability(fit, quakes[odd, ]))
#' @export
plot.cartreg_leaf_report <- function(
  x,
  ...,
  main = NULL,
  cex = NULL,
  palette = NULL,
  sub = NULL,
  xlim = NULL
) {
  check_dots(...)
  given <- given_options()
  draw_picture(view_picture(report_view(x), x, given, figure_room))
  invisible(x)
}

#' @rdname plot.cartreg_leaf_report
#' @export
plot.cartreg_stability <- plot.cartreg_leaf_report

# nolint start: object_name_linter.
#' @rdname plot.cartreg_leaf_report
#' @exportS3Method ggplot2::autoplot
autoplot.cartreg_leaf_report <- function(object, ...) {
  given <- passed_options(plot.cartreg_leaf_report, ...)
  as_ggplot(view_picture(report_view(object), object, given, ggplot_room))
}

#' @rdname plot.cartreg_leaf_report
#' @exportS3Method ggplot2::autoplot
autoplot.cartreg_stability <- autoplot.cartreg_leaf_report
# nolint end

# The view of a report, which must still have its columns and some rows.
report_view <- function(x) {
  stability <- inherits(x, "cartreg_stability")
  drawn <- if (stability) stability_columns else leaves_columns
  drawn <- c(drawn, attr(x, "by", exact = TRUE))
  if (!all(drawn %in% names(x)) || is.null(attr(x, "level"))) {
    abort(
      "argument",
      "`x` has lost a part of the report. To draw some of its rows, choose ",
      "them with `x[rows, ]`."
    )
  }
  if (nrow(x) == 0L) {
    abort("empty", "The report has no rows to draw.")
  }
  if (stability) stability_view else leaf_report_view
}
