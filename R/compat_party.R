# partykit recurses over a tree's depth, and deeper trees can exhaust the stack.
deepest_party <- 50L

#' Convert a tree for partykit
#'
#' Makes a `party` object, for partykit's printing, plotting and tools. Its
#' nodes have the fit's ids, and it predicts what the fit predicts, also for
#' missing values and unseen levels. With an exposure it predicts rates.
#'
#' Where leaves are the means or class shares of training rows, it is a
#' `constparty`, whose plot shows each leaf's responses.
#' It is a `simpleparty` of the leaves' values with shrinkage, medians,
#' constraints, leaves without events, costs, priors or a threshold, and for a
#' fit from [read_tree()]. With linear leaves, it is a plain `party` that shows
#' their equations. So it is for a guided tree of numbers, whose leaves show
#' what their paths add to the shared terms. A guided classifier is refused.
#'
#' partykit's labels round the cuts, give dates, times and durations as numbers,
#' and do not say where a missing number goes. A category with missing values
#' gains the levels `(other)` and `(missing)`. Trees deeper than 50 are refused.
#'
#' @param obj A fit from [cart_regressor()] or [cart_classifier()].
#' @param ... Must be empty.
#' @param data A data frame: the training rows, or `NULL`. A fit keeps no copy
#'   of its predictors, and tools that permute them, such as
#'   `partykit::varimp()`, need one.
#' @return An object that inherits from `party`. Its `predict()` method takes
#'   `newdata` as the fit's does, and partykit's `type`.
#' @examplesIf requireNamespace("partykit", quietly = TRUE)
#' fit <- cart_regressor(Ozone ~ ., airquality)
#' party <- partykit::as.party(fit)
#' party
#' plot(party)
#' predict(party, airquality[1:3, ])
#' partykit::varimp(partykit::as.party(fit, data = airquality))
#' @name as.party.cart_regressor
#' @exportS3Method partykit::as.party
# nolint start: object_name_linter.
as.party.cart_tree <- function(obj, ..., data = NULL) {
  # nolint end
  check_dots(...)
  obj <- as_current(obj)
  tree <- obj$tree
  if (max(tree$depth) > deepest_party) {
    abort(
      "limit",
      "This tree has depth ", format_count(max(tree$depth)),
      ", and partykit can take ", deepest_party,
      ". Make it smaller with `prune_tree()` or `max_depth`."
    )
  }
  if (is_guided(obj$settings) && !is.null(obj$response$classes)) {
    abort(
      "combination",
      "A party has one set of probabilities in each leaf, and a guided ",
      "classifier has one for each row. Draw it with `plot()`, or fit it ",
      "without `search = \"guided\"`."
    )
  }
  used <- used_predictors(obj)
  rows <- party_rows(obj, data)
  data <- party_data(obj, rows$columns, rows$count)
  info <- leaf_party_info(obj, seq_along(tree$n))
  nodes <- vector("list", length(tree$n))
  for (i in rev(seq_along(nodes))) {
    inner <- !is.na(tree$right[i])
    nodes[[i]] <- partykit::partynode(
      i,
      split = if (inner) party_split(obj, i, used, data),
      kids = if (inner) nodes[c(i + 1L, tree$right[i])],
      info = info[[i]]
    )
  }
  type <- party_class(obj, rows$fitted)
  obj$training <- NULL
  party <- partykit::party(
    nodes[[1L]],
    data,
    rows$fitted,
    party_terms(obj, used),
    info = list(fit = obj)
  )
  class(party) <- c("cartreg_party", type, "party")
  party
}

# Only the terms in use, since terms() is slow for thousands.
party_terms <- function(fit, used) {
  kept <- unique(fit$predictors$term[used])
  fit$terms <- lapply(fit$terms[c("label", "expr")], `[`, kept)
  stats::terms(fit_formula(fit))
}

party_class <- function(fit, fitted) {
  s <- fit$settings
  means <- all(
    criterion_of(s)$value %in% c("mean", "class shares"),
    is.null(c(s$monotone, s$costs, s$threshold, s$priors)),
    is.na(fit$tree$held_from),
    fit$shrink == 0
  )
  if (!has_equations(s)) {
    if (means && !is.null(fitted)) "constparty" else "simpleparty"
  }
}

# What a party holds of the training rows: partykit's table `fitted` and, if
# `data` is given, its encoded `columns` and their `count` of rows.
party_rows <- function(fit, data) {
  rows <- if (!is.null(data)) {
    rows_at(own_rows(fit, data), 1L)
  } else if (!is.null(fit$training)) {
    rows_at(read_rows(fit, use = "loss"), 1L, fit)
  }
  none <- rep(list(double()), length(fit$predictors$name))
  list(
    columns = if (is.null(data)) none else rows$columns,
    count = if (is.null(data)) 0L else length(rows$leaf),
    fitted = if (!is.null(rows)) {
      response <- decode_response(fit, rows$y)
      table <- list(`(fitted)` = rows$leaf, `(response)` = response)
      table$`(weights)` <- rows$w
      list2DF(table)
    }
  )
}

