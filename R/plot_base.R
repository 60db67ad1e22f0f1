# Draws a picture in base graphics. It takes one figure, and leaves the user's
# margins and its own coordinates in place, so that additions land correctly.

draw_picture <- function(picture) {
  force(picture)
  old <- user_margins()
  graphics::par(mar = double(4L))
  graphics::plot.new()
  graphics::par(old)
  # Recorded as a call, it is laid out again when the device changes its size.
  with_device(grDevices::recordGraphics(
    fill_figure(picture),
    list(fill_figure = fill_figure, picture = picture),
    baseenv()
  ))
}

# `mar` from [par()], and `plt` if it was set and so does not follow from that.
user_margins <- function() {
  # This brings `plt` up to date with `cex` and `pty`, as the next plot would.
  graphics::par(mex = graphics::par("mex"))
  old <- graphics::par(c("mar", "plt"))
  graphics::par(mar = old$mar)
  if (isTRUE(all.equal(graphics::par("plt"), old$plt))) old["mar"] else old
}

figure_page <- function(cex) {
  par <- graphics::par(c("fin", "col", "bg"))
  new_page(72 * par$fin, font_size(), par$col, par$bg, cex)
}

# The width and height of the figure, in units of the size of its text.
figure_room <- function(cex) {
  page <- figure_page(cex)
  page$room / page$size
}

fill_figure <- function(picture) {
  old <- c(user_margins(), xpd = graphics::par("xpd"))
  inches <- graphics::par("mai")
  seen <- graphics::par("usr")
  on.exit({
    graphics::par(old)
    do.call(graphics::clip, as.list(seen))
  })
  page <- figure_page(picture$cex)
  # R's usual margins give way to fitted ones. The user's own are kept clear.
  own <- !identical(old$mar, c(5.1, 4.1, 4.1, 2.1))
  frame <- layout_frame(picture, page, own * 72 * inches[c(2L, 3L, 4L, 1L)])
  seen <- open_panel(c(0, 0, page$room), page, NULL, NULL)
  draw_marks(frame$marks, picture, page)
  for (i in seq_along(picture$panels)) {
    panel <- picture$panels[[i]]
    box <- frame$boxes[[i]]
    seen <- open_panel(box, page, panel$x, picture$y)
    inside <- replace(page, "room", list(box[3:4] - box[1:2]))
    draw_marks(panel$marks, picture, inside)
  }
}

# Set the coordinates of a box of the figure, clip to it, and return its limits.
# Without axes they are points from its top left corner.
open_panel <- function(box, page, x, y) {
  share <- box / page$room
  graphics::par(plt = c(share[c(1L, 3L)], 1 - share[c(4L, 2L)]))
  graphics::par(xpd = is.null(y))
  across <- x$limits %||% c(0, box[3L] - box[1L])
  up <- y$limits %||% c(box[4L] - box[2L], 0)
  log <- if (isTRUE(x$log)) "x" else ""
  graphics::plot.window(across, up, log, xaxs = "i", yaxs = "i")
  if (!is.null(y)) {
    graphics::clip(across[1L], across[2L], up[1L], up[2L])
  }
  c(across, up)
}

draw_marks <- function(marks, picture, page) {
  for (mark in Filter(Negate(is.null), marks)) {
    if (mark$kind == "fitted") {
      fitted <- mark$draw(page, convert_mark(mark, page, TRUE))
      fitted <- lapply(Filter(Negate(is.null), fitted), convert_mark, page)
      draw_marks(fitted, picture, page)
    } else {
      draw_mark(colour_mark(mark, picture, page), page$size)
    }
  }
}

convert_mark <- function(mark, page, to_points = FALSE) {
  room <- page$room
  for (name in intersect(c("x", "x2"), names(mark))) {
    mark[[name]] <- if (to_points) {
      room[1L] * graphics::grconvertX(mark[[name]], "user", "npc")
    } else {
      graphics::grconvertX(mark[[name]] / room[1L], "npc")
    }
  }
  for (name in intersect(c("y", "y2"), names(mark))) {
    mark[[name]] <- if (to_points) {
      room[2L] * (1 - graphics::grconvertY(mark[[name]], "user", "npc"))
    } else {
      graphics::grconvertY(1 - mark[[name]] / room[2L], "npc")
    }
  }
  mark
}

colour_mark <- function(mark, picture, page) {
  if (!is.null(mark$value)) {
    mark$fill <- shade(mark$value, picture$scale)
  } else if (!is.null(mark$series)) {
    mark[[mapped_style(mark)]] <- picture$key$colour[mark$series]
  }
  mark[c("colour", "fill")] <- lapply(mark[c("colour", "fill")], ink, page)
  if (mark$alpha < 1) {
    style <- if (anyNA(mark$fill)) "colour" else "fill"
    blends <- grDevices::dev.capabilities("semiTransparency")$semiTransparency
    mark[[style]] <- if (isFALSE(blends)) {
      fade(mark[[style]], 1 - mark$alpha, page$inks[["page"]])
    } else {
      grDevices::adjustcolor(mark[[style]], mark$alpha)
    }
  }
  mark
}

draw_mark <- function(m, size) {
  cex <- m$size * size / font_size()
  stroke <- function(draw, ...) {
    draw(..., lwd = m$width * size / 12, lty = m$dash)
  }
  filled <- function(draw, ...) {
    stroke(draw, ..., col = m$fill, border = m$colour)
  }
  line <- function(draw, ...) stroke(draw, ..., col = m$colour, lend = "butt")
  switch(
    m$kind,
    dots = line(
      graphics::points,
      m$x,
      m$y,
      pch = m$shape,
      cex = cex,
      bg = m$fill
    ),
    lines = line(graphics::lines, m$x, m$y),
    area = filled(graphics::polygon, m$x, m$y),
    boxes = filled(graphics::rect, m$x, m$y, m$x2, m$y2),
    rule = line(graphics::abline, v = m$x, h = m$y),
    slope = line(graphics::abline, m$intercept, m$slope),
    image = draw_image(m),
    text = graphics::text(
      grDevices::xy.coords(m$x, m$y, recycle = TRUE, setLab = FALSE),
      labels = drawable(m$text),
      adj = c(m$adj, 0.5),
      srt = m$angle,
      cex = cex,
      font = m$font,
      col = m$colour
    )
  )
}

draw_image <- function(mark) {
  x <- unique(mark$x)
  y <- unique(mark$y)
  fills <- t(matrix(mark$fill, length(x)))[rev(seq_along(y)), ]
  x <- range(x) + c(-0.5, 0.5) * (x[2L] - x[1L])
  y <- range(y) + c(-0.5, 0.5) * (y[2L] - y[1L])
  graphics::rasterImage(fills, x[1L], y[1L], x[2L], y[2L], interpolate = FALSE)
}
