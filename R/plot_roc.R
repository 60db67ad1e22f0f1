# The ROC curve of the event, or of each against the rest.
roc_view <- function(fit, options) {
  tally <- view_tally(fit, options)
  classes <- fit$response$classes
  totals <- colSums(tally$counts)
  present <- classes[totals[match(classes, names(totals))] > 0]
  drawn <- intersect(ranked_classes(fit), present)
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
