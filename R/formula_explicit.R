# Writes into a term the conversions that `term_columns()` makes, so that rule
# code does not depend on a column's storage type, levels, units or time zone.

# Their arguments are not values.
opaque_functions <- c("$", "@", "::", ":::", "function", "~", "quote")

# `vectors` says that the term's columns are known not to be matrices.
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

input_of <- function(expr, inputs) {
  at <- if (is.name(expr)) match(as.character(expr), inputs$name) else NA
  if (!is.na(at)) lapply(inputs, `[[`, at)
}

# The functions that give the same for any form of a column, by its kind.
label_readers <- c("==", "!=", "%in%", "as.character", "paste", "paste0")
indifferent_functions <- list(
  number = c(
    c("log", "log2", "log10", "sqrt", "as.numeric", "as.double", "poly"),
    c("scale", "factor", "as.factor", "ordered", "as.character")
  ),
  category = c(label_readers, "factor", "as.factor"),
  time = c("as.numeric", "as.double", "-", "difftime")
)

# One column in its training form, as an argument of the function `reader`.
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

# Gives every unseen level of `as.integer(f)` one code, in any batch.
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
