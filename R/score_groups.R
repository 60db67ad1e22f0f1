# Node statistics for each group of rows.
#
# Groups are a list of their sorted `values`, any `column` that holds them, and
# each row's `index` among them or, for a lazy table, the `sql` to group by.

# `by` is a quosure. The result is NULL if that is.
row_groups <- function(rows, by) UseMethod("row_groups")

#' @export
row_groups.cartreg_rows <- function(rows, by) {
  found <- row_argument(by, "by", rows$frame)
  if (is.null(found)) {
    return(NULL)
  }
  x <- group_values(found$value)
  if (length(x) != length(rows$leaf) || NCOL(x) != 1L) {
    abort(
      "length",
      "`by` must be one column, or a vector with a value for each of the ",
      count_of(length(rows$leaf), "row"), ", not ", describe(found$value),
      ". Join several columns with `paste()`."
    )
  }
  values <- sorted_groups(x)
  list(values = values, column = found$column, index = match(x, values))
}

#' @export
row_groups.cartreg_lazy <- function(rows, by) {
  table <- rows$table
  found <- row_argument(by, "by", table$frame)
  if (is.null(found)) {
    return(NULL)
  }
  column <- found$column %||% abort_not_column("by")
  check_unmixed(table, column)
  value <- sql_column(column, table$db)
  # The key keeps apart the text that a collation would call equal.
  is_label <- column_kind(found$value, "by") %in% c("category", "ordered")
  key <- sprintf(if (is_label) table$db$exact else "%s", value)
  sql <- c(by_key = key, by_value = value)
  # The sums of one leaf in all groups must fit in a query.
  most <- table$limit %/% (20 * max(length(rows$labels), 1))
  from <- sql_subquery(sql_select(sql, table$from))
  x <- lazy_select(
    table,
    "by_value",
    from,
    NULL,
    toString(names(sql)),
    most + 1
  )
  if (nrow(x) > most) {
    abort(
      "limit",
      enumerate(column), " has more than ", count_of(most, "value"), ", too ",
      "many for `by`. Use fewer groups, or raise `cartreg.fetch_limit`."
    )
  }
  values <- sorted_groups(group_values(x[[1L]]))
  list(values = values, column = column, sql = sql)
}

group_values <- function(x) {
  if (column_kind(x, "by") == "time") {
    as.POSIXct(x)
  } else if (inherits(x, "integer64")) {
    column_numbers(x, "by")
  } else if (is.character(x)) {
    as_utf8(x)
  } else {
    x
  }
}

sorted_groups <- function(x) {
  values <- unique(x)
  values[order(values, method = "radix")]
}

# A list with the node_stats() of each group, or NULL for one in which no row
# counts. Without `groups`, all rows are one. Those of rows in memory also hold
# their `rows`, for what sums cannot give.
group_stats <- function(rows, fit, groups) UseMethod("group_stats")

#' @export
group_stats.cartreg_rows <- function(rows, fit, groups) {
  with_rows <- function(rows) c(node_stats(rows, fit), list(rows = rows))
  if (is.null(groups)) {
    return(list(with_rows(rows)))
  }
  counts <- !is.na(rows$y) & (rows[["w"]] %||% 1) > 0
  index <- factor(groups$index[counts], seq_along(groups$values))
  parts <- c("leaf", "value", "weights", "counts", "y", "w")
  lapply(unname(split(which(counts), index)), function(at) {
    if (length(at) > 0L) {
      with_rows(replace(rows, parts, lapply(rows[parts], take_rows, at)))
    }
  })
}

#' @export
group_stats.cartreg_lazy <- function(rows, fit, groups) {
  rows$groups <- groups
  all <- node_stats(rows, fit)
  nodes <- length(fit$tree$n)
  sums <- setdiff(names(all), "unit")
  lapply(seq_len(length(all$n) / nodes), function(group) {
    at <- (group - 1L) * nodes + seq_len(nodes)
    if (any(all$n[at] > 0)) {
      replace(all, sums, lapply(all[sums], take_rows, at))
    }
  })
}
