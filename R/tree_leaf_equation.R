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

# See tree_leaf_model.R.
equation_leaf <- function() {
  list(
    label = "linear leaves",
    flat = FALSE,
    charged = TRUE,
    value_name = "means",
    box_name = "mean (or equation)",
    refuses = c(
      squares = "equations are fitted by least squares",
      monotone = "the leaves' slopes are not constrained"
    ),
    text = equation_text,
    phrases = equation_phrases,
    box = equation_box,
    columns = function(fit, leaves) list(equation = equation_text(fit, leaves)),
    coef = equation_coef,
    terms = function(tree, leaves) {
      list(
        variable = unlist(tree$linear$variables[leaves]),
        gain = unlist(tree$linear$gains[leaves])
      )
    },
    parameters = function(tree, leaves) {
      sum(1L + lengths(tree$linear$slopes[leaves]))
    },
    steps = function(fit, columns, routed) {
      groups <- split(seq_along(routed$leaf), routed$leaf)
      do.call(c, lapply(groups, equation_steps, fit, columns, routed))
    },
    sql = equation_sql,
    party_info = function(fit, nodes) {
      # In short lines, since partykit's boxes do not wrap.
      lines <- lapply(nodes, equation_lines, fit = fit, room = 21L)
      Map(structure, lines, node = nodes)
    },
    valid = function(fit) {
      kinds <- fit$predictors$kind[unlist(fit$tree$linear$variables)]
      !is.null(fit$tree$linear) && all(kinds == "number")
    }
  )
}

additive_leaf <- function() {
  model <- equation_leaf()
  model$label <- "additive leaves"
  model$valid <- function(fit) {
    terms <- equation_terms(fit$tree, seq_along(fit$tree$n))
    kinds <- fit$predictors$kind[terms$variable]
    unordered <- kinds %in% c("category", "logical")
    !is.null(fit$tree$linear) && all(lengths(terms$levels[unordered]) > 0L)
  }
  model
}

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
  within <- sprintf("COALESCE(%s, %s)", sums, means)
  limited <- sql_within(sums, linear$lower, linear$upper, db, within)
  constant <- pmin(pmax(linear$intercept, linear$lower), linear$upper)
  ifelse(counts == 0L, sql_number(constant, db), limited)
}
