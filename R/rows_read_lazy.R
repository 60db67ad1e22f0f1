# Scores a fit on a lazy table, in its database.

#' A lazy table that a fit can predict
#'
#' @param fit A fit.
#' @param data A lazy table.
#' @param argument String: the argument's name.
#' @noRd
new_lazy_table <- function(fit, data, argument = "newdata") {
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
  table
}

#' Refuse a column that SQL would compare with values of another kind
#'
#' A database may do so and say nothing. Not every one has a type for each kind.
#'
#' @param table List from `lazy_table()`.
#' @param name,kind Strings: the column, and its kind when the tree was fitted.
#' @param levels Character vector: any levels that it had then.
#' @noRd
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

#' What a tree's leaves predict in SQL, before any exposure
#'
#' @param fit A fit.
#' @param table List from `lazy_table()`.
#' @noRd
sql_rate <- function(fit, table) {
  fit$exposure <- NULL
  sql_double(as_sql(fit, table$db$con), table$db)
}

#' The scores of `core_metrics()`, with the count of rows `n` and of those that
#' have no prediction, `unknown`
#'
#' @param table List from `lazy_table()`.
#' @param fit A fit.
#' @param amounts Result of `lazy_amounts()`.
#' @param centre Number: a guess at the mean response.
#' @noRd
lazy_scores <- function(table, fit, amounts, centre) {
  db <- table$db
  estimate <- paste(
    c(sql_rate(fit, table), amounts[names(amounts) == "e"]),
    collapse = " * "
  )
  rows <- sql_select(c(amounts, p = estimate), table$from)
  rows <- sql_select(
    "*",
    sql_subquery(paste(rows, db$fence)),
    sql_used(amounts)
  )
  known <- function(sql) sprintf("CASE WHEN p IS NOT NULL THEN %s END", sql)
  for (round in 1:3) {
    r <- paste0("(y - ", sql_number(centre, db), ")")
    terms <- c(
      weight = sql_double("1", db),
      squares = "(y - p) * (y - p)",
      absolute = "ABS(y - p)",
      shift = r,
      spread = paste(r, "*", r)
    )
    aggregates <- c(
      stats::setNames(sql_weighted(known(terms), amounts), names(terms)),
      n = sql_count(db, "p IS NOT NULL"),
      unknown = sql_count(db, "p IS NULL"),
      range = sprintf("MAX(%1$s) - MIN(%1$s)", known("y"))
    )
    found <- lapply(
      lazy_aggregates(table, aggregates, sql_subquery(rows)),
      as.double
    )
    means <- lapply(found[names(terms)], `/`, found$weight)
    # A variance about a distant centre loses its digits.
    if (!isTRUE(found$range > 0 && means$shift^2 > 0.99 * means$spread)) {
      break
    }
    centre <- centre + means$shift
  }
  variance <- if (isTRUE(found$range > 0)) means$spread - means$shift^2 else NA
  list(
    mse = means$squares,
    rmse = sqrt(means$squares),
    mae = means$absolute,
    rsq = 1 - means$squares / variance,
    n = found$n,
    unknown = found$unknown
  )
}

#' A metric of a tree on a lazy table
#'
#' @param metric String: the metric's name.
#' @param fit,data,truth,weights,drop Its arguments; `drop` is `na.rm`.
#' @noRd
lazy_metric <- function(metric, fit, data, truth, weights, drop) {
  fit <- as_current(fit)
  table <- new_lazy_table(fit, data)
  amounts <- lazy_amounts(table, fit, weights, truth)
  centre <- check_lazy_amounts(table, fit, amounts, loss = FALSE)
  scores <- lazy_scores(table, fit, amounts, centre)
  if (scores$unknown > 0 && !check_flag(drop, "na.rm") || scores$n == 0) {
    return(NA_real_)
  }
  pick_score(metric, scores, scores$n, tree_parameters(fit))
}

