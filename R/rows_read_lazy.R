# The reader of rows (see rows_read.R), for a lazy table.
#
# Lazy rows are a list of the `table`, its `amounts` (see rows_lazy_amounts.R)
# and, in SQL, each row's `leaf`, `y`, `w`, count `k` and whether it is
# `counted`. `w` leaves out class weights. If the rows are `observed`, `y` and
# `w` leave out the exposure too, which then goes into the predictions.
# `labels`, `unknown`, `unobserved` and `sources` are as in memory.

read_lazy_rows <- function(fit, data, request) {
  table <- new_lazy_table(fit, data, request$argument)
  use <- settle_use(request$use, fit, table$frame)
  response <- if (use == "count") {
    list(y = sql_double("0", table$db), labels = fit$response$classes)
  } else if (is.null(request$truth)) {
    lazy_response(fit, table, required_response(fit, table$frame, request))
  } else {
    term <- column_term(request$truth, "truth", fit$response$unit)
    lazy_response(fit, table, term)
  }
  sources <- row_sources(fit, table$frame, request$weights)
  if (!"weights" %in% names(sources)) {
    check_unweighted(fit, request)
  }
  read <- function(source) {
    if (!is.null(source)) {
      term <- if (is.null(source$expr)) abort_not_column("weights") else source
      sql <- lazy_term(table, term, list(env = baseenv()))
      if (isTRUE(request$idle)) paste0("COALESCE(", sql, ", 0)") else sql
    }
  }
  amounts <- c(
    y = response$y,
    w = read(sources$weights),
    k = read(sources$counts),
    e = if (!is.null(fit$exposure) && use != "count") lazy_exposure(fit, table)
  )
  rows <- lazy_leaf_rows(fit, table, amounts, observed = use == "metric")
  check_lazy_rows(fit, table, amounts, use)
  rows$unobserved <- use == "count"
  replace(rows, c("labels", "sources"), list(response$labels, sources))
}

lazy_exposure <- function(fit, table) {
  # This refuses a table that lacks it.
  if (!has_term(table$frame, fit$exposure)) {
    new_exposure(fit, table$frame)
  }
  lazy_term(table, fit$exposure, fit$terms)
}

check_lazy_rows <- function(fit, table, amounts, use) {
  if ("k" %in% names(amounts)) {
    odd <- "MAX(CASE WHEN k < 0 OR ABS(k - ROUND(k)) > 1e-12 * k THEN k END)"
    from <- sql_subquery(sql_select(amounts["k"], table$from))
    odd <- as.double(lazy_aggregates(table, odd, from))
    without_rows(read_counts(c(odd, 1), 2L, unused = TRUE))
  }
  factors <- amounts[names(amounts) %in% c("w", "k")]
  amounts <- amounts[!names(amounts) %in% names(factors)]
  if (length(factors) > 0L) {
    amounts[["w"]] <- paste(factors, collapse = " * ")
  }
  if (use == "report" && "e" %in% names(amounts)) {
    check_lazy_amounts(table, fit, amounts, fitting = TRUE, loss = FALSE)
  }
  suits <- !use %in% c("count", "metric")
  check_lazy_amounts(table, fit, amounts, use == "fit", loss = suits)
}

# A list of `y`, the response in SQL, and any `labels`.
lazy_response <- function(fit, table, term) UseMethod("lazy_response")

#' @export
lazy_response.cart_regressor <- function(fit, table, term) {
  list(y = lazy_term(table, term, fit$terms))
}

#' @export
lazy_response.cart_classifier <- function(fit, table, term) {
  found <- class_labels_in(table, term, fit$terms)
  # Some databases hold logicals as 0 and 1.
  coded <- fit$response$kind == "logical" && is.numeric(found$x)
  values <- if (coded && all(found$x %in% 0:1)) found$x == 1 else found$x
  classes <- code_response(fit, values, term$name)
  list(
    y = sql_classes(found, classes$response, table$db),
    labels = classes$labels
  )
}

lazy_leaf_rows <- function(fit, table, amounts, observed) {
  db <- table$db
  has <- function(names) intersect(names, names(amounts))
  one <- sql_double("1", db)
  rates <- has(if (!observed) "e")
  cased <- paste(c("y IS NOT NULL", sprintf("%s > 0", has(c("w", "k")))))
  cased <- paste(cased, collapse = " AND ")
  exposed <- sprintf(if (observed) "%s IS NOT NULL" else "%s > 0", has("e"))
  rows <- list(
    table = table,
    amounts = amounts[names(amounts) != "c"],
    observed = observed,
    leaf = sql_prediction(fit, db, "leaf"),
    y = if (length(rates) > 0L) "(y / e)" else "y",
    w = paste(c(one, has(c("w", "k")), rates), collapse = " * "),
    k = c(has("k"), one)[1L],
    counted = paste(c(cased, exposed), collapse = " AND ")
  )
  marks <- fingerprint_terms(rows, rows$counted)
  bracketed <- paste0("(", rows$counted, ")")
  cases <- function(where) {
    sprintf("SUM(CASE WHEN %s THEN %s END)", where, rows$k)
  }
  survey <- c(
    marks,
    missing = cases("y IS NULL"),
    zero = cases(paste("y IS NOT NULL AND NOT", bracketed)),
    unread = sql_count(db, paste(cased, "AND leaf IS NULL")),
    unknown = if (length(exposed) > 0L) {
      sql_count(db, paste(cased, "AND e IS NULL"))
    }
  )
  found <- vapply(lazy_select(table, survey, lazy_source(rows)), as.double, 0)
  found[is.na(found)] <- 0
  if (found[["unread"]] > 0) {
    abort(
      "type",
      "The predictors of ", count_of(found[["unread"]], "row"), " in `",
      table$argument, "` cannot be read as the types that the tree was fitted ",
      "on. Correct those values, or make them missing."
    )
  }
  rows$fingerprint <- found[names(marks)]
  rows$unknown <- isTRUE(found["unknown"] > 0)
  rows$dropped <- found[c("missing", "zero")]
  structure(rows, class = "cartreg_lazy")
}

