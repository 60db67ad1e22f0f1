#' Refit the leaves of a tree on other rows
#'
#' Keeps every split, and takes each node's count, value and loss from `data`,
#' such as this year's rows for last year's rules. The result is an ordinary fit
#' whose training rows are `data`: its scores, pruning path and importances are
#' of those rows. Any shrinkage keeps its strength, and equations choose their
#' terms afresh. A [guided tree][cartreg-guided] keeps its terms as well as its
#' splits, and gets new coefficients; a term that no longer has any effect is
#' dropped. They are fitted to `data` without a teacher, so even the training
#' rows change them a little. A term that few rows support is shrunk towards 0.
#'
#' A leaf without rows takes its parent's value, with a warning. A Poisson or
#' Tweedie leaf without events gets a hundredth of its parent's rate, as in a
#' fit. Missing values and unseen levels go where they went before. A classifier
#' keeps its event and its [decision][set_decision].
#'
#' Cross-validated scores and prediction intervals are dropped, with a message.
#' To see whether the old values held up, use [leaf_report()] first.
#'
#' @section Monotone trees:
#' Growing keeps `monotone` by bounds half way between each two children, which
#' can hold leaves that no row could pass between. A refit gives the values of
#' least loss that keep the constraint. It orders two leaves only if changing
#' one constrained predictor can move a row from one to the other, counting rows
#' with missing values or unseen levels elsewhere. So a refit on the training
#' rows can lower their loss.
#'
#' A branch's own value is kept within the range of its leaves. [prune_tree()]
#' solves again for the leaves that are left, so the losses of smaller trees can
#' differ from those that the path listed.
#'
#' @param fit A fit from [cart_regressor()] or [cart_classifier()].
#' @param data A data frame with the predictors, the response and any exposure,
#'   weights or counts, under the names that they had in training. Or a dbplyr
#'   lazy table, unless the leaves hold quantiles or equations.
#' @param weights A numeric vector of case weights, the name of a column of
#'   `data`, or `NULL` for none. By default, the fit's own column of weights is
#'   read, and it is an error if a weighted fit finds none. Without the fit's
#'   column of `counts`, each row is one case.
#' @return A fit.
#' @seealso [set_split()] and [prune_tree()] to change the rules.
#' @references Hochbaum and Queyranne (2003). Minimizing a convex cost closure
#'   set. *SIAM Journal on Discrete Mathematics*.
#' @examples
#' early <- airquality[airquality$Month <= 7, ]
#' late <- airquality[airquality$Month > 7, ]
#' fit <- cart_regressor(Ozone ~ Wind + Temp, early, max_leaves = 3)
#' fit
#' refit_tree(fit, late)
#' @export
refit_tree <- function(fit, data, weights = NULL) {
  old <- as_current(fit)
  require_data(missing(data) || is.null(data), "the rows to refit it on")
  weights <- if (!missing(weights)) rlang::enquo(weights)
  if (is_lazy(data)) {
    check_summable(old, equations = TRUE)
  }
  rows <- read_rows(old, data, weights, "fit", "data")
  fit <- open_edit(old)
  fit$refitted <- TRUE
  close_edit(refit_rows(fit, rows), old)
}

check_summable <- function(fit, equations = FALSE) {
  task <- if (equations && has_equations(fit$settings)) {
    "refit equations"
  } else if (!criterion_of(fit$settings)$sums) {
    "find the leaves' quantiles"
  }
  if (!is.null(task)) {
    abort(
      "lazy",
      "Sums from a database are not enough to ", task, ". Fetch the rows with ",
      "`dplyr::collect()`."
    )
  }
}

# Makes some rows a fit's training rows, with their own weights and counts.
refit_rows <- function(fit, rows) {
  terms <- lapply(rows$sources, function(source) {
    if (!is.null(source$expr)) source[c("name", "expr", "needs")]
  })
  terms <- Filter(Negate(is.null), terms)
  fit$sources <- if (length(terms) > 0L) terms
  counted <- !is.null(rows$counts %||% rows$sources$counts)
  fit$counted <- if (counted) fit$counted %||% "counts"
  if (has_equations(fit$settings)) {
    rows <- with_all_columns(rows, fit)
    fit <- rows$fit
  }
  event <- event_of(fit)
  fit <- keep_event(recount(fit, rows, rebalance = TRUE), event)
  warn_empty_leaves(fit)
  fit
}

# Makes every node of a fit true of some rows. Only its splits are read.
recount <- function(fit, rows, rebalance = FALSE) {
  rows$value <- NULL
  if (!is.object(rows)) {
    # These are the stored training rows.
    rows$labels <- fit$response$classes
    rows <- weigh_rows(rows, fit$response)
  }
  equations <- has_equations(fit$settings)
  summed <- !equations && criterion_of(fit$settings)$sums
  cells <- NULL
  if (summed || !is.null(rows$labels)) {
    found <- leaf_cells(fit, rows, rebalance)
    fit <- found$fit
    cells <- if (summed) found$cells
  }
  if (equations) {
    # The class weights may be new.
    rows <- weigh_rows(rows, fit$response)
  }
  fit <- refit_nodes(fit, cells %||% rows, if (equations) rows$columns)
  if (is.null(rows$response)) {
    fit$training <- NULL
    fit$dropped[] <- as.integer(rows$dropped)
    fit <- record_lazy(fit, rows$table, rows$amounts)
    # This stops if the table changed before those last queries.
    node_stats(rows, fit, "n")
    return(fit)
  }
  y <- rows$response
  fit$dropped <- count_dropped(rows, rows$used)
  value <- if (equations) {
    route_columns(fit, rows$columns, length(y), leaves = FALSE)$value
  } else {
    fit$tree$value[rows$leaf]
  }
  squares <- criterion_of(fit$settings)$squares
  from_losses <- all(!is.null(cells), squares, fit$tree$loss[1L] > 0)
  scores <- if (from_losses) scores_from_losses(fit)
  with_training(
    fit,
    y,
    rows$weights,
    rows$leaf,
    value,
    rows$exposure,
    scores,
    rows$counts,
    rows$fold
  )
}

