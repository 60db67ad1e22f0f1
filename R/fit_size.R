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
