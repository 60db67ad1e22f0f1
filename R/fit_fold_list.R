# Folds that list their own rows: each is a list of `train` and `test`, which
# hold row numbers.

is_fold_list <- function(folds) is.list(folds) && !inherits(folds, "POSIXlt")

#' The argument `folds` as a checked list of such folds
#'
#' @param folds A list of folds, one fold, or an rsample `rset` or `rsplit`.
#' @param rows Number of rows in the data.
#' @noRd
read_fold_list <- function(folds, rows) {
  if (inherits(folds, "rset")) {
    folds <- folds$splits
  } else if (inherits(folds, "rsplit") || "train" %in% names(folds)) {
    folds <- list(folds)
  }
  if (length(folds) == 0L) {
    abort("argument", "`folds` is an empty list. Give at least one fold.")
  }
  unname(Map(read_fold, folds, seq_along(folds), rows))
}

read_fold <- function(fold, number, rows) {
  if (inherits(fold, "rsplit")) {
    fold <- split_rows(fold, rows)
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

#' @param split An rsample `rsplit`.
#' @param rows Number of rows in the data.
#' @noRd
split_rows <- function(split, rows) {
  if (!requireNamespace("rsample", quietly = TRUE)) {
    abort("argument", "These `folds` need the package rsample. Install it.")
  }
  if (nrow(split$data) != rows) {
    abort(
      "length",
      "`folds` was made from ", count_of(nrow(split$data), "row"),
      ", but the data has ", format_count(rows), ". Make it from the same data."
    )
  }
  list(
    train = as.integer(split, data = "analysis"),
    test = as.integer(split, data = "assessment")
  )
}

#' Folds of the rows that `subset` keeps
#'
#' @param folds List from `read_fold_list()`.
#' @param kept Integer vector: those rows.
#' @noRd
subset_folds <- function(folds, kept) {
  lapply(folds, lapply, function(numbers) {
    rep(seq_along(kept), tabulate(numbers, max(kept))[kept])
  })
}

#' Folds as the core reads them: of the rows in use, ascending
#'
#' @inheritParams read_fold_list
#' @param used Logical vector: the rows in use.
#' @noRd
used_folds <- function(folds, rows, used) {
  folds <- lapply(read_fold_list(folds, rows), lapply, function(numbers) {
    sort(numbers[used[numbers]])
  })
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
  folds
}

#' A fit's `validation` from listed folds
#'
#' Scores count a row each time it is tested, and intervals only the first time.
#'
#' @param fit A fit with its training rows.
#' @param held_out Each test row's prediction, one fold after another: a double
#'   vector or, for classes, a matrix of shares.
#' @param folds List from `used_folds()`.
#' @noRd
listed_validation <- function(fit, held_out, folds) {
  tested <- unlist(lapply(folds, `[[`, "test"))
  fit$training <- lapply(fit$training, `[`, tested)
  partition <- length(tested) == fit$tree$n[1L] && anyDuplicated(tested) == 0L
  judge <- function(used) validation_of(fit, held_out, length(folds), used)
  validation <- judge(NULL)
  if (!is.null(validation$intervals) && anyDuplicated(tested) > 0L) {
    validation$intervals <- judge(!duplicated(tested))$intervals
  }
  baseline <- task_of(fit$settings)$baseline
  append(validation, if (!partition) baseline(fit, fit$training), after = 3L)
}

#' How well tested rows are predicted without a tree
#'
#' @param fit A fit.
#' @param rows List laid out as its training rows, all in use.
#' @return A list of `flat_loss`, their mean loss about their own best value,
#'   unless R-squared tells that. For classes, of `guessed`, their share in the
#'   largest training class.
#' @noRd
baseline_of_numbers <- function(fit, rows) {
  if (criterion_of(fit$settings)$squares) {
    return(NULL)
  }
  rates <- rate_rows(rows)
  every <- seq_along(rates$response)
  flat <- core(core_measure(rows_data(fit, NULL, rates), fit$settings, every))
  list(flat_loss = flat[["loss"]] / sum(rates$weights %||% length(every)))
}

baseline_of_classes <- function(fit, rows) {
  right <- rows$response == largest_class(fit) - 1
  weights <- rows$weights %||% rep(1, length(right))
  list(guessed = stats::weighted.mean(right, weights))
}
