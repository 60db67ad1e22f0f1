# Calls `run` with what the core reports its progress to: NULL, or a function of
# the share of the work done and perhaps its stage. The bar is made only after
# `delay` seconds, so that a short call does not pay for it. The dots go to
# `core()`.
with_progress <- function(
  task,
  run,
  show = rlang::is_interactive(),
  delay = 2,
  ...
) {
  if (!show) {
    return(core(run(NULL), ...))
  }
  due <- proc.time()[["elapsed"]] + delay
  frame <- environment()
  bar <- NULL
  report <- function(done, stage = NULL) {
    if (proc.time()[["elapsed"]] >= due) {
      bar <<- bar %||% cli::cli_progress_bar(task, total = 100, .envir = frame)
      percent <- min(99, 100 * done)
      cli::cli_progress_update(
        id = bar,
        set = percent,
        status = stage,
        force = TRUE
      )
    }
  }
  core(run(report), ...)
}
