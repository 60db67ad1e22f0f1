# The views of how well a model does. In all of them:
#   fit      is a `cart_regressor`
#   frame    is a list from `as_frame()`, or `NULL` for the training rows
#   titles   is a list from `check_titles()`

#' The rows that a view can show, and a line about their scores
#'
#' @param fit A `cart_regressor`.
#' @param frame List from `as_frame()`, or `NULL` for the training rows.
#' @return A list as from `scored_pairs()`, with a `note`.
#' @noRd
view_rows <- function(fit, frame) {
  rows <- if (is.null(frame)) {
    fit$training %||%
      abort(
        "no_training",
        "This fit was read from a file that holds no training rows. ",
        "Give `plot()` some rows as `data`."
      )
  } else {
    list(
      response = new_response(fit, frame),
      fitted = route_frame(fit, frame, leaves = FALSE)$value
    )
  }
  pairs <- scored_pairs(rows$response, rows$fitted, rows$weights, drop = TRUE)
  pairs$note <- score_note(pairs, if (is.null(frame)) "training row" else "row")
  pairs
}

#' @param pairs List from `scored_pairs()`.
#' @param noun String: what a pair is called.
#' @noRd
score_note <- function(pairs, noun) {
  scores <- headline_scores(pairs$truth, pairs$estimate, pairs$weights, NULL)
  paste0(
    count_of(length(pairs$row), noun), ": ",
    if (!is.null(pairs$weights)) "weighted ", "RMSE ",
    with_commas(format_number(scores$rmse)),
    if (!is.na(scores$rsq)) {
      sprintf(", R-squared %.3f", round(scores$rsq, 3L) + 0)
    }
  )
}

plot_observed <- function(fit, frame, titles) {
  rows <- view_rows(fit, frame)
  both <- c(rows$truth, rows$estimate)
  plot_axes(
    number_axis(paste("Observed", response_title(fit)), both),
    number_axis(paste("Predicted", response_title(fit)), both),
    "Predicted against observed",
    rows$note,
    titles
  )
  graphics::abline(0, 1, col = inks[["model"]], lwd = 2)
  draw_points(rows$truth, rows$estimate)
}

plot_residuals <- function(fit, frame, titles) {
  rows <- view_rows(fit, frame)
  residuals <- rows$truth - rows$estimate
  rounding <- 8 * .Machine$double.eps * abs(rows$truth)
  exact <- all(is.finite(residuals) & abs(residuals) <= rounding)
  if (exact) {
    residuals[] <- 0
    rows$note <- if (is.null(frame)) {
      "Every training row is fitted exactly. Pass new rows as `data`, or prune."
    } else {
      "Every row is predicted exactly. Pass rows that the tree has not seen."
    }
  }
  bins <- min(50, max(6, 4 * length(residuals)^(1 / 3)))
  breaks <- pretty(padded_range(c(0, residuals)), bins)
  # One bar is centred on zero, so that exact predictions lean to neither side.
  half <- (breaks[2L] - breaks[1L]) / 2
  breaks <- c(breaks[1L] - half, breaks + half)
  counts <- tabulate(findInterval(residuals, breaks), length(breaks) - 1L)
  filled <- which(counts > 0L)
  x <- number_axis(paste("Predicted", response_title(fit)), rows$estimate)
  y <- number_axis(
    "Residual (observed - predicted)",
    if (exact) breaks else c(0, breaks[c(filled, filled + 1L)])
  )
  # The histogram lies on its side, in a strip to the right of the points.
  edge <- x$limits[2L]
  strip <- diff(x$limits / 4)
  x$limits[2L] <- edge + strip
  plot_axes(x, y, "Residuals and their distribution", rows$note, titles)
  graphics::rect(
    edge,
    breaks[filled],
    edge + 0.95 * strip * (counts[filled] / max(counts)),
    breaks[filled + 1L],
    col = fade(inks[["data"]], 0.6),
    border = inks[["data"]],
    lwd = 0.5
  )
  graphics::abline(v = edge, col = page_ink("line"))
  graphics::abline(h = 0, col = inks[["model"]], lwd = 2)
  draw_points(rows$estimate, residuals)
}

plot_pruning <- function(fit, titles) {
  path <- fit$path
  sizes <- path$leaves
  chosen <- sum(is_leaf(fit$tree))
  validated <- !is.null(path$cv_error)
  low <- path$cv_error - path$cv_se
  high <- path$cv_error + path$cv_se
  x <- size_axis(max(sizes))
  # The top is left free for the key.
  top <- max(1, path$rel_error, high[is.finite(high)])
  y <- number_axis(
    "Error relative to a constant",
    c(0, top * if (validated) 1.15 else 1)
  )
  note <- paste("This tree has", count_of(chosen, "leaf", "leaves"))
  if (fit$settings$prune != "none" && !is.null(fit$validation)) {
    note <- sprintf("%s, chosen by prune = \"%s\"", note, fit$settings$prune)
  }
  plot_axes(x, y, "Error by size of tree", note, titles, x$log)
  curve <- function(errors, colour) {
    type <- if (length(sizes) <= 30L) "o" else "l"
    graphics::lines(sizes, errors, type, col = colour, lwd = 2, pch = 16L)
  }
  if (validated) {
    graphics::polygon(
      c(sizes, rev(sizes)),
      pmin(c(low, rev(high)), y$limits[2L]),
      col = fade(inks[["data"]], 0.8),
      border = NA
    )
    graphics::abline(
      h = high[which.min(path$cv_error)],
      col = inks[["data"]],
      lty = 3L
    )
    curve(path$cv_error, inks[["data"]])
  }
  curve(path$rel_error, page_ink("note"))
  error <- (path$cv_error %||% path$rel_error)[match(chosen, sizes)]
  mark <- inks[["model"]]
  graphics::segments(chosen, y$limits[1L], chosen, error, col = mark, lty = 2L)
  graphics::points(
    chosen,
    error,
    pch = 21L,
    cex = 1.7,
    bg = mark,
    col = "white"
  )
  redrawn(draw_pruning_key, validated)
}

