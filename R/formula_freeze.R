# Makes each row's value of a term independent of the other rows. What the term
# learns from the training rows is written into it, and a term that still
# depends on its batch is refused.

# Returns the frozen `terms`, with their `inputs`, and the terms' `values`. The
# first term is the response.
freeze_terms <- function(terms, frame) {
  computed <- which(!vapply(terms$expr, is.character, NA))
  terms$inputs <- learn_inputs(terms$expr, terms$needs, frame)
  values <- evaluate_terms(terms, computed, frame)
  names(values) <- terms$label[computed]
  if (computed[1L] == 1L) {
    check_one_response(values[[1L]], terms$label[1L])
  }
  coded <- character()
  for (k in seq_along(computed)) {
    i <- computed[k]
    columns <- term_columns(terms, i, frame)
    compute <- function(expr, given = columns) {
      value_or_null(compute_term(expr, given, terms))
    }
    expr <- freeze_term(terms$expr[[i]], values[[k]], columns, compute)
    columns <- columns[names(columns) %in% all.vars(expr)]
    agrees <- probe_term(expr, values[[k]], columns, compute)
    if (anyNA(agrees)) {
      expr <- freeze_levels(expr, compute)
      agrees <- probe_term(expr, values[[k]], columns, compute)
    }
    # A term that still fails on a few rows will say so itself when predicting.
    if (!all(agrees, na.rm = TRUE)) {
      abort(
        "term",
        "The term `", terms$label[i], "` depends on the other rows, so it ",
        "would mean something else on new data. Write its constants or levels ",
        "into the formula, or compute it as a column of the data."
      )
    }
    if (reads_codes(expr, values[[k]], columns, compute)) {
      coded <- c(coded, names(columns))
    }
    terms$expr[[i]] <- expr
    terms$needs[[i]] <- as.character(names(columns))
  }
  inputs <- terms$inputs
  as_text <- inputs$kind == "category" & !inputs$name %in% coded
  inputs$levels[as_text] <- list(character())
  terms$inputs <- lapply(inputs, `[`, inputs$name %in% unlist(terms$needs))
  list(terms = terms, values = values)
}

summary_functions <- c(
  c("mean", "weighted.mean", "median", "quantile", "min", "max", "range"),
  c("sum", "sd", "var", "IQR", "mad", "nrow")
)

# `compute(expr)` is an expression's value on the training rows, or `NULL`.
freeze_term <- function(expr, value, columns, compute) {
  with_constants <- function(call, value) {
    if (identical(call[[1L]], quote(base::scale))) {
      call[[1L]] <- quote(scale)
    }
    if (function_name(call) == "cut") {
      call <- freeze_breaks(call, value, compute)
    }
    stats::makepredictcall(value, call)
  }
  freeze <- function(call, bound) {
    name <- function_name(call)
    if (name %in% c("with", "subset", "~", "quote")) {
      call
    } else if (any(all.vars(call) %in% bound)) {
      NULL
    } else if (name %in% summary_functions) {
      own_copy(compute(call))
    } else if (name %in% c("scale", "poly", "ns", "bs", "cut")) {
      freeze_arguments(with_constants(call, compute(call)), bound)
    }
  }
  freeze_arguments <- function(call, bound) {
    for (i in which(vapply(as.list(call), is.call, NA))) {
      call[[i]] <- map_names(call[[i]], as.name, freeze, bound)
    }
    call
  }
  expr <- with_constants(expr, value)
  # A lazy table's frame has no rows to learn from.
  if (NROW(value) > 0L) {
    expr <- freeze_arguments(expr, "")
  }
  if (any(vapply(columns, is.object, NA)) || "difftime" %in% all.names(expr)) {
    expr <- freeze_units(expr, compute)
  }
  expr
}

# Writes the breaks into `cut(x, 3)`. The outer intervals keep their labels, and
# also take the values beyond the training range.
freeze_breaks <- function(call, value, compute) {
  given <- value_or_null(match.call(cut.default, call))
  count <- compute(given$breaks)
  x <- if (is.numeric(count) && length(count) == 1L) compute(given$x)
  if (!is.numeric(x) || length(unique(x[!is.na(x)])) < 2L) {
    return(call)
  }
  ends <- as.double(range(x, na.rm = TRUE))
  breaks <- seq.int(ends[1L], ends[2L], length.out = as.integer(count + 1))
  given$breaks <- c(-Inf, breaks[-c(1L, length(breaks))], Inf)
  given$labels <- levels(value) %||% FALSE
  given$include.lowest <- TRUE
  given
}

