# The table that a fit is asked about.

# A vector stands for the only column that the fit was given, or is one row if
# it names the columns. A `table` has a row for each cell, and its `counts`.
new_frame <- function(fit, data, argument = "newdata") {
  if (!is.null(fit$preprocessor$blueprint)) {
    return(preprocess(fit, as_frame(data, argument)))
  }
  if (is.data.frame(data)) {
    return(as_frame(data, argument))
  }
  needs <- unique(unlist(fit$terms$needs))
  if (is.table(data) && any(names(dimnames(data)) %in% needs)) {
    cells <- as.data.frame(data)
    frame <- as_frame(cells, argument)
    return(c(frame, list(counts = plain_term(names(cells)[ncol(cells)]))))
  }
  if (is_vector(data) && all(length(needs) > 0L, needs %in% names(data))) {
    data <- as.list(data)
  }
  frame <- as_frame(data, argument, if (length(needs) == 1L) needs else "x")
  check_width(data, needs, argument)
  frame
}

# as_frame() words the refusal of a lazy table.
check_in_memory <- function(data, argument) {
  if (is_lazy(data)) as_frame(data, argument)
}

# Columns that are matched by position must not be more than in training.
check_width <- function(data, needs, argument) {
  width <- if (is.matrix(data) && is.null(colnames(data))) ncol(data) else 0L
  by_place <- identical(needs, sprintf("x%d", seq_along(needs)))
  if (by_place && width > length(needs)) {
    abort(
      "length",
      "The tree was fitted on ", count_of(length(needs), "column"), ", but `",
      argument, "` has ", width, " without names. Give the same columns, in ",
      "the same order."
    )
  }
}

# A term that is not a predictor is a list of `name`, `expr` and `needs`, like a
# fit's `response`. It shares the environment and inputs of the fit's `terms`.
term_values <- function(term, terms, frame) {
  terms$label <- term$name
  terms$expr <- list(term$expr)
  terms$needs <- list(term$needs)
  evaluate_terms(terms, 1L, frame)[[1L]]
}

plain_term <- function(name) list(name = name, expr = name, needs = name)

has_term <- function(frame, term) {
  all((term$needs %||% NA) %in% names(frame$columns))
}

# Refuses a table without the columns that the response `needs`, which is NA if
# they are not known.
require_truth <- function(frame, needs, offers_truth = TRUE) {
  absent <- setdiff(needs, names(frame$columns))
  if (length(absent) > 0L) {
    abort(
      "absent",
      "`", frame$argument, "` lacks the response",
      if (anyNA(absent)) {
        ", or the tree cannot tell which column that is. Fit with a formula"
      } else {
        paste0(" ", enumerate(absent), ". Add it")
      },
      if (offers_truth) ", or give the observed values as `truth`", "."
    )
  }
  frame
}
