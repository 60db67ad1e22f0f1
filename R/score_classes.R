#' Score predicted classes, or a classification tree
#'
#' Both functions take two vectors, as in `class_metrics(truth, estimate)`, or a
#' tree: `class_metrics(fit)` scores its training rows and
#' `class_metrics(fit, newdata)` others. A tree's rows with a missing response
#' are skipped. A tree is scored by its own decision and event: see
#' [set_decision()]. Its `class_weights` and `priors` shape its predictions, but
#' do not weigh the rows that are scored, except that priors weigh `mean_cost`.
#'
#' * `accuracy` is the share of rows whose class is predicted.
#' * `balanced_accuracy` is the mean of sensitivity and specificity, each
#'   averaged over the classes.
#' * `brier` is half the mean over rows of the squared errors of their
#'   probabilities, from 0 to 1.
#' * `log_loss` is the mean of -log(the probability of the row's class), which
#'   is taken to be at least 2.2e-16.
#' * `auc` is the area under the ROC curve; for more than two classes, its mean
#'   over all pairs.
#' * `sensitivity` is the share of the events that are predicted, and
#'   `specificity` the share of the other rows that are not.
#' * `precision` is the share of the predicted events that are events, and `f1`
#'   the harmonic mean of that and sensitivity.
#' * `ks`, the Kolmogorov-Smirnov statistic, is the largest gap between the
#'   distributions of the probability among events and among other rows. It is
#'   `NA` for more than two classes.
#' * `mean_cost` is the mean over rows of the cost of their prediction. It is
#'   `NA` without `costs`. For a tree with `priors` it is the cost in that
#'   population: each row is weighted by its class's prior over that class's
#'   share of the scored rows. It is then `NA` unless every class occurs.
#'
#' With more than two classes, sensitivity, specificity, precision and F1 are
#' means over the classes that they are defined for, each against the rest.
#'
#' The first nine are yardstick's `accuracy()`, `bal_accuracy()`,
#' `brier_class()`, `mn_log_loss()`, `roc_auc()`, `sens()`, `spec()`,
#' `precision()` and `f_meas()`, though its event is by default the first level.
#' For two classes the first five are also scikit-learn's. For more, its
#' balanced accuracy is the mean sensitivity alone, and its Brier score is twice
#' ours.
#'
#' `brier`, `log_loss`, `auc` and `ks` need probabilities, and are `NA` for an
#' `estimate` of classes. So is a metric that would divide by 0, such as `auc`
#' if only one class occurs, or `precision` if the event is never predicted.
#' Unlike in yardstick, a level that neither occurs nor is predicted changes
#' nothing, and `auc` stays the mean over pairs when there are weights.
#'
#' @inheritParams metrics
#' @param truth A factor, text, logicals or whole numbers: the observed classes.
#'   For a tree, needed only if `newdata` lacks the response.
#' @param estimate The predicted classes, like `truth`. Or their probabilities:
#'   a matrix or data frame with a column named for each class or, for two
#'   classes, a numeric vector with that of `event` if it is given, and else of
#'   the second class, as [glm()] gives. For the latter, text whose order
#'   depends on the locale must be made a factor. Without `costs` or
#'   `threshold`, the likeliest class is predicted, and the first wins a tie.
#' @param event A string: of two classes, the one that the metrics speak of. By
#'   default the rarer in `truth`, or the second on a tie.
#' @param costs A named numeric vector with the cost of missing each class, or a
#'   named matrix of truth by prediction, as for [set_decision()]. Given
#'   probabilities, the cheapest class is predicted.
#' @param threshold A number from 0 to 1: the event's probability above which it
#'   is predicted.
#' @param na.rm A flag. If `FALSE`, a missing value makes every metric `NA`.
#'   `confusion_matrix()` leaves such rows out.
#' @param object A fit from [cart_classifier()].
#' @param newdata A data frame, a [lazy table][cartreg-databases], or `NULL` for
#'   the training rows.
#' @return `class_metrics()` returns a data frame of one row.
#'   `confusion_matrix()` returns a [table] with a row for each `actual` class
#'   and a column for each `predicted` one, holding counts or total weights.
#' @references Hand and Till (2001). A simple generalisation of the area under
#'   the ROC curve for multiple class classification problems. *Machine
#'   Learning*.
#' @concept ROC curve and AUC
#' @examples
#' odd <- seq(1, 150, by = 2)
#' fit <- cart_classifier(Species ~ ., iris[odd, ], max_depth = 2)
#' class_metrics(fit, iris[-odd, ])
#' confusion_matrix(fit, iris[-odd, ])
#'
#' line <- glm(am ~ wt, binomial, mtcars)
#' class_metrics(mtcars$am, fitted(line))
#' class_metrics(mtcars$am, fitted(line), costs = c(`1` = 5, `0` = 1))
#' @export
class_metrics <- function(...) {
  UseMethod("class_metrics", class_subject(..., name = "class_metrics"))
}

