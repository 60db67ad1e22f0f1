# A response of classes in a lazy table. Its distinct values are fetched, and
# stand for the rows in every check. In SQL a class is then its code.

#' @export
learn_lazy_response.cart_classifier <- function(table, design, weights) {
  w <- lazy_weights(table, design, weights)
  labels <- class_labels_in(table, design$response, design$terms, w)
  design$y <- labels$x
  design$frame$rows <- length(labels$x)
  learned <- without_rows(learn_classes(design, labels$weight, design$settings))
  by_class <- row_class_weights(learned$y, learned$response) %||% 1
  mean <- stats::weighted.mean(
    learned$y,
    labels$weight * by_class,
    na.rm = TRUE
  )
  list(
    response = learned$response,
    y = sql_classes(labels, learned$y, table$db),
    agrees = function(stats) {
      stats$rows + stats$dropped[["zero"]] ==
        sum(labels$n[!is.na(learned$y)]) &&
        stats$range[1L] >= 0 &&
        isTRUE(all.equal(stats$mean, mean))
    }
  )
}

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
  # Amounts are told to be fitted as numbers, however many they are.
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

lazy_class_counts <- function(table, fit, amounts, count) {
  terms <- sprintf("CASE WHEN y = %d THEN 1 ELSE 0 END", seq_len(count) - 1L)
  leaf_sums(table, fit, amounts, NULL, sql_double(terms, table$db))
}

record_lazy_classes <- function(fit, table, amounts) {
  count <- length(fit$response$classes)
  fit$totals <- lazy_class_counts(table, fit, amounts, count)
  fit$scores <- task_of(fit$settings)$rescore(fit)
  fit
}

# The classes of new rows: `labels`, which are `first` and then any others, and
# `y`, each row's place among them in SQL, from 0.
lazy_classes <- function(table, fit, truth, first) {
  term <- truth_term(table, fit, truth)
  found <- class_labels_in(table, term, fit$terms)
  classes <- known_classes(found$x, fit$response, term$name)
  labels <- union(first, levels(classes))
  codes <- match(levels(classes), labels)[classes] - 1L
  list(labels = labels, y = sql_classes(found, codes, table$db))
}

lazy_tally <- function(fit, data, truth, weights) {
  table <- new_lazy_table(fit, data)
  classes <- lazy_classes(table, fit, truth, fit$response$levels)
  amounts <- c(y = classes$y, w = lazy_weights(table, fit, weights))
  check_lazy_amounts(table, fit, amounts, loss = FALSE)
  counts <- lazy_class_counts(table, fit, amounts, length(classes$labels))
  colnames(counts) <- classes$labels
  node_tally(fit, counts)
}

augment_lazy_classes <- function(fit, table, level) {
  labels <- fit$response$levels
  folded <- tolower(labels)
  twins <- labels[folded %in% folded[duplicated(folded)]]
  if (length(twins) > 0L) {
    abort(
      "lazy",
      "The classes ", enumerate(twins, "\""), " differ only in case, so a ",
      "database may confuse their columns. Name the columns yourself, with ",
      "`as_sql(fit, con, type = \"prob\")`."
    )
  }
  shares <- as.character(as_sql(fit, table$db$con, "prob"))
  names(shares) <- paste0(".prob_", labels)
  c(list(.fitted = as_sql(fit, table$db$con)), shares)
}
