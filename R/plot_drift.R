# The view of a leaf report by groups: a tile for each leaf in each group, with
# its share of the rows and any actual, and shaded by its part of the PSI.
drift_view <- function(report, group, options) {
  leaves <- report[!duplicated(report$leaf), ]
  size <- tapply(pmax(report$share, report$training_share), report$leaf, max)
  largest <- order(-size[as.character(leaves$leaf)])
  rows <- leaves[utils::head(largest, most_rows(options, 10)), ]
  rows <- in_drawn_order(rows)
  groups <- unique(group)
  labels <- paste(groups)
  psi <- c(rowsum(report$psi, match(group, groups)))

  drawn <- report$leaf %in% rows$leaf
  cells <- report[drawn, ]
  x <- c(rep(1, nrow(rows)), 1 + match(group[drawn], groups))
  y <- nrow(rows) + 1 - match(c(rows$leaf, cells$leaf), rows$leaf)
  tiles <- list(x = x - 0.5, y = y - 0.5, x2 = x + 0.5, y2 = y + 0.5)
  value <- c(double(nrow(rows)), cells$psi)
  # Shades are pale unless some leaf has moved by enough to matter.
  scale <- shade_scale(c(0, 0.1, value), options$palette %||% drift_colours)
  text <- share_text(c(rows$training_share, cells$share))
  observed <- !all(is.na(cells$actual))
  if (observed) {
    # An equation's mean differs from group to group.
    fixed <- nrow(unique(cells[c("leaf", "predicted")])) == nrow(rows)
    expected <- rows[["training_rate"]] %||% replace(rows$predicted, !fixed, NA)
    actual <- c(expected, cells$actual)
    words <- if (is.null(rows[["class"]])) drift_numbers else share_text
    known <- !is.na(actual)
    text[known] <- paste0(text[known], "\n(", words(actual[known]), ")")
  }
  words <- list(text = text, colour = ink_on(shade(value, scale)))
  name <- attr(report, "response")
  outcome <- outcome_label(rows, name)
  new_picture(
    paste("Leaves of the tree for", name),
    c(
      paste0(
        "Share of rows, shaded by its part of the PSI.",
        if (observed) paste0(" In brackets: ", outcome, ".")
      ),
      sprintf(
        "The largest PSI is %.3f, where %s is %s.",
        max(psi),
        attr(report, "by"),
        one_line(labels[which.max(psi)])
      ),
      drawn_leaves_note(nrow(rows), nrow(leaves))
    ),
    list(
      do.call(mark, c("boxes", tiles, list(value = value, colour = "grid"))),
      do.call(mark, c("fitted", tiles, words, draw = tile_words))
    ),
    level_axis(attr(report, "by"), c("Expected", labels)),
    leaves_axis(rows, options),
    scale = scale
  )
}

drift_colours <- c("#FFFFFF", "#F0A35E")

drift_numbers <- function(x) with_commas(format_number(x))
