# Folds that list their own rows: each is a list of `train` and `test`, which
# hold row numbers.

is_fold_list <- function(folds) is.list(folds) && !inherits(folds, "POSIXlt")

# `folds` is a list of folds, one fold, or an rsample `rset` or `rsplit`.
read_fold_list <- function(folds, frame) {
  if (inherits(folds, "rset")) {
    folds <- folds$splits
  } else if (inherits(folds, "rsplit") || "train" %in% names(folds)) {
    folds <- list(folds)
  }
  if (length(folds) == 0L) {
    abort("argument", "`folds` is an empty list. Give at least one fold.")
  }
  splits <- Filter(function(fold) inherits(fold, "rsplit"), folds)
  checked <- NULL
  for (split in splits) {
    if (!identical(split$data, checked)) {
      check_split_data(split$data, frame)
      checked <- split$data
    }
  }
  unname(Map(read_fold, folds, seq_along(folds), frame$rows))
}

read_fold <- function(fold, number, rows) {
  if (inherits(fold, "rsplit")) {
    fold <- split_rows(fold)
  }
  if (!is.list(fold) || !all(c("train", "test") %in% names(fold))) {
    abort(
      "argument",
      "Each fold in a list must be `list(train = , test = )`, with row ",
      "numbers. Fold ", number, " is ", describe(fold), "."
    )
  }
  fold <- as.list(fold)[c("train", "test")]
  for (part in names(fold)) {
    x <- fold[[part]]
    if (!is.numeric(x) || !isTRUE(all(x >= 1 & x <= rows & x == trunc(x)))) {
      abort(
        "argument",
        "`", part, "` in fold ", number, " must hold row numbers from 1 to ",
        format_count(rows), ", not ", describe(x), ".",
        if (is.logical(x)) " Use `which()`."
      )
    }
    fold[[part]] <- as.integer(x)
  }
  both <- intersect(fold$train, fold$test)
  if (length(both) > 0L) {
    abort(
      "argument",
      "Fold ", number, " both trains and tests on row ", both[1L],
      ", so its score would be too good. Keep the two sets apart."
    )
  }
  fold
}

split_rows <- function(split) {
  if (!requireNamespace("rsample", quietly = TRUE)) {
    abort("argument", "These `folds` need the package rsample. Install it.")
  }
  list(
    train = as.integer(split, data = "analysis"),
    test = as.integer(split, data = "assessment")
  )
}

# A split knows its rows only by number. Columns may have been transformed since
# it was made, but more of them must be as they were than are just reordered.
check_split_data <- function(made_from, frame) {
  if (nrow(made_from) != frame$rows) {
    abort(
      "length",
      "`folds` was made from ", count_of(nrow(made_from), "row"), ", but the ",
      "data has ", format_count(frame$rows), ". Make it from the same data."
    )
  }
  shared <- intersect(names(made_from), names(frame$columns))
  votes <- unlist(Map(
    compare_column,
    as.list(made_from)[shared],
    frame$columns[shared]
  ))
  if (length(votes) > 0L && sum(votes) <= 0) {
    abort(
      "data",
      "`folds` was made from other rows than the data's, or from the same in ",
      "another order. Make it from the data as it is now."
    )
  }
}

# 1 if a column is as it was, -1 if it is reordered, 0 if it is changed, and
# `NULL` if it cannot tell.
compare_column <- function(old, new) {
  if (!is.atomic(old) || !is.atomic(new) || length(unique(old)) == 1L) {
    return(NULL)
  }
  values <- function(x) {
    if (is.factor(x)) as.character(x) else as.vector(unclass(x))
  }
  same <- function(f) {
    isTRUE(all.equal(f(values(old)), f(values(new)), tolerance = 0))
  }
  if (same(identity)) 1 else -same(sort)
}

# The folds of the rows whose numbers `subset` has `kept`.
subset_folds <- function(folds, kept) {
  lapply(folds, lapply, function(numbers) {
    rep(seq_along(kept), tabulate(numbers, max(kept))[kept])
  })
}

# A checked list of folds, in the form that fit_folds.R describes.
listed_folds <- function(folds, rows) {
  folds <- lapply(folds, lapply, function(row) sort(row[rows$used[row]]))
  for (k in seq_along(folds)) {
    empty <- names(which(lengths(folds[[k]]) == 0L))
    if (length(empty) > 0L) {
      abort(
        "argument",
        "Fold ", k, " has no `", empty[1L], "` row with a response and a ",
        "weight. Leave that fold out."
      )
    }
  }
  tests <- lapply(folds, `[[`, "test")
  row <- unlist(tests)
  fold <- rep(seq_along(tests), lengths(tests))
  times <- tabulate(row, length(rows$used))
  # Folds that test every row may be groups, as labels may.
  grouped <- all(times[rows$used] > 0L)
  list(
    row = row,
    fold = fold,
    cases = rows$counts[row],
    together = as.double(times[row]),
    train = lapply(folds, `[[`, "train"),
    grouped = grouped,
    group = if (grouped) fold
  )
}
