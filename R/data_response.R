# The response and the weights.

# A vector that must be numbers, as doubles in `unit` that share no memory with
# it. `classes` says that a classifier could take it instead.
as_numbers <- function(x, name, unit = NA, infinite = FALSE, classes = FALSE) {
  if (any(is.null(x), !is.atomic(x), NCOL(x) != 1L)) {
    abort(
      "type",
      enumerate(name), " must be one numeric vector, not ", describe(x), "."
    )
  }
  kind <- column_kind(x, name)
  if (!kind %in% c("number", "duration", "logical")) {
    abort_not_numbers(x, name, kind, classes)
  }
  x <- own_copy(column_numbers(x, name, unit %||% NA))
  if (!infinite && largest_size(x) == Inf) {
    abort(
      "infinite",
      enumerate(name), " is infinite", in_row(which(is.infinite(x))[1L]),
      ". Correct that value, or leave the row out."
    )
  }
  x
}

check_one_response <- function(y, name) {
  if (NCOL(y) > 1L) {
    abort(
      "type",
      enumerate(name), " must be one numeric or categorical vector, but has ",
      NCOL(y), " columns. ",
      if (inherits(y, "Surv")) {
        "There are no survival trees. "
      } else {
        paste(
          "Fit a tree to one column at a time. For successes and failures, fit",
          "the share of successes, with the trials as `weights`. "
        )
      },
      "For events over time, fit their rate with `cart_regressor(events ~ ., ",
      "data, exposure = time, criterion = \"poisson\")`."
    )
  }
}

unit_of <- function(x) {
  if (inherits(x, "POSIXt")) NA_character_ else column_unit(x)
}

abort_not_numbers <- function(x, name, kind, classes) {
  if (kind %in% c("date", "time")) {
    abort(
      "type",
      enumerate(name), " must be numeric, but holds ", kind,
      "s. Subtract a starting point from it."
    )
  }
  labels <- as_utf8(as.character(x))
  odd <- first_non_number(unique(labels))
  row <- if (isTRUE(!is.na(odd))) match(odd, labels)
  abort(
    "type",
    enumerate(name), " must be numeric, but is ",
    if (is.factor(x)) "a factor. " else "text. ",
    if (!is.null(row)) paste0("One value is ", enumerate(odd, "\""), ","),
    if (!is.null(row)) in_row(row),
    if (!is.null(row)) ". ",
    if (is.null(odd)) "Give numbers, not labels." else number_remedy(odd),
    if (all(isTRUE(row <= 3L), label_types(odd) == "word")) {
      " If it is the column's name, read it with `skip =` or `header = TRUE`."
    },
    if (classes && (is.null(odd) || is.factor(x))) {
      " To predict classes, use `cart_classifier()`."
    }
  )
}

# The term that gives the response in a frame, or `NULL` if it is not there. For
# a fit from `x` and `y`, a column `y` stands for it if no other column might.
response_term <- function(fit, frame) {
  response <- fit$response
  present <- names(frame$columns)
  unnamed <- identical(response$origin, "vector") && response$expr == "y"
  if (!unnamed && all((response$needs %||% NA) %in% present)) {
    return(response)
  }
  if (!is.null(response$origin) && identical(spare_columns(fit, frame), "y")) {
    replace(response, c("name", "expr", "needs"), "y")
  }
}

# The columns that a fit has no use for, and that could hold its response.
spare_columns <- function(fit, frame) {
  known <- c(unlist(fit$terms$needs), role_columns(fit), fit$terms$left_out)
  spare <- frame$columns[!names(frame$columns) %in% known]
  if (is.null(fit$response$classes)) {
    spare <- spare[names(spare) == "y" | !vapply(spare, is_text, NA)]
  }
  names(spare)
}

# The columns of a fit's exposure, weights and counts.
role_columns <- function(fit) {
  unlist(lapply(c(list(fit$exposure), fit$sources), `[[`, "needs"))
}

abort_no_response <- function(fit, frame) {
  response <- fit$response
  needs <- response$needs
  if (is.null(needs) || all(needs %in% names(frame$columns))) {
    abort(
      "absent",
      "The tree was fitted from `x` and `y`, so it cannot tell which column ",
      "of `", frame$argument, "` is the response. Fit with a formula, or give ",
      "only the predictors and a response named `y`."
    )
  }
  check_tables(frame, list(response$expr), needs)
  check_columns(frame, needs)
}

# These take one quick pass over a numeric vector, or `NULL`.
all_positive <- function(x) {
  extent <- core_extent(x)
  !extent$missing && extent$least > 0
}

largest_size <- function(x) {
  extent <- core_extent(x)
  max(-extent$least, extent$most, 0)
}

# The weight of an `unused` row may be missing.
check_weights <- function(weights, rows, unused = FALSE) {
  if (is.null(weights)) {
    return(NULL)
  }
  if (NROW(weights) != rows) {
    abort(
      "length",
      "`weights` has ", count_of(NROW(weights), "value"), ", but there are ",
      count_of(rows, "row"), ". Give one weight for each row."
    )
  }
  weights <- as_numbers(weights, "weights")
  if (all_positive(weights)) {
    return(weights)
  }
  weights[is.na(weights) & unused] <- 0
  bad <- which(is.na(weights) | weights < 0)
  if (length(bad) > 0L) {
    abort(
      "weights",
      "`weights` is ", if (is.na(weights[bad[1L]])) "missing" else "negative",
      in_row(bad[1L]), ". Use 0 to leave a row out."
    )
  }
  weights
}

# Flags the rows with a response and a weight above zero, or is `NULL` if all
# have both.
rows_in_use <- function(y, weights, name) {
  if (length(y) == 0L) {
    abort("empty", "The data has no rows.")
  }
  if (!core_extent(y)$missing && all_positive(weights)) {
    return(NULL)
  }
  used <- !is.na(y)
  if (!any(used)) {
    abort("empty", enumerate(name), " is missing in every row.")
  }
  if (!is.null(weights)) {
    used <- used & weights > 0
  }
  if (!any(used)) {
    abort("empty", "`weights` is 0 in every row that has a response.")
  }
  if (!all(used)) used
}

in_use <- function(x, used) if (is.null(used)) x else x[used]
