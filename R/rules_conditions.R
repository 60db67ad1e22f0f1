# The one table of conditions behind print(), rules, plots, SQL and
# explanations, and its rendering in words.
#
# It is a list of vectors with an element for each condition:
#   node           the node that it leads to
#   variable       the index of its predictor
#   lower, upper   lower < x <= upper, on encoded values; NA for no bound
#   levels         a list of codes; `negated` if they are the ones that fail
#   observed       FALSE if only missing values pass
#   missing        whether missing values pass

#' The conditions that lead to some nodes
#'
#' @param fit A `cart_regressor`.
#' @param nodes Integer vector of node ids.
#' @param merged Flag. If `TRUE`, the whole path from the root, with one
#'   condition for each predictor on it. If `FALSE`, only the step from the
#'   parent. The root has no condition.
#' @noRd
node_conditions <- function(fit, nodes, merged = TRUE) {
  core(core_conditions(
    fit$tree,
    lengths(fit$predictors$levels),
    as.integer(nodes),
    merged
  ))
}

#' Render each condition by a function that takes those of one predictor
#'
#' @param conditions List: a table of conditions.
#' @param predictors List: the fit's table of predictors.
#' @param render Function of such a table and one predictor, as a list, that
#'   returns a character vector.
#' @noRd
by_predictor <- function(conditions, predictors, render) {
  text <- character(length(conditions$node))
  for (at in split(seq_along(text), conditions$variable)) {
    predictor <- lapply(predictors, `[[`, conditions$variable[at[1L]])
    text[at] <- render(lapply(conditions, `[`, at), predictor)
  }
  text
}

#' Join the conditions of each node
#'
#' @param text Character vector with an element for each condition.
#' @param conditions List: the table of conditions.
#' @param nodes Integer vector of the distinct nodes that it was made for.
#' @param with String put between conditions.
#' @param none String for a node without any.
#' @noRd
join_conditions <- function(text, conditions, nodes, with, none) {
  joined <- rep(none, length(nodes))
  owner <- match(conditions$node, nodes)
  place <- sequence(rle(owner)$lengths)
  for (at in split(seq_along(text), place)) {
    joined[owner[at]] <- if (place[at[1L]] == 1L) {
      text[at]
    } else {
      paste0(joined[owner[at]], with, text[at])
    }
  }
  joined
}

#' The labels that each condition on a labelled predictor lets pass
#'
#' @param conditions List: conditions on one predictor.
#' @param predictor List: that predictor.
#' @return A list of `labels` (a list) and `negated` (whether they fail
#'   instead).
#' @noRd
condition_labels <- function(conditions, predictor) {
  levels <- predictor$levels
  if (predictor$kind != "ordered") {
    labels <- lapply(conditions$levels, function(codes) levels[codes])
    return(list(labels = labels, negated = conditions$negated))
  }
  ranks <- seq_along(levels)
  labels <- Map(
    function(lower, upper) {
      levels[(is.na(lower) | ranks > lower) & (is.na(upper) | ranks <= upper)]
    },
    conditions$lower,
    conditions$upper
  )
  list(labels = labels, negated = logical(length(labels)))
}

#' As `condition_labels()`, but true of labels that the fit never saw as well
#'
#' @param conditions List: conditions on one predictor.
#' @param predictor List: that predictor.
#' @noRd
passing_labels <- function(conditions, predictor) {
  sets <- condition_labels(conditions, predictor)
  sets$labels[!conditions$observed] <- list(character())
  sets$negated[!conditions$observed] <- FALSE
  if (predictor$kind == "ordered") {
    # An undeclared label goes where missing values go, so list the rest.
    flip <- sets$negated <- conditions$missing
    sets$labels[flip] <- lapply(
      sets$labels[flip],
      setdiff,
      x = predictor$levels
    )
  }
  sets
}

#' Render ranges, of which one end may be open
#'
#' @param conditions List: conditions on one predictor.
#' @param above,below,between Character vectors: each condition as it reads with
#'   only a lower bound, only an upper one, and both.
#' @noRd
by_bounds <- function(conditions, above, below, between) {
  between[is.na(conditions$lower)] <- below[is.na(conditions$lower)]
  between[is.na(conditions$upper)] <- above[is.na(conditions$upper)]
  between
}

#' Render what conditions say of missing values
#'
#' @param conditions List: conditions on one predictor.
#' @param without,with Character vectors: each condition as it reads if missing
#'   values fail, and if they pass.
#' @param present,absent Strings: that a value is not missing, and that it is.
#' @param open Logical vector: the conditions that every observed value passes.
#' @noRd
by_gaps <- function(
  conditions,
  without,
  with,
  present,
  absent,
  open = is.na(conditions$lower) &
    is.na(conditions$upper) &
    lengths(conditions$levels) == 0L
) {
  text <- ifelse(conditions$missing, with, without)
  text[open] <- present
  text[!conditions$observed] <- absent
  text
}

