# Conditions in words.

# With `breaks`, the space before each "and" is a newline and the one between
# two levels a tab, neither of which a label can hold.
rule_text <- function(
  fit,
  nodes,
  most_levels = Inf,
  conditions = node_conditions(fit, nodes),
  breaks = FALSE
) {
  text <- condition_text(
    named_levels(conditions, fit$predictors),
    fit$predictors,
    most_levels,
    if (breaks) ",\t" else ", "
  )
  incomplete <- fit$predictors$has_missing[conditions$variable]
  several <- conditions$node %in% conditions$node[duplicated(conditions$node)]
  bracket <- several & incomplete & conditions$missing & conditions$observed
  text[bracket] <- paste0("(", text[bracket], ")")
  and <- if (breaks) "\nand " else " and "
  join_conditions(text, conditions, nodes, and, "always")
}

condition_text <- function(
  conditions,
  predictors,
  most_levels = Inf,
  comma = ", "
) {
  by_predictor(conditions, predictors, function(conditions, predictor) {
    name <- one_line(predictor$name)
    text <- if (predictor$kind %in% labelled_kinds) {
      paste(name, set_text(conditions, predictor, most_levels, comma))
    } else {
      range_text(conditions, predictor, name)
    }
    with <- if (predictor$has_missing) paste(text, "or missing") else text
    states <- paste(name, c("is not missing", "is missing"))
    by_missing(conditions, text, with, states[1L], states[2L])
  })
}

range_text <- function(conditions, predictor, name) {
  lower <- written_cuts(conditions$lower)
  upper <- written_cuts(conditions$upper)
  from <- cut_text(lower$value, predictor)
  below <- paste(name, upper$below, cut_text(upper$value, predictor))
  by_bounds(
    conditions,
    paste(name, lower$above, from),
    below,
    paste(from, chartr(">", "<", lower$above), below)
  )
}

# Sets of levels in words, without the predictor's name.
set_text <- function(conditions, predictor, most_levels, comma = ", ") {
  sets <- condition_labels(conditions, predictor)
  if (predictor$kind == "logical") {
    is_true <- vapply(sets$labels, identical, NA, "TRUE")
    return(paste("is", xor(is_true, sets$negated)))
  }
  listed <- mapply(
    function(labels, omitted) {
      if (length(labels) + omitted - most_levels >= 2L) {
        omitted <- omitted + max(length(labels) - most_levels, 0L)
        labels <- utils::head(labels, most_levels)
      }
      more <- if (omitted > 0L) paste("...", format_count(omitted), "more")
      paste(c(label_text(labels), more), collapse = comma)
    },
    sets$labels,
    conditions$omitted %||% 0L
  )
  text <- paste0(ifelse(sets$negated, "not in {", "in {"), listed, "}")
  alone <- which(lengths(sets$labels) == 1L & !sets$negated)
  labels <- as.character(unlist(sets$labels[alone]))
  replace(text, alone, paste("=", label_text(labels, braced = FALSE)))
}

# Labels, quoted only where they could be misread.
label_text <- function(labels, braced = TRUE) {
  odd <- grepl("^$|^ | $|[,{}\"\001-\037]", labels, useBytes = TRUE)
  if (!braced) {
    wordy <- "^[<=>]|(^| )(and|or|then)( |$)"
    odd <- odd | grepl(wordy, labels, useBytes = TRUE)
  }
  labels[odd] <- encodeString(labels[odd], quote = "\"")
  labels
}

# Cut points as a person would write them, losing nothing.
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
