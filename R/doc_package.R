#' @details
#' A decision tree is a model made of if-then rules. Start with
#' [cart_regressor()] to predict a number, or [cart_classifier()] to predict a
#' class. `vignette("cartreg")` goes from data to predictions.
#' @concept decision tree
#' @keywords internal
#' @useDynLib cartreg, .registration = TRUE
#' @importFrom Rcpp sourceCpp
#' @importFrom stats coef fitted formula nobs predict residuals update
"_PACKAGE"
