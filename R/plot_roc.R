# The ROC curve of the second of two classes, or of each against the rest.
roc_view <- function(fit, options) {
  tally <- view_tally(fit, options)
  classes <- fit$response$classes
  totals <- colSums(tally$counts)
  present <- classes[totals[match(classes, names(totals))] > 0]
  drawn <- if (length(classes) == 2L) {
    intersect(classes[2L], present)
  } else {
    present
  }
  if (length(drawn) == 0L || sum(totals > 0) < 2L) {
    abort(
      "empty",
      "A ROC curve needs rows of at least two of the tree's classes. Give ",
      "`data` that has them, or use `type = \"confusion\"`."
    )
  }
  curves <- lapply(match(drawn, names(totals)), roc_curve, tally)
  area <- vapply(curves, `[[`, 0, "area")
  labels <- sprintf("%s (AUC %.3f)", visible_labels(drawn), area)
  colours <- if (length(classes) == 2L) {
    view_inks(options$palette)
  } else {
    class_colours(classes, options$palette)[match(drawn, classes)]
  }
  dashes <- rep_len(c(1L, 5L, 4L), length(drawn))
  marks <- lapply(seq_along(curves), function(i) {
    curve <- curves[[i]]
    mark(
      "lines",
      x = curve$x,
      y = curve$y,
      series = i,
      width = 2.5,
      dash = dashes[i]
    )
  })
  key <- new_key(labels, colours[seq_along(drawn)], dashes)
  if (length(classes) == 2L) {
    curve <- curves[[1L]]
    dots <- list(
      if (length(curve$x) <= 30L) {
        mark("dots", x = curve$x, y = curve$y, series = 1L)
      },
      chosen_dot(curve$own[1L], curve$own[2L], series = 2L)
    )
    marks <- c(marks, dots)
    key <- new_key(c(labels, "As predicted"), colours[1:2], 1:0, c(NA, 16L))
  }
  chance <- mark("slope", slope = 1, intercept = 0, colour = "line", dash = 2L)
  new_picture(
    paste("ROC curve for", fit$response$name),
    c(
      tally$note,
      if (length(classes) > 2L) "Each class is set against the rest."
    ),
    c(list(chance), marks),
    number_axis("False positive rate", 0:1),
    number_axis("True positive rate", 0:1),
    key
  )
}

# One class's ROC curve. Returns a list of the false and true positive rates at
# each threshold, as `x` and `y`, the `area` under them, and the tree's `own`
# two rates.
roc_curve <- function(class, tally) {
  counts <- tally$counts
  mass <- cbind(rowSums(counts[, -class, drop = FALSE]), counts[, class])
  mass <- sweep(mass, 2L, colSums(mass), "/")
  some <- rowSums(mass) > 0
  share <- tally$shares[some, class]
  rank <- match(share, sort(unique(share), decreasing = TRUE))
  steps <- unname(rowsum(mass[some, , drop = FALSE], rank))
  y <- cumsum(steps[, 2L])
  list(
    x = c(0, cumsum(steps[, 1L])),
    y = c(0, y),
    area = sum(steps[, 1L] * (y - steps[, 2L] / 2)),
    own = colSums(mass[tally$predicted == class, , drop = FALSE])
  )
}
