# Identifiers: columns that tell rows apart, and so say nothing of new rows.
# `.` leaves them out.
#
# Labels are identifiers if nearly all are distinct. Numbers often are that, as
# a time `t` that runs from 1 to n is, so they must also be named like one.

# Whether some columns are identifiers, from their summaries. Those of numbers
# must be whole, with the extremes `lowest` and `highest`.
is_identifier <- function(name, kind, distinct, rows, lowest, highest) {
  numbered <- highest - lowest < identifier_spacing(name) * distinct
  is_mostly_distinct(distinct, rows) &
    (kind == "category" | (kind == "number" & numbered %in% TRUE))
}

# With fewer than 10 values, as in a table for teaching, nothing can be told.
is_mostly_distinct <- function(distinct, rows) {
  distinct >= 10 & distinct > 0.8 * rows
}

# `id`, `PassengerId`, and the names that only a column of row names has.
key_pattern <- paste0(
  "(?i:(^|[._ ])(id|key|uuid)$|^id[._ ]|^row.?(id|num|number|names?)$)|",
  "[a-z](Id|ID)$|^(X[.]1|[.]{3}1|Unnamed..0)$"
)

# Besides keys, names that a measurement may have too.
identifier_pattern <- paste0(
  key_pattern,
  "|^(X|V1)$|(?i)^(row|index|idx|obs|serial|case|record|subject)$|",
  "^(?!.*(grid|day|week|month|year)).*(id|number|(^|[._ ])n[or][.]?)$"
)

has_identifier_name <- function(names) {
  grepl(identifier_pattern, names, perl = TRUE, useBytes = TRUE) &
    (names != "V1" | !"V2" %in% names)
}

# Whether each name is the one that a reader of CSV files gave to the row names.
# Beside `Y`, an `X` may be a coordinate.
is_unnamed_column <- function(names) {
  unnamed <- c("X.1", "...1", "Unnamed..0", "Unnamed: 0", "V1")
  seq_along(names) == 1L & names %in% c(unnamed, if (!"Y" %in% names) "X")
}

# How far apart an identifier's numbers may lie on average. The less its name
# proves, the closer they must be. Row names may be those of a small sample.
identifier_spacing <- function(names) {
  spacing <- ifelse(is_unnamed_column(names), 1000, 2)
  replace(spacing, grepl(key_pattern, names, perl = TRUE, useBytes = TRUE), Inf)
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
  found <- unname(cbind(distinct, rows, NA, NA))
  for (j in numbers) {
    x <- in_use(learned$columns[[j]], used)
    others <- c(list(y), learned$columns[-j])
    unnamed <- is_unnamed_column(p$name)[j]
    found[j, ] <- summarise_numbering(x, others, used, rows, unnamed)
  }
  candidates &
    is_identifier(
      p$name,
      p$kind,
      found[, 1],
      found[, 2],
      found[, 3],
      found[, 4]
    )
}

# The `distinct`, `rows`, `lowest` and `highest` of numbers that may be an
# identifier. The copies of a row share its number and count once, and so do the
# rows of stacked files, whose `unnamed` column starts again.
summarise_numbering <- function(x, others, used, rows, unnamed) {
  whole <- trunc(x)
  first <- match(whole, whole)
  differs <- function(column) {
    column <- as.vector(in_use(column, used))
    !identical(column[first], column)
  }
  copies <- is.na(Position(differs, others))
  numbered <- identical(whole, x) || copies && has_copy_names(x, whole)
  if (!numbered || all(is.na(x))) {
    return(c(0, rows, NA, NA))
  }
  distinct <- sum(first == seq_along(x))
  shared <- copies || unnamed && counts_up(x)
  c(distinct, if (shared) distinct else rows, range(whole, na.rm = TRUE))
}

# R names the copies of row 7 "7.1", "7.2" and so on.
has_copy_names <- function(x, whole) mean(whole[whole != x] %in% x) > 0.5

counts_up <- function(x) sum(diff(x) == 1, na.rm = TRUE) > 0.8 * length(x)

# A design without the flagged terms, whose labels it records.
leave_out <- function(design, flags) {
  if (any(flags)) {
    design$terms$left_out <- design$terms$label[flags]
    design$terms <- select_terms(design$terms, !flags)
    design$optional <- design$optional[!flags]
  }
  design
}
