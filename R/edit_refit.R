#' Re-rate a tree on other rows
#'
#' Keeps every split, and takes each node's count, value and loss from `data`,
#' such as this year's rows for last year's rules. The result is an ordinary fit
#' whose training rows are `data`: its scores, pruning path and importances are
#' of those rows. Any shrinkage keeps its strength, and equations choose their
#' terms afresh. Those of a guided tree are fitted under a new teacher, which
#' learns from `data` alone. The limit on terms counts only the leaves that have
#' rows.
#'
#' A leaf without rows takes its parent's value, with a warning. So does a
#' Poisson or Tweedie leaf whose responses are all 0, which would otherwise
#' predict 0. Missing values and unseen levels go where they went before.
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
#' @param data A data frame with the predictors, the response (as `y`, for a fit
#'   from `x` and `y`) and any exposure. Or a dbplyr lazy table, unless the
#'   leaves hold quantiles or equations.
#' @param weights A numeric vector of case weights, the name of a column of
#'   `data`, or `NULL`. If it is not given, the training rows in their order
#'   keep their weights, and other rows have none, with a warning if the fit had
#'   some.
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
  require_data(missing(data), "the rows to refit it on")
  weights <- stated_weights(old, data, weights, match.call(), parent.frame())
  refit <- if (is_lazy(data)) refit_lazy else refit_frame
  fit <- open_edit(old)
  fit$refitted <- TRUE
  close_edit(refit(fit, data, weights), old)
}

#' @param fit A fit.
#' @param data A data frame.
#' @param weights Result of `stated_weights()`.
#' @noRd
refit_frame <- function(fit, data, weights) {
  frame <- new_frame(fit, data, "data")
  wanted <- if (leaf_model(fit$settings)$flat) {
    used_predictors(fit)
  } else {
    seq_along(fit$predictors$name)
  }
  columns <- encode_frame(fit, frame, wanted)
  leaf <- route_columns(fit, columns, frame$rows, values = FALSE)$leaf
  rows <- given_rows(fit, frame, leaf, weights)
  fit <- rebalance(fit, class_totals(fit, rows))
  recount(fit, rows, columns, quiet = FALSE)
}

#' A fit whose "balanced" class weights are those of other rows
#'
#' @param fit A fit.
#' @param totals Double vector: their weight in each class. Not evaluated unless
#'   it is needed.
#' @noRd
rebalance <- function(fit, totals) {
  if (is.character(fit$settings$class_weights)) {
    fit$response$class_weights <-
      weigh_classes(fit$response, totals, fit$settings)
  }
  fit
}

#' @param fit A `cart_classifier`.
#' @param rows List from `given_rows()`.
#' @noRd
class_totals <- function(fit, rows) {
  count <- length(fit$response$classes)
  used <- rows_in_use(rows$response, rows$weights, fit$response$name)
  kept <- lapply(rows[c("response", "weights")], in_use, used)
  count_classes(1L, kept$response, kept$weights, c(1L, count + 1L))[1:count]
}

#' Make every node of a fit true of some rows, which become its training rows
#'
#' @param fit A fit, of whose nodes only the splits are read.
#' @param rows List from `given_rows()`.
#' @param columns List of their encoded predictors. Only equations need them.
#' @param quiet Flag: leave out the warnings about leaves that borrow a value?
#' @noRd
recount <- function(fit, rows, columns = NULL, quiet = TRUE) {
  rates <- loss_rows(fit, rows)
  flat <- leaf_model(fit$settings)$flat
  cells <- if (flat && criterion_of(fit$settings)$sums) leaf_cells(fit, rates)
  fit <- refit_nodes(fit, cells %||% rates, if (!flat) columns, quiet)
  y <- rows$response
  unobserved <- if (is.null(rates$used)) 0L else sum(is.na(y))
  fit$dropped <- c(
    missing = unobserved,
    zero = length(y) - fit$tree$n[1L] - unobserved
  )
  value <- if (flat) {
    fit$tree$value[rows$leaf]
  } else {
    route_columns(fit, columns, length(y), leaves = FALSE)$value
  }
  scores <- if (!is.null(cells)) summed_scores(fit)
  with_training(fit, y, rows$weights, rows$leaf, value, rows$exposure, scores)
}

# The scores that follow from the nodes' losses, or `NULL` if they need rows.
summed_scores <- function(fit) {
  if (criterion_of(fit$settings)$squares && fit$tree$loss[1L] > 0) {
    scores_from_losses(fit)
  }
}

#' @param rates List of the `leaf`, `response` and `weights` of rows as the loss
#'   sees them, or of cells (see edit_cells.R).
#' @inheritParams recount
#' @noRd
refit_nodes <- function(fit, rates, columns = NULL, quiet = TRUE) {
  found <- core(core_refit(
    fit$tree,
    lengths(fit$predictors$levels),
    rows_data(fit, columns, rates),
    fit$settings,
    list(
      leaves = rates$leaf,
      directions = monotone_directions(fit$settings$monotone, fit$predictors),
      exact = isTRUE(fit$refitted),
      shrink = fit$shrink,
      counts = rates$counts,
      losses = rates$losses
    ),
    default_threads()
  ))
  fit <- with_nodes(fit, found)
  if (!quiet) {
    warn_borrowed(fit, rates)
  }
  fit
}

#' Warn of the leaves that could not take a value from their own rows
#'
#' @inheritParams refit_nodes
#' @noRd
warn_borrowed <- function(fit, rates) {
  tree <- fit$tree
  tell <- function(kind, leaves, lack) {
    if (length(leaves) > 0L) {
      several <- length(leaves) > 1L
      warn(
        kind,
        "`data` has ", lack, " in ", if (several) "leaves " else "leaf ",
        enumerate(as.character(leaves), ""), ", so ",
        if (several) "each" else "it", " takes its parent's value",
        if (!is.null(fit$settings$monotone)) ", as far as `monotone` allows",
        ". To merge such a leaf, use `prune_tree(nodes = )` on its parent."
      )
    }
  }
  tell("empty_leaf", which(is_leaf(tree) & tree$n == 0L), "no rows")
  if (criterion_of(fit$settings)$least == 0 && fit$shrink == 0) {
    positive <- rates$leaf[rates$response > 0 & (rates$weights %||% 1) > 0]
    zero <- setdiff(which(is_leaf(tree) & tree$n > 0L), positive)
    tell("zero_leaf", zero, "only responses of 0")
  }
}
