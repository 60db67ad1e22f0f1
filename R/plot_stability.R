# The view of a tree's stability: how each predictor fares over resamples.

stability_columns <- c(
  "variable",
  "used",
  "root",
  paste0(rep(c("importance", "cut"), each = 3L), c("", "_lwr", "_upr"))
)

stability_view <- function(report, options) {
  rows <- report[seq_len(min(nrow(report), most_rows(options, 10))), ]
  level <- percent_text(attr(report, "level"), attr(report, "level") > 0.99)
  inks <- view_inks(options$palette)
  key <- new_key(
    c("Used", "At the root", paste("Mean and middle", level)),
    c(inks[c("data", "model")], "note"),
    dash = c(0L, 0L, 1L),
    shape = c(15L, 15L, 16L)
  )
  importance <- share_axis(max(rows$importance, rows$importance_upr))
  importance$limits[1L] <- -importance$limits[2L] / 25
  importance <- with_limits(importance, options$xlim)
  panels <- list(
    list(
      x = c(share_axis(1), fixed = TRUE),
      marks = list(
        row_bars(rows$used, series = 1L),
        row_bars(rows$root, c(-0.2, 0.2), series = 2L)
      ),
      label = "Share of trees"
    ),
    list(
      x = importance,
      marks = row_intervals(
        rows$importance,
        rows$importance_lwr,
        rows$importance_upr,
        importance,
        3L
      ),
      label = "Importance"
    )
  )
  if (options$room()[1L] >= 36 && !all(is.na(rows$cut))) {
    panels[[3L]] <- first_cut_panel(rows, attr(report, "predictors"))
  }
  times <- nrow(attr(report, "resamples")$importance)
  new_picture(
    "Stability of the tree",
    c(
      paste0(count_of(times, "tree"), ", each grown on a bootstrap sample."),
      if (nrow(rows) < nrow(report)) {
        sprintf(
          "Not shown: %s.",
          count_of(nrow(report) - nrow(rows), "predictor")
        )
      }
    ),
    y = rows_axis(rows$variable),
    key = key,
    panels = panels,
    one_row = TRUE
  )
}

# The predictors' first cuts, in words, since each has its own units.
first_cut_panel <- function(rows, predictors) {
  write <- function(i) {
    cuts <- c(rows$cut[i], rows$cut_lwr[i], rows$cut_upr[i])
    j <- match(rows$variable[i], predictors$name)
    predictor <- lapply(predictors, `[[`, j)
    if (predictor$kind %in% labelled_kinds || !all(is.finite(cuts))) {
      return("")
    }
    text <- switch(
      predictor$kind,
      date = ,
      time = cut_text(round(cuts), predictor),
      with_thousands(format_values(cuts), cuts)
    )
    spread <- sprintf("  (%s to %s)", text[2L], text[3L])
    paste0(text[1L], if (cuts[2L] < cuts[3L]) spread)
  }
  at <- rev(seq_len(nrow(rows)))
  words <- mark(
    "fitted",
    x = 0,
    y = at - 0.5,
    x2 = 1,
    y2 = at + 0.5,
    text = vapply(seq_along(at), write, ""),
    size = 0.85,
    draw = tile_words
  )
  axis <- list(
    title = "",
    limits = c(0, 1),
    at = double(),
    labels = character()
  )
  list(
    x = c(axis, fixed = TRUE),
    marks = list(words),
    label = "First cut (median)"
  )
}
