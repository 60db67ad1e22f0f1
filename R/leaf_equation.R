# A tree with linear leaves has `tree$linear`, with an element for each node:
#   intercept                  a double vector
#   variables, slopes, fills   lists: each term's predictor, its slope, and the
#                              value that stands in when it is missing
#   gains                      a list: each term's share of the root's loss
#   lower, upper               the limits that the sum is held within
# If infinite terms cancel, the prediction is the node's `value`.

#' The equations of a tree's leaves
#'
#' With `leaf = "linear"`, each leaf predicts by a least-squares equation in the
#' numeric predictors. Factors, dates, times and durations act through the
#' splits alone.
#'
#' * **Short.** Terms are added one at a time, best first, while each lowers the
#'   loss by more than twice the residual variance. There are at most five, and
#'   without shrinkage fewer than a third of the leaf's rows. A predictor that
#'   is all but determined by those already in, or that has infinite values, is
#'   passed over. Of more than 24 numeric predictors, those most correlated with
#'   the response are tried.
#' * **Splits** minimise the children's error about their own equations, with
#'   the same charge for each term. A child needs at least four rows. Levels of
#'   a factor are ranked by their mean residual, which need not find the best
#'   set.
#' * **Shrinkage** adds imaginary rows of total weight `shrink` to each node,
#'   spread like its parent's rows and following its parent's equation.
#' * **Missing values** are replaced by the predictor's mean in the training
#'   rows.
#' * **Limits.** A prediction stays within the range of its leaf's responses,
#'   widened by 15% at each end, and is never negative if no response was.
#'   Shrinkage moves the limits towards the parent's. If infinite terms cancel,
#'   the prediction is the leaf's mean.
#'
#' [print()] shows each equation with its limits, rounded.
#'
#' @param object A fit from [cart_regressor()].
#' @param ... Must be empty.
#' @return A data frame with a row for each leaf: its id `leaf`, `(Intercept)`,
#'   and a column of slopes for each predictor that some leaf uses, 0 where this
#'   one does not. A constant leaf's intercept is its prediction. The attribute
#'   `limits` is a data frame of each leaf's `lower` and `upper` limit, and
#'   `fill` a named vector of the values that replace missing ones. A predictor
#'   called `leaf` has the column `leaf.1`.
#' @examples
#' points <- data.frame(x = c(1, 2, 2, 3), y = c(1, 2, 3, 6))
#' coef(cart_regressor(y ~ x, points, leaf = "linear", max_depth = 0))
#'
#' coef(cart_regressor(mpg ~ wt + hp, mtcars, leaf = "linear", max_depth = 1))
#' @export
coef.cart_regressor <- function(object, ...) {
  check_dots(...)
  tree <- check_fit(object)$tree
  leaves <- which(is_leaf(tree))
  linear <- lapply(tree$linear, `[`, leaves)
  variables <- unlist(linear$variables)
  used <- sort(unique(variables))
  names <- object$predictors$name[used]
  slopes <- matrix(0, length(leaves), length(used))
  slopes[cbind(
    rep(seq_along(linear$slopes), lengths(linear$slopes)),
    match(variables, used)
  )] <-
    as.double(unlist(linear$slopes))
  table <- list2DF(c(
    list(
      leaf = leaves,
      `(Intercept)` = linear$intercept %||% tree$value[leaves]
    ),
    stats::setNames(lapply(seq_along(used), function(k) slopes[, k]), names)
  ))
  names(table) <- make.unique(names(table))
  if (!is.null(tree$linear)) {
    attr(table, "limits") <- list2DF(c(
      list(leaf = leaves),
      linear[c("lower", "upper")]
    ))
    attr(table, "fill") <- stats::setNames(
      unlist(linear$fills)[match(used, variables)] + 0,
      names
    )
  }
  table
}

#' What some nodes predict, in words: a value or an equation
#'
#' @param fit A `cart_regressor`.
#' @param nodes Integer vector of node ids.
#' @param limits Flag: add an equation's limits, and what stands in for gaps?
#' @noRd
outcome_text <- function(fit, nodes, limits = TRUE) {
  tree <- fit$tree
  linear <- tree$linear
  if (is.null(linear)) {
    return(format_values(tree$value[nodes]))
  }
  digits <- telling_digits(c(linear$lower[1L], linear$upper[1L]), 4L)
  vapply(
    nodes,
    function(i) {
      variables <- linear$variables[[i]]
      slopes <- linear$slopes[[i]]
      if (length(variables) == 0L) {
        return(format_number(
          min(max(linear$intercept[i], linear$lower[i]), linear$upper[i]),
          digits
        ))
      }
      names <- one_line(fit$predictors$name[variables])
      # A slope needs more digits where its term is large beside the leaf's
      # range.
      size <- max(abs(slopes * linear$fills[[i]])) /
        (linear$upper[i] - linear$lower[i])
      precise <- min(15, max(digits, 3 + ceiling(log10(size))), na.rm = TRUE)
      text <- paste0(
        format_number(linear$intercept[i], precise),
        paste0(
          ifelse(slopes < 0, " - ", " + "), format_number(abs(slopes), precise),
          " * ", names, collapse = ""
        )
      )
      if (!limits) {
        return(text)
      }
      gaps <- fit$predictors$has_missing[variables]
      fills <- paste0(
        ", missing ", names, " as ", format_number(linear$fills[[i]], 4L)
      )
      paste0(
        text, ", within [", format_number(linear$lower[i], digits - 1L), ", ",
        format_number(linear$upper[i], digits - 1L), "]",
        paste(fills[gaps], collapse = "")
      )
    },
    ""
  )
}
