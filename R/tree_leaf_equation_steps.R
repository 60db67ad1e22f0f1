# The steps from a leaf's mean to the predictions of `rows`, which all reach it.
equation_steps <- function(rows, fit, columns, routed) {
  leaf <- routed$leaf[rows[1L]]
  equation <- lapply(fit$tree$linear, `[[`, leaf)
  start <- fit$tree$value[leaf]
  step <- function(text, change, total, variable = NA_integer_, x = NA_real_) {
    fields <- list(
      row = rows,
      node = leaf,
      variable = variable,
      change = change,
      prediction = total,
      value = x,
      condition = text
    )
    lapply(fields, rep_len, length(rows))
  }
  digits <- term_digits(fit$tree$linear, leaf)
  total <- equation$intercept
  steps <- list(step("intercept of the leaf", total - start, total))
  terms <- equation_terms(fit$tree, leaf)
  names <- term_names(terms, fit$predictors)
  for (k in seq_along(names)) {
    j <- equation$variables[k]
    x <- columns[[j]][rows]
    z <- if (length(terms$levels[[k]]) > 0L) x %in% terms$levels[[k]] else x
    text <- paste0(
      format_number(equation$slopes[k], digits), " * ", names[k],
      ifelse(
        is.na(z),
        paste(", missing as", format_number(equation$fills[k], digits)),
        ""
      )
    )
    change <- equation$slopes[k] * replace(z, is.na(z), equation$fills[k])
    total <- total + change
    steps <- c(steps, list(step(text, change, total, j, x)))
  }

  final <- routed$value[rows]
  finite <- rep_len(is.finite(total), length(rows))
  below <- total < equation$lower
  held <- finite & (below | total > equation$upper)
  limit <- paste("held at the", ifelse(below, "lower", "upper"), "limit")
  unsummed <- ifelse(
    is.na(total),
    "infinite terms cancel",
    paste("an infinite term,", limit)
  )
  only <- function(step, kept) lapply(step, `[`, kept)
  c(
    lapply(steps, only, finite),
    list(
      only(step(limit, final - total, final), held),
      only(step(unsummed, final - start, final), !finite)
    )
  )
}
