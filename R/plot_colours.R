# The colours of pictures. The defaults survive colour blindness.

# The colours that marks may name, between a page's foreground and background.
page_inks <- function(fore, back) {
  if (grDevices::col2rgb(back, alpha = TRUE)[4L] == 0) {
    # Light text on a transparent page is meant for a dark slide.
    back <- if (mean(grDevices::col2rgb(fore)) < 128) "white" else "black"
  }
  shares <- c(text = 0.1, note = 0.35, line = 0.55, grid = 0.92, page = 1)
  stats::setNames(fade(rep(fore, 5L), shares, back), names(shares))
}

ink <- function(colours, page) {
  named <- colours %in% names(page$inks)
  unname(replace(colours, named, page$inks[as.character(colours[named])]))
}

# Move colours a `share` of the way towards another.
fade <- function(colours, share, towards = "white") {
  channels <- t(grDevices::col2rgb(colours)) / 255
  end <- rep(grDevices::col2rgb(towards) / 255, each = length(colours))
  grDevices::rgb(channels + (end - channels) * share)
}

luminance <- function(colours) {
  channels <- t(grDevices::col2rgb(colours)) / 255
  grDevices::convertColor(channels, "sRGB", "XYZ")[, 2L]
}

# Near-black or white, whichever is easier to read on each fill.
ink_on <- function(fills) ifelse(luminance(fills) > 0.2, "#1A1A1A", "#FFFFFF")

# Some colours from the `palette` of `plot()`.
palette_colours <- function(palette, count) {
  # Case and spaces are free, as in `hcl.colors()`, but "magenta" is a colour.
  plain <- function(names) tolower(gsub("[-_ ]", "", names))
  named <- function(names) {
    length(palette) == 1L &&
      !palette %in% grDevices::colors() &&
      plain(palette) %in% plain(names)
  }
  if (named(grDevices::palette.pals())) {
    unname(grDevices::palette.colors(NULL, palette))
  } else if (named(grDevices::hcl.pals())) {
    grDevices::hcl.colors(count, palette)
  } else {
    palette
  }
}

view_inks <- function(palette) {
  inks <- c(data = "#1F6FA8", model = "#D55E00", test = "#009E73")
  given <- utils::head(palette_colours(palette, 4L), 3L)
  replace(inks, seq_along(given), given)
}

# A colour for each class. Up to eight have Okabe and Ito's colours, and more
# differ in lightness. An `event` has the warm one.
class_colours <- function(classes, palette, event = NULL) {
  count <- length(classes)
  usual <- grDevices::palette.colors(NULL, "Okabe-Ito")
  usual <- usual[c(
    if (identical(event, 1L)) c(2, 6) else c(6, 2),
    4,
    8,
    3,
    7,
    5,
    9
  )]
  colours <- palette_colours(palette, max(count, 2L)) %||%
    if (count <= length(usual)) usual else grDevices::hcl.colors(count)
  if (length(colours) < count) {
    abort(
      "argument",
      "`palette` has ", count_of(length(colours), "colour"), ", but there are ",
      count, " classes. Give one for each."
    )
  }
  named <- all(classes %in% names(palette))
  unname(colours[if (named) match(classes, names(palette)) else seq_len(count)])
}

# A scale of shades. The usual ones darken steadily, so their order survives
# grey print.
shade_scale <- function(values, palette = NULL) {
  stops <- palette_colours(palette, 9L) %||%
    c("#FFFBD1", "#D2EDB9", "#96D6C4", "#6BB8DC", "#5B93DB")
  limits <- range(values, finite = TRUE)
  list(
    limits = if (limits[1L] < limits[2L]) limits else padded_range(limits),
    colours = grDevices::colorRampPalette(stops, space = "Lab")(101L)
  )
}

# The scale of a fit's predictions, which is the same in every view of it.
prediction_scale <- function(fit, palette) {
  tree <- fit$tree
  leaves <- which(is_leaf(tree))
  limits <- c(tree$linear$lower[leaves], tree$linear$upper[leaves])
  if (identical(tree$linear$link, "log")) {
    # These lie about a factor of e beyond the training predictions.
    limits <- exp(range(limits) + c(1, -1))
  }
  values <- sort(c(tree$value[leaves], limits))
  # A few extreme leaves of a large tree must not use up the scale.
  spare <- length(values) %/% 50L
  shade_scale(values[c(1L + spare, length(values) - spare)], palette)
}

shade <- function(values, scale) {
  ends <- scale$limits / 2
  share <- (values / 2 - ends[1L]) / (ends[2L] - ends[1L])
  share[is.na(share)] <- 0.5
  scale$colours[1L + round(100 * pmin(pmax(share, 0), 1))]
}
