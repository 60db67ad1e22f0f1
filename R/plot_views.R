#' Draw a tree, or how well it fits
#'
#' `plot(fit)` draws the tree. `type` chooses another view. Each view is one
#' figure in base graphics, so it works inside `par(mfrow = )`.
#' `ggplot2::autoplot()` takes the same arguments and returns the same view as a
#' ggplot, for themes, `labs()` and `ggsave()`.
#'
#' @section The tree:
#' A box holds a node's prediction and its number of rows, and is darker for a
#' higher prediction. A linear leaf holds its equation and the limits on its
#' result (see [coef.cart_regressor()]). A classifier's box has the colour of
#' its class, deeper the larger that class's share, and a bar of all the shares.
#' Up to eight classes have colours that colour-blind readers can tell apart.
#'
#' In a guided tree a box holds what its rows showed, and then what the node
#' adds to the prediction of every row below it.
#'
#' Under a box is the predictor that splits it, marked `set by hand` after
#' [set_split()]. Each branch carries its condition on that predictor, with
#' `or missing` where missing values went in training. Cut points are the
#' model's own numbers, and predictions are rounded. Thicker branches carry more
#' rows. The small number above a box is the node's id, as in [tree_nodes()],
#' [explain_split()] and [explain_prediction()].
#'
#' Text is fitted to the device, and again when the device is resized. Where
#' room is short, a classifier's inner nodes leave their shares to the bar, an
#' equation keeps the terms that gain most or gives way to its leaf's mean, and
#' weights and exposures are left out. If the whole tree would still not be
#' legible, its top is drawn, and each collapsed branch is a stack of boxes with
#' its number of leaves. To see more, enlarge the device, lower `cex`, give the
#' branch's id as `node`, or give `depth`. Long names and sets of levels are
#' wrapped or shortened: [tree_rules()] has them in full.
#'
#' @section The other views:
#' * `"fit"`: the predictions over the rows of `data`, as steps or stacked
#'   class shares for one predictor, or as a partition for two, with the cuts
#'   marked. A leaf has the colour that it has in the tree. Unordered levels
#'   stand in the order of their predictions.
#' * `"observed"`, for numbers: predicted against observed values.
#' * `"residuals"`, for numbers: residuals against predictions, beside their
#'   histogram.
#' * `"confusion"`, for classes: the [confusion_matrix()], shaded by each cell's
#'   share of its actual class.
#' * `"roc"`, for classes: the ROC curve of the event, with the tree's own
#'   decision marked. More than two classes have a curve each, against the rest.
#' * `"lift"`: the outcome in the rows with the highest predictions, as a
#'   multiple of that in all rows, for each share of them. See [gains_table()].
#' * `"calibration"`: the actual outcome against the predicted, in each leaf. It
#'   is by tenths of the rows if there are equations or more than 20 leaves,
#'   unless the tree predicts quantiles.
#' * `"pruning"`: the errors of [pruning_path()] by size, with this tree marked,
#'   and the test error on `data` if that is given, up to this tree's size.
#'   A cross-validated path that runs far past its best size is cut short:
#'   `xlim` shows more.
#' * `"importance"`: the shares of [variable_importance()].
#' * `"effects"`, for a [guided tree][cartreg-guided]: the curve that each
#'   predictor's shared terms make, all on one scale, with any step for a
#'   missing value at `NA`. As many as fit are drawn, the most important first.
#' * `"leaves"`: the [leaf_report()] on `data`, as [plot.cartreg_leaf_report()]
#'   draws it.
#'
#' These leave their coordinates in place, so [points()] and [abline()] can add
#' to them, as further layers can to a ggplot. Levels stand at 1, 2 and so on.
#'
#' @section Restyling a ggplot:
#' Set colours and ranges with `palette`, `xlim` and `ylim`: an added scale does
#' not reach all of a picture. An added complete theme, such as `theme_bw()`,
#' enlarges the subtitle and moves the legend to the side. For a small figure or
#' a dark theme, call `theme_set()` first instead.
#'
#' Only the tree and the labels of regions are fitted to the figure. For the
#' rest, try `cex = 2` on a slide, or `cex = 0.7` for more rows and panels.
#'
#' @section Chinese and other scripts:
#' [png()], [svg()] and [cairo_pdf()] draw any text that an installed font
#' covers. [pdf()] by default draws only Latin letters: others appear as `?`,
#' with a message.
#'
#' @param x,object A fit from [cart_regressor()] or [cart_classifier()].
#' @param type A string: `"tree"`, or one of the other views below.
#' @param data,newdata A data frame with the predictors and the response, under
#'   either name. `"fit"` needs it. Without it, the other views show the
#'   training rows. Those that take `weights` also take a lazy table.
#' @param ... For `autoplot()`, the other arguments of `plot()`, by name.
#'   For `plot()`, must be empty.
#' @param depth A whole number: how many levels of splits to draw below `node`.
#'   Text then shrinks further before a branch is collapsed. If `NULL`, as much
#'   as is legible.
#' @param node A whole number: the id of the node to start from, as in
#'   [tree_nodes()]. If `NULL`, the root.
#' @param highlight A data frame of one row, whose path is traced.
#' @param main,sub,xlab,ylab Strings that replace the title, the lines under it
#'   and the labels of the axes. `""` leaves one out, and `"\n"` breaks a line
#'   of the first two.
#' @param cex A number: the size of text and dots, as a multiple of the usual.
#' @param digits A whole number: the significant digits of the predictions in
#'   the tree and the partition. Cuts are never rounded.
#' @param palette A character vector of colours, or a name from [hcl.pals()] or
#'   [palette.pals()]. Shades run through it from the lowest prediction to the
#'   highest. Classes take a colour each, in order or by name. Other views take
#'   its first colours: for the data, the model, and the test error.
#' @param show A character vector: what a node, or a region of the partition,
#'   shows besides its prediction. Any of `"id"`, `"n"` (its rows, and any
#'   weight or exposure) and `"percent"` (its share of the rows). The tree has
#'   the first two by default, and `character()` gives none.
#' @param xlim,ylim Two numbers, dates or times: the range of an axis.
#' @param weights For `"confusion"`, `"roc"`, `"lift"`, `"calibration"`,
#'   `"pruning"` and `"leaves"`, the case weights of `data`: a numeric vector or
#'   the name of a column, as for the [metrics]. By default, the column that the
#'   tree was fitted with.
#' @return `plot()` returns `x`, invisibly, and `autoplot()` a ggplot.
#' @examples
#' fit <- cart_regressor(Ozone ~ Wind + Temp, airquality)
#' plot(fit)
#' plot(fit, highlight = airquality[1, ])
#' plot(fit, node = 2, depth = 1)
#' plot(fit, show = "percent", digits = 2, palette = c("white", "orange"))
#'
#' plot(fit, type = "fit", data = airquality)
#' plot(fit, type = "observed")
#' plot(fit, type = "residuals")
#' plot(fit, type = "importance")
#' plot(fit, type = "pruning")
#'
#' flowers <- cart_classifier(Species ~ ., iris[3:5])
#' plot(flowers)
#' plot(flowers, type = "fit", data = iris)
#' plot(flowers, type = "confusion")
#' plot(flowers, type = "roc")
#' @examplesIf requireNamespace("ggplot2", quietly = TRUE)
#' ggplot2::autoplot(fit, type = "fit", data = airquality) +
#'   ggplot2::labs(title = "Ozone in New York") +
#'   ggplot2::theme_minimal()
#' @name plot.cart_regressor
#' @export
plot.cart_tree <- function(
  x,
  type = "tree",
  data = NULL,
  ...,
  newdata = NULL,
  depth = NULL,
  node = NULL,
  highlight = NULL,
  main = NULL,
  xlab = NULL,
  ylab = NULL,
  cex = NULL,
  digits = NULL,
  palette = NULL,
  show = NULL,
  sub = NULL,
  xlim = NULL,
  ylim = NULL,
  weights = NULL
) {
  check_dots(...)
  x <- as_current(x)
  given <- given_options("weights")
  given$weights <- if (!missing(weights)) rlang::enquo(weights)
  draw_picture(fit_picture(x, type, given, figure_room))
  invisible(x)
}

