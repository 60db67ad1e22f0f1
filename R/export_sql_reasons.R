# The reasons of a leaf with an equation, which the database must rank row by
# row. The arithmetic is that of `equation_changes()`, step for step.

# `path` is the leaf's row of `path_contributions()`. Returns `n` expressions.
sql_equation_reasons <- function(equation, path, fit, values, db, n) {
  terms <- equation$terms
  number <- function(x) sql_number(x, db)
  filled <- term_sql(terms, fit$predictors, values, db)
  changes <- sprintf(
    "%s * (%s - (%s))",
    number(terms$slope),
    sql_within(filled, terms$least, terms$most, db),
    number(terms$centre)
  )
  scale <- sprintf(
    paste(
      "CASE WHEN cartreg_sum > %2$s THEN %2$s / cartreg_sum",
      "WHEN cartreg_sum < %1$s THEN %1$s / cartreg_sum",
      "WHEN cartreg_sum IS NULL THEN 0e0 ELSE 1e0 END"
    ),
    number(equation$lower),
    number(equation$upper)
  )
  # The sum is NULL where infinite terms cancel.
  sum <- sprintf(
    "CASE WHEN %s IS NOT NULL THEN %s END",
    sql_linear(0, terms$slope, filled, db),
    paste(changes, collapse = " + ")
  )
  credited <- credited_columns(fit)[terms$variable]
  own <- vapply(split(changes, credited), paste, "", collapse = " + ")
  at <- as.integer(names(own))
  least <- least_reason(fit)
  ranked <- sort(union(at, which(path[-length(path)] > least)))
  parts <- number(path)
  parts[at] <- sprintf("%s + (%s) * %s", parts[at], own, scale)
  labels <- db$string(names(path)[ranked])
  sql <- sql_top_reasons(parts[ranked], labels, least, db, n)
  ifelse(sql == "NULL", sql, sprintf(db$bind, sum, "cartreg_sum", sql))
}

# The `labels` of the `n` largest `parts` above `least`, as in `top_reasons()`.
sql_top_reasons <- function(parts, labels, least, db, n) {
  # Entries without a name rank above all that do not raise the prediction.
  reason <- function(k) {
    if (k > length(parts)) {
      return("NULL")
    }
    keys <- sprintf("-(%s)", c(rep(sql_number(least, db), k), parts))
    db$kth(sql_double(keys, db), c(rep("NULL", k), labels), k)
  }
  vapply(seq_len(n), reason, "")
}
