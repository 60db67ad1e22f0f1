#' Convert an rpart tree, or take the tree from a workflow
#'
#' `as_cart(model, data)` turns a decision tree from [rpart::rpart()] into one
#' of cartreg's, with the same splits and predictions. It can then be printed as
#' rules, plotted, checked, edited, stored and exported like any other fit.
#'
#' It takes trees of numbers (`"anova"`), of classes and of event rates
#' (`"poisson"`), with their case weights. Priors become `priors`, and a loss
#' matrix becomes `costs`: see [set_decision()]. For a Poisson tree, rpart's
#' predictions are those of `predict(type = "rate")`. If a class's weights sum
#' to less than 1, rpart's probabilities are not the weighted shares that its
#' classes come from, and the converted tree gives those shares.
#'
#' A row that is exactly on a cut goes where rpart sends it, so the rules read
#' `<` and `>=`. A cut that rpart prints as 8.9 may be a rounding error away
#' from that, and is then shown in full. The lower values are always on the
#' left, and nodes have new numbers.
#'
#' @section Missing values:
#' Surrogate splits are not kept. rpart uses them for a missing value, and for a
#' level that no training row brought to a node. Here such a row goes to the
#' child that had more rows. A message says how many rows of `data` therefore
#' reach another leaf. Every other row gets rpart's prediction.
#'
#' Each node keeps rpart's prediction, while counts and scores are those of the
#' rows as they are now routed. [set_split()] and [refit_tree()] work out all
#' predictions afresh from those rows, without the shrinkage that rpart gives a
#' Poisson rate.
#'
#' @section Pruning and refitting:
#' The [pruning_path()] is found anew, and has no cross-validated errors. For
#' classes it measures impurity, where rpart counts errors, so its `cp` is on
#' another scale. [update()] grows a new tree with cartreg's own search, under
#' rpart's limits on size and with its priors and costs.
#'
#' @param model A tree from [rpart::rpart()]. Or a parsnip fit or a workflow
#'   with the engine `"cartreg"`, whose tree is returned together with any
#'   recipe: see [cartreg-parsnip].
#' @param data A data frame: the one that the rpart tree was fitted on, in the
#'   same order. By default, the one that its call names.
#' @return A fit like one from [cart_regressor()] or [cart_classifier()].
#' @examplesIf requireNamespace("rpart", quietly = TRUE)
#' old <- rpart::rpart(Ozone ~ ., airquality)
#' fit <- as_cart(old, airquality)
#' fit
#' complete <- na.omit(airquality)
#' all.equal(predict(fit, complete), unname(predict(old, complete)))
#'
#' # plot() writes the labels itself, so text() has nothing to add.
#' plot(fit)
#' text(fit)
#' @export
as_cart <- function(model, data = NULL) {
  if (inherits(tree_of(model), c("cart_tree", "cart_regressor"))) {
    return(as_current(model))
  }
  check_rpart(model)
  call <- rpart_call(model)
  if (is.null(data)) {
    data <- if_possible(eval(call$data, environment(model$terms)))
    require_data(!is.list(data), "the rows that rpart was given")
  } else {
    call$data <- substitute(data)
  }
  given <- rpart_rows(model, data)
  rows <- own_rows(rpart_root(model, call, data, given), given$data)
  fit <- rows$fit
  nodes <- rpart_nodes(model, fit)
  fit$tree <- nodes$tree
  fit$path <- NULL
  rows$leaf <- row_leaves(fit, rows)
  reached <- nodes$source[rows$leaf]
  moved <- reached != rpart_leaves(model, given$data)
  check_rpart_rows(model, rows, reached, moved, given$at)
  moved <- sum(moved)
  fit <- with_rpart_values(recount(fit, rows), model, nodes$source, rows)
  fit <- name_missing_sides(fit, seq_along(fit$tree$n))
  fit$settings$max_depth <- as.double(call$max_depth)
  fit$limits <- as_limits(if (call$cp > 0) "cp")
  fit$call <- without_data(call)
  fit$call$priors <- fit$settings$priors
  fit$call$costs <- fit$settings$costs
  fit$imported <- fit$edited <- TRUE
  if (moved > 0L || any(model$frame$nsurrogate > 0L)) {
    rlang::inform(
      paste0(
        "Surrogate splits are not kept, so a missing value goes to the larger ",
        "child. That moves ", format_count(moved), " of the ",
        count_of(length(rows$leaf), "row"), " to another leaf."
      ),
      class = "cartreg_import_message"
    )
  }
  forget_labels(fit)
}

