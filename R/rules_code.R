# Conditions as R source. Each is TRUE or FALSE for every value, and never NA.

#' @param fit A `cart_regressor`.
#' @param nodes Integer vector of distinct node ids.
#' @param conditions List: their merged conditions.
#' @noRd
rule_code <- function(fit, nodes, conditions) {
  code <- by_predictor(
    conditions,
    fit$predictors,
    function(conditions, predictor) {
      term <- fit$terms$expr[[predictor$term]]
      vectors <- predictor$part == 0L || call_name(term) == "poly"
      x <- term_code(explicit_term(term, fit$terms$inputs, vectors))
      if (predictor$part > 0L) {
        by_place <- predictor$column %in% c(NA, predictor$part)
        part <- if (by_place) predictor$part else string_code(predictor$column)
        x <- sprintf("as.matrix(%s)[, %s]", x, part)
      }
      if (predictor$kind %in% labelled_kinds) {
        set_code(conditions, predictor, x, spells_numbers(term))
      } else {
        range_code(conditions, predictor, x)
      }
    }
  )
  join_conditions(code, conditions, nodes, " & ", "TRUE")
}

#' A term as source that binds tighter than any operator
#'
#' @param term A column's name or a call.
#' @noRd
term_code <- function(term) {
  if (is.character(term)) {
    # Backticks for all but ASCII, since what is a letter depends on the locale.
    plain <- grepl("^[A-Za-z][A-Za-z0-9._]*$", term, perl = TRUE) &&
      make.names(term) == term
    return(
      if (plain) term else paste0("`", gsub("([`\\\\])", "\\\\\\1", term), "`")
    )
  }
  exact <- c("keepNA", "keepInteger", "niceNames", "showAttributes", "digits17")
  code <- deparse1(term, collapse = "\n", control = exact)
  if (grepl("^[A-Za-z.]", call_name(term)) && call_name(term) != "if") {
    code
  } else {
    paste0("(", code, ")")
  }
}

#' Strings as source that any locale reads the same
#'
#' @param x Character vector in UTF-8.
#' @noRd
string_code <- function(x) {
  code <- encodeString(x, quote = "\"")
  if (l10n_info()[["UTF-8"]]) {
    return(code)
  }
  wide <- which(Encoding(x) == "UTF-8")
  code[wide] <- vapply(
    x[wide],
    function(label) {
      paste0(
        "\"", paste(sprintf("\\U{%x}", utf8ToInt(label)), collapse = ""), "\""
      )
    },
    ""
  )
  code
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

range_code <- function(conditions, predictor, x) {
  if (predictor$kind == "number" && !is.na(predictor$unit)) {
    unit <- string_code(predictor$unit)
    x <- sprintf("units::set_units(%s, %s, mode = \"standard\")", x, unit)
  }
  value <- switch(
    if (predictor$boxed) "boxed" else predictor$kind,
    boxed = ,
    time = paste0("as.numeric(", x, ")"),
    duration = sprintf("as.numeric(%s, units = \"%s\")", x, predictor$unit),
    x
  )
  above <- paste(value, ">", cut_code(conditions$lower, predictor))
  below <- paste(value, "<=", cut_code(conditions$upper, predictor))
  range <- by_bounds(conditions, above, below, paste(above, "&", below))
  absent <- paste0("is.na(", x, ")")
  present <- paste0("!", absent)
  with <- paste0("(", absent, " | ", range, ")")
  by_gaps(conditions, paste(present, "&", range), with, present, absent)
}

#' Cuts as source: dates and times as such where that is exact, or else numbers
#'
#' @param cuts Double vector of encoded values.
#' @param predictor List: one predictor.
#' @noRd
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
