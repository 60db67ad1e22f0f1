# The queries that the search asks for: src/core/remote/database.h says what
# each returns. Nodes and columns count from 1 here.

#' The functions that the core calls
#'
#' @param table List from `encode_lazy()`, with `has_missing`, `buckets` and
#'   `grids` for its columns, the `criterion`, the number of `classes`, and
#'   whether the loss needs `totals` of the responses.
#' @param report Function that is told the number of splits so far and their
#'   depth, before each query.
#' @noRd
lazy_answers <- function(table, report) {
  table$forks <- list(parent = NA_integer_, depth = 0L, test = NA_character_)
  answer <- function(query) {
    function(...) {
      report(length(table$forks$depth) %/% 2L, max(table$forks$depth))
      lapply(lazy_query(table, query(table, ...)), as.double)
    }
  }
  list(
    divide = function(node, split) {
      forks <- table$forks
      added <- length(forks$depth) + 1:2
      forks$parent[added] <- as.integer(node)
      forks$depth[added] <- forks$depth[node] + 1L
      forks$test[added] <- sql_sides(table, split)
      table$forks <<- forks
    },
    totals = answer(totals_query),
    buckets = answer(buckets_query),
    parts = answer(parts_query),
    rows = answer(rows_query),
    losses = answer(losses_query)
  )
}

#' The tests of a split's left and right child
#'
#' @param table List, as for `lazy_answers()`.
#' @param split List with the elements that a fit's tree has for it.
#' @noRd
sql_sides <- function(table, split) {
  x <- encoded_names(split$variable)
  tests <- if (length(split$levels) > 0L) {
    listed <- c(split$levels_left, !split$levels_left)
    paste0(x, ifelse(listed, " IN (", " NOT IN ("), toString(split$levels), ")")
  } else {
    paste(x, c("<=", ">"), sql_number(split$threshold, table$db))
  }
  if (table$has_missing[split$variable]) {
    side <- 2L - split$missing_left
    tests[side] <- sprintf("(%s OR %s IS NULL)", tests[side], x)
  }
  tests
}

#' The rows of some nodes, each joined to what is asked about its node
#'
#' Routing is most of a pass's work, so a row is routed only once.
#'
#' @param table List, as for `lazy_answers()`.
#' @param ids Integer vector: the node of each question.
#' @param facts Named list of numeric vectors, with `centre` among them.
#' @param wanted Character vector: a condition for each distinct node.
#' @return A query with the encoded columns, the facts and the residual `r`.
#' @noRd
node_rows <- function(table, ids, facts, wanted = NULL) {
  db <- table$db
  nodes <- unique(ids)
  outcomes <- if (is.null(wanted)) {
    sql_whole(nodes)
  } else {
    sprintf("CASE WHEN %s THEN %d ELSE 0 END", wanted, nodes)
  }
  route <- sql_route(table$forks, nodes, outcomes, "0")
  literals <- lapply(c(list(id = ids), facts), function(x) {
    if (is.integer(x)) sql_whole(x) else sql_double(sql_number(x, db), db)
  })
  # SQLite keeps the order of this join, and the others make it an inner one.
  from <- paste(
    sql_subquery(sql_select(c("*", node = route), table$rows)),
    "CROSS JOIN",
    sql_literals(literals, "asked")
  )
  sql_select(c("*", r = "y - centre"), from, "node = id")
}

#' Sum rows by the key `k`, and by their class if they have one
#'
#' @param table List, as for `lazy_answers()`.
#' @param rows String: a query with `k`, and the columns of `node_rows()`.
#' @param terms Named character vector: what to sum, with the rows' weights.
#' @param span String: the column whose range is wanted, or `NULL`.
#' @param sets Character vector: any columns that each give a row a key, in
#'   place of `k`.
#' @noRd
cells_query <- function(table, rows, terms, span = NULL, sets = NULL) {
  if (table$weighted) {
    terms[] <- paste("w *", terms)
    terms["weight"] <- "w"
  }
  terms[] <- sprintf("SUM(%s)", terms)
  ends <- c(
    lowest = sprintf("MIN(%s)", span),
    highest = sprintf("MAX(%s)", span)
  )
  keys <- c("k", if (table$classes > 0L) "y")
  group <- toString(keys)
  if (!is.null(sets)) {
    each <- vapply(sets, function(k) toString(c(k, keys[-1L])), "")
    group <- sprintf("GROUPING SETS (%s)", toString(sprintf("(%s)", each)))
    keys <- c(k = sprintf("COALESCE(%s)", toString(sets)), keys[-1L])
  }
  columns <- c(keys, n = sql_count(table$db), terms, ends)
  sql_select(columns, sql_subquery(rows), group = group)
}

residual_terms <- c(sum = "r", squares = "r * r", absolute = "ABS(r)")

extra_terms <- function(table) if (table$totals) c(total = "y")

keyed_nodes <- function(table, nodes) {
  facts <- list(k = seq_along(nodes$id) - 1L, centre = nodes$centre)
  node_rows(table, nodes$id, facts)
}

totals_query <- function(table, nodes) {
  cells_query(table, keyed_nodes(table, nodes), residual_terms, "y")
}

