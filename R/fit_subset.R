# Fitting on some of the rows.

# Keeps the rows that `subset` picks, in a design and in the `values` of the
# arguments beside it.
subset_design <- function(design, values) {
  frame <- design$frame
  if (is.null(values$subset)) {
    return(list(design = design, values = values))
  }
  rows <- subset_rows(values$subset, frame)
  values$subset <- NULL
  by_row <- names(values)[lengths(values) > 1L]
  if (is_fold_list(values$folds)) {
    values$folds <- subset_folds(read_fold_list(values$folds, frame), rows)
    by_row <- setdiff(by_row, "folds")
  }
  for (name in by_row) {
    if (NROW(values[[name]]) != frame$rows) {
      abort(
        "length",
        "`", name, "` has ", count_of(NROW(values[[name]]), "value"),
        ", but there are ", count_of(frame$rows, "row"), " before `subset` ",
        "is taken. Give one for each."
      )
    }
    values[[name]] <- take_rows(values[[name]], rows)
  }
  needs <- c(design$terms$needs, design$response$needs, design$exposure$needs)
  needs <- unique(unlist(needs))
  needed <- names(frame$columns) %in% needs
  design$frame$columns <- lapply(frame$columns[needed], take_rows, rows)
  design$frame$rows <- length(rows)
  design$frame$row_names <- frame$row_names[rows]
  design$y <- take_rows(design$y, rows)
  list(design = design, values = values)
}

# Evaluates `fitting`, and says how rows are counted in an error that names one.
within_subset <- function(fitting, subset) {
  withCallingHandlers(fitting, cartreg_error = function(e) {
    if (!is.null(subset) && !is.null(e$unnumbered)) {
      e$message <- paste(e$message, "Rows are counted within `subset`.")
      stop(e)
    }
  })
}

# The numbers of the rows that `subset` picks. `NA` picks none.
subset_rows <- function(subset, frame) {
  every <- seq_len(frame$rows)
  given <- if (is_vector(subset)) subset[!is.na(subset)]
  rows <- if (is.logical(subset) && length(subset) %in% c(1L, frame$rows)) {
    which(rep_len(subset, frame$rows))
  } else if (is.character(given)) {
    match(given, frame$row_names %||% every)
  } else if (is.numeric(given) && (all(given >= 0) || all(given <= 0))) {
    every[column_numbers(given, "subset")]
  }
  if (is.null(rows) || anyNA(rows)) {
    abort(
      "argument",
      "`subset` must be TRUE or FALSE for each of the ",
      count_of(frame$rows, "row"), ", or hold the numbers or names of some. ",
      "It is ", describe(subset), "."
    )
  }
  if (length(rows) == 0L) {
    abort("empty", "`subset` leaves no rows.")
  }
  rows
}

take_rows <- function(x, rows) {
  if (length(dim(x)) == 2L) x[rows, , drop = FALSE] else x[rows]
}
