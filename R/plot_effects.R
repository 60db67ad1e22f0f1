# The shared curve of each predictor in a guided tree.

effects_view <- function(fit, options) {
  if (!is_guided(fit$settings)) {
    abort(
      "argument",
      "`type = \"effects\"` draws the shared terms of a guided tree. Fit one ",
      "with `search = \"guided\"`, or use `type = \"importance\"`."
    )
  }
  title <- paste("Shared effects on", value_name(fit))
  curves <- page_curves(fit)
  if (length(curves) == 0L) {
    return(new_picture(title, "This model has no shared terms.", list()))
  }
  link <- page_link(fit)
  most <- max(4L, prod(options$room()) %/% 200)
  hidden <- utils::tail(curves, -most)
  curves <- utils::head(curves, most)
  key <- if (link == "softmax") {
    classes <- fit$response$classes
    colours <- class_colours(classes, options$palette)
    new_key(classes, colours, rep_len(c(1L, 5L, 4L), length(classes)))
  }
  ink <- view_inks(options$palette)[["data"]]
  panels <- lapply(curves, effect_panel, fit, key, ink)
  heights <- lapply(panels, function(panel) lapply(panel$marks, `[[`, "y"))
  own <- sum(page_terms(fit)$node > 1L)
  notes <- c(
    "The predictors that matter most come first.",
    if (length(fit$tree$n) > 1L) {
      paste0(
        "The tree's splits", if (own > 0L) paste(" and", count_of(own, "term")),
        " act as well: see print()."
      )
    },
    if (length(hidden) > 0L) {
      names <- vapply(hidden, `[[`, "", "name")
      paste0("Not shown: ", enumerate(names, "", 4L), ". Lower `cex` for more.")
    }
  )
  up <- switch(
    link,
    identity = paste("Change in", response_title(fit)),
    log = "Multiplier",
    logit = sub("The", "Change in", score_name(fit)),
    softmax = "Change in the class's score"
  )
  ticks <- if (link == "log") multiplier_ticks else number_ticks
  new_picture(
    title,
    paste(notes, collapse = " "),
    y = number_axis(up, unlist(heights), ticks),
    key = key,
    panels = panels
  )
}

# For an axis of logarithms.
multiplier_ticks <- function(limits) {
  at <- grDevices::axisTicks(limits / log(10), log = TRUE)
  # Discounts need a scale too.
  if (limits[1L] < log(0.8) && all(at >= 1)) {
    at <- c(ceiling(10 * exp(limits[1L])) / 10, at)
  }
  list(at = log(at), labels = number_labels(at))
}

# A missing value has a place of its own, at the right.
effect_panel <- function(curve, fit, key, ink) {
  x <- curve$x
  effect <- curve$effect
  missing <- any(curve$missing != 0)
  if (is.null(curve$labels)) {
    axis <- predictor_axis(lapply(fit$predictors, `[[`, curve$variable), x)
    aside <- max(x) + diff(range(x)) / 4
    if (missing) {
      kept <- axis$at <= max(x) - diff(range(x)) / 10
      axis$limits <- padded_range(c(x, aside))
      axis$at <- c(axis$at[kept], aside)
      axis$labels <- c(axis$labels[kept], "NA")
    }
  } else {
    x <- seq_along(x)
    aside <- length(x) + 1
    axis <- level_axis("", c(curve$labels, if (missing) "NA"))
  }
  acting <- which(colSums(rbind(effect, curve$missing) != 0) > 0L)
  marks <- lapply(acting, function(k) {
    style <- if (is.null(key)) list(colour = ink) else list(series = k)
    draw <- function(...) do.call(mark, c(list(...), style))
    y <- effect[, k]
    list(
      if (is.null(curve$labels)) {
        draw("lines", x = x, y = y, width = 2, dash = key$dash[k] %||% 1L)
      } else {
        draw("dots", x = x, y = y)
      },
      if (missing) draw("dots", x = aside, y = curve$missing[k])
    )
  })
  level <- mark("rule", y = 0, colour = "line", dash = 2L)
  list(
    x = replace(axis, "title", ""),
    marks = c(list(level), do.call(c, marks)),
    label = curve$name
  )
}
