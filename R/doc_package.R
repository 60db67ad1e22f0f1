#' @keywords internal
#' @useDynLib cartreg, .registration = TRUE
#' @importFrom Rcpp sourceCpp
#' @importFrom stats coef fitted formula nobs predict residuals update
"_PACKAGE"
