# Encodes a lazy table in SQL as data_encode.R does a frame: predictor j becomes
# the column `xj` of numbers or level codes, beside `y` and perhaps `w`.

# Each level is written into every query.
most_lazy_levels <- 1e5

#' Describe the predictors of a lazy table, and encode its rows
#'
#' @param table List from `lazy_table()`.
#' @param design List from `formula_design()`.
#' @param amounts Named character vector: `y` and perhaps `w`, in SQL.
#' @return `table`, with `predictors`, `weighted`, `used` (the condition for a
#'   row to count), `every_row` and `rows` (subqueries of all rows and of those
#'   that count), `encoded` (the `columns` of those and what they are `from`),
#'   and `labelled`, the number of those with each predictor's levels.
#' @noRd
encode_lazy <- function(table, design, amounts) {
  terms <- design$terms
  every <- seq_along(terms$label)
  values <- evaluate_terms(typed_terms(terms), every, design$frame)
  predictors <- learn_predictors(values, terms$label, NULL)$predictors
  draft <- list(terms = terms, predictors = predictors)
  table$weighted <- "w" %in% names(amounts)
  table$used <- sql_used(amounts)
  table$labelled <- rep(NA_real_, length(predictors$name))

  columns <- vapply(
    seq_along(predictors$name),
    sql_encoded,
    "",
    draft,
    table$db
  )
  from <- table$from
  for (j in which(predictors$kind %in% labelled_kinds)) {
    learned <- lazy_levels(table, j, draft, amounts)
    predictors$levels[j] <- list(learned$levels)
    table$labelled[j] <- learned$rows
    coded <- sql_codes(learned$key, learned$literals, learned$codes, j)
    columns[j] <- coded$column
    from <- paste(from, coded$join)
  }
  names(columns) <- encoded_names(seq_along(columns))
  table$predictors <- predictors
  table$encoded <- list(columns = c(columns, amounts), from = from)
  table$every_row <- sql_subquery(sql_select(table$encoded$columns, from))
  table$rows <- sql_subquery(sql_select("*", table$every_row, table$used))
  table
}

#' The rows that count, without the tests for gaps that the survey did not find
#'
#' Those tests can take a third of a pass.
#'
#' @param table List from `encode_lazy()`.
#' @param survey List from `survey_lazy()`.
#' @return A subquery.
#' @noRd
surveyed_rows <- function(table, survey) {
  db <- table$db
  names <- names(table$frame$columns)
  columns <- table$encoded$columns
  all_count <- all(survey$dropped == 0L)
  plain <- match(columns, sql_double(sql_column(names, db, "number"), db))
  gaps <- c(survey$has_missing, rep(!all_count, length(amount_names(table))))
  whole <- !is.na(plain) & !gaps
  columns[whole] <- sql_double(sql_column(names[plain[whole]], db), db)
  rows <- sql_subquery(sql_select(columns, table$encoded$from))
  if (all_count) rows else sql_subquery(sql_select("*", rows, table$used))
}

encoded_names <- function(j) sprintf("x%d", j)

amount_names <- function(table) c("y", if (table$weighted) "w")

#' Find the levels of a labelled predictor
#'
#' @inheritParams encode_lazy
#' @param j Integer: the predictor's index.
#' @param draft List of a fit's `terms` and `predictors`, without their levels.
#' @return A list of `levels`, the `rows` that have one, `key` (an expression
#'   that tells them apart), and its values' `literals` and `codes`.
#' @noRd
lazy_levels <- function(table, j, draft, amounts) {
  name <- draft$predictors$name[j]
  counted <- c(n = sql_count(table$db, table$used))
  found <- lazy_labels(table, j, draft, amounts, counted)
  check_level_count(name, length(found$x), found$most)
  count <- function(indexed) {
    index <- factor(indexed$index, seq_along(indexed$labels))
    as.vector(tapply(found$n, index, sum, default = 0))
  }
  learned <- learn_labels(found$x, name, draft$predictors$kind[j], count)
  kept <- which(found$n > 0 & !duplicated(found$literals))
  list(
    levels = learned$levels,
    rows = sum(found$n),
    key = found$key,
    literals = found$literals[kept],
    codes = learned$values[kept]
  )
}

