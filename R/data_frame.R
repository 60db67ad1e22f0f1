# Any kind of table as a frame: a list of `columns`, their number of `rows`, the
# `argument` that held them, any `row_names` and, if it was a vector, a
# description in `vector`. A vector's column is named `lone`.
as_frame <- function(x, argument, lone = "x") {
  row_names <- vector <- NULL
  if (inherits(x, "data.frame")) {
    rows <- .row_names_info(x, 2L)
    if (is.character(.row_names_info(x, 0L))) {
      row_names <- row.names(x)
    }
    columns <- .subset(x, seq_along(x))
  } else if (is.matrix(x) && is.atomic(x)) {
    rows <- nrow(x)
    check_size(ncol(x), "columns")
    columns <- lapply(seq_len(ncol(x)), function(j) unname(x[, j]))
    names(columns) <- colnames(x) %||% sprintf("x%d", seq_along(columns))
  } else if (is_vector(x)) {
    rows <- length(x)
    columns <- stats::setNames(list(x), lone)
    vector <- describe(x)
  } else if (is_column_list(x)) {
    rows <- NROW(x[[1L]])
    columns <- x
  } else if (is_lazy(x)) {
    abort(
      "lazy",
      "`", argument, "` cannot be a lazy table here. Fetch the rows with ",
      "`dplyr::collect()`, or use `augment()` to predict in the database."
    )
  } else {
    abort(
      "data",
      "`", argument, "` must be a data frame, a matrix, a vector or a named ",
      "list of columns of one length, not ", describe(x), ".",
      if (inherits(x, "Matrix")) {
        " Convert it with `as.matrix()`."
      } else if (is.object(x)) {
        " Convert it with `as.data.frame()` or `dplyr::collect()`."
      }
    )
  }
  check_size(rows, "rows")
  if (is.null(names(columns))) {
    names(columns) <- character(length(columns))
  }
  list(
    columns = columns,
    rows = rows,
    argument = argument,
    row_names = row_names,
    vector = vector
  )
}

is_vector <- function(x) {
  (is.atomic(x) && !is.null(x) && length(dim(x)) < 2L) || inherits(x, "POSIXlt")
}

is_column_list <- function(x) {
  is.list(x) &&
    !is.object(x) &&
    !is.null(names(x)) &&
    length(unique(vapply(x, NROW, 0))) == 1L
}

# Checks that the wanted columns are there, once each.
check_columns <- function(frame, wanted) {
  wanted <- as.character(wanted)
  present <- names(frame$columns)
  if (anyNA(wanted) || !all(nzchar(wanted))) {
    abort(
      "names",
      "Column ", which(is.na(present) | !nzchar(present))[1L], " of `",
      frame$argument, "` has no name. Name it, or leave it out."
    )
  }
  dots <- wanted[startsWith(wanted, "..")]
  if (length(dots) > 0L && any(grepl("^[.][.]([.]|[0-9]+)$", dots))) {
    abort(
      "names",
      "R reserves names such as `...` and `..1`. Rename ", enumerate(dots), "."
    )
  }
  if (anyNA(match(wanted, present))) {
    absent <- setdiff(wanted, present)
    abort(
      "absent",
      "`", frame$argument, "` has no column", plural(length(absent)), " ",
      enumerate(absent, most = 20L), ". ", absence_hint(frame, absent)
    )
  }
  if (anyDuplicated(present) > 0L) {
    twice <- intersect(present[duplicated(present)], wanted)
    if (length(twice) > 0L) {
      abort(
        "names",
        "`", frame$argument, "` has more than one column named ",
        enumerate(twice), ". Give each column its own name."
      )
    }
  }
}

# Refuses new data for terms such as `d$y`, which name the training table.
check_tables <- function(frame, terms, needs) {
  for (table in setdiff(needs, c(names(frame$columns), NA))) {
    if (any(vapply(terms, picks_from, NA, table))) {
      abort(
        "absent",
        "The formula takes a column from ", enumerate(table), ", so it cannot ",
        "be found in `", frame$argument, "`. Drop ",
        enumerate(paste0(table, "$")),
        " or the brackets, name the column alone, and fit again with `data`."
      )
    }
  }
}

picks_from <- function(expr, table) {
  head <- call_name(expr)
  picks <- head %in% c("$", "[[") || (head == "[" && length(expr) > 3L)
  (picks && identical(expr[[2L]], as.name(table))) ||
    (is.call(expr) && any(vapply(as.list(expr), picks_from, NA, table)))
}

# Refuses series, in a named list, whose rows stand for different times.
check_aligned_series <- function(columns) {
  series <- columns[vapply(columns, is.object, NA)]
  if (length(series) < 2L) {
    return(invisible())
  }
  series <- series[vapply(series, inherits, NA, c("ts", "zoo"))]
  times <- lapply(series, function(x) attr(x, "index") %||% c(stats::time(x)))
  for (j in seq_along(times)[-1L]) {
    pair <- lapply(times[c(1L, j)], as.double)
    if (diff(lengths(pair)) != 0L || any(abs(pair[[1L]] - pair[[2L]]) > 1e-5)) {
      span <- function(j) {
        ends <- vapply(as.list(range(times[[j]])), format, "")
        paste(enumerate(names(times)[j]), "covers", ends[1L], "to", ends[2L])
      }
      abort(
        "times",
        "The times differ: ", span(1L), ", and ", span(j), ". Align the ",
        "series with `ts.intersect()` or `merge()`."
      )
    }
  }
}
