# Counts: how many cases each row stands for. The core's Sample gives a counted
# row a few copies, and fit_folds.R shares its cases among the folds.

# Rows that are `unused` have no response, and need no count.
read_counts <- function(counts, rows, unused = FALSE) {
  if (NROW(counts) != rows) {
    abort(
      "length",
      "`counts` has ", count_of(NROW(counts), "value"), ", but there are ",
      count_of(rows, "row"), ". Give one count for each row."
    )
  }
  counts <- as_numbers(counts, "counts")
  counts[is.na(counts) & unused] <- 0
  # A count that was computed, such as 0.07 * 100, may be off by rounding.
  whole <- round(counts)
  bad <- which(is.na(counts) | counts < 0 | abs(counts - whole) > 1e-12 * whole)
  if (length(bad) > 0L) {
    abort(
      "weights",
      "`counts` must be whole numbers from 0, but is ",
      format(counts[bad[1L]], digits = 15L), in_row(bad[1L]),
      ". Use `weights` for anything but numbers of cases."
    )
  }
  if (sum(whole) > .Machine$integer.max) {
    abort(
      "limit",
      "`counts` adds up to more than the limit of ",
      format_count(.Machine$integer.max), " cases. Use `weights` instead."
    )
  }
  if (rows > 0L && sum(whole) == 0) {
    abort("empty", "`counts` is 0 in every row.")
  }
  whole
}

# `picked` is a logical vector, or `NULL` for all the rows.
count_cases <- function(rows, picked) {
  counts <- rows[["counts"]]
  if (is.null(counts)) {
    sum(picked %||% length(rows$response))
  } else {
    as.integer(sum(in_use(counts, picked)))
  }
}

count_dropped <- function(rows, used) {
  if (is.null(used)) {
    return(c(missing = 0L, zero = 0L))
  }
  absent <- count_cases(rows, is.na(rows$response))
  c(missing = absent, zero = count_cases(rows, !used) - absent)
}
