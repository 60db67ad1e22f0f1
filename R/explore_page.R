# What the explorer's script is given. inst/htmlwidgets/explorer/types.js says
# what each part means. Nodes, predictors and classes are counted from 0 there.

explorer_page <- function(
  fit,
  newdata,
  data,
  weights,
  max_leaves,
  palette,
  names
) {
  whole <- as_current(fit)
  most <- check_number(max_leaves, "max_leaves", 1, whole = TRUE)
  if (!is.null(palette)) {
    check_palette(palette, "palette")
  }
  count <- sum(is_leaf(whole$tree))
  fit <- if (count > most) best_subtree(whole, most, data) else whole
  leaves <- sum(is_leaf(fit$tree))
  needs_data <- has_equations(fit$settings) || is_solved(fit)
  names$pruning <- if (needs_data) paste0(", data = ", names$data) else ""
  names$tree <- if (count > most) {
    sprintf("prune_tree(%s, leaves = %d%s)", names$fit, leaves, names$pruning)
  } else {
    names$fit
  }
  own <- if (!is.null(data)) own_rows(fit, data)
  held <- if (!is.null(newdata)) read_rows(fit, newdata, weights, "report")
  look <- outcome_look(fit, palette, NULL)
  notices <- c(
    if (count > most) subtree_notice(count, leaves),
    sprintf(
      "The rules and the form are in the columns that %s makes.",
      preprocessor_name(fit)
    )
  )
  averaged <- if (has_equations(fit$settings)) {
    "A node shows its rows' average. Terms make their predictions differ."
  }
  words <- list(
    title = paste(tree_title(fit), "tree for", one_line(value_name(fit))),
    response = one_line(value_name(fit)),
    unit = if (is.null(fit$counted)) "row" else "case",
    about = paste(header_lines(whole), collapse = "\n"),
    shading = paste(c(look$note, averaged), collapse = " "),
    notice = if (length(notices) > 0L) paste(notices, collapse = " "),
    exposure = if (!is.null(fit$exposure)) one_line(fit$exposure$name),
    prunable = !is_solved(fit),
    least = least_reason(fit)
  )
  c(
    lapply(words, jsonlite::unbox),
    list(
      names = lapply(names, jsonlite::unbox),
      nodes = explorer_nodes(fit, look),
      predictors = explorer_predictors(fit),
      credits = one_line(unique(credited_names(fit))[used_credits(fit)]),
      path = explorer_path(fit, newdata, weights),
      scores = explorer_scores(fit),
      sets = c(
        list(training_sums(fit, own)),
        if (!is.null(held)) list(row_sums(fit, held, "Held-out"))
      ),
      rivals = if (!is.null(own)) explorer_rivals(own, names)
    ),
    explorer_outcome(fit, look),
    explorer_terms(fit)
  )
}

# The page keeps no fitted values, so it can do without the rows behind them.
best_subtree <- function(fit, most, data) {
  if (is.null(data) && has_equations(fit$settings)) {
    fit$training <- NULL
  }
  prune_tree(fit, leaves = most, data = data)
}

subtree_notice <- function(count, leaves) {
  paste0(
    "The tree has ", count_of(count, "leaf", "leaves"), ". This page holds ",
    "its best subtree of ", format_count(leaves), ", and its node numbers, ",
    "scores and predictions are that subtree's."
  )
}

explorer_nodes <- function(fit, look) {
  tree <- fit$tree
  nodes <- seq_along(tree$n)
  splits <- which(!is_leaf(tree))
  rank <- integer(length(nodes))
  rank[splits[order(-tree$penalty[splits])]] <- seq_along(splits)
  steps <- node_conditions(fit, nodes, merged = FALSE)
  branch <- branch_text(steps, fit$predictors, 18L, "\u2264")
  list(
    right = replace(tree$right - 1L, is_leaf(tree), 0L),
    variable = match(tree$variable, model_predictors(fit), 0L) - 1L,
    threshold = replace(tree$threshold, is.na(tree$threshold), 0),
    missingLeft = as.integer(tree$missing_left %in% TRUE),
    levelsLeft = as.integer(tree$levels_left %in% TRUE),
    levels = by_node_id(tree$levels),
    rank = rank,
    byHand = hand_splits(tree) - 1L,
    fill = look$fill(nodes),
    branch = c("", branch),
    condition = c("", narrowed_conditions(fit))
  )
}

# The elements of a list by node that are not empty, named by their node.
by_node_id <- function(x) {
  at <- which(lengths(x) > 0L)
  stats::setNames(as.list(x[at]), as.character(at - 1L))
}

# For each node but the root, all that its path says of its parent's predictor.
narrowed_conditions <- function(fit) {
  tree <- fit$tree
  paths <- node_conditions(fit, seq_along(tree$n))
  last <- paths$variable == tree$variable[tree$parent[paths$node]]
  conditions <- named_levels(lapply(paths, `[`, last), fit$predictors)
  condition_text(conditions, fit$predictors)
}

used_credits <- function(fit) {
  sort(unique(credited_columns(fit)[model_predictors(fit)]))
}

explorer_predictors <- function(fit) {
  p <- fit$predictors
  credit <- match(credited_columns(fit), used_credits(fit)) - 1L
  lapply(model_predictors(fit), function(j) {
    unit <- p$unit[j]
    if (p$kind[j] == "time" && unit %in% c("", NA)) {
      unit <- suppressWarnings(Sys.timezone())
    }
    facts <- list(
      name = one_line(p$name[j]),
      kind = p$kind[j],
      unit = unit,
      credit = credit[j]
    )
    levels <- one_line(p$levels[[j]])
    c(lapply(facts, jsonlite::unbox), list(levels = levels))
  })
}

explorer_path <- function(fit, newdata, weights) {
  path <- fit$path
  at <- which(path$leaves <= sum(is_leaf(fit$tree)))
  tested <- if (!is.null(newdata)) {
    suppressWarnings(
      test_errors(fit, newdata, weights),
      classes = "cartreg_warning"
    )
  }
  errors <- list(path$rel_error, path$cv_error, tested)
  errors <- lapply(errors, function(x) if (!is.null(x)) signif(x[at], 4L))
  list(leaves = as.integer(path$leaves[at]), errors = errors)
}

# What the nodes predict, and the key to their colours.
explorer_outcome <- function(fit, look) UseMethod("explorer_outcome")

#' @export
explorer_outcome.cart_regressor <- function(fit, look) {
  scale <- look$scale
  list(
    numbers = list(
      value = fit$tree$value,
      text = look$text(seq_along(fit$tree$n)),
      colours = scale$colours[seq(1L, 101L, by = 25L)],
      limits = value_text(scale$limits)
    )
  )
}

#' @export
explorer_outcome.cart_classifier <- function(fit, look) {
  shares <- node_shares(fit)
  event <- event_of(fit)
  decision <- if (!is.null(event)) {
    list(
      event = jsonlite::unbox(event - 1L),
      thresholds = threshold_grid(fit),
      own = jsonlite::unbox(match(own_threshold(fit), threshold_grid(fit)) - 1L)
    )
  }
  list(
    classes = list(
      labels = label_text(fit$response$classes),
      colours = look$key$colour,
      shares = shares,
      decided = decide_classes(fit, shares) - 1L,
      text = look$share(seq_along(fit$tree$n)),
      decision = decision
    )
  )
}

own_threshold <- function(fit) event_threshold(fit) %||% 0.5

# The stops of the slider, which are closer where a rare event needs them.
threshold_grid <- function(fit) {
  sort(unique(c(0:9 / 1000, 1:100 / 100, own_threshold(fit))))
}
