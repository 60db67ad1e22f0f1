# Rows and settings as the core takes them, to search again or to refit.

search_data <- function(fit, rows) {
  rows_data(fit, without_unseen(fit, rows$columns), rows)
}

# To a search, a level that the fit never saw is missing.
without_unseen <- function(fit, columns) {
  labelled <- which(fit$predictors$kind %in% labelled_kinds)
  for (j in intersect(labelled, which(lengths(columns) > 0L))) {
    columns[[j]][columns[[j]] == 0] <- NA
  }
  columns
}

# `columns` holds all the encoded predictors, or is NULL for none.
rows_data <- function(fit, columns, rows) {
  settings <- fit$settings
  if (length(columns) == 0L) {
    settings$monotone <- NULL
  }
  data <- core_data(
    lapply(fit$predictors, `[`, seq_along(columns)),
    as.list(columns),
    rows[["y"]],
    rows[["w"]],
    settings,
    fit$response$classes
  )
  data$counts <- rows$counts
  with_dependence(data, settings, rows[["used"]], rows[["fold"]])
}

# The settings for growing a part of a fit or a likeness of it, at its size.
growing_settings <- function(fit) {
  settings <- fit$settings
  # A little more, as a branch that was pruned at just this `cp` rounds anew.
  settings$cp <- min(chosen_cp(fit) * (1 + 1e-9), .Machine$double.xmax)
  settings$shrink <- fit$shrink
  settings
}

# The penalty at which cross-validation scored a fit's size, or else its `cp`.
chosen_cp <- function(fit) {
  path <- fit$path
  if (is.null(path$cv_error) || !"prune" %in% fit$limits) {
    return(fit$settings$cp)
  }
  size <- match(sum(is_leaf(fit$tree)), path$leaves)
  sqrt(path$cp[size]) * sqrt(path$cp[max(size - 1L, 1L)])
}

default_threads <- function() check_threads(getOption("cartreg.threads", 2))

require_data <- function(absent, rows) {
  if (absent) {
    abort(
      "argument",
      "`data` is missing. A fit keeps no copy of its predictors, so give ",
      rows, "."
    )
  }
}
