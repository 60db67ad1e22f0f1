# rpart's nodes as ours. Its `frame` has a row for each node, in preorder, whose
# name is k for the parent of 2k and 2k + 1. Each inner node has a row of
# `splits`, followed by those of its competitors and surrogates.

# A `tree` that has only its splits right, and for each of its nodes the row of
# rpart's `frame` that is its `source`.
rpart_nodes <- function(model, fit) {
  frame <- model$frame
  id <- as.double(row.names(frame))
  inner <- frame$var != "<leaf>"
  first <- cumsum(c(1L, inner + frame$ncompete + frame$nsurrogate))
  depth <- as.integer(floor(log2(id + 0.5)))
  # Each node starts a stretch of the unit interval, which its children halve.
  start <- double(length(id))
  splits <- vector("list", length(id))
  for (i in which(inner)) {
    children <- match(2 * id[i] + 0:1, id)
    splits[[i]] <- rpart_split(model, fit, first[i], frame$n[children])
    if (splits[[i]]$swapped) {
      children <- rev(children)
    }
    start[children] <- start[i] + c(0, 2^-(depth[i] + 1))
  }
  source <- order(start, depth)

  tree <- fit$tree
  tree$shares <- tree$held_from <- NULL
  tree <- lapply(tree, rep, length(id))
  tree$depth <- depth[source]
  tree$parent <- match(id[source] %/% 2, id[source])
  tree$right[tree$parent[-1L]] <- seq_along(id)[-1L]
  tree$n <- as.integer(sum_upwards(cbind(1 - inner[source]), tree))
  tree$penalty <- as.double(inner[source])
  for (i in which(inner[source])) {
    split <- splits[[source[i]]]
    for (field in setdiff(names(split), "swapped")) {
      tree[[field]][[i]] <- split[[field]]
    }
  }
  list(tree = tree, source = source)
}

# The fields of the split in some `row` of rpart's, and whether its children are
# `swapped` to put low values on the left. `sizes` are their numbers of rows.
rpart_split <- function(model, fit, row, sizes) {
  p <- fit$predictors
  name <- rownames(model$splits)[row]
  terms <- sub("^`(.*)`$", "\\1", attr(model$terms, "term.labels"))
  j <- match(name, paste0(terms[p$term], ifelse(is.na(p$column), "", p$column)))
  if (is.na(j)) {
    abort(
      "import",
      "The tree's term ", enumerate(name), " cannot be converted. Make it a ",
      "column of the data, and fit the same tree to that."
    )
  }
  index <- model$splits[row, "index"]
  swapped <- model$splits[row, "ncat"] == 1
  larger_first <- sizes[1L] >= sizes[2L]
  if (!p$kind[j] %in% labelled_kinds) {
    between_days <- p$kind[j] == "date" && index %% 0.5 == 0
    return(list(
      variable = j,
      threshold = if (between_days) ceiling(index) - 1 else just_below(index),
      missing_left = larger_first != swapped,
      swapped = swapped
    ))
  }
  # Whether each level, and then NA, goes to rpart's first child, if known.
  to_first <- if (p$kind[j] == "logical") {
    c(!swapped, swapped, NA)
  } else {
    at <- match(c(p$levels[[j]], NA), as_utf8(attr(model, "xlevels")[[name]]))
    c(TRUE, NA, FALSE)[model$csplit[index, ][at]]
  }
  to_first[is.na(to_first)] <- larger_first
  missing_first <- to_first[length(to_first)]
  to_first <- to_first[-length(to_first)]
  if (p$kind[j] == "ordered") {
    return(list(
      variable = j,
      threshold = as.double(sum(to_first == to_first[1L])),
      missing_left = missing_first == to_first[1L],
      swapped = !to_first[1L]
    ))
  }
  if (all(to_first != missing_first)) {
    # The level NA stands alone.
    return(list(
      variable = j,
      threshold = Inf,
      missing_left = FALSE,
      swapped = missing_first
    ))
  }
  list(
    variable = j,
    levels = which(to_first != larger_first),
    levels_left = !larger_first,
    missing_left = missing_first,
    swapped = FALSE
  )
}

# Gives the nodes rpart's predictions, which differ from their rows' own where
# surrogates moved rows or rates were shrunk, and the losses that go with them.
with_rpart_values <- function(fit, model, source, rows) {
  fit$tree$held_from <- NULL
  fit <- rpart_values(fit, model, model$frame[source, ], rows)
  tree <- fit$tree
  above <- c(Inf, tree$penalty[tree$parent[-1L]])
  loss_at <- function(cp) sum(tree$loss[tree$penalty <= cp & cp < above])
  if (tree$loss[1L] > 0) {
    fit$path$rel_error <- vapply(fit$path$cp, loss_at, 0) / tree$loss[1L]
  }
  with_training(
    fit,
    rows$response,
    rows$weights,
    rows$leaf,
    tree$value[rows$leaf]
  )
}

rpart_values <- function(fit, model, frame, rows) UseMethod("rpart_values")

#' @export
rpart_values.cart_regressor <- function(fit, model, frame, rows) {
  fit$tree$value <- frame$yval
  fit$tree$loss <- losses_as_leaves(fit, rows)$nodes
  fit
}

#' @export
rpart_values.cart_classifier <- function(fit, model, frame, rows) {
  classes <- fit$response$classes
  at <- rpart_classes(model, fit)
  counts <- unname(model$frame$yval2[1L, 1L + at])
  priors <- proportions(as.vector(model$parms$prior)[at])
  corrected <- !isTRUE(all.equal(priors, proportions(counts)))
  costs <- model$parms$loss[at, at, drop = FALSE]
  dimnames(costs) <- list(classes, classes)
  fit <- with_decision(
    fit,
    list(
      priors = if (corrected) stats::setNames(priors, classes),
      costs = if (any(costs != 1 - diag(length(at)))) costs
    )
  )
  shares <- frame$yval2[, 1L + at, drop = FALSE]
  if (!is.null(fit$settings$priors)) {
    # Our priors correct for our totals, which include rows that rpart dropped.
    scale <- ifelse(counts > 0, colSums(fit$totals) / counts, 1)
    shares <- shares * rep(scale, each = nrow(shares))
  }
  fit <- with_shares(fit, shares)
  # Where classes tie, rpart's choice may rest on rounding or on its locale.
  chosen <- match(frame$yval, at)
  differs <- function(fit) {
    !(decide_classes(fit, node_shares(fit)) == chosen) %in% TRUE
  }
  tied <- cbind(seq_along(chosen), chosen)[
    differs(fit) & !is.na(chosen),
    ,
    drop = FALSE
  ]
  fit <- with_shares(fit, replace(shares, tied, shares[tied] * (1 + 1e-10)))
  if (any(differs(fit) & is_leaf(fit$tree))) {
    abort(
      "import",
      "A leaf of this tree predicts a class that cartreg would not choose ",
      "from its rows, such as one that no row has. Check the loss matrix."
    )
  }
  tally <- loss_tally(fit, rows)
  tally$counts <- sum_upwards(tally$counts, fit$tree)
  fit$tree$loss <- criterion_of(fit$settings)$impurity$losses(tally)
  fit
}

with_shares <- function(fit, weights) {
  shares <- weights / rowSums(weights)
  fit$tree$shares[, seq_len(ncol(shares))] <- shares
  fit$tree$value <- c(shares %*% (seq_len(ncol(shares)) - 1))
  fit
}

# rpart's code for each of a fit's classes.
rpart_classes <- function(model, fit) {
  read <- if (fit$response$kind == "number") as.double else as_utf8
  match(read(fit$response$classes), read(attr(model, "ylevels")))
}
