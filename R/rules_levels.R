# Which levels a condition names when people read it.
#
# A split stores the levels of its smaller side, and sends all others to the
# larger one. Code and SQL say just that. Words name both sides, from the fit's
# training levels less those that the splits above turn away. Every stored fit
# holds those levels, so it reads the same as when it was grown.

# Conditions that list the levels that pass, unless far fewer fail. The result
# is for words only: it no longer says where an unseen level goes.
named_levels <- function(conditions, predictors, above = NULL) {
  above <- above %||% no_conditions(length(conditions$node))
  levels <- lengths(predictors$levels)[conditions$variable]
  barred <- lengths(above$levels)
  failing <- lengths(conditions$levels)
  passing <- ifelse(above$negated, levels - barred, barred) - failing
  whole <- (conditions$omitted %||% 0L) == 0L
  far_longer <- passing > 6L & passing >= 3L * failing
  for (i in which(conditions$negated & failing > 0L & whole & !far_longer)) {
    reach <- above$levels[[i]]
    if (above$negated[i]) {
      reach <- setdiff(seq_len(levels[i]), reach)
    }
    codes <- setdiff(reach, conditions$levels[[i]])
    if (length(codes) > 0L) {
      conditions$levels[[i]] <- codes
      conditions$negated[i] <- FALSE
    }
  }
  ranked <- which(
    predictors$kind[conditions$variable] == "ordered" &
      !(is.na(conditions$lower) & is.na(conditions$upper))
  )
  conditions$lower[ranked] <-
    pmax(conditions$lower, above$lower, na.rm = TRUE)[ranked]
  conditions$upper[ranked] <-
    pmin(conditions$upper, above$upper, na.rm = TRUE)[ranked]
  conditions
}

# Single steps, naming only the levels that can reach them.
named_steps <- function(conditions, fit, from) {
  above <- no_conditions(length(conditions$node))
  from <- rep_len(from, length(conditions$node))
  kinds <- fit$predictors$kind[conditions$variable]
  sets <- which(kinds %in% labelled_kinds)
  if (length(sets) == 0L) {
    return(named_levels(conditions, fit$predictors, above))
  }
  paths <- node_conditions(fit, sort(unique(from[sets])))
  at <- match(
    paste(from[sets], conditions$variable[sets]),
    paste(paths$node, paths$variable)
  )
  for (part in names(above)) {
    above[[part]][sets[!is.na(at)]] <- paths[[part]][at[!is.na(at)]]
  }
  named_levels(conditions, fit$predictors, above)
}

no_conditions <- function(count) {
  list(
    lower = rep(NA_real_, count),
    upper = rep(NA_real_, count),
    levels = vector("list", count),
    negated = rep(TRUE, count)
  )
}

# Where a level goes that a tree's rules do not list, if they list any.
unlisted_line <- function(fit) {
  splits <- which(!is_leaf(fit$tree))
  used <- fit$tree$variable[splits]
  kinds <- fit$predictors$kind[used]
  # An undeclared label is missing, which takes the larger side unless the
  # training rows had missing values.
  as_missing <- kinds == "ordered" & fit$predictors$has_missing[used]
  # A new category passes "is not missing", whichever side is larger.
  present <- kinds == "category" & fit$tree$threshold[splits] %in% Inf
  if (any(kinds %in% c("category", "ordered") & !as_missing & !present)) {
    paragraph(paste0(
      "A new level takes the larger side", before_refit(fit$refitted),
      if (any(present) || !any(as_missing)) " of each split",
      if (any(present)) " that names levels",
      if (any(as_missing)) ", or counts as missing in an ordered factor",
      "."
    ))
  } else if (any(as_missing)) {
    paste0(
      "A new level", if (any(present)) " of an ordered factor",
      " counts as missing."
    )
  }
}
