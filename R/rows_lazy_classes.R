# A response of classes in a lazy table. Its distinct values are fetched, and
# stand for the rows in every check. In SQL a class is then its code.

# The distinct values of a term of classes, as from `lazy_labels()`, with each
# one's `n` and `weight`. `w` is the rows' weights in SQL.
class_labels_in <- function(table, term, terms, w = NULL) {
  value <- term_values(term, typed_terms(terms), table$frame)
  as_classes(value, term$name)
  count <- sql_count(table$db)
  labels <- lazy_labels(
    table,
    1L,
    term_draft(term, terms, value),
    c(w = w),
    c(n = count, weight = if (is.null(w)) count else "SUM(w)")
  )
  # Fractions get the advice to fit numbers, before they are found too many.
  without_rows(as_classes(labels$x, term$name))
  check_level_count(term$name, length(labels$x), labels$most)
  labels
}

# Each row's code: NULL without a class, and -1 for one that was not fetched.
sql_classes <- function(labels, codes, db) {
  kept <- !duplicated(labels$literals)
  other <- paste("CASE WHEN", labels$key, "IS NOT NULL THEN -1 END")
  sql_double(
    sql_switch(labels$key, labels$literals[kept], codes[kept], other),
    db
  )
}

# The weight of the class whose code is `y`, or NULL if the fit has none.
sql_class_weight <- function(y, response, db) {
  weights <- response$class_weights
  if (length(weights) > 0L) {
    tests <- paste(y, "<=", seq_along(weights) - 1L)
    sql_double(sql_search(tests, sql_number(weights, db)), db)
  }
}
