# The rival splits that the explorer shows: the best of a few predictors.

# `own` is from own_rows(). Each search reads the whole table, so a large one
# has fewer of them. The cuts and levels of a small node would spell out its
# rows, in predictors that the model does not use.
explorer_rivals <- function(own, names) {
  fit <- own$fit
  tree <- fit$tree
  values <- as.double(length(own$leaf)) * length(own$columns)
  count <- min(
    255,
    max(7, 1.02e8 %/% values),
    sum(tree$n >= min(10L, tree$n[1L]))
  )
  nodes <- sort(utils::head(order(-tree$n), count))
  data <- routed_data(fit, own)
  rivals <- lapply(nodes, node_rivals, fit, data, names)
  stats::setNames(rivals, as.character(nodes - 1L))
}

node_rivals <- function(node, fit, data, names) {
  levels <- lengths(fit$predictors$levels)
  found <- core(core_candidates(fit$tree, levels, data, fit$settings, node))
  loss <- found$left_loss + found$right_loss + found$penalty
  ranked <- order(!found$chosen, loss)
  best <- ranked[!duplicated(found$conditions$variable[ranked])]
  if (is_guided(fit$settings)) {
    # A guided tree may not split on a predictor under `monotone`.
    name <- fit$predictors$name[found$conditions$variable[best]]
    best <- best[!name %in% names(fit$settings$monotone)]
  }
  best <- utils::head(best, 5L)
  best <- best[order(loss[best])]
  conditions <- lapply(found$conditions, `[`, best)
  steps <- named_steps(conditions, fit, node)
  splits <- by_predictor(steps, fit$predictors, split_code)
  list(
    text = condition_text(steps, fit$predictors, most_levels = 6L),
    saved = signif(1 - loss[best] / found$unsplit$loss, 4L),
    chosen = found$chosen[best],
    call = sprintf(
      "set_split(%s, %s, %d, %s)",
      names$tree,
      names$data,
      node,
      splits
    )
  )
}

# A predictor's best split, as set_split() reads it. The bare name asks for that
# split, and stands in for a long list of levels.
split_code <- function(condition, predictor) {
  x <- term_code(predictor$name)
  levels <- condition$levels[[1L]]
  absent <- paste0("is.na(", x, ")")
  if (length(levels) > 12L || condition$omitted > 0L) {
    return(x)
  }
  labels <- string_code(predictor$levels[levels] %||% character())
  test <- if (length(levels) == 1L) {
    paste(x, if (condition$negated) "!=" else "==", labels)
  } else if (length(levels) > 1L) {
    paste0(if (condition$negated) "!", x, " %in% c(", toString(labels), ")")
  } else if (!isTRUE(condition$upper < Inf)) {
    return(absent)
  } else if (predictor$kind == "ordered") {
    paste(x, "<=", string_code(predictor$levels[condition$upper]))
  } else {
    paste(x, "<=", cut_code(condition$upper, predictor))
  }
  if (!predictor$has_missing) {
    return(test)
  }
  paste0(test, if (condition$missing) " | " else " & !", absent)
}
