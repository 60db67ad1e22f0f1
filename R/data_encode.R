# The one encoder: turns columns into numbers or level codes, for fitting and
# predicting alike.
#
# A fit's `predictors` are a list of vectors with an element for each:
#   name, term   its name, and the index of the term it comes from
#   part         its column of a matrix term, or 0
#   kind         number, category, logical, ordered, date, time or duration
#   levels       labels, whose positions are the codes (a list). Empty if the
#                tree does not use the predictor: see data_labels.R
#   unit         a time's zone or a duration's units
#   boxed        whether R code must call as.numeric() to get at its values
#   column       the name of its `part`, or else its number as text; NA unless
#                the term has several
#   has_missing  whether training rows had missing values in it
#   missing_rows how many had; absent in fits of earlier formats

# Returns the `predictors`, their encoded `columns` and the `terms`, all without
# identifiers. `used` is from `rows_in_use()`, and `counts` may be `NULL`.
encode_training <- function(design, used, counts, cases, settings) {
  terms <- design$terms
  values <- evaluate_terms(terms, seq_along(terms$label), design$frame)
  learned <- learn_predictors(values, terms$label, used)
  p <- learned$predictors
  text <- vapply(values, is.character, NA)
  if (any(text)) {
    text <- text & vapply(terms$expr, is.character, NA)
    check_text_numbers(stats::setNames(p$levels, p$name)[text[p$term]])
  }
  check_copies(design, values, counts)

  optional <- design$optional[p$term] & p$part == 0L
  optional[p$name %in% names(settings$monotone)] <- FALSE
  out <- find_identifiers(learned, optional, design$y, used, cases)
  columns <- learned$columns[!out]
  if (any(out)) {
    flags <- seq_along(values) %in% p$term[out]
    terms <- leave_out(design, flags)$terms
    p <- lapply(p, `[`, !out)
    p$term <- cumsum(!flags)[p$term]
  }
  list(terms = terms, predictors = p, columns = columns)
}

# The `predictors` that some terms' values give, and their encoded `columns`.
# Levels are learned from the rows in use.
learn_predictors <- function(values, labels, used) {
  simple <- vapply(
    values,
    function(x) is.numeric(x) && is.null(attributes(x)),
    NA
  )
  widths <- rep(0L, length(values))
  widths[!simple] <- vapply(values[!simple], matrix_width, 0L)
  parts <- widths + (widths == 0L)
  term <- rep(seq_along(values), parts)
  count <- length(term)
  check_size(count, "columns")
  predictors <- list(
    name = labels[term],
    term = term,
    part = sequence(parts) * (widths[term] > 0L),
    kind = rep("number", count),
    levels = vector("list", count),
    unit = rep(NA_character_, count),
    boxed = logical(count),
    column = rep(NA_character_, count),
    missing_rows = double(count)
  )
  columns <- values[term]
  columns[simple[term]] <- lapply(columns[simple[term]], as.double)
  for (j in which(!simple[term])) {
    x <- columns[[j]]
    part <- predictors$part[j]
    if (part > 0L) {
      if (ncol(x) > 1L) {
        column <- predictors$column[j] <- column_names(x)[part]
        predictors$name[j] <- paste0(labels[term[j]], "[", column, "]")
      }
      x <- x[, part]
    }
    learned <- learn_column(x, predictors$name[j], used)
    columns[[j]] <- learned$values
    predictors$kind[j] <- learned$kind
    predictors$levels[j] <- list(learned$levels)
    predictors$unit[j] <- learned$unit
    predictors$boxed[j] <- inherits(x, boxed_classes)
  }
  if (anyDuplicated(predictors$name) > 0L) {
    twice <- predictors$name[duplicated(predictors$name)]
    abort(
      "names",
      "More than one predictor is named ", enumerate(unique(twice)),
      ". Give each column its own name."
    )
  }
  list(predictors = predictors, columns = columns)
}

boxed_classes <- c("integer64", "haven_labelled", "units")

matrix_width <- function(x) if (is.matrix(x) && is.atomic(x)) ncol(x) else 0L

column_names <- function(x) {
  names <- as_utf8(colnames(x) %||% character(ncol(x)))
  ifelse(names %in% c("", NA), as.character(seq_along(names)), names)
}

learn_column <- function(x, name, used) {
  kind <- column_kind(x, name)
  if (!kind %in% labelled_kinds) {
    values <- column_numbers(x, name)
    return(list(kind = kind, unit = column_unit(x), values = values))
  }
  learn_labels(x, name, kind, function(indexed) {
    tabulate(in_use(indexed$index, used), length(indexed$labels))
  })
}

# `count(indexed)` gives the number of rows in use with each label of the result
# of `index_labels()`.
learn_labels <- function(x, name, kind, count) {
  indexed <- index_labels(x)
  labels <- indexed$labels
  counts <- count(indexed)
  seen <- !is.na(labels) & (counts > 0L | kind == "ordered")
  check_encoding(name, labels[seen & !indexed$valid])
  levels <- unique(labels[seen])
  if (is.character(x) && !is_mostly_distinct(length(levels), sum(counts))) {
    check_similar(name, levels)
  }
  if (kind != "ordered") {
    levels <- levels[order(levels, method = "radix")]
  }
  list(
    kind = kind,
    unit = NA_character_,
    levels = levels,
    values = level_codes(labels, levels, kind)[indexed$index]
  )
}

