# An equation as changes from its leaf's mean, for contributions and reasons.
# Each term is `slope * (x - centre)`, which leaves no intercept. Where the sum
# passes a limit, all the terms are scaled down alike to meet it.

# By node, the value that the terms are added to.
equation_origins <- function(fit) {
  tree <- fit$tree
  linear <- tree$linear
  sloped <- vapply(linear$slopes, function(slopes) any(slopes != 0), NA)
  origin <- ifelse(sloped, tree$value, linear$intercept)
  origin <- pmin(pmax(origin, linear$lower), linear$upper)
  ifelse(is_leaf(tree), origin, tree$value)
}

# A list for each leaf: its `origin`, its `terms`, and the `lower` and `upper`
# limits of their sum. A term gains a `centre`, and the `least` and `most`
# values, which stand in for infinite ones: they dwarf all finite terms, and can
# still be scaled.
centred_equations <- function(fit, leaves) {
  linear <- fit$tree$linear
  origins <- equation_origins(fit)
  paths <- node_conditions(fit, leaves)
  on_path <- split(seq_along(paths$node), factor(paths$node, leaves))
  centred <- function(leaf, at) {
    terms <- equation_terms(fit$tree, leaf)
    terms <- lapply(terms, `[`, terms$slope != 0)
    terms$centre <- term_centres(
      terms,
      origins[leaf] - linear$intercept[leaf],
      lapply(paths, `[`, at),
      fit$predictors
    )
    huge <- min(1e100 * (linear$upper[leaf] - linear$lower[leaf]), 1e300)
    terms$least <- terms$centre - huge / abs(terms$slope)
    terms$most <- terms$centre + huge / abs(terms$slope)
    list(
      leaf = leaf,
      origin = origins[leaf],
      terms = terms,
      lower = linear$lower[leaf] - origins[leaf],
      upper = linear$upper[leaf] - origins[leaf]
    )
  }
  Map(centred, leaves, on_path)
}

# Values of a leaf's terms at which they sum to `total`. Each slope starts at
# its predictor's mean in all the training rows, brought within the leaf's
# range, and each step at its share of the levels. The rest is made up, in
# proportion to their gains, by the steps, whose true shares a fit does not
# keep, and by the predictors on the path, whose splits have moved the mean. So
# a predictor that acts alike in all leaves gets the same credit in each.
term_centres <- function(terms, total, path, predictors) {
  at <- match(terms$variable, path$variable)
  start <- pmax(terms$fill, path$lower[at], na.rm = TRUE)
  start <- pmin(start, path$upper[at], na.rm = TRUE)
  start <- ifelse(is.finite(start), start, terms$fill)
  step <- lengths(terms$levels) > 0L
  share <- lengths(terms$levels) / lengths(predictors$levels)[terms$variable]
  start[step] <- share[step]
  loose <- step | !is.na(at)
  weight <- pmax(terms$gain, 1e-12) * (loose | !any(loose))
  rest <- total - sum(terms$slope * start)
  start + rest * (weight / sum(weight)) / terms$slope
}

# Adds to one of the `centred_equations()` its `rows`, each term's `changes` in
# those, and the `scale` by which each row's are multiplied.
equation_changes <- function(equation, rows, columns) {
  terms <- equation$terms
  unbounded <- 0
  changes <- vector("list", length(terms$slope))
  for (k in seq_along(changes)) {
    x <- columns[[terms$variable[k]]][rows]
    if (length(terms$levels[[k]]) > 0L) {
      x <- as.double(x %in% terms$levels[[k]])
    }
    if (anyNA(x)) {
      x[is.na(x)] <- terms$fill[k]
    }
    if (min(x) < terms$least[k] || max(x) > terms$most[k]) {
      unbounded <- unbounded + terms$slope[k] * x
      x <- pmin(pmax(x, terms$least[k]), terms$most[k])
    }
    changes[[k]] <- terms$slope[k] * (x - terms$centre[k])
  }
  sum <- Reduce(`+`, changes, double(length(rows)))
  scale <- pmin(pmax(sum, equation$lower), equation$upper) / sum
  scale[sum == 0] <- 1
  scale[is.nan(unbounded)] <- 0
  c(equation, list(rows = rows, changes = changes, scale = scale))
}

# The steps of explain_prediction() for one result of `equation_changes()`.
equation_steps <- function(group, fit, columns) {
  terms <- group$terms
  number <- function(x) {
    format_number(x, term_digits(fit$tree$linear, group$leaf))
  }
  text <- paste0(
    number(terms$slope), " * (", term_names(terms, fit$predictors),
    ifelse(terms$centre < 0, " + ", " - "), number(abs(terms$centre)), ")"
  )
  held <- ifelse(group$scale < 1, ", scaled to a limit", "")
  totals <- Reduce(`+`, group$changes, accumulate = TRUE)
  step <- function(k) {
    x <- columns[[terms$variable[k]]][group$rows]
    filled <- is.na(x) & length(terms$levels[[k]]) == 0L
    fill <- ifelse(filled, paste(", missing as", number(terms$fill[k])), "")
    fields <- list(
      row = group$rows,
      node = group$leaf,
      variable = terms$variable[k],
      change = group$changes[[k]] * group$scale,
      prediction = group$origin + totals[[k]] * group$scale,
      value = x,
      condition = paste0(text[k], fill, held)
    )
    lapply(fields, rep_len, length(x))
  }
  lapply(seq_along(terms$slope), step)
}
