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
#' @param x A fit from [cart_regressor()].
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
#' @examples
#' fit <- cart_regressor(mpg ~ wt + hp, mtcars, max_depth = 2)
#' tidy(fit)
#' glance(fit)
#' augment(fit, mtcars[1:3, c("mpg", "wt", "hp")])
#' @name tidy.cart_regressor
#' @aliases glance.cart_regressor
#' @method tidy cart_tree
#' @export
tidy.cart_tree <- function(x, ...) {
  check_dots(...)
  x <- as_current(x)
  tree <- x$tree
  leaves <- which(is_leaf(tree))
  columns <- list(
    leaf = leaves,
    rule = rule_text(x, leaves),
    estimate = tree$value[leaves],
    n = tree$n[leaves]
  )
  more <- leaf_model(x$settings)$columns(x, leaves)
  tidy_table(c(columns, more, node_sizes(x, leaves)), length(leaves))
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
    shrink = x$shrink,
    rmse = x$scores$rmse,
    r.squared = x$scores$rsq,
    cv.rmse = x$validation$rmse %||% NA_real_,
    cv.r.squared = x$validation$rsq %||% NA_real_,
    nobs = nobs(x)
  )
  own <- criterion_of(x$settings)$glance
  validated <- fit_scores(x, validated = TRUE)
  columns[names(own)] <- fit_scores(x)[own]
  columns[sprintf("cv.%s", names(own))] <- validated[own] %||% NA_real_
  tidy_table(columns, 1L)
}

#' @rdname tidy.cart_regressor
#' @method augment cart_regressor
#' @export
augment.cart_regressor <- function(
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
  if (is_lazy(data %||% newdata)) {
    level <- if (interval == "prediction") level
    return(augment_lazy(x, data %||% newdata, argument, level))
  }
  if (is.null(data %||% newdata)) {
    rows <- training_rows(x)
    truth <- rows$response
    columns <- stats::setNames(list(truth), x$response$name)
    routed <- route_training(x)
  } else {
    frame <- new_frame(x, data %||% newdata, argument)
    columns <- own_copy(frame$columns)
    if (!is.null(frame$row_names) && !".rownames" %in% names(columns)) {
      columns <- c(list(.rownames = own_copy(frame$row_names)), columns)
    }
    routed <- route_frame(x, frame)
    has_truth <- all((x$response$needs %||% NA) %in% names(columns))
    truth <- if (has_truth) new_response(x, frame)
  }
  columns$.fitted <- routed$value
  if (interval == "prediction") {
    limits <- routed_intervals(x, routed, level)
    columns$.lower <- unname(limits[, "lwr"])
    columns$.upper <- unname(limits[, "upr"])
  }
  columns$.resid <- if (!is.null(truth)) truth - routed$value
  columns$.leaf <- routed$leaf
  tidy_table(columns, length(routed$leaf))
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
