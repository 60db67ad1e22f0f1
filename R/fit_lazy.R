# Fits a tree on a lazy table. A small one is fetched and fitted in memory, and
# a large one stays in its database. Both take the same calls, so that a program
# goes on working as its table grows.

# The size of a tree that cannot be chosen on held-out rows.
lazy_auto_leaves <- 32

# `by_row` holds the quosures of any `weights` and `exposure`.
fit_lazy <- function(formula, data, by_row, settings, threads, named) {
  check_lazy_size(settings)
  table <- lazy_table(data, "data")
  if (is.null(table$db$checksum)) {
    abort(
      "lazy",
      "A tree can be fitted in DuckDB, PostgreSQL, SQLite or Spark, not on ",
      describe(table$db$con), ". Fetch the rows with `dplyr::collect()`."
    )
  }
  given <- Map(lazy_column_argument, by_row, names(by_row), list(table))
  design <- lazy_design(formula, table, given)
  weights <- given$weights$column
  needs <- c(design$response$needs, design$exposure$needs, weights)
  needs <- unique(c(unlist(design$terms$needs), needs))
  check_columns(table$frame, needs)

  most <- table$limit %/% length(needs)
  few <- sql_subquery(
    paste(sql_select(c(one = 1), table$from), "LIMIT", sql_whole(most))
  )
  small <- lazy_aggregates(table, sql_count(table$db), few)[[1L]] < most
  check_unmixed(table, needs, integers = !small)
  if (!small) {
    design$settings <- settings
    return(fit_in_place(table, design, weights, threads, named))
  }
  given <- list(formula = formula, data = fetch_columns(table, needs, most))
  fit <- without_rows(fit_frame(given, by_row, settings, threads, NULL, named))
  # A table's rows have no order.
  fit$training <- NULL
  fit
}

check_lazy_size <- function(s) {
  if (s$prune != "auto" && min(s$max_depth, s$max_leaves) == Inf) {
    abort(
      "lazy",
      "This fit on a lazy table needs `max_depth` or `max_leaves`, since each ",
      "level of the tree reads the table again. Try `max_depth = 6`."
    )
  }
}

# As `row_argument()`. Weights must be a column, and an exposure may also be
# computed from columns.
lazy_column_argument <- function(quo, name, table) {
  found <- row_argument(quo, name, table$frame)
  source <- if (name == "exposure") found$term else found$column
  if (!is.null(found) && is.null(source)) {
    abort_not_column(name)
  }
  found
}

# A term that needs the rows, such as `cut(x, 3)`, fails here for lack of them,
# and so does one that has no SQL.
lazy_design <- function(formula, table, by_row) {
  called <- setdiff(all.names(formula), all.vars(formula))
  for (name in intersect(c("scale", "poly"), called)) {
    abort(
      "lazy",
      "`", name, "()` is not for a lazy table. A tree needs only the column ",
      "itself."
    )
  }
  design <- withCallingHandlers(
    row_design(list(formula = formula), table$frame, by_row),
    simpleWarning = function(w) tryInvokeRestart("muffleWarning"),
    cartreg_term_error = function(e) {
      e$message <- paste0(
        e$message,
        "\nOn a lazy table, R sees no rows. Use the terms that `?as_sql` ",
        "lists, or add a column with `dplyr::mutate()`."
      )
      stop(e)
    }
  )
  check_columns(table$frame, unlist(design$terms$needs))
  lazy_draft(table, design)
  design
}

# One query gives all the rows, so they agree with each other whatever the table
# does. A column that is not needed is all missing.
fetch_columns <- function(table, needs, most) {
  sql <- sql_column(needs, table$db)
  fetched <- lazy_select(table, sql, table$from, limit = most)
  expect_unchanged(nrow(fetched) < most, table)
  columns <- table$frame$columns
  unused <- !names(columns) %in% needs
  missing <- rep(NA_integer_, nrow(fetched))
  columns[unused] <- lapply(columns[unused], take_rows, missing)
  columns[needs] <- fetched
  list2DF(columns, nrow(fetched))
}

