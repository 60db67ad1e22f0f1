# The pieces of a query on a lazy table. Arguments are strings of SQL, unless
# described otherwise.

#' @param columns Character vector. Any names become those of the result.
#' @param from,where,group The clauses; the last two may be `NULL`.
#' @noRd
sql_select <- function(columns, from, where = NULL, group = NULL) {
  aliases <- names(columns) %||% character(length(columns))
  named <- paste0(columns, ifelse(nzchar(aliases), " AS ", ""), aliases)
  clauses <- c(
    "SELECT",
    toString(named),
    "FROM",
    from,
    if (!is.null(where)) c("WHERE", where),
    if (!is.null(group)) c("GROUP BY", group)
  )
  paste(clauses, collapse = " ")
}

# The line ends in case the query ends in a comment.
sql_subquery <- function(query) paste0("(", query, "\n) t")

sql_whole <- function(x) sprintf("%.0f", as.double(x))

sql_count <- function(db, where = NULL) {
  rows <- if (is.null(where)) "*" else paste("CASE WHEN", where, "THEN 1 END")
  sql_double(paste0("COUNT(", rows, ")"), db)
}

#' A table of literals
#'
#' @param columns Named list of character vectors.
#' @param name String: its alias.
#' @noRd
sql_literals <- function(columns, name) {
  rows <- paste0("(", do.call(paste, c(unname(columns), sep = ", ")), ")")
  sprintf(
    "(WITH v(%s) AS (VALUES %s) SELECT * FROM v) %s",
    toString(names(columns)),
    toString(rows),
    name
  )
}

#' The outcome that the column `j` picks, counting from 1
#'
#' @param outcomes Character vector.
#' @noRd
sql_by_repeat <- function(outcomes) {
  sql_search(sprintf("j <= %d", seq_along(outcomes)), outcomes)
}

#' The first outcome whose test holds, or else the last, found by halving
#'
#' @param tests Character vector. Where one holds, so do all after it.
#' @param outcomes Character vector.
#' @noRd
sql_search <- function(tests, outcomes) {
  while (length(outcomes) > 1L) {
    first <- seq(1L, length(outcomes) - 1L, by = 2L)
    outcomes[first] <- sprintf(
      "CASE WHEN %s THEN %s ELSE %s END",
      tests[first],
      outcomes[first],
      outcomes[first + 1L]
    )
    outcomes <- outcomes[-(first + 1L)]
    tests <- tests[-first]
  }
  unname(outcomes)
}

#' The outcome of the node that a row is in
#'
#' The larger branch continues its parent's `CASE`, so that the nesting grows
#' with the logarithm of the nodes and not with their depth.
#'
#' @param forks List of `parent`, `depth` and `test` (whether a row of the
#'   parent is in it), by node. The root is 1, and siblings are 2k and 2k + 1.
#' @param nodes Integer vector, of which none lies below another.
#' @param outcomes Character vector: one for each.
#' @param otherwise The outcome for other rows.
#' @noRd
sql_route <- function(forks, nodes, outcomes, otherwise) {
  count <- length(forks$parent)
  branches <- character(count)
  last <- rep(otherwise, count)
  size <- integer(count)
  last[nodes] <- outcomes
  size[nodes] <- 1L
  whole <- function(i) {
    cased <- paste0("CASE ", branches[i], "ELSE ", last[i], " END")
    ifelse(nzchar(branches[i]), cased, last[i])
  }
  for (depth in rev(seq_len(max(forks$depth[nodes])))) {
    left <- unique(which(size > 0L & forks$depth == depth) %/% 2L * 2L)
    large <- left + (size[left] < size[left + 1L])
    small <- 2L * left + 1L - large
    branch <- paste("WHEN", forks$test[small], "THEN", whole(small), "")
    parent <- forks$parent[left]
    branches[parent] <- paste0(branch, branches[large])
    last[parent] <- last[large]
    size[parent] <- size[small] + size[large]
  }
  whole(1L)
}

#' How far into a range a value lies: `(x * unit - base) / width`
#'
#' @param lower,upper Double vectors.
#' @return A list of the three. `width` is 0 where an end is infinite.
#' @noRd
part_scale <- function(lower, upper) {
  # A width may overflow, but not that of the halves.
  unit <- ifelse(is.finite(upper - lower), 1, 0.5)
  width <- upper * unit - lower * unit
  width[!is.finite(width)] <- 0
  list(unit = unit, base = lower * unit, width = width)
}

#' Which of `parts` equal parts of a range a value is in, counted from `first`
#'
#' Some databases round, and others truncate. It matters only that a higher
#' value never has a lower part.
#'
#' @param x The value.
#' @param lower,upper,parts,first Numeric vectors.
#' @param db List from `sql_dialect()`.
#' @noRd
sql_part <- function(x, lower, upper, parts, first, db) {
  scale <- (parts - 1) / (upper - lower)
  part <- sprintf(
    "CAST((%s - %s) * %s AS INTEGER) + %s",
    x,
    sql_number(lower, db),
    sql_number(scale, db),
    sql_whole(first)
  )
  ifelse(is.finite(scale) & scale > 0, part, sql_whole(first))
}

#' A predictor as the number that R holds for it, or 0 or 1 if it is logical
#'
#' @inheritParams sql_predictor
#' @noRd
sql_encoded <- function(j, fit, db) {
  sql <- sql_predictor(j, fit, db)
  kind <- fit$predictors$kind[j]
  template <- if (kind == "logical") {
    "CASE WHEN %1$s THEN 1 WHEN NOT %1$s THEN 0 END"
  } else {
    db$elapsed[[kind]] %||% "%s"
  }
  sql_double(sprintf(template, sql), db)
}
