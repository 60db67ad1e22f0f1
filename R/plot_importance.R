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
  marks <- list(
    row_bars(share, fill = view_inks(options$palette)[["data"]]),
    mark(
      "text",
      x = share + share[1L] / 80,
      y = rev(seq_len(count)),
      text = percent_text(share, 1L),
      adj = 0,
      size = 0.85,
      colour = "note"
    )
  )
  names <- table$variable[seq_len(count)]
  new_picture(
    title,
    notes,
    marks,
    share_axis(1.2 * share[1L]),
    rows_axis(names)
  )
}
