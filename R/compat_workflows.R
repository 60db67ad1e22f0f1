# The tree in a parsnip fit or a workflow.
#
# A tree whose columns a workflow computes has a `preprocessor`: a list of its
# `kind`, "recipe" or "formula", and the hardhat `blueprint` that new rows pass
# through. The tree that stays inside the workflow has no blueprint, since the
# workflow hands it finished columns. Neither can be exported, and nor can a
# tree of the kind "caret".

# The tree that `x` holds, or else `x` itself.
tree_of <- function(x) {
  if (!holds_tree(x)) {
    return(x)
  }
  if (inherits(x, "model_fit")) {
    return(name_response(x$fit, x$preproc$y_var))
  }
  if (length(x$post$actions) > 0L) {
    abort(
      "workflow",
      "This workflow adjusts the tree's predictions afterwards, which cartreg ",
      "cannot follow. Use `predict()` or `orbital::orbital()` on the ",
      "workflow, or fit it without its postprocessor."
    )
  }
  fit <- tree_of(workflows::extract_fit_parsnip(x))
  column <- x$pre$actions$case_weights$col
  if (rlang::is_quosure(column) && rlang::quo_is_symbol(column)) {
    role <- if (counts_by_weights(fit)) "counts" else "weights"
    fit$sources[[role]] <- plain_term(rlang::as_name(column))
  }
  blueprint <- workflows::extract_mold(x)$blueprint
  kind <- preprocessor_kind(fit, blueprint)
  fit$preprocessor <- if (!is.null(kind)) {
    list(kind = kind, blueprint = blueprint)
  }
  fit
}

holds_tree <- function(x) {
  if (inherits(x, "workflow")) {
    x <- if (workflows::is_trained_workflow(x)) {
      workflows::extract_fit_parsnip(x)
    }
  }
  inherits(x, "model_fit") && inherits(x$fit, c("cart_tree", "cart_regressor"))
}

# parsnip calls a response `..y` unless it was given a formula. `name` is NULL
# if the response was a bare vector.
name_response <- function(fit, name) {
  if (!identical(fit$response$name, "..y")) {
    return(fit)
  }
  if (length(name) == 1L) {
    fit$response[c("name", "expr", "needs")] <- name
  } else if (!"y" %in% unlist(fit$terms$needs)) {
    fit$response[c("name", "expr", "needs", "origin")] <-
      list("y", "y", "y", "vector")
  }
  fit
}

# NULL if the tree reads the workflow's columns as they come.
preprocessor_kind <- function(fit, blueprint) {
  if (inherits(blueprint, "recipe_blueprint")) {
    recipe <- scoring_recipe(fit, blueprint$recipe)
    return(if (changes_columns(recipe)) "recipe")
  }
  given <- unlist(lapply(blueprint$ptypes, names))
  if (!all(c(unlist(fit$terms$needs), fit$response$needs) %in% given)) "formula"
}

changes_columns <- function(recipe) {
  selects <- c("rm", "zv", "nzv", "corr", "lincomb", "filter_missing")
  is_idle <- function(step) {
    isTRUE(step$skip) || inherits(step, paste0("step_", selects))
  }
  !all(vapply(recipe$steps, is_idle, NA))
}

# A step that transforms the response is often skipped on new rows, which may
# lack it. To score them, their response must be on the tree's scale. Steps that
# sample or order rows, or make up values, are for training only.
scoring_recipe <- function(fit, recipe) {
  by_row <- "^step_(arrange|filter|naomit|sample|shuffle|slice|impute_.*)$"
  for (i in seq_along(recipe$steps)) {
    step <- recipe$steps[[i]]
    transforms <- isTRUE(step$skip) &&
      !any(grepl(by_row, class(step))) &&
      !"themis" %in% generics::required_pkgs(step) &&
      any(fit$response$needs %in% recipes::tidy(step)[["terms"]])
    if (transforms) {
      recipe$steps[[i]]$skip <- FALSE
    }
  }
  recipe
}

