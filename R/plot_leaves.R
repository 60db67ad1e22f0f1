# The view of a leaf report: predicted against actual, and the shares of rows.

leaves_columns <- c(
  "leaf",
  "rule",
  "n",
  "share",
  "training_share",
  "predicted",
  "actual",
  "lwr",
  "upr",
  "psi"
)

leaves_view <- function(fit, options) {
  report <- report_leaves(fit, options$data, options$weights, 0.95)
  leaf_report_view(report, options)
}

leaf_report_view <- function(report, options) {
  by <- attr(report, "by", exact = TRUE)
  if (!is.null(by) && length(unique(report[[by]])) > 1L) {
    return(drift_view(report, report[[by]], options))
  }
  level <- percent_text(attr(report, "level"), attr(report, "level") > 0.99)
  size <- pmax(report$share, report$training_share)
  rows <- report[utils::head(order(-size), most_rows(options, 10)), ]
  rows <- in_drawn_order(rows)
  moved <- !isTRUE(all.equal(rows$share, rows$training_share))
  inks <- view_inks(options$palette)
  trained <- !is.null(training_rates(rows))
  observed <- !all(is.na(rows$actual))
  actual <- paste0("Actual, ", level, " interval")
  key <- new_key(
    c("Predicted", if (observed) actual else "These rows", "In training"),
    c(inks[c("model", "data")], "line"),
    dash = c(0L, observed, 0L),
    shape = c(18L, 15L + observed, 15L)
  )
  key <- lapply(key, `[`, c(TRUE, TRUE, moved || trained))
  shares <- list(
    x = c(share_axis(max(size)), fixed = TRUE),
    marks = list(
      if (moved) row_bars(rows$training_share, c(0, 0.35), series = 3L),
      row_bars(rows$share, c(-0.35, 0.35 * !moved), series = 2L)
    ),
    label = "Share of rows"
  )
  name <- attr(report, "response")
  new_picture(
    paste("Leaves of the tree for", name),
    leaves_notes(report, nrow(rows)),
    y = leaves_axis(rows, options),
    key = key,
    panels = list(actual_panel(rows, name, options$xlim), shares),
    one_row = TRUE
  )
}

# From the highest prediction down, within each class if there is no event.
in_drawn_order <- function(rows) {
  classes <- rows[["event"]] %||% rows[["class"]] %||% double(nrow(rows))
  rows[order(classes, -rows$predicted), ]
}

# The training rates of classes, unless they are the predictions.
training_rates <- function(rows) {
  rates <- rows[["training_rate"]]
  if (any(abs(rates - rows$predicted) > 1e-9, na.rm = TRUE)) rates
}

outcome_label <- function(rows, name) {
  if (!is.null(rows[["event"]])) {
    paste("Rate of", visible_labels(as.character(rows$event[1L])))
  } else if (!is.null(rows[["class"]])) {
    "Share of its class"
  } else {
    name
  }
}

actual_panel <- function(rows, name, limits) {
  classes <- !is.null(rows[["class"]])
  trained <- training_rates(rows)
  values <- range(rows$predicted, rows$actual, trained, finite = TRUE)
  # The wide intervals of small leaves run off the axis, rather than squeeze it.
  reach <- values + c(-1, 1) * if (diff(values) > 0) diff(values) / 2 else Inf
  ends <- pmin(pmax(c(rows$lwr, rows$upr), reach[1L]), reach[2L])
  ticks <- if (classes) share_ticks else number_ticks
  axis <- number_axis("", c(values, ends), ticks)
  axis <- with_limits(axis, limits)
  at <- rev(seq_len(nrow(rows)))
  predicted <- list(
    mark(
      "dots",
      x = rows$predicted,
      y = at,
      series = 1L,
      shape = 18L,
      size = 1.5
    )
  )
  list(
    x = axis,
    marks = c(
      list(mark(
        "dots",
        x = trained,
        y = at,
        series = 3L,
        shape = 15L,
        size = 1.4
      )),
      if (!all(is.na(rows$actual))) {
        row_intervals(rows$actual, rows$lwr, rows$upr, axis, 2L)
      },
      predicted
    ),
    label = outcome_label(rows, name)
  )
}

# An axis of the leaves' rules if they all have room, or else of their ids.
leaves_axis <- function(rows, options) {
  class <- if (!is.null(rows[["class"]])) paste(":", rows[["class"]])
  axis <- rows_axis(paste0("node ", rows$leaf, class))
  rules <- one_line(paste0(rows$rule, class, " [", rows$leaf, "]"))
  columns <- min(0.8 * options$room()[1L], 60)
  lines <- lapply(rules, wrap_text, columns, ".+?(?: (?=and )|$)")
  most <- min(max(most_rows(options, 10) %/% (1.3 * nrow(rows)), 1), 3)
  if (all(lengths(lines) <= most, text_columns(unlist(lines)) <= columns)) {
    axis$labels <- rev(vapply(lines, paste, "", collapse = "\n"))
  }
  axis
}

leaves_notes <- function(report, drawn) {
  # Class weights and priors move a prediction off the observed rate on purpose.
  reweighted <- isTRUE(attr(report, "reweighted"))
  expected <- if (reweighted) report[["training_rate"]] else report$predicted
  subject <- if (reweighted) "training rate" else "prediction"
  missed <- expected < report$lwr | expected > report$upr
  missed <- missed[!is.na(missed)]
  verdict <- if (all(is.na(report$actual))) {
    "They have no outcomes."
  } else if (any(missed)) {
    sprintf(
      "The %s is outside %s of %s.",
      subject,
      format_count(sum(missed)),
      count_of(length(missed), "interval")
    )
  } else {
    paste("No", subject, "is outside its interval.")
  }
  empty <- sum(report$share == 0)
  whole <- abs(sum(report$training_share) - 1) < 1e-9
  rest <- c(
    if (whole && sum(report$psi) > 1e-9) {
      sprintf("Stability index (PSI) %.3f.", sum(report$psi))
    },
    if (empty > 0L) {
      paste0("No row reaches ", count_of(empty, "leaf", "leaves"), ".")
    },
    drawn_leaves_note(drawn, nrow(report))
  )
  c(
    paste0(count_of(sum(report$n), "row"), ". ", verdict),
    if (length(rest) > 0L) paste(rest, collapse = " ")
  )
}

drawn_leaves_note <- function(drawn, all) {
  if (drawn < all) {
    sprintf("The largest %d of %s leaves are drawn.", drawn, format_count(all))
  }
}
