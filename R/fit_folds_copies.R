# Finds identical rows, and tells copies from rows that repeat by nature.
#
# A copy that is tested while its original trains makes noise look predictable,
# so copies share a fold. But where few different rows are possible, as in a
# cross-table, new rows will repeat too, and each case is held out on its own.

# The rows in use, `sorted` by their values, so that neither the order of rows
# and columns nor a column's units matter. For each run of identical rows, the
# result has its `first` row, `response` and `cases`. A run of up to
# `most_copies` cases is held out whole. The result also says whether there are
# such `copies`, and how many `units` can be held out separately.
identical_rows <- function(data, rows, counts) {
  columns <- data$columns[order(as.character(data$names), method = "radix")]
  keys <- c(list(data$response), columns, rows[c("weights", "exposure")])
  keys <- keys[lengths(keys) > 0L]
  runs <- sorted_runs(keys, which(rows$used))
  ends <- c(runs$starts[-1L] - 1, length(runs$sorted))
  runs$cases <- if (is.null(counts)) {
    ends - runs$starts + 1
  } else {
    diff(c(0, cumsum(counts[runs$sorted])[ends]))
  }
  runs$first <- runs$sorted[runs$starts]
  runs$response <- data$response[runs$first]
  runs$most_copies <- most_copies(runs, data$columns)
  repeats <- runs$cases[runs$cases > 1]
  natural <- repeats[repeats > runs$most_copies]
  runs$copies <- length(natural) < length(repeats)
  runs$units <- length(ends) + sum(natural - 1)
  runs
}

# A few rows that are far more common than any others repeat by nature, as the
# zeros of inactive customers do.
most_copies <- function(runs, columns) {
  # Any repeats in a resample of distinct rows are copies.
  if (max(runs$cases) == 1) {
    return(Inf)
  }
  if (repeat_by_nature(runs, columns)) {
    return(1)
  }
  commonest <- utils::head(sort(runs$cases, decreasing = TRUE), 5L)
  max(9, 4 * min(commonest))
}

# A guided search holds out rows of its own, and so must be told the same.
with_dependence <- function(data, settings, used, groups) {
  if (!is_guided(settings)) {
    return(data)
  }
  used <- used %||% rep(TRUE, length(data$response))
  runs <- identical_rows(data, list(used = used), data$counts)
  data$layout$most_copies <- runs$most_copies
  data$layout$groups <- groups
  data
}

# The fold of each row, where a guided search must keep those of one together.
guided_groups <- function(settings, folds, rows) {
  if (is_guided(settings) && isTRUE(folds$grouped)) {
    replace(integer(rows), folds$row, folds$fold)
  }
}

# Some `rows`, `sorted` by a list of vectors, and the position in that order at
# which each run of ties `starts`.
sorted_runs <- function(keys, rows) {
  core(core_sorted_runs(lapply(keys, as.double), rows))
}

# Copying never gives the same predictors another response, so repeats are
# natural if that is common. So they are if the predictors have few possible
# combinations, as when they decide the response, and there are few different
# rows or many cases of each. But only copying repeats many responses that
# neither the predictors decide nor other rows share.
repeat_by_nature <- function(runs, columns) {
  if (length(columns) == 0L) {
    return(TRUE)
  }
  columns <- lapply(columns, `[`, runs$first)
  alike <- sorted_runs(columns, seq_along(runs$first))
  mixed <- diff(c(alike$starts, length(runs$first) + 1L)) > 1L
  repeated <- mixed | runs$cases[alike$sorted[alike$starts]] > 1
  again <- runs$response[runs$cases > 1]
  if (any(mixed) && length(unique(again)) > max(20, 0.9 * length(again))) {
    return(FALSE)
  }
  cases <- sum(runs$cases)
  saturated <- length(runs$first) <= max(20, cases / 4)
  sum(mixed) >= sum(repeated) / 4 ||
    (saturated && prod(vapply(columns, possible_values, 0)) <= 10 * cases)
}

# Many different fractions are measurements, which could have been anything.
possible_values <- function(x) {
  x <- unique(x)
  if (length(x) > 20L && any(x != trunc(x), na.rm = TRUE)) Inf else length(x)
}