# nolint start: object_name_linter.

#' @rdname class_metrics
#' @export
class_metrics.default <- function(
  truth,
  estimate,
  weights = NULL,
  na.rm = FALSE,
  ...,
  event = NULL,
  costs = NULL,
  threshold = NULL
) {
  check_dots(...)
  check_flag(na.rm, "na.rm")
  given <- list(event = event, costs = costs, threshold = threshold)
  tally <- vector_tally(truth, estimate, weights, decision_settings(given))
  scores <- tally_metrics(tally)
  if (tally$incomplete && !na.rm) {
    scores[] <- NA_real_
  }
  list2DF(scores)
}

# nolint end

# Makes a metric's method for trees, from a function of their tally.
tally_method <- function(report) {
  function(object, newdata = NULL, truth = NULL, weights = NULL, ...) {
    check_dots(...)
    weights <- if (!missing(weights)) rlang::enquo(weights)
    report(tree_tally(as_current(object), newdata, weights, truth))
  }
}

#' @rdname class_metrics
#' @export
class_metrics.cart_classifier <- tally_method(\(x) list2DF(tally_metrics(x)))

#' @rdname class_metrics
#' @export
confusion_matrix <- function(...) {
  UseMethod("confusion_matrix", class_subject(..., name = "confusion_matrix"))
}

#' @rdname class_metrics
#' @export
confusion_matrix.default <- function(truth, estimate, weights = NULL, ...) {
  check_dots(...)
  tally_confusion(vector_tally(truth, estimate, weights))
}

#' @rdname class_metrics
#' @export
confusion_matrix.cart_classifier <- tally_method(\(x) tally_confusion(x))

# What a metric of classes dispatches on: its `object`, or else its first
# argument without a name, or else its `truth`.
class_subject <- function(..., name) {
  names <- ...names() %||% character(...length())
  at <- c(match(c("object", "", NA, "truth"), names, 0L), seq_along(names))
  subject <- if (...length() > 0L) tree_of(...elt(at[at > 0L][1L]))
  if (inherits(subject, "cart_regressor")) {
    abort(
      "task",
      "`", name, "()` is for classes, and this tree predicts numbers. Use ",
      "`regression_metrics()`, or fit it with `cart_classifier()`."
    )
  }
  is_other <- is.list(subject) && !inherits(subject, "cart_classifier")
  is_estimate <- "truth" %in% names && !"estimate" %in% names
  if (is.null(subject) || (is_other && !is_estimate)) {
    abort(
      "argument",
      "`", name, "()` takes a fit from `cart_classifier()`, or observed and ",
      "predicted classes, not ", describe(subject), ".",
      if (is.data.frame(subject)) {
        paste0(" Write `", name, "(df$truth, df$estimate)`.")
      }
    )
  }
  subject
}

# The tally of a tree's predictions for some rows.
tree_tally <- function(fit, newdata, weights, truth) {
  own <- is_training(newdata, weights) && (missing(truth) || is.null(truth))
  (if (own) training_tally(fit)) %||%
    rows_tally(fit, read_rows(fit, newdata, weights, truth = truth))
}

# The tally of observed and predicted values, and whether they are `incomplete`.
vector_tally <- function(truth, estimate, weights, settings = list()) {
  if (missing(truth) || missing(estimate)) {
    abort("argument", "Give both `truth` and `estimate`, or a fit.")
  }
  series <- list(truth = truth, estimate = estimate, weights = weights)
  check_aligned_series(series)
  classes <- as_classes(truth, "truth")
  shares <- as_shares(estimate, levels(classes), truth, settings$event)
  if (is.null(shares)) {
    estimate <- as_classes(estimate, "estimate")
    labels <- shared_labels(levels(classes), levels(estimate))
    predicted <- match(levels(estimate), labels)[estimate]
  } else {
    labels <- shared_labels(levels(classes), colnames(shares))
    shares <- widen(shares, labels)
    predicted <- likeliest(shares)
  }
  if (length(classes) != length(predicted)) {
    abort_lengths(length(classes), length(predicted))
  }
  missing_rows <- is.na(classes) | is.na(predicted)
  kept <- kept_rows(missing_rows, weights)
  row <- kept$row
  y <- match(levels(classes), labels)[classes[row]] - 1
  if (!is.null(shares)) {
    shares <- shares[row, , drop = FALSE]
  }
  tally <- row_tally(y, kept$weights, labels, shares, predicted[row])
  incomplete <- any(missing_rows & (unclass(weights) %||% 1) > 0, na.rm = TRUE)
  c(decided_tally(tally, settings), incomplete = incomplete)
}

