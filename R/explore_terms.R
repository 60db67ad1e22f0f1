# The equations that the explorer shows and evaluates, by leaf model.

explorer_terms <- function(fit) {
  UseMethod("explorer_terms", leaf_model(fit$settings))
}

#' @export
explorer_terms.constant_leaf <- function(fit) NULL

# Pruning can make a leaf of any node, so each has its equation.
#' @export
explorer_terms.equation_leaf <- function(fit) {
  nodes <- seq_along(fit$tree$n)
  linear <- fit$tree$linear
  terms <- lapply(centred_equations(fit, nodes), `[[`, "terms")
  joined <- function(part) do.call(c, lapply(terms, `[[`, part))
  list(
    equations = list(
      text = lapply(nodes, equation_phrases, fit = fit),
      intercept = linear$intercept,
      lower = linear$lower,
      upper = linear$upper,
      terms = list(
        node = rep(nodes - 1L, lengths(lapply(terms, `[[`, "slope"))),
        variable = match(joined("variable"), model_predictors(fit)) - 1L,
        levels = joined("levels"),
        slope = joined("slope"),
        fill = joined("fill"),
        centre = joined("centre")
      )
    )
  )
}

#' @export
explorer_terms.page_leaf <- function(fit) {
  model <- shown_model(fit)
  terms <- model$terms
  terms$variable <- match(terms$variable, model_predictors(fit))
  indices <- c("node", "variable", "score")
  terms[indices] <- lapply(terms[indices], `-`, 1L)
  words <- list(
    link = model$link,
    lower = model$lower,
    upper = model$upper,
    threshold = fit$settings$threshold,
    legend = paste(page_legend(fit), collapse = " ")
  )
  text <- page_node_text(fit, seq_along(fit$tree$n))
  parts <- list(
    text = text,
    intercepts = model$intercepts,
    shifts = prior_shifts(fit),
    costs = class_costs(fit),
    terms = terms[setdiff(names(terms), c("gain", "typical"))],
    curves = lapply(page_curves(fit), explorer_curve, fit, node_terms(fit, 1L))
  )
  list(guided = c(lapply(words, jsonlite::unbox), parts))
}

# One of `page_curves()`, with its words from the `shared` terms.
explorer_curve <- function(curve, fit, shared) {
  predictor <- lapply(fit$predictors, `[[`, curve$variable)
  k <- match(curve$variable, shared$variable)
  ends <- range(curve$x)
  ticks <- if (predictor$kind == "number") {
    value_text(ends)
  } else {
    cut_text(
      if (predictor$kind == "duration") signif(ends, 3L) else round(ends),
      predictor
    )
  }
  list(
    name = jsonlite::unbox(shared$name[k]),
    typical = jsonlite::unbox(shared$typical[k]),
    text = shared$terms[[k]],
    x = curve$x,
    labels = if (!is.null(curve$labels)) label_text(curve$labels),
    ends = ticks,
    effect = signif(curve$effect, 4L)
  )
}
