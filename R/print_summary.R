#' @rdname print.cart_regressor
#' @export
summary.cart_tree <- function(object, ...) {
  check_dots(...)
  object <- as_current(object)
  tree <- object$tree
  leaf <- is_leaf(tree)
  importance <- variable_importance(object)
  parts <- list(
    header = c(header_lines(object), device_line(object$device)),
    leaf_rows = spread_of(tree$n[leaf]),
    importance = importance[importance$importance > 0, ],
    predictors = nrow(importance),
    leaf_sizes = lapply(node_sizes(object, which(leaf)), spread_of)
  )
  parts$refitted <- object$refitted
  structure(
    c(parts, leaf_summary(object)),
    class = paste0("summary.", fit_class(object$settings))
  )
}

leaf_summary <- function(fit) UseMethod("leaf_summary")

#' @export
leaf_summary.cart_classifier <- function(fit) {
  tally <- training_tally(fit)
  list(confusion = if (!is.null(tally)) tally_confusion(tally))
}

#' @export
leaf_summary.cart_regressor <- function(fit) {
  list(
    leaf_values = range(fit$tree$value[is_leaf(fit$tree)]),
    residuals = if (!is.null(fit$training)) {
      quartiles(residuals(fit), fit$training$counts)
    },
    value_name = if (is.null(fit$exposure)) leaf_words(fit)$values else "rates"
  )
}

# What `quantile()` would give if each value were repeated by its count.
quartiles <- function(x, counts) {
  if (is.null(counts)) {
    return(stats::quantile(x, na.rm = TRUE, names = FALSE))
  }
  rank <- order(x, na.last = NA)
  ends <- cumsum(counts[rank])
  place <- (max(ends) - 1) * 0:4 / 4
  at <- function(place) x[rank][findInterval(place, ends) + 1L]
  unname(
    at(floor(place)) + place %% 1 * (at(ceiling(place)) - at(floor(place)))
  )
}

spread_of <- function(x) c(min(x), stats::median(x), max(x))

#' @export
print.summary.cart_regressor <- function(x, ...) {
  values <- format_values(x$leaf_values)
  print_summary(
    x,
    c(
      sprintf("Leaf %s: %s to %s", x$value_name, values[1L], values[2L]),
      residuals_line(x$residuals)
    )
  )
}

#' @export
print.summary.cart_classifier <- function(x, ...) {
  table <- x$confusion
  if (is.null(table)) {
    return(print_summary(x, NULL))
  }
  labels <- label_text(rownames(table))
  columns <- lapply(seq_along(labels), function(k) {
    c(labels[k], with_commas(weight_text(table[, k])))
  })
  lines <- exercise_lines(c(list(c("", labels)), columns), left = 1L)
  fits <- max(text_columns(lines)) <= getOption("width", 80L)
  print_summary(
    x,
    if (fits && length(labels) <= 10L) {
      c(
        "",
        "Training rows, by actual class (down) and predicted (across):",
        lines,
        ""
      )
    } else {
      "See the errors in each class with confusion_matrix(fit)."
    }
  )
}

print_summary <- function(x, predictions) {
  top <- utils::head(x$importance, 6L)
  sizes <- c(list(rows = x$leaf_rows), x$leaf_sizes)
  spread <- matrix(with_commas(format_number(unlist(sizes))), 3L)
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
    predictions,
    paste0(
      "Missing values follow \"or missing\" in a rule, or else the larger ",
      "child", before_refit(x$refitted), "."
    ),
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
