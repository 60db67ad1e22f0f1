#' Check the arguments that say how a tree is fitted
#'
#' @param s Named list of the arguments of [cart_regressor()].
#' @param task List: see fit_tasks.R.
#' @return The list, in the form that the core reads and a fit stores.
#' @noRd
check_settings <- function(s, task = task_of(s)) {
  setting <- function(name) task$fixed[[name]] %||% s[[name]]
  finite <- .Machine$double.xmax
  count <- function(name, least, most = Inf) {
    check_number(s[[name]], name, least, most, whole = TRUE)
  }
  settings <- list(
    min_samples_split = count("min_samples_split", 1),
    min_samples_leaf = count("min_samples_leaf", 1),
    max_depth = count("max_depth", 0),
    max_leaves = count("max_leaves", 1),
    digits = count("digits", -22),
    cp = check_number(s$cp, "cp", 0, finite),
    prune = check_choice(s$prune, "prune", c("none", "min", "1se")),
    criterion = check_choice(s$criterion, "criterion", task$criteria),
    monotone = check_monotone(s$monotone),
    leaf = check_choice(setting("leaf"), "leaf", task$leaves),
    shrink = check_shrink(s$shrink),
    search = check_choice(setting("search"), "search", searches),
    time_limit = check_number(setting("time_limit"), "time_limit")
  )
  # Stored only if it is used, so that other fits keep the first JSON format.
  weight <- check_number(s$min_weight_leaf %||% 0, "min_weight_leaf", 0, finite)
  settings$min_weight_leaf <- if (weight > 0) weight
  settings$class_weights <- check_class_weights(s$class_weights)
  criterion <- criterion_of(s)
  check_combinations(settings, criterion)
  c(settings, criterion$parameters)
}

#' Warn of the arguments that a fit's criterion does not read
#'
#' @param given Character vector: the names of the arguments in the call.
#' @param settings List from `check_settings()`.
#' @noRd
check_criterion_arguments <- function(given, settings) {
  idle <- setdiff(intersect(given, names(criterion_arguments)), names(settings))
  for (name in idle) {
    warn(
      "unused",
      "`", name, "` is not used without `criterion = \"",
      criterion_arguments[[name]], "\"`."
    )
  }
}

searches <- c("greedy", "optimal", "guided")

cross_validates <- function(s) s$prune != "none" || is.character(s$shrink)

#' @param shrink The argument of [cart_regressor()].
#' @noRd
check_shrink <- function(shrink) {
  if (is.numeric(shrink)) {
    return(check_number(shrink, "shrink", 0, .Machine$double.xmax))
  }
  if (!identical(shrink, "cv")) {
    abort(
      "argument",
      "`shrink` must be a number or \"cv\", not ", describe(shrink), "."
    )
  }
  shrink
}

#' @param monotone The argument of [cart_regressor()].
#' @return A named integer vector without zeros, or `NULL`.
#' @noRd
check_monotone <- function(monotone) {
  if (length(monotone) == 0L) {
    return(NULL)
  }
  labels <- names(monotone) %||% ""
  named <- all(nzchar(labels)) && anyDuplicated(labels) == 0L
  if (!is.numeric(monotone) || !named || !all(monotone %in% -1:1)) {
    abort(
      "argument",
      "`monotone` must name each predictor once, with 1, -1 or 0, as in ",
      "`c(area = 1, age = -1)`. It is ", describe(monotone), "."
    )
  }
  monotone <- stats::setNames(as.integer(monotone), labels)
  if (any(monotone != 0L)) monotone[monotone != 0L]
}

#' Refuse the settings that make no sense together
#'
#' @param s List of checked settings.
#' @param loss List: their row of `criteria`.
#' @noRd
check_combinations <- function(s, loss) {
  refuse <- function(applies, first, second, reason) {
    if (applies) {
      abort(
        "combination",
        "`", first, "` cannot be used with `", second, "`: ", reason, "."
      )
    }
  }
  criterion <- paste0("criterion = \"", s$criterion, "\"")
  monotone <- !is.null(s$monotone)
  leaf <- paste0("leaf = \"", s$leaf, "\"")
  model <- leaf_model(s)
  optimal <- "search = \"optimal\""
  refuse(
    monotone && !identical(s$shrink, 0),
    "shrink",
    "monotone",
    "shrunken values need not keep their order"
  )
  asked <- c(squares = !loss$squares, monotone = monotone)
  other <- c(squares = criterion, monotone = "monotone")
  for (name in names(model$refuses)) {
    refuse(asked[[name]], leaf, other[[name]], model$refuses[[name]])
  }
  if (s$search == "guided") {
    guided <- "search = \"guided\""
    refuse(
      model$flat,
      guided,
      leaf,
      "a teacher helps only equations. Set `leaf = \"additive\"`"
    )
    refuse(
      !identical(s$shrink, 0),
      guided,
      "shrink",
      "the teacher steadies the equations already"
    )
    refuse(
      min(s$max_leaves, 2^s$max_depth) > 256,
      guided,
      paste("max_leaves =", s$max_leaves),
      "set `max_leaves` to 256 or less, such as 16, or `max_depth` to 8 or less"
    )
  }
  if (s$search == "optimal") {
    plain <- "the search is for constant leaves and plain squared error"
    refuse(!loss$squares, optimal, criterion, plain)
    refuse(monotone, optimal, "monotone", plain)
    refuse(!model$flat, optimal, leaf, plain)
    refuse(
      !is.null(s$min_weight_leaf),
      optimal,
      "min_weight_leaf",
      "limit the leaves with `min_samples_leaf`"
    )
    refuse(
      is.finite(s$max_leaves),
      optimal,
      "max_leaves",
      "limit the size with `max_depth`, or prune the result"
    )
    refuse(
      s$max_depth > 3,
      optimal,
      paste("max_depth =", s$max_depth),
      "set `max_depth` to 3 or less"
    )
  }
}

#' The direction in which each predictor is constrained
#'
#' @param monotone Named integer vector, or `NULL`.
#' @param predictors List: the fit's table of predictors.
#' @noRd
monotone_directions <- function(monotone, predictors) {
  direction <- integer(length(predictors$name))
  if (is.null(monotone)) {
    return(direction)
  }
  at <- match(names(monotone), predictors$name)
  if (anyNA(at)) {
    abort(
      "argument",
      "`monotone` names ", enumerate(names(monotone)[is.na(at)]),
      ", but the predictors are ", enumerate(predictors$name), "."
    )
  }
  unordered <- predictors$kind[at] %in% c("category", "logical")
  if (any(unordered)) {
    abort(
      "argument",
      "`monotone` cannot constrain ", enumerate(names(monotone)[unordered]),
      ", whose levels have no order. Make it an ordered factor or a number."
    )
  }
  direction[at] <- monotone
  direction
}
