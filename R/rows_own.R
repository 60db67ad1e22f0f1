# The one test of whether a table is what a tree was fitted on.

# The training rows, with all their predictors, from a table that holds them in
# any order. If that is the order of training, it may lack the response, weights
# and exposure. Go on with `rows$fit`: see with_all_columns().
own_rows <- function(fit, data, weights = NULL, ordered = FALSE) {
  check_in_memory(data, "data")
  rows <- withCallingHandlers(
    read_rows(fit, data, weights, "own", "data"),
    cartreg_empty_error = function(e) abort_other_count(fit, 0)
  )
  if (ordered && !in_training_order(fit, rows$leaf, rows$response)) {
    abort_not_training("it must hold the same rows in the same order")
  }
  rows <- with_all_columns(rows, fit)
  stats <- node_stats(rows, fit, c("n", "w", "wy", "loss"))
  tree <- fit$tree
  if (sum(stats$n) != tree$n[1L]) {
    abort_other_count(fit, sum(stats$n))
  }
  unseen <- unseen_predictors(rows)
  if (length(unseen) > 0L && !isTRUE(fit$refitted)) {
    abort_not_training("the tree never saw some levels of ", enumerate(unseen))
  }
  if (any(stats$n != tree$n * is_leaf(tree))) {
    abort_not_training("its rows reach other leaves")
  }
  same <- matches_leaves(fit, stats)
  if (!same[["weights"]]) {
    abort_not_training("its weights or exposure differ")
  }
  if (!same[["response"]]) {
    abort_not_training(enumerate(fit$response$name), " has other values")
  }
  rows
}

# Whether the `weights` and the `response` give the leaves what they hold.
matches_leaves <- function(fit, stats) UseMethod("matches_leaves")

#' @export
matches_leaves.cart_regressor <- function(fit, stats) {
  tree <- fit$tree
  leaf <- is_leaf(tree)
  weight <- stats$w * stats$unit[["w"]]
  # Rounding a leaf's value, or a response in a text file, moves its loss.
  shifted <- tree$value * (1 + 1e-14)
  slack <- 1e-6 * tree$loss[1L] + pair_losses(fit, shifted, tree$value, weight)
  slack <- slack + 2 * sqrt(tree$loss * (slack - 1e-6 * tree$loss[1L]))
  same <- !any((abs(stats$loss - tree$loss) > slack)[leaf], na.rm = TRUE)
  if (same && !is.null(fit$training)) {
    own <- node_stats(weigh_rows(fit$training, fit$response), fit, "wy")
    size <- own$w * pmax(abs(own$lowest), abs(own$highest))
    same <- !any(abs(stats$wy - own$wy) > 1e-9 * size, na.rm = TRUE)
  }
  c(weights = are_close(weight[leaf], tree$weight[leaf]), response = same)
}

#' @export
matches_leaves.cart_classifier <- function(fit, stats) {
  totals <- stats$w * stats$unit[["w"]]
  c(
    weights = are_close(rowSums(totals), rowSums(fit$totals)),
    response = are_close(totals[, seq_len(ncol(fit$totals))], fit$totals)
  )
}

are_close <- function(x, y) all(abs(x - y) <= 1e-6 * abs(y))

# Whether rows reach the leaves of the training rows, and have any response of
# theirs, row by row. The fit has neither for a row that it left out.
in_training_order <- function(fit, leaf, response = NULL) {
  stored <- fit$training
  length(leaf) == length(stored$leaf) &&
    !any(leaf != stored$leaf, response != stored$response, na.rm = TRUE)
}

with_stored_response <- function(fit, rows) {
  if (is.null(fit$training)) {
    abort_no_response(fit, rows$frame)
  }
  if (!in_training_order(fit, rows$leaf)) {
    abort_not_training(
      "to take their response from the fit, it must hold the same ",
      count_of(length(fit$training$leaf), "row"),
      " in the same order"
    )
  }
  rows$response <- fit$training$response
  rows$labels <- fit$response$classes
  rows
}

# The names of the predictors that have a new level in some row that counts.
unseen_predictors <- function(rows) {
  predictors <- rows$fit$predictors
  labelled <- which(predictors$kind %in% labelled_kinds)
  is_unseen <- function(x) any(in_use(x, rows$used) == 0, na.rm = TRUE)
  predictors$name[labelled[vapply(rows$columns[labelled], is_unseen, NA)]]
}

# The rows that count and reach a node. An unseen level becomes missing.
rows_at <- function(rows, node, fit = rows$fit) {
  below <- rows$leaf >= node & rows$leaf <= branch_ends(fit$tree)[node]
  at <- which(below & (rows$used %||% TRUE))
  parts <- c("leaf", "response", "weights", "counts", "exposure", "y", "w")
  kept <- lapply(stats::setNames(nm = parts), function(part) rows[[part]][at])
  columns <- without_unseen(fit, lapply(rows$columns, `[`, at))
  c(kept, list(columns = columns, fit = fit))
}

abort_other_count <- function(fit, count) {
  abort_not_training(
    "it has ",
    count_of(count, "row"),
    " with a response, and the tree had ",
    format_count(fit$tree$n[1L]),
    if (!is.null(fit$call$subset) && !isTRUE(fit$refitted)) {
      ". Give only the rows that `subset` kept"
    }
  )
}

abort_not_training <- function(...) {
  abort(
    "data",
    "`data` is not what the tree was fitted on: ", ..., ". To use other rows, ",
    "call `refit_tree()` first."
  )
}
