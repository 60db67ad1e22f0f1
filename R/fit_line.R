#' The least-squares line
#'
#' `fit_line(dist ~ speed, cars)` or `fit_line(x, y)` fits a straight line.
#' `summary()` scores it, and `plot()` draws it or its residuals.
#'
#' The slope is the sum of `(x - mean(x)) * (y - mean(y))` over the sum of
#' `(x - mean(x))^2`, and the line passes through the two means. Pairs with a
#' missing value are left out.
#'
#' @param x A numeric vector, or a formula with one predictor.
#' @param y A numeric vector as long as `x`. After a formula, it stands for
#'   `data`.
#' @param data For a formula, a data frame, or `NULL` to look for the variables
#'   where the formula was written.
#' @param object A line from `fit_line()`.
#' @param newdata A data frame with the formula's predictor, or with a column
#'   `x` if there was no formula. A numeric vector holds values along the line's
#'   axis: for `y ~ log(x)`, of `log(x)`. If `NULL`, the training values.
#' @param ... Must be empty.
#' @return An object of class `cartreg_line`, for [coef()], [predict()],
#'   [fitted()], [residuals()], [plot()] and the [metrics]. `summary()` returns
#'   an object that prints.
#' @examples
#' line <- fit_line(dist ~ speed, cars)
#' summary(line)
#' predict(line, data.frame(speed = 21))
#'
#' line <- fit_line(c(1, 2, 2, 3), c(1, 2, 3, 6))
#' line
#' coef(line)
#' rmse(line)
#' @export
fit_line <- function(x, y, data = NULL) {
  is_formula <- !missing(x) && inherits(x, "formula")
  if (is_formula && (missing(y) || is.null(data))) {
    return(formula_line(x, if (missing(y)) data else y))
  }
  if (any(missing(x), missing(y), !is.null(data)) || inherits(y, "formula")) {
    abort(
      "argument",
      "`fit_line()` takes two vectors, or a formula and its data. Write ",
      "`fit_line(x, y)` or `fit_line(y ~ x, data)`."
    )
  }
  new_line(x, y)
}

formula_line <- function(formula, data) {
  frame <- if (!is.null(data)) as_frame(data, "data")
  terms <- line_step(stats::terms(formula, data = frame$columns))
  parts <- attributes(terms)[c("response", "intercept", "order")]
  is_line <- identical(unlist(parts, use.names = FALSE), rep(1L, 3L))
  if (!is_line || length(attr(terms, "variables")) != 3L) {
    abort(
      "formula",
      "A line has a response, an intercept and one predictor, as in `y ~ x`. ",
      "Use `lm()` for other formulas."
    )
  }
  if (!is.null(frame)) {
    found <- function(name) {
      is.atomic(get0(name, environment(terms)) %||% list())
    }
    bare <- Filter(is.name, as.list(attr(terms, "variables"))[-1L])
    check_columns(frame, Filter(Negate(found), as.character(bare)))
  }
  values <- line_step(
    stats::model.frame(terms, frame$columns, na.action = stats::na.pass)
  )
  labels <- c(x = names(values)[2L], y = names(values)[1L])
  line <- new_line(values[[2L]], values[[1L]], labels)
  line[c("labels", "formula", "terms")] <- list(labels, formula, terms(values))
  line
}

# Evaluates `code` that reads a line's formula.
line_step <- function(code) {
  tryCatch(code, error = function(e) {
    abort(
      "formula",
      "The formula cannot be evaluated: ", conditionMessage(e),
      ". Check its variables against the data."
    )
  })
}

new_line <- function(x, y, labels = c(x = "x", y = "y")) {
  check_aligned_series(rlang::set_names(list(x, y), labels))
  unit <- unit_of(x)
  x <- as_numbers(x, labels[["x"]])
  y <- as_numbers(y, labels[["y"]])
  if (length(x) != length(y)) {
    abort(
      "length",
      "`x` has ", count_of(length(x), "value"), ", but `y` has ",
      format_count(length(y)), ". Give one of each for every point."
    )
  }
  y[is.na(x)] <- NA
  if (length(unique(x[!is.na(y)])) < 2L) {
    abort(
      "data",
      "A line needs at least two complete points with different values of ",
      enumerate(labels[["x"]]), "."
    )
  }
  line <- list(format = 1L, x = x, y = y, unit = unit)
  fit <- scaled_lm(line)
  # One step of refinement gives a textbook's slope to its last digit.
  x <- fit$x$values
  slope <- coef(fit$lm)[[2L]]
  slope <- slope + sum(x * (fit$y$values - slope * x)) / sum(x^2)
  slope <- slope * fit$y$scale / fit$x$scale
  line[c("mean_x", "mean_y", "slope", "intercept")] <-
    list(fit$x$mean, fit$y$mean, slope, fit$y$mean - slope * fit$x$mean)
  structure(line, class = "cartreg_line")
}

