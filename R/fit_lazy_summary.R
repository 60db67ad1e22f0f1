# What is learned of a lazy table before a tree is grown on it. `table` is a
# list from `encode_lazy()`.

# The counts of `rows` and of those `dropped`, the responses' `mean` and
# `range`, the `heaviest` weight, the `checksum`, and each predictor's `lowest`,
# `highest`, `missing_rows` and `has_missing`. `name` is the response's.
summarise_lazy <- function(table, name) {
  db <- table$db
  used <- function(sql) sprintf("CASE WHEN %s THEN %s END", table$used, sql)
  x <- encoded_names(seq_along(table$labelled))
  w <- if (table$weighted) "w" else "1e0"
  # The sizes are checked afterwards, and must not be met as an overflow.
  tame <- sprintf("%s AND ABS(y) < 1e99 AND %s < 1e99", table$used, w)
  overall <- c(
    all = sql_count(db),
    observed = sql_count(db, "y IS NOT NULL"),
    rows = sql_count(db, table$used),
    lowest = sprintf("MIN(%s)", used("y")),
    highest = sprintf("MAX(%s)", used("y")),
    heaviest = sql_double(sprintf("MAX(%s)", used(w)), db),
    weight = sql_double(sprintf("SUM(CASE WHEN %s THEN %s END)", tame, w), db),
    total = sprintf("SUM(CASE WHEN %s THEN %s * y END)", tame, w)
  )
  by_column <- sql_double(
    sprintf(
      rep(c("MIN(%s)", "MAX(%s)", "COUNT(%s)"), length(x)),
      rep(used(x), each = 3L)
    ),
    db
  )
  aggregates <- c(overall, by_column, checksum_aggregates(table))
  found <- lazy_aggregates(table, aggregates, table$every_row)
  numbers <- seq_len(length(overall) + length(by_column))
  found[numbers] <- lapply(found[numbers], as.double)
  columns <- matrix(as.double(found[numbers[-seq_along(overall)]]), 3L)
  expect_unchanged(found$rows > 0, table)
  check_magnitudes(found, name)
  expect_unchanged(all(columns[3L, ] == table$labelled, na.rm = TRUE), table)
  list(
    rows = found$rows,
    dropped = c(
      missing = as.integer(found$all - found$observed),
      zero = as.integer(found$observed - found$rows)
    ),
    mean = min(max(found$total / found$weight, found$lowest), found$highest),
    range = c(found$lowest, found$highest),
    heaviest = found$heaviest,
    checksum = unname(found[-numbers]),
    lowest = columns[1L, ],
    highest = columns[2L, ],
    missing_rows = found$rows - columns[3L, ],
    has_missing = columns[3L, ] < found$rows
  )
}

check_magnitudes <- function(found, name) {
  range <- c(found$lowest, found$highest)
  if (found$all > .Machine$integer.max) {
    abort(
      "size",
      "The table has ", format_count(found$all), " rows, and a fit can count ",
      format_count(.Machine$integer.max), ". Filter it."
    )
  }
  sizes <- stats::setNames(
    c(max(abs(range)), found$heaviest),
    c(name, "weights")
  )
  extreme <- sizes > 0 & abs(log10(sizes)) > 80
  if (any(extreme)) {
    abort(
      "lazy",
      "The largest value of ", enumerate(names(sizes)[extreme][1L]), " is not ",
      "between 1e-80 and 1e80, so a database cannot square it. Rescale it."
    )
  }
}

# As `check_copies()`. Only a predictor with the response's range or classes
# needs to be compared with it row by row.
check_lazy_copies <- function(table, stats) {
  design <- table$design
  p <- table$predictors
  classes <- design$response$classes
  ends <- range(suppressWarnings(as.double(classes %||% stats$range)))
  alike <- ifelse(
    p$kind == "number",
    stats$lowest == ends[1L] & stats$highest == ends[2L],
    !is.null(classes) & vapply(p$levels, identical, NA, classes)
  )
  for (j in which(alike & stats$lowest < stats$highest)) {
    shift <- if (is.null(classes)) 0 else stats$lowest[j]
    x <- paste(encoded_names(j), "-", sql_number(shift, table$db))
    counts <- sql_count(table$db, paste(x, c("=", "<>"), "y"))
    counts <- as.double(lazy_aggregates(table, counts, table$rows))
    if (counts[1L] >= stats$rows / 2 && counts[2L] == 0) {
      return(report_copy(p$name[j], design$optional[j]))
    }
  }
}

checksum_aggregates <- function(table) {
  columns <- c(encoded_names(seq_along(table$labelled)), amount_names(table))
  table$db$checksum(columns)
}

check_checksum <- function(table, stats) {
  now <- lazy_aggregates(table, checksum_aggregates(table), table$every_row)
  expect_unchanged(identical(unname(now), stats$checksum), table)
}

expect_unchanged <- function(agrees, table) {
  if (!agrees) {
    abort(
      "changed",
      "`", table$argument, "` changed while it was being read, or its query ",
      "gives other rows or digits each time. Use a copy from ",
      "`dplyr::compute()`, or a transaction that sees one state of the table."
    )
  }
}

# Divides each numeric column into buckets, by a sample. The sample decides only
# how many passes are needed, never the tree.
lazy_grids <- function(table, stats, numeric, buckets) {
  grids <- vector("list", length(table$labelled))
  for (some in in_runs(numeric, min(table$limit / 200, 500))) {
    most <- min(table$limit %/% length(some), 8000)
    share <- sql_number(0.9 * most / stats$rows, table$db)
    drawn <- paste(table$db$random, "<", share)
    x <- encoded_names(some)
    sample <- lazy_select(table, x, table$rows, drawn, limit = most)
    grids[some] <- Map(
      function(x, lower, upper) {
        inside <- sort(unique(x[x > lower & x < upper]))
        grid_pieces(inside, lower, upper, buckets)
      },
      lapply(sample, as.double),
      stats$lowest[some],
      stats$highest[some]
    )
  }
  grids
}

# Halves a range at the median of the distinct, ascending `values` inside it
# until equal buckets fill about evenly. The result has a row for each piece.
grid_pieces <- function(values, lower, upper, buckets) {
  count <- length(values)
  places <- (values - lower) / (upper - lower) * buckets
  even <- is.finite(upper - lower) &&
    max(tabulate(places + 1, buckets)) <= 5 * count / buckets + 8
  if (even || count == 0L || buckets < 16L) {
    return(cbind(lower, upper, buckets))
  }
  middle <- (count + 1L) %/% 2L
  half <- buckets %/% 2L
  rbind(
    grid_pieces(values[seq_len(middle - 1L)], lower, values[middle], half),
    grid_pieces(values[-seq_len(middle)], values[middle], upper, buckets - half)
  )
}
