# A response of classes. A fit's `response` then also has:
#   levels          the labels that predictions may have, unused ones included
#   classes         those that occur in training, in the same order. The core
#                   and the training rows know each by its place here, from 0
#   kind            category, ordered, logical or number
#   class_weights   NULL, or a number for each of `classes`

most_classes <- 64L

# A factor keeps its levels. Numbers are in their own order, and text in that of
# its bytes, so that no locale changes which class wins a tie. Blank text is
# missing, unless it is one of the `known` classes of a stored fit.
as_classes <- function(x, name, known = NULL) {
  if (any(is.null(x), !is.atomic(x), NCOL(x) != 1L)) {
    abort(
      "type",
      enumerate(name), " must be one vector of classes, not ", describe(x), "."
    )
  }
  kind <- column_kind(x, name)
  if (kind == "number") {
    return(numbers_as_classes(column_numbers(x, name), name))
  }
  if (!kind %in% labelled_kinds) {
    abort(
      "type",
      enumerate(name), " must hold classes, but holds ", kind, "s. Make it a ",
      "factor, or fit numbers with `cart_regressor()`."
    )
  }
  indexed <- index_labels(x)
  labels <- indexed$labels
  check_encoding(name, labels[!indexed$valid])
  levels <- unique(labels[
    !is.na(labels) & (!is_blank(labels) | labels %in% known)
  ])
  if (kind == "logical") {
    levels <- c("FALSE", "TRUE")
  } else if (!is.factor(x)) {
    levels <- sort(levels, method = "radix")
  }
  new_factor(match(labels, levels)[indexed$index], levels)
}

numbers_as_classes <- function(x, name) {
  values <- sort(unique(x))
  odd <- values[values != trunc(values) | abs(values) >= 1e15]
  if (length(odd) > 0L) {
    row <- min(match(odd, x))
    abort(
      "type",
      enumerate(name), " must hold classes, but is ", format_number(x[row], 7L),
      in_row(row), ". Fit numbers with `cart_regressor()`, or make them ",
      "classes with `factor()` or `cut()`."
    )
  }
  new_factor(match(x, values), sprintf("%.0f", values + 0))
}

new_factor <- function(index, levels, ordered = FALSE) {
  structure(index, levels = levels, class = c(if (ordered) "ordered", "factor"))
}

learn_classes <- function(design, weights, settings) {
  response <- design$response
  y <- as_classes(design$y, response$name)
  response$unit <- NA_character_
  response$kind <- column_kind(design$y, response$name)
  response$levels <- own_copy(levels(y))
  response$classes <- levels(y)[tabulate(y, nlevels(y)) > 0L]
  check_class_count(response, settings)
  check_decision(settings, response)
  if (is.character(design$y)) {
    check_similar(response$name, response$classes)
  }
  y <- (match(levels(y), response$classes) - 1)[y]
  weights <- check_weights(weights, design$frame$rows, unused = is.na(y))
  if (response$kind == "number" && is.null(weights)) {
    check_not_amount(response, y)
  }
  if (!is.null(settings$class_weights)) {
    used <- rows_in_use(y, weights, response$name)
    size <- c(1L, length(response$classes))
    totals <- count_classes(1L, in_use(y, used), in_use(weights, used), size)
    response$class_weights <- weigh_classes(response, totals, settings)
  }
  list(response = response, y = y, weights = weights)
}

check_class_count <- function(response, settings) {
  count <- length(response$classes)
  has <- paste(enumerate(response$name), "has", format_count(count), "classes")
  if (count > most_classes) {
    abort(
      "limit",
      has, ", and the limit is ", most_classes, ". Merge the rare ones or, if ",
      "it is an amount, use `cart_regressor()`."
    )
  }
  if (count > 2L && !is.null(settings$monotone)) {
    abort(
      "combination",
      "`monotone` is for two classes, but ", has, ". Fit one against the rest."
    )
  }
}

# Warns of whole numbers that seldom repeat. Weighted rows are not judged, since
# each may stand for many.
check_not_amount <- function(response, y) {
  count <- length(response$classes)
  if (count > 12L && 2L * count > sum(!is.na(y))) {
    warn(
      "classes",
      enumerate(response$name), " has ", count, " different numbers in ",
      sum(!is.na(y)), " rows, and each is taken as a class. If it is an ",
      "amount, use `cart_regressor()`; if not, make it a factor."
    )
  }
}

check_class_weights <- function(x) {
  if (is.null(x) || identical(x, "balanced")) {
    return(x)
  }
  if (!is.numeric(x) || !are_labels(names(x)) || !all(is.finite(x) & x > 0)) {
    abort(
      "argument",
      "`class_weights` must be \"balanced\", or name classes with a number ",
      "above 0 for each, as in `c(yes = 5, no = 1)`. It is ", describe(x), "."
    )
  }
  stats::setNames(as.double(x), as_utf8(names(x)))
}

# The weight of each class.
weigh_classes <- function(response, totals, settings) {
  asked <- settings$class_weights
  totals <- as.vector(totals)
  if (is.character(asked)) {
    return(ifelse(totals > 0, mean(totals[totals > 0]) / totals, 1))
  }
  check_names_classes(names(asked), "class_weights", response)
  weights <- unname(asked[match(response$classes, names(asked))])
  replace(weights, is.na(weights), 1)
}

# New values of the response as a factor, with the training levels first.
known_classes <- function(values, response, name = response$name) {
  y <- as_classes(values, name, response$levels)
  present <- levels(y)[tabulate(y, nlevels(y)) > 0L]
  unknown <- setdiff(present, response$levels)
  if (length(unknown) > 0L) {
    check_spelling(unknown, response$levels, name)
    holds <- paste0(
      enumerate(name), " holds ", enumerate(unknown, "\""), ", but the tree's ",
      "classes are ", enumerate(response$levels, "\""), ". "
    )
    # Codes may overlap in part, as 0 and 1 do with 1 and 2.
    shifted <- !is_text(values) &&
      length(present) == length(response$classes) &&
      length(present) == 2L
    if (shifted || length(unknown) == length(present)) {
      abort("classes", holds, "Recode it to those labels.")
    }
    warn("classes", holds, "Such rows count as wrongly predicted.")
  }
  levels <- c(response$levels, unknown)
  new_factor(match(levels(y), levels)[y], levels)
}

# Codes as a factor with the training levels.
class_labels <- function(y, response) {
  index <- match(response$classes, response$levels)[y + 1L]
  new_factor(index, own_copy(response$levels), response$kind == "ordered")
}

# Sums `weights`, or counts rows, in a matrix of `size`: groups by classes.
count_classes <- function(group, y, weights, size) {
  cell <- group + size[1L] * y
  counts <- matrix(0, size[1L], size[2L])
  if (is.null(weights)) {
    counts[] <- tabulate(cell, length(counts))
  } else {
    counts[unique(cell)] <- rowsum(weights, cell, reorder = FALSE)
  }
  counts
}
