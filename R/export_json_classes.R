# The sections of a tree file that differ by task. Most are a classifier's.

task_sections <- function(fit) UseMethod("task_sections")

#' @export
task_sections.cart_regressor <- function(fit) {
  list(validation = c(fit$validation, fit$validation$intervals))
}

#' @export
task_sections.cart_classifier <- function(fit) {
  by_node <- function(x) unname(split(x, row(x)))
  response <- fit$response
  weights <- fit$settings$class_weights
  costs <- if (!is.null(fit$settings$costs)) cbind(fit$settings$costs)
  priors <- fit$settings$priors
  list(
    classes = list(
      levels = response$levels,
      labels = response$classes,
      kind = response$kind,
      balanced = is.character(weights)
    ),
    class_weights = if (is.numeric(weights)) {
      list(label = names(weights), weight = weights)
    },
    class_costs = if (!is.null(costs)) {
      list(label = rownames(costs), cost = by_node(costs))
    },
    class_priors = if (!is.null(priors)) {
      list(label = names(priors), prior = priors)
    },
    class_nodes = list(
      shares = by_node(grown_shares(fit)),
      totals = by_node(fit$totals)
    ),
    class_validation = fit$validation
  )
}

with_stored_classes <- function(fit, s) {
  own <- grep("^class", names(s), value = TRUE)
  if (is.null(criterion_of(fit$settings)$impurity)) {
    own <- c(own, intersect(decision_arguments, names(s$settings)))
    require_field(length(own) == 0L, own[1L])
    return(fit)
  }
  for (name in union(own, c("classes", "class_nodes"))) {
    absent <- setdiff(c("guessed", "cost"), names(s[[name]]))
    keys <- setdiff(names(json_sections[[name]]), absent)
    require_keys(s[[name]], keys, paste0(name, "."))
  }
  require_field(is.null(s$validation), "validation")
  fit$response <- c(fit$response, stored_classes(s$classes))
  check_class_count(fit$response, fit$settings)
  size <- c(length(fit$tree$n), length(fit$response$classes))
  shares <- stored_matrix(s$class_nodes$shares, size, "class_nodes.shares")
  require_field(abs(rowSums(shares) - 1) < 1e-6, "class_nodes.shares")
  fit$tree$shares <- if (size[2L] == 1L) cbind(shares, 0) else shares
  fit$totals <- stored_matrix(s$class_nodes$totals, size, "class_nodes.totals")
  require_field(
    c(sum(fit$totals) > 0, fit$totals[!is_leaf(fit$tree), ] == 0),
    "class_nodes.totals"
  )
  fit <- with_stored_decision(with_stored_class_weights(fit, s), s)
  fit$scores <- headline_class_scores(training_tally(fit))
  if (is_guided(fit$settings)) {
    fit$scores <- s$training[names(s$training) %in% class_scores]
    require_keys(fit$scores[1:2], class_scores[1:2], "training.")
  }
  fit$validation <- s$class_validation
  scores <- unlist(fit$validation[c("accuracy", "brier", "guessed")])
  wrong <- c(scores < 0, scores > 1 + 1e-9, fit$validation$cost < 0)
  require_field(!any(wrong, na.rm = TRUE), "class_validation")
  fit
}

with_stored_decision <- function(fit, s) {
  labels <- s$class_costs$label
  costs <- if (!is.null(labels)) {
    rows <- s$class_costs$cost
    width <- if (all(lengths(rows) == 1L)) 1L else length(labels)
    costs <- stored_matrix(rows, c(length(labels), width), "class_costs.cost")
    dimnames(costs) <- list(labels, if (width > 1L) labels)
    drop(costs)
  }
  if (length(costs) == 1L) {
    names(costs) <- labels
  }
  priors <- stats::setNames(s$class_priors$prior, s$class_priors$label)
  settings <- fit$settings
  require_field(
    is.null(settings$threshold) || !is.null(settings$event),
    "event"
  )
  with_decision(fit, list(costs = costs, priors = priors))
}

stored_classes <- function(classes) {
  levels <- classes$levels
  labels <- classes$labels
  require_field(classes$kind %in% c("number", labelled_kinds), "classes.kind")
  require_field(!duplicated(levels), "classes.levels")
  require_field(
    c(length(labels) > 0L, identical(labels, intersect(levels, labels))),
    "classes.labels"
  )
  list(kind = classes$kind, levels = levels, classes = labels)
}

stored_matrix <- function(rows, size, field) {
  values <- unlist(rows)
  require_field(c(length(rows) == size[1L], lengths(rows) == size[2L]), field)
  require_field(is.finite(values) & values >= 0, field)
  matrix(values, size[1L], byrow = TRUE)
}

with_stored_class_weights <- function(fit, s) {
  named <- s$class_weights
  require_field(is.null(named) || !s$classes$balanced, "class_weights")
  asked <- if (s$classes$balanced) {
    "balanced"
  } else {
    check_class_weights(stats::setNames(named$weight, named$label))
  }
  if (!is.null(asked)) {
    fit$settings$class_weights <- asked
    fit$response$class_weights <-
      weigh_classes(fit$response, colSums(fit$totals), fit$settings)
  }
  fit
}
