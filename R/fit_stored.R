# Fits from saveRDS() and from JSON open for ever. Each migration raises a fit's
# `format` by one. A JSON file is read as format 1 together with whatever later
# keys it has, so a migration must not overwrite those.
migrations <- list(
  function(fit) {
    p <- fit$predictors
    start <- nchar(fit$terms$label[p$term]) + 2L
    column <- substr(p$name, start, nchar(p$name) - 1L)
    column[!nzchar(column)] <- NA
    added <- if (is.null(p$column)) list(column = column)
    fit$predictors <- append(p, added, match("boxed", names(p)))
    structure(fit, class = union(class(fit), "cart_tree"))
  },
  function(fit) {
    old <- fit$validation$intervals
    if (!is.null(old)) {
      # Those of format 1 were symmetric.
      old$below <- old$below %||% old$multiple
      old$relative <- isTRUE(old$relative)
      old$least <- max(old$least, criterion_of(fit$settings)$least)
      old$effective <- old$effective %||% as.double(fit$tree$n[1L])
      fit$validation$intervals <- old
    }
    fit$settings <- without_old_guide(fit$settings)
    # Only the call said which column the weights came from.
    weights <- fit$call[["weights"]]
    if (is.name(weights) || is.character(weights)) {
      column <- as.character(weights)
      if (column != "<data>") {
        fit$sources$weights <- plain_term(column)
      }
    }
    fit
  }
)

# A guided tree without `max_terms` has a whole equation in each leaf, just as a
# greedy one has.
without_old_guide <- function(settings) {
  if (identical(settings$search, "guided") && is.null(settings$max_terms)) {
    settings$search <- "greedy"
  }
  settings
}

fit_format <- length(migrations) + 1L

# A fit of format 1 lacks the class `cart_tree`, so the methods that it had are
# registered for `cart_regressor` as well.
#' @rawNamespace S3method(fitted, cart_regressor, fitted.cart_tree)
#' @rawNamespace S3method(formula, cart_regressor, formula.cart_tree)
#' @rawNamespace S3method(glance, cart_regressor, glance.cart_tree)
#' @rawNamespace S3method(nobs, cart_regressor, nobs.cart_tree)
#' @rawNamespace S3method(partykit::as.party,cart_regressor,as.party.cart_tree)
#' @rawNamespace S3method(plot, cart_regressor, plot.cart_tree)
#' @rawNamespace S3method(print, cart_regressor, print.cart_tree)
#' @rawNamespace S3method(summary, cart_regressor, summary.cart_tree)
#' @rawNamespace S3method(tidy, cart_regressor, tidy.cart_tree)
#' @rawNamespace S3method(update, cart_regressor, update.cart_tree)
NULL

# A fit, checked and in the current format. Every entry point starts here. The
# nodes need no check (`tree = FALSE`) where the core is about to read them.
as_current <- function(fit, tree = TRUE) {
  fit <- tree_of(fit)
  if (!inherits(fit, c("cart_tree", "cart_regressor")) || !is.list(fit)) {
    abort(
      "argument",
      "`fit` must come from `cart_regressor()` or `cart_classifier()`, but is ",
      describe(fit), "."
    )
  }
  format <- fit[["format"]]
  if (!is.numeric(format) || !isTRUE(format >= 1L)) {
    abort_damaged("`format` is not valid.")
  }
  if (format > fit_format) {
    abort(
      "version",
      "This fit has format ", format, ", from a newer cartreg. Update the ",
      "package to use it."
    )
  }
  for (migrate in migrations[seq_along(migrations) >= format]) {
    fit <- tryCatch(migrate(fit), error = function(e) NULL) %||%
      abort_damaged("its parts do not match.")
    fit$format <- fit$format + 1L
  }
  if (!is.list(fit$tree) || !has_predictors(fit)) {
    abort_damaged("its parts do not match.")
  }
  if (tree) {
    core(core_check_tree(fit$tree, lengths(fit$predictors$levels)))
  }
  fit
}

has_predictors <- function(fit) {
  p <- fit[["predictors"]]
  types <- c(
    name = "character",
    term = "integer",
    part = "integer",
    kind = "character",
    levels = "list",
    unit = "character",
    boxed = "logical",
    column = "character",
    has_missing = "logical"
  )
  if (!is.list(p) || !is.list(fit[["terms"]])) {
    return(FALSE)
  }
  identical(vapply(p, typeof, "")[names(types)], types) &&
    all(
      lengths(p) == length(p$name),
      !anyNA(p[c("name", "part", "boxed", "has_missing")], recursive = TRUE),
      p$term %in% seq_along(fit$terms$expr),
      p$kind %in% c("number", "date", "time", "duration", labelled_kinds),
      vapply(p$levels[p$kind %in% labelled_kinds], is.character, NA)
    )
}

# The training rows of a fit, which one from JSON or a lazy table lacks.
training_rows <- function(fit) {
  own_copy(as_current(fit)$training) %||%
    abort(
      "no_training",
      "This fit holds no training rows, as it came from a file or a database, ",
      "or was butchered. Give it data, as in `predict(fit, newdata)` or ",
      "`rmse(fit, newdata)`."
    )
}
