#' Fitted values, residuals and refitting
#'
#' These work as for [lm()]. `fitted()` and `residuals()` keep the length of the
#' training data, with `NA` where the response was missing. `nobs()` counts the
#' rows that have a response and a weight above zero.
#'
#' @param object A fit from [cart_regressor()].
#' @param formula. A formula of changes, such as `. ~ . - x`.
#' @param ... For `update()`, arguments of [cart_regressor()] to change, or to
#'   reset with `NULL`. Otherwise must be empty.
#' @param evaluate A flag. If `FALSE`, return the new call instead of a fit.
#' @return `fitted()` and `residuals()` return a numeric vector, `nobs()` an
#'   integer, and `update()` a fit. `update()` needs the training data where the
#'   first call found it.
#' @examples
#' fit <- cart_regressor(Ozone ~ ., airquality, max_depth = 3)
#' nobs(fit)
#' head(cbind(fitted(fit), residuals(fit)))
#' update(fit, . ~ . - Temp, max_depth = 1)
#' @name fitted.cart_regressor
#' @aliases nobs.cart_regressor update.cart_regressor
#' @export
fitted.cart_tree <- function(object, ...) {
  check_dots(...)
  training_rows(object)$fitted
}

#' @rdname fitted.cart_regressor
#' @export
residuals.cart_regressor <- function(object, ...) {
  check_dots(...)
  rows <- training_rows(object)
  rows$response - rows$fitted
}

#' @rdname fitted.cart_regressor
#' @export
nobs.cart_tree <- function(object, ...) {
  check_nobs_dots(...)
  as_current(object)$tree$n[1L]
}

#' @rdname fitted.cart_regressor
#' @export
update.cart_tree <- function(
  object,
  formula., # nolint: object_name_linter.
  ...,
  evaluate = TRUE
) {
  object <- as_current(object)
  call <- object$call %||%
    abort(
      "no_training",
      "This fit was read from a file that does not say how it was ",
      "made. Call `cart_regressor()` again."
    )
  if (!missing(formula.)) {
    if (is.null(call[["formula"]])) {
      abort(
        "argument",
        "This fit was made from `x` and `y`, so it has no formula to change."
      )
    }
    call$formula <- updated_formula(formula(object), formula.)
  }
  changes <- match.call(expand.dots = FALSE)$...
  if (sum(nzchar(names(changes))) < length(changes)) {
    abort("argument", "Name each argument that `update()` is to change.")
  }
  if (!missing(formula.) && "." %in% all.vars(object$call$formula)) {
    # The dot is now spelled out, so it no longer leaves these out by itself.
    for (column in changes[intersect(names(changes), c("weights", "folds"))]) {
      if (isTRUE(term_label(as_term(column)) %in% object$terms$label)) {
        call$formula[[3L]] <- call("-", call$formula[[3L]], term_expr(column))
      }
    }
  }
  call <- as.list(call)
  call[names(changes)] <- changes
  call <- as.call(Filter(Negate(is.null), call))
  lost <- vapply(
    as.list(call),
    function(argument) "<data>" %in% all.vars(argument),
    NA
  )
  if (any(lost)) {
    abort(
      "no_training",
      "A fit does not keep data that was written into its call. Give ",
      "`update()` ", enumerate(names(call)[lost]), " again."
    )
  }
  if (evaluate) eval(call, parent.frame()) else call
}

#' Put an old formula's sides for the dots of a new one
#'
#' @param old,new Formulas; `new` may be one-sided.
#' @noRd
updated_formula <- function(old, new) {
  if (!inherits(new, "formula")) {
    abort("argument", "`formula.` must be a formula, not ", describe(new), ".")
  }
  fill <- function(expr, side) do.call(substitute, list(expr, list(. = side)))
  left <- if (length(new) == 3L) fill(new[[2L]], old[[2L]]) else old[[2L]]
  call("~", left, fill(new[[length(new)]], old[[3L]]))
}

#' Some of R's functions pass `use.fallback` to every method of `nobs()`
#'
#' @param ... The method's dots.
#' @noRd
check_nobs_dots <- function(...) {
  if (!identical(...names(), "use.fallback")) check_dots(...)
}