check_permutable <- function(party) {
  if (nrow(party$data) == 0L) {
    abort(
      "no_training",
      "This party holds no predictors to permute. Make it with ",
      "`as.party(fit, data = )` and the training rows."
    )
  }
}

#' @rawNamespace S3method(partykit::varimp, cartreg_party)
# nolint start: object_name_linter.
varimp.cartreg_party <- function(object, ...) {
  # nolint end
  check_permutable(object)
  if (!inherits(object, "constparty")) {
    abort(
      "argument",
      "`varimp()` needs leaves that are plain means or shares. ",
      "Use `variable_importance()` on the fit."
    )
  }
  NextMethod()
}

# The predictors that a tree uses, as partykit splits them.
party_data <- function(fit, columns, rows) {
  used <- used_predictors(fit)
  data <- lapply(used, function(j) {
    x <- columns[[j]]
    kind <- fit$predictors$kind[j]
    levels <- fit$predictors$levels[[j]]
    if (!kind %in% labelled_kinds) {
      return(party_numbers(x))
    }
    # If none was missing in training, unseen and missing values go one way.
    if (kind != "ordered" && fit$predictors$has_missing[j]) {
      x[x %in% 0] <- length(levels) + 1L
      x[is.na(x)] <- length(levels) + 2L
      levels <- make.unique(c(levels, "(other)", "(missing)"))
    }
    factor(x, seq_along(levels), levels, ordered = kind == "ordered")
  })
  list2DF(stats::setNames(data, fit$predictors$name[used]), rows)
}

# partykit takes -Inf for a missing value.
party_numbers <- function(x) pmax(x, -.Machine$double.xmax)

party_split <- function(fit, i, used, data) {
  tree <- fit$tree
  id <- match(tree$variable[i], used)
  x <- data[[id]]
  # partykit draws a missing value's child with these probabilities.
  prob <- as.double(c(tree$missing_left[i], !tree$missing_left[i]))
  if (!is.factor(x) || is.ordered(x)) {
    cut <- min(tree$threshold[i], if (is.ordered(x)) nlevels(x))
    return(partykit::partysplit(id, party_numbers(cut), prob = prob))
  }
  codes <- seq_len(nlevels(x))
  left <- is.null(tree$levels[[i]]) |
    (codes %in% tree$levels[[i]]) == tree$levels_left[i]
  if (fit$predictors$has_missing[used[id]]) {
    left[nlevels(x)] <- tree$missing_left[i]
  }
  partykit::partysplit(id, index = 2L - left, prob = prob)
}

#' @export
predict.cartreg_party <- function(
  object,
  newdata = NULL,
  type = "response",
  ...
) {
  fit <- as_current(object$info$fit)
  class(object) <- class(object)[-1L]
  computed <- has_equations(fit$settings) && identical(type, "response")
  if (is.null(newdata)) {
    if (computed || is.null(object$fitted)) {
      abort("no_training", "This party needs `newdata` to predict.")
    }
    if (!is.null(list(...)[["perm"]])) {
      check_permutable(object)
    }
    return(party_predictions(object, NULL, type, ...))
  }
  frame <- new_frame(fit, newdata)
  columns <- encode_frame(fit, frame)
  data <- party_data(fit, columns, frame$rows)
  if (!computed) {
    return(party_predictions(object, data, type, ...))
  }
  party_equations(object, fit, columns, party_predictions(object, data, "node"))
}

party_predictions <- function(party, data, type, ...) {
  if (inherits(party, c("constparty", "simpleparty"))) {
    return(predict(party, data, type = type, ...))
  }
  check_choice(type, "type", c("response", "node"))
  predict(party, data, ...)
}

# The equations' values at a party's leaves, which partykit may have pruned.
party_equations <- function(party, fit, columns, ids) {
  values <- stats::setNames(double(length(ids)), names(ids))
  tree <- fit$tree
  fit$tree <- core(core_prune(tree, lengths(fit$predictors$levels), Inf))$tree
  by_leaf <- split(seq_along(ids), ids)
  info <- partykit::nodeapply(
    partykit::node_party(party),
    as.integer(names(by_leaf)),
    partykit::info_node
  )
  for (k in seq_along(by_leaf)) {
    node <- attr(info[[k]], "node")
    fit$tree$value <- tree$value[node]
    fit$tree$linear <- if (is_guided(fit$settings)) {
      path_equation(tree, node)
    } else {
      lapply(tree$linear, `[`, node)
    }
    rows <- by_leaf[[k]]
    own <- lapply(columns, `[`, rows)
    values[rows] <- route_columns(fit, own, length(rows), threads = 1L)$value
  }
  values
}
