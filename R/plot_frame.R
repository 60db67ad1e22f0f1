# Lays out a picture's panels, axes and scale for base graphics, which ggplot2
# does for itself. All is in points from the figure's top left corner, and a box
# is its left, top, right and bottom.

# The frame's `marks` and the panels' `boxes`, within at least the `margins`.
layout_frame <- function(picture, page, margins) {
  edge <- 0.6 * page$size
  heading <- heading_marks(picture, page, edge)
  key <- key_marks(picture$key, page, edge, heading$bottom)
  marks <- c(heading$marks, key$marks)
  box <- c(edge, key$bottom + edge, page$room - edge)
  if (is.null(picture$y)) {
    return(list(marks = marks, boxes = list(within_page(box, page))))
  }

  count <- length(picture$panels)
  grid <- if (picture$one_row) c(1L, count) else panel_grid(count, page$room)
  height <- (box[4L] - box[2L]) / grid[1L] - 3 * page$size
  shades <- scale_axis(picture$scale, height, page)
  box[1L] <- box[1L] + fit_ticks(picture$y, 2L, height, page)$depth
  box[3L] <- box[3L] - max(edge, shades$depth)
  box[c(1L, 2L)] <- pmax(box[c(1L, 2L)], margins[1:2])
  box[3L] <- min(box[3L], page$room[1L] - margins[3L])
  box <- within_page(box, page)
  gap <- page$size * c(1 + 0.8 * picture$one_row, 0.5)
  step <- (box[3:4] - box[1:2] + gap) / rev(grid)
  bottoms <- lapply(picture$panels, function(panel) {
    fit_ticks(panel$x, 1L, step[1L] - gap[1L], page, step[2L])
  })
  below <- max(vapply(bottoms, `[[`, 0, "depth"), margins[4L] - edge)
  boxes <- vector("list", count)
  for (i in seq_along(boxes)) {
    cell <- c((i - 1L) %% grid[2L], (i - 1L) %/% grid[2L])
    corner <- box[1:2] + cell * step
    label <- picture$panels[[i]]$label
    own <- c(corner, corner + step - gap - c(0, min(below, 0.6 * step[2L])))
    own[2L] <- own[2L] + length(label) * min(1.4 * page$size, 0.2 * step[2L])
    left <- fit_ticks(picture$y, 2L, own[4L] - own[2L], page)
    marks <- c(
      marks,
      grid_marks(bottoms[[i]], left, own),
      bottom_marks(bottoms[[i]], own, page),
      if (cell[1L] == 0L) left_marks(left, own, page),
      list(title_mark(label, own[c(1L, 3L)], own[2L] - 0.7 * page$size, page))
    )
    boxes[[i]] <- own
  }
  span <- c(boxes[[1L]][2L], own[4L])
  at <- max(box[1L] - left$depth, edge / 2) + 0.5 * page$size
  list(
    marks = c(
      marks,
      list(title_mark(picture$y$title, span, at, page, turned = TRUE)),
      scale_marks(picture$scale, shades, own, page)
    ),
    boxes = boxes
  )
}

# Keep some room for the panels, however small the figure.
within_page <- function(box, page) {
  c(pmin(box[1:2], 0.55 * page$room), pmax(box[3:4], 0.7 * page$room))
}

# Rows and columns for panels that are near square.
panel_grid <- function(count, room) {
  rows <- ceiling(count / seq_len(count))
  columns <- which.max(pmin(room[1L] / seq_len(count), 1.4 * room[2L] / rows))
  c(rows[columns], ceiling(count / rows[columns]))
}

