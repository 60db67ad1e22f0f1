# Tables of classes, and impurities worked out the slow way.

# nolint start: object_usage_linter. It does not see the other helpers.

# Public data sets of numeric predictors, with the class as `y`.
public_classes <- function() {
  with_y <- function(data, response, drop = NULL) {
    data <- stats::na.omit(data)
    cbind(data[!names(data) %in% c(response, drop)], y = data[[response]])
  }
  list(
    iris = with_y(datasets::iris, "Species"),
    pima = with_y(MASS::Pima.te, "type"),
    glass = with_y(MASS::fgl, "type"),
    crabs = with_y(MASS::crabs, "sp", c("sex", "index")),
    biopsy = with_y(MASS::biopsy, "class", "ID"),
    synth = with_y(MASS::synth.te, "yc")
  )
}

# Like `random_case()`, with some classes as the response.
class_case <- function(seed, classes, rows = 20:50, ...) {
  case <- random_case(seed, rows, ...)
  labels <- LETTERS[seq_len(classes)]
  y <- sample(rep_len(labels, nrow(case$x)))
  y[-1][stats::runif(length(y) - 1) < 0.05] <- NA
  case$y <- factor(y, labels)
  case
}

# The total weight of some rows times their impurity.
reference_impurity <- function(y, w, criterion) {
  p <- rowsum(w, as.integer(y)) / sum(w)
  sum(w) * if (criterion == "gini") 1 - sum(p^2) else -sum(p * log2(p))
}

# Each way to send the rows left or right by one column: every cut or set of
# levels, with its gaps on either side or alone.
every_side <- function(x) {
  x <- reference_column(x)
  values <- sort(unique(x))
  count <- length(values)
  sets <- if (is.character(x)) {
    lapply(seq_len(2^count - 1), function(mask) {
      values[bitwAnd(mask, 2^(seq_len(count) - 1)) > 0]
    })
  } else {
    lapply(seq_len(count), utils::head, x = values)
  }
  sides <- lapply(sets, function(set) x %in% set)
  unique(c(sides, lapply(sides, `|`, is.na(x))))
}

# The least loss of any legal split, or `Inf` if there is none.
least_impurity <- function(x, y, w, criterion, least_rows = 1) {
  loss <- function(left) {
    if (min(sum(left), sum(!left)) < least_rows) {
      return(Inf)
    }
    reference_impurity(y[left], w[left], criterion) +
      reference_impurity(y[!left], w[!left], criterion)
  }
  sides <- do.call(c, lapply(x, every_side))
  min(vapply(sides, loss, 0), Inf)
}

# Whether each node of a fit has the shares and loss of its rows, and either the
# best split of them or a reason to have none.
is_best_tree <- function(case, criterion, max_depth = Inf, least_rows = 1) {
  limits <- list(max_depth = max_depth, min_samples_leaf = least_rows)
  fit <- suppressWarnings(
    fit_case(
      case,
      criterion = criterion,
      limits,
      prune = "none",
      fit = cart_classifier
    )
  )
  w <- case$weights %||% rep(1, length(case$y))
  nodes <- tree_nodes(fit)
  leaf <- replace(leaves_of(fit, case$x), is.na(case$y) | w == 0, NA)
  rows <- rows_by_node(nodes, leaf)
  by_hand <- function(i) {
    at <- rows[[i]]
    y <- case$y[at]
    own <- reference_impurity(y, w[at], criterion)
    free <- nodes$depth[i] < max_depth && length(unique(y)) > 1
    x <- case$x[at, , drop = FALSE]
    best <- if (free) least_impurity(x, y, w[at], criterion, least_rows)
    shares <- tapply(w[at], y, sum, default = 0) / sum(w[at])
    unname(c(length(at), own, best %||% Inf, shares))
  }
  found <- function(i) {
    children <- nodes$loss[which(nodes$parent == i)]
    split <- if (nodes$is_leaf[i]) Inf else sum(children)
    shares <- unlist(nodes[i, paste0("prob_", levels(case$y))])
    unname(c(nodes$n[i], nodes$loss[i], split, shares))
  }
  all.equal(lapply(nodes$node, found), lapply(nodes$node, by_hand))
}

# `export_table()`, with four classes whose labels are awkward and one unused.
export_classes <- function(n, ...) {
  table <- export_table(n, ...)
  labels <- c("it's", "a\"b\\", "\u4e2d", "")
  y <- labels[pmin(ceiling(table$y / 2), 4)]
  table$y <- factor(y, c(labels[1], "unused", labels[-1]))
  table
}

export_classifiers <- function(table) {
  weights <- rep_len(c(0, 0.5, 1, 3), nrow(table))
  fit <- function(...) cart_classifier(y ~ ., table, ...)
  list(
    full = fit(prune = "none"),
    root = fit(max_depth = 0),
    weighted = cart_classifier(y ~ ., table, weights = weights, max_depth = 5),
    validated = fit(prune = "min", shrink = "cv", folds = 3),
    balanced = fit(
      class_weights = "balanced",
      criterion = "entropy",
      cp = 0.02
    ),
    named = fit(class_weights = c(`it's` = 3), max_depth = 3),
    monotone = cart_classifier(
      I(y == "it's") ~ .,
      table,
      monotone = c(wait = -1, select = 1),
      max_depth = 5
    ),
    one = cart_classifier(y ~ ., table[table$y == "it's", ], prune = "none"),
    pruned = prune_tree(fit(prune = "none"), leaves = 9)
  )
}

# Ten loans, small enough to work by hand. The best cut is debt <= 6.5.
loans <- data.frame(
  debt = 1:10,
  late = c("no", "no", "yes", "no", "no", "no", "yes", "yes", "no", "yes")
)

# nolint end
