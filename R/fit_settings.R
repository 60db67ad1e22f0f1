# The arguments that say how a tree is fitted.

# A call that names one of these keeps the tree that it asks for.
size_arguments <- c(
  c("prune", "cp", "max_depth", "max_leaves", "min_samples_split"),
  c("min_samples_leaf", "min_weight_leaf", "shrink", "search")
)

# The settings of a call to the function `class`, which has the arguments
# `named` and the environment `env`.
call_settings <- function(env, named, class) {
  settings <- check_settings(env, new_task(class))
  if (!"prune" %in% named && any(size_arguments %in% named)) {
    settings$prune <- "none"
  }
  if (settings$search == "guided") {
    if (settings$leaf == "constant" && !"leaf" %in% named) {
      settings$leaf <- "additive"
    }
    if (!"max_leaves" %in% named) {
      settings$max_leaves <- 16
    }
  }
  settings
}

# The settings in `s`, in the form that the core reads and a fit stores.
check_settings <- function(s, task = task_object(s)) {
  own <- task_settings(task, s)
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
    prune = check_choice(s$prune, "prune", c("auto", "none", "min", "1se")),
    criterion = own$criterion,
    monotone = check_monotone(s$monotone),
    leaf = own$leaf,
    shrink = check_shrink(s$shrink),
    search = own$search,
    time_limit = own$time_limit
  )
  weight <- check_number(s$min_weight_leaf %||% 0, "min_weight_leaf", 0, finite)
  settings$min_weight_leaf <- if (weight > 0) weight
  if (own$search == "guided" && !is.null(s$max_terms)) {
    settings$max_terms <- count("max_terms", 0, 1000)
  }
  settings$class_weights <- check_class_weights(s$class_weights)
  c(settings, criterion_of(s)$parameters, decision_settings(s))
}

task_settings <- function(task, s) UseMethod("task_settings")

#' @export
task_settings.cart_regressor <- function(task, s) {
  losses <- names(criteria)[!names(criteria) %in% class_criteria]
  list(
    criterion = check_choice(s$criterion, "criterion", losses),
    leaf = check_choice(s$leaf, "leaf", regression_leaves),
    search = check_choice(s$search, "search", c("greedy", "optimal", "guided")),
    time_limit = check_number(s$time_limit, "time_limit")
  )
}

#' @export
task_settings.cart_classifier <- function(task, s) {
  list(
    criterion = check_choice(s$criterion, "criterion", class_criteria),
    leaf = "shares",
    search = check_choice(
      s$search %||% "greedy",
      "search",
      c("greedy", "guided")
    ),
    time_limit = 60
  )
}

# For each predictor, the printed widths of its name and then of its levels. A
# guided search needs them to keep to a page.
label_widths <- function(predictors) {
  widths <- function(name, levels) text_columns(label_text(c(name, levels)))
  unname(Map(widths, predictors$name, predictors$levels))
}

regression_leaves <- c("constant", "linear", "additive")

cross_validates <- function(s) s$prune != "none" || is.character(s$shrink)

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

# Gives a named integer vector without zeros, or NULL.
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

# A column is not monotone if it also acts through a predictor that is free.
check_monotone_alone <- function(monotone, predictors, terms) {
  if (is.null(monotone)) {
    return()
  }
  needs <- terms$needs[predictors$term]
  held <- predictors$name %in% names(monotone)
  columns <- intersect(names(monotone), unlist(needs[held]))
  free <- !held & vapply(needs, function(x) any(x %in% columns), NA)
  if (any(free)) {
    abort(
      "combination",
      "`monotone` cannot be guaranteed, since a column that it names also ",
      "acts through ", enumerate(predictors$name[free]), ". Leave that out of ",
      "the formula, or give it a direction too. A tree finds curves and ",
      "interactions by itself."
    )
  }
}
