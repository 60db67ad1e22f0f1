# Refits and checks a tree on a lazy table, from sums by leaf.

#' @param fit A fit.
#' @param data A lazy table.
#' @param weights Result of `stated_weights()`.
#' @noRd
refit_lazy <- function(fit, data, weights) {
  if (!leaf_model(fit$settings)$flat) {
    abort_needs_rows("refit equations")
  }
  rows <- lazy_leaves(fit, data, weights, "data", fitting = TRUE)
  table <- rows$table
  amounts <- rows$amounts
  checksum <- leaf_checksum(table, fit, amounts)
  before <- checksum()
  fit$training <- NULL
  if (is_classifier(fit)) {
    sums <- lazy_class_sums(table, fit, amounts[names(amounts) != "c"])
    totals <- sums$w[, seq_along(fit$response$classes), drop = FALSE]
    refuse_new_classes(fit, max(which(colSums(sums$w) > 0)) - 1)
    fit <- rebalance(fit, colSums(totals))
    cells <- class_cells(with_class_weights(totals, fit), sums$n)
  } else {
    cells <- lazy_mean_cells(table, fit, rate_amounts(amounts))
  }
  fit <- refit_nodes(fit, cells, quiet = FALSE)
  counts <- c(sql_count(table$db), sql_count(table$db, "y IS NULL"))
  from <- sql_subquery(sql_select(amounts, table$from))
  counts <- as.double(lazy_aggregates(table, counts, from))
  fit$dropped[] <- as.integer(c(counts[2L], -diff(counts) - fit$tree$n[1L]))
  fit <- lazy_task(fit$settings)$record(fit, table, amounts)
  expect_unchanged(identical(checksum(), before), table)
  fit
}

#' A function that takes a checksum of the rows' leaves and amounts, on a
#' database that has one
#'
#' @inheritParams lazy_scores
#' @noRd
leaf_checksum <- function(table, fit, amounts) {
  db <- table$db
  columns <- c(amounts, leaf = as.character(as_sql(fit, db$con, "leaf")))
  from <- sql_subquery(sql_select(columns, table$from))
  function() {
    if (!is.null(db$checksum)) {
      lazy_aggregates(table, db$checksum(names(columns)), from)
    }
  }
}

#' As `observe_frame()`
#'
#' @inheritParams observe_frame
#' @noRd
observe_lazy <- function(fit, newdata, weights, tail) {
  rows <- lazy_leaves(fit, newdata, weights, "newdata", fitting = FALSE)
  add_up <- if (is_classifier(fit)) lazy_hit_sums else lazy_group_sums
  sums <- add_up(rows$table, fit, rate_amounts(rows$amounts))
  observed_means(fit, sums, compared_values(fit), tail)
}

abort_needs_rows <- function(task) {
  abort(
    "lazy",
    "Sums from a database are not enough to ", task, ". Fetch the rows with ",
    "`dplyr::collect()`."
  )
}

#' A checked lazy table, as a list of the `table` and its `amounts`
#'
#' @inheritParams refit_lazy
#' @param argument String: the name that `data` was given under.
#' @param fitting Flag: is a tree to be fitted to it, and not just scored?
#' @noRd
lazy_leaves <- function(fit, data, weights, argument, fitting) {
  if (!criterion_of(fit$settings)$sums) {
    abort_needs_rows("find the leaves' quantiles")
  }
  table <- new_lazy_table(fit, data, argument)
  if (identical(weights, unstated)) {
    weights <- no_weights(fit, argument)
  }
  y <- if (is_classifier(fit)) {
    lazy_classes(table, fit, NULL, fit$response$classes)$y
  }
  if (!is.null(fit$response$class_weights)) {
    # For any class that the tree never saw.
    fit$response$class_weights <- c(fit$response$class_weights, 1)
  }
  amounts <- lazy_amounts(table, fit, weights, y = y)
  if (!fitting && !is.null(fit$exposure)) {
    # As in memory, a row that counts needs its exposure.
    check_lazy_amounts(table, fit, amounts, fitting = TRUE, loss = FALSE)
  }
  check_lazy_amounts(table, fit, amounts, fitting)
  list(table = table, amounts = amounts)
}

