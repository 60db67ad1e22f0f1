#' Use cartreg in caret
#'
#' `caret::train(..., method = cartreg_caret())` tunes a regression or a
#' classification tree, whichever the response calls for.
#'
#' The tuning parameter is `cp`, as for caret's `"rpart"`. One tree is grown on
#' each resample, and pruned to score every value. The default grid has
#' `tuneLength` values, for trees of 2 leaves up to twice the size that scores
#' best in cartreg's own cross-validation. For classes, `cp` measures impurity
#' and not errors, so rpart's values do not carry over.
#'
#' Give any other argument of [cart_regressor()] or [cart_classifier()], such as
#' `max_depth` or `costs`, to `train()`. A leaf has at least 3 rows unless you
#' give `min_samples_leaf`. With a formula, caret turns factors into dummy
#' columns and refuses missing values. Call `train(x, y, ...)` to give the tree
#' both as they are.
#'
#' The result's `finalModel` is an ordinary fit, whose response is called
#' `.outcome`. `caret::varImp()` takes either, and reports
#' [variable_importance()]. If `preProcess` or a recipe changes the columns, its
#' rules are in the changed ones, so it cannot be exported. A tree needs no
#' centring or scaling. caret drops an `offset()` from a formula, so fit rates
#' directly.
#'
#' @return A list that describes the model to caret.
#' @seealso [cartreg-parsnip] for tidymodels, and [cartreg-mlr3].
#' @examplesIf requireNamespace("caret", quietly = TRUE)
#' \donttest{
#' tuned <- caret::train(
#'   iris[1:4],
#'   iris$Species,
#'   method = cartreg_caret(),
#'   trControl = caret::trainControl("cv", 5)
#' )
#' tuned
#' caret::varImp(tuned)
#' }
#' @export
cartreg_caret <- function() {
  # caret stores these functions in its result, so they call only our exports.
  # nolint start: object_name_linter.
  grow <- function(x, y, weights = NULL, ...) {
    data <- as.data.frame(x)
    data$.outcome <- y
    name <- if (is.factor(y)) "cart_classifier" else "cart_regressor"
    call <- rlang::call2(name, .outcome ~ ., quote(data), ..., .ns = "cartreg")
    call$weights <- if (!is.null(weights)) quote(.env$weights)
    eval(call)
  }
  by_size <- function(fit, submodels, predictions) {
    # Without its training rows, even a tree of equations is pruned from itself.
    fit$training <- NULL
    pruned <- lapply(submodels$cp, function(cp) prune_tree(fit, cp = cp))
    all <- lapply(c(list(fit), pruned), predictions)
    if (is.null(submodels)) all[[1L]] else all
  }
  list(
    label = "CART (cartreg)",
    library = "cartreg",
    type = c("Regression", "Classification"),
    parameters = data.frame(
      parameter = "cp",
      class = "numeric",
      label = "Complexity Parameter"
    ),
    grid = function(x, y, len = 3, search = "grid") {
      path <- pruning_path(grow(x, y))
      best <- c(which.min(path$cv_error), nrow(path))[1L]
      sizes <- which(path$leaves <= 2L * path$leaves[best])
      sizes <- if (length(sizes) > 1L) sizes[-1L] else sizes
      if (length(sizes) > len) {
        # Spaced evenly on a log scale, where that leaves them distinct.
        wanted <- round(length(sizes)^seq(1, 0, length.out = len))
        spread <- pmax(wanted, len:1)
        sizes <- sizes[
          if (search == "grid") spread else sample(length(sizes), len)
        ]
      }
      above <- c(path$cp[1L], path$cp)
      data.frame(cp = unique(sqrt(path$cp[sizes] * above[sizes])))
    },
    loop = function(grid) {
      grid <- grid[order(grid$cp), , drop = FALSE]
      list(
        loop = grid[1L, , drop = FALSE],
        submodels = list(grid[-1L, , drop = FALSE])
      )
    },
    fit = function(
      x,
      y,
      wts,
      param,
      lev,
      last,
      classProbs,
      ...,
      min_samples_leaf = 3
    ) {
      fit <- grow(
        x,
        y,
        wts,
        cp = param$cp,
        min_samples_leaf = min_samples_leaf,
        ...
      )
      # caret does not say whether it has changed `x`, so its frame is asked.
      caller <- parent.frame()
      changes <- setdiff(names(caller$ppObj$method), c("remove", "ignore"))
      if (length(changes) > 0L || changes_columns(caller$trained_rec)) {
        fit$preprocessor <- list(kind = "caret")
      }
      fit
    },
    predict = function(modelFit, newdata, submodels = NULL) {
      by_size(modelFit, submodels, function(fit) predict(fit, newdata))
    },
    prob = function(modelFit, newdata, submodels = NULL) {
      by_size(modelFit, submodels, function(fit) {
        as.data.frame(predict(fit, newdata, type = "prob"))
      })
    },
    varImp = function(object, ...) caret::varImp(object),
    predictors = function(x, ...) {
      importance <- variable_importance(x)
      used <- importance$variable %in% tree_nodes(x)$variable
      importance$variable[used | importance$importance > 0]
    },
    levels = function(x) x$obsLevels,
    sort = function(x) x[order(-x$cp), , drop = FALSE],
    tags = c(
      "Tree-Based Model",
      "Handle Missing Predictor Data",
      "Accepts Case Weights"
    )
  )
}

#' @exportS3Method caret::varImp
varImp.cart_tree <- function(object, ...) {
  # nolint end
  found <- variable_importance(object)
  data.frame(Overall = found$importance, row.names = found$variable)
}
