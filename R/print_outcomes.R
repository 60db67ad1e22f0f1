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
  observed <- if (!is.null(event_of(fit))) {
    stats <- event_stats(fit, nodes)
    list(events = stats$events, event_rate = stats$rate, lift = stats$lift)
  }
  c(share_columns(level_shares(fit, nodes), "prob_"), observed)
}

# What is printed of some nodes besides their predictions: a list of `facts`
# with their sizes, and the value that `monotone` has `held` each from.
rule_details <- function(fit, nodes, digits) UseMethod("rule_details")

#' @export
rule_details.cart_regressor <- function(fit, nodes, digits) {
  list(
    facts = size_text(fit, nodes),
    held = format_values(fit$tree$held_from[nodes], digits = digits)
  )
}

#' @export
rule_details.cart_classifier <- function(fit, nodes, digits) {
  sizes <- size_text(fit, nodes)
  event <- event_of(fit)
  if (is.null(event)) {
    shares <- share_text(traced_value(fit, nodes, nodes), digits, apart = TRUE)
    return(list(
      facts = c(list(shares, observed_text(fit, nodes, digits)), sizes)
    ))
  }
  # `held_from` is a share of the second class.
  from <- fit$tree$held_from[nodes]
  list(
    facts = c(event_text(fit, nodes, digits), sizes[1L][has_case_weights(fit)]),
    held = if (!is.null(from)) {
      rate_text(with_priors(cbind(1 - from, from), fit)[, event], digits)
    }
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
  class <- event_of(fit) %||% decide_classes(fit, shares)[leaves]
  shares[cbind(nodes, rep_len(class, length(nodes)))]
}
