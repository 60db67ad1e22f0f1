# How a classifier turns its probabilities into classes.
#
# Its settings hold `event`, `costs`, `threshold` and `priors` as they were
# given, or lack them. They change no node, and all else is derived on demand,
# so that it stays true through pruning, edits and refits.

decision_arguments <- c("event", "costs", "threshold", "priors")

# The event's column among the classes, or NULL unless there are two.
event_of <- function(fit) {
  classes <- fit$response$classes
  if (length(classes) != 2L) {
    return(NULL)
  }
  if (!is.null(fit$settings$event)) {
    return(match(fit$settings$event, classes))
  }
  size <- fit$settings$priors[match(classes, names(fit$settings$priors))] %||%
    colSums(fit$totals)
  if (size[1L] < size[2L] * (1 - 1e-12)) 1L else 2L
}

# The costs as a matrix of the response's levels, truth by prediction, or NULL.
fit_costs <- function(fit) {
  given <- fit$settings$costs
  if (is.null(given)) {
    return(NULL)
  }
  levels <- fit$response$levels
  costs <- 1 - diag(length(levels))
  at <- match(rownames(given) %||% names(given), levels)
  costs[at, if (is.matrix(given)) at else TRUE] <-
    if (is.matrix(given)) given else costs[at, ] * given
  dimnames(costs) <- list(truth = levels, prediction = levels)
  costs
}

# Each row's decision, as a column of `shares`, which are named by class. The
# first class wins a tie in cost, also one that rounding has blurred.
decide_classes <- function(fit, shares) {
  settings <- fit$settings
  if (is.null(settings$threshold %||% settings$costs)) {
    return(likeliest(shares))
  }
  at <- match(fit$response$classes, colnames(shares))
  if (!is.null(settings$threshold)) {
    event <- event_of(fit)
    above <- shares[, at[event]] > settings$threshold * (1 + 1e-12)
    return(at[ifelse(unname(above), event, 3L - event)])
  }
  expected <- shares[, at, drop = FALSE] %*% class_costs(fit)
  least <- expected[cbind(seq_len(nrow(shares)), max.col(-expected, "first"))]
  at[max.col(expected <= least * (1 + 1e-12), "first")]
}

# The costs among the classes that occurred in training.
class_costs <- function(fit) {
  at <- match(fit$response$classes, fit$response$levels)
  fit_costs(fit)[at, at, drop = FALSE]
}

# By Bayes' rule, a class's probability is scaled by its prior over its share of
# the weight that the tree was grown on.
with_priors <- function(shares, fit) {
  priors <- fit$settings$priors
  if (is.null(priors)) {
    return(shares)
  }
  grown <- c(with_class_weights(rbind(colSums(fit$totals)), fit))
  priors <- priors[match(fit$response$classes, names(priors))]
  factor <- ifelse(grown > 0, priors / (grown / sum(grown)), 1)
  shares <- shares * rep(factor, each = nrow(shares))
  shares / rowSums(shares)
}

# Each class's share of the population, or NULL without priors.
class_priors <- function(fit) {
  priors <- fit$settings$priors
  if (!is.null(priors)) {
    proportions(priors[match(fit$response$classes, names(priors))])
  }
}

is_reweighted <- function(fit) {
  !is.null(c(fit$settings$class_weights, fit$settings$priors))
}

# The place of the class that `monotone` speaks of.
monotone_class <- function(settings, classes) {
  if (identical(settings$event, classes[1L]) && length(classes) > 1L) 1L else 2L
}

# The signs of `monotone` as the core reads them: for the second class.
core_monotone <- function(settings, classes) {
  signs <- settings$monotone
  if (is.null(signs) || monotone_class(settings, classes) == 2L) {
    return(signs)
  }
  -signs
}