#' A row's weight in SQL, as a list of that, `w`, and of what counts it, `n`
#'
#' @inheritParams lazy_group_sums
#' @noRd
sql_row_weight <- function(table, rates) {
  one <- sql_double("1", table$db)
  w <- if ("w" %in% names(rates)) "w" else one
  list(w = w, n = paste(one, "/", w))
}

#' As `group_sums()`, about the fit's predictions
#'
#' @param table List from `lazy_table()`.
#' @param fit A fit.
#' @param rates Result of `rate_amounts()`.
#' @noRd
lazy_group_sums <- function(table, fit, rates) {
  row <- sql_row_weight(table, rates)
  terms <- c(
    n = row$n,
    w = sql_double("1", table$db),
    wy = "y",
    wr = "y - p",
    wrr = "(y - p) * (y - p)",
    wrrr = "(y - p) * (y - p) * (y - p)",
    ww = row$w,
    wwr = paste(row$w, "* (y - p)"),
    wwrr = paste(row$w, "* (y - p) * (y - p)"),
    odd = "CASE WHEN y = 0 OR y = 1 THEN 0 ELSE 1 END"
  )
  found <- leaf_sums(table, fit, rates, c(p = sql_rate(fit, table)), terms)
  sums <- split(found, factor(names(terms))[col(found)])
  sums$n <- round(sums$n)
  # Not the responses' own range, but one that holds them.
  sums$lowest <- ifelse(sums$odd == 0, 0, -Inf)
  sums$highest <- ifelse(sums$odd == 0, 1, Inf)
  sums
}

#' @inheritParams lazy_group_sums
#' @noRd
lazy_mean_cells <- function(table, fit, rates) {
  criterion <- criterion_of(fit$settings)
  sums <- lazy_group_sums(table, fit, rates)
  means <- leaf_means(sums, fit$tree$value)
  # A deviance about 0 has no SQL, and is 0.
  lossless <- sums$n == 0 | means == criterion$least
  fit$tree$value <- replace(means, lossless, 1)
  loss <- criterion$sql_loss("y", "p", table$db)
  losses <- leaf_sums(table, fit, rates, c(p = sql_rate(fit, table)), loss)
  mean_cells(sums$n, sums$w, means, replace(losses[, 1L], lossless, 0))
}

#' Each node's count `n`, and its sums `w` and `ww` for each class
#'
#' @inheritParams lazy_group_sums
#' @return A list. The last column of each matrix is for all unseen classes.
#' @noRd
lazy_class_sums <- function(table, fit, rates) {
  count <- length(fit$response$classes)
  tests <- c(paste("y =", seq_len(count) - 1L), paste("y >=", count))
  hits <- sql_double(paste("CASE WHEN", tests, "THEN 1 ELSE 0 END"), table$db)
  row <- sql_row_weight(table, rates)
  terms <- c(row$n, hits, paste(row$w, "*", hits))
  found <- leaf_sums(table, fit, rates, NULL, terms)
  first <- 1L + seq_along(hits)
  list(
    n = round(found[, 1L]),
    w = found[, first, drop = FALSE],
    ww = found[, first + length(hits), drop = FALSE]
  )
}

#' As `group_sums()`, of whether each row has the class that its leaf predicts
#'
#' @inheritParams lazy_group_sums
#' @noRd
lazy_hit_sums <- function(table, fit, rates) {
  sums <- lazy_class_sums(table, fit, rates)
  hit <- col(sums$w) == likeliest(node_shares(fit))
  residuals <- hit - compared_values(fit)
  list(
    n = sums$n,
    w = rowSums(sums$w),
    wy = rowSums(sums$w * hit),
    wr = rowSums(sums$w * residuals),
    ww = rowSums(sums$ww),
    wwr = rowSums(sums$ww * residuals),
    wwrr = rowSums(sums$ww * residuals^2),
    lowest = as.double(rowSums(sums$w * !hit) == 0),
    highest = as.double(rowSums(sums$w * hit) > 0)
  )
}
