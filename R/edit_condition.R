# Reads the `split` of set_split(). A condition is a list of:
#   variable       the index of its predictor, which alone asks for its best cut
#   threshold      an encoded value. Rows at or below it are on its first side
#   codes          or else the levels on its first side
#   first          flag: is that the side where the user's expression holds?
#   missing_first  flag: do missing values go there? NULL if that is left open

comparisons <- c("<=" = ">=", "<" = ">", ">=" = "<=", ">" = "<")

condition_calls <- c(names(comparisons), "==", "!=", "%in%", "is.na")

missing_test <- list(threshold = Inf, first = FALSE)

read_split <- function(expr, fit, env) {
  is_literal <- function(x) {
    !is.na(predictor_index(x, fit)) ||
      call_name(x) %in% c(condition_calls, "(", "!", "|", "&")
  }
  if (!is_literal(expr)) {
    expr <- split_in_value(expr, fit, env)
  }
  if (rlang::is_formula(expr, scoped = TRUE, lhs = FALSE)) {
    env <- environment(expr)
    expr <- expr[[2L]]
  }
  variable <- predictor_index(expr, fit)
  if (is.na(variable)) read_test(expr, fit, env) else list(variable = variable)
}

# The split that a string, a formula or a variable holds.
split_in_value <- function(expr, fit, env) {
  value <- tryCatch(eval(expr, env), error = function(e) NULL)
  if (is.language(value) || !is.na(predictor_index(value, fit))) {
    value
  } else if (is.character(value) && length(value) == 1L) {
    tryCatch(str2lang(value), error = function(e) value)
  } else {
    expr
  }
}

# The predictor that an expression or string names, or NA.
predictor_index <- function(expr, fit) {
  if (!is.language(expr) && !(is.character(expr) && length(expr) == 1L)) {
    return(NA_integer_)
  }
  name <- if (is.call(expr)) deparse1(expr) else as.character(expr)
  match(as_utf8(name), as_utf8(fit$predictors$name))
}

abort_split <- function(...) abort("split", ...)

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
    return(join_missing(parts, name == "|", expr))
  }
  replace(parts[[1L]], "first", parts[[1L]]$first == (name == "("))
}

# A condition with `| is.na(x)`, if `either`, or else with `& !is.na(x)`.
join_missing <- function(parts, either, expr) {
  is_missing_test <- function(part) {
    identical(part$threshold, Inf) && part$first != either
  }
  at <- Position(is_missing_test, parts)
  if (is.na(at) || parts[[1L]]$variable != parts[[2L]]$variable) {
    abort_split(
      "A split asks one question, but ",
      enumerate(deparse1(expr)),
      " asks ",
      "two. Set one, and then the other at the child. Only `| is.na(x)` or ",
      "`& !is.na(x)` may be added, to place the missing values."
    )
  }
  condition <- parts[[3L - at]]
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
    return(c(condition, missing_test))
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
  cut <- read_cut(value, predictor)
  if (operator %in% c("<", ">=")) {
    cut <- if (predictor$kind == "ordered") cut - 1 else just_below(cut)
  }
  c(condition, threshold = cut + 0, first = startsWith(operator, "<"))
}

# Every cut is stored as `<=`, and `x < limit` is `x <= just_below(limit)`. That
# is the next double down, or for 0 the nearest one that is not subnormal.
just_below <- function(limit) {
  limit - pmax(abs(limit) * (2^-53 + 2^-105), .Machine$double.xmin)
}

# A set of an ordered factor's levels as a cut, given the `ranks` in the node.
cut_of_ranks <- function(condition, ranks, name) {
  codes <- condition$codes
  others <- setdiff(ranks, c(codes, NA))
  low <- all(others > max(codes, 0L))
  if (!low && any(others > min(codes))) {
    abort_split(
      name,
      " is ordered, so a split parts its lower levels from its higher ",
      "ones. Use `<=` with a level."
    )
  }
  condition$codes <- NULL
  condition$threshold <- if (low) max(codes, 0) else min(codes) - 1
  if (!is.null(condition$missing_first)) {
    condition$missing_first <- condition$missing_first == low
  }
  condition
}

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
    return(missing_test)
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
