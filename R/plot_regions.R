# Labels regions, such as those of a partition, and the cuts between them, where
# they have room. Places are data frames of `x`, `y`, `x2`, `y2` and `text`.

# The lines of the cuts that are in view, from the root down.
cut_lines <- function(fit, axes, height = NULL) {
  tree <- fit$tree
  splits <- which(is.finite(tree$threshold))
  splits <- utils::head(splits[order(tree$depth[splits])], 60L)
  cuts <- lapply(seq_along(axes), function(k) {
    axis <- axes[[k]]
    nodes <- splits[tree$variable[splits] == axis$variable]
    share <- axis_share(axis, tree$threshold[nodes])
    nodes <- nodes[share > 0 & share < 1]
    if (isTRUE(axis$named) || length(nodes) == 0L) {
      return(NULL)
    }
    spans <- if (is.null(height)) {
      leaf_spans(fit, axes[[3L - k]], nodes)
    } else {
      data.frame(leaf = nodes, from = height[1L], to = height[2L])
    }
    at <- tree$threshold[spans$leaf]
    ends <- list(at, at, spans$from, spans$to)
    names(ends) <- list(c("x", "x2", "y", "y2"), c("y", "y2", "x", "x2"))[[k]]
    predictor <- lapply(fit$predictors, `[[`, axis$variable)
    text <- cut_label(written_cuts(at)$value, predictor)
    text <- sub("\n", " ", text, fixed = TRUE)
    data.frame(ends, text = text, depth = tree$depth[spans$leaf])
  })
  cuts <- do.call(rbind, cuts)
  if (!is.null(cuts)) cuts[order(cuts$depth), ]
}

region_labels <- function(cells, cuts) {
  columns <- c("x", "y", "x2", "y2", "text")
  places <- rbind(cells[columns], cuts[columns])
  mark(
    "fitted",
    x = places$x,
    y = places$y,
    x2 = places$x2,
    y2 = places$y2,
    text = places$text,
    is_cut = seq_along(places$x) > NROW(cells),
    draw = region_marks
  )
}

region_marks <- function(page, at) {
  clamp <- function(x, side) pmin(pmax(x, 0), page$room[side])
  places <- data.frame(
    x = clamp(pmin(at$x, at$x2), 1L),
    y = clamp(pmin(at$y, at$y2), 2L),
    x2 = clamp(pmax(at$x, at$x2), 1L),
    y2 = clamp(pmax(at$y, at$y2), 2L),
    text = at$text
  )
  known <- stats::complete.cases(places)
  cells <- place_cell_labels(places[known & !at$is_cut, ], page)
  cuts <- place_cut_labels(places[known & at$is_cut, ], cells, page)
  c(
    plate_marks(cells, page, "#FFFFFF", 2L),
    plate_marks(cuts, page, "#404040", 1L)
  )
}

# A label in the middle of each cell that has room, upright if it is narrow.
# Returns a data frame of plates: the `x` and `y` of their centres, their
# `width` and `height`, and their `text`, its `size` and whether `turned`.
place_cell_labels <- function(cells, page) {
  long <- text_width(cells$text, page$size, 2L) / page$size + 0.45
  short <- 1.2 * line_counts(cells$text)
  width <- cells$x2 - cells$x - 1
  height <- cells$y2 - cells$y - 1
  level <- pmin(width / long, height / short, 0.9 * page$size)
  upright <- pmin(height / long, width / short, 0.9 * page$size)
  turned <- level < 1.15 * page$smallest & upright > level
  size <- ifelse(turned, upright, level)
  plates <- data.frame(
    x = (cells$x + cells$x2) / 2,
    y = (cells$y + cells$y2) / 2,
    width = size * ifelse(turned, short, long),
    height = size * ifelse(turned, long, short),
    text = cells$text,
    size = size,
    turned = turned
  )
  plates[size >= min(page$smallest, 0.9 * page$size), ]
}

# A label on each cut, at the first free place on it, or else beside it. Returns
# a data frame of plates.
place_cut_labels <- function(cuts, taken, page) {
  size <- max(0.78 * page$size, page$smallest)
  long <- text_width(cuts$text, size) + 0.5 * size
  turned <- cuts$x2 - cuts$x < cuts$y2 - cuts$y & long > 3.5 * size
  before <- nrow(taken)
  for (i in seq_along(long)) {
    cut <- cuts[i, ]
    extent <- c(long[i], 1.15 * size)[if (turned[i]) 2:1 else 1:2]
    roomy <- any(c(cut$x2 - cut$x, cut$y2 - cut$y) > extent + 4)
    place <- function(from, to, extent) {
      spare <- to - from - extent - 4
      along <- max(spare, 0) * c(-0.5, 0.5, -0.25, 0.25, 0)
      beside <- (from == to) * c(0, -1, 1) * (extent / 2 + 1.5)
      (from + to) / 2 + c(outer(along, beside, "+"))
    }
    x <- place(cut$x, cut$x2, extent[1L])
    y <- place(cut$y, cut$y2, extent[2L])
    clash <- abs(outer(taken$x, x, "-")) < (taken$width + extent[1L]) / 2 + 1 &
      abs(outer(taken$y, y, "-")) < (taken$height + extent[2L]) / 2 + 1
    inside <- pmin(x, page$room[1L] - x) >= extent[1L] / 2 &
      pmin(y, page$room[2L] - y) >= extent[2L] / 2
    for (k in utils::head(which(roomy & inside & colSums(clash) == 0), 1L)) {
      plate <- list(x[k], y[k], extent[1L], extent[2L], cut$text, size)
      taken[nrow(taken) + 1L, ] <- c(plate, turned[i])
    }
  }
  taken[seq_len(nrow(taken)) > before, ]
}

plate_marks <- function(plates, page, fill, font) {
  boxes <- mark(
    "boxes",
    x = plates$x - plates$width / 2,
    y = plates$y - plates$height / 2,
    x2 = plates$x + plates$width / 2,
    y2 = plates$y + plates$height / 2,
    fill = fill
  )
  words <- lapply(split(plates, plates$turned), function(part) {
    mark(
      "text",
      x = part$x,
      y = part$y,
      text = part$text,
      size = part$size / page$size,
      angle = 90 * part$turned[1L],
      font = font,
      colour = ink_on(fill)
    )
  })
  c(list(boxes), words)
}

# Text in the middle of boxes that are all alike, if it is legible there.
tile_words <- function(page, tiles) {
  lines <- max(line_counts(tiles$text))
  widest <- max(text_width(tiles$text, page$size)) / page$size
  size <- min(
    abs(tiles$x2 - tiles$x) / (widest + 0.3),
    abs(tiles$y2 - tiles$y) / (1.2 * lines),
    tiles$size * page$size
  )
  if (isTRUE(size >= 0.8 * page$smallest)) {
    list(mark(
      "text",
      x = (tiles$x + tiles$x2) / 2,
      y = (tiles$y + tiles$y2) / 2,
      text = tiles$text,
      size = size / page$size,
      colour = tiles$colour
    ))
  }
}
