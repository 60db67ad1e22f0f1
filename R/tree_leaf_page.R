# The leaf model of a guided tree. A node's equation holds only its own terms,
# which apply to every row below it. The sum along a row's path is its score,
# which is held within the root's limits and passes through a link. Softmax has
# a score for each class, and a logit is that of the second class.
#
# Besides what tree_leaf_equation.R lists, `tree$linear` has the `link`, and by
# node each term's `kinds`, `from`, `to` and `scores` and, under softmax, the
# `intercepts`. A node's `value` and `shares` are what its rows showed.

is_guided <- function(settings) identical(settings$search, "guided")

# The settings of a tree that is split as a guided one is, with plain leaves.
without_guide <- function(settings) {
  if (is_guided(settings)) {
    leaf <- if (settings$leaf == "shares") "shares" else "constant"
    settings[c("leaf", "search")] <- list(leaf, "greedy")
    settings$max_terms <- NULL
  }
  settings
}

# `intercepts` is a matrix of nodes by scores.
page_model <- function(fit) {
  linear <- fit$tree$linear
  intercepts <- unlist(linear[["intercepts"]]) %||% linear[["intercept"]]
  list(
    link = linear$link,
    lower = linear$lower[1L],
    upper = linear$upper[1L],
    intercepts = matrix(intercepts, length(fit$tree$n), byrow = TRUE),
    terms = page_terms(fit)
  )
}

# The terms of all the nodes. A term's `slope` multiplies, by its `kind`:
#   slope     x held within `from` and `to`, less its `centre`, which is the
#             `typical` value so held. It is 0 if x is missing
#   range     1 if from < x <= to
#   levels    1 if x is one of those codes
#   missing   1 if x is missing
page_terms <- function(fit) {
  joined <- function(field) unlist(fit$tree$linear[[field]])
  terms <- equation_terms(fit$tree, seq_along(fit$tree$n))
  kind <- c("slope", "range", "missing")[joined("kinds") + 1L]
  from <- as.double(joined("from"))
  to <- as.double(joined("to"))
  list(
    node = terms$owner,
    variable = terms$variable,
    kind = replace(kind, lengths(terms$levels) > 0L, "levels"),
    from = from,
    to = to,
    typical = terms$fill,
    centre = pmin(pmax(terms$fill, from), to),
    levels = terms$levels,
    slope = terms$slope,
    score = as.integer(joined("scores")),
    gain = terms$gain
  )
}

page_link <- function(fit) {
  classes <- length(fit$response$classes)
  if (classes > 0L) {
    if (classes > 2L) "softmax" else "logit"
  } else if (criterion_of(fit$settings)$squares) {
    "identity"
  } else {
    "log"
  }
}

# The model as people are told of it, where a logit is that of the event.
shown_model <- function(fit) {
  model <- page_model(fit)
  if (model$link == "logit" && !identical(event_of(fit), 2L)) {
    model$intercepts <- -model$intercepts
    model$terms$slope <- -model$terms$slope
    model[c("lower", "upper")] <- list(-model$upper, -model$lower)
  }
  model
}

# What priors add to each score of the `shown_model()`.
prior_shifts <- function(fit) {
  count <- length(fit$response$classes)
  if (count < 2L) {
    return(0)
  }
  shifts <- c(log(count * with_priors(matrix(1 / count, 1L, count), fit)))
  shifts[abs(shifts) < 1e-14] <- 0
  event <- event_of(fit)
  if (is.null(event)) shifts else shifts[event] - shifts[-event]
}

# What one term's `slope` multiplies, for encoded values `x`.
term_value <- function(term, x) {
  value <- switch(
    term$kind,
    slope = pmin(pmax(x, term$from), term$to) - term$centre,
    range = (x > term$from | term$from == -Inf) & x <= term$to,
    levels = x %in% term$levels,
    missing = is.na(x)
  )
  replace(as.double(value), is.na(value), 0)
}

each_term <- function(terms, f, ...) {
  lapply(seq_along(terms$node), function(k) f(lapply(terms, `[[`, k), ...))
}

# Whether each of `nodes`, in rows, is on the path to each of `leaves`.
on_paths <- function(tree, nodes, leaves) {
  outer(nodes, leaves, "<=") & outer(branch_ends(tree)[nodes], leaves, ">=")
}

