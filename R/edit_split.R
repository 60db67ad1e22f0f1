#' Set a split by hand
#'
#' Splits one node as you say: to move a cut to a round number, or to force a
#' split that the business already uses. The result is an ordinary fit, whose
#' counts, losses, path, importances and exports are all true of the new tree.
#' [print()] lists the splits that were set by hand, and [explain_split()] shows
#' what each cost against the best one.
#'
#' @section Writing a split:
#' * `age <= 30`, or any other inequality. A date or time may be given as text,
#'   and an ordered factor takes a level. The boundary is yours: under
#'   `age < 30`, an age of 29.5 goes left even if all training ages are whole.
#' * `region %in% c("N", "S")`, `==` or `!=`, for levels. As at any split, a
#'   level that the fit never saw takes the larger side.
#' * `is.na(age)` parts missing values from the rest.
#' * `age` alone takes that predictor's best legal split.
#'
#' Add `| is.na(age)` or `& !is.na(age)` to place the missing values. Otherwise
#' they go where the loss is least or, if the node has none, to the larger
#' child. A computed term is written as in the rules, such as `log(area) <= 4`.
#' In a program, give a string, a one-sided formula or a variable that holds
#' either.
#'
#' The split may override the limits on size. It is an error if it leaves a
#' child without rows, or puts the children out of the order that `monotone`
#' asks for.
#'
#' @section The branch below:
#' Both children are grown under the fit's settings, within what is left of
#' `max_depth` and `max_leaves`, and pruned at its `cp` or at the one that
#' cross-validation chose. That replaces any earlier edits there. But if the
#' node keeps its predictor and every row goes the way it went, the branch
#' stays. No other split changes. Nodes are numbered afresh, so edit from the
#' root down and look up each id in [tree_nodes()].
#'
#' `grow = "keep"` moves a node's cut, or changes its set of levels, and keeps
#' the splits below it. Their nodes are counted and valued afresh. A split that
#' now has all its rows on one side is dropped, with a message.
#'
#' In a [guided tree][cartreg-guided], a moved cut keeps the terms, and their
#' coefficients are refitted. After any other change the terms of the whole
#' tree are chosen afresh, shared ones included, and with `grow = TRUE` each
#' side first gets its splits from a guided search of its own. A predictor under
#' `monotone` cannot be split on.
#'
#' Cross-validated scores and prediction intervals are dropped, with a message.
#' [prune_tree()] treats a split that was set by hand as any other, and
#' [update()] does not repeat it.
#'
#' @param fit A fit from [cart_regressor()] or [cart_classifier()].
#' @param data A data frame: the rows that it was fitted or refitted on, with
#'   every predictor.
#' @param node A whole number: the id of a branch or a leaf in [tree_nodes()].
#' @param split A condition on one predictor, or its name. See below.
#' @param grow `TRUE` to grow the branches below again, `FALSE` to make the two
#'   children leaves, or `"keep"` to keep the branches.
#' @param weights A numeric vector of the rows' case weights, or a column of
#'   `data`. It is needed only if the fit was given its weights as a vector, and
#'   either `data` is in another order or the fit came from a file. Counts are
#'   read from the column that the fit was given.
#' @return A fit.
#' @seealso [prune_tree()] to drop a branch, [refit_tree()] and [leaf_report()].
#' @examples
#' fit <- cart_regressor(mpg ~ wt + hp + factor(am), mtcars)
#' rounded <- set_split(fit, mtcars, 1, wt <= 2.5)
#' rounded
#' explain_split(rounded, mtcars)
#'
#' set_split(fit, mtcars, 1, factor(am) == 1)
#' set_split(fit, mtcars, 1, hp, grow = FALSE)
#' set_split(rounded, mtcars, 1, wt <= 3, grow = "keep")
#' @export
set_split <- function(fit, data, node, split, grow = TRUE, weights = NULL) {
  old <- as_current(fit)
  require_data(missing(data) || is.null(data), "the rows that it was fitted on")
  if (missing(node) || missing(split)) {
    abort(
      "argument",
      "Give a `node` and its `split`, as in `set_split(fit, data, 1, x <= 30)`."
    )
  }
  node <- as.integer(check_number(node, "node", 1, length(old$tree$n), TRUE))
  check_grow(grow)
  split <- rlang::enquo(split)
  rows <- own_rows(old, data, if (!missing(weights)) rlang::enquo(weights))
  fit <- rows$fit
  condition <- read_split(
    rlang::quo_squash(split),
    fit,
    rlang::quo_get_env(split)
  )
  keep <- grow == "keep" && has_cut_to_move(fit, node, condition)
  grow <- isTRUE(grow)
  placed <- place_split(fit, rows, node, condition, grow, grow || keep)

  fit <- open_edit(fit)
  fit$tree <- placed$grown$tree
  if (!placed$kept) {
    fit$limits <- regrown_limits(fit, if (grow) placed$grown$stops)
    fit$path <- NULL
  }
  if (placed$names_missing) {
    fit$predictors$has_missing[condition$variable] <- TRUE
  }
  moved <- keep && !placed$kept
  close_edit(
    if (moved) keep_branches(fit, old$tree, node, rows) else reroute(fit, rows),
    old
  )
}

