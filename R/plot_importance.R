#' Each predictor's share of the loss that a tree removes
#'
#' @param fit A fit.
#' @param options List: see plot_options.R.
#' @noRd
importance_view <- function(fit, options) {
  table <- variable_importance(fit)
  title <- paste("Variable importance for", fit$response$name)
  if (!any(table$importance > 0)) {
    return(new_picture(title, "The tree removes no loss.", list()))
  }
  count <- min(nrow(table), most_rows(options))
  share <- table$importance[seq_len(count)]
  notes <- c(
    "Each predictor's share of the training loss that the tree removes",
    if (count < nrow(table)) {
      sprintf(
        "Not shown: %s, with %.1f%% in all.",
        count_of(nrow(table) - count, "predictor"),
        100 * sum(table$importance[-seq_len(count)])
      )
    }
  )
  bars_picture(title, notes, table$variable[seq_len(count)], share, options)
}

#' How many rows of labels a figure can hold
#'
#' @param options List: see plot_options.R.
#' @noRd
most_rows <- function(options) max(1, (options$room()[2L] - 8) %/% 1.2)

#' An axis of names from the top down, with no row wider than a few lines
#'
#' @param names Character vector.
#' @noRd
rows_axis <- function(names) {
  axis <- level_axis("", rev(names))
  axis$limits <- axis$limits +
    c(-0.1, 0.1) * (1 + 2 * max(0, 4 - length(names)))
  axis
}

#' @param title,notes As for `new_picture()`.
#' @param names Character vector: the bars' names, from the top down.
#' @param share Double vector: their lengths.
#' @param options List: see plot_options.R.
#' @noRd
bars_picture <- function(title, notes, names, share, options) {
  at <- rev(seq_along(share))
  x <- number_axis("", c(0, 1.2 * max(share)), function(limits) {
    percent_ticks(pmin(limits, 1))
  })
  x$limits[1L] <- 0
  marks <- list(
    mark(
      "boxes",
      x = 0,
      y = at - 0.35,
      x2 = share,
      y2 = at + 0.35,
      fill = view_inks(options$palette)[["data"]]
    ),
    mark(
      "text",
      x = share + max(share) / 80,
      y = at,
      text = percent_text(share, 1L),
      adj = 0,
      size = 0.85,
      colour = "note"
    )
  )
  new_picture(title, notes, marks, x, rows_axis(names))
}