# nolint start: object_name_linter.
#' @rdname plot.cart_regressor
#' @rawNamespace S3method(ggplot2::autoplot, cart_regressor, autoplot.cart_tree)
#' @exportS3Method ggplot2::autoplot
autoplot.cart_tree <- function(
  object,
  type = "tree",
  data = NULL,
  ...,
  weights = NULL
) {
  object <- as_current(object)
  given <- passed_options(plot.cart_tree, type, data, ...)
  given$weights <- if (!missing(weights)) rlang::enquo(weights)
  as_ggplot(fit_picture(object, type, given, ggplot_room))
}
# nolint end

# Each view of a fit: what prepares it, then the options that are its own.
fit_views <- function(fit) {
  rows <- c("data", axis_options)
  c(
    list(
      tree = list(tree_view, c("depth", "node", "highlight", "digits", "show")),
      fit = list(fit_view, c(rows, "digits", "show"))
    ),
    score_views(fit),
    list(
      lift = list(lift_view, c(rows, "weights")),
      calibration = list(calibration_view, c(rows, "weights")),
      pruning = list(pruning_view, c(rows, "weights")),
      importance = list(importance_view, c("xlab", "ylab", "xlim")),
      effects = list(effects_view, "ylab"),
      leaves = list(leaves_view, c("data", "weights", "xlim"))
    )
  )
}

score_views <- function(fit) UseMethod("score_views")

#' @export
score_views.cart_regressor <- function(fit) {
  own <- c("data", axis_options)
  list(
    observed = list(observed_view, own),
    residuals = list(residuals_view, own)
  )
}

#' @export
score_views.cart_classifier <- function(fit) {
  list(
    confusion = list(confusion_view, c("data", "weights", "xlab", "ylab")),
    roc = list(roc_view, c("data", "weights", axis_options))
  )
}

fit_picture <- function(fit, type, given, room) {
  views <- fit_views(fit)
  type <- check_choice(type, "type", names(views))
  takes <- function(view) {
    c(common_options, view[[2L]], if ("data" %in% view[[2L]]) "newdata")
  }
  idle <- c(setdiff(present_keys(given), takes(views[[type]])), NA)[1L]
  if (!is.na(idle)) {
    takers <- names(Filter(function(view) idle %in% takes(view), views))
    abort(
      "argument",
      sprintf("`%s` has no use with `type = \"%s\"`. ", idle, type),
      "Leave it out, or change `type`: it is for ",
      enumerate(takers, "\"", Inf), "."
    )
  }
  if (!is.null(given$data) && !is.null(given$newdata)) {
    abort("argument", "Give `plot()` either `data` or `newdata`, not both.")
  }
  given$argument <- if (is.null(given$data)) "newdata" else "data"
  given["data"] <- list(given$data %||% given$newdata)
  view_picture(views[[type]][[1L]], fit, given, room)
}

# The data that a view was given, which must have the response.
view_data <- function(fit, options) {
  data <- options$data
  if (!is.null(data) && !is_lazy(data)) {
    frame <- new_frame(fit, data, options$argument)
    response_term(fit, frame) %||% abort_no_response(fit, frame)
  }
  data
}
