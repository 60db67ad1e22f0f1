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

#' @param mark A mark, perhaps with the `panel` that it belongs to.
#' @param picture The picture, for its key and size of text.
#' @param page A page, for its inks.
#' @noRd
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

#' @param geom String or `Geom`.
#' @param data Data frame whose columns are named for their aesthetics.
#' @param styles List of fixed aesthetics.
#' @param legend Flag, or `NA`: as `show.legend` in [ggplot2::layer()].
#' @noRd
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

#' A layer that is laid out when it is drawn, in its plot's final theme
#'
#' @inheritParams mark_layer
#' @noRd
fitted_layer <- function(mark, picture) {
  theme <- ggplot2::theme_get()
  cex <- picture$cex
  mark$canvas <- is.null(picture$y)
  geom <- ggplot2::ggproto(
    "GeomFitted",
    ggplot2::Geom,
    optional_aes = c("x", "y", "xend", "yend"),
    draw_panel = function(data, panel_params, coord) {
      at <- coord$transform(data, panel_params)
      grid::recordGrob(
        draw_fitted(mark, at, theme, cex),
        list(
          draw_fitted = draw_fitted,
          mark = mark,
          at = at,
          theme = theme,
          cex = cex
        )
      )
    }
  )
  data <- data.frame(x = mark$x, y = mark$y, xend = mark$x2, yend = mark$y2)
  data$panel <- mark$panel
  layer <- data_layer(geom, data, list(), FALSE)
  on_build(layer, function(plot, final) theme <<- final)
}

#' A layer that first calls a function, whenever its plot is built
#'
#' @param layer A layer.
#' @param action Function of the plot's working copy and its final theme.
#' @noRd
on_build <- function(layer, action) {
  force(layer)
  ggplot2::ggproto(NULL, layer, setup_layer = function(self, data, plot) {
    action(plot, ggplot2::theme_get() + plot$theme)
    ggplot2::ggproto_parent(layer, self)$setup_layer(data, plot)
  })
}

#' @param theme A complete ggplot2 theme.
#' @param room Double vector: the width and height, in points.
#' @param cex Number: the picture's, which the theme's text already has.
#' @noRd
theme_page <- function(theme, room, cex = 1) {
  text <- ggplot2::calc_element("text", theme)
  back <- ggplot2::calc_element("plot.background", theme)
  back <- if (!inherits(back, "element_blank")) back$fill
  new_page(room, text$size / cex, text$colour, back %||% NA, cex)
}

#' Draw a fitted mark in the current viewport of grid
#'
#' @param mark A mark.
#' @param at Data frame: its places, as shares of the panel.
#' @inheritParams theme_page
#' @noRd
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
  family <- ggplot2::calc_element("text", theme)$family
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

#' @param m A mark that a fitted one returned.
#' @param page A page.
#' @param family String: the family of fonts.
#' @noRd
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
