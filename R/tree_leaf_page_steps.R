# A guided tree's prediction as a sum of changes on the scale of its link, for
# contributions, reasons and explanations.

# The terms, after each node's intercepts as terms of the kind "intercept". Such
# a term's `variable` is that of the split above it, and NA at the root.
page_addends <- function(fit, model) {
  tree <- fit$tree
  node <- c(row(model$intercepts))
  own <- list(
    node = node,
    variable = tree$variable[tree$parent[node]],
    kind = rep("intercept", length(node)),
    slope = c(model$intercepts),
    score = c(col(model$intercepts))
  )
  joined <- function(name) {
    terms <- model$terms[[name]]
    c(own[[name]] %||% terms[rep(NA_integer_, length(node))], terms)
  }
  lapply(stats::setNames(nm = names(model$terms)), joined)
}

# How much each score, in columns, counts in the number that explains each
# class, in rows. Under softmax that is the class's score less the mean score.
score_weights <- function(model) {
  count <- ncol(model$intercepts)
  if (count == 1L) matrix(1) else diag(count) - 1 / count
}

# The `addends`, each with the `rows` that it applies to and their `changes`,
# and by row the `rest`: what limits and priors add. `routed` has each row's
# `leaf`, which may be any node, and `value`.
page_changes <- function(fit, routed, columns) {
  model <- shown_model(fit)
  addends <- page_addends(fit, model)
  leaf <- routed$leaf
  class <- rep(1L, length(leaf))
  if (model$link == "softmax") {
    class <- decide_classes(fit, row_shares(fit, routed))
  }
  weights <- score_weights(model)[class, , drop = FALSE]
  sums <- 0 * weights
  ends <- branch_ends(fit$tree)
  rows <- lapply(seq_along(ends), \(i) which(leaf >= i & leaf <= ends[i]))
  addends$rows <- rows[addends$node]
  addends$changes <- each_term(addends, function(term) {
    at <- term$rows
    change <- term$slope
    if (term$kind != "intercept") {
      change <- change * term_value(term, columns[[term$variable]][at])
    }
    sums[at, term$score] <<- sums[at, term$score] + change
    change * weights[at, term$score]
  })
  held <- pmin(pmax(sums, model$lower), model$upper)
  shifts <- rep(prior_shifts(fit), each = length(leaf))
  list(addends = addends, rest = rowSums(weights * (held - sums + shifts)))
}

page_contributions <- function(fit, found) {
  names <- c(unique(credited_names(fit)), "(baseline)")
  last <- length(names)
  values <- matrix(0, length(found$rest), last, FALSE, list(NULL, names))
  values[, last] <- found$rest
  addends <- found$addends
  column <- credited_columns(fit)[addends$variable]
  column[is.na(column)] <- last
  for (k in seq_along(column)) {
    at <- addends$rows[[k]]
    values[at, column[k]] <- values[at, column[k]] + addends$changes[[k]]
  }
  values
}

# As `tree_explained()`. The steps lead into each node, through each of its
# predictors that changes the sum, and later through the link.
page_explained <- function(fit, routed, columns) {
  found <- page_changes(fit, routed, columns)
  model <- shown_model(fit)
  addends <- found$addends
  entry <- addends$kind == "intercept"
  text <- c(character(sum(entry)), term_text(fit, model$terms, model$link))
  step <- function(row, node, variable, change, condition) {
    value <- if (is.na(variable)) NA else columns[[variable]][row]
    fields <- list(row, node, variable, change, as.double(value), condition)
    names(fields) <- c(
      "row",
      "node",
      "variable",
      "change",
      "value",
      "condition"
    )
    lapply(fields, rep_len, length(row))
  }
  place <- list(ifelse(entry, 0L, addends$variable), addends$node)
  steps <- lapply(split(seq_along(entry), place, drop = TRUE), function(at) {
    k <- at[1L]
    change <- Reduce(`+`, addends$changes[at])
    shown <- entry[k] | change != 0
    name <- one_line(fit$predictors$name[addends$variable[k]])
    step(
      addends$rows[[k]][shown],
      addends$node[k],
      addends$variable[k],
      change[shown],
      if (entry[k]) NA else paste(name, toString(text[at]))
    )
  })
  leaf <- routed$leaf
  moved <- which(found$rest != 0)
  cause <- if (any(prior_shifts(fit) != 0)) "priors and limits" else "limits"
  steps$rest <- step(moved, leaf[moved], NA, found$rest[moved], cause)
  steps <- do.call(Map, c(list(c), unname(steps)))
  steps <- lapply(steps, `[`, order(steps$row))
  steps$prediction <- stats::ave(steps$change, steps$row, FUN = cumsum)
  result <- list(steps = steps, contributions = page_contributions(fit, found))
  if (model$link == "identity") {
    return(result)
  }
  value <- routed$value
  if (is.matrix(value)) {
    shares <- row_shares(fit, routed)
    class <- event_of(fit) %||% decide_classes(fit, shares)
    value <- shares[cbind(seq_along(leaf), rep_len(class, length(leaf)))]
  }
  words <- if (model$link == "log") "exp() of the sum" else "as a probability"
  linked <- step(seq_along(leaf), leaf, NA, NA_real_, words)
  c(result, list(later = list(c(linked, list(prediction = value)))))
}
