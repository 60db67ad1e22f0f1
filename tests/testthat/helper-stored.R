# What a fit gives, in the forms that must not change between releases. The
# script data-raw/fixture-results.R stores these with the fits.
stored_results <- function(fit, data, fresh) {
  suppressWarnings(classes = "cartreg_unseen_level_warning", {
    classes <- inherits(fit, "cart_classifier")
    smaller <- prune_tree(fit, leaves = 2, data = data)
    results <- list(
      prediction = predict(fit, fresh),
      leaf = predict(fit, fresh, type = "leaf"),
      interval = if (!classes && !is.null(pruning_path(fit)$cv_error)) {
        predict(fit, fresh, interval = "prediction", level = 0.8)
      },
      nodes = tree_nodes(fit),
      rules = tree_rules(fit)[c("leaf", "code", "prediction", "n")],
      path = pruning_path(fit),
      importance = variable_importance(fit),
      coef = if (!classes) coef(fit),
      glance = as.data.frame(glance(fit)),
      changes = explain_prediction(fit, fresh)$change,
      pruned = predict(smaller, fresh)
    )
    if (classes) {
      results$shares <- predict(fit, fresh, type = "prob")
      # A guided tree from a file has no rows of its own to score.
      results$metrics <- class_metrics(fit, if (!is.null(fit$tree$linear)) data)
    }
    results
  })
}

# A result, without the columns that have been added since it was stored.
as_stored <- function(result, stored) {
  is_wider <- is.data.frame(stored) && length(result) > length(stored)
  if (is_wider) result[names(stored)] else result
}
