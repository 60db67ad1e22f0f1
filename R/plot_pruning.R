pruning_view <- function(fit, options) {
  path <- fit$path
  sizes <- path$leaves
  chosen <- sum(is_leaf(fit$tree))
  data <- view_data(fit, options)
  curves <- Filter(
    Negate(is.null),
    list(
      Training = path$rel_error,
      `Cross-validated` = path$cv_error,
      Test = if (!is.null(data)) test_errors(fit, data, options$weights)
    )
  )
  low <- path$cv_error - path$cv_se
  high <- path$cv_error + path$cv_se
  most <- telling_size(path, chosen)
  x <- with_limits(size_axis(most), options$xlim)
  seen <- sizes >= x$limits[1L] & sizes <= x$limits[2L]
  errors <- unlist(lapply(c(curves, list(low, high)), `[`, seen))
  errors <- errors[is.finite(errors)]
  y <- number_axis("Relative error", if (length(errors) > 0L) errors else 0:1)

  # A self-sized tree is chosen by another standard error than the band's.
  limit <- if (fit$settings$prune != "auto") high[which.min(path$cv_error)]
  drawn <- c(names(curves), if (length(limit) > 0L) "Minimum + 1 SE")
  key <- pruning_key(drawn, view_inks(options$palette))
  series <- function(label) match(label, key$label)
  error <- (path$cv_error %||% path$rel_error)[match(chosen, sizes)]
  marks <- c(
    if (!is.null(path$cv_error)) error_band(sizes, low, high, limit, series),
    curve_marks(sizes, curves, dotted = sum(seen) <= 30L),
    list(
      mark("rule", x = chosen, dash = 2L, series = series("This tree")),
      chosen_dot(chosen, error, series = series("This tree"))
    )
  )
  notes <- c(
    size_note(fit, chosen, if (x$limits[2L] < max(sizes)) max(sizes)),
    loss_note(fit),
    if (anyNA(curves$Test[seen])) {
      "The test error ends at this tree: the fit keeps no larger one."
    }
  )
  new_picture("Error by size of tree", notes, marks, x, y, key)
}

# The largest size worth drawing. The far end of a long path would flatten the
# dip that the choice rests on.
telling_size <- function(path, chosen) {
  most <- max(path$leaves)
  best <- path$leaves[which.min(path$cv_error)]
  enough <- max(50, 8 * best, chosen)
  if (length(best) == 1L && most > 2 * enough) enough else most
}

size_note <- function(fit, chosen, beyond) {
  prune <- fit$settings$prune
  paste0(
    "This tree has ", count_of(chosen, "leaf", "leaves"),
    if (prune != "none" && !is.null(fit$validation)) {
      sprintf(", chosen by prune = \"%s\"", prune)
    },
    ".",
    if (!is.null(beyond)) sprintf(" The path runs to %s.", format_count(beyond))
  )
}

pruning_key <- function(curves, inks) {
  label <- c("Training", "Cross-validated", "Test", "Minimum + 1 SE")
  shown <- c(label %in% curves, TRUE)
  new_key(
    c(label, "This tree")[shown],
    c("note", inks[c("data", "test", "data", "model")])[shown],
    dash = c(1L, 1L, 1L, 3L, 0L)[shown],
    shape = c(NA, NA, NA, NA, 16L)[shown]
  )
}

# A standard error on each side of the cross-validated curve.
error_band <- function(sizes, low, high, limit, series) {
  known <- is.finite(low) & is.finite(high)
  list(
    mark(
      "area",
      x = c(sizes[known], rev(sizes[known])),
      y = c(low[known], rev(high[known])),
      series = series("Cross-validated"),
      alpha = 0.2
    ),
    mark("rule", y = limit, dash = 3L, series = series("Minimum + 1 SE"))
  )
}

curve_marks <- function(sizes, curves, dotted) {
  marks <- lapply(seq_along(curves), function(i) {
    list(
      mark("lines", x = sizes, y = curves[[i]], series = i, width = 2),
      if (dotted) mark("dots", x = sizes, y = curves[[i]], series = i)
    )
  })
  do.call(c, marks)
}

# An axis for numbers of leaves, logarithmic if there are many.
size_axis <- function(most) {
  ticks <- function(limits) {
    top <- max(limits[2L], 1)
    at <- if (top < 22) {
      seq_len(top)
    } else if (most > 20) {
      c(outer(if (top > 2500) 1 else c(1, 2, 5), 10^(0:log10(top))))
    } else {
      pretty(limits)
    }
    list(at = at, labels = format_count(at))
  }
  if (most <= 20) {
    return(number_axis("Leaves", c(0.8, most + 0.2), ticks))
  }
  limits <- most^c(-0.04, 1.04)
  axis <- list(title = "Leaves (log scale)", limits = limits, log = TRUE)
  c(axis, ticks = ticks, ticks(limits))
}
