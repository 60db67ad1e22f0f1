#' A tree as tables or a nested list
#'
#' `tree_nodes()` lists every node, `tree_rules()` gives each leaf's rule, and
#' `tree_list()` nests the nodes like a textbook's dictionary. Nodes are
#' numbered from 1 in preorder: a node, then its left branch, then its right.
#'
#' A rule merges the conditions on each predictor into one range or set. It says
#' `or missing` only for predictors with missing training values; other missing
#' values go to the larger child. Its `code` covers every case: evaluated in a
#' data frame, it is `TRUE` for exactly the rows that [predict()] sends to that
#' leaf, and `FALSE` for all others, missing values and unseen levels included.
#' The code holds any function of your own that the formula calls.
#'
#' @param fit A fit from [cart_regressor()] or [cart_classifier()].
#' @return `tree_nodes()` returns a data frame with columns `node`, `parent`,
#'   `depth`, `is_leaf`, `variable`, `threshold`, `n`, `prediction` and `loss`.
#'   Rows with `variable <= threshold` go left. The threshold is in days for a
#'   date, seconds for a time, the training units for a duration and ranks for
#'   an ordered factor. It is `NA` for a split of categories, and `Inf` where
#'   observed values go left and missing ones right. `loss` is the weighted sum
#'   of the rows' losses under the fit's `criterion`.
#'
#'   `tree_rules()` returns a data frame with columns `leaf`, `rule` (in words),
#'   `code` (R source), `prediction` and `n`. A weighted fit adds `weight`, and
#'   one with an exposure adds `exposure` and `events` (for Tweedie, `total`).
#'
#'   `tree_list()` returns a list of `n` and `prediction` and, unless the node
#'   is a leaf, `variable`, `left` and `right`. Each child is such a list too,
#'   and starts with its `condition`.
#'
#'   With an exposure, `prediction` is a rate. For a linear leaf it is the mean
#'   response: see [coef.cart_regressor()] for its equation. For a classifier
#'   it is the class, and all three add each class's probability, under its name
#'   with `prob_` in front. With two classes they also add what was observed of
#'   the [event][set_decision], free of class weights and priors: the count of
#'   `events` (times any case weights), the `event_rate`, and the `lift`, which
#'   is that rate over the root's.
#' @concept if-then rules
#' @examples
#' fit <- cart_regressor(Ozone ~ Wind + Temp, airquality)
#' tree_nodes(fit)
#'
#' rules <- tree_rules(fit)
#' rules[c("leaf", "rule", "prediction")]
#' airquality[eval(str2lang(rules$code[1]), airquality), ]
#'
#' str(tree_list(fit)$left)
#' @export
tree_nodes <- function(fit) {
  fit <- as_current(fit)
  tree <- own_copy(fit$tree)
  nodes <- seq_along(tree$n)
  columns <- list(
    node = nodes,
    parent = tree$parent,
    depth = tree$depth,
    is_leaf = is_leaf(tree),
    variable = fit$predictors$name[tree$variable],
    threshold = tree$threshold,
    n = tree$n,
    prediction = node_prediction(fit, nodes),
    loss = tree$loss
  )
  list2DF(c(columns, node_columns(fit, nodes)))
}

#' @rdname tree_nodes
#' @export
tree_rules <- function(fit) {
  fit <- as_current(fit)
  tree <- fit$tree
  leaves <- which(is_leaf(tree))
  conditions <- node_conditions(fit, leaves)
  columns <- list(
    leaf = leaves,
    rule = rule_text(fit, leaves, conditions = conditions),
    code = rule_code(fit, leaves, conditions),
    prediction = node_prediction(fit, leaves),
    n = tree$n[leaves]
  )
  if (!is.null(fit$preprocessor)) {
    columns$code <- NULL # It would be run on the raw columns.
  }
  list2DF(c(columns, node_sizes(fit, leaves), node_columns(fit, leaves)))
}

#' @rdname tree_nodes
#' @export
tree_list <- function(fit) {
  fit <- as_current(fit)
  tree <- fit$tree
  nodes <- seq_along(tree$n)
  steps <- condition_text(
    node_conditions(fit, nodes, merged = FALSE),
    fit$predictors
  )
  prediction <- as.vector(node_prediction(fit, nodes))
  more <- node_columns(fit, nodes)
  built <- vector("list", length(nodes))
  for (i in rev(nodes)) {
    built[i] <- list(c(
      if (i > 1L) list(condition = steps[i - 1L]),
      list(n = tree$n[i], prediction = prediction[i]),
      lapply(more, `[`, i),
      if (!is.na(tree$right[i])) {
        list(
          variable = fit$predictors$name[tree$variable[i]],
          left = built[[i + 1L]],
          right = built[[tree$right[i]]]
        )
      }
    ))
  }
  built[[1L]]
}
