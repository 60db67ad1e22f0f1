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

# An option is in use if `test` holds for a fit's settings, which are joined by
# `use_gpu`, `lazy`, `offset`, `has_exposure` and the arguments that the call
# `named`. A message shows the `argument`, and the help shows `help`.
new_option <- function(argument, test, help = paste0("`", argument, "`")) {
  list(argument = argument, test = test, help = help)
}

# The option of giving an argument one of some values or, with `is = FALSE`,
# none of them.
option_of <- function(argument, values, is = TRUE) {
  help <- paste0("`\"", values, "\"`", collapse = " or ")
  new_option(
    argument,
    function(s) s[[argument]] %in% values == is,
    paste0("`", argument, "` ", if (is) "of " else "other than ", help)
  )
}

option_named <- function(argument) {
  new_option(argument, function(s) argument %in% s$named)
}

fit_options <- list(
  not_squares = option_of("criterion", "squared_error", is = FALSE),
  not_rates = option_of("criterion", c("poisson", "tweedie"), is = FALSE),
  tweedie = option_of("criterion", "tweedie"),
  not_tweedie = option_of("criterion", "tweedie", is = FALSE),
  not_quantile = option_of("criterion", "quantile", is = FALSE),
  ranks = option_of("criterion", c("absolute_error", "quantile")),
  constant = option_of("leaf", "constant"),
  equations = option_of("leaf", c("linear", "additive")),
  guided = option_of("search", "guided"),
  optimal = option_of("search", "optimal"),
  not_greedy = option_of("search", "greedy", is = FALSE),
  textbook_prune = option_of("prune", c("min", "1se")),
  cv_shrink = option_of("shrink", "cv"),
  shrink = new_option("shrink", function(s) !identical(s$shrink, 0)),
  monotone = new_option("monotone", function(s) !is.null(s$monotone)),
  min_weight_leaf = new_option("min_weight_leaf", function(s) {
    !is.null(s$min_weight_leaf)
  }),
  max_leaves = new_option("max_leaves", function(s) is.finite(s$max_leaves)),
  many_leaves = new_option(
    "max_leaves",
    function(s) min(s$max_leaves, 2^s$max_depth) > 256,
    "More than 256 leaves"
  ),
  deep = new_option(
    "max_depth",
    function(s) s$max_depth > 3,
    "`max_depth` above 3"
  ),
  use_gpu = new_option("use_gpu", function(s) isTRUE(s$use_gpu)),
  lazy = new_option(NULL, function(s) isTRUE(s$lazy), "A lazy table"),
  exposure = new_option(
    "exposure",
    function(s) isTRUE(s$has_exposure),
    "`exposure` or `offset()`"
  ),
  offset = new_option(NULL, function(s) isTRUE(s$offset), "An `offset()`"),
  power = option_named("power"),
  quantile = option_named("quantile"),
  folds = option_named("folds"),
  counts = option_named("counts"),
  subset = option_named("subset"),
  y = option_named("y")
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
    c("equations", "not_squares", "equations are fitted by least squares"),
    c("equations", "monotone", "the leaves' slopes are not constrained"),
    c(
      "guided",
      "constant",
      "a teacher helps only equations. Set `leaf = \"additive\"`"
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
      "textbook_prune",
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
  in_use <- vapply(fit_options, function(option) option$test(s), NA)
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

# An option as the call has it.
option_text <- function(name, s) {
  argument <- fit_options[[name]]$argument
  if (is.null(argument)) {
    return(tolower(fit_options[[name]]$help))
  }
  shown <- name != argument || name == "use_gpu"
  paste0("`", argument, if (shown) paste(" =", describe(s[[argument]])), "`")
}

conflict_help <- function() {
  help <- vapply(fit_options, `[[`, "", "help")
  reason <- sub("^(.)", "\\U\\1", option_conflicts[, 3L], perl = TRUE)
  first <- help[option_conflicts[, 1L]]
  second <- help[option_conflicts[, 2L]]
  c(
    "@details",
    "| Option | Does not mix with | Reason or remedy |",
    "|---|---|---|",
    paste("|", first, "|", second, "|", reason, "|")
  )
}
