# Formula terms as data. A stored term can call only `plain_functions`, none of
# which takes a function, reads a variable by name or has a side effect.

plain_functions <- c(
  c("(", "I", "+", "-", "*", "/", "^", "%%", "%/%"),
  c("<", "<=", ">", ">=", "==", "!=", "!", "&", "|", "%in%", "is.na", "ifelse"),
  c("abs", "sign", "sqrt", "exp", "expm1", "log", "log2", "log10", "log1p"),
  c("floor", "ceiling", "trunc", "round", "signif", "pmin", "pmax"),
  c("sin", "cos", "tan", "asin", "acos", "atan", "atan2"),
  c("sinh", "cosh", "tanh", "asinh", "acosh", "atanh"),
  c("as.numeric", "as.double", "as.integer", "as.character"),
  c("factor", "as.factor", "ordered", "cut", "scale", "poly", "c", ":", "list")
)

deepest_term <- 40L

# The name of each type of constant in a file, which is also its field type.
constant_types <- c(
  double = "number",
  integer = "integer",
  character = "string",
  logical = "boolean"
)

plain_env <- function() list2env(list(poly = stats::poly), parent = baseenv())

#' Check that a term holds only columns, plain constants and plain functions
#'
#' @param expr An expression.
#' @param needs Character vector: the names in it that are columns.
#' @param env The environment in which the term finds its functions.
#' @param refuse Function that is given the reason, and stops.
#' @param depth Integer: how many calls enclose `expr`.
#' @noRd
check_plain_term <- function(expr, needs, env, refuse, depth = 0L) {
  if (depth > deepest_term) {
    refuse("it nests more than ", deepest_term, " calls")
  }
  if (is.name(expr)) {
    if (!as.character(expr) %in% needs) {
      refuse(enumerate(as.character(expr)), " is not a column or a constant")
    }
  } else if (is.call(expr)) {
    check_plain_function(deparse1(expr[[1L]], backtick = FALSE), env, refuse)
    lapply(as.list(expr)[-1L], check_plain_term, needs, env, refuse, depth + 1L)
  } else if (identical(class(expr), "list")) {
    lapply(expr, check_plain_term, needs, env, refuse, depth + 1L)
  } else if (!typeof(expr) %in% names(constant_types) || !is.vector(expr)) {
    refuse("it holds ", describe(expr))
  }
  invisible()
}

check_plain_function <- function(name, env, refuse) {
  if (!name %in% plain_functions) {
    refuse("it calls ", enumerate(paste0(name, "()")))
  }
  # The fit may hold a copy made by another version of R, so ask where it is
  # from.
  found <- get0(name, env, mode = "function")
  home <- if (name == "poly") "stats" else "base"
  standard <- is.primitive(found) &&
    identical(found, get0(name, baseenv())) ||
    is.function(found) && identical(environment(found), asNamespace(home))
  if (!standard) {
    refuse("it calls a `", name, "()` that is not R's own")
  }
}

#' A term as a list for JSON
#'
#' @param expr An expression that has passed `check_plain_term()`.
#' @noRd
pack_expression <- function(expr) {
  if (is.name(expr)) {
    return(list(column = json_value(as.character(expr), "string")))
  }
  if (is.atomic(expr)) {
    type <- constant_types[[typeof(expr)]]
    return(stats::setNames(list(json_array(expr, type)), type))
  }
  parts <- if (is.call(expr)) as.list(expr) else c(quote(list), expr)
  arguments <- Map(
    function(argument, name) {
      c(
        if (nzchar(name)) list(name = json_value(name, "string")),
        pack_expression(argument)
      )
    },
    parts[-1L],
    (names(parts) %||% character(length(parts)))[-1L]
  )
  list(
    call = json_value(as.character(parts[[1L]]), "string"),
    arguments = unname(arguments)
  )
}

#' A term from parsed JSON
#'
#' @param x The parsed value.
#' @param field String: where it is in the file.
#' @param depth Integer: how many calls enclose it.
#' @noRd
unpack_expression <- function(x, field, depth = 0L) {
  require_field(is_json_object(x) && depth <= deepest_term, field)
  keys <- setdiff(names(x), if (depth > 0L) "name")
  if (identical(keys, "column")) {
    return(as.name(read_values(list(x$column), "string", field)))
  }
  if (length(keys) == 1L && keys %in% constant_types) {
    return(read_array(x[[keys]], paste0(keys, "?"), field))
  }
  require_field(setequal(keys, c("call", "arguments")), field)
  require_field(is_json_array(x$arguments), field)
  head <- read_values(list(x$call), "string", field)
  check_stored_function(head)
  arguments <- lapply(x$arguments, unpack_expression, field, depth + 1L)
  names <- lapply(x$arguments, function(argument) argument[["name"]] %||% "")
  names(arguments) <- read_values(names, "string", field)
  as.call(c(as.name(head), arguments))
}

check_stored_function <- function(name) {
  if (!name %in% plain_functions) {
    stop(
      "a term calls ",
      enumerate(paste0(name, "()")),
      ", which is not allowed.",
      call. = FALSE
    )
  }
}

#' Check the text of a computed term, which `formula()` parses
#'
#' @param label String.
#' @noRd
check_stored_label <- function(label) {
  pending <- list(str2lang(label))
  while (length(pending) > 0L) {
    calls <- Filter(is.call, pending)
    for (call in calls) {
      check_stored_function(deparse1(call[[1L]], backtick = FALSE))
    }
    pending <- do.call(c, lapply(calls, function(call) as.list(call)[-1L]))
  }
}
