#' Loss functions for means, quantiles, counts and rates
#'
#' What each `criterion` of [cart_regressor()] minimises, and how counts and
#' amounts are modelled as rates. [cart_classifier()] describes its own two.
#'
#' @section The criteria:
#' For a response y and a prediction m:
#'
#' | `criterion` | A row's loss | A leaf predicts | Allowed y |
#' |---|---|---|---|
#' | `"squared_error"` | (y - m)^2 | the mean | any |
#' | `"absolute_error"` | abs(y - m) | the median | any |
#' | `"quantile"` | max(q (y - m), (q - 1) (y - m)) | the q quantile | any |
#' | `"poisson"` | 2 (y log(y / m) - y + m) | the mean | 0 or more |
#' | `"tweedie"` | see below | the mean | 0 or more |
#' | `"gamma"` | 2 (y / m - 1 - log(y / m)) | the mean | above 0 |
#'
#' q is `quantile`. Its loss is the pinball loss, which at 0.5 is half the
#' absolute error. Where a gap between responses has exactly the share q of the
#' weight below it, the quantile is the middle of the gap.
#'
#' The last three are the deviances of [glm()], for a variance that is
#' proportional to the mean to the power 1, p and 2. Poisson suits counts, gamma
#' positive amounts, and Tweedie amounts that are often 0, such as a policy's
#' claims. With p for `power`, the Tweedie deviance is
#' 2 (y^(2-p) / ((1-p) (2-p)) - y m^(1-p) / (1-p) + m^(2-p) / (2-p)).
#'
#' [deviance.cart_regressor()] gives the total loss on any rows.
#'
#' @section Leaves with no events:
#' A Poisson or Tweedie leaf of zeros alone would predict 0, and one later event
#' there would have an infinite deviance. So it predicts a hundredth of its
#' parent's rate, and every prediction is above 0.
#'
#' If one fold holds all the positive responses, the other folds have none to
#' grow a tree on. That fold is then scored at the mean of all the rows, alike
#' for every size of tree, and there is a warning.
#'
#' @section Exposure:
#' `exposure = years` says that a Poisson or Tweedie response accumulates over
#' that much time or volume. The tree is grown on the rate `y / years` with the
#' weight `years`, times any `weights`. So a leaf's rate is its summed response
#' over its exposure, and `min_weight_leaf` and `shrink` are in units of
#' exposure.
#'
#' This equals [glm()] of the rate with the exposure as weights. For Poisson it
#' also equals `glm()` with `offset(log(years))`, so the formula may say that
#' instead. For Tweedie an offset is another model, and is an error.
#'
#' Rules, nodes, `coef()` and `as.party()` show rates. [predict()], `fitted()`,
#' `residuals()`, the metrics and [as_sql()] use the rate times the exposure,
#' which they read from new data by the same column or expression. An exposure
#' given as a vector is read from a column called `exposure`. `type = "rate"`
#' needs none. The width of a prediction interval grows with the square root of
#' the exposure.
#'
#' `.` in a formula leaves out the exposure's columns. An offset that is not a
#' `log()` is taken as the log of the exposure.
#'
#' | Exposure | In a fit | In `predict()` |
#' |---|---|---|
#' | 0, with a response of 0 | The row is dropped | 0 |
#' | 0, with a positive response | An error | 0 |
#' | Missing | An error, unless the response is missing too | `NA` |
#' | Negative or infinite | An error | An error |
#' @examplesIf requireNamespace("MASS", quietly = TRUE)
#' claims <- MASS::Insurance
#' fit <- cart_regressor(
#'   Claims ~ District + Group + Age,
#'   claims,
#'   criterion = "poisson",
#'   exposure = Holders,
#'   min_weight_leaf = 3000
#' )
#' fit
#' predict(fit, claims[1:3, ])
#' predict(fit, claims[1:3, ], type = "rate")
#'
#' cart_regressor(dist ~ speed, cars, max_depth = 2, criterion = "quantile",
#'   quantile = 0.9)
#' @concept Poisson regression
#' @concept quantile regression
#' @concept gamma and Tweedie deviance
#' @concept exposure and offset
#' @name cartreg-losses
NULL
