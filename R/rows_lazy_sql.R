# The pieces of a query on a lazy table. The names of `columns` become those
# of the result.

sql_select <- function(columns, from, where = NULL, group = NULL) {
  aliases <- rlang::names2(columns)
  named <- paste0(columns, ifelse(nzchar(aliases), " AS ", ""), aliases)
  clauses <- c(
    c("SELECT", toString(named), "FROM", from),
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

# A table called `name`, from a named list of vectors of literals.
sql_literals <- function(columns, name) {
  rows <- paste0("(", do.call(paste, c(unname(columns), sep = ", ")), ")")
  sprintf(
    "(WITH v(%s) AS (VALUES %s) SELECT * FROM v) %s",
    toString(names(columns)),
    toString(rows),
    name
  )
}

# The outcome that the column `j` picks, counting from 1.
sql_by_repeat <- function(outcomes) {
  sql_search(sprintf("j <= %d", seq_along(outcomes)), outcomes)
}

# The first outcome whose test holds, or else the last, found by halving. Where
# one test holds, so must all after it.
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

# How far into a range a value lies: `(x * unit - base) / width`. The width is 0
# where an end is infinite.
part_scale <- function(lower, upper) {
  # A width may overflow, but not that of the halves.
  unit <- ifelse(is.finite(upper - lower), 1, 0.5)
  width <- upper * unit - lower * unit
  width[!is.finite(width)] <- 0
  list(unit = unit, base = lower * unit, width = width)
}

# Which of `parts` equal parts of a range a value is in, counted from `first`.
# Some databases round, and others truncate. It matters only that a higher value
# never has a lower part.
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

# A predictor as the number that R holds for it, or 0 or 1 if it is logical.
sql_encoded <- function(j, fit, db) {
  sql <- sql_predictor(j, fit, db)
  kind <- fit$predictors$kind[j]
  template <- if (kind == "logical") {
    "CASE %s WHEN TRUE THEN 1 WHEN FALSE THEN 0 END"
  } else {
    db$elapsed[[kind]] %||% "%s"
  }
  sql_double(sprintf(template, sql), db)
}
