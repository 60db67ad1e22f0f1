# A slow and obvious CART, to compare the package with. It tries every cut and
# every set of levels, and computes each child's loss from its rows.

# A `criterion` here is a name, or a list of arguments like one of these.
every_loss <- list(
  squared_error = list(criterion = "squared_error"),
  absolute_error = list(criterion = "absolute_error"),
  poisson = list(criterion = "poisson"),
  gamma = list(criterion = "gamma"),
  tweedie_1.2 = list(criterion = "tweedie", power = 1.2),
  tweedie_1.8 = list(criterion = "tweedie", power = 1.8),
  quantile_0.25 = list(criterion = "quantile", quantile = 0.25),
  quantile_0.9 = list(criterion = "quantile", quantile = 0.9)
)

loss_arguments <- function(criterion) {
  if (is.list(criterion)) criterion else list(criterion = criterion)
}

is_deviance <- function(loss) {
  loss$criterion %in% c("poisson", "gamma", "tweedie")
}

reference_quantile <- function(y, w, q) {
  rank <- order(y)
  y <- y[rank]
  share <- cumsum(w[rank]) / sum(w)
  (y[share >= q - 1e-12][1] + y[share > q + 1e-12][1]) / 2
}

reference_value <- function(y, w, criterion) {
  loss <- loss_arguments(criterion)
  switch(
    loss$criterion,
    absolute_error = reference_quantile(y, w, 0.5),
    quantile = reference_quantile(y, w, loss$quantile),
    sum(w * y) / sum(w)
  )
}

# The loss of each row, before weighting.
reference_errors <- function(y, value, criterion) {
  loss <- loss_arguments(criterion)
  a <- 1 - loss$power
  b <- 2 - loss$power
  switch(
    loss$criterion,
    squared_error = (y - value)^2,
    absolute_error = abs(y - value),
    quantile = (y - value) * (loss$quantile - (y < value)),
    poisson = 2 * (y * log((y + (y == 0)) / value) - y + value),
    gamma = 2 * (y / value - 1 - log(y / value)),
    tweedie = 2 * (y^b / (a * b) - y * value^a / a + value^b / b)
  )
}

# Ranks for an ordered factor, numbers for what has an order, or else labels.
reference_column <- function(x) {
  labelled <- is.character(x) || is.logical(x) || is.factor(x)
  if (labelled && !is.ordered(x)) as.character(x) else as.numeric(x)
}

reference_cut <- function(lower, upper, whole) {
  middle <- (lower + upper) / 2
  if (is.infinite(lower) || is.infinite(upper)) {
    return(lower)
  }
  if (whole) {
    return(floor(middle))
  }
  rounded <- round(middle, 2:15)
  rounded[lower < rounded & rounded < upper][1]
}

# Each way to divide the observed values in two, in the order that breaks ties.
reference_cuts <- function(x, whole) {
  values <- sort(unique(x))
  lapply(seq_along(values)[-1], function(i) {
    list(threshold = reference_cut(values[i - 1], values[i], whole))
  })
}

reference_sets <- function(x, y, w, criterion) {
  labels <- sort(unique(x), method = "radix")
  if (length(labels) < 2) {
    return(list())
  }
  key <- vapply(
    labels,
    function(label) {
      reference_value(y[x %in% label], w[x %in% label], criterion)
    },
    0
  )
  ranked <- labels[order(round(key, 9))]
  last <- length(labels)
  masks <- seq_len(2^(last - 1) - 1)
  is_prefix <- bitwAnd(masks, masks + 1) == 0
  lapply(order(!is_prefix), function(mask) {
    set <- ranked[bitwAnd(mask, 2^(seq_len(last) - 1)) > 0]
    left <- if (labels[1] %in% set) set else setdiff(labels, set)
    list(
      threshold = NA_real_,
      left = left,
      right = setdiff(labels, left),
      unranked = !is_prefix[mask]
    )
  })
}

reference_goes_left <- function(split, x) {
  left <- if (is.null(split$left)) {
    split$threshold == Inf | x <= split$threshold
  } else {
    x %in% split$left | (split$larger_left & !x %in% split$right)
  }
  left[is.na(x)] <- split$missing_left
  left
}

outweighs <- function(a, b) sum(a) > sum(b) * (1 + 1e-12)

