# Plain terms, which JSON and SQL can hold. They call only `plain_functions`,
# none of which takes a function, reads a variable by name or has a side effect.

plain_functions <- c(
  c("(", "I", "+", "-", "*", "/", "^", "%%", "%/%"),
  c("<", "<=", ">", ">=", "==", "!=", "!", "&", "|", "%in%", "is.na", "ifelse"),
  c("abs", "sign", "sqrt", "exp", "expm1", "log", "log2", "log10", "log1p"),
  c("floor", "ceiling", "trunc", "round", "signif", "pmin", "pmax"),
  c("sin", "cos", "tan", "asin", "acos", "atan", "atan2"),
  c("sinh", "cosh", "tanh", "asinh", "acosh", "atanh"),
  c("as.numeric", "as.double", "as.integer", "as.character", "difftime"),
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

# Calls `refuse()` with the reason unless a term holds only the columns `needs`,
# plain constants and plain functions.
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