# `lm()` on the complete points, centred and scaled so that neither a far origin
# nor an extreme unit costs it any digits.
scaled_lm <- function(line) {
  points <- lapply(line[c("x", "y")], function(values) {
    values <- values[!is.na(line$y)]
    scale <- 2^floor(log2(max(abs(values), .Machine$double.xmin)))
    centre <- mean(values / scale)
    list(values = values / scale - centre, mean = centre * scale, scale = scale)
  })
  c(points, list(lm = stats::lm(y ~ x, lapply(points, `[[`, "values"))))
}

#' @rdname fit_line
#' @export
predict.cartreg_line <- function(object, newdata = NULL, ...) {
  check_dots(...)
  x <- object$x
  if (!is.null(newdata)) {
    frame <- as_frame(newdata, "newdata")
    if (is.null(object$terms) || !is.null(frame$vector)) {
      check_columns(frame, "x")
      x <- frame$columns[["x"]]
    } else {
      term <- attr(object$terms, "predvars")[[3L]]
      env <- environment(object$terms)
      check_columns(frame, needed_columns(list(term), env, frame, length(x)))
      x <- line_step(eval(term, frame$columns, env))
    }
    name <- line_labels(object)[["x"]]
    x <- as_numbers(x, name, object$unit, infinite = TRUE)
  }
  object$mean_y + object$slope * (x - object$mean_x)
}

#' @export
coef.cartreg_line <- function(object, ...) {
  check_dots(...)
  names <- c("(Intercept)", line_labels(object)[["x"]])
  stats::setNames(c(object$intercept, object$slope), names)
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
  labels <- one_line(line_labels(x))
  writeLines(c(
    line_heading(x),
    paste0(
      "Mean of ", labels[1L], " ", show(x$mean_x),
      ", mean of ", labels[2L], " ", show(x$mean_y)
    ),
    paste0("Slope ", show(x$slope), ", intercept ", show(shown_intercept(x)))
  ))
  invisible(x)
}

#' @rdname fit_line
#' @export
summary.cartreg_line <- function(object, ...) {
  check_dots(...)
  fit <- scaled_lm(object)
  # `lm()` warns of a line that passes through every point.
  report <- suppressWarnings(summary(fit$lm))
  errors <- report$coefficients[, "Std. Error"]
  # The line's height at the mean and its slope err independently.
  at_origin <- sqrt(sum((errors * c(1, fit$x$mean / fit$x$scale))^2))
  errors <- c(at_origin, errors[[2L]] / fit$x$scale) * fit$y$scale
  defined <- function(x) replace(x, is.nan(x), NA)
  structure(
    list(
      heading = line_heading(object),
      coefficients = cbind(
        estimate = coef(object),
        std_error = defined(errors)
      ),
      residuals = unname(stats::quantile(residuals(object), na.rm = TRUE)),
      rmse = rmse(object),
      mae = mae(object),
      rsq = defined(report$r.squared),
      adj_rsq = defined(report$adj.r.squared)
    ),
    class = "summary.cartreg_line"
  )
}

#' @export
print.summary.cartreg_line <- function(x, ...) {
  column <- function(heading, j) {
    c(heading, format_number(x$coefficients[, j], 4L))
  }
  writeLines(c(
    x$heading,
    "",
    exercise_lines(
      list(
        c("", "intercept", "slope"),
        column("estimate", 1L),
        column("standard error", 2L)
      ),
      left = 1L
    ),
    "",
    residuals_line(x$residuals),
    sprintf(
      "RMSE %s, MAE %s, R-squared %.3f, adjusted R-squared %.3f",
      format_number(x$rmse),
      format_number(x$mae),
      x$rsq,
      x$adj_rsq
    )
  ))
  invisible(x)
}

line_labels <- function(line) line$labels %||% c(x = "x", y = "y")

line_heading <- function(line) {
  paste0(
    "Least-squares line through ", count_of(nobs(line), "point"), ": ",
    line_text(line)
  )
}

line_text <- function(line) {
  labels <- one_line(line_labels(line))
  intercept <- shown_intercept(line)
  paste0(
    labels[2L], " = ", format_number(line$slope, 4L),
    if (labels[1L] != "x") " * ", labels[1L],
    if (intercept < 0) " - " else " + ",
    format_number(abs(intercept), 4L)
  )
}

# The intercept, or 0 if it is no more than the rounding of the mean.
shown_intercept <- function(line) {
  if (abs(line$intercept) < 1e-14 * abs(line$mean_y)) 0 else line$intercept
}
