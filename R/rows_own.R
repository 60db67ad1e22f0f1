# Checks that data is what a tree was fitted on, and finds a node's rows in it.

#' The training rows that reach a node
#'
#' @param fit A `cart_regressor`.
#' @param frame List from `as_frame()`: what should be the training data.
#' @param node Integer: a node id.
#' @return A list of `columns`, `y` and `weights`.
#' @noRd
node_sample <- function(fit, frame, node) {
  known <- fit$training
  if (is.null(known) && lacks_weights(fit)) {
    abort(
      "no_training",
      "This fit has ", if (is.null(fit$exposure)) "weights" else "an exposure",
      ", which a fit from a JSON file or a database does not hold. Explain a ",
      "fit that was made on a data frame, or stored with `saveRDS()`."
    )
  }
  all_predictors <- seq_along(fit$predictors$name)
  columns <- encode_frame(fit, frame, all_predictors, quiet = TRUE)
  leaf <- route_columns(fit, columns, frame$rows, values = FALSE)$leaf
  borrowed <- !is.null(known) &&
    !all((fit$response$needs %||% NA) %in% names(frame$columns))
  y <- if (borrowed) known$response else new_response(fit, frame)
  if (borrowed || !is.null(known$weights %||% known$exposure)) {
    check_same_order(known, y, leaf)
    known <- rate_rows(replace(known, "response", list(y)))
    y <- known$response
  }
  used <- which(!is.na(y) & (known$weights %||% 1) > 0)
  check_same_rows(fit, lapply(columns, `[`, used), y[used], leaf[used])
  at <- used[leaf[used] >= node & leaf[used] <= branch_ends(fit$tree)[node]]
  list(
    columns = lapply(columns, `[`, at),
    y = y[at],
    weights = known$weights[at] %||% row_class_weights(y[at], fit$response)
  )
}

#' Whether a fit without rows had weights that its data cannot give
#'
#' @param fit A fit.
#' @noRd
lacks_weights <- function(fit) {
  tree <- fit$tree
  if (is_classifier(fit)) is_weighted(fit) else any(tree$weight != tree$n)
}

abort_not_training <- function(...) {
  abort(
    "data",
    "`data` is not what the tree was fitted on: ", ...,
    ". Only the training rows can show why a split won."
  )
}

#' Check that data can take its weights or response from the fit, row by row
#'
#' @param known List: the fit's training rows.
#' @param y,leaf Vectors: the response and leaf of each row of the data.
#' @noRd
check_same_order <- function(known, y, leaf) {
  if (
    length(leaf) != length(known$leaf) ||
      any(leaf != known$leaf, y != known$response, na.rm = TRUE)
  ) {
    abort_not_training(
      "to take their ",
      c(intersect(c("weights", "exposure"), present_keys(known)), "response")[
        1L
      ],
      " from the fit, it must hold the same ",
      count_of(length(known$leaf), "row"),
      " in the same order"
    )
  }
}

#' Check that rows are the training rows, in any order, as far as a fit can tell
#'
#' @param fit A `cart_regressor`.
#' @param columns List of encoded columns.
#' @param y,leaf Vectors: the response and leaf of each row that counts.
#' @noRd
check_same_rows <- function(fit, columns, y, leaf) {
  tree <- fit$tree
  if (length(y) != tree$n[1L]) {
    abort_not_training(
      "it has ",
      count_of(length(y), "row"),
      " with a response, and the tree had ",
      format_count(tree$n[1L])
    )
  }
  labelled <- which(fit$predictors$kind %in% labelled_kinds)
  unseen <- vapply(columns[labelled], function(x) 0 %in% x, NA)
  if (any(unseen)) {
    abort_not_training(
      "the tree never saw some levels of ",
      enumerate(fit$predictors$name[labelled[unseen]])
    )
  }
  if (any(tabulate(leaf, length(tree$n)) != tree$n * is_leaf(tree))) {
    abort_not_training("its rows reach other leaves")
  }
  if (is_classifier(fit) && any(y >= length(fit$response$classes))) {
    abort_not_training(enumerate(fit$response$name), " has other classes")
  }
  known <- rate_rows(fit$training)
  if (!is.null(known)) {
    used <- rows_in_use(known$response, known$weights, fit$response$name)
    response <- in_use(known$response, used)
    response <- response[order(in_use(known$leaf, used), response)]
    # A response that was written to a text file may have lost its last digit.
    if (any(abs(y[order(leaf, y)] - response) > 1e-14 * abs(response))) {
      abort_not_training(enumerate(fit$response$name), " has other values")
    }
  }
}
