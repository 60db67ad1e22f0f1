#' Costs, thresholds and priors for imbalanced classes
#'
#' `set_decision()` gives the same tree with another decision: the class that is
#' cheapest under `costs`, or the `event` wherever its probability is above a
#' `threshold`. The decision is part of the model. Rules, plots, metrics,
#' [predict()], [as_sql()], [write_tree()] and partykit follow it, and it lasts
#' through pruning, edits, refits and [update()].
#'
#' An argument that is left out stays as it was, and `NULL` removes it. New
#' `costs` replace an earlier `threshold`. A `threshold` decides in place of any
#' `costs`, which then only give the mean cost.
#'
#' No split changes, and only `priors` change the probabilities. So the tree is
#' the one that [cart_classifier()] gives with the same arguments. The training
#' scores follow the new decision. A fit does not keep its held-out predictions,
#' so the cross-validated scores that would change are dropped: to have them,
#' give `costs` or `priors` when fitting.
#'
#' @section Costs:
#' A leaf predicts the class with the least expected cost under its
#' probabilities, and the first of any that tie. For two classes,
#' `costs = c(bad = 10, good = 1)` predicts `bad` above a probability of
#' 1 / (10 + 1), and also at that probability if `bad` is the first class. A
#' `threshold` must always be exceeded.
#'
#' `class_weights` change the splits and the probabilities, and costs apply to
#' those. To grow with class weights and still have true probabilities, give
#' `priors` too.
#'
#' @section Priors:
#' Each probability is multiplied by its class's prior, divided by that class's
#' share of the training weight, and scaled so that they sum to 1 again. The
#' mean cost becomes that of the population: each class's own mean cost,
#' weighted by its prior. Counts, observed rates, lifts and the other scores
#' stay those of the sample, and [deviance()] and the [pruning_path()] those of
#' the tree as it was grown.
#'
#' @param fit A fit from [cart_classifier()].
#' @param event A string, logical or number: of two classes, the one that rules,
#'   plots, reports and metrics speak of. By default it is the rarer (under any
#'   `priors` given when fitting), or the second on a tie. Later priors, refits
#'   and [update()] keep it, by naming it if it is no longer the rarer. The
#'   signs of `monotone` are then reworded to keep their meaning.
#' @param costs A named numeric vector with the cost of missing each class, such
#'   as `c(bad = 10, good = 1)`, where other classes cost 1. Or a numeric matrix
#'   with a named row for each true class and a named column for each
#'   prediction. None may be negative.
#' @param threshold For two classes, a number from 0 to 1: the event is
#'   predicted where its probability is above this.
#' @param priors A named numeric vector that sums to 1: each class's share of
#'   the population, when the sample has others.
#' @return A fit.
#' @references Elkan (2001). The foundations of cost-sensitive learning.
#'   *International Joint Conference on Artificial Intelligence*.
#' @examples
#' fit <- cart_classifier(Survived ~ ., Titanic)
#' set_decision(fit, costs = c(Yes = 4, No = 1))
#' confusion_matrix(set_decision(fit, event = "No", threshold = 0.8))
#'
#' rare <- set_decision(fit, priors = c(Yes = 0.05, No = 0.95))
#' tree_rules(rare)[c("prediction", "prob_Yes", "event_rate")]
#' @export
set_decision <- function(fit, event, costs, threshold, priors) {
  old <- fit <- as_current(fit)
  if (!inherits(fit, "cart_classifier")) {
    abort(
      "task",
      "`set_decision()` is for classes, and this tree predicts numbers. Fit ",
      "it with `cart_classifier()`."
    )
  }
  named <- !c(missing(event), missing(costs), missing(threshold))
  given <- mget(decision_arguments[c(named, !missing(priors))], environment())
  if (missing(threshold) && !is.null(given$costs)) {
    given["threshold"] <- list(NULL)
  }
  fit <- with_decision(fit, given)
  if (missing(event)) {
    fit <- keep_event(fit, event_of(old))
  }
  if (!is.null(fit$settings$threshold)) {
    # A threshold must go on speaking of the same class.
    event <- event_of(fit)
    if (missing(threshold) && event != event_of(old)) {
      abort_other_event()
    }
    fit <- with_event(fit, event)
  }
  changed <- Filter(
    function(name) !identical(fit$settings[[name]], old$settings[[name]]),
    c(decision_arguments, "monotone")
  )
  if (!is.null(fit$call)) {
    call <- as.list(fit$call)
    for (name in setdiff(changed, "threshold")) {
      call[[name]] <- fit$settings[[name]]
    }
    fit$call <- as.call(call)
  }
  fit$scores <- scores_from_losses(fit)
  without_stale_scores(fit, changed)
}

abort_other_event <- function() {
  abort(
    "combination",
    "The fit's `threshold` is a probability of its event. To change the ",
    "event, give `set_decision()` both `event` and `threshold`, which may be ",
    "`NULL`."
  )
}

# `monotone` is reworded if need be, so that it says the same of the tree.
with_decision <- function(fit, given) {
  settings <- fit$settings
  settings[names(given)] <- given
  decision <- decision_settings(settings)
  settings <- c(settings[!names(settings) %in% decision_arguments], decision)
  check_decision(settings, fit$response)
  classes <- fit$response$classes
  turned <- monotone_class(settings, classes) !=
    monotone_class(fit$settings, classes)
  if (turned && !is.null(settings$monotone)) {
    settings$monotone <- -settings$monotone
  }
  fit$settings <- settings
  fit
}

with_event <- function(fit, event) {
  with_decision(fit, list(event = fit$response$classes[event]))
}

keep_event <- function(fit, event) {
  if (identical(event_of(fit), event)) fit else with_event(fit, event)
}

without_stale_scores <- function(fit, changed) {
  if (is.null(fit$validation)) {
    return(fit)
  }
  # A cross-validated accuracy is never that of a threshold, so a new event
  # leaves it true.
  if (any(c("costs", "threshold", "priors") %in% changed)) {
    fit$validation$accuracy <- NA_real_
    fit$validation$cost <- if (!is.null(fit$settings$costs)) NA_real_
  }
  if ("priors" %in% changed) {
    fit$validation$brier <- NA_real_
  }
  fit
}
