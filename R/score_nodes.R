# The one table of node statistics. Deviances, pruning paths, reports, refits
# and the metrics of classes read only this, wherever the rows are.
#
# It is a list of vectors by node, which are 0 outside the leaves. With w a
# row's weight and y its response, both as the loss sees them, and r = y less
# its prediction, these are sums over the cases of each leaf:
#   n, w, wy          the cases, w and w y
#   wr, wrr, wrrr     w r, w r^2 and w r^3
#   wabs              w |r|
#   ww, wwr, wwrr     w^2, w^2 r and w^2 r^2
#   loss              w times the criterion's loss, or NA if that is not known
#   lowest, highest   not sums, but the range of y
# For classes there are `n` and the matrices `w` and `ww`, with a column for
# each of the rows' labels. Those are as observed, without class weights. A
# guided tree adds `wp`: w times the probability of each class of training.
#
# Where powers would overflow or vanish, all but `loss` are of y and w in the
# `unit`s of those names. Otherwise both units are 1.

# `rows` come from read_rows(). The result has at least the `wanted` elements.
# The predictions are the fit's, or else `about`: a number for each node, or
# another fit of the same predictors.
node_stats <- function(rows, fit, wanted = NULL, about = NULL) {
  UseMethod("node_stats")
}

#' @export
node_stats.cartreg_rows <- function(rows, fit, wanted = NULL, about = NULL) {
  nodes <- length(fit$tree$n)
  threads <- default_threads()
  if (!is.null(rows$labels)) {
    return(class_sums(rows, fit))
  }
  if (is.list(about)) {
    columns <- encode_frame(about, rows$frame, quiet = TRUE)
    rows$value <- route_columns(about, columns, length(rows$y), FALSE)$value
  }
  by_row <- !is.numeric(about) && !is.null(rows$value)
  predicted <- if (by_row) rows$value else about %||% fit$tree$value
  stats <- if (!identical(wanted, "loss")) {
    moment_sums(rows, nodes, predicted, by_row, threads)
  }
  if ("loss" %in% wanted) {
    stats$loss <- core(
      core_node_losses(fit$settings, rows, nodes, predicted, by_row, threads)
    )
    stats$loss[isTRUE(rows$unknown)] <- NA
  }
  stats
}

moment_sums <- function(rows, nodes, predicted, by_row, threads) {
  add_up <- function(rows, predicted) {
    core(core_node_sums(rows, nodes, predicted, by_row, threads))
  }
  stats <- add_up(rows, predicted)
  ends <- c(stats$lowest, stats$highest)[stats$n > 0]
  unit <- safe_units(y = max(abs(ends)), w = max(stats$w))
  if (any(unit != 1)) {
    rows$y <- rows$y / unit[["y"]]
    rows$w <- (rows$w %||% rep(1, length(rows$y))) / unit[["w"]]
    stats <- add_up(rows, predicted / unit[["y"]])
  }
  c(stats, list(unit = unit))
}

class_sums <- function(rows, fit) {
  nodes <- length(fit$tree$n)
  w <- case_weights(rows)
  unit <- safe_units(y = 1, w = largest_size(w))
  rows["w"] <- list(if (unit[["w"]] == 1) w else w / unit[["w"]])
  sums <- core(core_class_sums(rows, nodes, length(rows$labels)))
  by_class <- function(x) matrix(x, nodes, dimnames = list(NULL, rows$labels))
  stats <-
    list(n = sums$n, w = by_class(sums$w), ww = by_class(sums$ww), unit = unit)
  if (is.matrix(rows$value)) {
    wp <- row_shares(fit, rows) * (rows[["w"]] %||% 1)
    wp[is.na(rows$y), ] <- NA
    stats$wp <- sum_by_node(wp, rows$leaf, fit$tree)
  }
  stats
}

safe_units <- function(...) {
  size <- c(...)
  ifelse(is_moderate(size), 1, 2^pmin(round(log2(size)), 1000))
}

is_moderate <- function(x) x == 0 | abs(log10(abs(x))) < 60

# Each leaf's mean response, from whichever sum keeps more of its digits.
leaf_means <- function(stats, predicted) {
  shift <- stats$wr / stats$w
  near <- abs(shift) < abs(predicted) / 2
  means <- ifelse(near, predicted + shift, stats$wy / stats$w)
  pmin(pmax(means, stats$lowest), stats$highest)
}

# A matrix of nodes by classes, times the weights of the classes to some power.
with_class_weights <- function(totals, fit, power = 1) {
  weights <- c(fit$response$class_weights, rep(1, ncol(totals)))
  totals * rep(weights[seq_len(ncol(totals))]^power, each = nrow(totals))
}

# The weighted loss of each `y` about its `value`.
pair_losses <- function(fit, y, value, w) {
  rows <- list(leaf = seq_along(y), y = y, w = w)
  core(core_node_losses(fit$settings, rows, length(y), value, FALSE, 1L))
}

# Adds the rows of a matrix of leaves into those of all their ancestors.
sum_upwards <- function(x, tree) {
  for (level in rev(split(seq_along(tree$parent), tree$depth)[-1L])) {
    sums <- rowsum(x[level, , drop = FALSE], tree$parent[level])
    x[as.integer(rownames(sums)), ] <- sums
  }
  x
}
