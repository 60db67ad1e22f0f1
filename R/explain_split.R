#' Show why a split won
#'
#' `explain_split(fit, data)` lists the splits that the search weighed at the
#' root, or at another `node`, with the loss that each would leave. It marks the
#' one that the tree took, and `plot()` draws them all.
#'
#' A loss is the weighted sum of the rows' losses under `criterion`, about the
#' child's mean, rate or quantile. It is measured before any shrinkage or
#' monotone clipping, so it can be less than the `loss` in [tree_nodes()]. With
#' equations in the leaves it is the squared error about the child's equation,
#' plus a charge for each term.
#'
#' A classifier's loss is a child's weight times its impurity, and is printed as
#' that product. With up to four classes in the node, the weight is written as
#' the sum of theirs. The chosen split's impurities are worked out in full.
#'
#' Only legal splits are listed: not those that `min_samples_leaf`,
#' `min_weight_leaf` or `monotone` forbids. For categories, they are the sets
#' that the search has to try, which is seldom all of them (see
#' [cartreg-splits]). The least loss wins, except under `search = "optimal"` or
#' `"guided"`, which judge a split by the whole tree below it. The losses listed
#' for a guided tree are of the real rows alone. At a leaf, the table lists the
#' splits that the tree could have made, and none is chosen. A split from
#' [set_split()] is listed even if it is not legal, with what it costs against
#' the best one; so is any split after [refit_tree()].
#'
#' Where a candidate's smaller side has more than 500 levels, its `condition`
#' names 20 and counts the rest. The chosen one is always whole.
#'
#' @section The data:
#' A fit keeps no copy of its predictors, so `data` must hold the rows that it
#' was fitted on, with every predictor. Other rows would have another winner,
#' and are an error. Their order is free, unless the fit has weights or an
#' exposure, or `data` lacks the response: these are then taken from the fit.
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
#'   left), `left_loss`, `right_loss`, their sum `loss`, and `chosen`.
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
#' fit <- cart_regressor(mpg ~ wt + hp + disp + qsec, mtcars, max_depth = 2)
#' candidates <- explain_split(fit, mtcars)
#' candidates
#' plot(candidates)
#' head(candidates[order(candidates$loss), ])
#'
#' explain_split(cart_classifier(Species ~ ., iris, max_depth = 2), iris, 3)
#' @export
explain_split <- function(fit, data, node = 1) {
  fit <- as_current(fit)
  tree <- fit$tree
  if (missing(data)) {
    abort(
      "argument",
      "`data` is missing. A fit keeps no copy of its predictors, so give the ",
      "rows that it was fitted on."
    )
  }
  node <- as.integer(check_number(node, "node", 1, length(tree$n), TRUE))
  if (tree$n[node] == 0L) {
    abort("empty", "Node ", node, " has had no rows since the tree's refit.")
  }
  rows <- node_sample(fit, new_frame(fit, data, "data"), node)
  found <- core(core_candidates(
    core_data(
      fit$predictors,
      rows$columns,
      rows$y,
      rows$weights,
      fit$settings$monotone,
      fit$response$classes
    ),
    fit$settings,
    tree,
    lengths(fit$predictors$levels),
    node
  ))
  classes <- if (is_classifier(fit)) {
    candidate_classes(fit, rows, found$conditions)
  }
  found$conditions <- named_steps(found$conditions, fit, node)
  table <- c(
    found$conditions,
    found[c("threshold", "left_loss", "right_loss", "chosen")]
  )
  table$condition <- condition_text(found$conditions, fit$predictors)
  table$loss <- found$left_loss + found$right_loss
  origin <- split_origin(fit, node)
  if (!is_leaf(tree)[node] && origin == "greedy") {
    excess <- table$loss[table$chosen] - min(table$loss, Inf)
    if (!found$tried || isTRUE(excess > found$unsplit$slack)) {
      abort_not_training("its rows would split node ", node, " in another way")
    }
  }
  new_explanation(
    c(
      list(variable = fit$predictors$name[table$variable]),
      table[c("threshold", "condition", "left_loss", "right_loss")],
      table[c("loss", "chosen")]
    ),
    "cartreg_candidates",
    conditions = table[c(names(found$conditions), "condition")],
    node = node,
    rows = tree$n[node],
    rule = if (node > 1L) rule_text(fit, node, most_levels = 6L),
    unsplit = found$unsplit,
    stopped = if (is_leaf(tree)[node]) leaf_reason(fit, node, found),
    origin = origin,
    settings = fit$settings,
    shrink = fit$shrink,
    weighted = !is.null(fit$training$weights %||% fit$response$class_weights),
    classes = classes,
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

#' Why a leaf was not split, as the end of a sentence
#'
#' @param fit A `cart_regressor`.
#' @param node Integer: the id of a leaf.
#' @param found List from `core_candidates()`.
#' @noRd
leaf_reason <- function(fit, node, found) {
  s <- fit$settings
  setting <- function(name) paste(name, "=", format_number(s[[name]]))
  reason <- switch(
    found$stop,
    one_row = "it has only one row",
    constant = "its rows all have the same response",
    exact = "its equation fits its rows exactly",
    max_depth = paste("it is at", setting("max_depth")),
    min_samples_split = paste("it has fewer rows than", setting(found$stop)),
    if (length(found$chosen) == 0L) "no legal split divides its rows"
  )
  useless <- s$search != "greedy" ||
    min(found$left_loss + found$right_loss, Inf) >
      found$unsplit$loss + found$unsplit$slack
  causes <- reason %||%
    c(
      if (any(c("prune", "cp", "prune_tree") %in% fit$limits)) {
        "its branch was pruned"
      },
      if ("set_split" %in% fit$limits) "`set_split()` left it unsplit",
      if (isTRUE(fit$refitted)) "a refit adds no splits",
      if (is.finite(s$max_leaves)) {
        paste("the tree reached", setting("max_leaves"))
      },
      if (useless) "no split lowers the loss"
    )
  if (length(causes) == 0L) {
    abort_not_training("its rows would split node ", node, ", which is a leaf")
  }
  paste(causes, collapse = ", or ")
}
