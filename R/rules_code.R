# Conditions as R source. Each is TRUE or FALSE for every value, and never NA.

rule_code <- function(fit, nodes, conditions) {
  code <- by_predictor(
    conditions,
    fit$predictors,
    function(conditions, predictor) {
      term <- fit$terms$expr[[predictor$term]]
      x <- predictor_code(predictor, fit$terms)
      if (predictor$kind %in% labelled_kinds) {
        set_code(conditions, predictor, x, spells_numbers(term))
      } else {
        range_code(conditions, predictor, x, !is.call(term))
      }
    }
  )
  join_conditions(code, conditions, nodes, " & ", "TRUE")
}

set_code <- function(conditions, predictor, x, spelled) {
  if (predictor$boxed) {
    x <- paste0("unclass(", x, ")")
  }
  sets <- passing_labels(conditions, predictor)
  if (spelled) {
    sets$labels <- lapply(sets$labels, all_spellings, predictor$levels)
  }
  listed <- unlist(Map(
    function(labels, lists_missing) {
      items <- if (predictor$kind == "logical") labels else string_code(labels)
      items <- c(items, if (lists_missing) "NA")
      if (length(items) == 1L) {
        items
      } else {
        paste0("c(", paste(items, collapse = ", "), ")")
      }
    },
    sets$labels,
    conditions$missing != sets$negated
  ))
  paste0(ifelse(sets$negated, "!", ""), x, " %in% ", listed)
}

# A `plain` predictor is a column, which new data may store in any type.
range_code <- function(conditions, predictor, x, plain) {
  if (predictor$kind == "number" && !is.na(predictor$unit)) {
    unit <- string_code(predictor$unit)
    x <- sprintf("units::set_units(%s, %s, mode = \"standard\")", x, unit)
  }
  number <- paste0("as.numeric(", x, ")")
  compare <- function(side, cuts) {
    written <- written_cuts(cuts)
    at <- written$value
    # An integer64 column cuts the fraction off a number that it is compared to.
    whole <- trunc(at) - (written$below == "<")
    unsafe <- whole != floor(cuts) | abs(at) >= 2^53
    value <- switch(
      if (predictor$boxed) "boxed" else predictor$kind,
      boxed = ,
      time = number,
      duration = sprintf("as.numeric(%s, units = \"%s\")", x, predictor$unit),
      number = ifelse(unsafe & plain, number, x),
      x
    )
    paste(value, written[[side]], cut_code(at, predictor))
  }
  above <- compare("above", conditions$lower)
  below <- compare("below", conditions$upper)
  range <- by_bounds(conditions, above, below, paste(above, "&", below))
  absent <- paste0("is.na(", x, ")")
  present <- paste0("!", absent)
  with <- paste0("(", absent, " | ", range, ")")
  by_missing(conditions, paste(present, "&", range), with, present, absent)
}

# Cuts as source: dates and times as such where that is exact, or else numbers.
cut_code <- function(cuts, predictor) {
  distinct <- unique(cuts)
  code <- format_exact(distinct)
  if (predictor$kind %in% c("date", "time")) {
    seconds <- distinct * if (predictor$kind == "date") 86400 else 1
    # Years 1000 to 9999, which are read back from four digits.
    whole <- which(
      distinct == floor(distinct) & seconds > -3e10 & seconds < 2.5e11
    )
    code[whole] <- format(
      .POSIXct(seconds[whole], "UTC"),
      switch(
        predictor$kind,
        date = "as.Date(\"%Y-%m-%d\")",
        time = "as.numeric(as.POSIXct(\"%Y-%m-%d %H:%M:%S\", tz = \"UTC\"))"
      )
    )
  }
  code[match(cuts, distinct)]
}
