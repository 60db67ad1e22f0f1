#' The equations of a tree's leaves
#'
#' `coef(fit)` gives a table with the equation of each leaf: its intercept and,
#' for a fit with `leaf = "linear"` or `"additive"`, its other terms.
#'
#' With `leaf = "linear"`, each leaf predicts by a least-squares equation in the
#' numeric predictors. Factors, dates, times and durations act through the
#' splits alone. `leaf = "additive"` lets them into the equations too.
#'
#' * **Short.** Terms are added one at a time, best first, while each lowers the
#'   loss by more than twice the residual variance. There are at most five, and
#'   without shrinkage fewer than a third of the leaf's rows. A predictor that
#'   is all but determined by those already in, or that has infinite values in
#'   the leaf, is passed over. One that varies only past its 13th digit, as a
#'   sum of shares does, is a constant. Of more than 24 numeric predictors, each
#'   node tries those most correlated with the response in its own rows.
#' * **Splits** minimise the children's error about their own equations, with
#'   the same penalty for each term. While splits are compared, a child may use
#'   the predictor being split and five from its parent: the parent's best, or
#'   any whose slope clearly depends on one of those. A child needs at
#'   least four rows. Levels of a factor are ranked by their mean residual,
#'   which need not find the best set.
#' * **Shrinkage** adds prior observations of total weight `shrink` to each
#'   node, spread like its parent's rows and following its parent's equation.
#' * **Missing values** are replaced by the predictor's mean in the training
#'   rows, leaving out outliers: values that are infinite, or more than ten
#'   median absolute deviations from the median.
#' * **Limits.** A prediction stays within the range of its leaf's responses,
#'   widened by 15% at each end, and is never negative if no response was. If
#'   the greatest response is then 1, as for a logical, it is at most 1.
#'   Shrinkage moves the limits towards the parent's. If infinite terms cancel,
#'   the prediction is the leaf's mean.
#'
#' [print()] shows each equation with its limits, rounded.
#'
#' @section Additive leaves:
#' All of the above holds, and these terms may stand in an equation as well:
#'
#' | Term | Its value |
#' |---|---|
#' | `(type = flat)`, `(type in {flat, loft})` | A step: 1 for those levels |
#' | `rank(grade)` | An ordered factor's position among its levels, from 1 |
#' | `days(date)`, `secs(time)` | Days or seconds since 1970 began, in UTC |
#' | `mins(wait)` | A duration, in its training units |
#'
#' A step is 0 for any other level, for an unseen one and for a missing value.
#' Each node tries up to eight single levels of a factor, and up to three sets
#' that clearly part the levels with high residuals from those with low ones.
#'
#' @section Guided trees:
#' For a [guided tree][cartreg-guided], of numbers or classes, a leaf's row has
#' the terms of its whole path, so a shared term is the same in every row. The
#' columns are named as [print()] writes the terms: `area [800,1500]` is a slope
#' and `rooms if >3` a step. A slope multiplies its predictor, held within that
#' range, less its element of the attribute `fill`. All numbers are on the scale
#' of the attribute `link`: logarithms for rates and amounts, and the event's
#' log-odds for two classes. With more classes, a leaf has a row for each
#' `class`.
#'
#' @param object A fit from [cart_regressor()], or a guided one from
#'   [cart_classifier()].
#' @param ... Must be empty.
#' @return A data frame with a row for each leaf: its id `leaf`, `(Intercept)`,
#'   and a column of slopes for each term that some leaf uses, 0 where this
#'   one does not. A constant leaf's intercept is its prediction. The attribute
#'   `limits` is a data frame of each leaf's `lower` and `upper` limit, and
#'   `fill` a named vector of the values that replace missing ones. A predictor
#'   called `leaf` has the column `leaf.1`.
#' @examples
#' points <- data.frame(x = c(1, 2, 2, 3), y = c(1, 2, 3, 6))
#' coef(cart_regressor(y ~ x, points, leaf = "linear", max_depth = 0))
#'
#' coef(cart_regressor(mpg ~ wt + hp, mtcars, leaf = "linear"))
#' coef(cart_regressor(Sepal.Width ~ ., iris, leaf = "additive"))
#' @aliases coef.cart_classifier
#' @export
coef.cart_regressor <- function(object, ...) {
  check_dots(...)
  object <- as_current(object)
  leaf_coef(object, which(is_leaf(object$tree)))
}
