# Arithmetic in SQL. An argument outside a function's domain, where a database
# would stop, gives what it gives in R.

# One of R's functions in SQL, or NA if it has no translation. `by` is the
# second argument if that is a finite constant other than 0.
sql_apply <- function(name, arguments, db, by = NULL) {
  key <- paste(name, length(arguments))
  template <- if (key == "/ 2" && !is.null(by)) {
    "(%1$s / %2$s)"
  } else if (key == "^ 2" && !is.null(by)) {
    power_template(by, db)
  } else {
    sql_templates(db)[key]
  }
  if (is.na(template)) {
    return(NA_character_)
  }
  unbounded <- may_stand_in(arguments, db)
  if (any(unbounded)) {
    template <- stand_in_template(template, key, unbounded, by, db)
  }
  sql_fill(template, arguments, db)
}

# A template repeats its arguments, so the text would multiply at each level of
# a term. A long argument is therefore written once, and given a name.
sql_fill <- function(template, arguments, db) {
  first <- match(arguments, arguments)
  twice <- vapply(
    sprintf("(%%%d[$]s.*){2}", seq_along(arguments)),
    grepl,
    NA,
    template
  )
  named <- nchar(arguments) > 200L & (twice | anyDuplicated(first) > 0L)
  names <- paste0("cartreg_", first)
  filled <- unname(c(template, ifelse(named, names, arguments)))
  sql <- do.call(sprintf, as.list(filled))
  for (k in unique(first[named])) {
    sql <- sprintf(db$bind, arguments[k], names[k], sql)
  }
  sql
}

# By function and number of arguments.
sql_templates <- function(db) {
  inf <- db$infinity
  ln <- function(x) sprintf(db$ln, x)
  by_zero <- paste(sprintf(db$zero_sign, "%2$s"), "*", inf)
  logarithm <- function(of) {
    paste0("CASE WHEN %1$s = 0 THEN -", inf, " WHEN %1$s > 0 THEN ", of, " END")
  }
  extreme <- function(first, second) {
    paste(
      "CASE WHEN %1$s",
      first,
      "%2$s THEN %1$s WHEN %1$s",
      second,
      "%2$s THEN %2$s END"
    )
  }
  # A quotient of logarithms misses whole numbers, so a power of two is taken
  # out first. 1.44 is just under 1 / log(2), which keeps that power finite.
  twos <- paste0("ROUND(", ln("%1$s"), " * 1.44e0)")
  c(
    `+ 1` = "%1$s",
    `- 1` = "(-1e0 * %1$s)",
    `+ 2` = "(%1$s + %2$s)",
    `- 2` = "(%1$s - %2$s)",
    `* 2` = "(%1$s * %2$s)",
    `/ 2` = if (db$has_infinity) {
      paste(
        "(%1$s * CASE WHEN %2$s = 0 THEN",
        by_zero,
        "ELSE 1 END / CASE WHEN %2$s = 0 THEN 1 ELSE %2$s END)"
      )
    } else {
      paste(
        "CASE WHEN %2$s <> 0 THEN %1$s / %2$s ELSE NULLIF(SIGN(%1$s), 0) *",
        by_zero,
        "END"
      )
    },
    `abs 1` = "ABS(%1$s)",
    `sqrt 1` = "CASE WHEN %1$s >= 0 THEN SQRT(%1$s) END",
    `exp 1` = paste0(
      "CASE WHEN %1$s > 709.782712893384e0 THEN ", inf,
      " WHEN %1$s < -745.133219101941e0 THEN 0e0 ELSE EXP(%1$s) END"
    ),
    `log 1` = logarithm(ln("%1$s")),
    `log10 1` = logarithm("LOG10(%1$s)"),
    `log2 1` = paste0(
      "CASE WHEN %1$s = 0 THEN -", inf, " WHEN %1$s >= ", inf, " THEN ", inf,
      " WHEN %1$s > 0 THEN ", twos, " + ",
      ln(paste0("%1$s / POWER(2e0, ", twos, ")")), " / 0.6931471805599453e0 END"
    ),
    # Near 0, the last factor gives back what rounding 1 + x lost.
    `log1p 1` = paste0(
      "CASE WHEN %1$s = -1 THEN -", inf, " WHEN 1 + %1$s = 1 THEN %1$s",
      " WHEN %1$s >= 1 THEN ", ln("1 + %1$s"),
      " WHEN %1$s > -1 THEN ", ln("1 + %1$s"), " * (%1$s / (1 + %1$s - 1)) END"
    ),
    # Doubles from 2^52 up are whole, and RSQLite rounds to 64-bit integers.
    stats::setNames(
      paste0(
        "CASE WHEN ABS(%1$s) < 5e15 THEN ",
        sql_double(c("FLOOR(%1$s)", "CEIL(%1$s)"), db), " ELSE %1$s END"
      ),
      c("floor 1", "ceiling 1")
    ),
    `pmin 2` = extreme("<=", ">"),
    `pmax 2` = extreme(">=", "<")
  )
}

