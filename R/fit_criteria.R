# The one table of criteria. Nothing else asks which one a fit has.
#
# A row is a function of the settings, so that its words and checks can use the
# loss's own parameter. The core knows the loss by the same name.
criteria <- list(
  squared_error = function(s) {
    new_criterion("squared error", usual = TRUE, squares = TRUE)
  },
  absolute_error = function(s) new_criterion("absolute error", "median"),
  poisson = function(s) {
    new_criterion(
      "Poisson deviance",
      check = check_counts,
      least = 0,
      no_split = "no predictor divides the rows with a positive response"
    )
  }
)

#' A row of the table of criteria
#'
#' @param label String: what the loss is called.
#' @param value String: what a node's value is called.
#' @param parameters Named list of the loss's own arguments, checked. They join
#'   the settings.
#' @param check Function like `check_counts()`, which refuses a response.
#' @param least Number: the lowest that a prediction interval may reach.
#' @param scores,score_text Functions like `headline_scores()` and
#'   `headline_text()`: the scores that a fit stores, and their words.
#' @param usual Flag: does a fit's header leave the loss unnamed?
#' @param squares Flag: is the loss a sum of squares? Only then may it be
#'   combined with equations or an optimal search, and give scores without rows.
#' @param no_split String: why a root that has a loss may have no split.
#' @noRd
new_criterion <- function(
  label,
  value = "mean",
  parameters = NULL,
  check = function(y, used, name) NULL,
  least = -Inf,
  scores = headline_scores,
  score_text = headline_text,
  usual = FALSE,
  squares = FALSE,
  no_split = "no predictor varies"
) {
  as.list(environment())
}

#' @param settings List: a fit's settings.
#' @noRd
criterion_of <- function(settings) {
  if (!isTRUE(settings$criterion %in% names(criteria))) {
    abort_damaged("`criterion` is not valid.")
  }
  criteria[[settings$criterion]](settings)
}

headline_scores <- function(y, estimate, weights, used) {
  scores <- core(core_metrics(
    in_use(y, used),
    in_use(estimate, used),
    in_use(weights, used)
  ))
  list(rmse = scores[["rmse"]], rsq = scores[["rsq"]])
}

#' @param scores List from `headline_scores()`, or `NULL`.
#' @return A string, or `NULL` if there are no scores.
#' @noRd
headline_text <- function(scores) {
  if (!is.null(scores) && !is.na(scores$rmse)) {
    rsq <- sprintf("%.3f", round(scores$rsq, 3L) + 0)
    paste0("RMSE ", format_number(scores$rmse), ", R-squared ", rsq)
  }
}

#' @param y Double vector.
#' @param used Result of `rows_in_use()`.
#' @param name String: the response's name.
#' @noRd
check_counts <- function(y, used, name) {
  negative <- which(y < 0 & (used %||% TRUE))
  if (length(negative) > 0L || !any(in_use(y, used) > 0)) {
    abort(
      "response",
      "`criterion = \"poisson\"` needs counts or rates, but ", enumerate(name),
      " is ",
      if (length(negative) > 0L) {
        paste("negative in row", negative[1L])
      } else {
        "0 in every row"
      },
      ". Use another criterion."
    )
  }
}
