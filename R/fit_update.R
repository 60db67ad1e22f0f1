# Fits again, from a fit's call.

#' @rdname fitted.cart_regressor
#' @export
update.cart_tree <- function(
  object,
  formula., # nolint: object_name_linter.
  ...,
  evaluate = TRUE
) {
  object <- as_current(object)
  changes <- match.call(expand.dots = FALSE)$...
  if (sum(nzchar(names(changes))) < length(changes)) {
    abort("argument", "Name each argument that `update()` is to change.")
  }
  caller <- parent.frame()
  call <- as.list(call_of(object))
  criterion <- eval(changes[["criterion"]], caller)
  if (
    "criterion" %in%
      names(changes) &&
      !identical(criterion, object$settings$criterion)
  ) {
    call[c("power", "quantile")] <- NULL
  }
  if (!missing(formula.)) {
    call$formula <- updated_formula(object, formula., changes)
  }
  call[names(changes)] <- changes
  call <- as.call(Filter(Negate(is.null), call))
  lost <- vapply(
    as.list(call),
    function(argument) "<data>" %in% all.vars(argument),
    NA
  )
  if (any(lost)) {
    abort_lost(names(call)[lost], "data that was written into its call")
  }
  call[[1L]] <- fitting_function(object, caller)
  changed <- c(names(changes), if (!missing(formula.)) "formula")
  kept <- as.list(call)[setdiff(names(call), c("", changed))]
  call <- with_threshold(call, object$settings$threshold, changed)
  if (!evaluate) {
    return(call)
  }
  fit <- withCallingHandlers(
    eval(call, caller),
    error = function(e) check_reachable(kept, caller),
    cartreg_unused_warning = function(w) {
      if (!"folds" %in% changed) tryInvokeRestart("muffleWarning")
    }
  )
  if (isTRUE(object$edited)) {
    warn(
      "edited",
      "`update()` fits afresh from the first call, so the new tree has none ",
      if (isTRUE(object$imported)) {
        "of the splits that were converted from rpart, nor any edits."
      } else {
        "of the edits or refits made since. Repeat them."
      }
    )
  } else {
    check_unchanged(object, fit, kept, changed, caller)
  }
  if ("event" %in% changed) fit else with_former_event(fit, object)
}

# New rows or priors may make the other class the rarer.
with_former_event <- function(fit, old) {
  event <- old$response$classes[event_of(old)]
  flipped <- length(event) == 1L &&
    identical(fit$response$name, old$response$name) &&
    setequal(fit$response$classes, old$response$classes) &&
    fit$response$classes[event_of(fit)] != event
  if (flipped) set_decision(fit, event = event) else fit
}

call_of <- function(fit) {
  if (!is.null(fit$preprocessor)) {
    abort(
      "workflow",
      "`update()` would fit this tree without ", preprocessor_name(fit),
      ". Change the workflow or the call of `train()`, and fit that again."
    )
  }
  call <- fit$call %||%
    abort(
      "no_training",
      "This fit was read from a file or butchered, and does not say how it ",
      "was made. Call `",
      fit_class(fit$settings), "()` again."
    )
  # A call that named no size once grew the tree in full, and must again.
  if (fit$settings$prune == "none" && !any(size_arguments %in% names(call))) {
    call$prune <- "none"
  }
  # A call keeps no vector that was written into it, but the settings do.
  for (name in intersect(c("class_weights", "costs", "priors"), names(call))) {
    if ("<data>" %in% all.vars(call[[name]])) {
      call[[name]] <- fit$settings[[name]]
    }
  }
  call
}

# A threshold is no argument of a fit, so it is set again. New costs replace it.
with_threshold <- function(call, threshold, changed) {
  if (is.null(threshold) || "costs" %in% intersect(changed, names(call))) {
    return(call)
  }
  if ("event" %in% changed) {
    abort_other_event()
  }
  bquote(cartreg::set_decision(.(call), threshold = .(threshold)))
}

# The function in a fit's call, unless that is a passing name such as `FUN`.
fitting_function <- function(fit, caller) {
  name <- intersect(class(fit), getNamespaceExports("cartreg"))[1L]
  known <- tryCatch(eval(fit$call[[1L]], caller), error = function(e) NULL)
  if (identical(known, get(name))) {
    fit$call[[1L]]
  } else {
    call("::", quote(cartreg), as.name(name))
  }
}