# Codes for labels. An unknown one is 0, or missing if the levels are ordered.
level_codes <- function(labels, levels, kind) {
  codes <- as.double(match(labels, levels, if (kind == "ordered") NA else 0L))
  codes[is.na(labels)] <- NA
  codes
}

# A list with an element for each predictor: its encoded column if it is
# `wanted`, or else `NULL`. Unless `quiet`, the values are checked too.
encode_frame <- function(
  fit,
  frame,
  wanted = used_predictors(fit),
  quiet = FALSE
) {
  predictors <- fit$predictors
  columns <- vector("list", length(predictors$name))
  columns[wanted] <- predictor_values(fit, frame, wanted)
  if (frame$rows == 0L) {
    return(columns)
  }
  numeric <- predictors$kind == "number" & predictors$part == 0L
  rows <- frame$rows
  argument <- frame$argument
  unseen <- NULL
  for (j in wanted) {
    x <- columns[[j]]
    labels <- NULL
    if (all(numeric[j], is.numeric(x), is.null(attributes(x)))) {
      columns[[j]] <- as.double(x)
      if (!is.na(x[1L])) {
        next
      }
    } else {
      encoded <- encode_column(x, fit, j, argument)
      x <- columns[[j]] <- encoded$values
      labels <- encoded$labels
    }
    if (!quiet) {
      observed <- !is.na(x[1L]) || !all(is.na(x))
      note <- check_new_column(predictors, j, rows, observed, labels, argument)
      unseen <- c(unseen, note)
    }
  }
  warn_unseen(unseen, argument)
  columns
}

# The raw value of each wanted predictor's term.
predictor_values <- function(fit, frame, wanted) {
  term <- fit$predictors$term[wanted]
  terms <- term[match(term, term) == seq_along(term)]
  needs <- c(fit$terms$needs[terms], recursive = TRUE)
  if (anyNA(match(needs, names(frame$columns)))) {
    check_tables(frame, fit$terms$expr[terms], needs)
  }
  check_columns(frame, needs)
  if (frame$rows == 0L) {
    return(rep(list(double()), length(wanted)))
  }
  evaluate_terms(fit$terms, terms, frame)[match(term, terms)]
}

# Returns the `values` of predictor `j`, and any distinct `labels` that occur.
encode_column <- function(x, fit, j, argument) {
  predictors <- fit$predictors
  name <- predictors$name[j]
  kind <- predictors$kind[j]
  levels <- predictors$levels[[j]]
  x <- as_known_labels(x, fit$terms$expr[[predictors$term[j]]], levels)
  x <- column_part(x, predictors, j, argument)
  arrived <- column_kind(x, name)
  if (arrived != kind && !all(c(arrived, kind) %in% labelled_kinds)) {
    if (all(is.na(x))) {
      return(list(values = rep(NA_real_, length(x))))
    }
    abort_kind(x, name, kind, arrived, argument)
  }
  if (!kind %in% labelled_kinds) {
    return(list(values = column_numbers(x, name, predictors$unit[j])))
  }
  indexed <- index_labels(x)
  labels <- indexed$labels
  list(
    values = level_codes(labels, levels, kind)[indexed$index],
    labels = labels[
      tabulate(indexed$index, length(labels)) > 0L & !is.na(labels)
    ]
  )
}

column_part <- function(x, predictors, j, argument) {
  if (predictors$part[j] == 0L && is.null(dim(x))) {
    return(x)
  }
  parts <- predictors$term == predictors$term[j]
  if (NCOL(x) != sum(parts)) {
    abort(
      "type",
      enumerate(predictors$name[j]), " came from ",
      count_of(sum(parts), "column"), " when the tree was fitted, but has ",
      NCOL(x), " in `", argument, "`. Give it the same shape."
    )
  }
  if (matrix_width(x) == 0L) {
    return(x)
  }
  # The columns of a matrix are matched by name where they have the fit's names.
  named <- which(column_names(x) == predictors$column[j])
  x[, if (length(named) == 1L) named else max(predictors$part[j], 1L)]
}

# The predictors that a fit needs in order to predict.
used_predictors <- function(fit, leaves = which(is_leaf(fit$tree))) {
  tree <- fit$tree
  in_terms <- if (!is.null(tree$linear)) leaf_terms(fit, leaves)$variable
  used <- c(tree$variable, in_terms)
  which(tabulate(used, length(fit$predictors$name)) > 0L)
}

# What the core needs to search for splits.
core_data <- function(
  predictors,
  columns,
  y,
  weights,
  settings,
  classes = NULL
) {
  kind <- predictors$kind
  data <- list(
    names = predictors$name,
    columns = columns,
    response = y,
    weights = weights,
    layout = list(
      whole = kind %in% c("ordered", "date", "time"),
      levels = lengths(predictors$levels) * (kind != "ordered"),
      direction = monotone_directions(
        core_monotone(settings, classes),
        predictors
      ),
      regressor = leaf_regressors(settings, kind)
    )
  )
  data$layout$classes <- if (!is.null(classes)) max(length(classes), 2L)
  data
}