# The parts of a decision that are in `s`, checked as far as they can be without
# the classes.
decision_settings <- function(s) {
  checks <- list(
    event = check_event,
    costs = check_costs,
    threshold = function(x) check_number(x, "threshold", 0, 1),
    priors = check_priors
  )
  given <- list()
  for (name in decision_arguments) {
    given[[name]] <- if (!is.null(s[[name]])) checks[[name]](s[[name]])
  }
  given
}

check_event <- function(x) {
  if (!is.atomic(x) || length(x) != 1L || is.na(x)) {
    abort("argument", "`event` must be one class, not ", describe(x), ".")
  }
  as_utf8(format(x, scientific = FALSE, digits = 15L, justify = "none"))
}

are_labels <- function(x) length(x) > 0L && !anyNA(x) && !anyDuplicated(x)

check_costs <- function(x) {
  labels <- if (is.matrix(x)) rownames(x) else names(x)
  square <- !is.matrix(x) ||
    (nrow(x) == ncol(x) && setequal(labels, colnames(x)))
  if (!is.numeric(x) || !are_labels(labels) || !square) {
    abort(
      "argument",
      "`costs` must name each class once, as in `c(bad = 10, good = 1)`, or ",
      "be a matrix with the same classes as the names of its rows (the truth) ",
      "and columns (the prediction). It is ", describe(x), "."
    )
  }
  if (!all(is.finite(x) & x >= 0)) {
    abort(
      "argument",
      "`costs` must be finite and not negative, but has ",
      format_number(x[!is.finite(x) | x < 0][1L]), ". To count a gain, add it ",
      "to every cost in that class's row of a matrix."
    )
  }
  if (!is.matrix(x)) {
    return(stats::setNames(as.double(x), as_utf8(labels)))
  }
  values <- as.double(x[, match(labels, colnames(x))])
  matrix(values, nrow(x), dimnames = rep(list(as_utf8(labels)), 2L))
}

check_priors <- function(x) {
  if (!is.numeric(x) || !are_labels(names(x)) || !all(is.finite(x) & x > 0)) {
    abort(
      "argument",
      "`priors` must name each class with a share above 0, as in ",
      "`c(bad = 0.05, good = 0.95)`. It is ", describe(x), "."
    )
  }
  if (abs(sum(x) - 1) > 1e-6) {
    abort(
      "argument",
      "`priors` must sum to 1, but sum to ", format_number(sum(x), 7L), "."
    )
  }
  stats::setNames(as.double(x), as_utf8(names(x)))
}

check_decision <- function(settings, response) {
  count <- length(response$classes)
  wrong <- c(threshold = count != 2L, event = count > 2L)
  for (name in intersect(names(which(wrong)), names(settings))) {
    abort(
      "combination",
      "`", name, "` is for two classes, but ", enumerate(response$name),
      " has ", count, ". Give `costs`, or fit one class against the rest."
    )
  }
  costs <- settings$costs
  check_names_classes(settings$event, "event", response)
  check_names_classes(names(costs), "costs", response)
  check_names_classes(rownames(costs), "costs", response, all = TRUE)
  check_names_classes(names(settings$priors), "priors", response, all = TRUE)
}

check_names_classes <- function(labels, name, response, all = FALSE) {
  unknown <- setdiff(labels, response$levels)
  absent <- if (all && !is.null(labels)) setdiff(response$classes, labels)
  if (length(c(unknown, absent)) > 0L) {
    abort(
      "argument",
      "`", name, "` ", if (length(unknown) > 0L) "names " else "leaves out ",
      enumerate(if (length(unknown) > 0L) unknown else absent, "\""),
      ", but the classes are ", enumerate(response$levels, "\"", 10L), "."
    )
  }
}

# Any decision, a threshold too, as costs by true and predicted class.
decision_costs <- function(fit) {
  errors <- 1 - diag(length(fit$response$classes))
  threshold <- fit$settings$threshold
  if (is.null(threshold)) {
    return(class_costs(fit) %||% errors)
  }
  errors * ifelse(1:2 == event_of(fit), 1 - threshold, threshold)
}