# The `linear` of a lone root that predicts as `node` does, for numbers.
path_equation <- function(tree, node) {
  path <- path_between(tree, 1L, node)
  joined <- function(x) if (is.list(x)) list(unlist(x[path])) else x[1L]
  linear <- lapply(tree$linear, joined)
  replace(linear, "intercept", sum(tree$linear$intercept[path]))
}

# The shared terms of each predictor as curves, by falling importance. Each has
# the predictor's `variable` and `name`, the places `x` and, for levels, their
# `labels`, a matrix of the `effect` there on each score, and that of `missing`.
page_curves <- function(fit) {
  model <- shown_model(fit)
  shared <- lapply(model$terms, `[`, model$terms$node == 1L)
  gains <- vapply(split(shared$gain, shared$variable), sum, 0)
  lapply(as.integer(names(gains))[order(-gains)], function(j) {
    terms <- lapply(shared, `[`, shared$variable == j)
    curve <- curve_places(terms, lapply(fit$predictors, `[[`, j))
    scores <- seq_len(ncol(model$intercepts))
    effect <- Reduce(
      `+`,
      each_term(terms, function(term) {
        term$slope * term_value(term, c(NA, curve$x)) %o% (scores == term$score)
      })
    )
    c(
      list(variable = j, name = fit$predictors$name[j]),
      curve,
      list(effect = effect[-1L, , drop = FALSE], missing = effect[1L, ])
    )
  })
}

curve_places <- function(terms, predictor) {
  levels <- predictor$levels
  if (predictor$kind %in% labelled_kinds) {
    x <- seq_along(levels)
    if (predictor$kind == "category" && length(x) > 6L) {
      named <- sort(unique(unlist(terms$levels)))
      return(list(x = c(named, 0), labels = c(levels[named], "(other)")))
    }
    return(list(x = x, labels = levels))
  }
  knots <- c(terms$from, terms$to, terms$typical[terms$kind != "missing"])
  knots <- knots[is.finite(knots)]
  if (length(knots) == 0L) {
    return(list(x = 0, labels = "not missing"))
  }
  ends <- padded_range(knots)
  # A step is taken just past its cut.
  cuts <- c(terms$from, terms$to)[terms$kind == "range"]
  past <- cuts[is.finite(cuts)] + diff(ends) * 1e-6
  list(
    x = sort(unique(c(seq(ends[1L], ends[2L], length.out = 41L), knots, past)))
  )
}

# The equation of each leaf, with the terms of its whole path.
page_coef <- function(fit, leaves) {
  model <- shown_model(fit)
  terms <- model$terms
  scores <- seq_len(ncol(model$intercepts))
  leaf <- rep(leaves, each = length(scores))
  score <- rep_len(scores, length(leaf))
  path <- t(on_paths(fit$tree, seq_along(fit$tree$n), leaf))
  names <- paste(
    fit$predictors$name[terms$variable],
    term_scopes(terms, fit$predictors)
  )
  used <- unique(names[order(terms$variable, terms$from, terms$to)])
  applies <- path[, terms$node, drop = FALSE] & outer(score, terms$score, "==")
  columns <- data.frame(
    (path %*% model$intercepts)[cbind(seq_along(leaf), score)],
    applies %*% (terms$slope * outer(names, used, "=="))
  )
  keys <- list(leaf = leaf)
  keys$class <- if (length(scores) > 1L) fit$response$classes[score]
  slopes <- terms$kind == "slope" & !duplicated(names)
  structure(
    data.frame(keys, columns),
    names = make.unique(c(names(keys), "(Intercept)", used)),
    limits = data.frame(leaf = leaves, model[c("lower", "upper")]),
    fill = stats::setNames(terms$centre, names)[slopes],
    link = model$link
  )
}

page_is_valid <- function(fit) {
  terms <- page_terms(fit)
  unordered <- fit$predictors$kind[terms$variable] %in% c("category", "logical")
  slopes <- lapply(terms[c("variable", "typical")], `[`, terms$kind == "slope")
  signs <- core_monotone(fit$settings, fit$response$classes)
  held <- monotone_directions(signs, fit$predictors) != 0L
  all(
    identical(fit$tree$linear$link, page_link(fit)),
    terms$kind == "missing" | unordered == (terms$kind == "levels"),
    # A predictor has one typical value.
    slopes$typical == slopes$typical[match(slopes$variable, slopes$variable)],
    !held[fit$tree$variable[!is_leaf(fit$tree)]]
  )
}