power_template <- function(exponent, db) {
  paste0(
    "CASE WHEN %1$s = 0 THEN ", if (exponent < 0) db$infinity else "0e0",
    " WHEN %1$s ", if (exponent == trunc(exponent)) "<>" else ">",
    " 0 THEN POWER(%1$s, %2$s) END"
  )
}

# Whether expressions can give the largest double in place of infinity. Such a
# database stores no infinity, so only the expression can make one.
may_stand_in <- function(sql, db) {
  !db$has_infinity & grepl(db$infinity, sql, fixed = TRUE)
}

# A template under which the stand-in acts as infinity does, in the arguments
# that are `unbounded`.
stand_in_template <- function(template, key, unbounded, by, db) {
  inf <- db$infinity
  signed <- function(sign) paste0("NULLIF(SIGN(", sign, "), 0) * ", inf)
  otherwise <- switch(
    key,
    # A finite number is lost in a sum with the stand-in.
    `+ 2` = if (all(unbounded)) signed("%1$s / 2 + %2$s / 2"),
    `- 2` = if (all(unbounded)) signed("%1$s / 2 - %2$s / 2"),
    `* 2` = signed("SIGN(%1$s) * %2$s"),
    `/ 2` = paste0(
      "CASE WHEN ABS(%2$s) < ", inf, " THEN ",
      signed("CASE WHEN %2$s < 0 THEN - %1$s ELSE %1$s END"),
      " WHEN ABS(%1$s) < ", inf, " THEN 0 * %2$s END"
    ),
    `^ 2` = paste(
      "CASE WHEN %1$s > 0 THEN",
      sql_number(Inf^by, db),
      "WHEN %1$s < 0 THEN",
      sql_number((-Inf)^by, db),
      "END"
    ),
    `sqrt 1` = ,
    `log 1` = ,
    `log10 1` = ,
    `log1p 1` = paste("CASE WHEN %1$s > 0 THEN", inf, "END")
  )
  if (is.null(otherwise)) {
    return(template)
  }
  finite <- paste0("ABS(%", which(unbounded), "$s) < ", inf, collapse = " AND ")
  paste("CASE WHEN", finite, "THEN", template, "ELSE", otherwise, "END")
}

# A linear equation of `values` that are never NULL. It is NULL where infinite
# terms cancel.
sql_linear <- function(intercept, slopes, values, db) {
  numbers <- sql_number(c(intercept, slopes), db)
  terms <- sprintf("%s * %s", numbers[-1L], values)
  total <- paste(c(numbers[1L], terms), collapse = " + ")
  unbounded <- may_stand_in(values, db)
  if (!any(unbounded)) {
    return(sql_known(total, db))
  }
  inf <- db$infinity
  signed <- paste0(ifelse(slopes < 0, "- ", ""), values)[unbounded]
  never_high <- paste(signed, "<", inf, collapse = " AND ")
  never_low <- paste0(signed, " > -", inf, collapse = " AND ")
  paste0(
    "CASE WHEN ", never_high, " THEN CASE WHEN ", never_low, " THEN ", total,
    " ELSE -", inf, " END WHEN ", never_low, " THEN ", inf, " END"
  )
}

# Holds values that are never NULL within limits, either of which may be
# infinite.
sql_within <- function(sql, lower, upper, db) {
  hold <- function(sql, by, limit) {
    held <- sprintf("%s(%s, %s)", by, sql, sql_number(limit, db))
    ifelse(rep_len(is.finite(limit), length(sql)), held, sql)
  }
  hold(hold(sql, db$greatest, lower), db$least, upper)
}
