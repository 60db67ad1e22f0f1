#' Give each row in use a fold, numbered from 1
#'
#' @param folds A count, a vector with a label for each row, or a list.
#' @param rows Number of rows.
#' @param used Result of `rows_in_use()`.
#' @param strata A vector with a value for each row, or `NULL`. Folds that are
#'   drawn share out the rows of each value evenly.
#' @return An integer vector, or `NULL` if one row leaves nothing to hold out.
#'   For a list, what `used_folds()` returns.
#' @noRd
assign_folds <- function(folds, rows, used, strata = NULL) {
  used <- used %||% rep(TRUE, rows)
  if (is_fold_list(folds)) {
    return(used_folds(folds, rows, used))
  }
  n <- sum(used)
  fold <- integer(rows)
  if (length(folds) == 1L) {
    count <- min(folds, n)
    if (n == 1L) {
      return(NULL)
    }
    fold[used] <- draw_folds(count, n, strata[used])
    return(fold)
  }
  if (!is_vector(folds) || length(folds) != rows) {
    abort(
      "argument",
      "`folds` must be a count, a list, or one label for each of the ",
      count_of(rows, "row"), ", not ", describe(folds), "."
    )
  }
  if (anyNA(folds[used])) {
    abort(
      "argument",
      "`folds` is missing", in_row(which(is.na(folds) & used)[1L]),
      ". Give every row a label."
    )
  }
  labels <- folds[used]
  if (inherits(labels, "POSIXt")) {
    labels <- as.double(labels)
  }
  if (inherits(labels, "integer64")) {
    labels <- as.character(labels)
  }
  labels <- unclass(labels)
  fold[used] <- match(labels, unique(labels))
  if (max(fold) < 2L) {
    abort(
      "argument",
      "`folds` has only one label, so no rows can be held out. ",
      "Use at least two."
    )
  }
  fold
}

#' @param count,n Numbers of folds and of rows.
#' @inheritParams assign_folds
#' @noRd
draw_folds <- function(count, n, strata) {
  dealt <- rep_len(seq_len(count), n)
  if (count == n) {
    dealt
  } else if (is.null(strata)) {
    sample(dealt)
  } else {
    replace(dealt, order(strata, sample.int(n)), dealt)
  }
}
