#' Use cartreg in mlr3
#'
#' Loading cartreg and mlr3, in either order, adds two learners:
#' `lrn("regr.cartreg")` for [cart_regressor()] and `lrn("classif.cartreg")` for
#' [cart_classifier()]. They take factors, text, dates, missing values and case
#' weights, and have the methods `$importance()` and `$selected_features()`.
#' A trained learner's `$model` is an ordinary fit.
#'
#' The parameters are the fitting functions' arguments, under the same names,
#' and `$param_set` lists them. With none set, the tree chooses its own size.
#' Once a limit such as `max_depth` or `cp` is set or tuned, it does so only
#' with `prune = "auto"`. As for mlr3's other learners, `threads` starts at 1.
#'
#' A task's positive class is the tree's `event`. With `predict_type = "prob"`,
#' the predicted class still follows any `costs`.
#'
#' @seealso [cartreg-parsnip] for tidymodels, and [cartreg_caret()].
#' @examplesIf requireNamespace("mlr3", quietly = TRUE)
#' learner <- mlr3::lrn("classif.cartreg", max_depth = 2)
#' learner$train(mlr3::tsk("penguins"))
#' learner$model
#' learner$importance()
#' @name cartreg-mlr3
#' @aliases mlr_learners_regr.cartreg mlr_learners_classif.cartreg
NULL

# The dots take what a package hook is given.
register_learners <- function(...) {
  learners <- mlr3::mlr_learners
  learners$add("regr.cartreg", function() learner_class("regr")$new())
  learners$add("classif.cartreg", function() learner_class("classif")$new())
}

# The classes are made on demand, since their parents are mlr3's.
learner_class <- function(type) {
  self <- private <- super <- NULL # R6 gives each method its own.
  classes <- type == "classif"
  parent <- if (classes) mlr3::LearnerClassif else mlr3::LearnerRegr
  R6::R6Class(
    if (classes) "LearnerClassifCartreg" else "LearnerRegrCartreg",
    inherit = parent,
    public = list(
      initialize = function() do.call(super$initialize, learner_fields(type)),
      importance = function() {
        found <- variable_importance(learner_model(self))
        stats::setNames(found$importance, found$variable)
      },
      selected_features = function() {
        fit <- learner_model(self)
        fit$predictors$name[used_predictors(fit)]
      }
    ),
    private = list(
      .train = function(task) {
        values <- self$param_set$get_values(tags = "train")
        train_learner(task, values, private$.get_weights(task))
      },
      .predict = function(task) {
        rows <- task$data(cols = task$feature_names)
        if (ncol(rows) == 0L) {
          rows <- data.frame(row.names = seq_len(task$nrow))
        }
        ask <- function(...) {
          predict(
            self$model,
            rows,
            ...,
            threads = self$param_set$values$threads %||% 1
          )
        }
        c(
          list(response = if (classes) as.character(ask()) else ask()),
          if (self$predict_type == "prob") list(prob = ask(type = "prob"))
        )
      }
    )
  )
}

learner_fields <- function(type) {
  classes <- type == "classif"
  properties <- c(
    c("featureless", "missings", "new_levels", "weights"),
    c("importance", "selected_features", "twoclass", "multiclass")
  )
  known <- mlr3::mlr_reflections
  list(
    id = paste0(type, ".cartreg"),
    param_set = do.call(paradox::ps, learner_parameters(classes)),
    predict_types = c("response", if (classes) "prob"),
    feature_types = intersect(
      c(
        "logical",
        "integer",
        "numeric",
        "character",
        "factor",
        "ordered",
        "POSIXct",
        "Date"
      ),
      known$task_feature_types
    ),
    properties = intersect(properties, known$learner_properties[[type]]),
    packages = "cartreg",
    label = if (classes) "Classification Tree" else "Regression Tree",
    man = paste0("cartreg::mlr_learners_", type, ".cartreg")
  )
}

learner_parameters <- function(classes) {
  defaults <- formals(if (classes) cart_classifier else cart_regressor)
  count <- function(lower, ...) list(paradox::p_int, lower, ...)
  number <- function(...) list(paradox::p_dbl, ...)
  choice <- function(...) list(paradox::p_fct, c(...))
  losses <- names(criteria)[names(criteria) %in% class_criteria == classes]
  domains <- list(
    cp = number(0, 1),
    criterion = choice(losses),
    digits = count(-22L),
    folds = count(2L),
    leaf = choice(regression_leaves),
    max_depth = count(0L, special_vals = list(Inf)),
    max_leaves = count(1L, special_vals = list(Inf)),
    max_terms = count(0L, 1000L),
    min_samples_leaf = count(1L),
    min_samples_split = count(1L),
    min_weight_leaf = number(0),
    power = number(1, 2),
    prune = choice("auto", "none", "min", "1se"),
    quantile = number(0, 1),
    search = choice("greedy", if (!classes) "optimal", "guided"),
    shrink = number(0, special_vals = list("cv")),
    time_limit = number(0),
    use_gpu = list(paradox::p_lgl)
  )
  domains[c("class_weights", "costs", "monotone", "priors")] <-
    list(list(paradox::p_uty))
  names <- sort(intersect(names(domains), names(defaults)))
  parameters <- lapply(stats::setNames(nm = names), function(name) {
    domain <- domains[[name]]
    more <- list(default = eval(defaults[[name]]), tags = "train")
    do.call(domain[[1L]], c(domain[-1L], more))
  })
  tags <- c("train", "predict", "threads")
  c(parameters, list(threads = paradox::p_int(1L, init = 1L, tags = tags)))
}

train_learner <- function(task, values, weights) {
  classes <- task$task_type == "classif"
  values$event <- if (classes && !is.na(task$positive)) task$positive
  values$weights <- if (!is.null(weights)) quote(.env$weights)
  call <- rlang::call2(
    if (classes) "cart_classifier" else "cart_regressor",
    call("~", as.name(task$target_names), quote(.)),
    quote(task$data()),
    !!!values
  )
  eval(call)
}

learner_model <- function(learner) {
  learner$model %||%
    abort("argument", "This learner has no model yet. Call its `$train()`.")
}
