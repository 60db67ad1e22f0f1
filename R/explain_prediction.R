#' Show the steps to a prediction
#'
#' `explain_prediction(fit, newdata)` follows each row from the root to its
#' leaf. It starts at the root's value, and each condition that the row meets
#' moves it to the value of the next node. The changes add up to what
#' [predict()] gives.
#'
#' Summed by column of the data, they are the contributions of
#' `predict(type = "contributions")`, which are printed too where they differ
#' from the steps. They are not Shapley values: see [predict.cart_regressor()].
#'
#' With `shrink`, the nodes' values are the shrunken ones. With equations they
#' are the nodes' means, and a step for each of the leaf's terms follows. The
#' terms are centred, so there is no intercept, and are scaled down alike if
#' their sum lies beyond the leaf's limits (see [coef.cart_regressor()]).
#'
#' In a [guided tree][cartreg-guided] the steps are those of its printed page,
#' on the scale of their total. Under a link, a last step turns that total into
#' a rate or a probability, and has no `change`.
#'
#' With an exposure the nodes' values are rates, and a last step multiplies by
#' the row's exposure. If `newdata` has none, the steps end at the rate.
#'
#' A classifier adds the column `class`, which is the class that the row is
#' given. With two classes, the steps follow the probability of the event in
#' every row, and the column `event` names it. The leaf's observed rate is
#' printed as well, free of class weights and priors. With more classes, the
#' steps follow the probability of the row's `class`.
#'
#' @param fit A fit from [cart_regressor()] or [cart_classifier()].
#' @param newdata A data frame, matrix or vector, as for [predict()].
#' @param x A result of `explain_prediction()`.
#' @param n A whole number of rows of `newdata` to show, or `Inf`.
#' @param ... Passed to [print.data.frame()] for a part of the result.
#' @return A data frame with a row for each step: `row` (of `newdata`), `node`
#'   (the one reached), `variable` (`NA` if the step has none), `condition` (the
#'   step in words), `change`, and `prediction` (the total so far). A row's
#'   first step is the root, whose `change` is its whole value.
#'
#'   It prints as a worked exercise. A subset or an edited copy prints as a
#'   plain data frame.
#' @seealso [explain_split()], [explain_metrics()], and [plot.cart_regressor()],
#'   whose `highlight` draws the same path.
#' @examples
#' fit <- cart_regressor(mpg ~ wt + hp, mtcars)
#' steps <- explain_prediction(fit, mtcars["Valiant", ])
#' steps
#' sum(steps$change)
#' predict(fit, mtcars["Valiant", ])
#'
#' linear <- update(fit, max_depth = 1, leaf = "linear")
#' explain_prediction(linear, data.frame(wt = 7, hp = 300))
#' @export
explain_prediction <- function(fit, newdata) {
  fit <- as_current(fit)
  if (missing(newdata)) {
    abort("argument", "`newdata` is missing. Give the rows to explain.")
  }
  frame <- new_frame(fit, newdata)
  columns <- encode_frame(fit, frame)
  routed <- route_columns(fit, columns, frame$rows)
  guided <- is_guided(fit$settings)
  found <- (if (guided) page_explained else tree_explained)(
    fit,
    routed,
    columns
  )
  steps <- found$steps
  conditions <- node_conditions(fit, setdiff(steps$node, 1L), merged = FALSE)
  path <- is.na(steps$condition)
  steps$condition[path] <-
    step_text(lapply(steps, `[`, path), conditions, fit$predictors)
  exposure <- if (!is.null(fit$exposure) && has_term(frame, fit$exposure)) {
    new_exposure(fit, frame)
  }
  later <- c(found$later, exposure_steps(fit, routed, exposure))
  if (length(later) > 0L) {
    later <- lapply(unname(later), `[`, names(steps))
    steps <- do.call(Map, c(list(c, steps), later))
    steps <- lapply(steps, `[`, order(steps$row))
  }
  columns <- list(
    row = steps$row,
    node = steps$node,
    variable = fit$predictors$name[steps$variable],
    condition = steps$condition,
    change = steps$change,
    prediction = steps$prediction
  )
  outcome <- if (!is.null(fit$response$classes)) {
    row_classes(fit, routed)[steps$row]
  }
  columns$class <- outcome
  event <- fit$response$classes[event_of(fit)]
  if (length(event) > 0L) {
    columns$event <- factor(rep(event, length(outcome)), levels(outcome))
  }
  new_explanation(
    columns,
    "cartreg_steps",
    response = if (is.null(exposure)) value_name(fit) else fit$response$name,
    predictors = fit$predictors,
    conditions = conditions,
    values = steps$value,
    contributions = found$contributions,
    credited = credited_names(fit),
    exposure = exposure,
    link = if (guided) page_link(fit),
    observed = if (length(event) > 0L) {
      seen_event_text(fit, event_stats(fit, routed$leaf))
    },
    cuts = fit$tree$threshold[fit$tree$parent]
  )
}

# The `steps` of some rows, whose `condition` is NA for a split, a list of
# `later` ones, and their `contributions`.
tree_explained <- function(fit, routed, columns) {
  steps <- path_steps(fit, routed$leaf)
  steps$value <- rep(NA_real_, length(steps$row))
  for (at in split(seq_along(steps$row), steps$variable)) {
    steps$value[at] <- columns[[steps$variable[at[1L]]]][steps$row[at]]
  }
  steps$condition <- rep(NA_character_, length(steps$row))
  groups <- leaf_changes(fit, routed$leaf, columns)
  list(
    steps = steps,
    later = do.call(c, lapply(groups, equation_steps, fit, columns)),
    contributions = contributions(fit, routed$leaf, columns)
  )
}

# The step from each row's rate to its expected response.
exposure_steps <- function(fit, routed, exposure) {
  if (length(exposure) > 0L) {
    none <- rep(NA, length(exposure))
    list(list(
      row = seq_along(exposure),
      node = routed$leaf,
      variable = none,
      change = routed$value * exposure - routed$value,
      prediction = routed$value * exposure,
      value = none,
      condition = paste(
        "times",
        one_line(fit$exposure$name),
        "=",
        format_number(exposure, 7L)
      )
    ))
  }
}

# The conditions of steps, in words that are true of the rows that took them.
step_text <- function(steps, conditions, predictors, words = condition_text) {
  conditions <- lapply(conditions, `[`, conditions$node %in% steps$node)
  at <- match(steps$node, conditions$node)
  text <- words(conditions, predictors)[at]
  kinds <- predictors$kind[conditions$variable[at]]
  listed <- lengths(conditions$levels[at]) > 0L & !conditions$negated[at]
  unseen <- which(kinds == "category" & listed & steps$value == 0)
  text[unseen] <- paste(text[unseen], "or unseen")
  absent <- is.na(steps$value)
  predictors$has_missing[] <- TRUE
  text[absent] <- words(conditions, predictors)[at[absent]]
  text[steps$node == 1L] <- "all rows"
  text
}