#' Weighted sums over the rows of each leaf
#'
#' @inheritParams lazy_scores
#' @param columns Named character vector: more expressions on a row.
#' @param terms Character vector: what to sum, of those and the amounts.
#' @return A matrix with a row for each node and a column for each term. A sum
#'   is `NA` if any of its terms is `NULL`.
#' @noRd
leaf_sums <- function(table, fit, amounts, columns, terms) {
  db <- table$db
  leaf <- as.character(as_sql(fit, db$con, type = "leaf"))
  rows <- sql_select(c(amounts, columns, leaf = leaf), table$from)
  rows <- sql_subquery(paste(rows, db$fence))
  sums <- sprintf(
    "CASE WHEN COUNT(%s) = COUNT(*) THEN %s END",
    terms,
    sql_weighted(terms, amounts)
  )
  result <- matrix(0, length(fit$tree$n), length(terms))
  for (some in in_runs(seq_along(terms), min(table$limit - 1, 500))) {
    names <- paste0("s", some)
    runs <- in_runs(which(is_leaf(fit$tree)), table$limit / (length(some) + 1))
    for (leaves in runs) {
      among <- if (length(runs) > 1L) {
        paste("AND leaf BETWEEN", min(leaves), "AND", max(leaves))
      }
      found <- lazy_query(
        table,
        sql_select(
          c("leaf", stats::setNames(sums[some], names)),
          rows,
          paste(sql_used(amounts), among),
          "leaf"
        )
      )
      result[as.integer(found$leaf), some] <- as.double(unlist(found[-1L]))
    }
  }
  result
}

#' The loss of each leaf's rows under some trees
#'
#' @param fit A fit.
#' @param data A lazy table.
#' @param weights The name of a column, or `NULL`.
#' @param trees List of fits, or of numbers to be predicted for every row.
#' @return A matrix as from `leaf_sums()`, with a column for each.
#' @noRd
lazy_losses <- function(fit, data, weights, trees) {
  table <- new_lazy_table(fit, data)
  amounts <- lazy_amounts(table, fit, weights)
  check_lazy_amounts(table, fit, amounts)
  values <- vapply(
    trees,
    function(tree) {
      if (is.list(tree)) {
        sql_rate(tree, table)
      } else {
        sql_double(sql_number(tree, table$db), table$db)
      }
    },
    ""
  )
  names(values) <- paste0("p", seq_along(values))
  rates <- rate_amounts(amounts)
  if ("e" %in% names(amounts)) {
    # A row without its exposure counts, and has no prediction.
    values[] <- paste(values, "+ 0 *", amounts[["e"]])
    weight <- c(amounts[names(amounts) == "w"], 1)[1L]
    rates[["w"]] <- sprintf("COALESCE(%s, %s)", rates[["w"]], weight)
  }
  loss <- criterion_of(fit$settings)$sql_loss("y", names(values), table$db)
  leaf_sums(table, fit, rates, values, loss)
}

#' A lazy table with a tree's predictions
#'
#' @param fit A fit.
#' @param data A lazy table.
#' @param argument String: the name that it was given under.
#' @param level Number: the coverage of intervals, or `NULL` for none.
#' @noRd
augment_lazy <- function(fit, data, argument, level) {
  table <- new_lazy_table(fit, data, argument)
  columns <- lazy_task(fit$settings)$augmented(fit, table, level)
  columns$.leaf <- as_sql(fit, table$db$con, "leaf")
  columns <- lapply(columns, function(sql) dbplyr::sql(as.character(sql)))
  # A subquery, since dbplyr cannot see which columns the SQL reads.
  do.call(dplyr::mutate, c(list(dplyr::collapse(data)), columns))
}

#' The columns that `augment()` adds, as a list of SQL
#'
#' @inheritParams augment_lazy
#' @param table List from `lazy_table()`.
#' @noRd
augment_lazy_numbers <- function(fit, table, level) {
  con <- table$db$con
  columns <- list(.fitted = as_sql(fit, con))
  if (!is.null(fit$exposure)) {
    check_columns(table$frame, fit$exposure$needs)
    # It is refused unless it is numbers.
    lazy_term(table, fit$exposure, fit$terms)
  }
  if (!is.null(level)) {
    columns$.lower <- as_sql(fit, con, "lwr", level)
    columns$.upper <- as_sql(fit, con, "upr", level)
  }
  if (all((fit$response$needs %||% NA) %in% names(table$frame$columns))) {
    truth <- lazy_term(table, fit$response, fit$terms)
    columns$.resid <- paste0(truth, " - (", columns$.fitted, ")")
  }
  columns
}
