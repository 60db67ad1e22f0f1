# What `prune = "auto"` does with the number of cases. The rule that picks the
# size is in the core's cross_validate.cpp.

auto_leaf_rows <- 3
fewest_to_hold_out <- 20
most_to_cross_validate <- 1e5

# `named` holds the names of the call's arguments.
auto_settings <- function(settings, named, cases) {
  sized <- settings$prune == "auto" && cases >= fewest_to_hold_out
  if (sized && !"min_samples_leaf" %in% named) {
    settings$min_samples_leaf <- auto_leaf_rows
  }
  settings
}

# A guided search makes a row for each case.
check_guided_counts <- function(settings, counts, cases) {
  if (settings$search == "guided" && !is.null(counts) && cases > 1e7) {
    abort(
      "limit",
      "A guided search expands `counts`, and ", format_count(cases), " cases ",
      "are more than its limit of 10,000,000. Give them as `weights`, as in ",
      "`weights = 1 * n`, or use the greedy search."
    )
  }
}

# A table that is too small to choose a size on is grown as without `prune`.
settings_for_core <- function(settings, cases) {
  if (settings$prune == "auto" && cases < fewest_to_hold_out) {
    settings$prune <- "none"
  }
  settings
}

# Class weights can give a few rows so much of the held-out error that no split
# of the other classes makes up for it.
warn_tiny_class <- function(fit, rows) {
  weights <- fit$response$class_weights
  tried <- is_guided(fit$settings) || length(fit$path$cv_error) > 1L
  if (length(weights) < 3L || !tried || length(used_predictors(fit)) > 0L) {
    return(invisible())
  }
  shares <- prop.table(fit$totals[1L, ] * weights)
  for (k in which(shares > pmax(0.1, 3 * prop.table(fit$totals[1L, ])))) {
    cases <- count_cases(rows, rows$y %in% (k - 1) & (rows$used %||% TRUE))
    if (cases < 10) {
      warn(
        "tiny_class",
        "No split helps on held-out rows, where `class_weights` give ",
        round(100 * shares[k]), "% of the weight to the ",
        count_of(cases, "row"), " of ",
        enumerate(fit$response$classes[k], "\""),
        ". Merge that class or leave it out, or use `costs` instead."
      )
    }
  }
}
