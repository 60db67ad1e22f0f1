# Marks as layers of a ggplot.

# For each kind of mark: its geom, and ggplot2's names for its places and
# styles.
mark_geoms <- local({
  xy <- c(x = "x", y = "y")
  line <- c(colour = "colour", linewidth = "width", linetype = "dash")
  area <- c(line, fill = "fill", alpha = "alpha")
  dot <- c(colour = "colour", fill = "fill", alpha = "alpha", stroke = "width")
  text <- c(colour = "colour", fontface = "font", hjust = "adj")
  list(
    dots = list("point", xy, c(dot, shape = "shape", size = "size")),
    lines = list("path", xy, line),
    area = list("polygon", xy, area),
    boxes = list(
      "rect",
      c(xmin = "x", ymin = "y", xmax = "x2", ymax = "y2"),
      area
    ),
    text = list(
      "text",
      c(xy, label = "text"),
      c(text, size = "size", angle = "angle")
    ),
    image = list("raster", xy, character()),
    rule = list("hline", c(xintercept = "x", yintercept = "y"), line),
    slope = list("abline", c(slope = "slope", intercept = "intercept"), line)
  )
})

mark_layer <- function(mark, picture, page) {
  if (mark$kind == "fitted") {
    return(fitted_layer(mark, picture))
  }
  entry <- mark_geoms[[mark$kind]]
  geom <- if (mark$kind == "rule" && is.null(mark$y)) "vline" else entry[[1L]]
  # ggplot2 measures in millimetres.
  mark$width <- picture$cex * mark$width * if (geom == "point") 0.6 else 0.36
  mark$size <- picture$cex * mark$size * if (geom == "text") 3.6 else 1.8
  mark[c("colour", "fill")] <- lapply(mark[c("colour", "fill")], ink, page)
  pick <- function(names) {
    names <- names[names %in% names(mark)]
    stats::setNames(mark[names], names(names))
  }
  data <- pick(c(entry[[2L]], panel = "panel"))
  styles <- pick(entry[[3L]])
  for (style in mapped_style(mark)) {
    data[[style]] <- mark$value %||% series_factor(picture$key, mark$series)
    styles[[style]] <- NULL
  }
  legend <- if (is.null(mark$value)) FALSE else NA
  data_layer(geom, data.frame(data), styles, legend)
}

data_layer <- function(geom, data, styles, legend) {
  mapped <- setdiff(names(data), "panel")
  ggplot2::layer(
    geom = geom,
    stat = "identity",
    position = "identity",
    data = data,
    mapping = do.call(ggplot2::aes, sapply(mapped, as.name, simplify = FALSE)),
    params = c(styles, na.rm = TRUE),
    inherit.aes = FALSE,
    show.legend = legend
  )
}

# A layer that is laid out when it is drawn, in its plot's final theme.
fitted_layer <- function(mark, picture) {
  final <- picture$final
  cex <- picture$cex
  mark$canvas <- is.null(picture$y)
  geom <- ggplot2::ggproto(
    "GeomFitted",
    ggplot2::Geom,
    optional_aes = c("x", "y", "xend", "yend"),
    draw_panel = function(data, panel_params, coord) {
      given <- list(mark, coord$transform(data, panel_params), final$theme, cex)
      grid::recordGrob(
        do.call(draw_fitted, given),
        list(draw_fitted = draw_fitted, given = given)
      )
    }
  )
  data <- data.frame(x = mark$x, y = mark$y, xend = mark$x2, yend = mark$y2)
  data$panel <- mark$panel
  data_layer(geom, data, list(), FALSE)
}

# A blank element removes a theme's own text, but not that of the layers.
theme_text <- function(theme) {
  text <- ggplot2::calc_element("text", theme)
  if (inherits(text, "element_text")) text else ggplot2::theme_grey()$text
}

theme_page <- function(theme, room, cex = 1) {
  text <- theme_text(theme)
  back <- ggplot2::calc_element("plot.background", theme)
  back <- if (!inherits(back, "element_blank")) back$fill
  new_page(room, text$size / cex, text$colour, back %||% NA, cex)
}

draw_fitted <- function(mark, at, theme, cex) {
  one <- grid::unit(1, "npc")
  # The tree fills its panel, so must stand back from a border.
  border <- ggplot2::calc_element("panel.border", theme)
  if (isTRUE(mark$canvas) && !inherits(border, "element_blank")) {
    side <- one - grid::unit(8, "pt")
    inset <- grid::viewport(width = side, height = side)
    grid::pushViewport(inset, recording = FALSE)
    on.exit(grid::popViewport(recording = FALSE))
  }
  room <- c(
    grid::convertWidth(one, "bigpts", TRUE),
    grid::convertHeight(one, "bigpts", TRUE)
  )
  page <- theme_page(theme, pmax(room, 1), cex)
  family <- theme_text(theme)$family
  old <- graphics::par(family = family)
  on.exit(graphics::par(old), add = TRUE)
  mark[c("x", "x2")] <- room[1L] * at[c("x", "xend")]
  mark[c("y", "y2")] <- room[2L] * (1 - at[c("y", "yend")])
  with_device(
    for (m in Filter(Negate(is.null), mark$draw(page, mark))) {
      grid::grid.draw(mark_grob(m, page, family), recording = FALSE)
    }
  )
}

mark_grob <- function(m, page, family) {
  across <- function(x) grid::unit(x, "bigpts")
  up <- function(y) grid::unit(page$room[2L] - y, "bigpts")
  gp <- grid::gpar(
    col = ink(m$colour, page),
    fill = ink(m$fill, page),
    alpha = m$alpha,
    lwd = m$width * page$size / 12,
    lty = m$dash,
    lineend = "butt",
    fontsize = m$size * page$size,
    fontfamily = family,
    font = m$font,
    lineheight = 1
  )
  x <- across(m$x)
  y <- up(m$y)
  switch(
    m$kind,
    lines = grid::linesGrob(x, y, gp = gp),
    area = grid::polygonGrob(x, y, gp = gp),
    boxes = grid::rectGrob(
      x,
      y,
      across(m$x2 - m$x),
      across(m$y2 - m$y),
      just = c(0, 1),
      gp = gp
    ),
    text = grid::textGrob(
      drawable(m$text),
      x,
      y,
      hjust = m$adj,
      rot = m$angle,
      gp = gp
    )
  )
}
