# The lines that print() and summary() share.
header_lines <- function(fit) {
  tree <- fit$tree
  c(
    paste0(
      tree_title(fit), " tree for ", one_line(value_name(fit)), ": ",
      count_of(tree$n[1L], if (is.null(fit$counted)) "row" else "case"), ", ",
      count_of(sum(is_leaf(tree)), "leaf", "leaves"), ", depth ",
      max(tree$depth)
    ),
    data_lines(fit),
    preprocessor_line(fit),
    method_line(fit),
    decision_lines(fit),
    score_lines(fit),
    guess_line(fit),
    choice_lines(fit),
    limit_line(fit),
    size_hint(fit),
    search_line(fit),
    edit_lines(fit)
  )
}

data_lines <- function(fit) {
  unit <- if (is.null(fit$counted)) "row" else "case"
  zero <- if (is.null(fit$exposure)) "weight" else "exposure or weight"
  dropped <- c(
    paste(count_of(fit$dropped[["missing"]], unit), "with a missing response"),
    paste(count_of(fit$dropped[["zero"]], unit), "with zero", zero)
  )[fit$dropped > 0L]
  left_out <- fit$terms$left_out
  c(
    if (length(dropped) > 0L) paste("Dropped", enumerate(dropped, "")),
    if (identical(fit$counted, "cross-table")) {
      "The weights were taken as counts, since the data is a cross-table"
    },
    if (length(left_out) > 0L) {
      paste0(
        "Left out as identifiers: ", enumerate(left_out, "", 8L),
        ". To use one, name it in the formula."
      )
    }
  )
}

score_lines <- function(fit) {
  score_text <- function(scores) {
    scores$priors <- if (!is.null(scores)) fit$settings$priors
    criterion_of(fit$settings)$score_text(scores)
  }
  one_part <- isTRUE(fit$validation$folds == 1L)
  c(
    sprintf(
      if (one_part) "Held-out %s" else "Cross-validated %s",
      score_text(fit_scores(fit, TRUE))
    ),
    sprintf("Training %s", score_text(fit_scores(fit))),
    if (anyNA(fit$validation$accuracy)) {
      "The decision was set later, so it has no held-out score"
    }
  )
}

guess_line <- function(fit) UseMethod("guess_line")

#' @export
guess_line.cart_regressor <- function(fit) NULL

#' @export
guess_line.cart_classifier <- function(fit) {
  shares <- colSums(fit$totals) / sum(fit$totals)
  largest <- largest_class(fit)
  tested <- fit$validation$guessed
  costs <- class_costs(fit)
  accuracy <- paste0(
    "accuracy ", percent_text(shares[largest], 1L),
    if (!is.null(tested)) {
      paste0(", and ", percent_text(tested, 1L), " on the tested rows")
    }
  )
  priors <- class_priors(fit)
  expected <- if (!is.null(costs)) c((priors %||% shares) %*% costs)
  guesses <- unique(c(which.min(expected), largest))
  scores <- c(if (!is.null(costs)) cost_text(min(expected), priors), accuracy)
  paste0(
    "Always guessing ", label_text(fit$response$classes[guesses]), ": ",
    if (length(guesses) == 1L) toString(scores) else scores
  )
}

