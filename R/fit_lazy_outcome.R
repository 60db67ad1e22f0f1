# What `learn_response()` gives, for a table that stays in its database.

# The fit's `response`, its values `y` in SQL, and a function that says whether
# a later summary of the table `agrees` with what was learned.
lazy_outcome <- function(table, design, weights) {
  UseMethod("lazy_outcome", task_object(design$settings))
}

#' @export
lazy_outcome.cart_regressor <- function(table, design, weights) {
  response <- learn_response(design, NULL, design$settings)$response
  list(
    response = response,
    y = lazy_term(table, response, design$terms),
    agrees = function(stats) TRUE
  )
}

#' @export
lazy_outcome.cart_classifier <- function(table, design, weights) {
  w <- lazy_weights(table, design, weights)
  labels <- class_labels_in(table, design$response, design$terms, w)
  design$y <- labels$x
  design$frame$rows <- length(labels$x)
  learned <- without_rows(learn_classes(design, labels$weight, design$settings))
  known <- !is.na(learned$y)
  codes <- learned$y[known]
  by_class <- learned$response$class_weights[codes + 1] %||% 1
  mean <- stats::weighted.mean(codes, labels$weight[known] * by_class)
  list(
    response = learned$response,
    y = sql_classes(labels, learned$y, table$db),
    agrees = function(stats) {
      stats$rows + stats$dropped[["zero"]] == sum(labels$n[known]) &&
        stats$range[1L] >= 0 &&
        isTRUE(all.equal(stats$mean, mean))
    }
  )
}
