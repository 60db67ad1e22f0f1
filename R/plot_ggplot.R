# Turns a picture into a ggplot: a layer for each mark, and a facet for each of
# several panels.

# The room that views plan for, in units of the size of text. A ggplot learns
# its real size only when it is drawn, so larger text is taken to be for a
# larger figure.
ggplot_room <- function(cex) c(46, 33) / min(cex, 1)

as_ggplot <- function(picture) {
  size <- picture$cex * theme_text(ggplot2::theme_get())$size
  # Fitted marks are laid out as they are drawn, in the theme that this holds.
  picture$final <- rlang::new_environment(list(theme = ggplot2::theme_get()))
  page <- theme_page(ggplot2::theme_get(), c(400, 400))
  several <- length(picture$panels) > 1L
  panel <- if (several) joined_panels(picture) else picture$panels[[1L]]
  facets <- ggplot2::facet_wrap(
    "panel",
    nrow = if (picture$one_row) 1L,
    scales = "free_x"
  )
  columns <- if (isTRUE(picture$own_title)) Inf else 46L
  heading <- lapply(one_line(picture$title), wrap_text, columns)
  notes <- lapply(one_line(picture$notes), note_lines)
  title <- function(text) if (isTRUE(nzchar(text))) one_line(text)
  plot <- ggplot2::ggplot() +
    lapply(panel$marks, mark_layer, picture, page) +
    key_layers(picture$key, page, picture$cex) +
    shade_guide(picture$scale) +
    axis_scale(panel$x, ggplot2::scale_x_continuous, TRUE, picture$cex) +
    axis_scale(picture$y, ggplot2::scale_y_continuous, FALSE, picture$cex) +
    ggplot2::coord_cartesian(
      if (!several) panel$x$limits,
      picture$y$limits,
      expand = FALSE,
      clip = if (is.null(picture$y)) "off" else "on"
    ) +
    (if (several) facets) +
    ggplot2::labs(
      title = joined_lines(unlist(heading)),
      subtitle = joined_lines(unlist(notes)),
      x = title(panel$x$title),
      y = title(picture$y$title),
      colour = NULL,
      fill = NULL
    ) +
    picture_theme(picture, size)
  attr(plot, "final") <- picture$final
  `class<-`(plot, c("cartreg_ggplot", class(plot)))
}

# nolint start: object_name_linter.
#' @exportS3Method ggplot2::ggplot_build
ggplot_build.cartreg_ggplot <- function(plot, ...) {
  # nolint end
  assign("theme", ggplot2::theme_get() + plot$theme, attr(plot, "final"))
  NextMethod()
}

# A note in lines that fit a small figure, broken between sentences if possible.
note_lines <- function(note) {
  lines <- wrap_text(note, 78L, ".+?(?:[.] +|$)")
  unlist(lapply(lines, wrap_text, 78L))
}

joined_lines <- function(lines) {
  if (length(lines) > 0L) paste(lines, collapse = "\n")
}

picture_theme <- function(picture, size) {
  blank <- ggplot2::element_blank()
  small <- ggplot2::element_text(size = ggplot2::rel(0.7), inherit.blank = TRUE)
  list(
    ggplot2::theme(
      plot.title.position = "plot",
      plot.subtitle = small
    ),
    if (picture$cex != 1) {
      ggplot2::theme(text = ggplot2::element_text(size = size))
    },
    if (is.null(picture$y)) ggplot2::theme(panel.background = blank),
    if (length(picture$panels) > 1L) {
      ggplot2::theme(
        axis.text = small,
        strip.text = small,
        panel.spacing.x = grid::unit(1.3 * size, "pt"),
        plot.margin = ggplot2::margin(size / 2, size, size / 2, size / 2)
      )
    },
    if (!is.null(picture$key)) {
      ggplot2::theme(
        legend.position = "bottom",
        # Long names at the left would push a centred key off the figure.
        legend.justification = if (picture$one_row) "right" else "center",
        legend.text = small,
        legend.margin = ggplot2::margin(),
        legend.box.spacing = grid::unit(size / 2, "pt"),
        legend.key.height = grid::unit(size, "pt")
      )
    }
  )
}

