#' Run a call into the core, showing its progress if it takes a while
#'
#' @param task String: what is being done.
#' @param run Function of one argument, which it hands to the core: `NULL`, or a
#'   function to call with the share of the work done, and perhaps its stage.
#' @param show Flag: is someone watching?
#' @param delay Seconds to wait before showing anything.
#' @param ... Passed to `core()`.
#' @noRd
with_progress <- function(task, run, show = is_watched(), delay = 2, ...) {
  if (!show) {
    return(core(run(NULL), ...))
  }
  started <- proc.time()[["elapsed"]]
  line <- ""
  on.exit(
    if (nzchar(line)) {
      message("\r", strrep(" ", nchar(line)), "\r", appendLF = FALSE)
    }
  )
  report <- function(done, stage = NULL) {
    seconds <- proc.time()[["elapsed"]] - started
    if (seconds >= delay) {
      line <<- sprintf(
        "%s: %2.0f%%, %.0f s",
        paste(c(task, stage), collapse = " "),
        min(99, 100 * done),
        seconds
      )
      message("\r", line, appendLF = FALSE)
    }
  }
  core(run(report), ...)
}

is_watched <- function() {
  interactive() && !isTRUE(getOption("knitr.in.progress"))
}
