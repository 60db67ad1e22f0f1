# Identifiers: columns that tell rows apart, and so say nothing of new rows.
# `.` leaves them out.
#
# Labels are identifiers if nearly all are distinct. Numbers often are that, as
# a time `t` that runs from 1 to n is, so they must also be named like one.

# Whether some columns are identifiers, from their summaries. Those of numbers
# must be whole, with the extremes `lowest` and `highest`.
is_identifier <- function(name, kind, distinct, rows, lowest, highest) {
  dense <- highest - lowest < 10 * distinct
  numbered <- is_key_name(name) | (has_identifier_name(name) & dense)
  is_mostly_distinct(distinct, rows) &
    (kind == "category" | (kind == "number" & numbered %in% TRUE))
}

# With fewer than 10 values, as in a table for teaching, nothing can be told.
is_mostly_distinct <- function(distinct, rows) {
  distinct >= 10 & distinct > 0.8 * rows
}

# `id`, `customer_no` and `PassengerId`, and the names that readers of CSV files
# give to the column of row names.
key_pattern <- paste0(
  "(?i:(^|[._ ])(id|key|uuid)$|^id[._ ]|[._ ](no|nr)[.]?$|^row.?names?$)|",
  "[a-z](Id|ID)$|^(X[.]1|[.]{3}1|Unnamed..0)$"
)

# Besides keys, the names of row numbers, which must also lie close together.
identifier_pattern <- paste0(
  key_pattern,
  "|^X$|(?i)^(row.?(id|num|number)?|index|idx|obs|no[.]?|serial)$"
)

# Beside `Y`, an `X` may be a coordinate.
is_key_name <- function(names) {
  grepl(key_pattern, names, perl = TRUE) | (names == "X" & !"Y" %in% names)
}

# `V1` is what data.table calls a column without a name.
has_identifier_name <- function(names) {
  unnamed <- names == "V1" & !"V2" %in% names
  unnamed | grepl(identifier_pattern, names, perl = TRUE, useBytes = TRUE)
}

# Flags the predictors that are identifiers among the `candidates`. `learned` is
# from `learn_predictors()`, and `rows` is the number of cases in use.
find_identifiers <- function(learned, candidates, y, used, rows) {
  p <- learned$predictors
  distinct <- lengths(p$levels)
  # A lone column of numbers is meant, as `X` is in `Y ~ .`.
  numbers <- candidates & p$kind == "number" & length(p$name) > 1L
  numbers <- which(numbers & has_identifier_name(p$name))
  if (length(numbers) == 0L && !any(is_mostly_distinct(distinct, rows))) {
    return(logical(length(distinct)))
  }
  rows <- rep(rows, length(distinct))
  lowest <- highest <- rep(NA, length(distinct))
  for (j in numbers) {
    x <- in_use(learned$columns[[j]], used)
    if (all(is.finite(x) & x == trunc(x))) {
      first <- match(x, x)
      distinct[j] <- sum(first == seq_along(x))
      lowest[j] <- min(x)
      highest[j] <- max(x)
      # A row's copies, and the cases that it stands for, share its number.
      differs <- function(column) {
        column <- as.vector(in_use(column, used))
        !identical(column[first], column)
      }
      if (is.na(Position(differs, c(list(y), learned$columns)))) {
        rows[j] <- distinct[j]
      }
    }
  }
  candidates & is_identifier(p$name, p$kind, distinct, rows, lowest, highest)
}

# A design without the flagged terms, whose labels it records.
leave_out <- function(design, flags) {
  if (any(flags)) {
    design$terms$left_out <- design$terms$label[flags]
    design$terms <- select_terms(design$terms, !flags)
    design$optional <- design$optional[!flags]
  }
  design
}
