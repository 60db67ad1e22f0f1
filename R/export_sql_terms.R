# Formula terms as SQL. A missing value or NaN is NULL. Within a term, `db` also
# has the columns' `kinds` and a function to `refuse` it.

sql_predictor <- function(j, fit, db) {
  predictor <- lapply(fit$predictors, `[[`, j)
  db$refuse <- term_refusal(predictor, fit, "sql", "SQL")
  db$kinds <- stats::setNames(fit$terms$inputs$kind, fit$terms$inputs$name)
  term <- portable_term(predictor, fit, db)
  if (is.character(term)) {
    sql_column(term, db, predictor$kind, predictor$unit)
  } else if (predictor$kind == "logical") {
    sql_test(term, db)
  } else {
    sql_value(term, db)
  }
}

# A function that stops, given why `as_sql()` or `as_code()` cannot go on.
term_refusal <- function(predictor, fit, export, language) {
  function(...) {
    abort(
      export,
      "The term ", enumerate(fit$terms$label[predictor$term]),
      " cannot be written in ", language, ": ", ..., ". Make it a column of ",
      "its own, and fit again. `?as_", export, "` lists what is translated."
    )
  }
}

# A predictor for a language other than R: the name of a column, or arithmetic.
portable_term <- function(predictor, fit, db) {
  term <- fit$terms$expr[[predictor$term]]
  if (is.call(term)) {
    needs <- fit$terms$needs[[predictor$term]]
    check_plain_term(term, needs, fit$terms$env, db$refuse)
  }
  parts <- sum(fit$predictors$term == predictor$term)
  if (call_name(term) != "poly" && parts > 1L) {
    db$refuse("it has several columns")
  }
  if (is.character(term)) {
    return(term)
  }
  if (call_name(term) %in% labelling_functions) {
    return(labelled_column(term, predictor$levels, db))
  }
  if (!predictor$kind %in% c("number", "logical")) {
    db$refuse("it computes neither numbers nor logicals")
  }
  switch(
    call_name(term),
    scale = scale_arithmetic(term, db),
    poly = poly_arithmetic(term, predictor$part, db),
    term
  )
}

# For each column that some predictors read, a test of whether a row has a value
# there that would be misread. Most databases need none.
sql_unreadable <- function(used, fit, db) {
  terms <- fit$predictors$term[used]
  plain <- vapply(fit$terms$expr[terms], is.character, NA)
  inputs <- fit$terms$inputs
  read <- inputs$name %in% unlist(fit$terms$needs[terms[!plain]])
  names <- c(unlist(fit$terms$expr[terms[plain]]), inputs$name[read])
  kinds <- c(fit$predictors$kind[used[plain]], inputs$kind[read])
  checked <- kinds %in% names(db$unreadable)
  templates <- as.character(db$unreadable[kinds[checked]])
  unique(sprintf(templates, sql_column(as.character(names[checked]), db)))
}

# A response or an exposure as the one predictor of a fit, so that it can be
# written in SQL. `value` is a vector of its type.
term_draft <- function(term, terms, value) {
  terms[c("label", "expr", "needs")] <-
    list(term$name, list(term$expr), list(term$needs))
  predictors <- list(
    name = term$name,
    term = 1L,
    part = 0L,
    kind = column_kind(value, term$name),
    unit = if (is.na(term$unit %||% NA)) unit_of(value) else term$unit
  )
  list(terms = terms, predictors = predictors)
}

exposure_draft <- function(fit) {
  timed <- fit$exposure$unit %in% duration_units
  value <- if (timed) as.difftime(0, units = "secs") else 0
  term_draft(fit$exposure, fit$terms, value)
}

# A row's exposure, which is NULL where it is negative.
sql_exposure <- function(fit, db) {
  draft <- exposure_draft(fit)
  sql <- sql_double(sql_predictor(1L, draft, db), db)
  guards <- sprintf("WHEN %s THEN NULL", sql_unreadable(1L, draft, db))
  paste(c("CASE", guards, "WHEN", sql, ">= 0 THEN", sql, "END"), collapse = " ")
}