# Writes the training levels into each `factor()`, for a term that fails without
# them, as `factor(am, labels = c("a", "m"))` does on one row.
freeze_levels <- function(expr, compute) {
  map_names(expr, as.name, function(call, bound) {
    name <- sub("^as[.]", "", function_name(call))
    if (name %in% c("factor", "ordered") && !any(all.vars(call) %in% bound)) {
      given <- match.call(factor, call)
      x <- if (is.null(given$levels)) compute(given$x)
      if (!is.null(x)) {
        given[[1L]] <- as.name(name)
        given$levels <- if (is.object(x)) levels(factor(x)) else sort(unique(x))
        given
      }
    }
  })
}

# Fixes the units of each difference of times, which R picks by the smallest.
# `converted` says that the value of `expr` is converted to known units later.
freeze_units <- function(expr, compute, converted = TRUE) {
  if (!is.call(expr) || call_name(expr) %in% opaque_functions) {
    return(expr)
  }
  passes_on <- converted && call_name(expr) %in% c("I", "(")
  is_cast <- call_name(expr) %in% c("as.numeric", "as.double")
  inner <- passes_on || (is_cast && length(expr) > 2L)
  for (i in which(vapply(as.list(expr), is.call, NA))) {
    expr[[i]] <- freeze_units(expr[[i]], compute, inner)
  }
  difference <- if (!converted) as_difftime_call(expr, compute)
  value <- if (!is.null(difference)) compute(difference)
  if (inherits(value, "difftime")) {
    difference$units <- units(value)
    expr <- difference
  }
  expr
}

# A call as one to `difftime()` that leaves the units open, or else `NULL`.
as_difftime_call <- function(expr, compute) {
  if (function_name(expr) == "difftime") {
    given <- match.call(difftime, expr)
    return(if (identical(given$units %||% "auto", "auto")) given)
  }
  is_time <- function(side) inherits(compute(side), "POSIXt")
  if (call_name(expr) == "-" && length(expr) == 3L) {
    if (is_time(expr[[2L]]) && is_time(expr[[3L]])) {
      call("difftime", expr[[2L]], expr[[3L]])
    }
  }
}

# For each of several batches of a few rows, whether they get the values that
# they have among all rows. It is `NA` where the term fails.
probe_term <- function(expr, value, columns, compute) {
  agrees <- function(rows, given = lapply(columns, take_rows, rows)) {
    alone <- compute(expr, given)
    if (is.null(alone)) {
      return(NA)
    }
    same_values(take_rows(alone, seq_along(rows)), take_rows(value, rows))
  }
  n <- NROW(value)
  if (n > 1L) {
    batches <- probe_rows(columns, n)
    c(vapply(batches, agrees, NA), agrees(1L, with_equal_times(columns)))
  }
}

# Besides a few fixed places, the probes are where capping, filling in or
# numbering shows: each column's extremes, first missing value and second value.
probe_rows <- function(columns, n) {
  telling <- lapply(Filter(is.atomic, columns), function(x) {
    x <- unclass(x)
    c(
      if (is.numeric(x)) c(which.min(x), which.max(x)),
      if (is.character(x)) which.max(x != x[which.min(is.na(x))]),
      if (anyNA(x)) which.max(is.na(x))
    )
  })
  single <- unique(c(1L, n %/% 2L, n, (unlist(telling) - 1L) %% n + 1L))
  # Rows go in twice, since some functions misread a variable with one value.
  c(lapply(single, rep, 2L), list(seq_len(min(n %/% 2L, 20L))))
}

# The first row, and then a copy in which all the times are the same. R picks
# the units of differences between times by the least of them.
with_equal_times <- function(columns) {
  pair <- lapply(columns, take_rows, c(1L, 1L))
  times <- which(vapply(pair, inherits, NA, "POSIXct"))
  for (j in times) {
    pair[[j]][2L] <- pair[[times[1L]]][1L]
  }
  pair
}

# Whether a term needs its factors' levels. If text serves as well, the fit does
# not store them.
reads_codes <- function(expr, value, columns, compute) {
  factors <- vapply(columns, is.factor, NA)
  if (!any(factors) || NROW(value) < 2L || is.ordered(value)) {
    return(any(factors))
  }
  columns[factors] <- lapply(columns[factors], as.character)
  from_text <- compute(expr, columns)
  is.null(from_text) ||
    !same_values(from_text, value) ||
    !all(probe_term(expr, value, columns, compute), na.rm = TRUE)
}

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
