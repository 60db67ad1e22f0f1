#' Print or summarise a tree
#'
#' `print()` shows a short header and one if-then rule for each leaf. Cut points
#' are the model's own numbers, and predictions are rounded. `summary()` fits on
#' one screen: the header, the leaves' sizes, the residuals and the most important
#' predictors.
#'
#' @param x,object A fit from [cart_regressor()].
#' @param n A whole number of rules to show, or `Inf` for all.
#' @param ... Not used.
#' @return `print()` returns `x`, invisibly. `summary()` returns an object that
#'   prints.
#' @seealso [tree_rules()] for the rules as a table, with long sets of levels in
#'   full.
#' @examples
#' fit <- cart_regressor(Ozone ~ ., airquality, max_depth = 2)
#' fit
#' summary(fit)
#' @export
print.cart_regressor <- function(x, n = 25, ...) {
  tree <- check_fit(x)$tree
  leaves <- which(is_leaf(tree))
  shown <- utils::head(leaves, check_number(n, "n", whole = TRUE))
  hidden <- length(leaves) - length(shown)
  writeLines(c(
    header_lines(x),
    "",
    rule_lines(x, shown),
    if (hidden > 0L) {
      c(
        paste0(
          "... and ",
          count_of(hidden, "more rule"),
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
  outcome <- paste(one_line(fit$response$name), "=", outcome_text(fit, leaves))
  size <- paste0("(n = ", format_count(fit$tree$n[leaves]), ")")
  if (identical(leaves, 1L)) {
    return(paste0("always ", outcome, "  ", size))
  }
  rule <- rule_text(fit, leaves, most_levels = 6L)
  aligned <- paste0("if ", pad(rule), "  then ", pad(outcome), "  ", size)
  if (nchar(aligned[1L], "width") <= getOption("width", 80L)) {
    aligned
  } else if (is.null(fit$tree$linear)) {
    paste0("if ", rule, "  then ", outcome, "  ", size)
  } else {
    paste0("if ", rule, "\n  then ", outcome, "  ", size)
  }
}

#' The lines that print() and summary() share
#'
#' @param fit A `cart_regressor`.
#' @noRd
header_lines <- function(fit) {
  tree <- fit$tree
  dropped <- c(
    paste(count_of(fit$dropped[["missing"]], "row"), "with a missing response"),
    paste(count_of(fit$dropped[["zero"]], "row"), "with zero weight")
  )[fit$dropped > 0L]
  c(
    paste0(
      "Regression tree for ",
      one_line(fit$response$name),
      ": ",
      count_of(tree$n[1L], "row"),
      ", ",
      count_of(sum(is_leaf(tree)), "leaf", "leaves"),
      ", depth ",
      max(tree$depth)
    ),
    if (length(dropped) > 0L) paste("Dropped", enumerate(dropped, "")),
    method_line(fit),
    score_line("Training", fit$scores),
    score_line("Cross-validated", fit$validation),
    size_line(fit),
    search_line(fit)
  )
}

score_line <- function(label, scores) {
  if (!is.null(scores) && !is.na(scores$rmse)) {
    paste0(
      label,
      " RMSE ",
      format_number(scores$rmse),
      ", R-squared ",
      sprintf("%.3f", round(scores$rsq, 3L) + 0)
    )
  }
}

method_line <- function(fit) {
  s <- fit$settings
  parts <- c(
    switch(
      s$criterion,
      absolute_error = "absolute error",
      poisson = "Poisson deviance"
    ),
    if (s$leaf == "linear") "linear leaves",
    if (fit$shrink > 0 || is.character(s$shrink)) {
      paste0(
        "shrink = ",
        format_number(fit$shrink),
        if (is.character(s$shrink)) " (cross-validated)"
      )
    },
    if (!is.null(s$monotone)) {
      paste(
        one_line(names(s$monotone)),
        ifelse(s$monotone > 0L, "rising", "falling")
      )
    }
  )
  if (length(parts) > 0L) paste("Fitted with", enumerate(parts, "", 8L))
}

search_line <- function(fit) {
  if (fit$settings$search == "optimal") {
    pruned <- any(c("prune", "cp", "prune_tree") %in% fit$limits)
    paste0(
      if (pruned) "Pruned from " else "This is ",
      if (fit$proven) {
        paste("a tree proven optimal for max_depth =", fit$settings$max_depth)
      } else {
        paste0(
          "the best tree found in time_limit = ",
          format_number(fit$settings$time_limit),
          " seconds, not proven optimal"
        )
      }
    )
  }
}

#' What decided the tree's size, or a hint if nothing did
#'
#' @param fit A `cart_regressor`.
#' @noRd
size_line <- function(fit) {
  s <- fit$settings
  tree <- fit$tree
  limits <- setdiff(fit$limits, "prune")
  named <- vapply(
    limits,
    function(limit) {
      switch(
        limit,
        prune_tree = "prune_tree()",
        monotone = "monotone",
        paste(limit, "=", format_number(s[[limit]]))
      )
    },
    ""
  )
  c(
    if (s$prune != "none" && !is.null(fit$validation)) {
      paste0(
        "Size chosen by ",
        format_count(fit$validation$folds),
        "-fold cross-validation (prune = \"",
        s$prune,
        "\")"
      )
    },
    if (length(limits) > 0L) {
      paste("Size limited by", enumerate(named, "", Inf))
    },
    if (length(tree$n) == 1L && length(fit$limits) == 0L) {
      paste("No split:", why_no_split(fit))
    },
    if (has_memorised(fit)) {
      "This tree has memorised its rows: use prune = \"1se\" to predict new ones."
    }
  )
}

why_no_split <- function(fit) {
  if (fit$tree$n == 1L) {
    "there is only one row"
  } else if (is.na(fit$scores$rsq)) {
    "the response is constant"
  } else if (length(fit$predictors$name) == 0L) {
    "there are no predictors"
  } else if (
    fit$settings$leaf == "linear" || fit$settings$search == "optimal"
  ) {
    "none would lower the error"
  } else if (fit$settings$criterion == "poisson") {
    "no predictor divides the rows with a positive response"
  } else {
    "no predictor varies"
  }
}

has_memorised <- function(fit) {
  rows <- fit$tree$n[1L]
  per_leaf <- rows / sum(is_leaf(fit$tree))
  unchecked <- is.null(fit$path$cv_error) &&
    fit$shrink == 0 &&
    !any(c("cp", "prune_tree") %in% fit$limits)
  unchecked &&
    rows >= 10L &&
    (per_leaf <= 2 ||
      (per_leaf <= 8 && rows >= 100L && isTRUE(fit$scores$rsq > 0.98)))
}

#' @rdname print.cart_regressor
#' @export
summary.cart_regressor <- function(object, ...) {
  tree <- check_fit(object)$tree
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
      linear = !is.null(tree$linear)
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
    sprintf(
      "Leaf %s: %s to %s",
      if (x$linear) "means" else "predictions",
      values[1L],
      values[2L]
    ),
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
    "Missing values go where a rule says \"or missing\", or else to the larger child.",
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
