#' Feature importance: how much each predictor contributes
#'
#' `variable_importance(fit)` ranks the predictors by how much the tree gains
#' from them, and `plot(fit, type = "importance")` draws the ranking.
#'
#' A predictor's importance is the training loss that its splits remove, as a
#' share of all that the tree removes, before any shrinkage. In linear leaves,
#' what each equation removes is shared among its terms by the variance that
#' each adds to the predictions.
#'
#' The measure is biased towards predictors with many distinct values or levels:
#' they offer more splits, so some look good by chance. Pruning lessens the bias
#' but does not end it. Of two predictors that carry the same information, the
#' one chosen first takes the credit. A split that only prepares for later ones,
#' as in an optimal tree, gets little.
#'
#' @param fit A fit from [cart_regressor()] or [cart_classifier()].
#' @return A data frame with a row for each predictor, the most important first:
#'   `variable` and `importance`. The importances sum to 1, or are all 0 if the
#'   tree removes no loss.
#' @examples
#' variable_importance(cart_regressor(mpg ~ ., mtcars))
#' @export
variable_importance <- function(fit) {
  fit <- as_current(fit)
  tree <- fit$tree
  leaf <- is_leaf(tree)
  terms <- leaf_terms(fit)
  variable <- c(tree$variable[!leaf], terms$variable)
  gain <- c(tree$gain[!leaf], terms$gain)
  names <- fit$predictors$name
  importance <- double(length(names))
  if (sum(gain) > 0) {
    importance[sort(unique(variable))] <- rowsum(gain, variable) / sum(gain)
  }
  rank <- order(-importance)
  list2DF(list(variable = names[rank], importance = importance[rank]))
}
