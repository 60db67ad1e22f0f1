# Signals an error of class `cartreg_<kind>_error`. The dots are pasted, and
# never read as a template, since they hold users' text. If one is from
# `in_row()`, the error also has a message without the number, `unnumbered`.
abort <- function(kind, ...) {
  classes <- c(paste0("cartreg_", kind, "_error"), "cartreg_error")
  parts <- list(...)
  numbered <- vapply(parts, inherits, NA, "cartreg_row")
  unnumbered <- if (any(numbered)) {
    do.call(paste0, replace(parts, numbered, " in some rows"))
  }
  stop(errorCondition(paste0(...), unnumbered = unnumbered, class = classes))
}

in_row <- function(row) structure(paste(" in row", row), class = "cartreg_row")

warn <- function(kind, ...) {
  classes <- c(paste0("cartreg_", kind, "_warning"), "cartreg_warning")
  warning(warningCondition(paste0(...), class = classes))
}

# Evaluates a `call` to the core, and turns its exceptions into our errors. If
# it is given a `stored` fit, an invalid argument means that the fit is damaged.
core <- function(call, stored = TRUE) {
  withCallingHandlers(call, `C++Error` = function(e) {
    if (inherits(e, c("std::bad_alloc", "std::length_error"))) {
      abort(
        "memory",
        "There is not enough memory for this. Use fewer rows, ",
        "columns, folds or threads, or limit `max_depth`."
      )
    }
    if (stored && inherits(e, "std::invalid_argument")) {
      abort_damaged(conditionMessage(e))
    }
    abort("core", "cartreg's C++ code stopped: ", conditionMessage(e))
  })
}

abort_damaged <- function(cause) {
  abort(
    "damaged",
    "This fit is damaged: ", cause, " Fit it again, or load an unedited copy."
  )
}

# Lists the first `most` values in a message.
enumerate <- function(x, quote = "`", most = 5L, and = "and") {
  shown <- paste0(quote, one_line(utils::head(x, most)), quote)
  if (length(x) > most) {
    shown <- c(shown, paste(format_count(length(x) - most), "more"))
  }
  last <- length(shown)
  if (last < 2L) {
    return(shown)
  }
  paste(paste(shown[-last], collapse = ", "), and, shown[last])
}

# Says what arrived, for a message.
describe <- function(x) {
  if (is.null(x)) {
    "NULL"
  } else if (is.atomic(x) && length(x) %in% 1:3 && !is.object(x)) {
    deparse1(x, control = "niceNames")
  } else if (is.atomic(x) && !is.object(x) && is.null(dim(x))) {
    paste("a", mode(x), "vector of length", format_count(length(x)))
  } else {
    paste0("an object of class <", class(x)[1L], ">")
  }
}

`%||%` <- function(x, y) if (is.null(x)) y else x
