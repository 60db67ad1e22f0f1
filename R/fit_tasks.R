# What a tree is of: numbers or classes. Its criterion decides which, and all
# that differs between them is a method on the fit's class.

class_criteria <- c("gini", "entropy")

abort_regression_only <- function(what, remedy) {
  abort(
    "task",
    what, " is for regression trees, and this tree predicts classes. ", remedy,
    "."
  )
}

# The class of the fits that have these settings, and the function that makes
# them.
fit_class <- function(settings) {
  classifies <- isTRUE(settings$criterion %in% class_criteria)
  if (classifies) "cart_classifier" else "cart_regressor"
}

# An empty fit, to dispatch on before there is a tree.
task_object <- function(settings) new_task(fit_class(settings))

new_task <- function(class) `class<-`(list(), c(class, "cart_tree"))

# A list of the fit's `response`, its values `y` as the core reads them, and the
# checked `weights`.
learn_response <- function(design, weights, settings) {
  UseMethod("learn_response", task_object(settings))
}

#' @export
learn_response.cart_regressor <- function(design, weights, settings) {
  response <- design$response
  response$unit <- unit_of(design$y)
  y <- as_numbers(design$y, response$name, classes = TRUE)
  weights <- check_weights(weights, design$frame$rows, unused = is.na(y))
  list(response = response, y = y, weights = weights)
}

#' @export
learn_response.cart_classifier <- function(design, weights, settings) {
  learn_classes(design, weights, settings)
}

# The core's values `y` as the user knows them.
decode_response <- function(fit, y) UseMethod("decode_response")

#' @export
decode_response.cart_regressor <- function(fit, y) y

#' @export
decode_response.cart_classifier <- function(fit, y) {
  class_labels(y, fit$response)
}
