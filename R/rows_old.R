unstated <- NULL

stated_weights <- function(fit, data, weights, call, caller) {
  if ("weights" %in% names(call)) rlang::new_quosure(call$weights, caller)
}

given_rows <- function(fit, frame, leaf, weights) {
  request <- list(use = "own", weights = weights, argument = "data")
  frame_outcomes(fit, frame, list(leaf = leaf), request)
}

loss_rows <- function(fit, rows) weigh_rows(rows, fit$response)

refit_frame <- function(fit, data, weights) {
  refit_rows(fit, read_rows(fit, data, weights, "fit", "data"))
}

node_sample <- function(fit, frame, node) {
  rows <- rows_at(own_rows(fit, frame$columns), node)
  list(columns = rows$columns, y = rows$y, weights = rows$w)
}