check_grow <- function(grow) {
  if (!rlang::is_bool(grow) && !identical(grow, "keep")) {
    abort(
      "argument",
      "`grow` must be TRUE, FALSE or \"keep\", not ", describe(grow), "."
    )
  }
}

# Makes a fit whose splits have changed true of its training rows.
reroute <- function(fit, rows) {
  rows$leaf <- row_leaves(fit, rows)
  recount(fit, rows)
}

row_leaves <- function(fit, rows) {
  route_columns(fit, rows$columns, length(rows$leaf), values = FALSE)$leaf
}

# Has the core make the split and grow its branch, or words its refusal.
place_split <- function(fit, rows, node, condition, grow, may_keep) {
  size <- count_of(fit$tree$n[node], "row")
  if (fit$tree$n[node] < 2L) {
    abort_split("Node ", node, " has ", size, ", too few to split.")
  }
  settings <- replace(growing_settings(fit), "shrink", 0)
  if (!grow) {
    settings <- without_guide(settings)
    settings[c("max_depth", "max_leaves", "cp", "search")] <-
      list(0, Inf, 0, "greedy")
  }
  x <- rows$columns[[condition$variable]]
  name <- enumerate(fit$predictors$name[condition$variable])
  held <- names(fit$settings$monotone)
  if (
    is_guided(fit$settings) && fit$predictors$name[condition$variable] %in% held
  ) {
    abort_split(
      "A guided tree keeps `monotone` by never splitting on ",
      name,
      ". Split ",
      "on another predictor, or fit the tree without that constraint."
    )
  }
  kind <- fit$predictors$kind[condition$variable]
  if (kind == "ordered" && !is.null(condition$codes)) {
    ranks <- rows_at(rows, node)$columns[[condition$variable]]
    condition <- cut_of_ranks(condition, ranks, name)
  }
  placed <- core(core_set_split(
    fit$tree,
    lengths(fit$predictors$levels),
    routed_data(fit, rows),
    settings,
    node,
    # A refit is not bound by the node's ancestors, and orders its leaves last.
    within = if (isTRUE(fit$refitted)) 1L else node,
    condition,
    x,
    may_keep,
    default_threads()
  ))
  refuse <- function(...) {
    abort_split(
      "This split of node ",
      node,
      " ",
      ...,
      ". See the splits that it could ",
      "take with `explain_split()`."
    )
  }
  switch(
    placed$fault,
    no_split = abort_split(
      "Under the fit's settings, ",
      name,
      " has no legal split at node ",
      node,
      ". To force one, write it out, as in `x <= 30`."
    ),
    empty_child = refuse(
      "leaves a child empty: all ",
      format_count(fit$tree$n[node]),
      " of its ",
      "rows go the same way"
    ),
    disorder = refuse(
      "breaks `monotone`: as ",
      name,
      " rises, the prediction would go from ",
      paste(format_values(placed$values), collapse = " to ")
    ),
    placed
  )
}

# The training rows as the core takes them to search one node.
routed_data <- function(fit, rows) {
  c(search_data(fit, rows), list(leaf = rows$leaf))
}
