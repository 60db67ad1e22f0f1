confusion_view <- function(fit, options) {
  tally <- view_tally(fit, options)
  table <- unclass(tally_confusion(tally))
  used <- rowSums(table) + colSums(table) > 0
  table <- table[used, used, drop = FALSE]
  # A class that is only predicted has an empty row.
  share <- c(replace(table / rowSums(table), table == 0, 0))
  scale <- shade_scale(0:1, options$palette %||% c("#FFFFFF", "#5B9FD6"))
  scale$ticks <- percent_ticks
  x <- c(col(table))
  y <- nrow(table) + 1 - c(row(table))
  tiles <- list(x = x - 0.5, y = y - 0.5, x2 = x + 0.5, y2 = y + 0.5)
  text <- with_commas(format_number(c(table), 4L))
  if (nrow(table) <= 6L) {
    text[share > 0] <- paste0(text, "\n", share_text(share))[share > 0]
  } else {
    text[share == 0] <- ""
  }
  words <- list(text = text, colour = ink_on(shade(share, scale)))
  new_picture(
    paste("Confusion matrix for", fit$response$name),
    c(tally$note, "Shades are shares of the actual class."),
    list(
      do.call(mark, c("boxes", tiles, list(value = share, colour = "grid"))),
      do.call(mark, c("fitted", tiles, words, draw = tile_words))
    ),
    level_axis("Predicted", colnames(table)),
    level_axis("Actual", rev(rownames(table))),
    scale = scale
  )
}
