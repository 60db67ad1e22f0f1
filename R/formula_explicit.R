# Writes into a term what R would otherwise take from the rows at hand: their
# storage type, levels, units or time zone.

#' Fix the units of each difference of times, which R picks by the smallest
#'
#' @param expr A term, or a part of one.
#' @param compute Function giving an expression's value on the training rows.
#' @param converted Flag: is the value of `expr` converted to known units later?
#' @noRd
with_fixed_units <- function(expr, compute, converted = TRUE) {
  if (!is.call(expr) || call_name(expr) %in% opaque_functions) {
    return(expr)
  }
  passes_on <- converted && call_name(expr) %in% c("I", "(")
  inner <- passes_on || (is_cast(expr) && length(expr) > 2L)
  for (i in which(vapply(as.list(expr), is.call, NA))) {
    expr[[i]] <- with_fixed_units(expr[[i]], compute, inner)
  }
  lapse <- if (!converted) as_lapse(expr, compute)
  value <- if (!is.null(lapse)) compute(lapse)
  if (inherits(value, "difftime")) {
    lapse$units <- units(value)
    expr <- lapse
  }
  expr
}

#' A call as one to `difftime()` that leaves the units open, or else `NULL`
#'
#' @inheritParams with_fixed_units
#' @noRd
as_lapse <- function(expr, compute) {
  if (deparse1(expr[[1L]]) %in% c("difftime", "base::difftime")) {
    given <- match.call(difftime, expr)
    return(if (identical(given$units %||% "auto", "auto")) given)
  }
  is_time <- function(side) inherits(compute(side), "POSIXt")
  if (call_name(expr) == "-" && length(expr) == 3L) {
    if (is_time(expr[[2L]]) && is_time(expr[[3L]])) {
      call("difftime", expr[[2L]], expr[[3L]])
    }
  }
}

# Their arguments are not values.
opaque_functions <- c("$", "@", "::", ":::", "function", "~", "quote")

is_cast <- function(expr) call_name(expr) %in% c("as.numeric", "as.double")

#' A term that does to its columns what `match_inputs()` does, for rule code
#'
#' @param expr A term, or a part of one.
#' @param inputs List from `learn_inputs()`.
#' @param vectors Flag: are its columns known not to be matrices?
#' @noRd
explicit_term <- function(expr, inputs, vectors) {
  if (!is.call(expr) || call_name(expr) %in% opaque_functions) {
    return(expr)
  }
  vectors <- vectors && call_name(expr) %in% plain_functions
  written <- expr
  # An empty argument, as in `m[, 1]`, is left as it is.
  for (i in which(nzchar(as.character(expr)))[-1L]) {
    input <- input_of(expr[[i]], inputs)
    expr[i] <- list(
      if (is.null(input)) {
        explicit_term(expr[[i]], inputs, vectors)
      } else {
        explicit_input(input, call_name(expr), vectors)
      }
    )
  }
  capped_code(expr, written, inputs)
}

#' @param expr An expression.
#' @param inputs List from `learn_inputs()`.
#' @return The input that `expr` names, as a list, or `NULL`.
#' @noRd
input_of <- function(expr, inputs) {
  at <- if (is.name(expr)) match(as.character(expr), inputs$name) else NA
  if (!is.na(at)) lapply(inputs, `[[`, at)
}

# The functions that give the same for any form of a column, by its kind.
label_readers <- c("==", "!=", "%in%", "as.character", "paste", "paste0")
indifferent_functions <- list(
  number = c(
    c("log", "log2", "log10", "sqrt", "as.numeric", "as.double", "poly"),
    c("scale", "cut", "factor", "as.factor", "ordered", "as.character")
  ),
  category = c(label_readers, "factor", "as.factor"),
  time = c("as.numeric", "as.double", "-", "difftime")
)

#' One column, converted to the form that it had in training
#'
#' @param input List from `input_of()`.
#' @param reader String: the function that it is given to.
#' @param vectors Flag: is it known not to be a matrix?
#' @noRd
explicit_input <- function(input, reader, vectors) {
  x <- as.name(input$name)
  unit <- input$unit
  levels <- input$levels
  if (input$kind == "number" && !is.na(unit)) {
    return(bquote(units::set_units(.(x), .(unit), mode = "standard")))
  }
  if (reader %in% c("is.na", indifferent_functions[[input$kind]])) {
    return(x)
  }
  switch(
    input$kind,
    number = if (vectors) call("as.numeric", x) else x,
    category = if (length(levels) == 0L) {
      call("as.character", x)
    } else {
      bquote(factor(.(x), union(.(levels), as.character(.(x)))))
    },
    ordered = bquote(factor(.(x), .(levels), ordered = TRUE)),
    time = bquote(.POSIXct(as.numeric(.(x)), .(unit))),
    duration = bquote(
      as.difftime(as.numeric(.(x), units = .(unit)), units = .(unit))
    ),
    x
  )
}

#' Give every unseen level of `as.integer(f)` one code, in any batch
#'
#' @param expr A call.
#' @param written That call before its arguments were rewritten.
#' @param inputs List from `learn_inputs()`.
#' @noRd
capped_code <- function(expr, written, inputs) {
  casts <- c("as.integer", "as.numeric", "as.double")
  if (call_name(written) %in% casts && length(written) == 2L) {
    input <- input_of(written[[2L]], inputs)
    if (identical(input$kind, "category") && length(input$levels) > 0L) {
      return(call("pmin", expr, length(input$levels) + 1))
    }
  }
  expr
}
