#' Draw a tree, or how well it fits
#'
#' `plot(fit)` draws the tree. `type` chooses another view. Each view is one
#' figure in base graphics, so it works inside `par(mfrow = )`.
#'
#' @section The tree:
#' A box holds a node's prediction and its number of rows, and is darker for a
#' higher prediction. A linear leaf holds its equation and the limits on its
#' result (see [coef.cart_regressor()]). Under a box is the
#' predictor that splits it, and each branch carries its condition on that
#' predictor, with `or missing` where gaps went in training. Cut points are the
#' model's own numbers, and predictions are rounded. Thicker branches carry more
#' rows. The small number above a box is the node's id, as in [tree_nodes()],
#' [explain_split()] and [explain_prediction()].
#'
#' Text is fitted to the device, and again when the device is resized. If the
#' whole tree would not be legible, its top is drawn, and each folded branch is
#' a stack of boxes with its number of leaves. To see more, enlarge the device,
#' give its id as `node`, or give `depth`. Long names and sets of levels are
#' wrapped or shortened: [tree_rules()] has them in full.
#'
#' @section The other views:
#' * `"fit"`: the predictions over the rows of `data`, as steps for one
#'   predictor or a shaded partition for two. The tree must use no more than
#'   two. Unordered levels stand in the order of their predictions.
#' * `"observed"`: predicted against observed values.
#' * `"residuals"`: residuals against predictions, beside their histogram.
#' * `"pruning"`: the errors of [pruning_path()] by size, with this tree marked.
#' * `"importance"`: the shares of [variable_importance()].
#'
#' All but the last leave their coordinates in place, so [points()] and
#' [abline()] can add to them.
#'
#' @section Chinese and other scripts:
#' [png()], [svg()] and [cairo_pdf()] draw any text that an installed font
#' covers. [pdf()] by default draws only Latin letters: others appear as `?`,
#' with a message.
#'
#' @param x A fit from [cart_regressor()].
#' @param type A string: `"tree"`, `"fit"`, `"observed"`, `"residuals"`,
#'   `"pruning"` or `"importance"`.
#' @param data,newdata A data frame with the predictors and the response, under
#'   either name. `"fit"` needs it. Without it, `"observed"` and `"residuals"`
#'   show the training rows.
#' @param ... Must be empty.
#' @param depth A whole number: how many levels of splits to draw below `node`.
#'   Text then shrinks to as little as 4 points before a branch is folded. If
#'   `NULL`, as much as is legible.
#' @param node A whole number: the id of the node to start from, as in
#'   [tree_nodes()]. If `NULL`, the root.
#' @param highlight A data frame of one row, whose path is traced.
#' @param main,xlab,ylab Strings that replace the title and, in views with axes,
#'   their labels.
#' @return `x`, invisibly.
#' @examples
#' fit <- cart_regressor(Ozone ~ Wind + Temp, airquality, max_leaves = 6)
#' plot(fit)
#' plot(fit, highlight = airquality[1, ])
#' plot(fit, node = 2, depth = 1)
#'
#' plot(fit, type = "fit", data = airquality)
#' plot(fit, type = "observed")
#' plot(fit, type = "residuals")
#' plot(fit, type = "importance")
#'
#' set.seed(1)
#' plot(cart_regressor(Ozone ~ ., airquality, prune = "1se"), type = "pruning")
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
  ylab = NULL
) {
  check_dots(...)
  x <- as_current(x)
  type <- check_choice(type, "type", names(view_arguments))
  check_view(type, mget(unique(unlist(view_arguments))))
  titles <- check_titles(main, xlab, ylab)
  frame <- view_frame(x, data, newdata)
  with_device(switch(
    type,
    tree = plot_tree(x, node, depth, highlight, titles),
    fit = plot_fit(x, frame, titles),
    observed = plot_observed(x, frame, titles),
    residuals = plot_residuals(x, frame, titles),
    pruning = plot_pruning(x, titles),
    importance = plot_importance(x, titles)
  ))
  invisible(x)
}

# The arguments that each view takes, besides `main`.
view_arguments <- list(
  tree = c("depth", "node", "highlight"),
  fit = c("data", "newdata", "xlab", "ylab"),
  observed = c("data", "newdata", "xlab", "ylab"),
  residuals = c("data", "newdata", "xlab", "ylab"),
  pruning = c("xlab", "ylab"),
  importance = character()
)

#' Refuse an argument that a view would ignore
#'
#' @param type String: the view.
#' @param arguments Named list of values, `NULL` where not given.
#' @noRd
check_view <- function(type, arguments) {
  given <- names(Filter(Negate(is.null), arguments))
  idle <- setdiff(given, view_arguments[[type]])[1L]
  if (!is.na(idle)) {
    takers <- names(Filter(function(known) idle %in% known, view_arguments))
    abort(
      "argument",
      sprintf("`%s` has no use with `type = \"%s\"`. ", idle, type),
      "Leave it out, or change `type`: it is for ", enumerate(takers, "\""), "."
    )
  }
}

#' @param main,xlab,ylab The arguments of `plot()`.
#' @return A named list of those that were given.
#' @noRd
check_titles <- function(main, xlab, ylab) {
  titles <- Filter(Negate(is.null), list(main = main, xlab = xlab, ylab = ylab))
  for (name in names(titles)) {
    title <- titles[[name]]
    if (!is.character(title) || length(title) != 1L || is.na(title)) {
      abort(
        "argument",
        sprintf("`%s` must be a string, not %s.", name, describe(title))
      )
    }
  }
  titles
}

#' @param fit A `cart_regressor`.
#' @param data,newdata The arguments of `plot()`.
#' @return A list from `as_frame()`, or `NULL` if there is no data.
#' @noRd
view_frame <- function(fit, data, newdata) {
  if (is.null(data) && is.null(newdata)) {
    return(NULL)
  }
  if (!is.null(data) && !is.null(newdata)) {
    abort("argument", "Give `plot()` either `data` or `newdata`, not both.")
  }
  argument <- if (is.null(data)) "newdata" else "data"
  frame <- new_frame(fit, data %||% newdata, argument)
  absent <- setdiff(fit$response$needs, names(frame$columns))
  if (length(absent) > 0L) {
    abort(
      "absent",
      sprintf("`%s` lacks the response %s, ", argument, enumerate(absent)),
      "which this view draws. Add it, or use `predict()` for predictions alone."
    )
  }
  frame
}
