# Reads the `split` of set_split(). A condition is a list of:
#   variable       the index of its predictor, which alone asks for its best cut
#   threshold      an encoded value. Rows at or below it are on its first side,
#   strict         unless this flag leaves out those at it
#   codes          or else the levels on its first side
#   first          flag: is that the side where the user's expression holds?
#   missing_first  flag: do missing values go there? NULL if that is left open

comparisons <- c("<=" = ">=", "<" = ">", ">=" = "<=", ">" = "<")

condition_calls <- c(names(comparisons), "==", "!=", "%in%", "is.na")

gap_test <- list(threshold = Inf, first = FALSE)

#' @param expr What the user wrote for `split`.
#' @param fit A fit.
#' @param env The environment that it was written in.
#' @noRd
read_split <- function(expr, fit, env) {
  spoken <- function(x) {
    !is.na(predictor_index(x, fit)) ||
      call_name(x) %in% c(condition_calls, "(", "!", "|", "&")
  }
  if (!spoken(expr)) {
    expr <- held_split(expr, fit, env)
  }
  variable <- predictor_index(expr, fit)
  if (is.na(variable)) read_test(expr, fit, env) else mget("variable")
}

#' The split that a string, a formula or a variable holds
#'
#' @inheritParams read_split
#' @noRd
held_split <- function(expr, fit, env) {
  value <- tryCatch(eval(expr, env), error = function(e) NULL)
  if (inherits(value, "formula") && length(value) == 2L) {
    value[[2L]]
  } else if (is.language(value) || !is.na(predictor_index(value, fit))) {
    value
  } else if (is.character(value) && length(value) == 1L) {
    tryCatch(str2lang(value), error = function(e) value)
  } else {
    expr
  }
}

#' The predictor that an expression or string names, or `NA`
#'
#' @inheritParams read_split
#' @noRd
predictor_index <- function(expr, fit) {
  if (!is.language(expr) && !(is.character(expr) && length(expr) == 1L)) {
    return(NA_integer_)
  }
  name <- if (is.call(expr)) deparse1(expr) else as.character(expr)
  match(as_utf8(name), as_utf8(fit$predictors$name))
}

abort_split <- function(...) abort("split", ...)

#' @inheritParams read_split
#' @noRd
abort_unreadable <- function(expr, fit) {
  abort_split(
    "`split` cannot be read: ",
    enumerate(deparse1(expr)),
    ". Give one ",
    "predictor, alone or as in `x <= 30`, `x %in% c(\"a\", \"b\")` or ",
    "`is.na(x)`. The predictors are ",
    enumerate(fit$predictors$name, most = 10L),
    ". To split on another column, fit with it in the formula."
  )
}

read_test <- function(expr, fit, env) {
  name <- call_name(expr)
  arity <- if (name %in% c("(", "!", "is.na")) 1L else 2L
  variable <- predictor_index(expr, fit)
  if (isTRUE(fit$predictors$kind[variable] == "logical")) {
    return(read_comparison(call("==", expr, TRUE), fit, env))
  }
  if (length(expr) != arity + 1L) {
    abort_unreadable(expr, fit)
  }
  if (name %in% condition_calls) {
    return(read_comparison(expr, fit, env))
  }
  if (!name %in% c("(", "!", "|", "&")) {
    abort_unreadable(expr, fit)
  }
  parts <- lapply(as.list(expr)[-1L], read_test, fit, env)
  if (arity == 2L) {
    return(join_gap(parts, name == "|", expr))
  }
  replace(parts[[1L]], "first", parts[[1L]]$first == (name == "("))
}

