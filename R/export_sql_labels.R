# Levels in SQL. R compares their bytes, and labels a number by its digits. A
# database compares by a collation, and spells numbers in its own way.

# For each of the `sets` of labels, whether the column `x` has one of them, or
# has none if it is `negated`. It is NULL where the column is. `levels` are all
# the labels that the column is known for.
sql_among <- function(x, sets, negated, db, levels = NULL) {
  labels <- unique(unlist(sets, use.names = FALSE))
  owner <- factor(rep(seq_along(sets), lengths(sets)), seq_along(sets))
  members <- split(match(unlist(sets, use.names = FALSE), labels), owner)
  holds <- function(flags) vapply(members, function(at) any(flags[at]), NA)
  among <- function(value, literals) {
    db$among(value, lapply(members, \(at) setdiff(literals[at], NA)), negated)
  }

  quoted <- db$string(as.character(labels))
  padded <- db$trims & holds(endsWith(as.character(labels), " "))
  by_text <- among(ifelse(padded, x, sprintf(db$exact, x)), quoted)
  numbers <- sql_label_numbers(labels, db)
  if (all(is.na(numbers))) {
    return(by_text)
  }
  # By way of text, since no other cast is allowed from every type.
  number <- sql_double(sprintf("CAST(%s AS %s)", x, db$text), db)
  by_type <- sprintf(
    "CASE WHEN %s THEN %s ELSE %s END",
    sprintf(db$is_number, x),
    among(sql_as_labelled(number, levels, db), numbers),
    by_text
  )
  ifelse(holds(!is.na(numbers)), by_type, by_text)
}

# A number without the error in its last digits, which R's label leaves out:
# `3 * 0.1` is not 0.3, but has the label "0.3".
sql_as_labelled <- function(x, levels, db) {
  values <- as.double(levels[!is.na(sql_label_numbers(levels, db))])
  values <- values[is.finite(values)]
  scale <- Find(\(by) all(round(values * by) / by == values), 10^(0:15))
  if (is.null(scale) || scale == 1) {
    return(x)
  }
  rounded <- sprintf("ROUND(%1$s * %2$s) / %2$s", x, sql_number(scale, db))
  sprintf(
    paste(
      "CASE WHEN ABS(%1$s) >= %3$s THEN %1$s",
      "WHEN ABS(%1$s - %2$s) <= ABS(%2$s) * 5e-15 THEN %2$s ELSE %1$s END"
    ),
    x,
    rounded,
    sql_number(1e15 / scale, db)
  )
}

# The numbers that some labels stand for, as literals, and otherwise NA.
sql_label_numbers <- function(labels, db) {
  # As R writes a number, so "01" and "1.0" stay text.
  form <- "^-?(0|[1-9][0-9]*)([.][0-9]*[1-9])?(e[-+][0-9]{2,3})?$"
  number <- grepl(form, labels) & labels != "-0"
  sql <- rep(NA_character_, length(labels))
  sql[number] <- sql_number(labels[number], db)
  if (db$has_nan) {
    special <- c(`Inf` = "'Infinity'", `-Inf` = "'-Infinity'", `NaN` = "'NaN'")
    sql[match(names(special), labels, 0L)] <-
      sql_double(special[names(special) %in% labels], db)
  }
  sql
}
