# Random edits of random trees, and a recount that knows only their rules.
# lintr cannot see the other helpers.
# nolint start: object_usage_linter.

edit_models <- c(
  every_loss,
  list(
    rates = list(criterion = "poisson", exposure = "e"),
    shrunk = list(shrink = 4),
    shrunk_rates = list(criterion = "tweedie", exposure = "e", shrink = 2),
    linear = list(leaf = "linear"),
    additive = list(leaf = "additive", shrink = 3),
    optimal = list(search = "optimal", max_depth = 2),
    guided = list(search = "guided", leaf = "additive"),
    monotone = list(monotone = c(x1 = 1)),
    monotone_median = list(criterion = "absolute_error", monotone = c(x1 = 1)),
    gini = list(criterion = "gini"),
    entropy = list(criterion = "entropy", class_weights = "balanced")
  )
)

has_classes <- function(model) isTRUE(model$criterion %in% c("gini", "entropy"))

# Predictors `x1` to `x4`, response `y`, weights `w` and exposure `e`.
edit_rows <- function(model, kinds, n = 60, fresh = FALSE) {
  d <- random_predictors(kinds, n, c(0, 0.15, 0, 0.1), fresh)
  d$y <- (1 + d$x1)^2 + (as.integer(factor(d$x3)) %% 2) + stats::rexp(n)
  if (has_classes(model)) {
    d$y <- cut(d$y, c(0, 2, 3.5, Inf), c("a", "b", "c"))
  }
  d$y[1] <- NA
  d$w <- c(1, 0, stats::runif(n - 2, 0.2, 3))
  d$e <- stats::runif(n, 0.5, 2)
  d
}

edit_kinds <- function() c("continuous", sample(column_kinds, 3))

edit_fit <- function(model, d, ...) {
  fit <- if (has_classes(model)) cart_classifier else cart_regressor
  given <- list(y ~ x1 + x2 + x3 + x4, d, weights = "w")
  do.call(fit, c(given, utils::modifyList(list(...), model)))
}

# A condition on one predictor, or its name.
random_split <- function(d) {
  name <- sample(paste0("x", 1:4), 1)
  x <- d[[name]]
  x <- x[!is.na(x) & x != Inf & is.numeric(x) | !is.na(x) & !is.numeric(x)]
  if (is.factor(x)) {
    x <- as.character(x)
  }
  column <- as.name(name)
  test <- if (is.character(reference_column(d[[name]]))) {
    call("%in%", column, unique(x[sample(length(x), 2)]))
  } else {
    call(sample(c("<=", "<", ">"), 1), column, x[sample(length(x), 1)])
  }
  missing <- call("is.na", column)
  list(column, missing, call("|", test, missing), test, test)[[sample(5, 1)]]
}

# Without what edits are expected to say.
quiet_edit <- function(code) {
  kinds <- c("empty_leaf", "unseen_level", "prune")
  suppressWarnings(code, classes = paste0("cartreg_", kinds, "_warning"))
}

# `state` is a list of a `fit` and its rows `d`. A split may be refused.
random_edit <- function(state, new_rows) {
  fit <- state$fit
  d <- state$d
  nodes <- tree_nodes(fit)
  node <- sample(nrow(nodes), 1)
  kind <- sample(c("split", "snip", "prune", "refit"), 1, prob = c(4, 2, 1, 2))
  if (kind == "refit") {
    d <- new_rows()
  }
  split <- random_split(d)
  fit <- quiet_edit(switch(
    kind,
    split = tryCatch(
      set_split(fit, d, node, split, stats::runif(1) < 0.7, weights = "w"),
      cartreg_split_error = function(e) fit
    ),
    snip = prune_tree(fit, nodes = min(node + 1, nrow(nodes)), data = d),
    prune = prune_tree(fit, leaves = max(sum(nodes$is_leaf) - 1, 1), data = d),
    refit = refit_tree(fit, d, weights = "w")
  ))
  list(fit = fit, d = d)
}

# The rows that count, with the response and weight that the loss sees.
counted_rows <- function(d, model) {
  d <- d[!is.na(d$y) & d$w > 0, ]
  if (!is.null(model$exposure)) {
    d$y <- d$y / d$e
    d$w <- d$w * d$e
  }
  if (!is.null(model$class_weights)) {
    totals <- stats::ave(d$w, d$y, FUN = sum)
    d$w <- d$w * sum(d$w) / length(unique(d$y)) / totals
  }
  d
}

