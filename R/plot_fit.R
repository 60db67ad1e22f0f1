# The view of a tree's predictions over its one or two predictors.
#
# Here an axis (see plot_axes.R) also has `variable`, the index of its
# predictor, and `values`, the places of the rows along it. If its ticks are
# levels, it has their `codes`.

fit_view <- function(fit, options) {
  variables <- plotted_predictors(fit)
  if (is.null(options$data)) {
    abort(
      "argument",
      "`type = \"fit\"` needs `data`, because a fit keeps no copy of its ",
      "predictors. Write `plot(fit, type = \"fit\", data = your_data)`."
    )
  }
  if (is_lazy(options$data)) {
    as_frame(options$data, options$argument)
  }
  rows <- read_rows(fit, options$data, NULL, "metric", options$argument)
  if (!all(variables %in% used_predictors(fit))) {
    rows <- with_all_columns(rows, fit)
    fit <- rows$fit
  }
  columns <- rows$columns
  y <- rows$response / (rows$exposure %||% 1)
  fit$response$name <- value_name(fit)
  # A class that training did not have has no colour.
  classes <- fit$response$classes
  shown <- is.finite(y) & (is.null(classes) | y < length(classes))
  shown <- shown & (rows$used %||% TRUE)
  for (j in variables) {
    unseen <- fit$predictors$kind[j] %in% labelled_kinds & columns[[j]] == 0
    shown <- shown & is.finite(columns[[j]]) & !unseen
  }
  if (!any(shown)) {
    abort(
      "empty",
      sprintf("There is nothing to draw: no row of `%s` ", options$argument),
      "has both a response and known, finite values of ",
      enumerate(fit$predictors$name[variables]), "."
    )
  }
  # A row has a dot for each of its cases, unless those are too many.
  cases <- rows$counts %||% rep(1, length(y))
  per_dot <- ceiling(sum(cases[shown]) / max(20000, sum(shown)))
  dots <- rep(which(shown), ceiling(cases[shown] / per_dot))
  note <- drawn_note(fit, sum(cases[shown]), sum(cases, na.rm = TRUE), per_dot)
  columns <- lapply(columns, `[`, dots)
  axes <- lapply(seq_along(variables), function(k) {
    limits <- options[[c("xlim", "ylim")[k]]]
    with_limits(fit_axis(fit, variables[k], columns, k), limits)
  })
  picture <- if (length(axes) == 1L) steps_picture else partition_picture
  picture(fit, axes, y[dots], note, options)
}

drawn_note <- function(fit, shown, all, per_dot) {
  leaves <- which(is_leaf(fit$tree))
  conditions <- node_conditions(fit, leaves)
  hidden <- length(unique(conditions$node[!conditions$observed]))
  paste0(
    count_of(length(leaves), "leaf", "leaves"),
    if (hidden > 0L) {
      sprintf(" (%s for missing values, not drawn)", format_count(hidden))
    },
    ". Dots are the ",
    count_of(shown, if (shown == all) "row" else "complete row"),
    if (shown < all) paste(" of", format_count(all)),
    if (per_dot > 1) paste(", up to", format_count(per_dot), "to a dot"), "."
  )
}

plotted_predictors <- function(fit) {
  names <- fit$predictors$name
  variables <- seq_along(names)
  if (length(variables) > 2L) {
    variables <- used_predictors(fit)
  }
  if (!length(variables) %in% 1:2) {
    abort(
      "argument",
      "`type = \"fit\"` draws one or two predictors, but this tree uses ",
      if (length(variables) == 0L) "none" else enumerate(names[variables]),
      ". Fit a tree on one or two, or use `type = \"",
      names(score_views(fit))[1L], "\"`."
    )
  }
  variables
}

fit_axis <- function(fit, variable, columns, side) {
  predictor <- lapply(fit$predictors, `[[`, variable)
  values <- columns[[variable]]
  axis <- predictor_axis(predictor, values)
  if (isTRUE(axis$named)) {
    axis$codes <- if (predictor$kind == "category") {
      levels_by_prediction(fit, variable, columns)
    } else {
      axis$at
    }
    axis$labels <- axis$labels[axis$codes]
    values <- match(values, axis$codes)
    values <- values + 0.6 * scatter(length(values), side)
  }
  c(axis, list(variable = variable, values = values))
}

# Offsets from -0.5 to 0.5 that look random, and use no random numbers.
scatter <- function(count, side) {
  turn <- c(0.7548776662, 0.5698402910)[side]
  (seq_len(count) * turn + 0.5) %% 1 - 0.5
}

# A predictor's level codes, from the lowest mean prediction to the highest.
# Each level is tried in the same rows, so those that the tree treats alike end
# up side by side.
levels_by_prediction <- function(fit, variable, columns) {
  codes <- seq_along(fit$predictors$levels[[variable]])
  rows <- round(seq(1, length(columns[[variable]]), length.out = 100L))
  grid <- lapply(columns, function(x) rep(x[rows], length(codes)))
  grid[[variable]] <- rep(as.double(codes), each = 100L)
  value <- route_columns(fit, grid, 100L * length(codes), leaves = FALSE)$value
  order(colMeans(matrix(mean_code(value), 100L)))
}

# One number for each row, where a prediction may be a row of probabilities.
mean_code <- function(value) {
  if (is.matrix(value)) c(value %*% seq_len(ncol(value))) else value
}

# The stretches of an axis that each node covers. A node has a row for each run
# of adjacent levels, and none if it is out of view or only for missing values.
leaf_spans <- function(fit, axis, leaf = which(is_leaf(fit$tree))) {
  all <- node_conditions(fit, leaf)
  own <- which(all$variable == axis$variable)
  rule <- lapply(all, `[`, own[match(leaf, all$node[own])])
  shift <- if (isTRUE(axis$named)) 0.5 else 0
  edge <- function(cut) if (shift > 0) floor(cut) + shift else cut
  spans <- data.frame(
    leaf = leaf,
    from = pmax(edge(rule$lower), axis$limits[1L], na.rm = TRUE),
    to = pmin(edge(rule$upper), axis$limits[2L], na.rm = TRUE)
  )
  observed <- !rule$observed %in% FALSE
  listed <- lengths(rule$levels) > 0L
  runs <- lapply(which(listed & observed), function(i) {
    inside <- xor(axis$codes %in% rule$levels[[i]], rule$negated[i])
    change <- diff(c(FALSE, inside, FALSE))
    from <- which(change > 0L) - shift
    to <- which(change < 0L) - shift
    data.frame(leaf = rep(leaf[i], length(from)), from = from, to = to)
  })
  spans <- do.call(rbind, c(list(spans[observed & !listed, ]), runs))
  spans[spans$from < spans$to, ]
}

predict_at <- function(fit, axes, places) {
  columns <- vector("list", length(fit$predictors$name))
  for (k in seq_along(axes)) {
    named <- isTRUE(axes[[k]]$named)
    columns[[axes[[k]]$variable]] <- if (named) {
      as.double(axes[[k]]$codes[round(places[[k]])])
    } else {
      places[[k]]
    }
  }
  route_columns(fit, columns, length(places[[1L]]), leaves = FALSE)$value
}
