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
      header = c(header_lines(object), device_line(object$device)),
      leaf_rows = spread_of(tree$n[leaf]),
      leaf_values = range(tree$value[leaf]),
      residuals = if (!is.null(object$training)) {
        stats::quantile(residuals(object), na.rm = TRUE, names = FALSE)
      },
      importance = importance[importance$importance > 0, ],
      predictors = nrow(importance),
      leaf_sizes = lapply(node_sizes(object, which(leaf)), spread_of),
      value_name = if (is.null(object$exposure)) {
        leaf_model(object$settings)$value_name
      } else {
        "rates"
      }
    ),
    class = "summary.cart_regressor"
  )
}

spread_of <- function(x) c(min(x), stats::median(x), max(x))

#' @export
print.summary.cart_regressor <- function(x, ...) {
  top <- utils::head(x$importance, 6L)
  sizes <- c(list(rows = x$leaf_rows), x$leaf_sizes)
  spread <- matrix(with_commas(format_number(unlist(sizes))), 3L)
  values <- format_values(x$leaf_values)
  writeLines(c(
    x$header,
    "",
    sprintf(
      "%s per leaf: %s to %s, median %s",
      sub("(.)", "\\U\\1", names(sizes), perl = TRUE),
      spread[1L, ],
      spread[3L, ],
      spread[2L, ]
    ),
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