#' @rdname as_cart
#' @param x A fit. `text()` draws nothing, since [plot()] has labelled the tree.
#' @param ... Ignored.
#' @importFrom graphics text
#' @rawNamespace S3method(text, cart_regressor, text.cart_tree)
#' @export
text.cart_tree <- function(x, ...) invisible(x)

check_rpart <- function(model) {
  if (!inherits(model, "rpart")) {
    abort(
      "argument",
      "`model` must come from `rpart::rpart()`, or be a fitted workflow or ",
      "parsnip model with the engine \"cartreg\". It is ", describe(model), "."
    )
  }
  loadNamespace("rpart")
  if (!model$method %in% c("anova", "class", "poisson")) {
    abort(
      "import",
      "Only rpart's methods \"anova\", \"class\" and \"poisson\" can be ",
      "converted, and this tree has \"", model$method, "\"."
    )
  }
  classes <- attr(model, "ylevels")
  if (any(is.na(classes) | is_blank(classes))) {
    abort(
      "import",
      "This tree has a class whose label is blank, which cartreg reads as ",
      "missing. Name that class, or drop its rows and call `droplevels()`. ",
      "Then fit the tree again."
    )
  }
  if (model$method == "anova" && !is.null(attr(model$terms, "offset"))) {
    abort(
      "import",
      "An \"anova\" tree with an offset cannot be converted. Subtract the ",
      "offset from the response, and fit the same tree to that."
    )
  }
}

# The call of ours that is nearest to rpart's.
rpart_call <- function(model) {
  classes <- model$method == "class"
  entropy <- classes && model$parms$split == 2L
  arguments <- list(
    formula = rpart_formula(model),
    data = model$call[["data"]],
    weights = model$call[["weights"]],
    subset = model$call[["subset"]],
    criterion = if (entropy) {
      "entropy"
    } else if (model$method == "poisson") {
      "poisson"
    },
    min_samples_split = ceiling(max(model$control$minsplit, 2)),
    min_samples_leaf = ceiling(max(model$control$minbucket, 1)),
    max_depth = model$control$maxdepth,
    # Pruning changes the table, and not the control.
    cp = max(min(model$cptable[, "CP"]), model$control$cp, 0)
  )
  name <- if (classes) "cart_classifier" else "cart_regressor"
  as.call(c(as.name(name), Filter(Negate(is.null), arguments)))
}

# rpart's `cbind(time, events) ~ x` is `events ~ x + offset(log(time))`.
rpart_formula <- function(model) {
  variables <- as.list(attr(model$terms, "variables"))[-1L]
  response <- variables[[1L]]
  right <- c(
    lapply(attr(model$terms, "term.labels"), str2lang),
    variables[attr(model$terms, "offset")]
  )
  if (model$method == "poisson" && rlang::is_call(response, "cbind", 2L)) {
    right <- c(right, bquote(offset(log(.(response[[2L]])))))
    response <- response[[3L]]
  }
  call("~", response, Reduce(function(a, b) call("+", a, b), right))
}

