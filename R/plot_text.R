# Measures text on the device, and makes it fit.

font_size <- function() graphics::par("ps") * graphics::par("cex")

# The width of text on the device, in points.
text_width <- function(text, size, font = 1L) {
  cex <- size / font_size()
  72 * graphics::strwidth(drawable(text), "inches", cex = cex, font = font)
}

line_counts <- function(text) lengths(strsplit(text, "\n", fixed = TRUE))

# The largest size, down to the share `least` of the one wanted, at which text
# fits.
fitting_size <- function(text, room, size, font, least) {
  sizes <- size * seq(1, least, by = -0.05)
  Find(function(size) all(text_width(text, size, font) <= room), sizes) %||%
    min(sizes)
}

shorten_to <- function(text, room, size, font = 1L) {
  shorten(text, room, function(text) text_width(text, size, font))
}

# Cut the middle out of text that is too wide, but never part of a number.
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

# Break text between words, and drop the words for which no line is left.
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

# Whether the device has a character. `pdf()` and `postscript()` have Latin-1
# alone, unless they were given an East Asian font, whose characters are square.
can_draw <- function(character) {
  square <- 10 / font_size()
  !names(grDevices::dev.cur()) %in% c("pdf", "postscript") ||
    utf8ToInt(character) < 256L ||
    tryCatch(
      abs(graphics::strwidth(character, "inches", square) - 10 / 72) < 1e-4,
      warning = function(w) FALSE,
      error = function(e) FALSE
    )
}

# Text with `?` for what the device cannot draw, which `with_device()` reports.
drawable <- function(text) {
  codes <- unique(utf8ToInt(paste(text, collapse = "")))
  rare <- intToUtf8(codes[codes > 127L], multiple = TRUE)
  for (character in Filter(Negate(can_draw), rare)) {
    signalCondition(structure(list(), class = c("cartreg_glyph", "condition")))
    text <- gsub(character, "?", text, fixed = TRUE)
  }
  text
}

# Draw, and say once if the device lacked some characters.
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
