# The rows that views of predictions show, and notes on their scores.

#' The rows that a view can show, and a line about their scores
#'
#' @param fit A `cart_regressor`.
#' @param frame List from `as_frame()`, or `NULL` for the training rows.
#' @return A list as from `scored_pairs()`, with a `note`.
#' @noRd
view_rows <- function(fit, frame) {
  rows <- if (is.null(frame)) {
    fit$training %||%
      abort(
        "no_training",
        "This fit holds no training rows, as it came from a file or a ",
        "database. Give `plot()` some rows as `data`."
      )
  } else {
    new_rows(fit, frame)
  }
  pairs <- scored_pairs(rows$response, rows$fitted, rows$weights, drop = TRUE)
  criterion <- criterion_of(fit$settings)
  pairs$note <- if (criterion$usual) {
    score_note(pairs, if (is.null(frame)) "training row" else "row")
  } else if (is.null(frame)) {
    c(count_of(length(pairs$row), "training row"), loss_note(fit))
  } else {
    scores <- rows_loss(
      fit,
      replace(rows, "weights", list(1 * !is.na(rows$fitted)))
    )
    paste0(
      count_of(length(pairs$row), "row"), ": ", criterion$score_text(scores)
    )
  }
  pairs
}

#' A fit's scores as one line, or `NULL` for the usual criterion
#'
#' @param fit A fit.
#' @noRd
loss_note <- function(fit) {
  if (!criterion_of(fit$settings)$usual) {
    paste0(score_lines(fit), ".", collapse = " ")
  }
}

#' @param pairs List from `scored_pairs()`.
#' @param noun String: what a pair is called.
#' @noRd
score_note <- function(pairs, noun) {
  scores <- headline_scores(pairs$truth, pairs$estimate, pairs$weights, NULL)
  paste0(
    count_of(length(pairs$row), noun), ": ",
    if (!is.null(pairs$weights)) "weighted ", "RMSE ",
    with_commas(format_number(scores$rmse)),
    if (!is.na(scores$rsq)) {
      sprintf(", R-squared %.3f", round(scores$rsq, 3L) + 0)
    }
  )
}

#' The tally of the rows that a view of classes shows, with a `note` on them
#'
#' @param fit A `cart_classifier`.
#' @param options List: see plot_options.R.
#' @noRd
view_tally <- function(fit, options) {
  data <- view_data(fit, options)
  tally <- fit_tally(fit, data, NULL, options$weights(data))
  tally$note <- paste0(
    if (is.null(data)) "Training rows: " else "Rows given: ",
    class_score_text(headline_class_scores(tally)), "."
  )
  tally
}
