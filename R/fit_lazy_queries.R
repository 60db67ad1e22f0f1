# The queries of the search. src/core/source/database/database.h says what each
# returns, but nodes and columns count from 1 here. `table` is from
# `encode_lazy()`, with what `grow_in_place()` adds.

# The functions that the core calls. Before each query, `report()` is told the
# number of splits so far and their depth.
lazy_queries <- function(table, report) {
  table$tree <- list(parent = NA_integer_, depth = 0L, test = NA_character_)
  run <- function(query) {
    function(args) {
      report(length(table$tree$depth) %/% 2L, max(table$tree$depth))
      args$id <- as.integer(args$id)
      lapply(query(table, args), as.double)
    }
  }
  list(
    divide = function(split) {
      tree <- table$tree
      added <- length(tree$depth) + 1:2
      tree$parent[added] <- as.integer(split$id)
      tree$depth[added] <- tree$depth[split$id] + 1L
      tree$test[added] <- sql_sides(table, split)
      table$tree <<- tree
    },
    totals = run(totals_query),
    buckets = run(buckets_query),
    parts = run(parts_query),
    rows = run(rows_query),
    losses = run(losses_query)
  )
}

# The tests of a split's left and right child.
sql_sides <- function(table, split) {
  x <- encoded_names(split$column)
  tests <- if (length(split$levels) > 0L) {
    negated <- split$levels_left == 0:1
    table$db$among(x, rep(list(sql_whole(split$levels)), 2L), negated)
  } else {
    paste(x, c("<=", ">"), sql_number(split$threshold, table$db))
  }
  if (table$has_missing[split$column]) {
    side <- 2L - split$missing_left
    tests[side] <- sprintf("(%s OR %s IS NULL)", tests[side], x)
  }
  tests
}

# The outcome of the one of `nodes` that a row is in, or else 0. No node lies
# below another.
sql_route <- function(tree, nodes, outcomes) {
  left <- rep(NA_integer_, length(tree$parent))
  reached <- nodes
  while (length(reached <- reached[reached > 1L]) > 0L) {
    # Siblings are numbered 2k and 2k + 1.
    left[tree$parent[reached]] <- reached %/% 2L * 2L
    reached <- unique(tree$parent[reached])
  }
  lines <- nested_branches(left, left + 1L)
  at <- match(lines$node, nodes, length(nodes) + 1L)
  sql_case(lines, tree$test[lines$node], c(outcomes, "0")[at])
}

# A query for the rows of the nodes `ids`, each joined to the `params` of its
# node, with the residual `r` from their `centre`. `wanted` is a condition for
# each distinct node. Routing is most of a pass's work, so a row is routed only
# once.
node_rows <- function(table, ids, params, wanted = NULL) {
  db <- table$db
  nodes <- unique(ids)
  outcomes <- if (is.null(wanted)) {
    sql_whole(nodes)
  } else {
    sprintf("CASE WHEN %s THEN %d ELSE 0 END", wanted, nodes)
  }
  route <- sql_route(table$tree, nodes, outcomes)
  literals <- lapply(c(list(id = ids), params), function(x) {
    if (is.integer(x)) sql_whole(x) else sql_double(sql_number(x, db), db)
  })
  # SQLite keeps the order of this join, and the others make it an inner one.
  from <- paste(
    sql_subquery(sql_select(c("*", node = route), table$rows)),
    "CROSS JOIN",
    sql_literals(literals, "params")
  )
  sql_select(c("*", r = "y - centre"), from, "node = id")
}

# Sums `terms` by the key `k`, and by class if there are classes, with the range
# of the column `span`. Each of any `sets` of keys is used in place of `k`.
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
  lazy_select(table, columns, sql_subquery(rows), group = group)
}

residual_terms <- c(sum = "r", squares = "r * r", absolute = "ABS(r)")

extra_terms <- function(table) if (table$totals) c(total = "y")

keyed_nodes <- function(table, nodes) {
  params <- list(k = seq_along(nodes$id) - 1L, centre = nodes$centre)
  node_rows(table, nodes$id, params)
}

totals_query <- function(table, nodes) {
  cells_query(table, keyed_nodes(table, nodes), residual_terms, "y")
}

losses_query <- function(table, nodes) {
  loss <- table$criterion$sql_loss("y", "centre", table$db)
  cells_query(table, keyed_nodes(table, nodes), c(sum = loss))
}

buckets_query <- function(table, nodes) {
  columns <- as.integer(nodes$column)
  spans <- nodes$spans == 1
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

# The bucket of a value in column `j`, counted from `first`.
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

# A subquery for the rows in some ranges, once for each range, with its value as
# `x`. The ranges of one node and column ascend.
range_rows <- function(table, ranges, params) {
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
  params <- c(
    params,
    ranges[c("centre", "lowest", "highest")],
    list(j = match(x, columns))
  )
  rows <- node_rows(table, ranges$id, params, vapply(by_node, in_any, ""))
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
  params <- c(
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
  rows <- sql_select(c("*", k = key), range_rows(table, ranges, params))
  cells_query(table, rows, c(residual_terms, extra_terms(table)), "x")
}

rows_query <- function(table, ranges) {
  rows <- range_rows(table, ranges, list(k = seq_along(ranges$id) - 1L))
  lazy_select(table, c("k", "x", amount_names(table)), rows)
}