abort_lost <- function(arguments, what) {
  abort(
    "no_training",
    "A fit does not keep ", what, ". Give `update()` ", enumerate(arguments),
    " again."
  )
}

# Explains a failed refit, if the arguments that it `kept` name things that are
# gone.
check_reachable <- function(kept, caller) {
  kept <- kept[!names(kept) %in% names(column_roles)]
  is_gone <- function(expr) {
    # Names such as `data` and `df` find a function once the table is gone.
    tryCatch(is.function(eval(expr, caller)), error = function(e) TRUE)
  }
  gone <- vapply(kept, is_gone, NA)
  if (any(gone)) {
    shown <- enumerate(vapply(kept[gone], deparse1, ""))
    abort_lost(names(kept)[gone], paste0(shown, ", which cannot be found here"))
  }
}

# Warns if a refit differs in an argument that it was not asked to change.
check_unchanged <- function(old, new, kept, changed, caller) {
  differs <- function(part) !identical(part(old), part(new))
  variable <- names(Filter(is.language, kept))
  settings <- intersect(variable, names(old$settings))
  moved <- Filter(function(s) differs(function(f) f$settings[[s]]), settings)
  same_roles <- !any(c("x", "y", "data", names(column_roles)) %in% changed)
  if (same_roles && !is.null(kept[["formula"]])) {
    labels <- function(fit) c(fit$response$name, fit$terms$label)
    moved <- c(moved, if (differs(labels)) "formula")
  }
  same_rows <- !any(c("x", "y", "data", "subset") %in% changed)
  if (same_rows && !differs(function(fit) fit$response$name)) {
    # Weights may be taken as counts, so a change to one can show in the other.
    asked <- if (any(c("weights", "counts") %in% changed)) {
      c("weights", "counts")
    }
    moved <- c(moved, setdiff(changed_rows(old, new, kept, caller), asked))
  }
  if (length(moved) > 0L) {
    warn(
      "changed",
      enumerate(moved), if (length(moved) > 1L) " have" else " has",
      " changed since the tree was fitted, and the new tree is made with what ",
      "is there now. Give `update()` the one that you mean."
    )
  }
}

# The arguments through which a refit got other training rows.
changed_rows <- function(old, new, kept, caller) {
  table <- if (is.null(kept[["subset"]])) kept[["data"]] %||% kept[["x"]]
  leaf <- old$training$leaf
  # Only a name is routed again, since anything else may be slow or random.
  if (is.name(table) && !is.null(leaf)) {
    route <- function() predict(old, eval(table, caller), type = "leaf")
    leaf <- if_possible(suppressWarnings(route())) %||% leaf
  }
  response <- new$training$response
  if (
    length(response) != length(leaf) || !in_training_order(old, leaf, response)
  ) {
    return(if (is.null(kept[["y"]])) "data" else c("x", "y"))
  }
  differs <- function(part) {
    !identical(old$training[[part]], new$training[[part]])
  }
  Filter(differs, c("weights", "counts"))
}

# Puts the sides of a fit's formula for the dots of a `new` one.
updated_formula <- function(fit, new, changes) {
  if (is.null(fit$call[["formula"]])) {
    abort(
      "argument",
      "This fit was made from `x` and `y`, so it has no formula to change."
    )
  }
  if (!inherits(new, "formula")) {
    abort("argument", "`formula.` must be a formula, not ", describe(new), ".")
  }
  old <- formula(fit)
  fill <- function(expr, side) do.call(substitute, list(expr, list(. = side)))
  left <- if (length(new) == 3L) fill(new[[2L]], old[[2L]]) else old[[2L]]
  right <- fill(new[[length(new)]], old[[3L]])
  # The first dot would have left out a column that now gives weights or folds.
  if ("." %in% all.vars(fit$call$formula)) {
    roles <- changes[names(changes) %in% names(which(column_roles))]
    for (column in intersect(
      unlist(lapply(roles, column_named)),
      fit$terms$label
    )) {
      right <- call("-", right, as.name(column))
    }
  }
  call("~", left, right)
}