lazy_source <- function(rows, columns = NULL) {
  columns <- c(rows$amounts, leaf = rows$leaf, columns)
  sql_subquery(paste(sql_select(columns, rows$table$from), rows$table$db$fence))
}

# Sums that every query of the rows repeats, to show that they are still the
# same. No term is negative, so they agree to rounding however the database
# orders its work, even if the table is itself made of sums.
fingerprint_terms <- function(rows, where = "1 = 1") {
  one <- sql_double("1", rows$table$db)
  terms <- c(
    rows = one,
    leaves = paste(one, "* leaf"),
    sizes = "ABS(y) * leaf",
    signs = "ABS(y) + y",
    weights = paste(rows$w, "* leaf")
  )
  sums <- sprintf("SUM(CASE WHEN %s THEN %s END)", where, terms)
  stats::setNames(sums, paste0("mark_", names(terms)))
}

check_fingerprint <- function(rows, found) {
  moved <- abs(found - rows$fingerprint) > 1e-10 * abs(rows$fingerprint)
  expect_unchanged(!any(moved, na.rm = TRUE), rows$table)
}

# A lazy table whose predictors pass the checks that they would in memory.
new_lazy_table <- function(fit, data, argument = "newdata") {
  as_standalone(fit)
  table <- lazy_table(data, argument)
  used <- used_predictors(fit)
  terms <- fit$predictors$term[used]
  needs <- unlist(fit$terms$needs[terms])
  check_columns(table$frame, needs)
  plain <- vapply(fit$terms$expr[terms], is.character, NA)
  read <- fit$terms$inputs$name %in% needs
  names <- c(unlist(fit$terms$expr[terms[plain]]), fit$terms$inputs$name[read])
  kinds <- c(fit$predictors$kind[used[plain]], fit$terms$inputs$kind[read])
  levels <- c(fit$predictors$levels[used[plain]], fit$terms$inputs$levels[read])
  for (i in seq_along(names)) {
    check_stored_kind(table, names[i], kinds[i], levels[[i]])
  }
  numbers <- names[kinds %in% c("number", "logical", "duration")]
  check_unmixed(table, c(numbers, fit$response$needs, fit$exposure$needs))
  check_lazy_values(fit, table, used)
  table
}

# SQL may compare a column with values of another kind and say nothing. Not
# every database has a type for each kind.
check_stored_kind <- function(table, name, kind, levels) {
  x <- table$frame$columns[[name]]
  stored <- column_kind(x, name)
  words <- kind != "logical" &&
    length(levels) > 0L &&
    all(is.na(sql_label_numbers(levels, table$db)))
  allowed <- c(
    kind,
    if (!words) "number",
    if (kind %in% c("number", "logical")) "logical" else "category",
    # A column that has neither a type nor a value comes as logical.
    if (table$db$loose) "logical"
  )
  if (!stored %in% allowed) {
    abort_kind(x, name, kind, stored, table$argument)
  }
}

check_lazy_values <- function(fit, table, used) {
  db <- table$db
  values <- vapply(used, sql_predictor, "", fit = fit, db = db)
  counts <- sql_double(sprintf("COUNT(%s)", c("*", values)), db)
  counts <- as.double(lazy_aggregates(table, counts, table$from))
  unseen <- Map(used, counts[-1L], f = function(j, observed) {
    labels <- if (observed > 0) levels_in_table(fit, table, j)
    check_new_column(
      fit$predictors,
      j,
      counts[1L],
      observed,
      labels,
      table$argument
    )
  })
  warn_unseen(unlist(unseen), table$argument)
}

# The labels that a predictor has in a table, or NULL if it can have no new one.
levels_in_table <- function(fit, table, j) {
  term <- fit$terms$expr[[fit$predictors$term[j]]]
  labelled <- fit$predictors$kind[j] %in% c("category", "ordered")
  if (!labelled || !(is.character(term) || only_labels(term))) {
    return(NULL)
  }
  levels <- fit$predictors$levels[[j]]
  x <- lazy_labels(table, j, fit, NULL, NULL)$x
  labels <- as_utf8(as.character(as_known_labels(x, term, levels)))
  if (is.numeric(x)) {
    known <- match(x, suppressWarnings(as.double(levels)))
    labels[!is.na(known)] <- levels[known[!is.na(known)]]
  }
  unique(labels[!is.na(labels)])
}
