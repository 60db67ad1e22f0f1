#' The lines that print() and summary() share
#'
#' @param fit A `cart_regressor`.
#' @noRd
header_lines <- function(fit) {
  tree <- fit$tree
  zero <- if (is.null(fit$exposure)) "weight" else "exposure or weight"
  dropped <- c(
    paste(count_of(fit$dropped[["missing"]], "row"), "with a missing response"),
    paste(count_of(fit$dropped[["zero"]], "row"), "with zero", zero)
  )[fit$dropped > 0L]
  c(
    paste0(
      task_of(fit$settings)$title, " tree for ", one_line(value_name(fit)),
      ": ", count_of(tree$n[1L], "row"), ", ",
      count_of(sum(is_leaf(tree)), "leaf", "leaves"), ", depth ",
      max(tree$depth)
    ),
    if (length(dropped) > 0L) paste("Dropped", enumerate(dropped, "")),
    method_line(fit),
    score_lines(fit),
    if (is_classifier(fit)) baseline_line(fit),
    size_line(fit),
    search_line(fit),
    edit_lines(fit)
  )
}

score_lines <- function(fit) {
  score_text <- criterion_of(fit$settings)$score_text
  c(
    sprintf("Training %s", score_text(fit_scores(fit))),
    sprintf("Cross-validated %s", score_text(fit_scores(fit, TRUE)))
  )
}

method_line <- function(fit) {
  s <- fit$settings
  criterion <- criterion_of(s)
  parts <- c(
    if (!criterion$usual) criterion$label,
    leaf_model(s)$label,
    if (s$search == "guided") "guided search",
    class_weight_text(s$class_weights),
    if (fit$shrink > 0 || is.character(s$shrink)) {
      paste0(
        "shrink = ", format_number(fit$shrink),
        if (is.character(s$shrink)) " (cross-validated)"
      )
    },
    if (!is.null(s$monotone)) monotone_text(fit)
  )
  if (length(parts) > 0L) paste("Fitted with", enumerate(parts, "", 8L))
}

# A classifier's names the class, since the second may not be the one in mind.
monotone_text <- function(fit) {
  signs <- fit$settings$monotone
  predictors <- one_line(names(signs))
  ways <- ifelse(signs > 0L, "rising", "falling")
  class <- utils::tail(fit$response$classes, 1L)
  if (is.null(class)) {
    paste(predictors, ways)
  } else {
    paste0("P(", label_text(class), ") ", ways, " in ", predictors)
  }
}

class_weight_text <- function(weights) {
  if (is.character(weights)) {
    "balanced class weights"
  } else if (!is.null(weights)) {
    paste("weight", format_number(weights), "for", label_text(names(weights)))
  }
}

search_line <- function(fit) {
  if (fit$settings$search == "optimal") {
    pruned <- any(c("prune", "cp", "prune_tree") %in% fit$limits)
    paste0(
      if (is_reworked(fit)) {
        "Edited from "
      } else if (pruned) {
        "Pruned from "
      } else {
        "This is "
      },
      if (fit$proven) {
        paste("a tree proven optimal for max_depth =", fit$settings$max_depth)
      } else if (fit$timed_out) {
        paste0(
          "the best tree found in time_limit = ",
          format_number(fit$settings$time_limit), " seconds, not proven optimal"
        )
      } else {
        "a tree not proven optimal, as a factor has more than 12 levels"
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
        set_split = "set_split()",
        monotone = "monotone",
        paste(limit, "=", format_number(s[[limit]]))
      )
    },
    ""
  )
  c(
    if (s$prune != "none" && !is.null(fit$validation)) {
      folds <- fit$validation$folds
      by <- if (folds == 1L) {
        "one set of held-out rows"
      } else {
        paste0(format_count(folds), "-fold cross-validation")
      }
      paste0("Size chosen by ", by, " (prune = \"", s$prune, "\")")
    },
    if (length(limits) > 0L) {
      paste("Size limited by", enumerate(named, "", Inf))
    },
    if (length(tree$n) == 1L && length(fit$limits) == 0L) {
      paste("No split:", why_no_split(fit))
    },
    if (has_memorised(fit)) {
      "This tree has memorised its rows: use prune = \"1se\" for new data."
    }
  )
}

why_no_split <- function(fit) {
  if (fit$tree$n == 1L) {
    "there is only one row"
  } else if (!is.null(fit$exposure) && fit$tree$loss == 0) {
    "the rate is constant"
  } else if (is.na(explained_share(fit)) && is.null(fit$exposure)) {
    "the response is constant"
  } else if (length(fit$predictors$name) == 0L) {
    "there are no predictors"
  } else if (
    leaf_model(fit$settings)$charged || fit$settings$search != "greedy"
  ) {
    "none would lower the error"
  } else {
    criterion_of(fit$settings)$no_split
  }
}

#' R-squared or, where that would mislead or has no meaning, the loss's like
#'
#' @param fit A fit.
#' @noRd
explained_share <- function(fit) {
  rsq <- if (is.null(fit$exposure)) fit$scores$rsq
  rsq %||% fit_scores(fit)$explained
}

has_memorised <- function(fit) {
  rows <- fit$tree$n[1L]
  sizes <- fit$tree$n[is_leaf(fit$tree)]
  unchecked <- is.null(fit$path$cv_error) &&
    fit$shrink == 0 &&
    !any(c("prune", "cp", "prune_tree") %in% fit$limits)
  # Where one value or class is common, a few large leaves hide many tiny ones.
  small <- mean(sizes) <= 8 || sum(sizes <= 2L) >= max(5, length(sizes) / 3)
  perfect <- rows >= 100L && isTRUE(explained_share(fit) > 0.98)
  unchecked && rows >= 10L && (mean(sizes) <= 2 || (small && perfect))
}