# Several panels as one, in which each has its own stretch of the x axis. That
# lets facets have axes of different kinds.
joined_panels <- function(picture) {
  labels <- one_line(vapply(picture$panels, `[[`, "", "label"))
  x <- list(title = "", at = double(), labels = character())
  marks <- list()
  # The letters that fit under each panel of a small figure.
  left <- max(text_columns(unlist(strsplit(picture$y$labels, "\n"))), 0)
  room <- (56 / min(picture$cex, 1) - 0.7 * left) / min(length(labels), 3L)
  labels <- vapply(labels, strip_label, "", room + 1, USE.NAMES = FALSE)
  facets <- factor(labels, unique(labels))
  for (i in seq_along(labels)) {
    axis <- picture$panels[[i]]$x
    place <- function(values) 2 * i + pmin(pmax(axis_share(axis, values), 0), 1)
    seen <- axis$at >= axis$limits[1L] & axis$at <= axis$limits[2L]
    needed <- sum(text_columns(axis$labels[seen]) + 1L)
    if (!isTRUE(axis$named) && needed > room && sum(seen) > 3L) {
      seen <- seen & cumsum(seen) %% 2L == 1L
    }
    x$at <- c(x$at, place(axis$at[seen]))
    crowded <- isTRUE(axis$optional) && sum(text_columns(axis$labels)) > 24L
    x$labels <- c(
      x$labels,
      if (crowded) character(sum(seen)) else axis$labels[seen]
    )
    ends <- mark("dots", x = axis$limits, y = picture$y$limits, shape = NA)
    for (mark in c(list(ends), picture$panels[[i]]$marks)) {
      across <- intersect(c("x", "x2"), names(mark))
      if (mark$kind == "dots") {
        mark$x[mark$x < axis$limits[1L] | mark$x > axis$limits[2L]] <- NA
      }
      mark[across] <- lapply(mark[across], place)
      marks <- c(marks, list(c(mark, list(panel = facets[i]))))
    }
  }
  list(x = x, marks = marks)
}

# A panel's label in lines, since a facet's strip clips what is too wide.
strip_label <- function(label, columns) {
  paste(wrap_text(label, columns, "(?:[<>=]+ )?\\S+ *"), collapse = "\n")
}

axis_scale <- function(axis, scale, bottom, cex) {
  if (is.null(axis)) {
    return(scale(breaks = NULL))
  }
  if (isTRUE(axis$log)) {
    return(ggplot2::scale_x_log10(breaks = axis$at, labels = axis$labels))
  }
  if (identical(axis$ticks, number_ticks)) {
    guide <- ggplot2::guide_axis(check.overlap = TRUE)
    return(scale(labels = number_labels, guide = guide))
  }
  labels <- axis$labels
  single <- line_counts(labels) == 1L
  columns <- (if (bottom) 20 else 38) / min(cex, 1)
  labels[single] <- shorten(labels[single], columns)
  long <- isTRUE(axis$named) && length(labels) * max(text_columns(labels)) > 56L
  scale(
    breaks = if (length(labels) > 0L) axis$at,
    labels = labels,
    minor_breaks = NULL,
    guide = ggplot2::guide_axis(
      check.overlap = TRUE,
      angle = if (bottom && long) 90 else 0
    )
  )
}

shade_guide <- function(scale) {
  if (!is.null(scale)) {
    ticks <- scale_ticks(scale)
    ggplot2::scale_fill_gradientn(
      colours = scale$colours,
      limits = scale$limits,
      breaks = ticks$at,
      labels = ticks$labels,
      oob = function(x, range, ...) pmin(pmax(x, range[1L]), range[2L])
    )
  }
}

# The scales of a key, and an empty line and dot that carry its legend.
key_layers <- function(key, page, cex) {
  if (is.null(key)) {
    return(NULL)
  }
  series <- series_factor(key, seq_along(key$label))
  colours <- stats::setNames(ink(key$colour, page), series)
  data <- data.frame(x = NA_real_, y = NA_real_, colour = series)
  # Left to itself, a legend has rows of up to five, or one column at the side.
  columns <- key_columns(key$label)
  guide <- ggplot2::guide_legend(
    ncol = if (columns < min(length(series), 5L)) columns,
    byrow = TRUE,
    override.aes = list(linetype = key$dash, shape = key$shape)
  )
  list(
    if (any(key$dash > 0L)) {
      data_layer("path", data, list(linewidth = 0.6 * cex), legend = TRUE)
    },
    data_layer("point", data, list(size = 2.5 * cex), legend = TRUE),
    ggplot2::scale_colour_manual(
      values = colours,
      limits = levels(series),
      guide = guide
    ),
    ggplot2::scale_fill_manual(
      values = colours,
      limits = levels(series),
      guide = "none"
    )
  )
}

# The most columns of a legend that fit across a small figure, of 62 letters.
key_columns <- function(labels) {
  widths <- 6L + text_columns(labels)
  fits <- function(columns) {
    sum(tapply(widths, (seq_along(widths) - 1L) %% columns, max)) <= 62L
  }
  # More than four rows would leave little of the picture.
  max(Find(fits, rev(seq_along(labels))), (length(labels) + 3L) %/% 4L)
}

series_factor <- function(key, series) {
  labels <- make.unique(key$label)
  factor(labels[series], labels)
}
