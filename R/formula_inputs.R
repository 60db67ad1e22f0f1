# The columns that computed terms read. A term such as `x > 3` or
# `as.numeric(f)` would run on a column of another type, or on other levels, and
# mean something else.
#
# A fit's `terms$inputs` are a list of vectors with an element for each column:
#   name, kind, unit   as for a predictor (see data_encode.R)
#   levels             a factor's levels, in its own order, if some term
#                      depends on their codes; otherwise empty

no_inputs <- list(
  name = character(),
  kind = character(),
  levels = list(),
  unit = character()
)

# These keep a column's labels whatever its type.
labelling_functions <- c("factor", "as.factor", "ordered", "as.character")

learn_inputs <- function(exprs, needs, frame) {
  computed <- which(!vapply(exprs, is.character, NA))
  labelling <- vapply(exprs[computed], only_labels, NA)
  read <- function(terms) frame$columns[unique(unlist(needs[terms]))]
  has_units <- function(x) inherits(x, c("difftime", "units"))
  columns <- c(read(computed[!labelling]), Filter(has_units, read(computed)))
  columns <- Filter(
    function(x) typeof(x) %in% names(constant_types) && !is_beyond_doubles(x),
    columns[!duplicated(names(columns))]
  )
  names <- as.character(names(columns))
  columns <- unname(columns)
  list(
    name = names,
    kind = vapply(columns, column_kind, "", name = ""),
    levels = lapply(columns, factor_levels),
    unit = vapply(columns, column_unit, "")
  )
}

factor_levels <- function(x) as_utf8(setdiff(as.character(levels(x)), NA))

only_labels <- function(term) {
  labelling <- call_name(term) %in% labelling_functions
  labelling && length(term) == 2L && is.name(term[[2L]])
}

# The columns of term `i`, with the levels and units of the training rows.
# Numbers become doubles, so that no term overflows or rounds by their storage.
# `explicit_term()` does the same in rule code.
term_columns <- function(terms, i, frame) {
  columns <- frame$columns[terms$needs[[i]]]
  for (k in which(terms$inputs$name %in% names(columns))) {
    input <- lapply(terms$inputs, `[[`, k)
    name <- input$name
    columns[[name]] <- match_input(columns[[name]], input, frame$argument)
  }
  columns
}

match_input <- function(x, input, argument) {
  kinds <- c(input$kind, column_kind(x, input$name))
  if (all(kinds %in% c("category", "ordered"))) {
    return(with_levels(x, input, argument))
  }
  if (kinds[1L] != kinds[2L]) {
    if (!all(is.na(x))) {
      abort_kind(x, input$name, kinds[1L], kinds[2L], argument)
    }
    return(x)
  }
  switch(
    input$kind,
    number = as_doubles(in_units(x, input$name, input$unit), input$name),
    duration = in_units(x, input$name, input$unit),
    time = .POSIXct(column_numbers(x, input$name), input$unit),
    x
  )
}

as_doubles <- function(x, name) {
  if (inherits(x, "integer64") && !is_beyond_doubles(x)) {
    return(column_numbers(x, name))
  }
  if (is.integer(x) && all(oldClass(x) == "AsIs")) {
    storage.mode(x) <- "double"
  }
  x
}

# In an ordered factor, a label that is not a training level is missing.
with_levels <- function(x, input, argument) {
  levels <- input$levels
  ordered <- input$kind == "ordered"
  if (length(levels) == 0L) {
    return(if (is.factor(x)) as.character(x) else x)
  }
  if (identical(levels(x), levels) && is.ordered(x) == ordered) {
    return(x)
  }
  labels <- as_utf8(as.character(x))
  check_spelling(setdiff(labels, levels), levels, input$name, argument)
  factor(labels, union(levels, if (!ordered) labels), ordered = ordered)
}
