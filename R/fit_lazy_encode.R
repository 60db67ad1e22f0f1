# Encodes a lazy table in SQL as data_encode.R does a frame: predictor j becomes
# the column `xj` of numbers or level codes, beside `y` and perhaps `w`.

# Each level is written into every query.
most_lazy_levels <- 1e5

# A fit's `terms` and `predictors`, without any levels, and each predictor's
# value in `sql`. It needs no query.
lazy_draft <- function(table, design) {
  terms <- design$terms
  every <- seq_along(terms$label)
  # A function such as max() warns that there are no rows.
  values <- suppressWarnings(evaluate_terms(
    typed_terms(terms),
    every,
    design$frame
  ))
  predictors <- learn_predictors(values, terms$label, NULL)$predictors
  draft <- list(terms = terms, predictors = predictors)
  every <- seq_along(predictors$name)
  c(draft, list(sql = vapply(every, sql_encoded, "", draft, table$db)))
}

# Adds to `table`:
#   design           without its identifiers
#   predictors, weighted
#   used             the condition for a row to count
#   encoded          the `columns` in SQL, and what they are `from`
#   every_row, rows  subqueries of all rows, and of those that count
#   labelled         how many of those have a level of each predictor, or NA
encode_lazy <- function(table, design, amounts) {
  table$weighted <- "w" %in% names(amounts)
  table$used <- sql_used(amounts)
  draft <- lazy_draft(table, design)
  counted <- c(n = sql_count(table$db, table$used))
  labels <- lapply(seq_along(draft$sql), function(j) {
    if (draft$predictors$kind[j] %in% labelled_kinds) {
      lazy_labels(table, j, draft, amounts, counted)
    }
  })
  names(labels) <- draft$predictors$name
  plain <- labels[vapply(draft$terms$expr, is.character, NA)]
  check_text_numbers(Filter(is.character, lapply(plain, \(l) l$x[l$n > 0])))

  out <- lazy_identifiers(table, design, draft, labels, amounts)
  labels <- labels[!out]
  table$design <- leave_out(design, out)
  draft <- lazy_draft(table, table$design)
  predictors <- draft$predictors
  columns <- draft$sql
  table$labelled <- rep(NA_real_, length(columns))
  joins <- character()
  for (j in which(predictors$kind %in% labelled_kinds)) {
    learned <- lazy_levels(labels[[j]], predictors$name[j], predictors$kind[j])
    predictors$levels[j] <- list(learned$levels)
    table$labelled[j] <- learned$rows
    # A join is quicker than a long CASE, but SQLite joins at most 64 tables.
    if (length(learned$codes) > 16L && length(joins) < 32L) {
      columns[j] <- paste0("cartreg_code", j)
      joins <- c(joins, sql_join_codes(learned, j))
    } else {
      columns[j] <- sql_switch(learned$key, learned$literals, learned$codes)
    }
  }
  from <- paste(c(table$from, joins), collapse = " ")
  names(columns) <- encoded_names(seq_along(columns))
  table$predictors <- predictors
  table$encoded <- list(columns = c(columns, amounts), from = from)
  table$every_row <- sql_subquery(sql_select(table$encoded$columns, from))
  table$rows <- sql_subquery(sql_select("*", table$every_row, table$used))
  table
}

sql_is_whole <- "CASE WHEN ABS(x) < 9e18 THEN x = CAST(x AS BIGINT) END"

