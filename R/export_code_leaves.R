# What each leaf model predicts, in a language of `as_code()`. The result has:
#   value   for each leaf, the expression that it returns
#   steps   for each node, the lines that its rows pass through; or NULL
#   setup   any lines that come before all others
code_model <- function(fit, leaves, predictors, lang, type) {
  if (has_equations(fit$settings) && !type %in% c("leaf", "rule")) {
    write <- if (is_guided(fit$settings)) code_page else code_equations
    return(write(fit, leaves, predictors, lang, type))
  }
  value <- switch(
    type,
    leaf = sprintf(lang$integer, leaves),
    rule = lang$string(rule_text(fit, leaves)),
    class = lang$string(as.character(node_classes(fit, leaves))),
    prob = apply(level_shares(fit, leaves), 1L, function(shares) {
      lang$named(lang$string(fit$response$levels), lang$number(shares))
    }),
    lang$number(fit$tree$value[leaves])
  )
  list(value = value)
}

code_equations <- function(fit, leaves, predictors, lang, type) {
  linear <- lapply(fit$tree$linear, `[`, leaves)
  terms <- equation_terms(fit$tree, leaves)
  values <- by_term(terms, predictors, function(predictor, labels) {
    if (length(labels) == 0L) {
      return(code_amount(predictor, lang))
    }
    paste0("(", code_among(labels, FALSE, FALSE, predictor, lang), ")")
  })
  filled <- helper_call(lang, "fill", values, lang$number(terms$fill))
  values <- ifelse(lengths(terms$levels) > 0L, values, filled)
  products <- sprintf("%s * %s", lang$number(terms$slope), values)
  lines <- c(
    sprintf(lang$assign, "total", lang$number(linear$intercept)),
    sprintf(lang$add, "total", products)
  )
  list(
    steps = lines_by_node(lines, c(leaves, leaves[terms$owner]), fit),
    value = helper_call(
      lang,
      "within",
      "total",
      lang$number(linear$lower),
      lang$number(linear$upper),
      lang$number(fit$tree$value[leaves])
    )
  )
}

# What a slope multiplies.
code_amount <- function(predictor, lang) {
  if (predictor$kind != "ordered") {
    return(predictor$variable)
  }
  levels <- code_vector(lang$string(predictor$levels), lang)
  helper_call(lang, "rank", predictor$variable, levels)
}

code_vector <- function(literals, lang) sprintf(lang$vector, toString(literals))

lines_by_node <- function(lines, nodes, fit) {
  lines <- split(sprintf("%s\n", lines), factor(nodes, seq_along(fit$tree$n)))
  vapply(lines, paste, "", collapse = "", USE.NAMES = FALSE)
}

# A guided model. With several scores, `total` has an element for each.
code_page <- function(fit, leaves, predictors, lang, type) {
  page <- page_model(fit)
  terms <- page$terms
  start <- lang$number(page$intercepts[1L, ])
  totals <- "total"
  if (length(start) > 1L) {
    totals <- lang$element("total", seq_along(start))
    start <- code_vector(start, lang)
  }
  at <- which(page$intercepts != 0 & row(page$intercepts) > 1L, arr.ind = TRUE)
  values <- code_page_terms(terms, predictors, lang)
  products <- sprintf("%s * %s", lang$number(terms$slope), values)
  lines <- c(
    sprintf(lang$assign, "total", start),
    sprintf(lang$add, totals[at[, 2L]], lang$number(page$intercepts[at])),
    sprintf(lang$add, totals[terms$score], products)
  )
  result <- paste(code_link(fit, page, lang, type), collapse = "\n")
  list(
    setup = sprintf(lang$define, indented(result, lang$indent)),
    steps = lines_by_node(lines, c(1L, at[, 1L], terms$node), fit),
    value = rep("result(total)", length(leaves))
  )
}

code_page_terms <- function(terms, predictors, lang) {
  bound <- function(x, none) replace(x, terms$kind != "range" | x == none, NA)
  conditions <- list(
    node = terms$node,
    variable = terms$variable,
    lower = bound(terms$from, -Inf),
    upper = bound(terms$to, Inf),
    levels = terms$levels,
    negated = logical(length(terms$node)),
    observed = terms$kind != "missing",
    missing = terms$kind == "missing"
  )
  code <- sprintf("(%s)", code_conditions(conditions, predictors, lang))
  for (k in which(terms$kind == "slope")) {
    x <- code_amount(lapply(predictors, `[[`, terms$variable[k]), lang)
    ends <- lang$number(c(terms$from[k], terms$to[k], terms$centre[k]))
    code[k] <- helper_call(lang, "slope", x, toString(ends))
  }
  code
}

# The lines that lead from a guided model's `total` to what is returned.
code_link <- function(fit, page, lang, type) {
  limits <- toString(lang$number(c(page$lower, page$upper)))
  held <- helper_call(lang, "within", "total", limits)
  value <- switch(
    page$link,
    identity = held,
    log = helper_call(lang, "exp", held),
    logit = helper_call(lang, "logistic", held),
    softmax = helper_call(lang, "softmax", "total", limits)
  )
  if (!type %in% c("class", "prob")) {
    return(sprintf(lang$give, value))
  }
  classes <- fit$response$classes
  if (!is.null(fit$settings$priors)) {
    weights <- with_priors(matrix(1, 1L, length(classes)), fit)
    weights <- code_vector(lang$number(c(weights)), lang)
    value <- c(value, helper_call(lang, "reweighted", "shares", weights))
  }
  result <- if (type == "prob") {
    at <- match(fit$response$levels, classes)
    shares <- ifelse(is.na(at), lang$number(0), lang$element("shares", at))
    lang$named(lang$string(fit$response$levels), shares)
  } else {
    costs <- ordered_costs(fit)
    columns <- apply(costs, 2L, \(cost) code_vector(lang$number(cost), lang))
    costs <- lang$named(lang$string(colnames(costs)), columns, "list")
    helper_call(lang, "cheapest", "shares", costs)
  }
  c(sprintf(lang$assign, "shares", value), sprintf(lang$give, result))
}

# Costs by true and predicted class, under which the first of the cheapest
# columns is what `decide_classes()` picks.
ordered_costs <- function(fit) {
  costs <- decision_costs(fit)
  dimnames(costs) <- list(NULL, fit$response$classes)
  if (is.null(fit$settings$threshold)) {
    return(costs)
  }
  costs[, c(3L - event_of(fit), event_of(fit))]
}
