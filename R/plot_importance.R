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
