# The slots of the leaf model, until their last readers call the generics.
#' @export
`$.constant_leaf` <- function(x, name) {
  s <- list(leaf = x[["name"]])
  equations <- has_equations(s)
  words <- function() leaf_words(list(settings = s))
  switch(
    name,
    flat = !equations,
    charged = equations,
    label = words()$label,
    value_name = words()$values,
    box_name = words()$box,
    refuses = if (equations) {
      c(
        squares = "equations are fitted by least squares",
        monotone = "the leaves' slopes are not constrained"
      )
    },
    text = leaf_text,
    phrases = if (equations) equation_phrases,
    box = function(fit, leaf) if (equations) equation_box(fit, leaf),
    columns = function(fit, leaves) {
      if (equations) list(equation = leaf_text(fit, leaves))
    },
    terms = function(tree, leaves) leaf_terms(list(tree = tree), leaves),
    parameters = function(tree, leaves) {
      length(leaves) + sum(lengths(tree$linear$slopes[leaves]))
    },
    steps = leaf_steps,
    sql = leaf_sql,
    party_info = leaf_party_info,
    valid = leaf_is_valid
  )
}

#' @export
`$.equation_leaf` <- `$.constant_leaf`
