# The views of a gains table: lift and calibration.

lift_view <- function(fit, options) {
  shown <- view_gains(fit, options, view_report_rows(fit, options), 100)
  some <- which(!vapply(shown$gains, function(gains) anyNA(gains$lift), NA))
  if (length(some) == 0L) {
    abort(
      "empty",
      "Lift needs rows with some events, or with a total above 0. Give `data` ",
      "that has them, or use `type = \"calibration\"`."
    )
  }
  # Rows of one prediction are in no order, so events accrue evenly along them.
  caught <- function(gains, x) {
    ends <- !duplicated(gains$predicted, fromLast = TRUE)
    shares <- rbind(0, gains[ends, c("share_of_rows", "share_of_events")])
    stats::approx(shares, xout = x, rule = 2L, ties = max)$y
  }
  lines <- lapply(some, function(i) {
    gains <- shown$gains[[i]]
    x <- sort(c(gains$share_of_rows, seq_len(200L) / 200))
    y <- caught(gains, x) / x
    dash <- shown$key$dash[i] %||% 1L
    place <- list(
      "lines",
      x = c(0, x),
      y = c(y[1L], y),
      width = 2.5,
      dash = dash
    )
    do.call(mark, c(place, shown$styles[[i]]))
  })
  whole <- fit$exposure$name %||% "rows"
  top <- if (length(shown$gains) == 1L) {
    sprintf(
      "The top 20%% of %s hold %s of the %s.",
      if (is.null(fit$exposure)) "rows" else paste("the", whole),
      share_text(caught(shown$gains[[1L]], 0.2)),
      if (is.null(fit$response$classes)) "total" else "events"
    )
  }
  new_picture(
    paste("Lift for", shown$name),
    c(shown$note, top),
    c(list(mark("rule", y = 1, colour = "line", dash = 2L)), lines),
    number_axis(
      paste0("Share of ", whole, ", highest first"),
      0:1,
      share_ticks
    ),
    number_axis("Cumulative lift", c(0, 1, unlist(lapply(lines, `[[`, "y")))),
    shown$key
  )
}

calibration_view <- function(fit, options) {
  criterion <- criterion_of(fit$settings)
  rows <- view_report_rows(fit, options)
  # A quantile is set against its like, which only leaves can show.
  pooled <- has_equations(fit$settings) || sum(is_leaf(fit$tree)) > 20L
  pooled <- pooled && is.null(criterion$share)
  shown <- view_gains(fit, options, rows, 10, pooled)
  if (!is.null(criterion$share)) {
    if (is_lazy(options$data)) {
      check_summable(fit)
    }
    found <- compare_leaves(fit, group_stats(rows, fit, NULL)[[1L]], 0.025)
    shown$gains[[1L]]$actual <- found$actual[shown$gains[[1L]]$leaf]
  }
  dots <- Map(shown$gains, shown$styles, f = function(gains, style) {
    size <- pmax(3 * sqrt(gains$weight / max(gains$weight)), 0.9)
    place <- list("dots", x = gains$predicted, y = gains$actual, size = size)
    do.call(mark, c(place, style, alpha = 0.8))
  })
  both <- unlist(lapply(shown$gains, `[`, c("predicted", "actual")))
  classes <- !is.null(fit$response$classes)
  axis <- function(side) {
    title <- paste(side, if (classes) "rate" else criterion$value)
    number_axis(title, both, if (classes) share_ticks else number_ticks)
  }
  ideal <- mark("slope", slope = 1, intercept = 0, colour = "line", dash = 2L)
  key <- shown$key
  new_picture(
    paste("Calibration for", shown$name),
    c(
      shown$note,
      paste0(
        "A dot is ", if (pooled) "about a tenth" else "a leaf",
        ". Larger ones have more rows."
      )
    ),
    c(list(ideal), dots),
    axis("Predicted"),
    axis("Actual"),
    if (!is.null(key)) new_key(key$label, key$colour, shape = 16L)
  )
}

view_report_rows <- function(fit, options) {
  data <- view_data(fit, options)
  read_rows(fit, data, options$weights, "report", options$argument)
}

# A list of the `gains` tables to draw, the `styles` of their marks, any `key`,
# the outcome's `name` and a `note` on the rows. They are in `bins` if `pooled`.
view_gains <- function(
  fit,
  options,
  rows,
  bins,
  pooled = has_equations(fit$settings)
) {
  events <- ranked_classes(fit)
  gains <- gains_of(fit, rows, events, if (pooled) bins)
  noun <- if (is.null(options$data)) "training row" else "row"
  shown <- list(
    gains = gains,
    name = value_name(fit),
    note = paste0(count_of(sum(gains[[1L]]$n), noun), ".")
  )
  if (length(events) > 1L) {
    dashes <- rep_len(c(1L, 5L, 4L), length(events))
    shown$key <- new_key(events, class_colours(events, options$palette), dashes)
    shown$styles <- lapply(seq_along(events), function(i) list(series = i))
    shown$note <- paste(shown$note, "Each class is set against the rest.")
  } else {
    shown$name <- event_name(shown$name, events)
    shown$styles <- list(list(colour = view_inks(options$palette)[["data"]]))
  }
  shown
}

event_name <- function(response, event) {
  paste(c(response, visible_labels(as.character(event))), collapse = ": ")
}
