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
#'   are no residuals or intervals. In SQLite, classes that are numbers stay
#'   numbers, and logicals are 0 and 1. `glance()` has `accuracy`, `brier`,
#'   `cv.accuracy` and `cv.brier` as its scores, and with `costs` also
#'   `mean_cost` and `cv.mean_cost`.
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
  columns <- list(
    leaf = leaves,
    rule = rule_text(x, leaves),
    estimate = node_prediction(x, leaves),
    n = tree$n[leaves]
  )
  columns$equation <- if (has_equations(x$settings)) leaf_text(x, leaves)
  more <- c(node_sizes(x, leaves), node_columns(x, leaves))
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
  headline <- score_columns(x, headline_columns(x))
  own <- score_columns(x, criterion_of(x$settings)$glance)
  tidy_table(c(columns, headline, nobs = nobs(x), own), 1L)
}

# The scores that a fit stores, named by their columns.
headline_columns <- function(fit) UseMethod("headline_columns")

#' @export
headline_columns.cart_regressor <- function(fit) {
  c(rmse = "rmse", r.squared = "rsq")
}

#' @export
headline_columns.cart_classifier <- function(fit) {
  cost <- if (!is.null(fit$settings$costs)) "cost"
  c(accuracy = "accuracy", brier = "brier", mean_cost = cost)
}

# Some scores on the training rows, and then cross-validated.
score_columns <- function(fit, scores) {
  columns <- list()
  validated <- fit_scores(fit, validated = TRUE)
  held_out <- lapply(scores, function(name) validated[[name]] %||% NA_real_)
  columns[names(scores)] <- fit_scores(fit)[scores]
  columns[sprintf("cv.%s", names(scores))] <- held_out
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
  data <- data %||% newdata
  level <- list(level)[interval == "prediction"]
  if (is_lazy(data)) {
    return(augment_lazy(x, data, argument, level))
  }
  if (is.null(data)) {
    routed <- route_training(x)
    observed <- training_rows(x)$response
    columns <- list(decode_response(x, observed))
    names(columns) <- x$response$name
  } else {
    frame <- new_frame(x, data, argument)
    routed <- route_frame(x, frame)
    term <- response_term(x, frame)
    observed <- if (!is.null(term)) term_values(term, x$terms, frame)
    columns <- columns_and_names(frame$raw %||% frame)
  }
  added <- augmented_columns(x, routed, observed, level)
  columns[names(added)] <- added
  columns$.leaf <- routed$leaf
  tidy_table(columns, length(routed$leaf))
}

# A copy of a frame's columns, after any row names as `.rownames`.
columns_and_names <- function(frame) {
  columns <- own_copy(frame$columns)
  if (is.null(frame$row_names) || ".rownames" %in% names(columns)) {
    return(columns)
  }
  c(list(.rownames = own_copy(frame$row_names)), columns)
}

# `level` is a list of the intervals' level, and is empty for none.
augmented_columns <- function(fit, routed, observed, level) {
  UseMethod("augmented_columns")
}

#' @export
augmented_columns.cart_regressor <- function(fit, routed, observed, level) {
  columns <- list(.fitted = routed$value)
  if (length(level) > 0L) {
    limits <- routed_intervals(fit, routed, level[[1L]])
    columns$.lower <- unname(limits[, "lwr"])
    columns$.upper <- unname(limits[, "upr"])
  }
  if (!is.null(observed)) {
    observed <- code_response(fit, observed, fit$response$name)$response
    columns$.resid <- observed - routed$value
  }
  columns
}

#' @export
augmented_columns.cart_classifier <- function(fit, routed, observed, level) {
  if (length(level) > 0L) {
    abort_no_interval()
  }
  c(
    list(.fitted = row_classes(fit, routed)),
    share_columns(row_level_shares(fit, routed), ".prob_")
  )
}

augment_lazy <- function(fit, data, argument, level) {
  table <- new_lazy_table(fit, data, argument)
  columns <- augmented_sql(fit, table, level)
  columns$.leaf <- sql_prediction(fit, table$db, "leaf")
  # A subquery, since dbplyr cannot see which columns the SQL reads.
  do.call(
    dplyr::mutate,
    c(list(dplyr::collapse(data)), lapply(columns, dbplyr::sql))
  )
}

augmented_sql <- function(fit, table, level) UseMethod("augmented_sql")

#' @export
augmented_sql.cart_regressor <- function(fit, table, level) {
  db <- table$db
  columns <- list(.fitted = sql_prediction(fit, db))
  if (!is.null(fit$exposure)) {
    # It is refused unless it is there, and is numbers.
    lazy_exposure(fit, table)
  }
  if (length(level) > 0L) {
    columns$.lower <- sql_prediction(fit, db, "lwr", level[[1L]])
    columns$.upper <- sql_prediction(fit, db, "upr", level[[1L]])
  }
  term <- response_term(fit, table$frame)
  if (!is.null(term)) {
    observed <- lazy_term(table, term, fit$terms)
    columns$.resid <- paste0(observed, " - (", columns$.fitted, ")")
  }
  columns
}

#' @export
augmented_sql.cart_classifier <- function(fit, table, level) {
  if (length(level) > 0L) {
    abort_no_interval()
  }
  labels <- fit$response$levels
  folded <- tolower(labels)
  twins <- labels[folded %in% folded[duplicated(folded)]]
  if (length(twins) > 0L) {
    abort(
      "lazy",
      "The classes ", enumerate(twins, "\""), " differ only in case, so a ",
      "database may confuse their columns. Name the columns yourself, with ",
      "`as_sql(fit, con, type = \"prob\")`."
    )
  }
  db <- table$db
  class <- sql_prediction(fit, db, "class")
  # SQLite finds no text equal to a number. A column that is cast to a number
  # compares correctly with both.
  if (db$loose && fit$response$kind == "logical") {
    class <- sprintf("((%s) = 'TRUE')", class)
  } else if (db$loose && !anyNA(sql_label_numbers(labels, db))) {
    class <- sprintf("CAST(%s AS NUMERIC)", class)
  }
  shares <- as.list(sql_prediction(fit, db, "prob"))
  c(list(.fitted = class), stats::setNames(shares, paste0(".prob_", labels)))
}

# A tibble, which acts as a data frame unless that package is loaded.
tidy_table <- function(columns, rows) {
  structure(
    columns,
    row.names = .set_row_names(rows),
    class = c("tbl_df", "tbl", "data.frame")
  )
}