# A cell stands for all the rows of a leaf, or for those of one class in it,
# which is all that a loss of sums needs. Cells are a list of each one's `leaf`,
# mean `y` and total `w`, and by node of the cases `n` and their `losses` about
# those means.
#
# Returns the `fit`, with any "balanced" class weights found anew if
# `rebalance`, and the `cells`, which are NULL if the numbers are too extreme
# for plain sums.
leaf_cells <- function(fit, rows, rebalance) UseMethod("leaf_cells")

#' @export
leaf_cells.cart_regressor <- function(fit, rows, rebalance) {
  # After regrowing, the values are yet to be found.
  centre <- if (is.null(fit$path)) {
    double(length(fit$tree$n))
  } else {
    fit$tree$value
  }
  wanted <- c("n", "w", "wy", "wr", "lowest", "highest")
  stats <- node_stats(rows, fit, wanted, centre)
  safe <- all(stats$unit == 1, is_moderate(c(stats$w, stats$wy, centre)))
  if (!safe && !is.null(rows$response)) {
    return(list(fit = fit))
  }
  means <- leaf_means(stats, centre)
  # A deviance about 0 is 0, but cannot be computed.
  lossless <- stats$n == 0 | means == criterion_of(fit$settings)$least
  losses <- node_stats(rows, fit, "loss", replace(means, lossless, 1))$loss
  cells <- mean_cells(stats$n, stats$w, means, replace(losses, lossless, 0))
  list(fit = fit, cells = cells)
}

#' @export
leaf_cells.cart_classifier <- function(fit, rows, rebalance) {
  stats <- node_stats(rows, fit)
  known <- seq_along(fit$response$classes)
  check_known_classes(fit, which(colSums(stats$w) > 0))
  totals <- stats$w[, known, drop = FALSE] * stats$unit[["w"]]
  if (rebalance && is.character(fit$settings$class_weights)) {
    fit$response$class_weights <-
      unname(weigh_classes(fit$response, colSums(totals), fit$settings))
  }
  list(fit = fit, cells = class_cells(with_class_weights(totals, fit), stats$n))
}

# `places` are codes from 1.
check_known_classes <- function(fit, places) {
  if (max(places) > length(fit$response$classes)) {
    abort(
      "response",
      enumerate(fit$response$name), " has classes that the tree never saw, ",
      "and it has shares only for ", enumerate(fit$response$classes, "\""),
      ". Leave those rows out, or fit a new tree."
    )
  }
}

mean_cells <- function(n, w, means, losses) {
  leaf <- which(n > 0)
  list(
    leaf = leaf,
    y = means[leaf],
    w = w[leaf],
    n = n,
    losses = pmax(losses, 0)
  )
}

class_cells <- function(w, n) {
  filled <- which(w > 0)
  y <- col(w)[filled] - 1
  list(leaf = row(w)[filled], y = y, w = w[filled], n = n, losses = 0 * n)
}

# The cells of a fit's own rows, from its nodes. It must have no shrinkage.
stored_cells <- function(fit) UseMethod("stored_cells")

#' @export
stored_cells.cart_regressor <- function(fit) {
  tree <- fit$tree
  held <- which(!is.na(tree$held_from))
  means <- replace(tree$value, held, tree$held_from[held])
  losses <- tree$loss - pair_losses(fit, means, tree$value, tree$weight)
  leaf <- as.double(is_leaf(tree))
  mean_cells(tree$n * leaf, tree$weight, means, losses * leaf)
}

#' @export
stored_cells.cart_classifier <- function(fit) {
  n <- as.double(fit$tree$n * is_leaf(fit$tree))
  class_cells(with_class_weights(fit$totals, fit), n)
}

# `rows` may be cells. Only equations need the `columns`.
refit_nodes <- function(fit, rows, columns = NULL) {
  signs <- core_monotone(fit$settings, fit$response$classes)
  found <- core(core_refit(
    fit$tree,
    lengths(fit$predictors$levels),
    rows_data(fit, columns, rows),
    fit$settings,
    list(
      leaves = rows$leaf,
      directions = monotone_directions(signs, fit$predictors),
      exact = isTRUE(fit$refitted),
      shrink = fit$shrink,
      counts = rows[["n"]],
      losses = rows$losses
    ),
    default_threads()
  ))
  with_nodes(fit, found)
}

warn_empty_leaves <- function(fit) {
  leaves <- which(is_leaf(fit$tree) & fit$tree$n == 0L)
  several <- length(leaves) > 1L
  if (length(leaves) > 0L) {
    warn(
      "empty_leaf",
      "`data` has no rows in ", if (several) "leaves " else "leaf ",
      enumerate(as.character(leaves), ""), ", so ",
      if (several) "each" else "it", " takes its parent's value",
      if (!is.null(fit$settings$monotone)) ", as far as `monotone` allows",
      ". To merge such a leaf, use `prune_tree(nodes = )` on its parent."
    )
  }
}