#' Fetch the distinct values of a predictor
#'
#' @inheritParams lazy_levels
#' @param sums Named character vector: aggregates of `amounts` for each value.
#' @return A list of those, `x` (the values as R has them), `key` and `literals`
#'   as for `lazy_levels()`, and `most`. If there are more values than that,
#'   only one more is fetched.
#' @noRd
lazy_labels <- function(table, j, draft, amounts, sums) {
  db <- table$db
  kind <- draft$predictors$kind[j]
  term <- draft$predictors$term[j]
  column <- draft$terms$needs[[term]]
  key <- label <- sql_encoded(j, draft, db)
  if (!kind %in% c("logical", "number")) {
    label <- sql_column(column, db)
    key <- sql_key(table, column, draft$predictors$name[j])
  }
  most <- min(table$limit %/% (2 + length(sums)) - 1, most_lazy_levels)
  rows <- sql_select(c(k = key, label = label, amounts), table$from)
  query <- sql_select(
    c("k", "label", sums),
    sql_subquery(rows),
    "k IS NOT NULL",
    "k, label"
  )
  found <- lazy_query(table, query, "LIMIT", sql_whole(most + 1))
  x <- if (kind == "logical") {
    found$k == 1
  } else if (kind == "number") {
    as.double(found$k)
  } else if (nrow(found) == 0L) {
    character()
  } else {
    frame <- as_frame(stats::setNames(found["label"], column), table$argument)
    evaluate_terms(draft$terms, term, frame)[[1L]]
  }
  literals <- if (is.numeric(found$k)) {
    # To factor(), NaN is a level.
    replace(sql_number(found$k, db), is.nan(found$k), sql_double("'NaN'", db))
  } else if (is.list(found$k)) {
    # A key of bytes.
    db$quote_text(db$con, as.character(found$label))
  } else {
    db$quote_text(db$con, as.character(found$k))
  }
  c(
    lapply(found[names(sums)], as.double),
    list(x = x, key = key, literals = literals, most = most)
  )
}

#' An expression that tells the values of a column apart exactly
#'
#' @param table List from `lazy_table()`.
#' @param column,name Strings: the column, and the term that it is in.
#' @noRd
sql_key <- function(table, column, name) {
  db <- table$db
  sql <- sql_column(column, db)
  switch(
    column_kind(table$frame$columns[[column]], column),
    number = sql_double(sql, db),
    category = ,
    ordered = sprintf(db$exact, sql),
    abort(
      "lazy",
      "On a lazy table, ", enumerate(name), " must be made of text or ",
      "numbers. Use the column as it is."
    )
  )
}

check_level_count <- function(name, count, most) {
  if (count > most) {
    abort(
      "lazy",
      enumerate(name), " has more than ", format_count(most), " different ",
      "values, like an identifier, and that is too many to fetch. Leave it ",
      "out",
      if (most < most_lazy_levels) ", raise the option `cartreg.fetch_limit`",
      ", or convert it if it holds dates or numbers."
    )
  }
}

#' The codes of a key's values: by a `CASE` if they are few, or else by a join
#'
#' @param key String: an expression.
#' @param literals Character vector: its values.
#' @param codes Numeric vector: their codes.
#' @param j Integer: the predictor's index.
#' @return A list of the `column` and any `join` that it needs.
#' @noRd
sql_codes <- function(key, literals, codes, j) {
  if (length(codes) <= 16L) {
    return(list(column = sql_switch(key, literals, codes)))
  }
  names <- paste0("cartreg_", c("label", "code", "levels"), j)
  pairs <- stats::setNames(list(literals, sql_whole(codes)), names[1:2])
  list(
    column = names[2L],
    join = paste(
      "LEFT JOIN",
      sql_literals(pairs, names[3L]),
      "ON",
      key,
      "=",
      names[1L]
    )
  )
}

sql_switch <- function(key, literals, codes) {
  if (length(codes) == 0L) {
    return("CAST(NULL AS INTEGER)")
  }
  branches <- paste("WHEN", literals, "THEN", sql_whole(codes), collapse = " ")
  paste("CASE", key, branches, "END")
}
