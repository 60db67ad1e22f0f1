#' Show why a split won
#'
#' Lists the splits that the search weighed at one node, with the loss that each
#' would leave in the two children, and marks the one that the tree took. The
#' list comes from the same scan that grows trees.
#'
#' A loss is the weighted sum of squared errors about the child's mean, of
#' absolute errors about its median, or of Poisson deviances, as `criterion`
#' says. It is measured before any shrinkage or monotone clipping, so it can be
#' less than the `loss` in [tree_nodes()]. With `leaf = "linear"` it is the
#' squared error about the child's equation, plus a charge for each term.
#'
#' Only legal splits are listed: not those that `min_samples_leaf` or `monotone`
#' forbids. For categories, they are the sets that the search has to try, which
#' is seldom all of them (see [cartreg-splits]). The least loss wins, except
#' under `search = "optimal"`, which judges a split by the whole tree below it.
#' At a leaf, the table lists the splits that the tree could have made, and none
#' is chosen.
#'
#' @section The data:
#' A fit keeps no copy of its predictors, so `data` must hold the rows that it
#' was fitted on, with every predictor. Other rows would have another winner,
#' and are an error. Their order is free, unless the fit has weights or `data`
#' lacks the response: these are then taken from the fit.
#'
#' @section The plot:
#' `plot()` draws the loss against the cut, in a panel for each predictor, best
#' first and as many as the device can hold. Levels are lined up so that each
#' point lies between the two sets that it parts, and are named if there is
#' room. Sets that cannot be lined up stand in the order of the table. The split
#' of observed from missing values is at `NA`. Where missing values may go
#' either way, the worse way is a hollow point. Several panels take a whole
#' page; one fits into `par(mfrow)`.
#'
#' @param fit A fit from [cart_regressor()].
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
#' @export
explain_split <- function(fit, data, node = 1) {
  tree <- check_fit(fit)$tree
  if (missing(data)) {
    abort(
      "argument",
      "`data` is missing. A fit keeps no copy of its predictors, so give the ",
      "rows that it was fitted on."
    )
  }
  node <- as.integer(check_number(node, "node", 1, length(tree$n), TRUE))
  rows <- node_sample(fit, new_frame(fit, data, "data"), node)
  bounds <- node_bounds(fit, node)
  found <- core(core_candidates(
    core_data(
      fit$predictors,
      rows$columns,
      rows$y,
      rows$weights,
      fit$settings$monotone
    ),
    fit$settings,
    bounds[["lower"]],
    bounds[["upper"]]
  ))
  table <- candidate_table(fit, found, node)
  unsplit <- unsplit_node(rows$y, rows$weights, fit$settings$criterion)
  if (!is_leaf(tree)[node]) {
    table <- confirm_choice(table, fit, node, rows, unsplit$slack)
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
    unsplit = unsplit,
    stopped = if (is_leaf(tree)[node]) why_leaf(fit, node, rows$y, table),
    settings = fit$settings,
    shrink = fit$shrink,
    weighted = !is.null(rows$weights),
    seen = Map(
      function(x, kind) if (kind %in% labelled_kinds) sort(unique(x)),
      rows$columns,
      fit$predictors$kind
    ),
    predictors = fit$predictors
  )
}

#' The range that monotone constraints leave for the values below a node
#'
#' Each ordered split of a constrained predictor puts a bound half way between
#' the values of its children.
#'
#' @param fit A `cart_regressor`.
#' @param node Integer: a node id.
#' @noRd
node_bounds <- function(fit, node) {
  tree <- fit$tree
  above <- which(seq_along(tree$n) < node & branch_ends(tree) >= node)
  above <- above[is.finite(tree$threshold[above])]
  direction <- monotone_directions(fit$settings$monotone, fit$predictors)
  side <- ifelse(node >= tree$right[above], 1L, -1L) *
    direction[tree$variable[above]]
  middle <- tree$value[above + 1L] / 2 + tree$value[tree$right[above]] / 2
  c(lower = max(middle[side > 0], -Inf), upper = min(middle[side < 0], Inf))
}