losses_query <- function(table, nodes) {
  loss <- table$criterion$sql_loss("y", "centre", table$db)
  cells_query(table, keyed_nodes(table, nodes), c(sum = loss))
}

buckets_query <- function(table, nodes, columns, spans) {
  x <- encoded_names(columns)
  sizes <- table$buckets[columns]
  buckets <- Map(sql_bucket, columns, cumsum(sizes) - sizes, list(table))
  starts <- as.integer((seq_along(nodes$id) - 1) * sum(sizes))
  rows <- node_rows(table, nodes$id, list(k0 = starts, centre = nodes$centre))
  terms <- c(sum = "r", squares = "r * r", extra_terms(table))
  if (!spans && length(x) <= table$db$most_sets) {
    keys <- stats::setNames(paste("k0 +", buckets), paste0("k", columns))
    keyed <- sql_select(c(keys, amount_names(table), "r"), sql_subquery(rows))
    return(cells_query(table, keyed, terms, sets = names(keys)))
  }
  keyed <- sql_select(
    c(
      k = paste("k0 +", sql_by_repeat(unlist(buckets))),
      x = if (spans) sql_by_repeat(sql_double(x, table$db)),
      amount_names(table),
      "r"
    ),
    paste(
      sql_subquery(paste(rows, table$db$fence)),
      table$db$repeats(length(x))
    )
  )
  cells_query(table, keyed, terms, if (spans) "x")
}

#' The bucket of a column's value, counted from `first`
#'
#' @param j Integer: the column.
#' @param first Whole number.
#' @param table List, as for `lazy_answers()`.
#' @noRd
sql_bucket <- function(j, first, table) {
  x <- encoded_names(j)
  grid <- table$grids[[j]]
  bucket <- if (is.null(grid)) {
    paste(x, "+", sql_whole(first - 1))
  } else {
    parts <- grid[, "buckets"]
    firsts <- first + cumsum(parts) - parts
    sql_search(
      paste(x, "<=", sql_number(grid[, "upper"], table$db)),
      sql_part(x, grid[, "lower"], grid[, "upper"], parts, firsts, table$db)
    )
  }
  if (!table$has_missing[j]) {
    return(bucket)
  }
  last <- sql_whole(first + table$buckets[j] - 1)
  paste("CASE WHEN", x, "IS NULL THEN", last, "ELSE", bucket, "END")
}

#' The rows in some ranges, once for each range, with its value as `x`
#'
#' @param table List, as for `lazy_answers()`.
#' @param ranges List of `id`, `centre`, `column`, `lowest`, `highest` and
#'   `parts`. Those of one node and column ascend.
#' @param facts Named list: what else to know of each.
#' @return A subquery.
#' @noRd
range_rows <- function(table, ranges, facts) {
  db <- table$db
  x <- encoded_names(ranges$column)
  lowest <- sql_number(ranges$lowest, db)
  highest <- sql_number(ranges$highest, db)
  # Two comparisons rule out most rows, since a column's ranges lie close.
  in_column <- function(i) {
    hull <- paste(x[i[1L]], "BETWEEN", lowest[i[1L]], "AND", highest[max(i)])
    inside <- sql_search(
      paste(x[i], "<=", highest[i]),
      paste(x[i], ">=", lowest[i])
    )
    paste(c(hull, if (length(i) > 1L) inside), collapse = " AND ")
  }
  in_any <- function(own) {
    paste(vapply(split(own, x[own]), in_column, ""), collapse = " OR ")
  }
  by_node <- split(seq_along(x), match(ranges$id, unique(ranges$id)))
  columns <- unique(x)
  facts <- c(
    facts,
    ranges[c("centre", "lowest", "highest")],
    list(j = match(x, columns))
  )
  rows <- node_rows(table, ranges$id, facts, vapply(by_node, in_any, ""))
  value <- sql_by_repeat(sql_double(columns, db))
  valued <- sql_select(c("*", x = value), sql_subquery(rows))
  sql_subquery(sql_select(
    "*",
    sql_subquery(valued),
    "x >= lowest AND x <= highest"
  ))
}

parts_query <- function(table, ranges) {
  ends <- as.integer(cumsum(ranges$parts))
  facts <- c(
    list(k0 = ends - as.integer(ranges$parts), k1 = ends - 1L),
    part_scale(ranges$lowest, ranges$highest)
  )
  # The lowest value is set apart, since it may be most of the rows, and so is
  # the highest, since no arithmetic would part an infinite one from the rest.
  key <- paste(
    "CASE WHEN x <= lowest THEN k0 WHEN x >= highest THEN k1",
    "WHEN width = 0 THEN k0 + 1",
    "ELSE k0 + 1 +",
    "CAST((x * unit - base) / width * (k1 - k0 - 2) AS INTEGER) END"
  )
  rows <- sql_select(c("*", k = key), range_rows(table, ranges, facts))
  cells_query(table, rows, c(residual_terms, extra_terms(table)), "x")
}

rows_query <- function(table, ranges) {
  rows <- range_rows(table, ranges, list(k = seq_along(ranges$id) - 1L))
  sql_select(c("k", "x", amount_names(table)), rows)
}
