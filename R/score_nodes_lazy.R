# The table of node statistics (see score_nodes.R), summed in a database.
# If the rows have `groups`, the nodes of each group follow those of the last.

# nolint start: object_name_linter.
#' @export
node_stats.cartreg_lazy <- function(rows, fit, wanted = NULL, about = NULL) {
  # nolint end
  db <- rows$table$db
  squared <- paste0(rows$w, " * ", rows$w, " / ", rows$k)
  if (!is.null(rows$labels)) {
    terms <- sprintf("SUM(%s)", c(rows$k, rows$w, squared))
    names(terms) <- c("n", "w", "ww")
    return(lazy_class_sums(rows, fit, terms))
  }
  p <- "p"
  if (rows$observed && is.null(about) && "e" %in% names(rows$amounts)) {
    p <- "p * e"
  }
  r <- paste0("(", rows$y, " - ", p, ")")
  times <- function(...) paste(..., sep = " * ")
  sums <- c(
    n = rows$k,
    w = rows$w,
    wy = times(rows$w, rows$y),
    wr = times(rows$w, r),
    wrr = times(rows$w, r, r),
    wrrr = times(rows$w, r, r, r),
    wabs = times(rows$w, paste0("ABS", r)),
    ww = squared,
    wwr = times(squared, r),
    wwrr = times(squared, r, r),
    loss = if ("loss" %in% wanted) {
      loss <- criterion_of(fit$settings)$sql_loss(rows$y, p, db)
      times(rows$w, paste0("(", loss, ")"))
    }
  )
  terms <- c(sprintf("SUM(%s)", sums), sprintf(c("MIN(%s)", "MAX(%s)"), rows$y))
  names(terms) <- c(names(sums), "lowest", "highest")
  predicted <- c(p = sql_rate_of(fit, about, db))
  terms <- terms[wanted %||% TRUE]
  found <- by_leaf_query(rows, fit, terms, predicted)
  empty <- c(lowest = Inf, highest = -Inf)
  stats <- lapply(stats::setNames(nm = names(terms)), function(name) {
    start <- if (name %in% names(empty)) empty[[name]] else 0
    replace(rep(start, found$size), found$leaf, found[[name]])
  })
  if (rows$unknown && "loss" %in% wanted) {
    stats$loss[] <- NA
  }
  c(stats, list(unit = c(y = 1, w = 1)))
}

lazy_class_sums <- function(rows, fit, terms) {
  shares <- if (is_guided(fit$settings)) sql_class_shares(fit, rows$table$db)
  weighed <- sprintf("w%s", names(shares))
  terms[weighed] <- sprintf("SUM(%s * %s)", rows$w, names(shares))
  found <- by_leaf_query(rows, fit, terms, shares, length(rows$labels))
  # A class that was not there when the labels were fetched has code -1.
  expect_unchanged(all(found$y >= 0), rows$table)
  by_class <- function(x) {
    sums <- matrix(0, found$size, length(rows$labels))
    sums[cbind(found$leaf, found$y + 1)] <- x
    structure(sums, dimnames = list(NULL, rows$labels))
  }
  stats <- list(
    n = rowSums(by_class(found$n)),
    w = by_class(found$w),
    ww = by_class(found$ww),
    unit = c(y = 1, w = 1)
  )
  stats$wp <- do.call(cbind, lapply(found[weighed], \(x) rowSums(by_class(x))))
  stats
}

# The predictions of node_stats() in SQL, before any exposure.
sql_rate_of <- function(fit, about, db) {
  if (is.list(about)) {
    fit <- about
  } else if (!is.null(about)) {
    fit$settings <- replace(without_guide(fit$settings), "leaf", "constant")
    fit$tree$value <- about
    fit$tree$linear <- NULL
  }
  fit$exposure <- NULL
  sql_double(sql_prediction(fit, db), db)
}

# A list of `leaf`, any class `y` and some aggregates, over the rows that count,
# and the `size` of their table. Leaves are asked for in runs, so that no result
# passes the fetch limit.
by_leaf_query <- function(rows, fit, terms, columns = NULL, cells = NULL) {
  table <- rows$table
  by <- rows$groups
  count <- max(length(by$values), 1L)
  groups <- c("leaf", if (!is.null(cells)) "y", names(by$sql))
  marks <- fingerprint_terms(rows)
  selected <- c(setdiff(groups, "by_key"), terms, marks)
  most <- table$limit / length(selected) / (cells %||% 1) / count
  runs <- in_runs(which(is_leaf(fit$tree)), most)
  from <- lazy_source(rows, c(columns, by$sql))
  nodes <- length(fit$tree$n)
  found <- lapply(runs, function(leaves) {
    among <- if (length(runs) > 1L) {
      paste("AND leaf BETWEEN", min(leaves), "AND", max(leaves))
    }
    where <- paste(rows$counted, among)
    found <- lazy_select(table, selected, from, where, toString(groups))
    if (!is.null(by)) {
      found$by_value <- match(group_values(found$by_value), by$values)
    }
    lapply(found, as.double)
  })
  found <- do.call(Map, c(list(c), unname(found)))
  check_fingerprint(rows, vapply(found[names(marks)], sum, 0))
  expect_unchanged(!anyNA(found$by_value), table)
  found$leaf <- found$leaf + nodes * ((found$by_value %||% 1) - 1)
  c(found, size = nodes * count)
}

# What core_pair_scores() gives, and the cases `n`, for rows read for a metric.
lazy_errors <- function(rows, fit) {
  errors <- node_stats(rows, fit, c("n", "w", "wy", "wrr", "wabs"))
  weight <- sum(errors$w)
  mse <- sum(errors$wrr) / weight
  scores <- list(
    mse = mse,
    rmse = sqrt(mse),
    mae = sum(errors$wabs) / weight,
    n = sum(errors$n),
    totals = errors$wy
  )
  if (weight > 0) {
    mean <- rep(sum(errors$wy) / weight, length(errors$w))
    spread <- node_stats(rows, fit, c("wr", "wrr", "lowest", "highest"), mean)
    variance <- sum(spread$wrr) / weight - (sum(spread$wr) / weight)^2
    varies <- min(spread$lowest) < max(spread$highest)
    scores$rsq <- if (varies) 1 - mse / variance else NA_real_
  }
  scores
}

# Gives a fit the `scores` and any `totals` of its rows in a database.
record_lazy <- function(fit, table, amounts) UseMethod("record_lazy")

#' @export
record_lazy.cart_regressor <- function(fit, table, amounts) {
  if (criterion_of(fit$settings)$squares) {
    fit$scores <- scores_from_losses(fit)
    return(fit)
  }
  scores <- lazy_errors(lazy_leaf_rows(fit, table, amounts, TRUE), fit)
  fit$scores <- scores[c("rmse", "rsq")]
  fit$totals <- if (!is.null(fit$exposure)) scores$totals
  fit
}

#' @export
record_lazy.cart_classifier <- function(fit, table, amounts) {
  rows <- lazy_leaf_rows(fit, table, amounts, TRUE)
  rows$labels <- fit$response$classes
  fit$totals <- unname(node_stats(rows, fit)$w)
  fit$scores <- headline_class_scores(training_tally(fit))
  fit
}
