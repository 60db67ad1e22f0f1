# What a tree is of: numbers or classes. Its criterion decides which.
#
# A task is a list of these, where `nodes` are node ids, `rows` is laid out as a
# fit's training rows and `used` comes from `rows_in_use()`:
#   class       string: the class of its fits, and the function that makes them
#   title       string that starts a fit's header
#   criteria, leaves   the names that those settings may take
#   fixed       named list: the settings that its function has no argument for
#   types       those of predict() that give a prediction, the default first
#   headline    named strings: the stored scores, by their column in glance()
#   stratified  flag: do folds keep the mix of the response's values?
#   learn(design, weights, settings)   a list of the `response`, its values
#                                      `y` as the core reads them, and the
#                                      checked `weights`
#   read(values, response)        new values of the response, likewise
#   as_predictor(y, response)     `y` as a predictor that held it is encoded
#   decode(y, response)           `y` as the user knows it
#   record(fit, rows, used)       the fit, with its `scores` and any `totals`
#   rescore(fit)                  its `scores`, without rows
#   validate(fit, held_out, used, group)   its `validation`, but for `folds`
#   baseline(fit, rows)           what `validation` gains if it tested `rows`,
#                                 and not each training row once
#   prediction(fit, nodes)        what each predicts, for tables
#   columns(fit, nodes)           what tables add to that
#   certainty(fit, nodes)         what a rule says of it, before the size
#   value_text(fit, nodes, value) another `value` for each, in words
#   followed(fit, nodes, leaves)  the number that explain_prediction() shows at
#                                 each node, on the way to each leaf
#   node_losses(fit, newdata, weights)   as `frame_node_losses()`
#   augmented(fit, routed, truth, level)   the columns that augment() adds
#   summary(fit)                  what summary() says of the predictions

# In a function, since the tables that it reads are in files that load later.
tasks <- function() {
  list(regression = regression_task, classification = class_task)
}

#' @param settings List: a fit's settings.
#' @noRd
task_of <- function(settings) tasks()[[criterion_of(settings)$task]]()

class_criteria <- c("gini", "entropy")

regression_task <- function() {
  nothing <- function(...) NULL
  list(
    class = "cart_regressor",
    title = "Regression",
    types = "response",
    headline = c(rmse = "rmse", r.squared = "rsq"),
    read = function(values, response) {
      as_numbers(values, response$name, response$unit)
    },
    decode = function(y, response) y,
    rescore = scores_from_losses,
    prediction = function(fit, nodes) fit$tree$value[nodes],
    columns = nothing,
    node_losses = function(fit, newdata, weights) {
      measure <- if (is_lazy(newdata)) lazy_node_losses else frame_node_losses
      measure(fit, newdata, weights)
    },
    augmented = augmented_numbers
  )
}

class_task <- function() {
  list(
    class = "cart_classifier",
    title = "Classification",
    types = c("class", "prob"),
    headline = c(accuracy = "accuracy", brier = "brier"),
    read = class_codes,
    decode = class_labels,
    rescore = scores_from_losses,
    prediction = node_classes,
    columns = function(fit, nodes) {
      share_columns(level_shares(fit, nodes), "prob_")
    },
    node_losses = class_node_losses,
    augmented = augmented_classes
  )
}

is_classifier <- function(fit) inherits(fit, "cart_classifier")

#' Refuse what only one kind of tree can do
#'
#' @param what String: what was asked for.
#' @param remedy String: what to do instead.
#' @noRd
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
  weights <- check_weights(weights, design$frame$rows, idle = is.na(y))
  list(response = response, y = y, weights = weights)
}

#' @export
learn_response.cart_classifier <- function(design, weights, settings) {
  learn_classes(design, weights, settings)
}

# New values of the response, as the core reads them.
read_response <- function(fit, values) UseMethod("read_response")

#' @export
read_response.cart_regressor <- function(fit, values) {
  as_numbers(values, fit$response$name, fit$response$unit)
}

#' @export
read_response.cart_classifier <- function(fit, values) {
  class_codes(values, fit$response)
}

# The core's values `y` as the user knows them.
decode_response <- function(fit, y) UseMethod("decode_response")

#' @export
decode_response.cart_regressor <- function(fit, y) y

#' @export
decode_response.cart_classifier <- function(fit, y) {
  class_labels(y, fit$response)
}