#' The candidates' table of conditions, with their words and losses
#'
#' @param fit A `cart_regressor`.
#' @param found List from `core_candidates()`.
#' @param node Integer: the node that they would split.
#' @noRd
candidate_table <- function(fit, found, node) {
  conditions <- found$conditions
  chosen <- logical(length(found$threshold))
  if (!is_leaf(fit$tree)[node]) {
    taken <- node_conditions(fit, node + 1L, merged = FALSE)
    chosen <- conditions$variable == taken$variable &
      conditions$upper %in% taken$upper &
      conditions$negated == taken$negated &
      conditions$missing == taken$missing
    chosen[chosen] <- vapply(
      conditions$levels[chosen],
      identical,
      NA,
      taken$levels[[1L]]
    )
  }
  scores <- list(
    threshold = found$threshold,
    condition = condition_text(conditions, fit$predictors),
    left_loss = found$left_loss,
    right_loss = found$right_loss,
    loss = found$left_loss + found$right_loss,
    chosen = chosen
  )
  c(conditions, scores)
}

#' What some rows predict and lose as a single leaf
#'
#' @param y,weights Double vectors; `weights` may be `NULL`.
#' @param criterion String: the loss.
#' @return A list of `value`, `loss` and `slack`, the difference between two
#'   splits' losses that rounding could explain.
#' @noRd
unsplit_node <- function(y, weights, criterion) {
  leaf <- cart_regressor(
    numeric(length(y)),
    y,
    weights = weights,
    criterion = criterion
  )$tree
  spread <- stats::weighted.mean(abs(y - leaf$value), weights %||% (y * 0 + 1))
  offset <- if (spread > 0) max(abs(y)) / spread else 0
  share <- 1e-11 + 16 * .Machine$double.eps * (length(y) + offset)
  list(value = leaf$value, loss = leaf$loss, slack = share * leaf$loss)
}

#' Make sure that the candidates account for the tree's split
#'
#' @param table List from `candidate_table()`.
#' @param fit A `cart_regressor`.
#' @param node Integer: the id of a node that is split.
#' @param rows List from `node_sample()`.
#' @param slack Number: the difference in loss that is a tie.
#' @return The table, with the split of an optimal tree added if the scan had no
#'   need to try it.
#' @noRd
confirm_choice <- function(table, fit, node, rows, slack) {
  if (fit$settings$search == "greedy") {
    excess <- table$loss[table$chosen] - min(table$loss, Inf)
    if (length(excess) == 0L || isTRUE(excess > slack)) {
      abort_not_training("its rows would split node ", node, " in another way")
    }
  }
  if (any(table$chosen)) {
    return(table)
  }
  left <- rows$leaf < fit$tree$right[node]
  side_loss <- function(at) {
    unsplit_node(rows$y[at], rows$weights[at], fit$settings$criterion)$loss
  }
  taken <- list(
    conditions = node_conditions(fit, node + 1L, merged = FALSE),
    threshold = fit$tree$threshold[node],
    left_loss = side_loss(left),
    right_loss = side_loss(!left)
  )
  table <- Map(c, table, candidate_table(fit, taken, node))
  lapply(table, `[`, order(table$variable))
}

#' Why a leaf was not split, as the end of a sentence
#'
#' @param fit A `cart_regressor`.
#' @param node Integer: the id of a leaf.
#' @param y Double vector: the responses of its rows.
#' @param table List from `candidate_table()`.
#' @noRd
why_leaf <- function(fit, node, y, table) {
  s <- fit$settings
  setting <- function(name) paste(name, "=", format_number(s[[name]]))
  if (length(y) == 1L) {
    return("it has only one row")
  }
  if (all(y == y[1L])) {
    return("its rows all have the same response")
  }
  if (fit$tree$depth[node] >= s$max_depth) {
    return(paste("it is at", setting("max_depth")))
  }
  if (length(y) < s$min_samples_split) {
    return(paste("it has fewer rows than", setting("min_samples_split")))
  }
  if (length(table$loss) == 0L) {
    return("no legal split divides its rows")
  }
  # A fit does not record which of these applied to which leaf.
  causes <- c(
    "its branch was pruned"[any(
      c("prune", "cp", "prune_tree") %in% fit$limits
    )],
    paste("the tree reached", setting("max_leaves"))[is.finite(s$max_leaves)],
    "no split lowers the loss"[s$leaf == "linear" | s$search == "optimal"]
  )
  if (length(causes) == 0L) {
    abort_not_training("its rows would split node ", node, ", which is a leaf")
  }
  paste(causes, collapse = ", or ")
}
