# The rows that views of predictions show, and notes on their scores.

# A list as from scored_pairs(), with a `note` on the scores.
view_rows <- function(fit, options) {
  data <- options$data
  check_in_memory(data, options$argument)
  if (is.null(data %||% fit$training)) {
    abort(
      "no_training",
      "This fit holds no training rows, as it came from a file or a database. ",
      "Give `plot()` some rows as `data`."
    )
  }
  criterion <- criterion_of(fit$settings)
  use <- if (criterion$usual) "metric" else "loss"
  rows <- read_rows(fit, data, NULL, use, options$argument)
  estimate <- row_predictions(fit, rows)
  pairs <- scored_pairs(rows$response, estimate, case_weights(rows), TRUE)
  pairs$counts <- rows$counts[pairs$row]
  noun <- if (is.null(data)) "training row" else "row"
  count <- count_of(pair_count(pairs), noun)
  pairs$note <- if (criterion$usual) {
    score_note(pairs, noun, weighted = !is.null(rows$weights))
  } else if (is.null(data)) {
    c(count, loss_note(fit))
  } else {
    # A row without its exposure is not shown, and not scored.
    rows <- exposed_rows(fit, rows)
    total <- total_loss(fit, rows)
    scores <- loss_scores(total$loss, root_loss(fit, rows), total$weight)
    paste0(count, ": ", criterion$score_text(scores))
  }
  pairs
}

# A fit's scores as one line, or NULL for the usual criterion.
loss_note <- function(fit) {
  if (!criterion_of(fit$settings)$usual) {
    paste0(score_lines(fit), ".", collapse = " ")
  }
}

score_note <- function(pairs, noun, weighted = !is.null(pairs$weights)) {
  scores <- pair_scores(pairs)
  paste0(
    count_of(pair_count(pairs), noun), ": ", if (weighted) "weighted ", "RMSE ",
    with_commas(format_number(scores[["rmse"]])),
    if (!is.na(scores[["rsq"]])) {
      sprintf(", R-squared %.3f", round(scores[["rsq"]], 3L) + 0)
    }
  )
}

# The tally of the rows that a view of classes shows, with a `note` on them.
view_tally <- function(fit, options) {
  data <- view_data(fit, options)
  tally <- tree_tally(fit, data, options$weights)
  tally$note <- paste0(
    if (is.null(data)) "Training rows: " else "Rows given: ",
    class_score_text(headline_class_scores(tally)), "."
  )
  tally
}