# TRUE, or how a fit differs from a recount of `d` by its rule code.
recount_agrees <- function(fit, d, model) {
  d <- counted_rows(d, model)
  nodes <- tree_nodes(fit)
  leaf <- leaves_by_code(tree_rules(fit), d)
  rows <- rows_by_node(nodes, leaf)
  weight <- vapply(rows, function(i) sum(d$w[i]), 0)
  recount <- if (has_classes(model)) recount_classes else recount_numbers
  pair <- recount(fit, d, model, nodes, rows)
  pair$found$sizes <- list(leaves_of(fit, d), nodes$n, fit$tree$weight)
  pair$wanted$sizes <- list(leaf, lengths(rows), weight)
  if (!any(c("shrink", "leaf", "monotone") %in% names(model))) {
    path <- pruning_path(fit)
    pair$found$path <- path$loss
    pair$wanted$path <- least_losses(nodes)[path$leaves]
    importance <- variable_importance(fit)
    pair$found$importance <- importance$importance
    pair$wanted$importance <- recount_importance(nodes, importance$variable)
  }
  all.equal(pair$wanted, pair$found, tolerance = 1e-7)
}

recount_importance <- function(nodes, variables) {
  below <- vapply(nodes$node, \(i) sum(nodes$loss[nodes$parent %in% i]), 0)
  gain <- (nodes$loss - below) * !nodes$is_leaf
  gains <- vapply(variables, \(name) sum(gain[nodes$variable %in% name]), 0)
  unname(gains) / if (sum(gain) > 1e-9) sum(gain) else Inf
}

recount_numbers <- function(fit, d, model, nodes, rows) {
  loss <- utils::modifyList(every_loss$squared_error, model)
  loss$power <- loss$power %||% 1.5
  own <- value <- double(nrow(nodes))
  for (i in nodes$node) {
    at <- rows[[i]]
    up <- nodes$parent[i]
    own[i] <- if (length(at)) {
      reference_value(d$y[at], d$w[at], loss)
    } else {
      own[up]
    }
    value[i] <- if (i == 1) {
      own[i]
    } else {
      damping <- 1 + (model$shrink %||% 0) / sum(d$w[rows[[up]]])
      value[up] + if (length(at)) (own[i] - own[up]) / damping else 0
    }
  }
  # Values under these are checked apart, and here only the losses about them.
  if (any(c("leaf", "monotone") %in% names(model))) {
    value <- nodes$prediction
  }
  constant <- is.null(model$leaf)
  predicted <- if (!constant) predict_unseen(fit, d)
  checked <- which(constant | nodes$is_leaf)
  losses <- vapply(checked, FUN.VALUE = 0, function(i) {
    at <- rows[[i]]
    sum(d$w[at] * reference_errors(d$y[at], predicted[at] %||% value[i], loss))
  })
  list(
    found = list(value = nodes$prediction, loss = nodes$loss[checked]),
    wanted = list(value = value, loss = losses)
  )
}

recount_classes <- function(fit, d, model, nodes, rows) {
  shares <- matrix(0, nrow(nodes), 3)
  losses <- double(nrow(nodes))
  for (i in nodes$node) {
    totals <- tapply(d$w[rows[[i]]], d$y[rows[[i]]], sum, default = 0)
    p <- if (sum(totals) > 0) {
      totals / sum(totals)
    } else {
      shares[nodes$parent[i], ]
    }
    shares[i, ] <- p
    losses[i] <- sum(totals) *
      if (model$criterion == "gini") 1 - sum(p^2) else -sum(p * log2(p + !p))
  }
  found <- unname(as.matrix(nodes[paste0("prob_", levels(d$y))]))
  list(
    found = list(shares = found, loss = nodes$loss),
    wanted = list(shares = shares, loss = losses)
  )
}

# A node's split, as a user would write it from its rows.
own_condition <- function(fit, d, node) {
  nodes <- tree_nodes(fit)
  rows <- rows_by_node(nodes, leaves_of(fit, d))
  name <- nodes$variable[node]
  column <- as.name(name)
  x <- d[[name]]
  left <- x[rows[[node + 1]]]
  cut <- nodes$threshold[node]
  if (is.na(cut)) {
    return(call("%in%", column, unique(as.character(left))))
  }
  if (cut == Inf) {
    return(bquote(!is.na(.(column))))
  }
  call("<=", column, if (is.ordered(x)) levels(x)[cut] else cut)
}

# The states after each of some random edits. `between` is applied to each fit.
edit_sequence <- function(model, seed, steps = 4, between = identity) {
  set.seed(seed)
  kinds <- edit_kinds()
  d <- edit_rows(model, kinds)
  limits <- c(list(min_samples_leaf = 3), max_leaves = sample(4:8, 1))
  if (seed %% 2 == 0 || !is.null(model$search)) {
    limits <- list(max_depth = 3, cp = 0.01)
  }
  state <- list(fit = do.call(edit_fit, c(list(model, d), limits)), d = d)
  new_rows <- function() edit_rows(model, kinds, sample(20:60, 1), TRUE)
  lapply(seq_len(steps), function(step) {
    state$fit <- between(state$fit)
    state <<- random_edit(state, new_rows)
  })
}

first_fault <- function(results) Find(Negate(isTRUE), results) %||% TRUE
# nolint end
