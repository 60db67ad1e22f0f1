# The terms of equations: slopes on what has an order, and steps for sets of
# levels. Each is read, worded and written as SQL here.

# The terms of some nodes, one after another. A term's `owner` is a position in
# `nodes`, and its `levels` are the codes of a step, or none for a slope.
equation_terms <- function(tree, nodes) {
  joined <- function(field) unlist(tree$linear[[field]][nodes])
  variable <- as.integer(joined("variables"))
  sizes <- joined("set_sizes") %||% integer(length(variable))
  term <- factor(rep(seq_along(sizes), sizes), seq_along(sizes))
  list(
    owner = rep(seq_along(nodes), lengths(tree$linear$variables[nodes])),
    variable = variable,
    slope = as.double(joined("slopes")),
    fill = as.double(joined("fills")),
    gain = as.double(joined("gains")),
    levels = unname(split(as.integer(joined("levels")), term))
  )
}

# Calls `render(predictor, labels)` once for each distinct term. A slope has no
# labels.
by_term <- function(terms, predictors, render) {
  keys <- paste(terms$variable, vapply(terms$levels, toString, ""))
  one <- function(k) {
    predictor <- lapply(predictors, `[[`, terms$variable[k])
    render(predictor, predictor$levels[terms$levels[[k]]])
  }
  first <- which(!duplicated(keys))
  vapply(first, one, "")[match(keys, keys[first])]
}

# What each term multiplies: `area`, `rank(grade)` or `(type = flat)`. `line` is
# applied to the predictors' names.
term_names <- function(terms, predictors, line = one_line) {
  by_term(terms, predictors, function(predictor, labels) {
    name <- line(predictor$name)
    listed <- paste(label_text(as.character(labels)), collapse = ", ")
    if (length(labels) > 1L) {
      return(paste0("(", name, " in {", listed, "})"))
    }
    if (length(labels) == 1L) {
      return(paste0("(", name, " = ", listed, ")"))
    }
    measure <- switch(
      predictor$kind,
      ordered = "rank",
      date = "days",
      time = "secs",
      duration = predictor$unit
    )
    if (is.null(measure)) name else paste0(measure, "(", name, ")")
  })
}

# What each term multiplies, in SQL that is never NULL.
term_sql <- function(terms, predictors, values, db) {
  predictors$sql <- values
  sql <- by_term(terms, predictors, function(predictor, labels) {
    among <- function(sets) {
      if (predictor$kind == "logical") {
        return(paste0(predictor$sql, " IN (", toString(sets[[1L]]), ")"))
      }
      negated <- logical(length(sets))
      sql_among(predictor$sql, sets, negated, db, predictor$levels)
    }
    if (length(labels) > 0L) {
      return(paste("CASE WHEN", among(list(labels)), "THEN 1e0 ELSE 0e0 END"))
    }
    if (predictor$kind != "ordered") {
      return(sprintf(db$elapsed[[predictor$kind]] %||% "%s", predictor$sql))
    }
    tests <- among(as.list(predictor$levels))
    ranks <- paste("WHEN", tests, "THEN", seq_along(tests), collapse = " ")
    paste("CASE", ranks, "END")
  })
  filled <- sprintf(
    "COALESCE(%s, %s)",
    sql_double(sql, db),
    sql_number(terms$fill, db)
  )
  ifelse(lengths(terms$levels) > 0L, sql, filled)
}
