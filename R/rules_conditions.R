# The one table of conditions behind print(), rules, plots, SQL and
# explanations, and what its renderers share.
#
# It is a list of vectors with an element for each condition:
#   node           the node that it leads to
#   variable       the index of its predictor
#   lower, upper   lower < x <= upper, on encoded values; NA for no bound
#   levels         a list of codes; `negated` if they are the ones that fail
#   omitted        optional: how many more codes an abridged set has
#   observed       FALSE if only missing values pass
#   missing        whether missing values pass

# The conditions that lead to some nodes. If `merged`, they are the whole path
# from the root, one for each predictor on it. Otherwise they are only the step
# from the parent, as `named_steps()` words it for people.
node_conditions <- function(fit, nodes, merged = TRUE) {
  conditions <- core(core_conditions(
    fit$tree,
    lengths(fit$predictors$levels),
    as.integer(nodes),
    merged
  ))
  if (merged) {
    return(conditions)
  }
  named_steps(conditions, fit, fit$tree$parent[conditions$node])
}

# Render each condition by a function that takes those of one predictor.
by_predictor <- function(conditions, predictors, render) {
  text <- character(length(conditions$node))
  for (at in split(seq_along(text), conditions$variable)) {
    predictor <- lapply(predictors, `[[`, conditions$variable[at[1L]])
    text[at] <- render(lapply(conditions, `[`, at), predictor)
  }
  text
}

# Join the conditions of each node.
join_conditions <- function(text, conditions, nodes, with, none) {
  joined <- rep(none, length(nodes))
  owner <- match(conditions$node, nodes)
  place <- sequence(rle(owner)$lengths)
  for (at in split(seq_along(text), place)) {
    joined[owner[at]] <- if (place[at[1L]] == 1L) {
      text[at]
    } else {
      paste0(joined[owner[at]], with, text[at])
    }
  }
  joined
}

# The labels that each condition on a labelled predictor lets pass. Returns a
# list of `labels` (a list) and `negated` (whether they fail instead).
condition_labels <- function(conditions, predictor) {
  levels <- predictor$levels
  if (predictor$kind != "ordered") {
    labels <- lapply(conditions$levels, function(codes) levels[codes])
    return(list(labels = labels, negated = conditions$negated))
  }
  ranks <- seq_along(levels)
  labels <- Map(
    function(lower, upper) {
      levels[(is.na(lower) | ranks > lower) & (is.na(upper) | ranks <= upper)]
    },
    conditions$lower,
    conditions$upper
  )
  list(labels = labels, negated = logical(length(labels)))
}

# As `condition_labels()`, but true of labels that the fit never saw as well.
passing_labels <- function(conditions, predictor) {
  sets <- condition_labels(conditions, predictor)
  sets$labels[!conditions$observed] <- list(character())
  sets$negated[!conditions$observed] <- FALSE
  if (predictor$kind == "ordered") {
    # An undeclared label goes where missing values go, so list the rest.
    flip <- sets$negated <- conditions$missing
    sets$labels[flip] <- lapply(
      sets$labels[flip],
      setdiff,
      x = predictor$levels
    )
  }
  sets
}

# Choose each range's text, by which of its ends are bounded.
by_bounds <- function(conditions, above, below, between) {
  between[is.na(conditions$lower)] <- below[is.na(conditions$lower)]
  between[is.na(conditions$upper)] <- above[is.na(conditions$upper)]
  between
}

# Choose each condition's text, by whether missing values pass it (`with`), fail
# it (`without`), or are all that it tests.
by_missing <- function(
  conditions,
  without,
  with,
  present,
  absent,
  open = is.na(conditions$lower) &
    is.na(conditions$upper) &
    lengths(conditions$levels) == 0L
) {
  text <- ifelse(conditions$missing, with, without)
  text[open] <- present
  text[!conditions$observed] <- absent
  text
}

# `x < 30` is stored as `x <=` the largest double below 30. This gives 30 for
# such a cut, and `NA` for any other.
strict_limit <- function(cuts) {
  limit <- suppressWarnings(as.double(sprintf("%.13g", cuts)))
  limit[which(abs(log10(abs(limit))) > 15)] <- NA
  limit[which(cuts == -2^-1074)] <- 0
  between <- cuts + (limit - cuts) / 2
  ifelse(limit > cuts & (between == cuts | between == limit), limit, NA_real_)
}

# Each cut as people would write it: its `value`, and the signs for the values
# `below` and `above` it.
written_cuts <- function(cuts) {
  limit <- strict_limit(cuts)
  list(
    value = ifelse(is.na(limit), cuts, limit),
    below = ifelse(is.na(limit), "<=", "<"),
    above = ifelse(is.na(limit), ">", ">=")
  )
}
