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
  "upr"
)

leaves_view <- function(fit, options) {
  report <- report_leaves(fit, view_data(fit, options), options$weights, 0.95)
  leaf_report_view(report, options)
}

leaf_report_view <- function(report, options) {
  level <- percent_text(attr(report, "level"), attr(report, "level") > 0.99)
  size <- pmax(report$share, report$training_share)
  rows <- report[utils::head(order(-size), most_rows(options, 10)), ]
  classes <- rows[["class"]]
  rows <- rows[order(classes %||% double(nrow(rows)), -rows$predicted), ]
  moved <- !isTRUE(all.equal(rows$share, rows$training_share))
  inks <- view_inks(options$palette)
  shown <- c(TRUE, TRUE, moved)
  key <- new_key(
    c("Predicted", paste0("Actual, ", level, " interval"), "In training")[
      shown
    ],
    c(inks[c("model", "data")], "line")[shown],
    dash = c(0L, 1L, 0L)[shown],
    shape = c(18L, 16L, 15L)[shown]
  )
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

actual_panel <- function(rows, name, limits) {
  classes <- !is.null(rows[["class"]])
  values <- range(rows$predicted, rows$actual, finite = TRUE)
  # The wide intervals of small leaves run off the axis, rather than squeeze it.
  reach <- values + c(-1, 1) * if (diff(values) > 0) diff(values) / 2 else Inf
  ends <- pmin(pmax(c(rows$lwr, rows$upr), reach[1L]), reach[2L])
  ticks <- function(limits) percent_ticks(pmin(pmax(limits, 0), 1))
  axis <- number_axis("", c(values, ends), if (classes) ticks else number_ticks)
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
      row_intervals(rows$actual, rows$lwr, rows$upr, axis, 2L),
      predicted
    ),
    label = if (classes) "Share of its class" else name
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
  missed <- report$predicted < report$lwr | report$predicted > report$upr
  missed <- missed[!is.na(missed)]
  verdict <- if (any(missed)) {
    sprintf(
      "The prediction is outside %s of %s.",
      format_count(sum(missed)),
      count_of(length(missed), "interval")
    )
  } else {
    "No prediction is outside its interval."
  }
  empty <- sum(report$n == 0)
  rest <- c(
    if (empty > 0L) {
      paste0("No row reaches ", count_of(empty, "leaf", "leaves"), ".")
    },
    if (drawn < nrow(report)) {
      sprintf(
        "The largest %d of %s leaves are drawn.",
        drawn,
        format_count(nrow(report))
      )
    }
  )
  c(
    paste0(count_of(sum(report$n), "row"), ". ", verdict),
    if (length(rest) > 0L) paste(rest, collapse = " ")
  )
}
