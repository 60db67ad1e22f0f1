# Refuses new rows that do not match the training rows. The checks take labels
# and counts, so that they serve a table in a database too.

# Checks the values of predictor `j` in some `rows`, of which `observed` are not
# missing. `labels` are its distinct labels, or `NULL`. Returns a note of the
# unseen ones for `warn_unseen()`, or `NULL`.
check_new_column <- function(predictors, j, rows, observed, labels, argument) {
  levels <- predictors$levels[[j]]
  unseen <- if (!is.null(labels)) labels[!labels %in% c(levels, NA)]
  if (length(unseen) == 0L) {
    if (observed == 0) {
      check_empty(predictors, j, rows, argument)
    }
    return(NULL)
  }
  name <- predictors$name[j]
  check_spelling(unseen, levels, name, argument)
  check_logical_labels(labels, levels, name, argument)
  # One new level may well fill a batch, but several suggest another coding.
  recoded <- length(unseen) > 1L || is_blank(unseen)
  if (rows >= 30 && recoded && !any(labels %in% levels)) {
    abort(
      "empty_column",
      "None of the ", count_of(rows, "row"), " of `", argument, "` has a ",
      "level of ", enumerate(name), " that the tree knows. It holds ",
      enumerate(unseen, "\""), ", but the tree was fitted on ",
      enumerate(levels, "\""), ". Recode it, or fit a tree without it."
    )
  }
  paste(enumerate(unseen, "\""), "in", enumerate(name))
}

# TRUE and FALSE beside other labels are another coding, not new levels.
check_logical_labels <- function(labels, levels, name, argument) {
  labels <- labels[!is.na(labels) & !is_blank(labels)]
  new <- labels %in% c("FALSE", "TRUE")
  old <- levels %in% c("FALSE", "TRUE")
  if (length(new) > 0L && (all(new, !old) || all(!new, old))) {
    abort(
      "type",
      enumerate(name), " holds ", enumerate(labels, "\""), " in `", argument,
      "`, but the tree was fitted on ", enumerate(levels, "\""),
      ". Recode it as in training.",
      if (any(levels %in% c("F", "T"))) {
        " Without `colClasses`, `read.csv()` reads F and T as logical."
      }
    )
  }
}

# A batch may consist of rows with a missing value if training had as many.
check_empty <- function(predictors, j, rows, argument) {
  if (rows >= if (predictors$has_missing[j]) 30 else 10) {
    expected <- rows <= max(predictors$missing_rows[j], 0, na.rm = TRUE)
    (if (expected) warn else abort)(
      "empty_column",
      "`",
      argument,
      "` has no value of ",
      enumerate(predictors$name[j]),
      " in any of its ",
      count_of(rows, "row"),
      ". Check how the data was ",
      "read or joined.",
      if (!expected) " If it cannot be had, fit a tree without it."
    )
  }
}

warn_unseen <- function(notes, argument) {
  if (length(notes) > 0L) {
    warn(
      "unseen_level",
      "`", argument, "` has levels that the fit never saw: ",
      paste(notes, collapse = "; "), ". Such a row takes the larger branch, ",
      "or counts as missing if the levels are ordered."
    )
  }
}

# Refuses an unseen label that is another spelling of one level. Where levels
# themselves differ only in spelling, as "AA" and "Aa" do, "aa" is a new one.
check_spelling <- function(unseen, levels, name, argument = NULL) {
  unseen <- unseen[!is.na(unseen)]
  if (length(unseen) == 0L) {
    return(invisible())
  }
  key <- spelling_key(levels)
  key[key %in% c("", key[duplicated(key)])] <- NA
  meant <- levels[match(spelling_key(unseen), key)]
  k <- which(!is.na(meant))[1L]
  if (!is.na(k)) {
    both <- c(unseen[k], meant[k])
    # Two normal forms look alike, so their code points are shown.
    if (anyDuplicated(utf8::utf8_normalize(both, map_compat = TRUE)) > 0L) {
      both <- iconv(both, "UTF-8", "ASCII", sub = "Unicode")
    }
    abort(
      "spelling",
      enumerate(name), " has ", enumerate(both[1L], "\""),
      if (!is.null(argument)) paste0(" in `", argument, "`"),
      ", but the tree was fitted on ", enumerate(both[2L], "\""), ". They ",
      "differ only in ", spelling_details, ". Spell it as in training."
    )
  }
}

abort_kind <- function(x, name, kind, arrived, argument) {
  words <- c(
    number = "numeric",
    category = "text or a factor",
    logical = "logical",
    ordered = "an ordered factor",
    date = "a Date",
    time = "a POSIXct time",
    duration = "a difftime"
  )
  odd <- if (kind == "number" && arrived == "category") {
    first_non_number(index_labels(x)$labels)
  }
  abort(
    "type",
    enumerate(name), " was ", words[[kind]], " when the tree was fitted, but ",
    "is ", words[[arrived]], " in `", argument, "`. ",
    if (isTRUE(!is.na(odd))) {
      paste(enumerate(odd, "\""), "is not a number.", number_remedy(odd))
    } else {
      "Convert it to the same type."
    }
  )
}