#' A condition with `| is.na(x)` or `& !is.na(x)`
#'
#' @param parts List of two conditions.
#' @param either Flag: are they joined by `|`?
#' @param expr The whole expression.
#' @noRd
join_gap <- function(parts, either, expr) {
  is_gap <- function(part) {
    identical(part$threshold, Inf) && part$first != either
  }
  gap <- Position(is_gap, parts)
  if (is.na(gap) || parts[[1L]]$variable != parts[[2L]]$variable) {
    abort_split(
      "A split asks one question, but ",
      enumerate(deparse1(expr)),
      " asks ",
      "two. Set one, and then the other at the child. Only `| is.na(x)` or ",
      "`& !is.na(x)` may be added, to place the missing values."
    )
  }
  condition <- parts[[3L - gap]]
  condition$missing_first <- condition$first == either
  condition
}

read_comparison <- function(expr, fit, env) {
  operator <- call_name(expr)
  found <- vapply(
    as.list(expr)[-1L],
    function(side) {
      if (is.language(side)) predictor_index(side, fit) else NA_integer_
    },
    0L
  )
  side <- match(FALSE, is.na(found))
  if (is.na(side) || (operator == "%in%" && side == 2L)) {
    abort_unreadable(expr, fit)
  }
  condition <- list(variable = found[[side]])
  if (operator == "is.na") {
    return(c(condition, gap_test))
  }
  value <- withCallingHandlers(
    eval(expr[[4L - side]], env),
    error = function(e) {
      abort_split("`split` cannot be computed: ", conditionMessage(e))
    }
  )
  predictor <- lapply(fit$predictors, `[[`, condition$variable)
  if (!operator %in% names(comparisons)) {
    set <- read_set(value, predictor)
    set$first <- set$first == (operator != "!=")
    return(c(condition, set))
  }
  operator <- if (side == 2L) comparisons[[operator]] else operator
  c(
    condition,
    threshold = read_cut(value, predictor),
    strict = operator %in% c("<", ">="),
    first = startsWith(operator, "<")
  )
}

#' Levels as part of a condition, or a cut as an encoded value
#'
#' @param value What the predictor is compared with.
#' @param predictor List: one predictor.
#' @noRd
read_set <- function(value, predictor) {
  name <- enumerate(predictor$name)
  if (!predictor$kind %in% labelled_kinds) {
    abort_split(name, " has no levels. Split it by a cut, with `<=`.")
  }
  labels <- if (is.null(value) || is.atomic(value)) {
    as_utf8(as.character(value))
  } else {
    describe(value)
  }
  if (is.numeric(value)) {
    at <- match(respell_numbers(labels), respell_numbers(predictor$levels))
    labels <- ifelse(is.na(at), labels, predictor$levels[at])
  }
  unknown <- setdiff(labels, c(predictor$levels, NA))
  if (length(unknown) > 0L) {
    abort_split(
      name,
      " has no level ",
      enumerate(unknown, "\"", and = "or"),
      ". Its levels are ",
      enumerate(predictor$levels, "\"", 10L),
      "."
    )
  }
  if (identical(unique(labels), NA_character_)) {
    return(gap_test)
  }
  set <- list(codes = which(predictor$levels %in% labels), first = TRUE)
  set$missing_first <- if (anyNA(labels)) TRUE
  set
}

read_cut <- function(value, predictor) {
  name <- enumerate(predictor$name)
  kind <- predictor$kind
  if (kind %in% c("category", "logical")) {
    abort_split("The levels of ", name, " have no order. Use `%in%` or `==`.")
  }
  cut <- if (kind == "ordered") {
    read_set(value, predictor)$codes
  } else {
    tryCatch(cut_number(value, predictor), error = function(e) NULL)
  }
  if (length(value) != 1L || !isTRUE(cut < Inf)) {
    abort_split(
      name,
      " must be compared with one ",
      if (kind == "ordered") "level" else kind,
      ", not ",
      describe(value),
      "."
    )
  }
  as.double(cut)
}

cut_number <- function(value, predictor) {
  if (is.character(value)) {
    value <- switch(
      predictor$kind,
      date = as.Date(value),
      time = as.POSIXct(value, predictor$unit)
    )
  }
  if (column_kind(value, "") %in% c("number", predictor$kind)) {
    column_numbers(value, predictor$name, predictor$unit)
  }
}
