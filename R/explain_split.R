#' Show why a split won
#'
#' `explain_split(fit, data)` lists the splits that the search weighed at the
#' root, or at another `node`, with the loss that each would leave. It marks the
#' one that the tree took, and `plot()` draws them all.
#'
#' A loss is the weighted sum of the rows' losses under `criterion`, about the
#' child's mean, rate or quantile. It is measured before any shrinkage, any
#' monotone clipping and the raising of a rate of 0, so it can be less than the
#' `loss` in [tree_nodes()]. With
#' equations in the leaves it is the squared error about the child's equation,
#' plus a penalty for each term.
#'
#' A classifier's loss is a child's weight times its impurity, and is printed as
#' that product. With up to four classes in the node, the weight is written as
#' the sum of theirs. The chosen split's impurities are worked out in full.
#' With two classes, the event's observed rate is given for the node and for
#' both sides of every candidate. It is free of class weights and priors.
#'
#' Only legal splits are listed: not those that `min_samples_leaf`,
#' `min_weight_leaf` or `monotone` forbids. For categories, they are the sets
#' that the search has to try, which is seldom all of them (see
#' [cartreg-splits]). The least loss wins, except under `search = "optimal"` or
#' `"guided"`, which judge a split by the whole tree below it. The losses listed
#' for a guided tree are those of children without any terms. At a leaf, the
#' table lists the splits that the tree could have made, and none is chosen.
#' A split from
#' [set_split()] is listed even if it is not legal, with what it costs against
#' the best one; so is any split after [refit_tree()], and any that was kept
#' below a moved cut.
#'
#' In a tree that chose its own size, each split of a column with more than 12
#' labels pays a `penalty`, which is part of its `loss`: see [cartreg-splits].
#'
#' Where a candidate's smaller side has more than 500 levels, its `condition`
#' names 20 and counts the rest. The chosen one is always whole.
#'
#' @section The data:
#' A fit keeps no copy of its predictors, so `data` must hold the rows that it
#' was fitted on, with every predictor. Other rows would have another winner,
#' and are an error. Their order is free, unless `data` lacks the response,
#' weights or exposure: these are then taken from the fit.
#'
#' @section The plot:
#' `plot()` draws the loss against the cut, in a panel for each predictor, best
#' first and as many as the device can hold. Levels are lined up so that each
#' point lies between the two sets that it parts, and are named if there is
#' room. Sets that cannot be lined up stand in the order of the table. The split
#' of observed from missing values is at `NA`. Where missing values may go
#' either way, the worse way is a hollow point.
#'
#' @param fit A fit from [cart_regressor()] or [cart_classifier()].
#' @param data A data frame, matrix or vector: the training rows.
#' @param node A whole number: a node's id in [tree_nodes()]. The root is 1, and
#'   pruning numbers the nodes afresh.
#' @param x A result of `explain_split()`. `plot()` also takes some of its rows.
#' @param n A whole number, or `Inf`. If there are more candidates than this,
#'   only the best of each predictor is shown.
#' @param ... For `print()`, passed to [print.data.frame()] for a part of the
#'   result. For `plot()`, must be empty.
#' @param main A string that replaces the plot's title.
#' @return A data frame with a row for each candidate, by predictor and then by
#'   cut: `variable`, `threshold` (as in [tree_nodes()]), `condition` (for going
#'   left), `left_loss`, `right_loss`, their sum `loss`, and `chosen`. If any
#'   candidate pays a `penalty`, that column precedes `loss` and is added to it.
#'   Two classes add `left_rate` and `right_rate`, the event's observed rates.
#'
#'   It prints as a worked exercise. A subset or an edited copy prints as a
#'   plain data frame. `print()` and `plot()` return `x`, invisibly.
#' @seealso [explain_prediction()], [explain_metrics()]
#' @examples
#' points <- data.frame(x = c(1, 2, 2, 3), y = c(1, 2, 3, 6))
#' fit <- cart_regressor(y ~ x, points)
#' explain_split(fit, points)
#' explain_split(fit, points, node = 2)
#'
#' fit <- cart_regressor(mpg ~ wt + hp + disp + qsec, mtcars)
#' candidates <- explain_split(fit, mtcars)
#' candidates
#' plot(candidates)
#' head(candidates[order(candidates$loss), ])
#'
#' explain_split(cart_classifier(Species ~ ., iris), iris, 3)
#' @export
explain_split <- function(fit, data, node = 1) {
  fit <- as_current(fit)
  tree <- fit$tree
  require_data(missing(data) || is.null(data), "the rows that it was fitted on")
  node <- as.integer(check_number(node, "node", 1, length(tree$n), TRUE))
  if (tree$n[node] == 0L) {
    abort("empty", "Node ", node, " has had no rows since the tree's refit.")
  }
  all_rows <- own_rows(fit, data)
  fit <- all_rows$fit
  rows <- rows_at(all_rows, node)
  found <- core(core_candidates(
    tree,
    lengths(fit$predictors$levels),
    routed_data(fit, all_rows),
    fit$settings,
    node
  ))
  conditions <- named_steps(found$conditions, fit, node)
  table <- list(
    variable = fit$predictors$name[conditions$variable],
    threshold = found$threshold,
    condition = condition_text(conditions, fit$predictors),
    left_loss = found$left_loss,
    right_loss = found$right_loss,
    penalty = if (any(found$penalty > 0)) found$penalty,
    loss = found$left_loss + found$right_loss + found$penalty,
    chosen = found$chosen
  )
  observed <- observed_sides(fit, rows, found$conditions, found$chosen)
  table$left_rate <- observed$left
  table$right_rate <- observed$right
  origin <- split_origin(fit, node, is_beaten(found, table$loss))
  new_explanation(
    Filter(Negate(is.null), table),
    "cartreg_candidates",
    conditions = c(conditions, table["condition"]),
    node = node,
    rows = tree$n[node],
    rule = if (node > 1L) rule_text(fit, node, most_levels = 6L),
    unsplit = found$unsplit,
    stopped = check_winner(fit, node, found, origin),
    origin = origin,
    observed = observed$text,
    settings = without_guide(fit$settings),
    shrink = fit$shrink,
    weighted = !is.null(rows$weights %||% fit$response$class_weights),
    classes = children_classes(fit, rows, found$conditions),
    value = if (is.null(fit$exposure)) {
      criterion_of(fit$settings)$value
    } else {
      "rate"
    },
    seen = Map(
      function(x, kind) if (kind %in% labelled_kinds) sort(unique(x)),
      rows$columns,
      fit$predictors$kind
    ),
    predictors = fit$predictors
  )
}

# Stops unless the candidates explain what the tree did. For a leaf, it returns
# the reason.
check_winner <- function(fit, node, found, origin) {
  if (is_leaf(fit$tree)[node]) {
    reason <- leaf_reason(fit, node, found)
    if (reason == "") {
      abort_not_training(
        "its rows would split node ",
        node,
        ", which is a leaf"
      )
    }
    return(reason)
  }
  if (origin == "other") {
    abort_not_training("its rows would split node ", node, " in another way")
  }
}

# Whether a greedy search would not have taken the tree's own split.
is_beaten <- function(found, loss) {
  excess <- loss[found$chosen] - min(loss, Inf)
  !found$tried || isTRUE(excess > found$unsplit$slack)
}

# The weight of each class in the node, and in each candidate's left child.
children_classes <- function(fit, rows, conditions) {
  UseMethod("children_classes")
}

#' @export
children_classes.cart_regressor <- function(fit, rows, conditions) NULL

#' @export
children_classes.cart_classifier <- function(fit, rows, conditions) {
  rows$weights <- rows$w
  candidate_classes(fit, rows, conditions)
}
