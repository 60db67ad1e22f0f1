# The terms of a guided tree in words. The core has rounded every number to the
# digits that are written here.

# What each term applies to: `[1,5]` for a slope, and else `if >3` or the like.
term_scopes <- function(terms, predictors) {
  scope <- function(term) {
    predictor <- lapply(predictors, `[[`, term$variable)
    ends <- c(term$from, term$to)
    bounded <- is.finite(ends)
    if (term$kind == "range" && predictor$kind == "ordered") {
      ends <- floor(ends)
    }
    text <- place_text(ends[bounded], predictor)
    labels <- toString(label_text(as.character(predictor$levels[term$levels])))
    tests <- paste0(c(">", "<=")[bounded], text, collapse = " & ")
    switch(
      term$kind,
      slope = paste0("[", text[1L], ",", text[2L], "]"),
      range = paste("if", if (any(bounded)) tests else "not missing"),
      levels = paste0("if {", labels, "}"),
      missing = "if missing"
    )
  }
  as.character(each_term(terms, scope))
}

place_text <- function(x, predictor) {
  if (predictor$kind != "ordered") {
    return(cut_text(x, predictor))
  }
  labels <- label_text(predictor$levels)[match(x, seq_along(predictor$levels))]
  ifelse(is.na(labels), paste("rank", format_exact(x)), labels)
}

# Amounts on the scale of a link, where those of a logarithm are multipliers.
amount_text <- function(x, link, signed = TRUE) {
  if (link == "log") {
    sprintf(if (signed) "x%.12g" else "%.12g", exp(x))
  } else {
    sprintf(if (signed) "%+.12g" else "%.12g", x + 0)
  }
}

# Each term whole. A slope's multiplier is for the greatest power of ten within
# its range, as in src/core/leaf/page.cpp, and so is a tiny slope.
term_text <- function(fit, terms, link) {
  predictors <- fit$predictors
  sloped <- terms$kind == "slope"
  per <- 10^floor(log10(terms$to - terms$from) + 1e-9)
  tiny <- abs(terms$slope) < 0.001 & per > 1
  per[!sloped | !(link == "log" | tiny)] <- 1
  kind <- predictors$kind[terms$variable]
  unit <- c(ordered = "level", date = "day", time = "sec")[kind]
  lasting <- kind == "duration"
  unit[lasting] <- sub("s$", "", predictors$unit[terms$variable][lasting])
  several <- paste0(format_exact(per), ifelse(is.na(unit), "", " "))
  several <- paste0(several, ifelse(is.na(unit), "", paste0(unit, "s")))
  each <- ifelse(per == 1, ifelse(is.na(unit), "unit", unit), several)
  sprintf(
    "%s%s%s %s",
    score_prefixes(fit, link)[terms$score],
    amount_text(terms$slope * per, link),
    ifelse(
      sloped,
      paste0(ifelse(link == "log" | tiny, " per ", "/"), each),
      ""
    ),
    term_scopes(terms, predictors)
  )
}

score_prefixes <- function(fit, link) {
  if (link == "softmax") paste0(label_text(fit$response$classes), " ") else ""
}

# The terms of one node, with an element for each predictor that has some: its
# `variable`, `name`, `typical` value or "", `gain` and a list of its `terms`.
node_terms <- function(fit, node, model = shown_model(fit)) {
  terms <- model$terms
  at <- which(terms$node == node)
  at <- at[order(
    terms$variable[at],
    terms$score[at],
    match(terms$kind[at], c("slope", "range", "levels", "missing")),
    terms$from[at],
    terms$to[at]
  )]
  terms <- lapply(terms, `[`, at)
  variable <- unique(terms$variable)
  typical <- function(j) {
    x <- terms$typical[terms$variable == j & terms$kind == "slope"]
    c(place_text(utils::head(x, 1L), lapply(fit$predictors, `[[`, j)), "")[1L]
  }
  list(
    variable = variable,
    name = one_line(fit$predictors$name[variable]),
    typical = vapply(variable, typical, ""),
    gain = vapply(split(terms$gain, terms$variable), sum, 0),
    terms = unname(split(term_text(fit, terms, model$link), terms$variable))
  )
}

# A list by predictor of phrases that must stay whole. The first has its name.
term_phrases <- function(own) {
  typical <- ifelse(nzchar(own$typical), paste0(" (", own$typical, ")"), "")
  phrases <- function(head, terms) {
    terms[1L] <- paste(head, terms[1L])
    with_ending(terms, ",")
  }
  unname(Map(phrases, sprintf("%s%s", own$name, typical), own$terms))
}

# Adds a mark to all but the last.
with_ending <- function(x, mark) paste0(x, c(rep(mark, length(x) - 1L), ""))

intercept_text <- function(fit, node, model) {
  amounts <- amount_text(model$intercepts[node, ], model$link)
  toString(paste0(score_prefixes(fit, model$link), amounts))
}

# A list by node: its intercept, and then the terms of each of its predictors.
page_node_text <- function(fit, nodes) {
  model <- shown_model(fit)
  lapply(nodes, function(node) {
    phrases <- term_phrases(node_terms(fit, node, model))
    own <- vapply(phrases, paste, "", collapse = " ")
    c(intercept_text(fit, node, model), own)
  })
}

# A list by node of all that its path adds to the shared terms.
page_path_text <- function(fit, nodes) {
  text <- page_node_text(fit, seq_along(fit$tree$n))
  text[[1L]] <- "shared terms"
  lapply(nodes, function(i) unlist(text[path_between(fit$tree, 1L, i)]))
}

# What a score is of.
score_name <- function(fit) {
  switch(
    page_link(fit),
    logit = paste(
      "The log-odds of",
      label_text(fit$response$classes[event_of(fit) %||% 1L])
    ),
    softmax = "Each class's score",
    one_line(value_name(fit))
  )
}

# The sentences that say how to read the terms.
page_legend <- function(fit) {
  model <- shown_model(fit)
  link <- model$link
  number <- function(x) amount_text(x, link, signed = FALSE)
  by_score <- function(text) toString(paste0(score_prefixes(fit, link), text))
  shifts <- prior_shifts(fit)
  c(
    paste0(
      score_name(fit), " = ", by_score(number(model$intercepts[1L, ])),
      if (link == "log") " times" else " plus", " what applies below, ",
      "kept within [", toString(number(c(model$lower, model$upper))), "]."
    ),
    if (any(shifts != 0)) {
      paste0("Priors then add ", by_score(format_number(shifts, 6L)), ".")
    },
    if (link == "softmax") "Probabilities are in proportion to exp(score).",
    if (any(model$terms$kind == "slope")) {
      paste(
        if (link == "log") "x2 per 10" else "+2/unit",
        "[a,b] is a slope:",
        if (link == "log") "x1" else "0",
        "at the (typical) value, flat beyond a and b."
      )
    },
    if (length(model$terms$node) > 0L) {
      "A missing value takes only a term \"if missing\", and a new level none."
    }
  )
}
