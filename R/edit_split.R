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
#'   and an ordered factor takes a level. A tree's cuts are all `<=`, so
#'   `age < 30` becomes `age <= 29` if every age is whole, `age <= 29.9` if they
#'   have one decimal, and so on.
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
#' child without rows, or a Poisson or Tweedie child without a positive
#' response, or puts the children out of the order that `monotone` asks for.
#'
#' @section The branch below:
#' Both children are grown under the fit's settings, within what is left of
#' `max_depth` and `max_leaves`, and pruned at its `cp` or at the one that
#' cross-validation chose. That replaces any earlier edits there. But if the
#' node keeps its predictor and every row goes the way it went, the branch
#' stays. No other split changes. Nodes are numbered afresh, so edit from the
#' root down and look up each id in [tree_nodes()].
#'
#' In a guided tree, each side is grown by a guided search of its own. All the
#' equations are then refitted under one teacher. They share a limit on terms,
#' so those of other leaves can change too.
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
#' @param grow A flag. If `FALSE`, the two children are leaves.
#' @param weights A numeric vector of the rows' case weights, or the name of a
#'   column of `data`. Needed only if `data` is in another order, or the fit
#'   came from a file or a database.
#' @return A fit.
#' @seealso [prune_tree()] to drop a branch, [refit_tree()] and [leaf_report()].
#' @examples
#' fit <- cart_regressor(mpg ~ wt + hp + factor(am), mtcars, max_depth = 2)
#' rounded <- set_split(fit, mtcars, 1, wt <= 2.5)
#' rounded
#' explain_split(rounded, mtcars)
#'
#' set_split(fit, mtcars, 1, factor(am) == 1)
#' set_split(fit, mtcars, 1, hp, grow = FALSE)
#' @export
set_split <- function(fit, data, node, split, grow = TRUE, weights = NULL) {
  old <- as_current(fit)
  require_data(missing(data), "the rows that it was fitted on")
  if (missing(node) || missing(split)) {
    abort(
      "argument",
      "Give a `node` and its `split`, as in `set_split(fit, data, 1, x <= 30)`."
    )
  }
  node <- as.integer(check_number(node, "node", 1, length(old$tree$n), TRUE))
  check_flag(grow, "grow")
  call <- match.call()
  caller <- parent.frame()
  origin <- argument_origin(call$split, caller)
  condition <- read_split(origin$expr, old, origin$env)

  frame <- new_frame(old, data, "data")
  weights <- stated_weights(old, data, weights, call, caller)
  site <- split_site(old, frame, node, weights)
  split <- place_split(site, condition)
  fit <- open_edit(old)
  fit <- if (grow && keeps_rows(site, split)) {
    replace_split(fit, node, split)
  } else {
    regrow(fit, site, split, grow)
  }
  rows <- site$rows
  rows$leaf <- route_columns(fit, site$columns, frame$rows, values = FALSE)$leaf
  fit <- recount(fit, rows, site$columns)
  close_edit(with_stated_gaps(fit, node), old)
}

#' All that is needed to split a node
#'
#' @param fit A fit.
#' @param frame List from `as_frame()`: what should be its training rows.
#' @param node Integer: a node id.
#' @param weights Result of `stated_weights()`.
#' @return A list of the `fit` and `node`, the encoded `columns`, the `rows`,
#'   the `data` and `settings` for the core, and the numbers of the rows `at`
#'   the node, with their `weights`.
#' @noRd
split_site <- function(fit, frame, node, weights) {
  every <- seq_along(fit$predictors$name)
  columns <- encode_frame(fit, frame, every, quiet = TRUE)
  leaf <- route_columns(fit, columns, frame$rows, values = FALSE)$leaf
  rows <- suppressWarnings(
    given_rows(fit, frame, leaf, weights),
    classes = "cartreg_unweighted_warning"
  )
  rates <- loss_rows(fit, rows)
  data <- search_data(fit, columns, rates)
  check_own_rows(fit, rates, columns)
  below <- leaf >= node & leaf <= branch_ends(fit$tree)[node]
  at <- which(below & (rates$used %||% TRUE))
  if (length(at) < 2L) {
    abort_split(
      "Node ",
      node,
      " has ",
      count_of(length(at), "row"),
      ", too few to split."
    )
  }
  list(
    fit = fit,
    node = node,
    columns = columns,
    rows = rows,
    data = data,
    settings = replace(growing_settings(fit), "shrink", 0),
    # A refit is not bound by the node's ancestors, and orders its leaves last.
    within = if (isTRUE(fit$refitted)) 1L else node,
    at = at,
    weights = rates$weights[at] %||% rep(1, length(at))
  )
}

