# What all views share: colours, the device, and numbers as text.

# The colours that do not depend on the page. `dark` is for text on a shade.
inks <- c(dark = "#1A1A1A", data = "#1F6FA8", model = "#D55E00")

#' Colours between the foreground and the background of [par()]
#'
#' @param role String: `"text"`, `"note"`, `"line"` or `"grid"`.
#' @noRd
page_ink <- function(role) {
  shares <- c(text = 0.1, note = 0.35, line = 0.55, grid = 0.92)
  fade(graphics::par("col"), shares[[role]])
}

#' Colours for values
#'
#' They darken steadily, so their order survives colour blindness and grey
#' print, and all are light enough for dark text.
#'
#' @param values Double vector.
#' @param limits Double vector: the values at the two ends of the scale.
#' @noRd
shade <- function(values, limits = range(values)) {
  share <- (values / 2 - limits[1L] / 2) / (limits[2L] / 2 - limits[1L] / 2)
  share[is.na(share)] <- 0.25
  stops <- c("#FFFBD1", "#D2EDB9", "#96D6C4", "#6BB8DC", "#5B93DB")
  scale <- grDevices::colorRampPalette(stops, space = "Lab")(101L)
  scale[1L + round(100 * pmin(pmax(share, 0), 1))]
}

#' @param colours Character vector.
#' @param share Double vector: how far to move each towards the background.
#' @noRd
fade <- function(colours, share) {
  page <- grDevices::col2rgb(graphics::par("bg"), alpha = TRUE) / 255
  if (page[4L] == 0) {
    # Light text on a transparent page is meant for a dark slide.
    page[] <- mean(grDevices::col2rgb(graphics::par("col"))) < 128
  }
  channels <- t(grDevices::col2rgb(colours)) / 255
  towards <- rep(page[1:3], each = length(colours))
  grDevices::rgb(channels + (towards - channels) * share)
}

#' Draw a view in one go, and say once if the device lacked some characters
#'
#' @param draw An expression that draws.
#' @noRd
with_device <- function(draw) {
  lacking <- FALSE
  withCallingHandlers(draw, cartreg_glyph = function(e) lacking <<- TRUE)
  if (lacking) {
    note <- simpleMessage(paste0(
      "This device cannot draw some characters of the labels, and shows ",
      "them as \"?\". Use png() or cairo_pdf() instead.\n"
    ))
    class(note) <- c("cartreg_font_message", class(note))
    message(note)
  }
}

#' Call a function that draws, now and whenever the device is resized or copied
#'
#' @param draw Function.
#' @param ... Its arguments.
#' @noRd
redrawn <- function(draw, ...) {
  arguments <- list(...)
  grDevices::recordGraphics(
    do.call(draw, arguments),
    list(draw = draw, arguments = arguments),
    baseenv()
  )
}

#' Start a figure without axes, and draw in it
#'
#' @param title String.
#' @param notes Character vector: lines under the title.
#' @param draw Function of the room (width and height, in points) and `...`. It
#'   draws in points from the top left corner, and may return a footnote.
#' @param ... Passed to `draw`.
#' @noRd
plot_canvas <- function(title, notes, draw, ...) {
  old <- graphics::par(c("mar", "usr"))
  on.exit(graphics::par(old))
  graphics::par(mar = double(4L))
  graphics::plot.new()
  redrawn(fill_canvas, title, notes, draw, ...)
}

fill_canvas <- function(title, notes, draw, ...) {
  old <- graphics::par(c("cex", "mar", "xpd"))
  on.exit(graphics::par(old))
  graphics::par(cex = zoom(Inf) * old$cex, xpd = TRUE)
  line <- margin_line()
  figure <- 72 * graphics::par("fin")
  heading <- fit_heading(title, notes, figure * c(1, 0.3) - c(1.2 * line, 0))
  graphics::par(mar = c(1.4, 0.6, heading$height / line + 0.3, 0.6))
  room <- 72 * graphics::par("pin")
  graphics::par(usr = c(0, room[1L], room[2L], 0))
  write_heading(heading, 0)
  footnote <- draw(room, ...)
  if (!is.null(footnote)) {
    margin_text(footnote, 1L, 0.2, 0.8, 0, page_ink("note"))
  }
}

#' Mark thousands if any number has five whole digits, so that years stay bare
#'
#' @param text Character vector of numbers.
#' @param values Double vector: the same numbers.
#' @noRd
with_thousands <- function(text, values) {
  if (any(is.finite(values) & abs(values) >= 1e4)) with_commas(text) else text
}

#' Predictions as text, with at most one extra digit to tell close ones apart
#'
#' @param values Double vector.
#' @param apart Double vector: those that should differ.
#' @noRd
value_text <- function(values, apart = values) {
  least <- telling_digits(range(values))
  digits <- min(telling_digits(c(range(values), apart)), least + 1L)
  with_commas(format_number(values, digits))
}