fit_in_place <- function(table, design, weights, threads, named) {
  settings <- design$settings
  outcome <- lazy_outcome(table, design, weights)
  design$response <- outcome$response
  if (!is.null(design$exposure)) {
    check_takes_exposure(settings)
    exposure <- term_values(design$exposure, design$terms, table$frame)
    design$exposure$unit <- unit_of(exposure)
  }
  amounts <- lazy_amounts(table, design, weights, outcome$y)
  check_lazy_amounts(table, design, amounts, fitting = TRUE)

  encoded <- encode_lazy(table, design, rate_amounts(amounts))
  terms <- encoded$design$terms
  check_monotone_alone(settings$monotone, encoded$predictors, terms)
  stats <- summarise_lazy(encoded, design$response$name)
  expect_unchanged(outcome$agrees(stats), table)
  check_lazy_copies(encoded, stats)
  if (settings$prune == "auto") {
    settings <- auto_settings(settings, named, stats$rows)
    settings$max_leaves <- min(settings$max_leaves, lazy_auto_leaves)
  }
  grown <- grow_in_place(encoded, stats, settings, threads)
  grown$has_missing <- stats$has_missing
  predictors <- encoded$predictors
  predictors$missing_rows <- stats$missing_rows
  fit <- new_fit(encoded$design, predictors, grown, settings, stats$dropped)
  fit <- record_lazy(fit, table, amounts)
  check_checksum(encoded, stats)
  fit
}

grow_in_place <- function(table, stats, settings, threads) {
  predictors <- table$predictors
  classes <- table$design$response$classes
  layout <- core_data(predictors, NULL, NULL, NULL, settings, classes)$layout
  table$criterion <- criterion_of(settings)
  table$classes <- layout$classes %||% 0L
  table$totals <- !table$criterion$squares && table$classes == 0L
  values <- stats$rows * length(predictors$name)
  limit <- query_limit(table$limit, values, table$classes)
  for (j in which(layout$levels > 0L)) {
    check_level_count(predictors$name[j], layout$levels[j], limit$cells - 1)
  }
  table$rows <- summarised_rows(table, stats)
  buckets <- min(bucket_count(stats, settings), limit$cells - 1)
  table$grids <- lazy_grids(table, stats, which(layout$levels == 0L), buckets)
  table$buckets <- ifelse(layout$levels > 0L, layout$levels, buckets) + 1
  table$has_missing <- stats$has_missing
  stats[c("layout", "buckets", "weighted", "totals")] <-
    list(layout, as.integer(table$buckets), table$weighted, table$totals)

  grown <- with_progress("Fitting", stored = FALSE, function(progress) {
    queries <- lazy_queries(table, stage_reporter(progress, settings))
    core_fit_lazy(queries, stats, limit, settings, threads)
  })
  expect_unchanged(!is.null(grown), table)
  grown
}

# The most groups and rows that one query of the search returns, from a table of
# so many `values`. A group has at most 10 values for each class, and a row 4.
# Fetching more than a small share of a table costs more than the pass that it
# would save.
query_limit <- function(limit, values, classes) {
  if (limit < 100 * classes) {
    abort(
      "lazy",
      "The option `cartreg.fetch_limit` is too low for ", classes, " classes. ",
      "Raise it to at least ", format_count(100 * classes), "."
    )
  }
  limit <- min(limit, 1e9)
  rows <- min(limit %/% 4, max(8e5, values %/% 800))
  # The core holds a fetched row's weight in every class.
  list(
    cells = limit %/% (10 * max(classes, 1)),
    rows = rows %/% (1 + classes %/% 16)
  )
}

# More buckets leave fewer rows open, but in a small node they would outnumber
# those rows.
bucket_count <- function(stats, settings) {
  nodes <- min(2^(settings$max_depth - 1), settings$max_leaves)
  rows <- stats$rows / nodes / max(length(stats$lowest), 1L)
  min(max(round(2 * rows^(2 / 3)), 64), 1024)
}

stage_reporter <- function(progress, s) {
  function(splits, depth) {
    by_leaf <- is.finite(s$max_leaves)
    most <- if (by_leaf) s$max_leaves else s$max_depth
    at <- min(1 + if (by_leaf) splits else depth, most)
    stage <- paste(if (by_leaf) "leaf" else "level", at, "of", most)
    if (!is.null(progress)) progress(max(at - 1, 0) / max(most, 1), stage)
  }
}
