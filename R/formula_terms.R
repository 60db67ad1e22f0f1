# Computes a formula's terms, on the training rows and on new ones.

#' The values of some terms
#'
#' @param terms List of `label`, `expr`, `needs`, `env` and perhaps `inputs`.
#' @param which Integer vector: which terms.
#' @param frame List from `as_frame()`, with the columns that they need.
#' @noRd
evaluate_terms <- function(terms, which, frame) {
  values <- terms$expr[which]
  plain <- vapply(values, is.character, NA)
  values[plain] <- frame$columns[unlist(values[plain])]
  if (is.null(terms$inputs) && !all(plain)) {
    terms$inputs <- learn_inputs(terms$expr[which], terms$needs[which], frame)
  }
  for (k in which(!plain)) {
    columns <- match_inputs(
      frame$columns[terms$needs[[which[k]]]],
      terms$inputs,
      frame$argument
    )
    values[k] <- list(tryCatch(
      compute_term(values[[k]], columns, terms),
      error = function(e) {
        abort(
          "term",
          "The term `", terms$label[which[k]], "` cannot be computed from `",
          frame$argument, "`: ", conditionMessage(e)
        )
      }
    ))
  }
  for (k in which(lengths(values) != frame$rows)) {
    if (NROW(values[[k]]) != frame$rows) {
      abort(
        "length",
        "`", terms$label[which[k]], "` has ",
        count_of(NROW(values[[k]]), "value"), ", but there are ",
        count_of(frame$rows, "row"), "."
      )
    }
  }
  values
}

#' The value of one computed term, whatever the session's options
#'
#' @param expr A call.
#' @param columns Named list from `match_inputs()`.
#' @param terms List with `env` and perhaps `inputs`.
#' @noRd
compute_term <- function(expr, columns, terms) {
  before <- options(scipen = 10L, digits = 7L, OutDec = ".")
  on.exit(options(before))
  if (any(vapply(columns, is.factor, NA))) {
    factors <- lapply(terms$inputs, `[`, lengths(terms$inputs$levels) > 0L)
    expr <- explicit_term(expr, factors, FALSE)
  }
  # poly() takes a second variable with one value for its degree.
  if (
    call_name(expr) == "poly" &&
      length(columns) > 1L &&
      NROW(columns[[1L]]) == 1L
  ) {
    twice <- lapply(columns, take_rows, c(1L, 1L))
    return(take_rows(eval(expr, twice, terms$env), 1L))
  }
  eval(expr, columns, terms$env)
}

#' Fix what a term such as `poly()` or `scale()` learns from the training rows
#'
#' Warns if the term still depends on other rows, since new data would then be
#' put on another scale.
#'
#' @param terms List of `label`, `expr`, `needs` and `env`.
#' @param i Index of a term that is a call.
#' @param frame List from `as_frame()`.
#' @noRd
fixed_term <- function(terms, i, frame) {
  expr <- terms$expr[[i]]
  if (is.call(expr) && identical(expr[[1L]], quote(base::scale))) {
    expr[[1L]] <- quote(scale)
  }
  terms$inputs <- learn_inputs(terms$expr[i], terms$needs[i], frame)
  value <- evaluate_terms(terms, i, frame)[[1L]]
  expr <- stats::makepredictcall(value, expr)

  columns <- match_inputs(
    frame$columns[terms$needs[[i]]],
    terms$inputs,
    frame$argument
  )
  compute <- function(expr, given = columns) {
    tryCatch(
      suppressWarnings(compute_term(expr, given, terms)),
      error = function(e) NULL
    )
  }
  if (any(vapply(columns, is.object, NA)) || "difftime" %in% all.names(expr)) {
    expr <- with_fixed_units(expr, compute)
  }
  agrees <- function(rows, given = lapply(columns, take_rows, rows)) {
    alone <- compute(expr, given)
    # A term that fails on a few rows will say so itself when predicting.
    is.null(alone) ||
      same_values(take_rows(alone, seq_along(rows)), take_rows(value, rows))
  }
  probes <- if (frame$rows > 1L) probe_rows(columns, frame$rows)
  if (!all(vapply(probes, agrees, NA), agrees(1L, beside_no_time(columns)))) {
    warn(
      "term",
      "The term `", terms$label[i], "` depends on the other rows, so it will ",
      "mean something else on new data. Write its constants into the formula, ",
      "or make it a column."
    )
  }
  expr
}

#' Sets of rows on which to try a term without the others
#'
#' Besides a few fixed places, they are where capping or filling in shows: at
#' each column's extremes and its first gap.
#'
#' @param columns Named list: the columns that the term reads.
#' @param n Their number of rows.
#' @noRd
probe_rows <- function(columns, n) {
  telling <- lapply(Filter(is.atomic, columns), function(x) {
    ends <- if (is.numeric(unclass(x))) c(which.min(x), which.max(x))
    c(ends, if (anyNA(x)) which.max(is.na(x)))
  })
  single <- unique(c(1L, n %/% 2L, n, (unlist(telling) - 1L) %% n + 1L))
  # Rows go in twice, since some functions misread a variable with one value.
  c(lapply(single, rep, 2L), list(seq_len(min(n %/% 2L, 20L))))
}

#' The first row, and then a copy in which all the times are the same
#'
#' R picks the units of differences between times by the least of them.
#'
#' @inheritParams probe_rows
#' @noRd
beside_no_time <- function(columns) {
  pair <- lapply(columns, take_rows, c(1L, 1L))
  times <- which(vapply(pair, inherits, NA, "POSIXct"))
  for (j in times) {
    pair[[j]][2L] <- pair[[times[1L]]][1L]
  }
  pair
}

#' @param x,y Two values of a term.
#' @noRd
same_values <- function(x, y) {
  plain <- function(x) {
    if (is.factor(x)) {
      return(as.character(x))
    }
    if (inherits(x, "difftime")) {
      x <- column_numbers(x, "", "secs")
    }
    as.vector(unclass(x))
  }
  x <- plain(x)
  y <- plain(y)
  # Values that are all missing may have any type.
  identical(x, y) || all(is.na(x), is.na(y)) || isTRUE(all.equal(x, y))
}