#' Check that rows give a fit's nodes the counts and losses that they have
#'
#' @param fit A fit.
#' @param rates List from `loss_rows()`.
#' @param columns List of all its encoded predictors.
#' @noRd
check_own_rows <- function(fit, rates, columns) {
  tree <- fit$tree
  flat <- leaf_model(fit$settings)$flat
  # No search is run, and counts and means need no teacher.
  fit$settings$search <- "greedy"
  found <- refit_nodes(fit, rates, if (!flat) columns)$tree
  differs <- function(part, scale = max(abs(tree[[part]]))) {
    any(abs(found[[part]] - tree[[part]]) > 1e-6 * scale, na.rm = TRUE)
  }
  fault <- if (found$n[1L] != tree$n[1L]) {
    paste0(
      "it has ", count_of(found$n[1L], "row"), " in use, and the tree had ",
      format_count(tree$n[1L]),
      if (!is.null(fit$call$subset) && !isTRUE(fit$refitted)) {
        ". Give only the rows that `subset` kept"
      }
    )
  } else if (differs("n", 0)) {
    "its rows reach other leaves"
  } else if (differs("weight")) {
    "its weights or exposure differ. Give the same `weights`"
  } else if (differs("value")) {
    paste(enumerate(fit$response$name), "has other values")
  }
  if (!is.null(fault)) {
    abort(
      "data",
      "`data` is not what the tree was fitted on: ", fault, ". To edit it on ",
      "other rows, call `refit_tree()` first."
    )
  }
}

#' A tree's split at some node, laid out as from `place_split()`
#'
#' @param tree List: a fit's nodes.
#' @param node Integer: a node id.
#' @noRd
own_split <- function(tree, node) lapply(tree[split_parts], `[[`, node)

split_parts <- c(
  c("variable", "threshold", "missing_left"),
  c("levels", "levels_left")
)

#' Whether a split sends each of a node's rows the way that its own does
#'
#' @param site List from `split_site()`.
#' @param split List from `place_split()`.
#' @noRd
keeps_rows <- function(site, split) {
  own <- own_split(site$fit$tree, site$node)
  x <- site$columns[[split$variable]][site$at]
  identical(own$variable, split$variable) &&
    identical(goes_left(own, x), goes_left(split, x))
}

replace_split <- function(fit, node, split) {
  tree <- fit$tree
  if (length(split$levels) == 0L) {
    split[c("levels", "levels_left")] <- list(NULL, NA)
  }
  tree$levels[node] <- list(split$levels)
  for (part in setdiff(split_parts, "levels")) {
    tree[[part]][node] <- split[[part]]
  }
  tree$by_hand <- seq_along(tree$n) %in% c(hand_splits(tree), node)
  fit$tree <- tree
  fit
}

#' A fit with a new branch, whose nodes are yet to be recounted
#'
#' @param fit A fit.
#' @param grow Flag: the argument of [set_split()].
#' @inheritParams keeps_rows
#' @noRd
regrow <- function(fit, site, split, grow) {
  settings <- site$settings
  if (!grow) {
    settings[c("max_depth", "max_leaves", "cp", "search")] <-
      list(0, Inf, 0, "greedy")
  }
  left <- goes_left(split, site$columns[[split$variable]][site$at])
  split$levels <- as.integer(split$levels)
  grown <- core(core_regrow(
    fit$tree,
    lengths(fit$predictors$levels),
    site$data,
    settings,
    site$node,
    split,
    list(site$at[left], site$at[!left]),
    site$within,
    default_threads()
  ))
  pruned_by <- intersect(c("prune", "prune_tree"), fit$limits)
  stops <- if (length(pruned_by) > 0L) setdiff(grown$stops, "pruned")
  s <- fit$settings
  limits <- if (grow) size_limited_by(stops %||% grown$stops, s$cp, s)
  fit$limits <- intersect(
    size_limit_names,
    c(fit$limits, limits %||% "set_split")
  )
  fit$tree <- grown$tree
  fit$path <- NULL
  fit
}

#' Have the rules tell of missing values that no longer take the larger child
#'
#' @param fit A fit.
#' @param node Integer: the id of a split that was set by hand.
#' @noRd
with_stated_gaps <- function(fit, node) {
  tree <- fit$tree
  weights <- tree$weight[c(node + 1L, tree$right[node])]
  if (!tree$missing_left[node]) {
    weights <- rev(weights)
  }
  if (heavier(weights[2L], weights[1L]) || tree$threshold[node] %in% Inf) {
    fit$predictors$has_missing[tree$variable[node]] <- TRUE
  }
  fit
}