# A column of numbers or text that was made a factor.
labelled_column <- function(term, levels, db) {
  if (!only_labels(term)) {
    db$refuse("`", call_name(term), "()` must be given one column and no more")
  }
  check_sql_labels(levels, db)
  as.character(term[[2L]])
}

check_sql_labels <- function(labels, db) {
  converted <- "^(TRUE|FALSE)$|^[0-9]{4}-[0-9]{2}-[0-9]{2}|^-?[0-9.]{16}"
  if (any(grepl(converted, labels))) {
    db$refuse("only R spells logicals, dates and long numbers in this way")
  }
}

# What `scale()` and `poly()` compute for new rows, step for step.
scale_arithmetic <- function(term, db) {
  given <- match.call(scale, term)
  x <- given$x
  for (step in list(list("-", given$center), list("/", given$scale))) {
    if (is.numeric(step[[2L]])) {
      x <- call(step[[1L]], x, step[[2L]])
    } else if (!isFALSE(step[[2L]])) {
      db$refuse("`scale()` depends on the other rows")
    }
  }
  x
}

poly_arithmetic <- function(term, degree, db) {
  given <- match.call(stats::poly, term, expand.dots = FALSE)
  if (!all(vapply(given$..., is.numeric, NA))) {
    db$refuse("`poly()` must have one variable and a constant degree")
  }
  if (isTRUE(given$raw)) {
    return(call("^", given$x, as.double(degree)))
  }
  # A fit holds these as a list, and one read from a file as a call to list().
  coefs <- as.list(given$coefs)
  norm <- coefs$norm2
  if (!is.numeric(norm) || !is.numeric(coefs$alpha)) {
    db$refuse("`poly()` depends on the other rows")
  }
  before <- 1
  now <- call("-", given$x, coefs$alpha[1L])
  for (i in seq_len(degree)[-1L]) {
    after <- bquote(
      (.(given$x) - .(coefs$alpha[i])) *
        .(now) -
        .(norm[i + 1L] / norm[i]) * .(before)
    )
    before <- now
    now <- after
  }
  call("/", now, sqrt(norm[degree + 2L]))
}

sql_comparisons <- c(
  `<` = "<",
  `<=` = "<=",
  `>` = ">",
  `>=` = ">=",
  `==` = "=",
  `!=` = "<>"
)

# An expression as a double (`sql_value()`) or as a truth value (`sql_test()`).
# With `nan`, the double may be NaN rather than NULL.
sql_value <- function(expr, db, nan = FALSE) {
  expr <- simpler_call(expr)
  head <- call_name(expr)
  sql <- if (is_kind(expr, "logical", db)) {
    sql_choice(expr, 1, 0, db)
  } else if (is_kind(expr, "number", db)) {
    sql_column(as.character(expr), db, "number", nan = TRUE)
  } else if (is.name(expr)) {
    db$refuse(enumerate(as.character(expr)), " is not numeric or logical")
  } else if (!is.call(expr)) {
    sql_constant(expr, db)
  } else if (head %in% c(names(sql_comparisons), "!", "&", "|")) {
    sql_choice(expr, 1, 0, db)
  } else if (head == "ifelse" && is_positional(expr, 3L)) {
    sql_choice(expr[[2L]], expr[[3L]], expr[[4L]], db)
  } else {
    sql_function(expr, db)
  }
  if (!nan && can_be_nan(expr, db)) {
    sql <- sql_known(sql, db)
  }
  # Each degree of `poly()` repeats the two before it.
  if (nchar(sql, "bytes") > 1e5) {
    db$refuse("it is too long")
  }
  sql
}

sql_test <- function(expr, db) {
  expr <- simpler_call(expr)
  head <- call_name(expr)
  if (is_kind(expr, "logical", db)) {
    sql_column(as.character(expr), db, "logical")
  } else if (head == "!") {
    paste0("(NOT ", sql_test(expr[[2L]], db), ")")
  } else if (head %in% c("&", "|")) {
    sides <- vapply(as.list(expr)[-1L], sql_test, "", db = db)
    joint <- if (head == "&") " AND " else " OR "
    paste0("(", paste(sides, collapse = joint), ")")
  } else if (head %in% names(sql_comparisons)) {
    sql_comparison(expr, db)
  } else {
    paste0("(", sql_value(expr, db), " <> 0)")
  }
}