# Flags the identifiers. The database counts the distinct values of only those
# columns that could be one, by their `labels` or by their names.
lazy_identifiers <- function(table, design, draft, labels, amounts) {
  p <- draft$predictors
  many <- function(found) {
    !is.null(found) &&
      (length(found$n) > found$most ||
        is_mostly_distinct(sum(found$n > 0), sum(found$n)))
  }
  numbers <- p$kind == "number" & has_identifier_name(p$name)
  at <- which(
    design$optional &
      !p$name %in% names(design$settings$monotone) &
      (vapply(labels, many, NA) | numbers & length(numbers) > 1L)
  )
  distinct <- rows <- lowest <- highest <- double(length(numbers))
  for (j in at) {
    x <- c(x = labels[[j]]$key %||% draft$sql[j])
    from <- sql_subquery(sql_select(c(x, amounts), table$from))
    from <- sql_subquery(sql_select("x", from, table$used))
    whole <- sql_count(table$db, sql_is_whole)
    aggregates <- c("COUNT(DISTINCT x)", "COUNT(*)")
    if (numbers[j]) {
      aggregates <- c(aggregates, "MIN(x)", "MAX(x)", whole, "COUNT(x)")
    }
    found <- lazy_aggregates(table, sql_double(aggregates, table$db), from)
    found <- as.double(found)
    distinct[j] <- if (numbers[j] && found[5L] < found[6L]) 0 else found[1L]
    rows[j] <- found[2L]
    lowest[j] <- found[3L]
    highest[j] <- found[4L]
  }
  is_identifier(p$name, p$kind, distinct, rows, lowest, highest)
}

# The rows that count, without the tests for NaN in columns that have none.
# Those tests can take a third of a pass.
summarised_rows <- function(table, stats) {
  db <- table$db
  read <- function(...) {
    sql_double(sql_column(names(table$frame$columns), db, "number", ...), db)
  }
  columns <- table$encoded$columns
  all_count <- all(stats$dropped == 0L)
  plain <- match(columns, read())
  missing <- c(stats$has_missing, rep(!all_count, length(amount_names(table))))
  whole <- !is.na(plain) & !missing
  columns[whole] <- read(nan = TRUE)[plain[whole]]
  rows <- sql_subquery(sql_select(columns, table$encoded$from))
  if (all_count) rows else sql_subquery(sql_select("*", rows, table$used))
}

encoded_names <- function(j) sprintf("x%d", j)

amount_names <- function(table) c("y", if (table$weighted) "w")

# The `levels` of a labelled predictor and the number of `rows` that have one,
# with the `key` that tells them apart and its values' `literals` and `codes`.
lazy_levels <- function(found, name, kind) {
  check_level_count(name, length(found$x), found$most)
  count <- function(indexed) {
    index <- factor(indexed$index, seq_along(indexed$labels))
    as.vector(tapply(found$n, index, sum, default = 0))
  }
  learned <- learn_labels(found$x, name, kind, count)
  kept <- which(found$n > 0 & !duplicated(found$literals))
  list(
    levels = learned$levels,
    rows = sum(found$n),
    key = found$key,
    literals = found$literals[kept],
    codes = learned$values[kept]
  )
}

# The distinct values of a predictor: `x` as R has them, `key`, `literals`, and
# for each the aggregates `sums` of the `amounts`. If there are more than
# `most`, only one more is fetched.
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
  found <- lazy_select(
    table,
    c("k", "label", sums),
    sql_subquery(rows),
    where = "k IS NOT NULL",
    group = "k, label",
    limit = most + 1
  )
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
    db$string(as.character(found$label))
  } else {
    db$string(as.character(found$k))
  }
  c(
    lapply(found[names(sums)], as.double),
    list(x = x, key = key, literals = literals, most = most)
  )
}

# An expression that tells the values of a column apart exactly.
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

sql_join_codes <- function(learned, j) {
  names <- paste0("cartreg_", c("label", "code", "levels"), j)
  pairs <- list(learned$literals, sql_whole(learned$codes))
  codes <- sql_literals(stats::setNames(pairs, names[1:2]), names[3L])
  paste("LEFT JOIN", codes, "ON", learned$key, "=", names[1L])
}

sql_switch <- function(key, literals, codes, other = "CAST(NULL AS INTEGER)") {
  if (length(codes) == 0L) {
    return(other)
  }
  codes <- ifelse(is.na(codes), "NULL", sql_whole(codes))
  branches <- paste("WHEN", literals, "THEN", codes, collapse = " ")
  paste("CASE", key, branches, "ELSE", other, "END")
}
