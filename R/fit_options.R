#' Which options mix
#'
#' The arguments of [cart_regressor()] and [cart_classifier()] can be combined
#' freely, but for these pairs. Each is an error that names both.
#'
#' @eval conflict_help()
#' @seealso [gpu_devices()] and [cartreg-databases], which say what a graphics
#'   card and a database do.
#' @name cartreg-options
NULL

# Which options a fit has. `s` holds its settings, and perhaps `use_gpu`,
# `lazy`, `offset`, `has_exposure` and the arguments that the call `named`.
options_in_use <- function(s) {
  c(
    not_squares = s$criterion != "squared_error",
    not_rates = all(s$criterion != c("poisson", "tweedie")),
    tweedie = s$criterion == "tweedie",
    not_tweedie = s$criterion != "tweedie",
    not_quantile = s$criterion != "quantile",
    ranks = any(s$criterion == c("absolute_error", "quantile")),
    constant = s$leaf == "constant",
    equations = any(s$leaf == c("linear", "additive")) && s$search != "guided",
    guided = s$search == "guided",
    not_guided = s$search != "guided",
    optimal = s$search == "optimal",
    not_greedy = s$search != "greedy",
    random_prune = any(s$prune == c("min", "1se")),
    cv_shrink = is.character(s$shrink),
    shrink = !identical(s$shrink, 0),
    monotone = !is.null(s$monotone),
    min_weight_leaf = !is.null(s$min_weight_leaf),
    max_leaves = is.finite(s$max_leaves),
    many_leaves = min(s$max_leaves, 2^s$max_depth) > 256,
    deep = s$max_depth > 3,
    use_gpu = any(s$use_gpu),
    lazy = any(s$lazy),
    offset = any(s$offset),
    exposure = any(s$has_exposure),
    power = any(s$named == "power"),
    quantile = any(s$named == "quantile"),
    max_terms = any(s$named == "max_terms"),
    folds = any(s$named == "folds"),
    counts = any(s$named == "counts"),
    subset = any(s$named == "subset"),
    y = any(s$named == "y")
  )
}

# How the help shows an option that is not simply an argument. A message shows
# the argument that starts it, with the call's own value.
option_labels <- c(
  not_squares = "`criterion` other than `\"squared_error\"`",
  not_rates = "`criterion` other than `\"poisson\"` or `\"tweedie\"`",
  tweedie = "`criterion = \"tweedie\"`",
  not_tweedie = "`criterion` other than `\"tweedie\"`",
  not_quantile = "`criterion` other than `\"quantile\"`",
  ranks = "`criterion = \"absolute_error\"` or `\"quantile\"`",
  constant = "`leaf = \"constant\"`",
  equations = "`leaf = \"linear\"` or `\"additive\"`, unless guided",
  guided = "`search = \"guided\"`",
  not_guided = "`search` other than `\"guided\"`",
  optimal = "`search = \"optimal\"`",
  not_greedy = "`search` other than `\"greedy\"`",
  random_prune = "`prune = \"min\"` or `\"1se\"`",
  cv_shrink = "`shrink = \"cv\"`",
  many_leaves = "`max_leaves` above 256, with `max_depth` above 8",
  deep = "`max_depth` above 3",
  use_gpu = "`use_gpu = TRUE`",
  lazy = "a lazy table",
  offset = "an `offset()`"
)

# Pairs of options that do not mix, with the reason or the remedy.
option_conflicts <- local({
  plain <- "the search is for constant leaves and plain squared error"
  processor <- "that runs only on the processor, so fit without `use_gpu`"
  collect <- "leave it out, or fetch the rows with `dplyr::collect()`"
  rbind(
    c("power", "not_tweedie", "set `criterion = \"tweedie\"`, or leave it out"),
    c(
      "quantile",
      "not_quantile",
      "set `criterion = \"quantile\"`, or leave it out"
    ),
    c(
      "exposure",
      "not_rates",
      paste(
        "an exposure or `offset()` is for \"poisson\" and \"tweedie\". Use it",
        "as a predictor, subtract it from the response, or divide the response",
        "by it and give it as `weights`"
      )
    ),
    c(
      "offset",
      "tweedie",
      paste(
        "`glm()` weights such rows in another way. In place of",
        "`offset(log(e))`, give `exposure = e`, which fits the rate with",
        "weights `e`"
      )
    ),
    c("shrink", "monotone", "shrunken values need not keep their order"),
    c(
      "equations",
      "not_squares",
      "only `search = \"guided\"` fits equations under other losses"
    ),
    c(
      "equations",
      "monotone",
      "only `search = \"guided\"` constrains the slopes"
    ),
    c("max_terms", "not_guided", "set `search = \"guided\"`, or leave it out"),
    c("guided", "ranks", "a guided tree predicts a mean"),
    c(
      "guided",
      "constant",
      "a teacher helps only equations, so leave `leaf` out"
    ),
    c("guided", "shrink", "the teacher steadies the equations already"),
    c(
      "guided",
      "many_leaves",
      "set `max_leaves` to 256 or less, such as 16, or `max_depth` to 8 or less"
    ),
    c("optimal", "not_squares", plain),
    c("optimal", "monotone", plain),
    c("optimal", "equations", plain),
    c("optimal", "min_weight_leaf", "limit the leaves with `min_samples_leaf`"),
    c(
      "optimal",
      "max_leaves",
      "limit the size with `max_depth`, or prune the result"
    ),
    c("optimal", "deep", "set `max_depth` to 3 or less"),
    c("y", "lazy", "`x` and `y` are for rows in memory. Give a formula"),
    c(
      "random_prune",
      "lazy",
      "choose the size on a held-out table, with `pruning_path(fit, newdata)`"
    ),
    c("cv_shrink", "lazy", "give a number"),
    c("ranks", "lazy", collect),
    c("equations", "lazy", collect),
    c("not_greedy", "lazy", collect),
    c("use_gpu", "lazy", collect),
    c("folds", "lazy", collect),
    c("counts", "lazy", collect),
    c("subset", "lazy", "use `dplyr::filter()`"),
    c("use_gpu", "ranks", processor),
    c("use_gpu", "equations", processor),
    c("use_gpu", "not_greedy", processor)
  )
})

check_conflicts <- function(s) {
  in_use <- options_in_use(s)
  clashes <- in_use[option_conflicts[, 1L]] & in_use[option_conflicts[, 2L]]
  if (any(clashes)) {
    conflict <- option_conflicts[which.max(clashes), ]
    abort(
      if (conflict[2L] == "lazy") "lazy" else "combination",
      option_text(conflict[1L], s), " cannot be used with ",
      option_text(conflict[2L], s), ": ", conflict[3L], "."
    )
  }
}

option_label <- function(name) {
  label <- unname(option_labels[name])
  ifelse(is.na(label), paste0("`", name, "`"), label)
}

option_text <- function(name, s) {
  label <- option_label(name)
  if (!name %in% names(option_labels) || !startsWith(label, "`")) {
    return(label)
  }
  argument <- sub("^`([a-z_]+).*", "\\1", label)
  paste0("`", argument, " = ", describe(s[[argument]]), "`")
}

conflict_help <- function() {
  cells <- option_conflicts
  cells[, 1:2] <- option_label(cells[, 1:2])
  cells[] <- sub("^(.)", "\\U\\1", cells, perl = TRUE)
  c(
    "@details",
    "| Option | Does not mix with | Reason or remedy |",
    "|---|---|---|",
    paste("|", cells[, 1L], "|", cells[, 2L], "|", cells[, 3L], "|")
  )
}
