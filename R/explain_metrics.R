#' Show how the metrics are summed
#'
#' Lays out the sums behind [rmse()], [mae()] and [rsq()] row by row, as you
#' would on paper. Like the [metrics], it takes two vectors or a model:
#' `explain_metrics(fit)` for its training rows, and
#' `explain_metrics(fit, newdata)` for others.
#'
#' @param truth A numeric vector of observed values, or a model.
#' @param estimate A numeric vector of predictions, as long as `truth`. After a
#'   model, it stands for `newdata`.
#' @param weights Case weights, as for the [metrics]. Rows with zero weight are
#'   left out. A model's `counts` multiply them.
#' @param na.rm A flag. If `FALSE`, a missing value makes the sums `NA`.
#' @param newdata For a model, a data frame with the response, or `NULL` for the
#'   training rows.
#' @param x A result of `explain_metrics()`.
#' @param n A whole number of rows to show, or `Inf`. The sums cover them all.
#' @param ... Passed to [print.data.frame()] for a part of the result.
#' @return A data frame with columns `row`, `truth`, `estimate`, `residual`
#'   (truth less estimate), `absolute_error`, `squared_error`,
#'   `squared_deviation` (of the truth from its mean) and, if there are weights,
#'   `weight`. The three columns of errors are already multiplied by the weight,
#'   so the last two sum to SS_res and SS_tot.
#'
#'   It prints as a worked exercise. A subset or an edited copy prints as a
#'   plain data frame.
#' @seealso [explain_split()], [explain_prediction()]
#' @examples
#' sums <- explain_metrics(c(1, 2, 3, 6), c(0.5, 3, 3, 5.5))
#' sums
#' sqrt(mean(sums$squared_error))
#'
#' # The three cars that a tree fits worst
#' fit <- cart_regressor(mpg ~ wt, mtcars)
#' sums <- explain_metrics(fit, mtcars)
#' head(sums[order(-sums$squared_error), ], 3)
#' @export
explain_metrics <- function(
  truth,
  estimate,
  weights = NULL,
  na.rm = FALSE, # nolint: object_name_linter.
  newdata = NULL
) {
  if (missing(truth) || is.data.frame(truth)) {
    abort_metric_call()
  }
  if (!is_model(truth)) {
    if (missing(estimate) || !is.null(newdata)) {
      abort_metric_call()
    }
    return(metric_sums(scored_pairs(truth, estimate, weights, na.rm)))
  }
  truth <- tree_of(truth)
  if (inherits(truth, "cart_classifier")) {
    abort_regression_only("`explain_metrics()`", "Use `class_metrics()`")
  }
  if (!missing(estimate)) {
    newdata <- if (is.null(newdata)) estimate else abort_metric_call()
  }
  if (is_lazy(newdata)) {
    as_frame(newdata, "newdata")
  }
  weights <- if (!missing(weights)) rlang::enquo(weights)
  metric_sums(model_pairs(truth, newdata, NULL, weights, na.rm))
}

abort_metric_call <- function() {
  abort(
    "argument",
    "`explain_metrics()` takes two vectors or a model. Write ",
    "`explain_metrics(truth, estimate)` or `explain_metrics(fit, newdata)`."
  )
}

metric_sums <- function(pairs) {
  weight <- pairs$weights %||% rep(1, length(pairs$row))
  # Measured from the first value, a constant truth has exactly that mean.
  centre <- pairs$truth[1L] +
    stats::weighted.mean(pairs$truth - pairs$truth[1L], weight)
  residual <- pairs$truth - pairs$estimate
  columns <- c(
    pairs[c("row", "truth", "estimate")],
    list(
      residual = residual,
      absolute_error = weight * abs(residual),
      squared_error = weight * residual^2,
      squared_deviation = weight * (pairs$truth - centre)^2
    )
  )
  columns$weight <- pairs$weights
  new_explanation(
    columns,
    "cartreg_metric_sums",
    mean = centre,
    scores = if (!anyNA(residual)) pair_scores(pairs)
  )
}

#' @rdname explain_metrics
#' @export
print.cartreg_metric_sums <- function(x, n = 20, ...) {
  print_explanation(x, n, metric_sum_lines, ...)
}

metric_sum_lines <- function(x, work, n) {
  shown <- utils::head(x, n)
  hidden <- nrow(x) - nrow(shown)
  weighted <- !is.null(x[["weight"]])
  column <- function(heading, text, total = "") {
    c(heading, text, if (hidden > 0L) "...", total)
  }
  addends <- function(name, values = shown[[name]]) {
    format_addends(c(sum(x[[name]]), values), 6L)
  }
  summed <- function(heading, name) {
    text <- addends(name)
    column(heading, text[-1L], text[1L])
  }
  digits <- telling_digits(x$truth, 4L)
  times <- if (weighted) "w * "
  lines <- exercise_lines(c(
    list(column("row", shown$row, "sum")),
    if (weighted) list(summed("w", "weight")),
    list(
      column("truth", format_addends(shown$truth, digits)),
      column("estimate", format_addends(shown$estimate, digits)),
      column("residual", addends("absolute_error", shown$residual)[-1L]),
      summed(
        paste0(times, if (weighted) "|res|" else "|residual|"),
        "absolute_error"
      ),
      summed(
        paste0(times, if (weighted) "res^2" else "residual^2"),
        "squared_error"
      ),
      summed(paste0(times, "(truth - mean)^2"), "squared_deviation")
    )
  ))
  last <- length(lines)
  c(
    lines[-last],
    paste0("  ", strrep("-", max(nchar(lines)) - 2L)),
    lines[last],
    if (hidden > 0L) {
      paste0(
        "The sums include ", count_of(hidden, "more row"),
        ". See all with print(x, n = Inf)."
      )
    },
    "",
    metric_formula_lines(x, work, digits + 2L)
  )
}

metric_formula_lines <- function(x, work, digits) {
  if (is.null(work$scores)) {
    return(paragraph(
      paste0("Row ", x$row[is.na(x$residual)][1L], " has a missing value,"),
      "so every metric is NA. Leave such rows out with na.rm = TRUE."
    ))
  }
  show <- function(value, digits = 6L) {
    with_commas(format_number(value, digits))
  }
  score <- function(metric) paste(" =", show(work$scores[[metric]], 4L))
  weight <- x[["weight"]] %||% rep(1, nrow(x))
  over <- function(terms) paste(show(sum(terms)), "/", show(sum(weight)))
  size <- if (is.null(x[["weight"]])) "n" else "sum of w"
  ss_res <- show(sum(x$squared_error))
  ss_tot <- show(sum(x$squared_deviation))
  c(
    paste0("mean      = ", show(work$mean, digits), ", the mean of the truth"),
    paste0("SS_res    = ", ss_res, ", the sum of squared residuals"),
    paste0("SS_tot    = ", ss_tot, ", the sum of squares about the mean"),
    paste0(
      "MSE       = SS_res / ", size, " = ", over(x$squared_error), score("mse")
    ),
    paste0(
      "RMSE      = sqrt(MSE) = sqrt(", show(work$scores[["mse"]]), ")",
      score("rmse")
    ),
    paste0(
      "MAE       = absolute errors / ", size, " = ", over(x$absolute_error),
      score("mae")
    ),
    paste0(
      "R-squared = 1 - SS_res / SS_tot",
      if (is.na(work$scores[["rsq"]])) {
        ", which is not defined for a constant truth"
      } else {
        paste0(" = 1 - ", ss_res, " / ", ss_tot, score("rsq"))
      }
    )
  )
}
