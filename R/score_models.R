# The observed and predicted values of models that are not our trees. Each
# `*_rows()` takes a model, `newdata` or `NULL` for its training rows, and the
# flag `find_truth`, and returns a list of `truth`, `estimate`, `weights` and
# `p`, the number of coefficients less one. Training rows that a model dropped
# are left out, and `omitted` has their numbers.

line_rows <- function(line, newdata, find_truth) {
  estimate <- predict(line, newdata)
  truth <- line$y
  if (!is.null(newdata) && find_truth) {
    frame <- as_frame(newdata, "newdata")
    truth <- if (is.null(line$terms)) {
      require_truth(frame, "y")$columns[["y"]]
    } else {
      formula_truth(line$terms, frame, length(line$y))
    }
  }
  list(truth = truth, estimate = estimate, p = 1)
}

lm_rows <- function(fit, newdata, find_truth) {
  p <- fit$rank - 1
  if (is.null(newdata)) {
    is_glm <- inherits(fit, "glm")
    return(list(
      truth = fit[["y"]] %||% stats::model.response(stats::model.frame(fit)),
      estimate = fit$fitted.values,
      weights = if (is_glm) fit$prior.weights else fit[["weights"]],
      p = p,
      omitted = fit$na.action
    ))
  }
  frame <- as_frame(newdata, "newdata")
  trained <- length(fit$residuals)
  check_predictors(fit$terms, frame, trained)
  if (inherits(fit, "gam") && !is.null(fit$call$offset)) {
    abort_offset(fit)
  }
  list(
    truth = if (find_truth) formula_truth(fit$terms, frame, trained),
    estimate = predict(fit, newdata, type = "response"),
    p = p
  )
}

foreign_rows <- function(fit, newdata, find_truth) {
  if (is.null(newdata)) {
    return(foreign_training_rows(fit, find_truth))
  }
  frame <- as_frame(newdata, "newdata")
  terms <- if_possible(stats::terms(fit))
  if (!is.null(terms)) {
    check_predictors(terms, frame, Inf)
  }
  estimate <- foreign_predictions(fit, newdata = newdata)
  formula <- terms %||% if_possible(stats::formula(fit))
  if (find_truth && length(formula) != 3L) {
    abort_unscored(fit, "it has no formula. Give the response as `truth`.")
  }
  list(
    truth = if (find_truth) formula_truth(formula, frame, Inf),
    estimate = estimate,
    p = foreign_parameters(fit)
  )
}

foreign_training_rows <- function(fit, find_truth) {
  estimate <- foreign_predictions(fit)
  omitted <- if_possible(stats::na.action(fit))
  frame <- if_possible(called_rows(fit))
  if (length(omitted) > 0L) {
    # After `na.exclude`, most models predict NA for the rows that they dropped.
    if (inherits(omitted, "exclude") && all(is.na(estimate[omitted]))) {
      estimate <- estimate[-omitted]
    }
    if (NROW(frame) > length(estimate)) {
      frame <- frame[-omitted, , drop = FALSE]
    }
  }
  # What a fit kept comes first, as its data may have changed since.
  kept <- if_possible(fit[["y"]])
  is_response <- is.numeric(kept) && length(kept) == length(estimate)
  truth <- if (is_response) kept else frame[[1L]]
  weights <- frame[["(weights)"]]
  lost <- find_truth && NROW(truth) != length(estimate)
  if (lost || (is_weighted(fit) && length(weights) != length(estimate))) {
    abort_unscored(
      fit,
      "its training rows cannot be found. Give them as `newdata`."
    )
  }
  list(
    truth = truth,
    estimate = estimate,
    weights = weights,
    p = foreign_parameters(fit),
    omitted = omitted
  )
}

# The response and weights that a model's call names, missing values and all.
called_rows <- function(fit) {
  formula <- stats::formula(fit)
  formula[[3L]] <- 1
  call <- as.list(stats::getCall(fit))
  arguments <- c(
    list(stats::model.frame, formula, na.action = stats::na.pass),
    call[intersect(names(call), c("data", "subset", "weights"))]
  )
  eval(as.call(arguments), environment(formula))
}

# The dots hold `newdata`, or nothing.
foreign_predictions <- function(fit, ...) {
  has_link <- inherits(if_possible(stats::family(fit)), "family")
  if (!has_link && !is.null(attr(if_possible(stats::terms(fit)), "offset"))) {
    abort_offset(fit)
  }
  estimate <- tryCatch(
    if (has_link) predict(fit, ..., type = "response") else predict(fit, ...),
    error = function(e) {
      abort_unscored(
        fit,
        "its `predict()` stopped with \"",
        conditionMessage(e),
        "\". ",
        give_vectors
      )
    }
  )
  if (!is.numeric(estimate) || NCOL(estimate) != 1L) {
    abort_unscored(
      fit,
      "its `predict()` does not give one number for each row. ",
      give_vectors,
      " For classes, use `class_metrics()`."
    )
  }
  as.vector(estimate)
}

# rpart predicts without the offset, as mgcv does if that was an argument.
abort_offset <- function(fit) {
  abort_unscored(
    fit,
    "its `predict()` may leave out its offset. Apply that yourself, as in ",
    "`rmse(data$y, predict(fit, data) * data$exposure)`."
  )
}

foreign_parameters <- function(fit) {
  if (inherits(fit, "rpart")) {
    return(sum(fit$frame$var == "<leaf>") - 1)
  }
  coefficients <- if_possible(coef(fit))
  if (is.numeric(coefficients)) sum(!is.na(coefficients)) - 1
}

# The value of a call that not every model answers, or else NULL.
if_possible <- function(code) tryCatch(code, error = function(e) NULL)

give_vectors <- "Give its observed and predicted values."

abort_unscored <- function(fit, ...) {
  abort(
    "argument",
    "This model of class <", class(fit)[1L], "> cannot be scored, because ",
    ...
  )
}

# The values of a formula's response in new data. `trained` is the number of
# training rows, or Inf if it is not known.
formula_truth <- function(formula, frame, trained) {
  response <- attr(formula, "predvars")[[2L]] %||% formula[[2L]]
  env <- environment(formula) %||% globalenv()
  require_truth(frame, needed_columns(list(response), env, frame, trained))
  as_numbers(eval(response, frame$columns, env), deparse1(formula[[2L]]))
}

check_predictors <- function(terms, frame, trained) {
  exprs <- attr(terms, "predvars") %||% attr(terms, "variables")
  env <- environment(terms) %||% globalenv()
  check_columns(
    frame,
    needed_columns(as.list(exprs)[-(1:2)], env, frame, trained)
  )
}

# The columns that some expressions need. A name that is not a column may be a
# constant, but not a whole variable.
needed_columns <- function(exprs, env, frame, trained) {
  is_column <- function(name) {
    value <- get0(name, env)
    is.null(value) ||
      is.function(value) ||
      has_rows(value, frame$rows) ||
      NROW(value) >= trained
  }
  bare <- as.character(Filter(is.name, exprs))
  union(bare, Filter(is_column, unlist(lapply(exprs, all.vars))))
}
