# Leaves that hold the share of each class. See tree_leaf_model.R.
#
# `tree$shares` is a matrix of nodes by the response's `classes`, and a node's
# `value` is its mean code: for two classes, the share of the second. The core
# needs two columns, so one class has a spare one. Read it with `node_shares()`.
shares_leaf <- function() {
  utils::modifyList(
    constant_leaf(),
    list(
      value_name = "classes",
      box_name = "class",
      text = function(fit, nodes) {
        label_text(as.character(node_classes(fit, nodes)))
      },
      sql = function(fit, leaves, values, db) {
        db$quote_text(db$con, as.character(node_classes(fit, leaves)))
      },
      party_info = shares_party_info,
      valid = has_shares
    )
  )
}

#' The class shares of some nodes
#'
#' @param fit A `cart_classifier`.
#' @param nodes Integer vector of node ids.
#' @return A matrix with a named column for each class that occurred in training
#'   or, from `level_shares()`, for each of the training levels.
#' @noRd
node_shares <- function(fit, nodes = seq_along(fit$tree$n)) {
  classes <- fit$response$classes
  if (
    length(classes) == 0L || !isTRUE(ncol(fit$tree$shares) >= length(classes))
  ) {
    abort_damaged("its classes and shares do not match.")
  }
  shares <- fit$tree$shares[nodes, seq_along(classes), drop = FALSE]
  dimnames(shares) <- list(NULL, classes)
  shares
}

level_shares <- function(fit, nodes = seq_along(fit$tree$n)) {
  widen(node_shares(fit), own_copy(fit$response$levels))[nodes, , drop = FALSE]
}

#' A matrix with a column for each of some labels, 0 where it had none
#'
#' @param x A numeric matrix whose columns are named by some of the labels.
#' @param labels Character vector.
#' @noRd
widen <- function(x, labels) {
  wide <- matrix(0, nrow(x), length(labels), dimnames = list(NULL, labels))
  wide[, match(colnames(x), labels)] <- x
  wide
}

#' The class that some nodes predict, as a factor with the training levels
#'
#' @inheritParams node_shares
#' @noRd
node_classes <- function(fit, nodes = seq_along(fit$tree$n)) {
  class_labels(likeliest(node_shares(fit))[nodes] - 1L, fit$response)
}

#' The share, in each of some nodes, of the class that a leaf predicts
#'
#' @inheritParams node_shares
#' @param leaves Integer vector: a node id for each of `nodes`.
#' @noRd
followed_share <- function(fit, nodes, leaves) {
  shares <- node_shares(fit)
  shares[cbind(nodes, likeliest(shares)[leaves])]
}

#' The column of each row's largest share. The first wins a tie, also one that
#' the rounding of weighted sums has blurred.
#'
#' @param shares A numeric matrix.
#' @noRd
likeliest <- function(shares) {
  most <- shares[cbind(seq_len(nrow(shares)), max.col(shares, "first"))]
  max.col(shares >= most - 1e-12, "first")
}

#' Shares as percentages, which are 0% or 100% only if that is exact
#'
#' @param share Double vector.
#' @param decimals Whole number.
#' @noRd
percent_text <- function(share, decimals = 0L) {
  step <- 10^-decimals
  percent <- round(100 * share, decimals)
  sign <- character(length(share))
  sign[percent == 100 & share < 1 - 1e-12] <- ">"
  sign[percent == 0 & share > 1e-12] <- "<"
  percent <- percent + step * ((sign == "<") - (sign == ">"))
  sprintf("%s%.*f%%", sign, as.integer(decimals), percent)
}

#' The columns of a matrix of shares, as columns for a table
#'
#' @param shares A matrix with named columns.
#' @param prefix String to put before each name.
#' @noRd
share_columns <- function(shares, prefix) {
  columns <- lapply(seq_len(ncol(shares)), function(k) unname(shares[, k]))
  stats::setNames(columns, paste0(prefix, colnames(shares)))
}

shares_party_info <- function(fit, nodes) {
  tree <- fit$tree
  shares <- level_shares(fit)
  classes <- node_classes(fit)
  lapply(nodes, function(i) {
    list(
      prediction = classes[i],
      n = tree$n[i],
      error = c(`%` = 100 * (1 - max(shares[i, ]))),
      distribution = as.table(shares[i, ])
    )
  })
}

#' Whether a fit's shares and totals suit its nodes and classes
#'
#' @param fit A list laid out as a fit.
#' @noRd
has_shares <- function(fit) {
  response <- fit$response
  count <- length(response$classes)
  nodes <- length(fit$tree$n)
  all(
    is.null(fit$tree$linear),
    count > 0L,
    response$classes %in% response$levels,
    isTRUE(response$kind %in% c("number", labelled_kinds)),
    identical(dim(fit$tree$shares), c(nodes, max(count, 2L))),
    identical(dim(fit$totals), c(nodes, count))
  )
}