reference_candidates <- function(x, y, w, whole, criterion) {
  gaps <- is.na(x)
  divisions <- if (is.character(x)) {
    reference_sets(x, y, w, criterion)
  } else {
    reference_cuts(x, whole)
  }
  found <- list()
  for (split in divisions) {
    split[c("larger_left", "missing_left")] <- FALSE
    left <- reference_goes_left(split, x)
    larger <- outweighs(w[left], w[!left & !gaps])
    for (side in c(larger, if (any(gaps)) !larger)) {
      left[gaps] <- split$missing_left <- side
      split$larger_left <- outweighs(w[left], w[!left])
      split$sides <- left
      found <- c(found, list(split))
    }
  }
  if (any(gaps) && !all(gaps)) {
    parted <- list(threshold = Inf, missing_left = FALSE, sides = !gaps)
    found <- c(found, list(parted))
  }
  found
}

# Adds the children's `values` and their summed `loss`, infinite if illegal.
reference_score <- function(split, y, w, direction, bounds, s) {
  left <- split$sides
  split$loss <- Inf
  light <- outweighs(s$min_weight_leaf, min(sum(w[left]), sum(w[!left])))
  if (light || min(sum(left), sum(!left)) < s$min_samples_leaf) {
    return(split)
  }
  values <- split$values <- c(
    reference_value(y[left], w[left], s),
    reference_value(y[!left], w[!left], s)
  )
  slack <- c(direction * diff(values), values - bounds[1], bounds[2] - values)
  if (direction == 0 || all(slack > -1e-11)) {
    # Rows without events lose nothing about their mean of 0.
    errors <- reference_errors(y, values[2 - left], s)
    split$loss <- sum(w * errors, na.rm = TRUE)
  }
  split
}

reference_best_split <- function(columns, y, w, bounds, s) {
  found <- list()
  for (name in names(columns)) {
    direction <- sum(s$monotone[names(s$monotone) == name])
    x <- columns[[name]]
    for (split in reference_candidates(x, y, w, s$whole[name], s)) {
      split[c("variable", "direction")] <- list(name, direction)
      found <- c(
        found,
        list(reference_score(split, y, w, direction, bounds, s))
      )
    }
  }
  losses <- vapply(found, `[[`, 0, "loss")
  if (!any(is.finite(losses))) {
    return(NULL)
  }
  tied <- found[losses <= min(losses) + 1e-11]
  best <- tied[[1]]
  # No rule orders the sets that are not a run of the ranked levels.
  rivals <- Filter(function(split) split$variable == best$variable, tied)
  best$open <- length(rivals) > 1 &&
    any(vapply(rivals, function(split) isTRUE(split$unranked), NA)) &&
    !isFALSE(best$unranked)
  best
}

# A deviance's node without events takes a hundredth of the mean `above` it.
reference_rate <- function(own, above, loss) {
  if (is_deviance(loss)) ifelse(own == 0, above / 100, own) else own
}

reference_node <- function(path, rows, bounds, data, s, above = NA) {
  y <- data$y[rows]
  w <- data$w[rows]
  own <- reference_value(y, w, s)
  value <- min(max(reference_rate(own, above, s), bounds[1]), bounds[2])
  node <- list(
    path = path,
    rows = rows,
    bounds = bounds,
    own = own,
    value = value,
    loss = sum(w * reference_errors(y, value, s)),
    is_leaf = TRUE,
    gain = -Inf
  )
  free <- length(rows) >= s$min_samples_split && nchar(path) < s$max_depth
  if (free && any(y != y[1])) {
    columns <- lapply(data$columns, `[`, rows)
    node$split <- reference_best_split(columns, y, w, bounds, s)
  }
  if (!is.null(node$split)) {
    node$gain <- sum(w * reference_errors(y, own, s)) -
      node$split$loss
  }
  node
}

# The nodes in preorder. A node's `path` spells its turns, as in "LRL".
reference_tree <- function(x, y, weights = NULL, ...) {
  s <- utils::modifyList(
    list(
      min_samples_split = 2,
      min_samples_leaf = 1,
      min_weight_leaf = 0,
      max_depth = Inf,
      max_leaves = Inf,
      criterion = "squared_error",
      monotone = numeric(),
      whole = vapply(x, inherits, NA, c("ordered", "Date", "POSIXct"))
    ),
    list(...)
  )
  w <- if (is.null(weights)) rep(1, length(y)) else weights
  data <- list(columns = lapply(x, reference_column), y = y, w = w)
  used <- which(!is.na(y) & w > 0)
  nodes <- list(reference_node("", used, c(-Inf, Inf), data, s))
  repeat {
    gains <- vapply(nodes, function(n) if (n$is_leaf) n$gain else -Inf, 0)
    if (all(gains == -Inf) || (length(nodes) + 1) / 2 >= s$max_leaves) {
      return(nodes)
    }
    at <- which(gains >= max(gains) - 1e-11)[1]
    nodes[[at]]$is_leaf <- FALSE
    nodes <- append(nodes, reference_children(nodes[[at]], data, s), at)
  }
}

