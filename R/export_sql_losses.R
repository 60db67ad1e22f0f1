# The loss of one row in SQL, for the `sql_loss` of a row of `criteria`. Each is
# a function of two strings, the response and its prediction, and of a dialect.

sql_squared <- function(y, value, db) {
  sprintf("(%1$s - %2$s) * (%1$s - %2$s)", y, value)
}

# `above` and `below` are the losses of a response one unit above and below.
sql_pinball <- function(above, below) {
  function(y, value, db) {
    sprintf(
      "CASE WHEN %1$s > %2$s THEN %3$s ELSE %4$s END * ABS(%1$s - %2$s)",
      y,
      value,
      sql_number(above, db),
      sql_number(below, db)
    )
  }
}

# `power` runs from 1, for Poisson deviance, to 2, for gamma.
sql_deviance <- function(power) {
  function(y, value, db) {
    number <- function(x) sql_number(x, db)
    ratio <- paste(y, "/", value)
    excess <- sprintf("(%s - %s) / %s", y, value, value)
    box_cox <- function(k) {
      if (k == 0) {
        sprintf(db$ln, ratio)
      } else {
        sprintf("(POWER(%1$s, %2$s) - 1) / %2$s", ratio, number(k))
      }
    }
    unit <- if (power < 1.5) {
      sprintf(
        "(%s * %s - %s) / %s",
        ratio,
        box_cox(1 - power),
        excess,
        number(2 - power)
      )
    } else {
      sprintf("(%s - %s) / %s", excess, box_cox(2 - power), number(power - 1))
    }
    if (power < 2) {
      zero <- number(1 / (2 - power))
      unit <- sprintf("CASE WHEN %s > 0 THEN %s ELSE %s END", y, unit, zero)
    }
    sprintf("2 * POWER(%s, %s) * (%s)", value, number(2 - power), unit)
  }
}
