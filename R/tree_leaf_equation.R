# A tree with equations has `tree$linear`, with an element for each node:
#   intercept                  a double vector
#   variables, slopes, fills   lists: each term's predictor, its slope, and the
#                              value that stands in when it is missing
#   gains                      a list: each term's share of the root's loss
#   set_sizes, levels          lists, only if some term is a step: how many
#                              codes each term has (0 for a slope), and all
#                              those codes in turn
#   lower, upper               the limits that the sum is held within
# If infinite terms cancel, the prediction is the node's `value`.

equation_coef <- function(fit, leaves) {
  linear <- lapply(fit$tree$linear, `[`, leaves)
  terms <- equation_terms(fit$tree, leaves)
  keys <- paste(terms$variable, vapply(terms$levels, toString, ""))
  first <- which(!duplicated(keys))
  first <- first[order(
    terms$variable[first],
    lengths(terms$levels[first]),
    vapply(terms$levels[first], `[`, 0L, 1L)
  )]
  used <- lapply(terms, `[`, first)
  names <- term_names(used, fit$predictors, identity)
  slopes <- matrix(0, length(leaves), length(first))
  slopes[cbind(terms$owner, match(keys, keys[first]))] <- terms$slope
  structure(
    data.frame(leaves, linear$intercept, slopes),
    names = make.unique(c("leaf", "(Intercept)", names)),
    limits = list2DF(c(list(leaf = leaves), linear[c("lower", "upper")])),
    fill = stats::setNames(used$fill, names)
  )
}

equation_sql <- function(fit, leaves, values, db) {
  means <- sql_number(fit$tree$value[leaves], db)
  linear <- lapply(fit$tree$linear, `[`, leaves)
  terms <- equation_terms(fit$tree, leaves)
  filled <- term_sql(terms, fit$predictors, values, db)
  counts <- lengths(linear$slopes)
  owner <- factor(terms$owner, seq_along(leaves))
  sums <- mapply(
    sql_linear,
    linear$intercept,
    linear$slopes,
    split(filled, owner),
    MoreArgs = list(db = db)
  )
  known <- sprintf("COALESCE(%s, %s)", sums, means)
  limited <- sql_within(known, linear$lower, linear$upper, db)
  constant <- pmin(pmax(linear$intercept, linear$lower), linear$upper)
  ifelse(counts == 0L, sql_number(constant, db), limited)
}
