# What stands above the panels in base graphics: the heading and the key. Each
# function returns a list of `marks`, in points, and the `bottom` of them.

# The title and notes: smaller, then wrapped, then with fewer words, to fit.
heading_marks <- function(picture, page, edge) {
  text <- one_line(c(picture$title, picture$notes))
  font <- rep(2:1, lengths(picture[c("title", "notes")]))
  wanted <- page$size * c(0.9, 1.2)[font]
  width <- page$room[1L] - 2 * edge
  for (try in 1:4) {
    least <- c(0.8, 0.8, 0.7, 0.7)[try]
    size <- unlist(Map(fitting_size, text, width, wanted, font, least))
    size <- stats::ave(size, font, FUN = min)
    lines <- Map(wrap_to, text, width, size, font, c(3L, 2L, 2L, 1L)[try])
    size <- rep(unname(size), lengths(lines))
    if (1.25 * sum(size) <= 0.27 * page$room[2L]) {
      break
    }
  }
  font <- rep(font, lengths(lines))
  heading <- mark(
    "text",
    x = edge,
    y = edge + 1.25 * (cumsum(size) - size / 2),
    text = unlist(lines, use.names = FALSE),
    size = size / page$size,
    font = font,
    adj = 0,
    colour = c("note", "text")[font]
  )
  list(marks = list(heading), bottom = edge + 1.25 * sum(size))
}

# A key, in up to three rows.
key_marks <- function(key, page, left, top) {
  if (is.null(key)) {
    return(list(marks = list(), bottom = top))
  }
  width <- page$room[1L] - 2 * left
  for (size in page$size * c(0.85, 0.75, 0.65)) {
    labels <- shorten_to(key$label, 0.7 * width, size)
    sign <- size * ifelse(key$dash > 0L, 1.6, 0.8)
    flow <- flow_items(sign + 1.3 * size + text_width(labels, size), width)
    if (max(flow$row) <= 2L) {
      break
    }
  }
  x <- left + flow$x
  y <- top + 1.35 * size * (flow$row - 0.3)
  shown <- which(flow$row <= 3L)
  if (length(shown) < length(labels)) {
    last <- length(shown)
    labels[last] <- paste0("+", format_count(length(labels) - last + 1L))
    key$colour[last] <- NA
  }
  signs <- lapply(shown, function(i) {
    colour <- key$colour[i]
    list(
      if (key$dash[i] > 0L) {
        ends <- x[i] + c(0, sign[i])
        mark(
          "lines",
          x = ends,
          y = y[c(i, i)],
          colour = colour,
          dash = key$dash[i],
          width = 1.8
        )
      },
      if (!is.na(key$shape[i])) {
        mark(
          "dots",
          x = x[i] + sign[i] / 2,
          y = y[i],
          colour = colour,
          shape = key$shape[i],
          size = 1.7 * size / page$size
        )
      }
    )
  })
  words <- mark(
    "text",
    x = (x + sign + 0.3 * size)[shown],
    y = y[shown],
    text = labels[shown],
    size = size / page$size,
    adj = 0
  )
  list(
    marks = c(do.call(c, signs), list(words)),
    bottom = max(y[shown]) + 0.6 * size
  )
}

# Set items in rows, as words in lines. Returns a list of each item's `x` and
# `row`.
flow_items <- function(widths, room) {
  x <- double(length(widths))
  row <- rep(1L, length(widths))
  for (i in seq_along(widths)[-1L]) {
    start <- x[i - 1L] + widths[i - 1L]
    fits <- start + widths[i] <= room
    x[i] <- fits * start
    row[i] <- row[i - 1L] + !fits
  }
  list(x = x, row = row)
}
