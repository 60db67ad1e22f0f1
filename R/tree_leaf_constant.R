# Leaves that predict their node's `value`. See tree_leaf_model.R.
constant_leaf <- function() {
  nothing <- function(...) NULL
  list(
    label = NULL,
    flat = TRUE,
    charged = FALSE,
    value_name = "predictions",
    box_name = "prediction",
    refuses = NULL,
    text = function(fit, nodes) format_alike(fit$tree$value[nodes]),
    box = nothing,
    columns = nothing,
    coef = function(fit, leaves) {
      list2DF(list(leaf = leaves, `(Intercept)` = fit$tree$value[leaves]))
    },
    terms = nothing,
    parameters = function(tree, leaves) length(leaves),
    steps = nothing,
    sql = function(fit, leaves, values, db) {
      sql_number(fit$tree$value[leaves], db)
    },
    party_info = function(fit, nodes) {
      tree <- fit$tree
      lapply(nodes, function(i) {
        list(prediction = tree$value[i], n = tree$n[i], error = tree$loss[i])
      })
    },
    valid = function(fit) is.null(fit$tree$linear)
  )
}