sql_constant <- function(expr, db) {
  if (is.character(expr) || length(expr) != 1L) {
    db$refuse("it computes with ", describe(expr))
  }
  sql_number(expr, db)
}

can_be_nan <- function(expr, db) {
  is_kind(expr, "number", db) || call_name(expr) %in% c("+", "-", "*", "/")
}

is_kind <- function(expr, kinds, db) {
  is.name(expr) && db$kinds[as.character(expr)] %in% kinds
}

sql_comparison <- function(expr, db) {
  head <- call_name(expr)
  compared <- label_comparison(expr, db)
  if (!is.null(compared)) {
    column <- sql_column(compared$column, db)
    sql <- sql_among(column, list(compared$label), head == "!=", db)
    return(paste0("(", sql, ")"))
  }
  sql <- vapply(as.list(expr)[-1L], sql_value, "", db = db)
  sprintf("(%s %s %s)", sql[1L], sql_comparisons[[head]], sql[2L])
}

# The `column` and the `label` of a call such as `g == "a"`, and otherwise NULL.
label_comparison <- function(expr, db) {
  sides <- lapply(as.list(expr)[-1L], simpler_call)
  text <- vapply(sides, is_kind, NA, c("category", "ordered"), db)
  string <- vapply(sides, is.character, NA) & lengths(sides) == 1L
  if (call_name(expr) %in% c("==", "!=") && any(text) && any(string)) {
    label <- as_utf8(sides[string][[1L]])
    check_sql_labels(label, db)
    list(column = as.character(sides[text][[1L]]), label = label)
  }
}

sql_choice <- function(test, yes, no, db) {
  sql_double(
    sprintf(
      "CASE %s WHEN TRUE THEN %s WHEN FALSE THEN %s END",
      sql_test(test, db),
      sql_value(yes, db),
      sql_value(no, db)
    ),
    db
  )
}

sql_function <- function(expr, db) {
  head <- call_name(expr)
  arguments <- as.list(expr)[-1L]
  by <- if (length(arguments) == 2L) simpler_call(arguments[[2L]])
  constant <- is.numeric(by) && length(by) == 1L && is.finite(by) && by != 0
  # NaN passes through these, so it can wait to become NULL.
  nan <- head %in% c("+", "-", "*") | head == "/" & c(TRUE, constant)
  sql <- if (is_positional(expr, 1:2)) {
    values <- unlist(Map(
      sql_value,
      arguments,
      list(db),
      nan[seq_along(arguments)]
    ))
    sql_apply(head, values, db, if (constant) by)
  }
  if (is.null(sql) || is.na(sql)) {
    db$refuse("`", head, "()` has no translation with these arguments")
  }
  sql
}

is_positional <- function(expr, counts) {
  (length(expr) - 1L) %in% counts && !any(nzchar(names(expr)))
}

# An expression without its outer brackets, and in terms of fewer functions.
simpler_call <- function(expr) {
  while (call_name(expr) %in% c("(", "I") && length(expr) == 2L) {
    expr <- expr[[2L]]
  }
  if (!is.call(expr) || length(expr) < 2L) {
    return(expr)
  }
  x <- expr[[2L]]
  switch(
    paste(call_name(expr), length(expr) - 1L),
    `- 1` = if (is.numeric(x)) -x else expr,
    `^ 2` = if (identical(expr[[3L]], 2)) call("*", x, x) else expr,
    `log 2` = log_in_base(match.call(function(x, base) NULL, expr)),
    expr
  )
}

log_in_base <- function(given) {
  if (!is.numeric(given$base)) {
    bquote(log(.(given$x)) / log(.(given$base)))
  } else if (isTRUE(given$base %in% c(2, 10))) {
    call(paste0("log", given$base), given$x)
  } else {
    bquote(log(.(given$x)) / .(log(given$base)))
  }
}
