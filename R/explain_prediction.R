#' Show the steps to a prediction
#'
#' `explain_prediction(fit, newdata)` follows each row from the root to its
#' leaf. It starts at the root's value, and each condition that the row meets
#' moves it to the value of the next node. The changes add up to what
#' [predict()] gives.
#'
#' With `shrink`, the nodes' values are the shrunken ones. With linear leaves
#' they are the nodes' means, and the leaf's equation follows: a step to its
#' intercept, a step for each term, and one more if the sum lies beyond the
#' leaf's limits (see [coef.cart_regressor()]). An equation with an infinite
#' term takes a single step.
#'
#' With an exposure the nodes' values are rates, and a last step multiplies by
#' the row's exposure. If `newdata` has none, the steps end at the rate.
#'
#' A classifier's steps follow the probability of the class that the row is
#' finally given, which the added column `class` names.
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
  steps <- path_steps(fit, columns, routed$leaf)
  conditions <- node_conditions(fit, setdiff(steps$node, 1L), merged = FALSE)
  steps$condition <- step_text(steps, conditions, fit$predictors)
  in_leaves <- leaf_steps(fit, columns, routed)
  exposure <- if (!is.null(fit$exposure) && has_term(frame, fit$exposure)) {
    new_exposure(fit, frame)
  }
  in_leaves <- c(in_leaves, exposure_steps(fit, routed, exposure))
  if (length(in_leaves) > 0L) {
    steps <- do.call(Map, c(list(c, steps), unname(in_leaves)))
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
  outcome <- node_prediction(fit, routed$leaf[steps$row])
  columns$class <- if (is.factor(outcome)) outcome
  new_explanation(
    columns,
    "cartreg_steps",
    response = if (is.null(exposure)) value_name(fit) else fit$response$name,
    predictors = fit$predictors,
    conditions = conditions,
    values = steps$value,
    exposed = !is.null(exposure),
    cuts = fit$tree$threshold[fit$tree$parent]
  )
}

# The steps from the root to each row's leaf. Returns a list of vectors with an
# element for each step: the columns of the explanation but `condition`, with
# `variable` an index, and the row's encoded `value` of it.
path_steps <- function(fit, columns, leaf) {
  tree <- fit$tree
  sizes <- tree$depth[leaf] + 1L
  row <- rep(seq_along(leaf), sizes)
  node <- integer(length(row))
  place <- cumsum(as.double(sizes))
  at <- leaf
  while (length(at) > 0L) {
    node[place] <- at
    place <- place[at > 1L] - 1
    at <- tree$parent[at[at > 1L]]
  }
  parent <- tree$parent[node]
  variable <- tree$variable[parent]
  value <- rep(NA_real_, length(row))
  for (steps in split(seq_along(row), variable)) {
    value[steps] <- columns[[variable[steps[1L]]]][row[steps]]
  }
  after <- traced_value(fit, node, leaf[row])
  before <- traced_value(fit, parent, leaf[row])
  before[node == 1L] <- 0
  list(
    row = row,
    node = node,
    variable = variable,
    change = after - before,
    prediction = after,
    value = value
  )
}

# The steps from rates to expected responses. Returns a list like that of a leaf
# model's `steps()`.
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
