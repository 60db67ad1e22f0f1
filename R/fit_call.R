# From the call of an entry point to a fit.

#' @param task List: the entry point's task. See fit_tasks.R.
#' @param call Its call, from `match.call()`.
#' @param env Its environment, which holds the arguments.
#' @param caller The environment that it was called from.
#' @noRd
fit_call <- function(task, call, env, caller) {
  force(call)
  force(caller)
  settings <- check_settings(env, task)
  threads <- check_threads(env$threads)
  supplied <- function(name) !do.call(missing, list(name), envir = env)
  given <- mget(Filter(supplied, c("x", "y", "formula", "data")), env)
  roles <- argument_roles(given, task$class)
  names(call)[match(names(given), names(call))] <- roles
  names(given) <- roles

  fitter <- if (any(vapply(given, is_lazy, NA))) fit_lazy else fit_frame
  fit <- fitter(given, call, env, caller, settings, threads)
  if ("folds" %in% names(call) && !cross_validates(settings)) {
    warn("unused", "`folds` is not used without `prune` or `shrink = \"cv\"`.")
  }
  check_criterion_arguments(names(call), settings)
  fit$call <- stored_call(call, caller, task$class)
  fit
}

#' Fit a tree to rows in memory
#'
#' @inheritParams fit_lazy
#' @noRd
fit_frame <- function(given, call, env, caller, settings, threads) {
  device <- choose_device(env$use_gpu, settings)
  frame <- if (!is.null(given$data)) as_frame(given$data, "data")
  by_row <- column_arguments(call, frame, env, caller)
  design <- if (is.null(given$formula)) {
    xy_design(as_frame(given$x, "x"), given$y)
  } else {
    formula_design(given$formula, frame, by_row$reserved, by_row$terms$exposure)
  }
  design <- with_exposure(design, by_row$values$exposure)

  kept <- subset_design(design, by_row$values)
  values <- kept$values
  within_subset(
    fit_design(
      kept$design,
      values$weights,
      values$folds,
      settings,
      threads,
      device
    ),
    by_row$values$subset
  )
}
