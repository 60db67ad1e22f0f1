# What a leaf predicts with. Nothing else asks what kind a leaf is.
#
# A leaf model is a list of these, where `nodes` and `leaves` are node ids:
#   label       string for a fit's header, or NULL
#   flat        flag: is a leaf's prediction its node's `value` for every row?
#   charged     flag: does a split pay for terms, so that it can be refused?
#   value_name  string: what the leaves' `value`s are called in a summary
#   box_name    string: what the boxes of a picture hold
#   refuses     named strings: why it needs a loss of `squares`, or cannot be
#               `monotone`
#   text(fit, nodes)         what each predicts, in words
#   phrases(fit, node)       NULL, or those words in pieces that must stay whole
#   box(fit, leaf)           `equation` and `detail`, lines for its picture; the
#                            value is shown if there is no equation
#   columns(fit, leaves)     what tidy() adds
#   coef(fit, leaves)        what coef() returns
#   terms(tree, leaves)      the `variable` and `gain` of every term in them
#   parameters(tree, leaves) how many numbers were fitted in them
#   steps(fit, columns, routed)   a list of lists like that of `path_steps()`:
#                                 from the leaves' values to the predictions
#   sql(fit, leaves, values, db)  what each predicts, given the predictors' SQL
#   party_info(fit, nodes)   what partykit's nodes hold
#   valid(fit)               whether what was read from a file suits the model

# The models, by their name in a fit's settings.
leaf_models <- function() {
  list(
    constant = constant_leaf,
    linear = equation_leaf,
    additive = additive_leaf,
    shares = shares_leaf
  )
}

# The elements of a tree that leaf models add, by their section of a JSON file.
leaf_sections <- c(equations = "linear")

#' @param settings List: a fit's settings.
#' @noRd
leaf_model <- function(settings) {
  if (!isTRUE(settings$leaf %in% names(leaf_models()))) {
    abort_damaged("`leaf` is not valid.")
  }
  leaf_models()[[settings$leaf]]()
}

leaf_text <- function(fit, nodes) leaf_model(fit$settings)$text(fit, nodes)

leaf_terms <- function(fit) {
  leaf_model(fit$settings)$terms(fit$tree, which(is_leaf(fit$tree)))
}
