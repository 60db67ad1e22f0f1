#' The least-squares line
#'
#' Fits `y = intercept + slope * x`. The slope is the sum of
#' `(x - mean(x)) * (y - mean(y))` over the sum of `(x - mean(x))^2`, and the
#' line passes through the two means. Pairs with a missing value are left out.
#'
#' @param x,y Numeric vectors of the same length.
#' @param object A line from `fit_line()`.
#' @param newdata A numeric vector, or a data frame with a column `x`. If
#'   `NULL`, the training values.
#' @param ... Must be empty.
#' @return An object of class `cartreg_line`, for [coef()], [predict()],
#'   [fitted()], [residuals()], [plot()] and the [metrics].
#' @examples
#' line <- fit_line(c(1, 2, 2, 3), c(1, 2, 3, 6))
#' line
#' coef(line)
#' predict(line, 4)
#' rmse(line)
#' @export
fit_line <- function(x, y) {
  unit <- unit_of(x)
  x <- as_numbers(x, "x")
  y <- as_numbers(y, "y")
  if (length(x) != length(y)) {
    abort(
      "length",
      "`x` has ", count_of(length(x), "value"), ", but `y` has ",
      format_count(length(y)), ". Give one of each for every point."
    )
  }
  y[is.na(x)] <- NA
  used <- !is.na(y)
  line <- if (any(used)) core(core_line(x[used], y[used]))
  if (is.null(line) || is.na(line[["slope"]])) {
    abort(
      "data",
      "A line needs at least two complete points with different values of `x`."
    )
  }
  structure(
    c(list(format = 1L, x = x, y = y, unit = unit), as.list(line)),
    class = "cartreg_line"
  )
}

#' @rdname fit_line
#' @export
predict.cartreg_line <- function(object, newdata = NULL, ...) {
  check_dots(...)
  x <- object$x
  if (!is.null(newdata)) {
    frame <- as_frame(newdata, "newdata")
    check_columns(frame, "x")
    x <- as_numbers(frame$columns[["x"]], "x", object$unit, infinite = TRUE)
  }
  object$mean_y + object$slope * (x - object$mean_x)
}

#' @export
coef.cartreg_line <- function(object, ...) {
  check_dots(...)
  c(`(Intercept)` = object$intercept, x = object$slope)
}

#' @export
fitted.cartreg_line <- function(object, ...) {
  check_dots(...)
  replace(predict(object), is.na(object$y), NA)
}

#' @export
residuals.cartreg_line <- function(object, ...) {
  check_dots(...)
  object$y - predict(object)
}

#' @export
nobs.cartreg_line <- function(object, ...) {
  check_nobs_dots(...)
  sum(!is.na(object$y))
}

#' @export
print.cartreg_line <- function(x, ...) {
  show <- function(value) format_number(value, 6L)
  writeLines(c(
    paste0(
      "Least-squares line through ", count_of(nobs(x), "point"), ": ",
      line_text(x)
    ),
    paste0("Mean of x ", show(x$mean_x), ", mean of y ", show(x$mean_y)),
    paste0("Slope ", show(x$slope), ", intercept ", show(x$intercept))
  ))
  invisible(x)
}

#' @param line A `cartreg_line`.
#' @noRd
line_text <- function(line) {
  paste0(
    "y = ", format_number(line$slope, 4L), "x ",
    if (line$intercept < 0) "- " else "+ ",
    format_number(abs(line$intercept), 4L)
  )
}
