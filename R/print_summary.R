#' @rdname print.cart_regressor
#' @export
summary.cart_tree <- function(object, ...) {
  check_dots(...)
  object <- as_current(object)
  tree <- object$tree
  leaf <- is_leaf(tree)
  importance <- variable_importance(object)
  structure(
    list(
      header = header_lines(object),
      leaf_rows = c(
        min(tree$n[leaf]),
        stats::median(tree$n[leaf]),
        max(tree$n[leaf])
      ),
      leaf_values = range(tree$value[leaf]),
      residuals = if (!is.null(object$training)) {
        stats::quantile(residuals(object), na.rm = TRUE, names = FALSE)
      },
      importance = importance[importance$importance > 0, ],
      predictors = nrow(importance),
      value_name = leaf_model(object$settings)$value_name
    ),
    class = "summary.cart_regressor"
  )
}

#' @export
print.summary.cart_regressor <- function(x, ...) {
  top <- utils::head(x$importance, 6L)
  rows <- with_commas(format_number(x$leaf_rows))
  values <- format_values(x$leaf_values)
  writeLines(c(
    x$header,
    "",
    sprintf("Rows per leaf: %s to %s, median %s", rows[1L], rows[3L], rows[2L]),
    sprintf("Leaf %s: %s to %s", x$value_name, values[1L], values[2L]),
    if (!is.null(x$residuals)) {
      paste0(
        "Residuals: ",
        paste(
          c("min", "Q1", "median", "Q3", "max"),
          format_number(zapsmall(x$residuals, 10L)),
          collapse = ", "
        )
      )
    },
    "Missing values follow \"or missing\" in a rule, or else the larger child.",
    if (nrow(top) > 0L) {
      c(
        "",
        sprintf(
          "Importance (%s of %s used):",
          format_count(nrow(x$importance)),
          count_of(x$predictors, "predictor")
        ),
        sprintf(
          "  %s %5.1f%% %s",
          pad(one_line(top$variable)),
          100 * top$importance,
          strrep("#", ceiling(30 * top$importance))
        )
      )
    }
  ))
  invisible(x)
}
