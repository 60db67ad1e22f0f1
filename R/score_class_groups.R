# Rows of classes in groups that share their probabilities. The groups are a
# tree's nodes, or in a guided tree its rows, or those that a database finds
# alike. They are a list of each one's `leaf` and cases `n`, and the matrices
# `w`, by the rows' labels, and `shares`, as the tree's loss sees them.

# The probabilities are the fit's, or those of `about`, which is part of it.
class_groups <- function(rows, fit, about = NULL) {
  if (is_guided(fit$settings)) {
    return(probability_groups(rows, fit, about))
  }
  stats <- node_stats(rows, fit)
  list(
    leaf = seq_along(stats$n),
    n = stats$n,
    w = stats$w * stats$unit[["w"]],
    shares = grown_shares(fit)
  )
}

probability_groups <- function(rows, fit, about) UseMethod("probability_groups")

#' @export
probability_groups.cartreg_rows <- function(rows, fit, about) {
  if (!is.null(about)) {
    rows$value <- route_columns(about, rows$columns, length(rows$leaf))$value
  }
  at <- which(rep_len(rows$used %||% TRUE, length(rows$leaf)))
  weights <- case_weights(rows)[at]
  list(
    leaf = rows$leaf[at],
    n = rows$counts[at] %||% rep(1, length(at)),
    w = row_tally(rows$response[at], weights, rows$labels, NULL, NULL)$counts,
    shares = rows$value[at, , drop = FALSE]
  )
}

# An AUC needs every distinct probability, so those are fetched.
#' @export
probability_groups.cartreg_lazy <- function(rows, fit, about) {
  table <- rows$table
  about <- about %||% fit
  about$settings$priors <- NULL
  shares <- sql_class_shares(about, table$db)
  groups <- c("leaf", "y", names(shares))
  sums <- c(cases = rows$k, mass = rows$w)
  sums[] <- sprintf("SUM(%s)", sums)
  most <- table$limit %/% (length(groups) + 2L)
  found <- lazy_select(
    table,
    c(groups, sums),
    lazy_source(rows, shares),
    rows$counted,
    toString(groups),
    most + 1
  )
  if (nrow(found) > most) {
    abort(
      "limit",
      "The rows of `", table$argument, "` have more than ", format_count(most),
      " different probabilities, too many to fetch. Score a sample of them, ",
      "or raise `cartreg.fetch_limit`."
    )
  }
  found <- lapply(found, as.double)
  expect_unchanged(all(found$y >= 0), table)
  shares <- do.call(cbind, found[names(shares)])
  list(
    leaf = found$leaf,
    n = found$cases,
    w = row_tally(found$y, found$mass, rows$labels, NULL, NULL)$counts,
    shares = `colnames<-`(shares, fit$response$classes)
  )
}

# The probability of each class that occurred in training, as `p1` and so on.
sql_class_shares <- function(fit, db) {
  at <- match(fit$response$classes, fit$response$levels)
  stats::setNames(
    sql_prediction(fit, db, "prob")[at],
    paste0("p", seq_along(at))
  )
}
