#' Use cartreg in tidymodels
#'
#' Loading cartreg and parsnip, in either order, adds the engine `"cartreg"` to
#' `parsnip::decision_tree()`: [cart_regressor()] in regression mode, and
#' [cart_classifier()] in classification mode. It works in workflows, with
#' case weights, and with `tune::tune_grid()`.
#'
#' | `decision_tree()` | cartreg |
#' |---|---|
#' | `tree_depth` | `max_depth` |
#' | `min_n` | `min_samples_split` |
#' | `cost_complexity` | `cp` |
#'
#' With none of these, and no limit on size in `set_engine()`, the tree chooses
#' its size as [cart_regressor()] does. Give any other argument, such as
#' `costs = c(bad = 10)` or `exposure = years`, to `set_engine()`. Factors and
#' missing values need no preprocessing. Frequency weights are `counts`.
#' yardstick takes the first level as the event, whatever the tree's `event`.
#'
#' `predict()` takes `type = "numeric"`, `"raw"`
#' and, for a cross-validated fit, `"pred_int"`; for classes it takes `"class"`,
#' `"prob"` and `"raw"`. `extract_fit_engine()` returns the tree.
#'
#' These engine arguments can be set to `tune()`, and have default ranges:
#'
#' | Argument | Range |
#' |---|---|
#' | `shrink` | 1 to 1,000, on a log scale |
#' | `leaf` | Every kind of leaf, in regression mode |
#' | `max_leaves` | 2 to 100 |
#' | `min_samples_leaf` | 1 to 40 |
#'
#' To tune another, such as `criterion`, give `grid` as a data frame.
#'
#' A column that an engine argument names, such as an exposure, must be among a
#' workflow's predictors.
#'
#' @section Give cartreg the workflow:
#' [plot()] and cartreg's own functions, such as [tree_rules()], [leaf_report()]
#' and [class_metrics()], take a parsnip fit or a fitted workflow in place of a
#' tree. Give them raw rows, which pass through the workflow's recipe or formula
#' first. The rules are in the columns and units that the recipe makes, and so
#' are the scores if it transforms the response. If the rows have the workflow's
#' column of case weights, the scores are weighted.
#'
#' `as_cart(workflow)` gives the tree together with its recipe, for [summary()],
#' [coef()] and cartreg's own types of [predict()][predict.cart_regressor].
#' Edits such as [prune_tree()] return the same kind of fit, and leave the
#' workflow as it was. The tree from `extract_fit_engine()` differs: it expects
#' rows that have been through the recipe already.
#'
#' A workflow with a postprocessor is an error, since its predictions are not
#' the tree's. So is passing rows through a recipe that drops or sorts them.
#'
#' @section Exporting a workflow:
#' An export of the tree alone would apply its rules to raw columns. So if a
#' recipe changes any column, [as_sql()], [write_tree()] and the other exports
#' are errors, also on the extracted tree. So is scoring a lazy table, and
#' [tree_rules()] has no `code`. The same holds for a workflow whose formula
#' computes a term such as `log(x)`. Steps that only drop columns, or that are
#' skipped on new rows and leave the response alone, are no obstacle.
#'
#' The orbital package carries both into SQL:
#' `predict(orbital::orbital(workflow), lazy_table)` scores rows in their
#' database, and `dplyr::show_query()` on the result prints the query. It takes
#' trees with constant leaves that split on numbers and labels. Text is then
#' compared by the database's own rules, which may ignore case.
#'
#' @section Metrics with the same names:
#' cartreg and yardstick both have `rmse()`, `mae()` and `rsq()`, and the
#' package attached last masks the other. Name the one you mean:
#' `cartreg::rmse(fit, test)` or
#' `yardstick::metric_set(yardstick::rmse, yardstick::rsq_trad)`. Our [rsq()] is
#' yardstick's `rsq_trad()`.
#'
#' @examplesIf requireNamespace("parsnip", quietly = TRUE)
#' model <- parsnip::decision_tree(mode = "regression", tree_depth = 2) |>
#'   parsnip::set_engine("cartreg", min_samples_leaf = 5) |>
#'   parsnip::fit(mpg ~ wt + hp, mtcars)
#' predict(model, mtcars[1:3, ])
#' tree_rules(model)
#' cartreg::rmse(model, mtcars)
#' @name cartreg-parsnip
NULL