# The `weights` that rpart was given, the rows that any `subset` `kept`, their
# `data`, and the places `at` which that has the rows that rpart did not drop.
rpart_rows <- function(model, data) {
  frame <- as_frame(data, "data")
  count <- length(model$where) + length(model$na.action)
  kept <- rpart_subset(model, data, frame, count) %||% seq_len(frame$rows)
  if (length(kept) != count) {
    abort_not_rpart_rows(
      paste("it has", count_of(frame$rows, "row")),
      paste(", and rpart was given", format_count(count))
    )
  }
  data <- tidy_table(lapply(frame$columns, take_rows, kept), length(kept))
  weights <- model$call[["weights"]]
  weights <- if (is.name(weights) && deparse1(weights) %in% names(data)) {
    deparse1(weights)
  } else if (!is.null(weights)) {
    values <- if_possible(eval(
      weights,
      frame$columns,
      environment(model$terms)
    ))
    if (!is.numeric(values) || length(values) != frame$rows) {
      abort_not_rpart_rows(
        "its weights ",
        enumerate(deparse1(without_data(weights))),
        " cannot be found"
      )
    }
    values
  }
  at <- setdiff(seq_len(count), model$na.action)
  list(data = as.data.frame(data), weights = weights, kept = kept, at = at)
}

# The `count` rows that a `subset` picked, in rpart's order, or NULL. It may
# have been random, so their names come first, but pruning drops those.
rpart_subset <- function(model, data, frame, count) {
  subset <- model$call[["subset"]]
  if (is.null(subset)) {
    return(NULL)
  }
  places <- c(setdiff(seq_len(count), model$na.action), model$na.action)
  names <- c(names(model$where), names(model$na.action))[order(places)]
  kept <- match(names, row.names(data))
  if (length(kept) == 0L || anyNA(kept)) {
    picked <- if_possible(eval(subset, frame$columns, environment(model$terms)))
    kept <- if_possible(seq_len(frame$rows)[picked])
  }
  if (length(kept) == count) kept
}

# A fit without splits, which has all else that rpart's call says. As in rpart,
# a term such as scale(x) learns from all of `data`, whatever the subset.
rpart_root <- function(model, call, data, given) {
  call$formula <- stats::as.formula(call$formula, environment(model$terms))
  call$data <- data
  call$weights <- given$weights
  call$subset <- if (!is.null(call$subset)) given$kept
  call$max_depth <- 0
  eval(call)
}

# `reached` has each row's leaf as a row of rpart's `frame`, and `moved` says
# whether rpart's predict() finds another.
check_rpart_rows <- function(model, rows, reached, moved, at) {
  complete <- Reduce(`&`, lapply(rows$columns, is.finite), rows$used %||% TRUE)
  # Where rpart cut between rounding errors, its own predict() moves a few rows.
  differ <- (reached[at] != model$where)[complete[at]]
  if (isTRUE(mean(differ) > 0.1) || any(differ & moved[at][complete[at]])) {
    abort_not_rpart_rows("its rows reach other leaves")
  }
  weights <- case_weights(rows)[at] %||% length(at)
  if (!are_close(sum(weights), model$frame$wt[1L])) {
    abort_not_rpart_rows("its weights differ")
  }
  # rpart keeps no response if asked not to.
  y <- model[["y"]]
  ours <- rows$response[at]
  if (model$method == "class") {
    ours <- rpart_classes(model, rows$fit)[ours + 1]
  }
  y <- if (is.matrix(y)) y[, 2L] else y
  if (!is.null(y) && !isTRUE(are_close(ours, y))) {
    abort_not_rpart_rows(enumerate(rows$fit$response$name), " has other values")
  }
}

# The node at which rpart leaves each row, as a row of its `frame`.
rpart_leaves <- function(model, data) {
  model$frame$yval <- seq_len(nrow(model$frame))
  predict(model, data, type = "vector")
}

abort_not_rpart_rows <- function(...) {
  abort(
    "data",
    "`data` is not what the rpart tree was fitted on: ", ..., ". Give that ",
    "table, in the same order. For other rows, call `refit_tree()` afterwards."
  )
}
