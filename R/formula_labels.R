# A term such as `factor(k)` turns numbers into labels. R spells 100000 as
# "100000" or "1e+05", by its storage type and `options(scipen)`, and both
# spellings are one level.

# `scientific` is `FALSE` for all the digits, or `0L` for R's default.
respell_numbers <- function(labels, scientific = FALSE) {
  spell <- function(text, scientific) {
    format(
      as.numeric(text),
      scientific = scientific,
      digits = 15L,
      decimal.mark = "."
    )
  }
  respell <- function(text) {
    is_ours <- grepl("e", text, fixed = TRUE) || text == spell(text, FALSE)
    if (is_ours) spell(text, scientific) else text
  }
  at <- grep("00000|0[.]000|[0-9]e[-+][0-9]", labels)
  if (length(at) > 0L) {
    found <- gregexpr("[0-9]+([.][0-9]+)?(e[-+][0-9]+)?", labels[at])
    numbers <- regmatches(labels[at], found)
    regmatches(labels[at], found) <- lapply(numbers, vapply, respell, "")
  }
  labels
}

# Whether a term's labels may be spelled in more than one way.
spells_numbers <- function(term) is.call(term) && call_name(term) != "cut"

# A term's values, with their labels spelled as the fit's levels are.
as_known_labels <- function(x, term, levels) {
  if (is.null(levels) || !spells_numbers(term) || is.logical(x)) {
    return(x)
  }
  labels <- if (is.factor(x)) {
    levels(x)
  } else if (is.character(x)) {
    unique(c(x))
  }
  fresh <- setdiff(labels, levels)
  if (length(fresh) == 0L) {
    return(x)
  }
  known <- levels[match(respell_numbers(fresh), respell_numbers(levels))]
  at <- match(x, fresh[!is.na(known)])
  x <- if (is.factor(x)) as.character(x) else x
  replace(x, !is.na(at), known[!is.na(known)][at[!is.na(at)]])
}

# Some levels, and the other ways in which R may spell them.
all_spellings <- function(labels, levels) {
  others <- c(respell_numbers(labels), respell_numbers(labels, 0L))
  c(labels, setdiff(others[others != labels], levels))
}
