#' @importFrom generics tidy
#' @export
generics::tidy

#' @importFrom generics glance
#' @export
generics::glance

#' @importFrom generics augment
#' @export
generics::augment

#' Tidy a tree
#'
#' The broom verbs. `tidy()` gives a row for each leaf, `glance()` one row for
#' the fit, and `augment()` adds predictions to a table.
#'
#' @param x A fit from [cart_regressor()] or [cart_classifier()].
#' @param data,newdata A data frame: the training rows, or others. Give one or
#'   neither. A fit keeps no predictors, so with neither the result starts from
#'   the training response alone. A dbplyr lazy table gives a lazy table.
#' @param interval A string: `"none"` or `"prediction"`.
#' @param level A number between 0 and 1: the intervals' coverage.
#' @param ... Must be empty.
#' @return A tibble.
#'
#'   `tidy()` has columns `leaf`, `rule`, `estimate` and `n`. With linear
#'   leaves, `estimate` is the leaf's mean, and `equation` is added as [print()]
#'   shows it; [coef()] has the exact numbers. Weights or an exposure add the
#'   same columns as in [tree_rules()], and with an exposure `estimate` is a
#'   rate.
#'
#'   `glance()` has `leaves`, `depth`, `shrink`, the training `rmse` and
#'   `r.squared`, `cv.rmse` and `cv.r.squared` (`NA` without cross-validation),
#'   and `nobs`. Other criteria than squared error add their own loss, the share
#'   of the root's that the tree removes, and both again with `cv.` in front:
#'   `deviance` and `deviance.explained` for Poisson, gamma and Tweedie, `mae`
#'   and `mae.explained` for absolute error, and the mean loss `pinball` and
#'   `pinball.explained` for a quantile.
#'
#'   `augment()` adds `.fitted`, with intervals `.lower` and `.upper`, `.resid`
#'   if the table has the response, and `.leaf`. Row names become `.rownames`.
#'
#'   For a classifier, `estimate` and `.fitted` are classes, and each class's
#'   probability has a column, whose name starts with `prob_` or `.prob_`. There
#'   are no residuals or intervals. `glance()` has `accuracy`, `brier`,
#'   `cv.accuracy` and `cv.brier` as its scores.
#' @examples
#' fit <- cart_regressor(mpg ~ wt + hp, mtcars, max_depth = 2)
#' tidy(fit)
#' glance(fit)
#' augment(fit, mtcars[1:3, c("mpg", "wt", "hp")])
#' @name tidy.cart_regressor
#' @aliases glance.cart_regressor augment.cart_regressor
#' @method tidy cart_tree
#' @export
tidy.cart_tree <- function(x, ...) {
  check_dots(...)
  x <- as_current(x)
  tree <- x$tree
  leaves <- which(is_leaf(tree))
  task <- task_of(x$settings)
  columns <- list(
    leaf = leaves,
    rule = rule_text(x, leaves),
    estimate = task$prediction(x, leaves),
    n = tree$n[leaves]
  )
  more <- leaf_model(x$settings)$columns(x, leaves)
  more <- c(more, node_sizes(x, leaves), task$columns(x, leaves))
  tidy_table(c(columns, more), length(leaves))
}

#' @rdname tidy.cart_regressor
#' @method glance cart_tree
#' @export
glance.cart_tree <- function(x, ...) {
  check_dots(...)
  x <- as_current(x)
  tree <- x$tree
  columns <- list(
    leaves = sum(is_leaf(tree)),
    depth = max(tree$depth),
    shrink = x$shrink
  )
  headline <- score_columns(x, task_of(x$settings)$headline)
  own <- score_columns(x, criterion_of(x$settings)$glance)
  tidy_table(c(columns, headline, nobs = nobs(x), own), 1L)
}

#' Some scores on the training rows, and then cross-validated
#'
#' @param fit A fit.
#' @param scores Character vector of scores, named by their columns, or `NULL`.
#' @noRd
score_columns <- function(fit, scores) {
  columns <- list()
  validated <- fit_scores(fit, validated = TRUE)
  columns[names(scores)] <- fit_scores(fit)[scores]
  columns[sprintf("cv.%s", names(scores))] <- validated[scores] %||% NA_real_
  columns
}

#' @rdname tidy.cart_regressor
#' @rawNamespace S3method(augment, cart_regressor, augment.cart_tree)
#' @method augment cart_tree
#' @export
augment.cart_tree <- function(
  x,
  data = NULL,
  newdata = NULL,
  interval = "none",
  level = 0.95,
  ...
) {
  check_dots(...)
  x <- as_current(x)
  check_choice(interval, "interval", c("none", "prediction"))
  if (!is.null(data) && !is.null(newdata)) {
    abort("argument", "Give `augment()` either `data` or `newdata`, not both.")
  }
  argument <- if (is.null(data)) "newdata" else "data"
  task <- task_of(x$settings)
  if (interval == "prediction" && is_classifier(x)) {
    abort_no_interval()
  }
  if (is_lazy(data %||% newdata)) {
    level <- if (interval == "prediction") level
    return(augment_lazy(x, data %||% newdata, argument, level))
  }
  if (is.null(data %||% newdata)) {
    truth <- function() task$decode(training_rows(x)$response, x$response)
    columns <- stats::setNames(list(truth()), x$response$name)
    routed <- route_training(x)
  } else {
    frame <- new_frame(x, data %||% newdata, argument)
    columns <- columns_and_names(frame)
    routed <- route_frame(x, frame)
    has_truth <- all((x$response$needs %||% NA) %in% names(columns))
    truth <- function() if (has_truth) new_response(x, frame)
  }
  added <- task$augmented(x, routed, truth, list(level)[interval != "none"])
  columns[names(added)] <- added
  columns$.leaf <- routed$leaf
  tidy_table(columns, length(routed$leaf))
}

#' A copy of a frame's columns, after any row names as `.rownames`
#'
#' @param frame List from `new_frame()`.
#' @noRd
columns_and_names <- function(frame) {
  columns <- own_copy(frame$columns)
  if (is.null(frame$row_names) || ".rownames" %in% names(columns)) {
    return(columns)
  }
  c(list(.rownames = own_copy(frame$row_names)), columns)
}

#' The predictions that `augment()` adds to some rows
#'
#' @param fit A fit.
#' @param routed List from `route_frame()`.
#' @param truth Function that returns their response, or `NULL`.
#' @param level A list of the intervals' level, which is empty for none.
#' @noRd
augmented_numbers <- function(fit, routed, truth, level) {
  columns <- list(.fitted = routed$value)
  if (length(level) > 0L) {
    limits <- routed_intervals(fit, routed, level[[1L]])
    columns$.lower <- unname(limits[, "lwr"])
    columns$.upper <- unname(limits[, "upr"])
  }
  observed <- truth()
  columns$.resid <- if (!is.null(observed)) observed - routed$value
  columns
}

augmented_classes <- function(fit, routed, truth, level) {
  c(
    list(.fitted = node_classes(fit, routed$leaf)),
    share_columns(level_shares(fit, routed$leaf), ".prob_")
  )
}

#' A tibble, which acts as a data frame unless that package is loaded
#'
#' @param columns Named list.
#' @param rows Integer: their number of rows.
#' @noRd
tidy_table <- function(columns, rows) {
  structure(
    columns,
    row.names = .set_row_names(rows),
    class = c("tbl_df", "tbl", "data.frame")
  )
}
