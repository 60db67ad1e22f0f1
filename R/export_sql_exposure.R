#' A row's exposure in SQL, which is `NULL` where it is negative
#'
#' @param fit A `cart_regressor`.
#' @param db List from `sql_dialect()`.
#' @return A string, or `NULL` if the fit has no exposure.
#' @noRd
sql_exposure <- function(fit, db) {
  exposure <- fit$exposure
  if (is.null(exposure)) {
    return(NULL)
  }
  # It is written as the only predictor of a fit would be.
  fit$terms[c("label", "expr", "needs")] <- list(
    exposure$name,
    list(exposure$expr),
    list(exposure$needs)
  )
  fit$predictors <- list(
    term = 1L,
    part = 0L,
    kind = if (is.na(exposure$unit)) "number" else "duration",
    unit = exposure$unit
  )
  value <- sql_double(sql_predictor(1L, fit, db), db)
  paste("CASE WHEN", value, ">= 0 THEN", value, "END")
}

#' A product in SQL
#'
#' @param sql Character vector.
#' @param by String, or `NULL` for 1.
#' @noRd
sql_times <- function(sql, by) {
  if (is.null(by)) sql else paste0("(", sql, " * ", by, ")")
}
