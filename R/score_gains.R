#' See how well a tree ranks its rows
#'
#' Orders the rows by falling prediction, and shows how much of the outcome the
#' top of that list holds: the events of a classifier, or the total of a count
#' or an amount. `plot(fit, type = "lift")` and `"calibration"` draw it.
#'
#' Everything but `predicted` is as observed, so class weights, priors and costs
#' play no part in it. With case weights, the rates and shares are weighted.
#' With an exposure, `predicted` and `actual` are rates, and `share_of_rows` is
#' the share of the exposure. `actual` is always a mean, even for a tree of
#' quantiles. Rows with a missing response are skipped.
#'
#' @inheritParams leaf_report
#' @param newdata A data frame or [lazy table][cartreg-databases] with the
#'   response and any exposure, or `NULL` for the training rows, which flatter a
#'   tree.
#' @param bins A whole number: how many groups of about equal weight to make.
#'   Rows with the same prediction stay together, so there may be fewer. If
#'   `NULL`, each leaf is a group, but leaves with equations are cut into
#'   tenths.
#' @param event A string: the class to rank by. By default the fit's `event`. It
#'   is needed if there are more than two classes.
#' @return A data frame with a row for each group that has rows:
#'   * `leaf` and `rule`, as in [tree_rules()], or else the number of the `bin`;
#'   * `n`, its rows, and their `weight`, times any exposure;
#'   * `predicted` and `actual`, its mean prediction and outcome;
#'   * `lift`, its `actual` over that of all rows;
#'   * `share_of_rows` and `share_of_events`, in this group and those above it.
#'
#'   `lift` and `share_of_events` are `NA` unless the outcome's total is above
#'   0.
#' @seealso [class_metrics()] and [regression_metrics()] for single scores, and
#'   [leaf_report()] for intervals. `vignette("decisions")` works an example.
#' @examples
#' odd <- seq(1, 1000, by = 2)
#' fit <- cart_classifier(mag >= 5 ~ ., quakes[odd, ], max_leaves = 5)
#' gains_table(fit, quakes[-odd, ])
#' plot(fit, type = "lift", data = quakes[-odd, ])
#'
#' stations <- cart_regressor(stations ~ ., quakes[odd, ], leaf = "linear")
#' gains_table(stations, quakes[-odd, ])
#' plot(stations, type = "calibration", data = quakes[-odd, ])
#' @export
gains_table <- function(
  fit,
  newdata = NULL,
  weights = NULL,
  bins = NULL,
  event = NULL
) {
  fit <- as_current(fit)
  weights <- if (!missing(weights)) rlang::enquo(weights)
  if (!is.null(bins)) {
    bins <- check_number(bins, "bins", 1, 1000, whole = TRUE)
  }
  events <- ranked_classes(fit, event)
  if (length(events) > 1L) {
    abort(
      "argument",
      "This tree has ", length(events), " classes. Name the one to rank by, ",
      "as in `event = \"", events[1L], "\"`."
    )
  }
  rows <- read_rows(fit, newdata, weights, "report")
  gains <- gains_of(fit, rows, events, bins)[[1L]]
  if (is.null(gains$leaf)) {
    return(gains)
  }
  list2DF(append(gains, list(rule = rule_text(fit, gains$leaf)), 1L))
}

# The classes that rows are ranked by: the event, or else each of them. NULL for
# numbers.
ranked_classes <- function(fit, event = NULL) UseMethod("ranked_classes")

#' @export
ranked_classes.cart_regressor <- function(fit, event = NULL) {
  if (!is.null(event)) {
    abort("task", "`event` is for classes, and this tree predicts numbers.")
  }
}

#' @export
ranked_classes.cart_classifier <- function(fit, event = NULL) {
  classes <- fit$response$classes
  if (is.null(event)) {
    return(classes[event_of(fit) %||% TRUE])
  }
  check_choice(as.character(event), "event", classes)
}

