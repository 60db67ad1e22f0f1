# What a node predicts, in tables and in words, for each kind of tree.

tree_title <- function(fit) UseMethod("tree_title")

#' @export
tree_title.cart_regressor <- function(fit) "Regression"

#' @export
tree_title.cart_classifier <- function(fit) "Classification"

node_prediction <- function(fit, nodes) UseMethod("node_prediction")

#' @export
node_prediction.cart_regressor <- function(fit, nodes) fit$tree$value[nodes]

#' @export
node_prediction.cart_classifier <- function(fit, nodes) node_classes(fit, nodes)

# The columns that tables add to the prediction.
node_columns <- function(fit, nodes) UseMethod("node_columns")

#' @export
node_columns.cart_regressor <- function(fit, nodes) NULL

#' @export
node_columns.cart_classifier <- function(fit, nodes) {
  share_columns(level_shares(fit, nodes), "prob_")
}

# What a rule says of its leaf besides the size: the `probability` of its class,
# and the value that `monotone` has `held` it from.
rule_details <- function(fit, leaves, digits) UseMethod("rule_details")

#' @export
rule_details.cart_regressor <- function(fit, leaves, digits) {
  list(held = format_values(fit$tree$held_from[leaves], digits = digits))
}

#' @export
rule_details.cart_classifier <- function(fit, leaves, digits) {
  # `held_from` is a share of the second class.
  from <- fit$tree$held_from[leaves]
  second <- likeliest(node_shares(fit, leaves)) == 2L
  shares <- traced_value(fit, leaves, leaves)
  list(
    probability = share_text(shares, digits, apart = TRUE),
    held = if (!is.null(from)) share_text(abs(from - !second), digits)
  )
}

# The number that explains a prediction at each of `nodes`, on the way to the
# matching one of `leaves`.
traced_value <- function(fit, nodes, leaves) UseMethod("traced_value")

#' @export
traced_value.cart_regressor <- function(fit, nodes, leaves) {
  fit$tree$value[nodes]
}

#' @export
traced_value.cart_classifier <- function(fit, nodes, leaves) {
  shares <- node_shares(fit)
  shares[cbind(nodes, likeliest(shares)[leaves])]
}