reference_children <- function(node, data, s) {
  split <- node$split
  bounds <- list(node$bounds, node$bounds)
  if (split$direction != 0) {
    lesser <- if (split$direction > 0) 1 else 2
    bounds[[lesser]][2] <- bounds[[3 - lesser]][1] <-
      mean(pmin(reference_rate(split$values, node$own, s), node$bounds[2]))
  }
  rows <- list(node$rows[split$sides], node$rows[!split$sides])
  lapply(1:2, function(k) {
    path <- paste0(node$path, c("L", "R")[k])
    reference_node(path, rows[[k]], bounds[[k]], data, s, node$own)
  })
}

# The same columns as tree_nodes().
reference_nodes <- function(nodes) {
  path <- vapply(nodes, `[[`, "", "path")
  of_split <- function(name, none) {
    vapply(nodes, function(n) if (n$is_leaf) none else n$split[[name]], none)
  }
  list2DF(list(
    node = seq_along(nodes),
    parent = c(NA, match(sub(".$", "", path[-1]), path)),
    depth = nchar(path),
    is_leaf = vapply(nodes, `[[`, NA, "is_leaf"),
    variable = of_split("variable", NA_character_),
    threshold = of_split("threshold", NA_real_),
    n = lengths(lapply(nodes, `[[`, "rows")),
    prediction = vapply(nodes, `[[`, 0, "value"),
    loss = vapply(nodes, `[[`, 0, "loss")
  ))
}

reference_leaves <- function(nodes, x) {
  path <- character(nrow(x))
  for (node in Filter(function(node) !node$is_leaf, nodes)) {
    here <- path == node$path
    column <- reference_column(x[[node$split$variable]])[here]
    turns <- ifelse(reference_goes_left(node$split, column), "L", "R")
    path[here] <- paste0(node$path, turns)
  }
  match(path, vapply(nodes, `[[`, "", "path"))
}

# Whether the tie rules leave one of the tree's splits undecided.
reference_is_open <- function(nodes) {
  any(vapply(nodes, function(node) !node$is_leaf && node$split$open, NA))
}

# The least loss of any pruning with 1, 2, ... leaves.
least_losses <- function(nodes, at = 1) {
  children <- which(nodes$parent == at)
  if (length(children) == 0) {
    return(nodes$loss[at])
  }
  sums <- outer(
    least_losses(nodes, children[1]),
    least_losses(nodes, children[2]),
    "+"
  )
  c(nodes$loss[at], unname(tapply(sums, row(sums) + col(sums), min)))
}

# A list of the rows that pass through each node, given the leaf of each row.
rows_by_node <- function(nodes, leaf) {
  rows <- unname(split(seq_along(leaf), factor(leaf, nodes$node)))
  for (i in rev(nodes$node[-1])) {
    rows[[nodes$parent[i]]] <- c(rows[[nodes$parent[i]]], rows[[i]])
  }
  lapply(rows, sort)
}

# Cross-validation by an explicit loop. Returns each row's held-out prediction
# at each size on the path, and the error that they give.
looped_validation <- function(x, y, w, folds, cps, criterion, ...) {
  grow <- function(rows) {
    case <- list(x = x[rows, ], y = y[rows], weights = w[rows])
    do.call(cart_regressor, c(case, loss_arguments(criterion), list(...)))
  }
  root_loss <- function(rows) {
    value <- reference_value(y[rows], w[rows], criterion)
    sum(w[rows] * reference_errors(y[rows], value, criterion))
  }
  between <- c(Inf, sqrt(cps[-1]) * sqrt(cps[-length(cps)]))
  held_out <- matrix(NA_real_, length(y), length(cps))
  for (fold in unique(folds)) {
    train <- folds != fold
    fit <- grow(train)
    scale <- root_loss(TRUE) * sum(w[train]) / sum(w) / root_loss(train)
    for (k in seq_along(cps)) {
      pruned <- prune_tree(fit, cp = between[k] * scale, data = x[train, ])
      held_out[!train, k] <- suppressWarnings(predict(pruned, x[!train, ]))
    }
  }
  errors <- reference_errors(y, held_out, criterion)
  total <- colSums(w * errors)
  spread <- sqrt(colSums((w * sweep(errors, 2, total / sum(w)))^2))
  list(
    held_out = held_out,
    cv_error = total / root_loss(TRUE),
    cv_se = spread / root_loss(TRUE)
  )
}
