#' Print or summarise a tree
#'
#' `print()` shows a short header and one if-then rule for each leaf. Cut points
#' are the model's own numbers, and predictions are rounded. `summary()` fits on
#' one screen: the header, the leaves' sizes, the residuals and the most
#' important predictors.
#'
#' The header scores the tree by its own criterion: RMSE and R-squared for
#' squared error, and otherwise the loss and the share "explained", which is 1
#' less the tree's loss over that of its root. The rules of a weighted fit show
#' each leaf's weight. With an exposure they show its rate, its exposure and its
#' events (for Tweedie, its total), both times any weights.
#'
#' A leaf that `monotone` keeps from its own mean, rate or quantile is marked
#' "held from" that value.
#'
#' @param x,object A fit from [cart_regressor()].
#' @param n A whole number of rules to show, or `Inf` for all.
#' @param ... Ignored by `print()`; must be empty for `summary()`.
#' @return `print()` returns `x`, invisibly. `summary()` returns an object that
#'   prints.
#' @seealso [tree_rules()] for the rules as a table, with long sets of levels in
#'   full.
#' @examples
#' fit <- cart_regressor(Ozone ~ ., airquality, max_depth = 2)
#' fit
#' summary(fit)
#' @name print.cart_regressor
#' @aliases summary.cart_regressor
#' @export
print.cart_tree <- function(x, n = 25, ...) {
  x <- as_current(x)
  tree <- x$tree
  leaves <- which(is_leaf(tree))
  shown <- utils::head(leaves, check_number(n, "n", whole = TRUE))
  hidden <- length(leaves) - length(shown)
  writeLines(c(
    header_lines(x),
    "",
    rule_lines(x, shown),
    if (!all(is.na(tree$held_from[shown]))) {
      "Held: `monotone` keeps such a leaf from the value of its own rows."
    },
    if (hidden > 0L) {
      c(
        paste0(
          "... and ", count_of(hidden, "more rule"),
          ". See all with print(fit, n = Inf) or tree_rules(fit),"
        ),
        "or get a smaller tree with prune = \"1se\", max_depth or prune_tree()."
      )
    }
  ))
  invisible(x)
}

#' @param fit A `cart_regressor`.
#' @param leaves Integer vector of node ids.
#' @noRd
rule_lines <- function(fit, leaves) {
  if (length(leaves) == 0L) {
    return(character())
  }
  name <- if (is.null(fit$exposure)) one_line(fit$response$name) else "rate"
  outcome <- paste(name, "=", leaf_text(fit, leaves))
  size <- do.call(paste, c(size_text(fit, leaves), sep = ", "))
  size <- paste0("(", size, ")")
  size <- paste0(size, held_text(fit, leaves))
  if (identical(leaves, 1L)) {
    return(paste0("always ", outcome, "  ", size))
  }
  rule <- rule_text(fit, leaves, most_levels = 6L)
  # Rules are aligned as far as the console is wide; longer ones stick out.
  ending <- paste0("  then ", pad(outcome), "  ", size)
  room <- getOption("width", 80L) - 3L - max(nchar(ending, "width"))
  fits <- nchar(rule, "width") <= room
  long <- !leaf_model(fit$settings)$flat || !is.null(fit$exposure)
  if (long && !all(fits)) {
    return(paste0("if ", rule, "\n  then ", outcome, "  ", size))
  }
  rule[fits] <- pad(rule[fits])
  paste0("if ", rule, ending)
}

#' The mark of each leaf that a monotone constraint holds, and "" for the rest
#'
#' @inheritParams rule_lines
#' @noRd
held_text <- function(fit, leaves) {
  from <- fit$tree$held_from[leaves]
  held <- which(!is.na(from))
  text <- character(length(leaves))
  if (length(held) > 0L) {
    text[held] <- paste("  held from", format_values(from[held]))
  }
  text
}