# Tells a new fit about the workflow that is fitting it, if one is, so that the
# workflow prints the response's name and the extracted tree is not exported
# without its recipe. parsnip tells an engine neither, so the workflow's `mold`
# is looked for among the callers.
within_workflow <- function(fit) {
  frames <- if (isNamespaceLoaded("workflows")) sys.frames()
  is_theirs <- function(frame) {
    identical(topenv(frame), asNamespace("workflows"))
  }
  for (frame in rev(Filter(is_theirs, as.list(frames)))) {
    mold <- get0("mold", frame, inherits = FALSE)
    if (!is.null(mold)) {
      fit <- name_response(fit, names(mold$outcomes))
      if (identical(preprocessor_kind(fit, mold$blueprint), "recipe")) {
        fit$preprocessor <- list(kind = "recipe")
      }
      break
    }
  }
  fit
}

# A frame with the columns that a fit's workflow makes. It keeps the `raw` one.
preprocess <- function(fit, frame) {
  blueprint <- fit$preprocessor$blueprint
  check_columns(frame, names(blueprint$ptypes$predictors))
  observed <- all(names(blueprint$ptypes$outcomes) %in% names(frame$columns))
  recipe <- blueprint[["recipe"]]
  sorts <- function(step) inherits(step, "step_arrange") && !step$skip
  if (any(vapply(recipe$steps, sorts, NA))) {
    abort(
      "workflow",
      "The recipe sorts new rows, so their predictions would be out of order. ",
      "Give `skip = TRUE` to `step_arrange()`, and sort them first if need be."
    )
  }
  data <- tidy_table(frame$columns, frame$rows)
  forged <- hardhat::forge(data, blueprint, outcomes = observed)
  # The skipped steps may name predictors too, which must stay as they are.
  blueprint$recipe <- if (observed) scoring_recipe(fit, recipe) else recipe
  if (!identical(blueprint[["recipe"]], recipe)) {
    forged$outcomes <- hardhat::forge(data, blueprint, outcomes = TRUE)$outcomes
  }
  if (nrow(forged$predictors) != frame$rows) {
    abort(
      "workflow",
      "The recipe turns the ", count_of(frame$rows, "row"), " of `",
      frame$argument,
      "` into ", format_count(nrow(forged$predictors)), ". Give `skip = TRUE` ",
      "to the step that drops rows, or drop them first."
    )
  }
  columns <- c(forged$predictors, forged$outcomes)
  frame$raw <- frame
  frame$columns[names(columns)] <- columns
  frame
}

# As as_current(), for whatever applies a tree outside R.
as_standalone <- function(fit) {
  fit <- as_current(fit)
  if (!is.null(fit$preprocessor)) {
    abort(
      "workflow",
      "This tree reads columns that ", preprocessor_name(fit), " computes, ",
      "and outside R it would be applied to the raw ones. ",
      switch(
        fit$preprocessor$kind,
        recipe = "For SQL with the recipe, use `orbital::orbital(workflow)`. ",
        formula = "Give the formula to `parsnip::fit()` instead. ",
        caret = "Train it without that, as a tree needs no scaling. "
      ),
      "To store the whole model, use `saveRDS()`."
    )
  }
  fit
}

# Empty if the fit has none.
preprocessor_name <- function(fit) {
  names <- c(
    recipe = "the workflow's recipe",
    formula = "the workflow's formula",
    caret = "caret's preprocessing"
  )
  unname(names[fit$preprocessor$kind])
}

preprocessor_line <- function(fit) {
  if (!is.null(fit$preprocessor) && fit$preprocessor$kind != "formula") {
    name <- preprocessor_name(fit)
    paste("The rules are in the columns and units that", name, "makes")
  }
}

# parsnip names a fit's class after its engine's. A workflow has no class of
# ours, so one with another engine is passed on.
#' @rawNamespace S3method(plot, "_cart_classifier", plot.workflow)
#' @rawNamespace S3method(plot, "_cart_regressor", plot.workflow)
#' @export
plot.workflow <- function(x, ...) {
  if (holds_tree(x)) plot(tree_of(x), ...) else NextMethod()
}
