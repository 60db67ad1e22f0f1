# Divides the training rows into folds.
#
# Folds are a list of vectors with an element for each test, ordered by `fold`
# and then by `row`. A test holds out `cases` of the row's cases, and `together`
# held-out cases share the error of each. The list may also have
#   train     each fold's training rows, if they are not just the other cases
#   grouped   TRUE if the rows of a fold may err together
#   group     for each test, a number from 1 for those that may err together

# `folds` is the user's argument, `data` is the core's, and `rows` is from
# `weigh_rows()`. The result is `NULL` if one case leaves nothing to hold out.
assign_folds <- function(folds, data, rows, frame, settings, named) {
  rows <- unclass(rows)
  rows$used <- rows$used %||% rep(TRUE, frame$rows)
  counts <- rows$counts
  rows$counts <- counts %||% rep(1, frame$rows)
  if (is_fold_list(folds)) {
    return(listed_folds(read_fold_list(folds, frame), rows))
  }
  if (length(folds) != 1L) {
    return(labelled_folds(folds, rows))
  }
  runs <- identical_rows(data, rows, counts)
  if (sum(runs$cases) == 1) {
    return(NULL)
  }
  auto <- settings$prune == "auto"
  one_part <- auto && !"folds" %in% named && runs$units > most_to_cross_validate
  count <- if (one_part) 5L else min(folds, runs$units)
  dealt <- deal_cases(runs, count, auto, !is.null(data$layout$classes))
  tests <- share_among_rows(dealt, runs, counts)
  kept <- if (one_part) which(tests$fold == 1L) else seq_along(tests$fold)
  kept <- kept[order(tests$fold[kept], tests$row[kept], method = "radix")]
  tests <- lapply(tests, `[`, kept)
  tests$fold <- cumsum(c(TRUE, diff(tests$fold) > 0L))
  tests
}

labelled_folds <- function(labels, rows) {
  if (!is_vector(labels) || length(labels) != length(rows$used)) {
    abort(
      "argument",
      "`folds` must be a count, a list, or one label for each of the ",
      count_of(length(rows$used), "row"), ", not ", describe(labels), "."
    )
  }
  row <- which(rows$used)
  labels <- labels[row]
  if (anyNA(labels)) {
    abort(
      "argument",
      "`folds` is missing", in_row(row[is.na(labels)][1L]),
      ". Give every row a label."
    )
  }
  if (inherits(labels, "POSIXt")) {
    labels <- as.double(labels)
  }
  if (inherits(labels, c("integer64", "raw"))) {
    labels <- as.character(labels)
  }
  fold <- match(unclass(labels), sort(unique(unclass(labels))))
  if (max(fold) < 2L) {
    abort(
      "argument",
      "`folds` has only one label, so no rows can be held out. ",
      "Use at least two."
    )
  }
  row <- row[order(fold)]
  fold <- sort(fold)
  list(
    row = row,
    fold = fold,
    cases = rows$counts[row],
    together = rep(1, length(row)),
    grouped = TRUE,
    group = fold
  )
}

# Deals the cases of `identical_rows()` into `count` folds, like shuffled cards,
# so that each fold gets its share of every class. If the folds are `fixed`, the
# shuffle depends only on the sorted rows, and a number's range is shared out
# too. The result has the `run`, `fold` and `cases` of each part, by run.
#
# Only the response may guide the deal. Were each run shared out evenly, a fold
# would mirror the other rows, noise included, and favour the largest tree.
deal_cases <- function(runs, count, fixed, classes) {
  large <- which(runs$cases > max(20, 2 * count, runs$most_copies))
  run <- seq_along(runs$cases)
  cases <- runs$cases
  if (runs$units > length(run)) {
    natural <- cases > runs$most_copies
    run <- rep(run, replace(ifelse(natural, cases, 1), large, 0))
    cases <- replace(cases, natural, 1)[run]
  }
  n <- length(run)
  shuffle <- if (fixed) {
    fixed_uniforms(n)
  } else {
    replace(double(n), order(runs$first[run]), sample.int(n))
  }
  y <- if (classes || fixed) runs$response[run] else double(n)
  fold <- core(core_deal(y, shuffle, count, if (classes) 1L else count))
  dealt <- list(run = run, fold = fold, cases = cases)
  if (length(large) == 0L) {
    return(dealt)
  }
  dealt <- Map(c, dealt, split_runs(large, runs$cases, count, fixed))
  lapply(dealt, `[`, order(dealt$run))
}

# A long run is not dealt case by case: each fold takes a binomial share.
split_runs <- function(run, cases, count, fixed) {
  draw <- if (fixed) fixed_uniforms else stats::runif
  left <- cases[run]
  cases <- matrix(draw(length(run) * count), ncol = count)
  for (k in seq_len(count)) {
    cases[, k] <- stats::qbinom(cases[, k], left, 1 / (count - k + 1))
    left <- left - cases[, k]
  }
  some <- cases > 0
  list(
    run = run[row(cases)[some]],
    fold = col(cases)[some],
    cases = cases[some]
  )
}

# The dealt parts and the sorted rows cover the same cases in the same order, so
# a test ends wherever either does.
share_among_rows <- function(dealt, runs, counts) {
  if (
    is.null(counts) &&
      length(dealt$run) == length(runs$sorted) &&
      all(dealt$cases == 1)
  ) {
    ones <- dealt$cases
    return(list(
      row = runs$sorted,
      fold = dealt$fold,
      cases = ones,
      together = ones
    ))
  }
  part_ends <- cumsum(dealt$cases)
  row_ends <- if (is.null(counts)) {
    seq_along(runs$sorted)
  } else {
    cumsum(counts[runs$sorted])
  }
  ends <- sort(union(part_ends, row_ends))
  part <- findInterval(ends - 1, part_ends) + 1L
  tests <- list(
    row = runs$sorted[findInterval(ends - 1, row_ends) + 1L],
    fold = dealt$fold[part],
    cases = diff(c(0, ends)),
    together = if (runs$copies) dealt$cases[part] else rep(1, length(part))
  )
  tests$group <- if (runs$copies) part
  tests
}

# A deviance tree that is grown on zeros alone cannot split.
check_fold_events <- function(folds, data, settings) {
  if (is.null(folds) || criterion_of(settings)$least != 0) {
    return(invisible())
  }
  positive <- data$response > 0
  # No choice of folds can test a split on one event.
  if (sum(positive, na.rm = TRUE) == 1L) {
    return(invisible())
  }
  barren <- if (is.null(folds$train)) {
    held <- unique(folds$fold[positive[folds$row]])
    length(held) == 1L && max(folds$fold) > 1L
  } else {
    !all(vapply(folds$train, function(rows) any(positive[rows]), NA))
  }
  if (barren) {
    warn(
      "folds",
      "One fold holds every positive response, or trains on none, so ",
      "cross-validation cannot test a tree on them. Use other `folds`, or ",
      "limit the size directly."
    )
  }
}
