# Each predictor's part in a prediction: its steps along the row's path, and its
# terms in the leaf's equation.

reason_types <- c("contributions", "reasons")

# What predict() gives for one of the `reason_types`.
predict_reasons <- function(fit, newdata, type, n, threads) {
  fit <- as_current(fit)
  guided <- is_guided(fit$settings)
  columns <- NULL
  if (!is.null(newdata)) {
    frame <- new_frame(fit, newdata)
    columns <- encode_frame(fit, frame)
    threads <- check_threads(threads)
    rows <- route_columns(fit, columns, frame$rows, TRUE, guided, threads)
    rows$exposure <- if (type == "contributions") new_exposure(fit, frame)
  } else if (!has_equations(fit$settings)) {
    rows <- training_rows(fit)
  } else {
    abort(
      "argument",
      "The ", type, " of a tree with equations need `newdata`, since a fit ",
      "keeps no copy of its predictors."
    )
  }
  if (guided) {
    values <- page_contributions(fit, page_changes(fit, rows, columns))
    if (type == "reasons") {
      return(top_reasons(values, check_reasons(n), least_reason(fit)))
    }
    values[, ncol(values)] <- values[, ncol(values)] + log(rows$exposure %||% 1)
    return(values)
  }
  if (type == "contributions") {
    return(product(contributions(fit, rows$leaf, columns), rows$exposure))
  }
  n <- check_reasons(n)
  least <- least_reason(fit)
  contributions(fit, rows$leaf, columns, \(x) top_reasons(x, n, least))
}

check_reasons <- function(n) check_number(n, "n", 1, 1000, whole = TRUE)

# A matrix with a row for each of `leaf`. `finish()` turns rows of contributions
# into those of the result, and is given just one for a constant leaf.
contributions <- function(fit, leaf, columns, finish = identity) {
  leaves <- which(tabulate(leaf, length(fit$tree$n)) > 0L)
  place <- replace(integer(length(fit$tree$n)), leaves, seq_along(leaves))
  paths <- path_contributions(fit, leaves)
  column <- credited_columns(fit)
  result <- finish(paths)[place[leaf], , drop = FALSE]
  for (group in leaf_changes(fit, leaf, columns)) {
    path <- paths[place[group$leaf], ]
    values <- paths[rep(place[group$leaf], length(group$rows)), , drop = FALSE]
    credited <- column[group$terms$variable]
    for (j in unique(credited)) {
      change <- Reduce(`+`, group$changes[credited == j])
      values[, j] <- path[[j]] + change * group$scale
    }
    result[group$rows, ] <- finish(values)
  }
  result
}

# The name that each predictor's steps are credited to. Terms of one column of
# the data share its name, and the parts of a basis share their term's. The
# columns of a matrix, and what is picked from one, stay apart.
credited_names <- function(fit) {
  p <- fit$predictors
  terms <- fit$terms
  if (all(vapply(terms$expr, is.character, NA))) {
    return(p$name)
  }
  source <- terms$label
  single <- lengths(terms$needs) == 1L & !grepl("[[$]", source)
  single <- single | vapply(terms$expr, is.character, NA)
  source[single] <- unlist(terms$needs[single])
  basis <- grepl("\\b(polym?|[nb]s|cbind)\\(", terms$label)
  source <- ifelse(is.na(p$column) | basis[p$term], source[p$term], p$name)
  ifelse(source %in% source[duplicated(source)], source, p$name)
}

# Each predictor's column among the contributions.
credited_columns <- function(fit) {
  names <- credited_names(fit)
  match(names, unique(names))
}

# The steps on the way to some leaves, summed by `credited_names()`.
path_contributions <- function(fit, leaves) {
  names <- c(unique(credited_names(fit)), "(baseline)")
  values <- matrix(0, length(leaves), length(names), FALSE, list(NULL, names))
  steps <- path_steps(fit, leaves)
  column <- credited_columns(fit)[steps$variable]
  column <- replace(column, steps$node == 1L, length(names))
  cell <- steps$row + (column - 1) * length(leaves)
  for (at in split(seq_along(cell), fit$tree$depth[steps$node])) {
    values[cell[at]] <- values[cell[at]] + steps$change[at]
  }
  values
}

# The steps from the root to each `leaf`. Each has the `row` that takes it, the
# `node` that it reaches by a split on `variable`, its `change`, and the
# `prediction` so far.
path_steps <- function(fit, leaf) {
  fit$tree$value <- leaf_origins(fit)
  tree <- fit$tree
  sizes <- tree$depth[leaf] + 1L
  row <- rep(seq_along(leaf), sizes)
  node <- integer(length(row))
  place <- cumsum(as.double(sizes))
  at <- leaf
  while (length(at) > 0L) {
    node[place] <- at
    place <- place[at > 1L] - 1
    at <- tree$parent[at[at > 1L]]
  }
  after <- traced_value(fit, node, leaf[row])
  before <- replace(c(0, after)[seq_along(after)], node == 1L, 0)
  list(
    row = row,
    node = node,
    variable = tree$variable[tree$parent[node]],
    change = after - before,
    prediction = after
  )
}

# The names of the `n` largest contributions above `least` in each row of
# `values`. The earlier predictor wins a tie.
top_reasons <- function(values, n, least) {
  rows <- nrow(values)
  reasons <- matrix(NA_character_, rows, n)
  colnames(reasons) <- paste0("reason_", seq_len(n))
  # The baseline's column comes first, and stands for no reason.
  last <- ncol(values)
  raising <- setdiff(which(colSums(values > least) > 0), last)
  names <- c(NA, colnames(values)[raising])
  values <- values[, c(last, raising), drop = FALSE]
  for (k in seq_len(min(n, length(raising)))) {
    values[, 1L] <- least
    best <- max.col(values, "first")
    reasons[, k] <- names[best]
    values[seq_len(rows) + (best - 1) * rows] <- -Inf
  }
  reasons
}

# A contribution that is no larger than this is what rounding has left of steps
# that cancel.
least_reason <- function(fit) {
  guided <- is_guided(fit$settings)
  sizes <- if (guided) page_model(fit)[c("lower", "upper")] else fit$tree$value
  1e-14 * max(abs(unlist(sizes)))
}
