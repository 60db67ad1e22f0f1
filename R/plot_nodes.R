# How a fit's nodes look, in the tree and in the partition alike.
#
# A look is a list of these, where `nodes` are node ids:
#   title           string: what kind of tree it is
#   holds           string: what a box holds, for the note
#   show            the argument of plot()
#   trace           the colour of a traced path
#   key, scale      as in a picture; one of them is NULL
#   fill(nodes)     their colours
#   text(nodes)     their predictions, in words
#   row_text(row)   the prediction of one row from `route_frame()`

#' @param fit A fit.
#' @param options List: see plot_options.R.
#' @param show Character vector: what to show if the options do not say.
#' @noRd
node_look <- function(fit, options, show) {
  c(
    list(show = options$show %||% show, trace = view_inks(NULL)[["model"]]),
    value_look(fit, options$palette, options$digits)
  )
}

#' @param fit A fit of numbers.
#' @param palette,digits The arguments of `plot()`.
#' @noRd
value_look <- function(fit, palette, digits) {
  force(digits)
  value <- fit$tree$value
  leaf <- is_leaf(fit$tree)
  scale <- prediction_scale(fit, palette)
  list(
    title = "Regression tree",
    holds = paste0(
      if (is.null(fit$exposure)) leaf_model(fit$settings)$box_name else "rate",
      if (!is.na(fit$response$unit)) paste(" in", fit$response$unit)
    ),
    scale = scale,
    fill = function(nodes) shade(value[nodes], scale),
    text = function(nodes) {
      value_text(value[nodes], value[nodes[leaf[nodes]]], digits)
    },
    row_text = function(row) {
      value_text(c(row$value, value[c(1L, row$leaf)]), digits = digits)[1L]
    }
  )
}
