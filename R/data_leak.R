# Finds the response among its own predictors.

# Refuses predictors that read the one column that the response is made from.
# With more columns, as in `after - before`, each is a fair predictor. `shown`
# is from `picked_columns()`, and `needs` has the columns that predictors read.
check_response_apart <- function(shown, frame, needs) {
  columns <- c(names(frame$columns), names(shown$columns))
  source <- intersect(all.vars(shown$expr), columns)
  if (length(source) == 1L && source %in% needs) {
    x <- frame$columns[[source]]
    picked <- shown$columns[[source]] %||% x
    if (is.data.frame(picked)) {
      picked <- picked[[1L]]
    }
    if (is_vector(x) && identical(unname(picked), unname(x))) {
      abort(
        "leak",
        "The response is made from ", enumerate(source), ", which is also ",
        "among the predictors. Leave it out."
      )
    }
  }
}

# Finds a copy of the response under another name. It is refused unless the call
# names it outright. `values` are the terms' values, and `counts` is `NULL` or
# how many rows each stands for.
check_copies <- function(design, values, counts) {
  y <- design$y
  row <- if (is.na(y[1L])) which.min(is.na(y)) else 1L
  first <- comparable(y[row])
  starts_alike <- function(x) {
    is.atomic(x) && is.null(dim(x)) && comparable(x[row]) == first
  }
  for (j in which(vapply(values, starts_alike, NA))) {
    if (is_copy(values[[j]], y, counts)) {
      report_copy(design$terms$label[j], design$optional[j])
    }
  }
}

report_copy <- function(label, optional) {
  holds <- paste(
    "The predictor",
    enumerate(label),
    "holds the same values as the response. "
  )
  if (optional) {
    abort("leak", holds, "Leave it out, or name it in a formula to keep it.")
  }
  warn("leak", holds, "Leave it out unless that is meant.")
}

comparable <- function(x) {
  if (is.object(x) && is.factor(x)) as.character(x) else unclass(x)
}

# In a handful of rows, two columns may well be alike by design.
is_copy <- function(x, y, counts) {
  top <- seq_len(min(length(y), 20L))
  if (!all(comparable(x[top]) == comparable(y[top]), na.rm = TRUE)) {
    return(FALSE)
  }
  y <- comparable(y)
  same <- comparable(x) == y
  count <- function(rows) sum(rows * (counts %||% 1))
  all(same, na.rm = TRUE) &&
    count(!is.na(same)) >= max(10, count(!is.na(y)) / 2) &&
    length(unique(y[!is.na(same)])) > 1L
}
