# The views of predictions against responses. In both:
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
    new_rows(fit, frame)
  }
  pairs <- scored_pairs(rows$response, rows$fitted, rows$weights, drop = TRUE)
  criterion <- criterion_of(fit$settings)
  pairs$note <- if (criterion$usual) {
    score_note(pairs, if (is.null(frame)) "training row" else "row")
  } else if (is.null(frame)) {
    c(count_of(length(pairs$row), "training row"), loss_note(fit))
  } else {
    scores <- rows_loss(
      fit,
      replace(rows, "weights", list(1 * !is.na(rows$fitted)))
    )
    paste0(
      count_of(length(pairs$row), "row"), ": ", criterion$score_text(scores)
    )
  }
  pairs
}

#' A fit's scores as one line, or `NULL` for the usual criterion
#'
#' @param fit A fit.
#' @noRd
loss_note <- function(fit) {
  if (!criterion_of(fit$settings)$usual) {
    paste0(score_lines(fit), ".", collapse = " ")
  }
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