#' An axis for numbers of leaves, logarithmic if there are many
#'
#' @param most Number of leaves in the largest tree.
#' @noRd
size_axis <- function(most) {
  if (most <= 20) {
    axis <- number_axis("Leaves", c(0.8, most + 0.2))
    at <- seq_len(most)
  } else {
    axis <- list(title = "Leaves (log scale)", limits = most^c(-0.04, 1.04))
    at <- c(outer(if (most > 2000) 1 else c(1, 2, 5), 10^(0:log10(most))))
  }
  axis$at <- at
  axis$labels <- format_count(at)
  c(axis, log = if (most > 20) "x" else "")
}

draw_pruning_key <- function(validated) {
  shown <- c(validated, validated, TRUE, TRUE)
  graphics::legend(
    "topright",
    c(
      "Cross-validated, with standard error",
      "Minimum + 1 standard error",
      "Training",
      "This tree"
    )[shown],
    col = c(inks[c("data", "data")], page_ink("note"), inks["model"])[shown],
    lty = c(1L, 3L, 1L, NA)[shown],
    lwd = c(2, 1, 2, 1)[shown],
    pch = c(NA, NA, NA, 19L)[shown],
    cex = min(0.85 * zoom(), 72 * graphics::par("pin")[1L] / 28 / font_size()),
    text.col = page_ink("text"),
    bty = "n"
  )
}

plot_importance <- function(fit, titles) {
  plot_canvas(
    titles$main %||% paste("Variable importance for", fit$response$name),
    "Each predictor's share of the training loss that the tree removes",
    draw_importance,
    variable_importance(fit)
  )
}

#' @param room Double vector: the width and height of the canvas.
#' @param table Data frame from [variable_importance()].
#' @return A footnote, or `NULL`.
#' @noRd
draw_importance <- function(room, table) {
  if (!any(table$importance > 0)) {
    graphics::text(room[1L] / 2, room[2L] / 2, "The tree removes no loss.")
    return(NULL)
  }
  count <- min(nrow(table), max(1, room[2L] %/% (1.3 * font_size())))
  share <- table$importance[seq_len(count)]
  step <- min(room[2L] / count, 4 * font_size())
  size <- min(font_size(), step / 1.4)
  names <- drawable(one_line(table$variable[seq_len(count)]))
  names <- shorten_to(names, 0.48 * room[1L], size)
  start <- max(text_width(names, size)) + size / 2
  end <- start + (room[1L] - start - 4 * size) * share / share[1L]
  y <- step * (seq_len(count) - 0.5)
  graphics::rect(
    start,
    y - 0.35 * step,
    end,
    y + 0.35 * step,
    col = inks[["data"]],
    border = NA
  )
  graphics::segments(start, 0, start, step * count, col = page_ink("line"))
  write <- function(x, text, adj, ink) {
    cex <- size / font_size()
    graphics::text(x, y + 0.35 * size, text, c(adj, 0), cex = cex, col = ink)
  }
  percent <- sprintf("%.1f%%", 100 * share)
  percent[share < 0.0005] <- "<0.1%"
  percent[share == 0] <- "0%"
  write(start - size / 2, names, 1, page_ink("text"))
  write(end + size / 3, percent, 0, page_ink("note"))
  if (count < nrow(table)) {
    sprintf(
      "Not shown: %s, with %.1f%% in all.",
      count_of(nrow(table) - count, "predictor"),
      100 * sum(table$importance[-seq_len(count)])
    )
  }
}

#' @param line A `cartreg_line`.
#' @param titles List from `check_titles()`.
#' @noRd
plot_line <- function(line, titles) {
  pairs <- scored_pairs(line$y, predict(line), NULL, drop = TRUE)
  x <- line$x[pairs$row]
  across <- number_axis("x", x)
  plot_axes(
    across,
    number_axis("y", c(pairs$truth, pairs$estimate)),
    paste("Least-squares line:", line_text(line)),
    paste0(score_note(pairs, "point"), ". Grey segments are residuals."),
    titles
  )
  graphics::segments(
    x,
    pairs$truth,
    x,
    pairs$estimate,
    col = page_ink("line"),
    lwd = point_size(length(x))^2
  )
  ends <- across$limits
  graphics::lines(ends, predict(line, ends), col = inks[["model"]], lwd = 2.5)
  draw_points(x, pairs$truth)
}
