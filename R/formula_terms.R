# Computes a formula's terms, on the training rows and on new ones.

# `terms` is a list of `label`, `expr`, `needs`, `env` and `inputs`.
evaluate_terms <- function(terms, which, frame) {
  values <- terms$expr[which]
  plain <- vapply(values, is.character, NA)
  values[plain] <- frame$columns[as.character(values[plain])]
  if (all(plain, lengths(values) == frame$rows)) {
    return(values)
  }
  for (k in which(!plain)) {
    columns <- term_columns(terms, which[k], frame)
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

# The value of one computed term, whatever the session's options.
compute_term <- function(expr, columns, terms) {
  before <- options(scipen = 10L, digits = 7L, OutDec = ".")
  on.exit(options(before))
  if (any(vapply(columns, is.factor, NA))) {
    factors <- lapply(terms$inputs, `[`, lengths(terms$inputs$levels) > 0L)
    expr <- explicit_term(expr, factors, FALSE)
  }
  # poly() takes a second variable with one value for its degree.
  one_row <- length(columns) > 1L && NROW(columns[[1L]]) == 1L
  if (one_row && call_name(expr) == "poly") {
    twice <- lapply(columns, take_rows, c(1L, 1L))
    return(take_rows(eval(expr, twice, terms$env), 1L))
  }
  # A spline fails without any observed value, so it gets one more row.
  if (function_name(expr) %in% c("ns", "bs") && !is.null(expr$Boundary.knots)) {
    x <- eval(expr[[2L]], columns, terms$env)
    if (all(is.na(x))) {
      expr[[2L]] <- call("c", x, call("[", expr$Boundary.knots, 1L))
      return(take_rows(eval(expr, columns, terms$env), seq_along(x)))
    }
  }
  eval(expr, columns, terms$env)
}
