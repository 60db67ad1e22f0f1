# What a classifier's header says of its event and its decision.

decision_lines <- function(fit) {
  settings <- fit$settings
  priors <- settings$priors
  percents <- format_number(100 * priors)
  lines <- c(
    event_line(fit),
    cost_line(fit),
    if (!is.null(priors)) {
      paste0(
        "Probabilities ", if (!is.null(settings$costs)) "and costs ",
        "are corrected to the priors ",
        toString(paste0(label_text(names(priors)), " ", percents, "%")),
        ". Rates and ", if (!is.null(settings$costs)) "other ",
        "scores are the sample's."
      )
    },
    silent_line(fit)
  )
  unlist(lapply(lines, paragraph))
}

event_label <- function(fit) label_text(fit$response$classes[event_of(fit)])

event_line <- function(fit) {
  if (is.null(event_of(fit))) {
    return(NULL)
  }
  root <- event_stats(fit, 1L)
  threshold <- threshold_text(fit)
  paste0(
    "Event: ", event_label(fit), ", ", rate_text(root$rate), " (",
    event_count_text(fit, root), ")",
    if (!is.null(threshold)) paste(",", threshold)
  )
}

threshold_text <- function(fit) {
  threshold <- if (!is.null(event_of(fit))) event_threshold(fit)
  if (!is.null(threshold)) {
    percent <- format_number(100 * threshold, 4L)
    weighted <- if (model_word(fit) == "weighted") "weighted "
    # The first class wins a tie in cost, but a threshold is strict.
    wins_tie <- is.null(fit$settings$threshold) && event_of(fit) == 1L
    paste0(
      "predicted ", if (wins_tie) "at or ", "above a ", weighted,
      "probability of ", percent, "%"
    )
  }
}

# The probability above which the event is predicted, if a threshold or costs
# set one. Costs do not if a mistake is cheaper than being right.
event_threshold <- function(fit) {
  costs <- class_costs(fit)
  if (!is.null(fit$settings$threshold) || is.null(costs)) {
    return(fit$settings$threshold)
  }
  regret <- costs[cbind(1:2, 2:1)] - diag(costs)
  if (all(regret >= 0) && sum(regret) > 0) regret[-event_of(fit)] / sum(regret)
}

cost_line <- function(fit) {
  costs <- class_costs(fit)
  if (is.null(costs)) {
    return(NULL)
  }
  labels <- label_text(rownames(costs))
  by_pair <- is.matrix(fit$settings$costs)
  items <- if (by_pair) {
    pairs <- outer(labels, labels, paste, sep = " as ")
    paste(t(pairs), format_number(t(costs)))[t(costs) > 0]
  } else {
    paste(labels, format_number(apply(costs, 1L, max)))
  }
  paste(
    if (by_pair) "Cost of predicting" else "Cost of missing",
    if (length(items) > 0L) enumerate(items, "", 12L) else "any class 0"
  )
}

silent_line <- function(fit) {
  event <- fit$response$classes[event_of(fit)]
  leaves <- which(is_leaf(fit$tree))
  undecided <- is.null(c(fit$settings$costs, fit$settings$threshold))
  speaks <- undecided && length(event) == 1L && length(leaves) > 1L
  speaks <- speaks && !is_guided(fit$settings)
  if (speaks && !event %in% node_classes(fit, leaves)) {
    paste0(
      "No leaf predicts ", event_label(fit), ". Give set_decision() costs or ",
      "a threshold."
    )
  }
}

# Rates have a decimal, and more where the rarer outcome needs them.
rate_text <- function(rate, digits = NULL) {
  if (!is.null(digits)) {
    return(share_text(rate, digits))
  }
  rare <- pmin(rate, 1 - rate)
  decimals <- pmin(pmax(-1 - floor(log10(pmax(rare, 1e-9))), 1), 5)
  percent_text(rate, replace(decimals, is.na(rare) | rare <= 1e-12, 0))
}

# As in "51 of 520", for some `event_stats()`.
event_count_text <- function(fit, stats) {
  weighted <- has_case_weights(fit)
  text <- function(x) with_commas(format_number(x, if (weighted) 4L else 1L))
  paste(
    text(stats$events),
    if (weighted) "of weight" else "of",
    text(stats$total)
  )
}

has_case_weights <- function(fit) {
  any(rowSums(fit$totals) != fit$tree$n * is_leaf(fit$tree))
}

# What happened in some nodes, in words: the event's `rate`, `count` and `lift`,
# and the `model`'s probability, which is NA where it is the same as the rate.
event_text <- function(fit, nodes, digits) {
  stats <- event_stats(fit, nodes)
  model <- node_shares(fit, nodes)[, event_of(fit)]
  empty <- is.na(stats$rate)
  rate <- replace(stats$rate, empty, 0)
  lift <- format_number(stats$lift, 2L)
  # Two numbers in a row would be hard to read.
  label <- sub("^(-?[0-9])", "are \\1", event_label(fit))
  list(
    rate = ifelse(
      empty,
      "no rows",
      paste(rate_text(rate, digits), label)
    ),
    count = ifelse(empty, NA, event_count_text(fit, stats)),
    lift = ifelse(is.na(stats$lift), NA, paste("lift", lift)),
    model = ifelse(
      empty | abs(model - rate) > 1e-9,
      paste(model_word(fit), rate_text(model, digits)),
      NA
    )
  )
}

# Class weights make a probability something other than a forecast.
model_word <- function(fit) {
  settings <- fit$settings
  reweighted <- !is.null(settings$class_weights) && is.null(settings$priors)
  if (reweighted) "weighted" else "predicted"
}

# The observed share of each node's class, in words, where class weights or
# priors keep its probability from saying that. Otherwise NA.
observed_text <- function(fit, nodes, digits) {
  text <- rep(NA_character_, length(nodes))
  if (is_reweighted(fit)) {
    counts <- observed_counts(fit, nodes)
    decided <- decide_classes(fit, node_shares(fit, nodes))
    share <- counts[cbind(seq_along(nodes), decided)] / rowSums(counts)
    some <- !is.na(share)
    text[some] <- paste("observed", share_text(share[some], digits))
  }
  text
}

# Joins vectors of text element by element, leaving out what is NA.
join_present <- function(parts, with = ", ") {
  join <- function(a, b) {
    ifelse(is.na(a), b, ifelse(is.na(b), a, paste0(a, with, b)))
  }
  Reduce(join, parts)
}