# A gains table, without rules, for each of the `events`, or one for numbers.
gains_of <- function(fit, rows, events, bins) {
  bins <- bins %||% if (has_equations(fit$settings)) 10
  lapply(ranked_cells(fit, rows, events, bins), function(cells) {
    at <- which(cells$w > 0)
    at <- at[order(-cells$p[at])]
    cells <- lapply(cells, `[`, at)
    if (is.null(bins)) {
      return(list2DF(c(list(leaf = at), gains_columns(cells))))
    }
    cells <- bin_cells(cells, bins)
    list2DF(c(list(bin = seq_along(cells$p)), gains_columns(cells)))
  })
}

gains_columns <- function(cells) {
  total <- if (sum(cells$wy) > 0) sum(cells$wy) else NA_real_
  actual <- cells$wy / cells$w
  list(
    n = if (sum(cells$n) < 2^31) as.integer(cells$n) else cells$n,
    weight = cells$w,
    predicted = cells$p,
    actual = actual,
    lift = actual / (total / sum(cells$w)),
    share_of_rows = cumsum(cells$w) / sum(cells$w),
    share_of_events = cumsum(cells$wy) / total
  )
}

# Rows of one prediction go to the bin that holds the middle of their weight.
# One on an edge goes to the later bin, however the sums were rounded.
bin_edges <- function(bins) seq_len(bins) / bins - 1e-10

bin_cells <- function(cells, bins) {
  tie <- cumsum(!duplicated(cells$p))
  w <- c(rowsum(cells$w, tie))
  bin <- findInterval((cumsum(w) - w / 2) / sum(w), bin_edges(bins))[tie]
  cells$p <- cells$p * cells$w
  cells <- lapply(cells, function(x) c(rowsum(as.double(x), bin)))
  replace(cells, "p", list(cells$p / cells$w))
}

# Cells are rows that share a prediction, which are nodes unless the leaves have
# equations: a list of their `n`, `w` and `wy`, as in node_stats(), and their
# prediction `p`. This gives a list of them for each outcome to rank by.
ranked_cells <- function(fit, rows, events, bins) UseMethod("ranked_cells")

#' @export
ranked_cells.cart_classifier <- function(fit, rows, events, bins) {
  groups <- class_groups(rows, fit)
  w <- groups$w
  shares <- with_priors(groups$shares, fit)
  lapply(match(events, colnames(shares)), function(k) {
    list(n = groups$n, w = rowSums(w), wy = w[, k], p = shares[, k])
  })
}

#' @export
ranked_cells.cart_regressor <- function(fit, rows, events, bins) {
  if (has_equations(fit$settings)) {
    return(list(equation_cells(rows, fit, bins)))
  }
  stats <- node_stats(rows, fit, c("n", "w", "wy"))
  w <- stats$w * stats$unit[["w"]]
  wy <- stats$wy * prod(stats$unit)
  list(list(n = stats$n, w = w, wy = wy, p = fit$tree$value))
}

equation_cells <- function(rows, fit, bins) UseMethod("equation_cells")

#' @export
equation_cells.cartreg_rows <- function(rows, fit, bins) {
  ones <- as.double(!is.na(rows$y))
  w <- product(rows[["w"]], ones)
  list(n = product(rows$counts, ones), w = w, wy = w * rows$y, p = rows$value)
}

# The database fills the bins, which bin_cells() then leaves as they are.
#' @export
equation_cells.cartreg_lazy <- function(rows, fit, bins) {
  nest <- function(...) sql_subquery(sql_select(...))
  sums <- sprintf("SUM(%s)", c(rows$k, rows$w, paste(rows$w, "*", rows$y)))
  names(sums) <- c("cases", "mass", "total")
  from <- lazy_source(rows, c(p = sql_rate_of(fit, NULL, rows$table$db)))
  from <- nest(c("p", sums), from, rows$counted, "p")
  middle <- "(SUM(mass) OVER (ORDER BY p DESC) - mass / 2) / SUM(mass) OVER ()"
  from <- nest(c("p", names(sums), place = middle), from)
  tests <- paste("place <", sql_number(bin_edges(bins), rows$table$db))
  bin <- sql_search(tests, sql_whole(seq_len(bins)))
  from <- nest(c("p", names(sums), part = bin), from)
  cells <- c(
    n = "SUM(cases)",
    w = "SUM(mass)",
    wy = "SUM(total)",
    p = "SUM(mass * p) / SUM(mass)"
  )
  lapply(lazy_select(rows$table, cells, from, group = "part"), as.double)
}
