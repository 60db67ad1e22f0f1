# Entry points that their callers are about to leave.

unstated <- NULL

validate_classes <- NULL

stated_weights <- function(fit, data, weights, call, caller) {
  if ("weights" %in% names(call)) {
    rlang::new_quosure(score_weights(fit, data, weights, call, caller))
  }
}

given_rows <- function(fit, frame, leaf, weights) {
  request <- list(use = "own", weights = weights, argument = "data")
  frame_outcomes(fit, frame, list(leaf = leaf), request)
}

loss_rows <- function(fit, rows) weigh_rows(rows, fit$response)

refit_frame <- function(fit, data, weights) {
  refit_rows(fit, read_rows(fit, data, weights, "fit", "data"))
}

node_sample <- function(fit, frame, node) {
  rows <- rows_at(own_rows(fit, frame$columns), node)
  list(columns = rows$columns, y = rows$y, weights = rows$w)
}

model_rows <- function(object, newdata = NULL, truth = NULL) {
  rows <- if (inherits(object, "cart_regressor")) {
    tree_pairs(as_current(object), newdata, truth, NULL)
  } else {
    other_pairs(object, newdata, truth, NULL)
  }
  rows
}

lazy_metric <- function(metric, fit, data, truth, weights, drop) {
  score_model(metric, fit, data, truth, weights, drop)
}

score_weights <- function(object, newdata, weights, call, caller) {
  if (is.null(newdata) || !"weights" %in% names(call)) {
    return(weights)
  }
  lazy <- is_lazy(newdata)
  frame <- if (lazy) {
    lazy_table(newdata, "newdata")$frame
  } else if (is.data.frame(newdata)) {
    as_frame(newdata, "newdata")
  }
  found <- row_argument(
    rlang::new_quosure(call$weights, caller),
    "weights",
    frame
  )
  if (lazy) found$column else found$value
}

frame_node_losses <- lazy_node_losses <- class_node_losses <- NULL
augmented_numbers <- augmented_classes <- augment_lazy_numbers <- NULL

group_sums <- function(group, rates, predicted) {
  rows <- list(leaf = group, y = rates$response, w = rates$weights)
  core(core_node_sums(rows, length(predicted), predicted, FALSE, 1L))
}

new_response <- function(fit, frame) {
  read_response(fit, term_values(fit$response, fit$terms, frame))
}

leaf_sums <- function(table, fit, amounts, columns, terms) {
  db <- table$db
  leaf <- as.character(as_sql(fit, db$con, type = "leaf"))
  rows <- sql_select(c(amounts, columns, leaf = leaf), table$from)
  rows <- sql_subquery(paste(rows, db$fence))
  sums <- sprintf(
    "CASE WHEN COUNT(%s) = COUNT(*) THEN %s END",
    terms,
    sql_weighted(terms, amounts)
  )
  result <- matrix(0, length(fit$tree$n), length(terms))
  for (some in in_runs(seq_along(terms), min(table$limit - 1, 500))) {
    names <- paste0("s", some)
    runs <- in_runs(which(is_leaf(fit$tree)), table$limit / (length(some) + 1))
    for (leaves in runs) {
      among <- if (length(runs) > 1L) {
        paste("AND leaf BETWEEN", min(leaves), "AND", max(leaves))
      }
      found <- lazy_query(
        table,
        sql_select(
          c("leaf", stats::setNames(sums[some], names)),
          rows,
          paste(sql_used(amounts), among),
          "leaf"
        )
      )
      result[as.integer(found$leaf), some] <- as.double(unlist(found[-1L]))
    }
  }
  result
}

lazy_scores <- function(table, fit, amounts, centre) {
  db <- table$db
  estimate <- paste(
    c(sql_rate(fit, table), amounts[names(amounts) == "e"]),
    collapse = " * "
  )
  rows <- sql_select(c(amounts, p = estimate), table$from)
  rows <- sql_select(
    "*",
    sql_subquery(paste(rows, db$fence)),
    sql_used(amounts)
  )
  known <- function(sql) sprintf("CASE WHEN p IS NOT NULL THEN %s END", sql)
  for (round in 1:3) {
    r <- paste0("(y - ", sql_number(centre, db), ")")
    terms <- c(
      weight = sql_double("1", db),
      squares = "(y - p) * (y - p)",
      absolute = "ABS(y - p)",
      shift = r,
      spread = paste(r, "*", r)
    )
    aggregates <- c(
      stats::setNames(sql_weighted(known(terms), amounts), names(terms)),
      n = sql_count(db, "p IS NOT NULL"),
      unknown = sql_count(db, "p IS NULL"),
      range = sprintf("MAX(%1$s) - MIN(%1$s)", known("y"))
    )
    found <- lapply(
      lazy_aggregates(table, aggregates, sql_subquery(rows)),
      as.double
    )
    means <- lapply(found[names(terms)], `/`, found$weight)
    # A variance about a distant centre loses its digits.
    if (!isTRUE(found$range > 0 && means$shift^2 > 0.99 * means$spread)) {
      break
    }
    centre <- centre + means$shift
  }
  variance <- if (isTRUE(found$range > 0)) means$spread - means$shift^2 else NA
  list(
    mse = means$squares,
    rmse = sqrt(means$squares),
    mae = means$absolute,
    rsq = 1 - means$squares / variance,
    n = found$n,
    unknown = found$unknown
  )
}

sql_rate <- function(fit, table) {
  fit$exposure <- NULL
  sql_double(as_sql(fit, table$db$con), table$db)
}