method_line <- function(fit) {
  s <- fit$settings
  criterion <- criterion_of(s)
  parts <- c(
    if (!criterion$usual) criterion$label,
    leaf_words(fit)$label,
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
  classes <- fit$response$classes
  class <- classes[min(monotone_class(fit$settings, classes), length(classes))]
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

# How the size was chosen, if the fit was asked to choose it.
choice_lines <- function(fit) {
  prune <- fit$settings$prune
  folds <- fit$validation$folds
  if (prune != "none" && !is.null(folds) && !is_grown_in_full(fit)) {
    by <- if (folds == 1L) {
      "one set of held-out rows"
    } else {
      paste0(format_count(folds), "-fold cross-validation")
    }
    c(
      paste0("Size chosen by ", by, " (prune = \"", prune, "\")"),
      if (length(fit$tree$n) == 1L) root_line(fit) else smaller_line(fit)
    )
  } else if (prune == "auto" && is_as_fitted(fit)) {
    if (!is_grown_in_full(fit)) {
      c(
        "The table is too large to fetch, so no rows were held out.",
        "Choose the size on other rows, with pruning_path(fit, newdata)."
      )
    } else if (length(fit$tree$n) > 1L) {
      paste(
        "Grown in full: under",
        fewest_to_hold_out,
        "rows are too few to",
        "choose a size"
      )
    }
  }
}

is_as_fitted <- function(fit) {
  !is_reworked(fit) && !isTRUE(fit$refitted) && !"prune_tree" %in% fit$limits
}

is_grown_in_full <- function(fit) {
  fit$settings$prune == "auto" && fit$tree$n[1L] < fewest_to_hold_out
}

# Why held-out rows chose the root, if they had a choice.
root_line <- function(fit) {
  path <- fit$path
  best <- path$leaves[which.min(signif(path$cv_error, 11L))]
  if (fit$settings$prune == "1se" && best > 1) {
    paste0(
      "\"1se\" keeps only the root, but \"min\" would keep ",
      count_of(best, "leaf", "leaves"), ". Try prune = \"auto\"."
    )
  } else if (length(path$leaves) > 1L) {
    "No split: none is clearly better on held-out rows"
  }
}

# For a large tree, the fewest leaves that keep 90% of its held-out gain.
smaller_line <- function(fit) {
  path <- fit$path
  leaves <- sum(is_leaf(fit$tree))
  gain <- path$cv_error[1L] - path$cv_error
  kept <- gain / gain[match(leaves, path$leaves)]
  size <- match(TRUE, kept >= 0.9)
  if (leaves > 16L && isTRUE(path$leaves[size] <= leaves * 2 / 3)) {
    paste0(
      count_of(path$leaves[size], "leaf", "leaves"), " keep ",
      floor(100 * min(kept[size], 0.99)), "% of the fit: ",
      "prune_tree(fit, leaves = ", as.integer(path$leaves[size]),
      if (has_equations(fit$settings)) ", data = data", ")"
    )
  }
}

limit_line <- function(fit) {
  s <- fit$settings
  # The smallest leaf is part of choosing the size.
  implied <- s$prune == "auto" && s$min_samples_leaf == auto_leaf_rows
  limits <- setdiff(fit$limits, c("prune", if (implied) "min_samples_leaf"))
  word <- function(limit) {
    switch(
      limit,
      prune_tree = "prune_tree()",
      set_split = "set_split()",
      monotone = "monotone",
      paste(limit, "=", format_number(s[[limit]]))
    )
  }
  if (length(limits) > 0L) {
    paste("Size limited by", enumerate(vapply(limits, word, ""), "", Inf))
  } else if (length(fit$tree$n) == 1L && !"prune" %in% fit$limits) {
    paste("No split:", leaf_reason(fit, 1L))
  }
}

size_hint <- function(fit) {
  if (fit$settings$prune != "auto" && has_memorised(fit)) {
    "This tree has memorised its rows: use prune = \"auto\" for new data."
  }
}

has_memorised <- function(fit) {
  rows <- fit$tree$n[1L]
  sizes <- fit$tree$n[is_leaf(fit$tree)]
  unchecked <- is.null(fit$path$cv_error) &&
    fit$shrink == 0 &&
    !any(c("prune", "cp", "prune_tree") %in% fit$limits)
  # Where one value or class is common, a few large leaves hide many tiny ones.
  small <- mean(sizes) <= 8 || sum(sizes <= 2L) >= max(5, length(sizes) / 3)
  # With an exposure, R-squared mostly measures that.
  rsq <- if (is.null(fit$exposure)) fit$scores$rsq
  perfect <- rows >= 100L && isTRUE((rsq %||% fit_scores(fit)$explained) > 0.98)
  unchecked && rows >= 10L && (mean(sizes) <= 2 || (small && perfect))
}