# Decides the rows of a tally as a fit with those `settings` would.
decided_tally <- function(tally, settings) {
  labels <- colnames(tally$counts)
  totals <- colSums(tally$counts)
  used <- length(labels) == 2L | totals > 0
  used[tally$predicted] <- TRUE
  if (!is.null(tally$shares)) {
    used <- used | colSums(tally$shares) > 0
  } else if (!is.null(settings$threshold)) {
    abort("argument", "`threshold` needs probabilities as `estimate`.")
  }
  response <- list(name = "truth", classes = labels[used], levels = labels)
  check_decision(settings, response)
  fit <- list(settings = settings, response = response)
  fit$totals <- rbind(totals[used])
  if (!is.null(tally$shares)) {
    tally$predicted <- decide_classes(fit, tally$shares)
  }
  with_event_and_costs(tally, fit)
}

# The classes of both sides: in the estimate's order, if it has them all.
shared_labels <- function(observed, predicted) {
  apart <- !any(observed %in% predicted)
  if (apart && min(length(observed), length(predicted)) > 1L) {
    abort(
      "classes",
      "`truth` has the classes ", enumerate(observed, "\""), ", but ",
      "`estimate` has ", enumerate(predicted, "\""), ". Label them alike."
    )
  }
  more <- length(predicted) > length(observed) && all(observed %in% predicted)
  if (more) predicted else union(observed, predicted)
}

# An estimate as a matrix of probabilities, or NULL if it holds classes.
as_shares <- function(estimate, labels, truth, event) {
  if (NCOL(estimate) > 1L || isTRUE(colnames(estimate) %in% labels)) {
    return(check_shares(as.matrix(estimate), labels, truth))
  }
  if (!is.numeric(estimate)) {
    return(NULL)
  }
  seen <- unique(estimate[!is.na(estimate)])
  labelled <- is.numeric(truth) | as.character(seen) %in% labels
  if (all(seen == trunc(seen) & labelled)) {
    return(NULL)
  }
  if (length(labels) != 2L) {
    abort(
      "classes",
      "A vector of probabilities is for two classes, but `truth` has ",
      length(labels), ". ",
      if (length(labels) < 2L) {
        "Make it a factor with both as levels."
      } else {
        "Give a matrix with a column named for each."
      }
    )
  }
  shares <- matrix(c(1 - estimate, estimate), ncol = 2L)
  if (isTRUE(event %in% labels)) {
    colnames(shares) <- c(setdiff(labels, event), event)
  }
  check_shares(shares, labels, truth)
}

# Columns without names are those of `labels`, the classes of `truth`.
check_shares <- function(shares, labels, truth) {
  if (is.null(colnames(shares)) && ncol(shares) == length(labels)) {
    check_one_order(truth, labels)
    colnames(shares) <- labels
  }
  names <- colnames(shares)
  if (
    !is.numeric(shares) || anyNA(names %||% NA) || anyDuplicated(names) > 0L
  ) {
    abort(
      "classes",
      "`estimate` must have one numeric column for each class, named by it."
    )
  }
  bad <- which(rowSums(shares < 0) > 0 | abs(rowSums(shares) - 1) > 0.01)
  if (length(bad) > 0L) {
    abort(
      "classes",
      "`estimate` must hold probabilities, from 0 to 1 and with a sum of 1, ",
      "but does not", in_row(bad[1L]), "."
    )
  }
  colnames(shares) <- as_utf8(names)
  shares
}

# Text is put in the order of its bytes here, but in that of the locale by
# factor() and so by most models. Where those differ, a position names no class.
check_one_order <- function(truth, labels) {
  if (is.character(truth) && is.unsorted(labels)) {
    abort(
      "classes",
      "`estimate` does not name its classes, and those of `truth` have no one ",
      "order: `factor()` gives ", enumerate(sort(labels), "\""),
      ", and a tree ",
      enumerate(labels, "\""), ". Make `truth` a factor with the model's ",
      "levels, or give a matrix with a column named for each."
    )
  }
}