#' Conditions in words
#'
#' @param conditions List: a table of conditions.
#' @param predictors List: the fit's table of predictors.
#' @param most_levels Number of levels to show of a long set.
#' @noRd
condition_text <- function(conditions, predictors, most_levels = Inf) {
  by_predictor(conditions, predictors, function(conditions, predictor) {
    name <- one_line(predictor$name)
    text <- if (predictor$kind %in% labelled_kinds) {
      paste(name, set_text(conditions, predictor, most_levels))
    } else {
      range_text(conditions, predictor, name)
    }
    with <- if (predictor$has_missing) paste(text, "or missing") else text
    states <- paste(name, c("is not missing", "is missing"))
    by_gaps(conditions, text, with, states[1L], states[2L])
  })
}

range_text <- function(conditions, predictor, name) {
  lower <- cut_text(conditions$lower, predictor)
  below <- paste(name, "<=", cut_text(conditions$upper, predictor))
  by_bounds(
    conditions,
    paste(name, ">", lower),
    below,
    paste(lower, "<", below)
  )
}

set_text <- function(conditions, predictor, most_levels) {
  sets <- condition_labels(conditions, predictor)
  if (predictor$kind == "logical") {
    is_true <- vapply(sets$labels, identical, NA, "TRUE")
    return(paste("is", xor(is_true, sets$negated)))
  }
  listed <- vapply(
    sets$labels,
    function(labels) {
      hidden <- length(labels) - most_levels
      if (hidden < 2L) {
        return(paste(label_text(labels), collapse = ", "))
      }
      shown <- label_text(labels[seq_len(most_levels)])
      paste0(
        paste(shown, collapse = ", "),
        ", ... ",
        format_count(hidden),
        " more"
      )
    },
    ""
  )
  paste0(ifelse(sets$negated, "not in {", "in {"), listed, "}")
}

#' Labels as they stand in a set: quoted only where they could be misread
#'
#' @param labels Character vector.
#' @noRd
label_text <- function(labels) {
  odd <- grepl("^$|^ | $|[,{}\"\001-\037]", labels, useBytes = TRUE)
  labels[odd] <- encodeString(labels[odd], quote = "\"")
  labels
}

#' Cut points as a person would write them, losing nothing
#'
#' @param cuts Double vector of encoded values.
#' @param predictor List: one predictor that is not labelled.
#' @noRd
cut_text <- function(cuts, predictor) {
  distinct <- unique(cuts)
  text <- format_exact(distinct)
  if (predictor$kind == "duration") {
    text <- paste(text, predictor$unit)
  }
  if (predictor$kind %in% c("date", "time")) {
    known <- which(abs(distinct) < if (predictor$kind == "date") 1e9 else 1e14)
    text[known] <- moment_text(distinct[known], predictor)
  }
  text[match(cuts, distinct)]
}

moment_text <- function(cuts, predictor) {
  whole <- floor(cuts)
  decimals <- nchar(sub("^[^.]*[.]?", "", format_exact(cuts)))
  fraction <- ifelse(
    cuts == whole,
    "",
    substring(sprintf("%.*f", decimals, cuts - whole), 2L)
  )
  if (predictor$kind == "date") {
    days <- ifelse(nzchar(fraction), paste0(" + 0", fraction, " days"), "")
    return(paste0(format(.Date(whole), "%Y-%m-%d"), days))
  }
  time <- .POSIXct(whole, predictor$unit)
  paste0(format(time, "%Y-%m-%d %H:%M:%S"), fraction, format(time, " %Z"))
}

#' The rules of some nodes, in words
#'
#' @param fit A `cart_regressor`.
#' @param nodes Integer vector of distinct node ids.
#' @param most_levels Number of levels to show of a long set.
#' @param conditions List: the nodes' merged conditions.
#' @noRd
rule_text <- function(
  fit,
  nodes,
  most_levels = Inf,
  conditions = node_conditions(fit, nodes)
) {
  text <- condition_text(conditions, fit$predictors, most_levels)
  gaps <- fit$predictors$has_missing[conditions$variable]
  several <- conditions$node %in% conditions$node[duplicated(conditions$node)]
  bracket <- several & gaps & conditions$missing & conditions$observed
  text[bracket] <- paste0("(", text[bracket], ")")
  join_conditions(text, conditions, nodes, " and ", "always")
}