# The dials parameter that stands for each engine argument that can be tuned.
engine_dials <- function() {
  list(
    shrink = list(fun = "penalty", range = c(0, 3)),
    leaf = list(fun = "new_qual_param", values = regression_leaves),
    max_leaves = list(fun = "num_leaves", range = c(2L, 100L)),
    min_samples_leaf = list(fun = "min_n", range = c(1L, 40L))
  )
}

# The dots take what a package hook is given.
register_engine <- function(...) {
  model <- "decision_tree"
  engine <- "cartreg"
  if (engine %in% parsnip::get_from_env(model)$engine) {
    return(invisible())
  }
  lapply(names(engine_functions), register_mode, model, engine)
  add_argument <- function(name, original, dial) {
    parsnip::set_model_arg(
      model,
      engine,
      parsnip = name,
      original = original,
      func = c(pkg = "dials", dial),
      has_submodel = FALSE
    )
  }
  for (name in c("tree_depth", "min_n", "cost_complexity")) {
    add_argument(name, other_names[[name]], list(fun = name))
  }
  dials <- engine_dials()
  # parsnip drops an engine argument whose name is registered as an `original`.
  Map(add_argument, names(dials), paste0(".", names(dials)), dials)
  invisible()
}

engine_functions <- c(
  regression = "cart_regressor",
  classification = "cart_classifier"
)

register_mode <- function(mode, model, engine) {
  parsnip::set_model_engine(model, mode, engine)
  parsnip::set_dependency(model, engine, "cartreg", mode)
  fitting <- list(
    interface = "formula",
    protect = c("formula", "data", "weights"),
    func = c(pkg = "cartreg", fun = engine_functions[[mode]]),
    defaults = list()
  )
  parsnip::set_fit(model, mode, engine, fitting)
  encoding <- list(
    predictor_indicators = "none",
    compute_intercept = FALSE,
    remove_intercept = FALSE,
    allow_sparse_x = FALSE
  )
  parsnip::set_encoding(model, mode, engine, encoding)

  types <- engine_types()[[mode]]
  for (type in names(types)) {
    given <- list(object = quote(object$fit), newdata = quote(new_data))
    value <- list(
      pre = NULL,
      post = types[[type]]$post,
      func = c(fun = "predict"),
      args = c(given, types[[type]]$args)
    )
    parsnip::set_pred(model, mode, engine, type, value)
  }
}

# parsnip's types of prediction in each mode: any more `args` for predict(), and
# any function `post` that reshapes its result.
engine_types <- function() {
  limits <- list(
    args = list(interval = "prediction", level = quote(level)),
    post = function(limits, object) {
      columns <- list(
        .pred_lower = unname(limits[, "lwr"]),
        .pred_upper = unname(limits[, "upr"])
      )
      tidy_table(columns, nrow(limits))
    }
  )
  shares <- list(
    args = list(type = "prob"),
    post = function(shares, object) {
      tidy_table(share_columns(shares, ""), nrow(shares))
    }
  )
  list(
    regression = list(numeric = NULL, raw = NULL, pred_int = limits),
    classification = list(class = NULL, raw = NULL, prob = shares)
  )
}

# parsnip passes case weights as its own variable `weights`, which is never a
# column of the data, and turns frequency weights alone into integers.
parsnip_weights <- function(quo) {
  env <- if (!is.null(quo)) topenv(rlang::quo_get_env(quo))
  if (!identical(environmentName(env), "parsnip")) {
    return(quo)
  }
  weights <- rlang::eval_tidy(quo)
  if (is.integer(weights)) {
    weights <- hardhat::frequency_weights(weights)
  }
  rlang::quo(!!weights)
}
