# What all views share: colours, headings, and text that suits the device.

inks <- c(
  text = "#1A1A1A",
  note = "#595959",
  line = "#8C8C8C",
  grid = "#EBEBEB",
  data = "#1F6FA8",
  model = "#D55E00"
)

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
#' @param share Double vector: how far to move each towards white.
#' @noRd
lighten <- function(colours, share) {
  channels <- t(grDevices::col2rgb(colours)) / 255
  grDevices::rgb(channels + (1 - channels) * share)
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
  top <- length(notes) + if (nzchar(title)) 2.3 else 0.8
  graphics::par(cex = zoom(Inf) * old$cex, xpd = TRUE)
  graphics::par(mar = c(1.4, 0.6, top, 0.6))
  room <- 72 * graphics::par("pin")
  graphics::par(usr = c(0, room[1L], room[2L], 0))
  draw_heading(title, notes)
  footnote <- draw(room, ...)
  if (!is.null(footnote)) {
    margin_text(footnote, 1L, 0.2, 0.8, col = inks[["note"]])
  }
}

#' @param title String.
#' @param notes Character vector: lines under the title.
#' @noRd
draw_heading <- function(title, notes) {
  lines <- rev(seq_along(notes)) - 0.4
  margin_text(title, 3L, length(notes) * zoom() + 0.7, 1.2, font = 2L)
  for (i in seq_along(notes)) {
    margin_text(notes[i], 3L, lines[i], 0.9, col = inks[["note"]])
  }
}

#' Write one line in a margin, made smaller and then shorter until it fits
#'
#' @param text String.
#' @param side,line,font,adj,col As for [mtext()].
#' @param cex Number: the size to use if there is room.
#' @noRd
margin_text <- function(
  text,
  side,
  line,
  cex,
  font = 1L,
  adj = 0,
  col = inks[["text"]]
) {
  text <- drawable(one_line(text))
  room <- 72 * graphics::par("pin")[2L - side %% 2L]
  sizes <- font_size() * zoom() * cex * seq(1, 0.7, by = -0.05)
  size <- Find(function(size) text_width(text, size, font) <= room, sizes) %||%
    min(sizes)
  graphics::mtext(
    shorten_to(text, room, size, font),
    side,
    line,
    adj = adj,
    cex = size / graphics::par("ps"),
    font = font,
    col = col,
    las = 0L
  )
}

font_size <- function() graphics::par("ps") * graphics::par("cex")

#' How much to enlarge text and dots in a large figure, such as a slide
#'
#' @param most Number. The default suits R's usual margins.
#' @noRd
zoom <- function(most = 1.3) {
  min(most, max(1, 72 * min(graphics::par("fin")) / font_size() / 42))
}

#' The width of text on the device, in points
#'
#' @param text Character vector.
#' @param size Number: the font's size in points.
#' @param font Integer, as for [par()].
#' @noRd
text_width <- function(text, size, font = 1L) {
  72 * graphics::strwidth(text, "inches", cex = size / font_size(), font = font)
}

#' Cut the middle out of text that is too wide
#'
#' @param text Character vector.
#' @param room Number: the width allowed, in points.
#' @param size,font As for `text_width()`.
#' @noRd
shorten_to <- function(text, room, size, font = 1L) {
  short <- text
  keep <- nchar(text)
  repeat {
    excess <- text_width(short, size, font) / room
    wide <- which(excess > 1 & keep > 1L)
    if (length(wide) == 0L) {
      return(short)
    }
    keep[wide] <- pmax(1L, ceiling(keep[wide] / excess[wide]) - 1L)
    short[wide] <- elide(text[wide], keep[wide])
  }
}

#' @param text Character vector.
#' @param keep Integer vector: how many characters to keep, from both ends.
#' @noRd
elide <- function(text, keep) {
  last <- keep %/% 3L
  paste0(
    substr(text, 1L, keep - last),
    "...",
    substring(text, nchar(text) - last + 1L)
  )
}

#' Whether the device has a character
#'
#' `pdf()` and `postscript()` have Latin-1 alone, unless they were given an East
#' Asian font, whose characters are square.
#'
#' @param character String.
#' @noRd
can_draw <- function(character) {
  !names(grDevices::dev.cur()) %in% c("pdf", "postscript") ||
    utf8ToInt(character) < 256L ||
    tryCatch(
      abs(text_width(character, 10) - 10) < 0.01,
      warning = function(w) FALSE,
      error = function(e) FALSE
    )
}

#' Text with `?` for what the device cannot draw, which `with_device()` reports
#'
#' @param text Character vector in UTF-8.
#' @noRd
drawable <- function(text) {
  codes <- unique(utf8ToInt(paste(text, collapse = "")))
  rare <- intToUtf8(codes[codes > 127L], multiple = TRUE)
  for (character in Filter(Negate(can_draw), rare)) {
    signalCondition(structure(list(), class = c("cartreg_glyph", "condition")))
    text <- gsub(character, "?", text, fixed = TRUE)
  }
  text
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
  with_thousands(format_number(values, digits), values)
}
