# A guided tree in SQL. The shared terms are written once, and one `CASE` adds
# what the rest of a row's path does. `values` is each predictor's SQL, and
# `by_leaf()` makes that `CASE` from the SQL for each of `leaves`.

# Returns functions that give SQL: `score(k)`, within its limits and with any
# priors, and `sum(weights)`, the `page_addends()` times a weight for each.
sql_page <- function(fit, leaves, values, db, by_leaf) {
  model <- shown_model(fit)
  addends <- page_addends(fit, model)
  entry <- addends$kind == "intercept"
  factors <- c(
    rep(NA, sum(entry)),
    sql_term_values(model$terms, fit, values, db)
  )
  shared <- addends$node == 1L
  weighed <- function(weights) {
    slopes <- addends$slope * weights
    total <- function(at) {
      terms <- at & !entry & slopes != 0
      parts <- c(
        sql_number(sum(slopes[at & entry]), db),
        sprintf("%s * %s", sql_number(slopes[terms], db), factors[terms])
      )
      paste(parts, collapse = " + ")
    }
    parts <- total(shared)
    if (any(slopes[!shared] != 0)) {
      paths <- on_paths(fit$tree, addends$node, leaves) & !shared
      parts <- paste(parts, "+", by_leaf(apply(paths, 2L, total)))
    }
    paste0("(", parts, ")")
  }
  score <- function(k) {
    held <- sql_within(
      weighed(addends$score == k),
      model$lower,
      model$upper,
      db
    )
    shift <- prior_shifts(fit)[k]
    if (shift == 0) held else sprintf("(%s + %s)", held, sql_number(shift, db))
  }
  list(model = model, addends = addends, sum = weighed, score = score)
}

# What each term's slope multiplies, which is never NULL.
sql_term_values <- function(terms, fit, values, db) {
  number <- function(x) sql_number(x, db)
  one <- function(term) {
    plain <- term$kind == "missing" &&
      fit$predictors$kind[term$variable] != "ordered"
    read <- list(
      variable = term$variable,
      levels = list(term$levels),
      fill = if (term$kind == "slope") term$typical else NA
    )
    x <- if (plain) {
      values[term$variable]
    } else {
      term_sql(read, fit$predictors, values, db)
    }
    ends <- c(term$from, term$to)
    tests <- paste(x, c(">", "<="), number(ends))[is.finite(ends)]
    step <- function(tests) {
      sprintf(
        "CASE WHEN %s THEN 1e0 ELSE 0e0 END",
        paste(tests, collapse = " AND ")
      )
    }
    switch(
      term$kind,
      levels = x,
      missing = step(paste(x, "IS NULL")),
      range = step(if (length(tests) > 0L) tests else paste(x, "IS NOT NULL")),
      slope = sprintf(
        "(%s - (%s))",
        sql_within(x, term$from, term$to, db),
        number(term$centre)
      )
    )
  }
  as.character(each_term(terms, one))
}

sql_page_value <- function(page, db) {
  value <- sql_double(page$score(1L), db)
  if (page$model$link == "log") sprintf("EXP(%s)", value) else value
}

# For each class, what its probability is in proportion to.
sql_page_odds <- function(page, fit) {
  classes <- seq_along(fit$response$classes)
  if (length(classes) > 2L) {
    return(sprintf("EXP(%s)", vapply(classes, page$score, "")))
  }
  ifelse(classes %in% event_of(fit), sprintf("EXP(%s)", page$score(1L)), "1e0")
}

# Named by the response's levels.
sql_page_shares <- function(page, fit, db) {
  odds <- sql_page_odds(page, fit)
  shares <- sprintf("%s / (%s)", odds, paste(odds, collapse = " + "))
  levels <- fit$response$levels
  shares <- shares[match(levels, fit$response$classes)]
  shares <- sql_double(replace(shares, is.na(shares), "0e0"), db)
  stats::setNames(shares, levels)
}

# The one of `outcomes` whose class `decide_classes()` chooses, with its ties.
sql_page_decision <- function(page, fit, outcomes, db) {
  count <- length(outcomes)
  odds <- sql_page_odds(page, fit)
  late <- seq_len(count)
  if (!is.null(fit$settings$threshold)) {
    late <- late == event_of(fit)
  }
  costs <- decision_costs(fit) * rep(1 + 1e-12 * late, each = count)
  weighed <- function(by) {
    terms <- sprintf("%s * %s", sql_number(by, db), odds)
    paste(c(terms[by != 0], "0e0"), collapse = " + ")
  }
  if (count <= 2L) {
    test <- weighed(costs[, 1L] - costs[, count])
    form <- "CASE WHEN %s > 0 THEN %s ELSE %s END"
    return(sprintf(form, test, outcomes[count], outcomes[1L]))
  }
  # Without costs, the odds of a class say as much as those of all the others.
  if (is.null(fit$settings$costs)) {
    costs <- diag(1e-12 * late - 1)
  }
  keys <- sql_double(apply(costs, 2L, weighed), db)
  class <- db$kth(keys, db$string(as.character(late)), 1L)
  cases <- paste("WHEN", db$string(as.character(late)), "THEN", outcomes)
  paste("CASE", class, paste(cases, collapse = " "), "END")
}

sql_page_reasons <- function(page, fit, db, n) {
  addends <- page$addends
  names <- unique(credited_names(fit))
  column <- credited_columns(fit)[addends$variable]
  ranked <- sort(unique(column))
  by_class <- apply(score_weights(page$model), 1L, function(weights) {
    part <- function(j) page$sum(weights[addends$score] * (column %in% j))
    parts <- vapply(ranked, part, "")
    sql_top_reasons(parts, db$string(names[ranked]), least_reason(fit), db, n)
  })
  sql <- apply(matrix(by_class, n), 1L, function(sql) {
    if (all(sql == "NULL")) {
      sprintf("CAST(NULL AS %s)", db$text)
    } else if (length(sql) == 1L) {
      sql
    } else {
      sql_page_decision(page, fit, sql, db)
    }
  })
  stats::setNames(sql, paste0("reason_", seq_len(n)))
}
