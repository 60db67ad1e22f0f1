# Formula terms as data. Only plain ones are stored: see formula_plain.R.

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

# Check the text of a computed term, which `formula()` parses.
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

# A term is stored with the constants that it learned. Where its label still
# calls the function that gave them, such as `mean()`, the term replaces it.
plain_label <- function(label, expr) {
  checked <- if (is.call(expr)) try(check_stored_label(label), silent = TRUE)
  if (inherits(checked, "try-error")) deparse1(expr) else label
}