# Fit the labels of an axis at the bottom (`side` 1) or left (2) to its length,
# `along`. Levels are made smaller, then turned, then shortened. Labels that
# would still overlap are thinned out. They `reach` so far from the axis, and
# with the title have that `depth`.
fit_ticks <- function(axis, side, along, page, across = page$room[3L - side]) {
  share <- axis_share(axis, axis$at)
  seen <- share >= 0 & share <= 1
  share <- share[seen]
  labels <- axis$labels[seen]
  size <- 0.9 * page$size
  turned <- side == 2L
  slot <- max(along, 1) * min(diff(sort(share)), 1)
  if (isTRUE(axis$named)) {
    level <- fitting_size(labels, 0.9 * slot, size, 1L, 0.75)
    turned <- turned || any(text_width(labels, level) > 0.9 * slot)
    spaced <- slot / (1.2 * max(1L, line_counts(labels)) - 0.1)
    size <- if (turned) max(min(size, spaced), 0.55 * size) else level
    room <- if (turned) c(0.3, 0.42)[side] * across else slot
    short <- shorten_to(labels, room, size)
    cramped <- any(short != labels) || size > slot
    labels <- replace(short, cramped && isTRUE(axis$optional), "")
  }
  widest <- max(0, text_width(labels, size))
  gap <- size * if (isTRUE(axis$named)) 0.1 else 0.4
  every <- ceiling((if (turned) size else widest + gap) / slot)
  labels[(seq_along(labels) - 1L) %% max(every, 1) != 0] <- ""
  reach <- 0.5 * size + if (turned) widest else size
  list(
    title = axis$title,
    share = share,
    labels = labels,
    size = size,
    turned = turned,
    reach = reach,
    depth = reach + nzchar(axis$title) * 1.45 * page$size
  )
}

grid_marks <- function(bottom, left, box) {
  x <- box[1L] + bottom$share * (box[3L] - box[1L])
  y <- box[4L] - left$share * (box[4L] - box[2L])
  tick <- 0.25 * bottom$size
  list(
    segment_lines(x, box[2L], x, box[4L], colour = "grid"),
    segment_lines(box[1L], y, box[3L], y, colour = "grid"),
    segment_lines(x, box[4L], x, box[4L] + tick, colour = "line"),
    segment_lines(box[1L] - tick, y, box[1L], y, colour = "line"),
    mark("lines", x = box[c(1, 1, 3)], y = box[c(2, 4, 4)], colour = "line")
  )
}

bottom_marks <- function(ticks, box, page) {
  labels <- mark(
    "text",
    x = box[1L] + ticks$share * (box[3L] - box[1L]),
    y = box[4L] + ticks$size * if (ticks$turned) 0.5 else 1,
    text = ticks$labels,
    size = ticks$size / page$size,
    adj = if (ticks$turned) 1 else 0.5,
    angle = 90 * ticks$turned,
    colour = "note"
  )
  at <- box[4L] + ticks$reach + 0.85 * page$size
  list(labels, title_mark(ticks$title, box[c(1L, 3L)], at, page))
}

left_marks <- function(ticks, box, page) {
  list(mark(
    "text",
    x = box[1L] - 0.5 * ticks$size,
    y = box[4L] - ticks$share * (box[4L] - box[2L]),
    text = ticks$labels,
    size = ticks$size / page$size,
    adj = 1,
    colour = "note"
  ))
}

# One centred line, made smaller and then shorter until it fits.
title_mark <- function(text, span, at, page, turned = FALSE) {
  if (is.null(text) || !nzchar(text)) {
    return(NULL)
  }
  text <- one_line(text)
  room <- diff(span) + page$size * if (turned) 3 else 0.5
  size <- fitting_size(text, room, page$size, 1L, 0.7)
  mark(
    "text",
    x = if (turned) at else mean(span),
    y = if (turned) mean(span) else at,
    text = shorten_to(text, room, size),
    size = size / page$size,
    angle = 90 * turned
  )
}

# The labels of a scale of shades, with a `depth` that holds its bar too.
scale_axis <- function(scale, height, page) {
  if (!is.null(scale)) {
    axis <- c(list(title = "", limits = scale$limits), scale_ticks(scale))
    ticks <- fit_ticks(axis, 2L, height, page)
    ticks$depth <- ticks$depth + 1.2 * page$size
    ticks
  }
}

scale_ticks <- function(scale) (scale$ticks %||% number_ticks)(scale$limits)

scale_marks <- function(scale, ticks, box, page) {
  if (is.null(scale)) {
    return(NULL)
  }
  edges <- seq(box[4L], box[2L], length.out = 52L)
  fills <- scale$colours[c(TRUE, FALSE)]
  bar <- mark(
    "boxes",
    x = box[3L] + 0.6 * page$size,
    y = edges[-52L],
    x2 = box[3L] + 1.3 * page$size,
    y2 = edges[-1L],
    fill = fills,
    colour = fills
  )
  box[1L] <- box[3L] + 2 * page$size
  labels <- left_marks(ticks, box, page)[[1L]]
  list(bar, if (!is.null(labels)) replace(labels, "adj", 0))
}
