# Fits text to the device: headings, titles of axes, and single labels.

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

#' The largest size, down to a share of the one wanted, at which text fits
#'
#' @param text Character vector.
#' @param room Number: the width allowed, in points.
#' @param size,font As for `text_width()`.
#' @param least Number: the share.
#' @noRd
fitting_size <- function(text, room, size, font, least) {
  sizes <- size * seq(1, least, by = -0.05)
  Find(function(size) all(text_width(text, size, font) <= room), sizes) %||%
    min(sizes)
}

#' Cut the middle out of text that is too wide for the device
#'
#' @param text Character vector.
#' @param room Number: the width allowed, in points.
#' @param size,font As for `text_width()`.
#' @noRd
shorten_to <- function(text, room, size, font = 1L) {
  shorten(text, room, function(text) text_width(text, size, font))
}

#' Cut the middle out of text that is too wide, but never part of a number
#'
#' @param text Character vector.
#' @param room Number: the width allowed.
#' @param measure Function of text that returns its widths.
#' @noRd
shorten <- function(text, room, measure = text_columns) {
  for (i in which(measure(text) > room)) {
    piece <- "(?s)-?[0-9]+(?:[.,:-][0-9]+|e[+-][0-9]+)*|."
    pieces <- matches_of(piece, text[i])
    keeping <- function(count) {
      last <- utils::tail(pieces, count %/% 3L)
      first <- utils::head(pieces, count - length(last))
      paste(c(first, "...", last), collapse = "")
    }
    fits <- function(count) measure(keeping(count)) <= room
    text[i] <- keeping(last_true(fits, 0L, length(pieces) - 1L))
  }
  text
}

#' Break text between words, and drop the words for which no line is left
#'
#' @param text String.
#' @param room Number: the width of a line, in points.
#' @param size,font As for `text_width()`.
#' @param most Number of lines.
#' @noRd
wrap_to <- function(text, room, size, font, most) {
  # An operator stays with the word or number after it.
  word <- "(?:\\S+ = )?(?:[-+<>=]+ )*\\S+ *"
  measure <- function(text) text_width(text, size, font)
  lines <- wrap_text(text, room, word, measure)
  if (length(lines) > most) {
    words <- matches_of(word, paste0(lines[most], " "))
    line <- function(count) {
      paste(c(words[seq_len(count)], "..."), collapse = "")
    }
    fits <- function(count) measure(line(count)) <= room
    lines <- c(
      lines[seq_len(most - 1L)],
      line(last_true(fits, 1L, length(words)))
    )
  }
  shorten(lines, room, measure)
}

#' Fit a heading to its room: smaller, then wrapped, then with fewer words
#'
#' @param title String.
#' @param notes Character vector: sentences under the title.
#' @param room Double vector: the width and height allowed, in points.
#' @return A list of each line's `text`, `size` and `font`, and the `height` of
#'   them all, in points.
#' @noRd
fit_heading <- function(title, notes, room) {
  text <- drawable(one_line(c(title, notes)))
  font <- c(2L, rep(1L, length(notes)))
  wanted <- font_size() * zoom() * c(0.9, 1.2)[font]
  for (try in 1:4) {
    least <- c(0.8, 0.8, 0.7, 0.7)[try]
    size <- unlist(Map(fitting_size, text, room[1L], wanted, font, least))
    size[-1L] <- min(size[-1L], Inf)
    lines <- Map(wrap_to, text, room[1L], size, font, c(3L, 2L, 2L, 1L)[try])
    size <- rep(unname(size), lengths(lines))
    height <- 1.25 * sum(size) + 0.55 * font_size()
    if (height <= room[2L]) {
      break
    }
  }
  list(
    text = unlist(lines, use.names = FALSE),
    size = size,
    font = rep(font, lengths(lines)),
    height = height
  )
}

#' Write a heading in the top margin
#'
#' @param title String.
#' @param notes Character vector: sentences under the title.
#' @param outer Flag: is it for the whole page, rather than one figure?
#' @noRd
draw_heading <- function(title, notes, outer = FALSE) {
  width <- 72 * graphics::par(if (outer) "din" else "fin")[1L]
  margins <- 72 * graphics::par(if (outer) "omi" else "mai")
  edge <- 0.4 * font_size()
  heading <- fit_heading(title, notes, c(width - 2 * edge, margins[3L]))
  # It starts above the axis, or as much further left as it needs.
  widths <- Map(text_width, heading$text, heading$size, heading$font)
  left <- min(margins[2L], width - edge - unlist(widths)) / width
  at <- if (outer) {
    graphics::grconvertX(left, "ndc", "nic")
  } else {
    graphics::grconvertX(left, "nfc")
  }
  write_heading(heading, at, outer)
}

#' @param heading List from `fit_heading()`.
#' @param at,outer As for [mtext()].
#' @noRd
write_heading <- function(heading, at, outer = FALSE) {
  if (length(heading$text) > 0L) {
    below <- 1.25 * (sum(heading$size) - cumsum(heading$size))
    graphics::mtext(
      heading$text,
      line = 0.45 + below / margin_line(),
      outer = outer,
      at = at,
      adj = 0,
      cex = heading$size / graphics::par("ps"),
      font = heading$font,
      col = ifelse(heading$font == 2L, page_ink("text"), page_ink("note")),
      las = 0L
    )
  }
}

#' The height of a line of a margin, in points
#'
#' @noRd
margin_line <- function() 1.2 * font_size() * graphics::par("mex")

#' Write one line in a margin, made smaller and then shorter until it fits
#'
#' @param text String.
#' @param side,line,adj,col As for [mtext()].
#' @param cex Number: the size to use if there is room.
#' @noRd
margin_text <- function(text, side, line, cex, adj, col) {
  text <- drawable(one_line(text))
  room <- 72 * graphics::par("pin")[2L - side %% 2L]
  size <- fitting_size(text, room, font_size() * zoom() * cex, 1L, 0.7)
  graphics::mtext(
    shorten_to(text, room, size),
    side,
    line,
    adj = adj,
    cex = size / graphics::par("ps"),
    col = col,
    las = 0L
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
