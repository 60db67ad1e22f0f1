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
  for (k in which(!plain)) {
    columns <- match_inputs(
      frame$columns[terms$needs[[which[k]]]],
      terms$inputs,
      frame$argument
    )
    values[k] <- list(tryCatch(
      eval(values[[k]], columns, terms$env),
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
  value <- evaluate_terms(terms, i, frame)[[1L]]
  expr <- stats::makepredictcall(value, expr)

  columns <- frame$columns[terms$needs[[i]]]
  n <- frame$rows
  # Rows go in twice, since poly() misreads a variable with one value.
  probes <- c(
    lapply(c(1L, n %/% 2L, n), rep, 2L),
    list(seq_len(min(n %/% 2L, 20L)))
  )
  agrees <- function(rows) agrees_alone(rows, expr, columns, terms$env, value)
  if (n > 1L && !all(vapply(probes, agrees, NA))) {
    warn(
      "term",
      "The term `", terms$label[i], "` depends on the other rows, so it will ",
      "mean something else on new data. Write its constants into the formula, ",
      "or make it a column."
    )
  }
  expr
}

#' Whether a term gives some rows the same values without the others
#'
#' @param rows Integer vector.
#' @param expr A call.
#' @param columns Named list: the columns that it reads.
#' @param env The environment that it is evaluated in.
#' @param value Its value on all the rows.
#' @noRd
agrees_alone <- function(rows, expr, columns, env, value) {
  some <- function(x) {
    if (length(dim(x)) == 2L) x[rows, , drop = FALSE] else x[rows]
  }
  plain <- function(x) {
    if (is.factor(x)) as.character(x) else as.vector(unclass(x))
  }
  # A term that fails on a few rows will say so itself when predicting.
  tryCatch(
    suppressWarnings({
      alone <- eval(expr, lapply(columns, some), env)
      isTRUE(all.equal(plain(alone), plain(some(value))))
    }),
    error = function(e) TRUE
  )
}
