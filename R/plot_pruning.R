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
  note <- c(note, loss_note(fit))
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
