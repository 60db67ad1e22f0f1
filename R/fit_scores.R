# A fit's headline scores. Its row of `criteria` says which are shown.

#' The scores of a fit on its training rows, or on held-out ones
#'
#' @param fit A fit.
#' @param validated Flag: give the cross-validated scores?
#' @return `NULL` if the fit has none. Otherwise a list of those that it stores,
#'   and those of `loss_scores()`.
#' @noRd
fit_scores <- function(fit, validated = FALSE) {
  tree <- fit$tree
  leaf <- is_leaf(tree)
  root <- tree$loss[1L]
  if (!validated) {
    c(fit$scores, loss_scores(sum(tree$loss[leaf]), root, tree$weight[1L]))
  } else if (!is.null(fit$validation)) {
    error <- fit$path$cv_error[match(sum(leaf), fit$path$leaves)] %||% NA
    weight <- tree$weight[1L]
    flat <- fit$validation$flat_loss
    flat <- if (is.null(flat)) root else flat * weight
    c(fit$validation, loss_scores(error * root, flat, weight))
  }
}

#' @param loss,root Numbers: the total loss of a tree, and of its root alone.
#' @param weight Number: the total weight of the rows.
#' @noRd
loss_scores <- function(loss, root, weight) {
  list(
    loss = loss,
    mean_loss = loss / weight,
    explained = if (root > 0 && root < Inf) 1 - loss / root else NA_real_
  )
}

headline_scores <- function(y, estimate, weights, used) {
  scores <- core(core_metrics(
    in_use(y, used),
    in_use(estimate, used),
    in_use(weights, used)
  ))
  list(rmse = scores[["rmse"]], rsq = scores[["rsq"]])
}

#' @param scores List from `fit_scores()`, or `NULL`.
#' @return A string, or `NULL` if there are no scores.
#' @noRd
headline_text <- function(scores) {
  if (!is.null(scores) && !is.na(scores$rmse)) {
    rsq <- sprintf("%.3f", round(scores$rsq, 3L) + 0)
    paste0("RMSE ", format_number(scores$rmse), ", R-squared ", rsq)
  }
}

#' A loss in words, with the share of the root's that the tree removes
#'
#' @param name String.
#' @param loss,explained Numbers, or `NULL`.
#' @noRd
loss_score_text <- function(name, loss, explained) {
  if (!is.null(loss) && !is.na(loss)) {
    paste0(
      name, " ", with_commas(format_number(loss, 4L)),
      if (!is.na(explained)) {
        sprintf(" (%.1f%% explained)", round(100 * explained, 1L) + 0)
      }
    )
  }
}
