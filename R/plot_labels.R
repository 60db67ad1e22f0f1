# The words in a picture of a tree. Each node has up to four parts:
#   head   the condition on the branch that leads to it
#   tag    its id, above the left corner of the box
#   box    its prediction or equation, any class shares, and its size
#   foot   the predictor that splits it, or the size of its collapsed branch

# How each kind of line is set. Sizes are relative to the picture's font size.
# A `bar` is an empty line that keeps room for the class shares.
line_styles <- local({
  styles <- list(
    condition = list("head", 1, 1L),
    id = list("tag", 0.8, 1L),
    value = list("box", 1.15, 2L),
    equation = list("box", 1, 1L),
    bar = list("box", 0.6, 1L),
    detail = list("box", 0.9, 1L),
    name = list("foot", 1.05, 2L),
    hand = list("foot", 0.85, 3L),
    leaves = list("foot", 0.9, 1L)
  )
  column <- function(k) unlist(lapply(styles, `[[`, k), use.names = FALSE)
  list(
    role = names(styles),
    part = column(1),
    size = column(2),
    font = column(3)
  )
})

# Every line that some nodes may need, whether they are drawn open or collapsed.
# Returns a function of the columns to wrap at, which returns a list of `node`,
# `text` and the columns of `line_styles`, with an element for each line.
tree_labels <- function(fit, nodes, leaves, look, at_most = "<=") {
  tree <- fit$tree
  inner <- leaves > 1L
  values <- look$text(nodes)
  boxes <- vector("list", length(nodes))
  guided <- is_guided(fit$settings)
  boxed <- !inner | guided
  box <- if (guided) page_box else leaf_box
  boxes[boxed] <- lapply(nodes[boxed], box, fit, look$terms %||% Inf)
  equations <- lapply(boxes, `[[`, "equation")
  most <- ifelse(inner, look$brief %||% Inf, Inf)
  valued <- lengths(equations) == 0L
  sizes <- size_lines(fit, nodes, look$show, isTRUE(look$rows_only))
  tagged <- nodes["id" %in% look$show]
  shares <- strsplit(as.character(look$detail(nodes)), "\n", fixed = TRUE)
  details <- lapply(seq_along(nodes), function(i) {
    c(utils::head(unlist(shares[i]), most[i]), boxes[[i]]$detail, sizes[[i]])
  })
  barred <- nodes[length(shares) > 0L]
  by_hand <- intersect(nodes, hand_splits(tree))
  names <- one_line(fit$predictors$name[tree$variable[nodes[inner]]])
  hidden <- count_of(leaves[inner], "leaf", "leaves")[seq_len(sum(inner))]
  conditions <- node_conditions(fit, nodes[-1L], merged = FALSE)
  function(columns) {
    branches <- branch_text(conditions, fit$predictors, columns, at_most)
    text <- list(
      condition = strsplit(branches, "\n", fixed = TRUE),
      id = as.character(tagged),
      value = lapply(values[valued], wrap_label, max(columns, 16L)),
      equation = lapply(equations[!valued], function(terms) {
        unlist(lapply(terms, term_lines))
      }),
      bar = character(length(barred)),
      detail = details,
      name = lapply(names, wrap_label, columns),
      hand = rep("set by hand", length(by_hand)),
      leaves = hidden
    )
    owners <- list(
      conditions$node,
      tagged,
      nodes[valued],
      nodes[!valued],
      barred,
      nodes,
      nodes[inner],
      by_hand,
      nodes[inner]
    )
    counts <- lapply(text, lengths)
    style <- rep(seq_along(text), vapply(counts, sum, 0))
    c(
      list(
        node = rep(unlist(owners), unlist(counts)),
        text = unlist(text, use.names = FALSE)
      ),
      lapply(line_styles, `[`, style)
    )
  }
}

# A leaf's `equation` and `detail`, with only the terms that gain the most.
leaf_box <- function(leaf, fit, most) {
  if (!has_equations(fit$settings)) {
    return(NULL)
  }
  gain <- leaf_terms(fit, leaf)$gain
  if (most == 0 && length(gain) > 0L) {
    return(list(detail = count_of(length(gain), "term")))
  }
  box <- equation_box(fit, leaf)
  if (length(gain) > most + 1) {
    kept <- sort(utils::head(order(-gain), most))
    rest <- sprintf("... %d more terms", length(gain) - most)
    box$equation <- c(box$equation[c(1L, kept + 1L)], rest)
  }
  box
}

# What a node of a guided tree adds, as its `detail`.
page_box <- function(node, fit, most) {
  count <- length(fit$tree$linear$slopes[[node]])
  if (node == 1L) {
    return(list(detail = count_of(count, "shared term")))
  }
  model <- shown_model(fit)
  own <- node_terms(fit, node, model)
  terms <- paste(rep(own$name, lengths(own$terms)), unlist(own$terms))
  if (count > most) {
    terms <- count_of(count, "term")
  }
  lines <- c(intercept_text(fit, node, model), terms)
  list(detail = unlist(lapply(lines, term_lines)))
}

# A term of an equation, which only if very long is broken, and then indented.
term_lines <- function(term) {
  lines <- wrap_label(term, max(wrap_columns) + 12L)
  paste0(ifelse(seq_along(lines) > 1L, "    ", ""), lines)
}

size_lines <- function(fit, nodes, show, rows_only = FALSE) {
  n <- fit$tree$n
  lines <- c(
    if ("n" %in% show) size_text(fit, nodes)[if (rows_only) 1L else TRUE],
    if ("percent" %in% show) list(percent_text(n[nodes] / n[1L]))
  )
  lapply(seq_along(nodes), function(i) unlist(lapply(lines, `[`, i)))
}

branch_text <- function(conditions, predictors, columns, at_most) {
  by_predictor(conditions, predictors, function(conditions, predictor) {
    text <- if (predictor$kind %in% labelled_kinds) {
      wrapped_sets(conditions, predictor, columns)
    } else {
      below <- is.na(conditions$lower)
      cuts <- written_cuts(ifelse(below, conditions$upper, conditions$lower))
      signs <- ifelse(below, cuts$below, cuts$above)
      if (at_most != "<=") {
        signs <- sub(">=", "\u2265", sub("<=", at_most, signs))
      }
      paste(signs, cut_label(cuts$value, predictor))
    }
    with <- if (predictor$has_missing) paste0(text, "\nor missing") else text
    by_missing(conditions, text, with, "not missing", "missing")
  })
}

cut_label <- function(cuts, predictor) {
  switch(
    predictor$kind,
    number = with_thousands(format_exact(cuts), cuts),
    time = sub(" ", "\n", cut_text(cuts, predictor), fixed = TRUE),
    cut_text(cuts, predictor)
  )
}

wrapped_sets <- function(conditions, predictor, columns) {
  text <- character(length(conditions$node))
  long <- seq_along(text)
  for (most in c(12L, 8L, 6L, 4L, 3L, 2L, 1L)) {
    sets <- set_text(lapply(conditions, `[`, long), predictor, most)
    lines <- lapply(sets, wrap_label, columns + 5L)
    text[long] <- vapply(lines, paste, "", collapse = "\n")
    long <- long[lengths(lines) > 3L]
    if (length(long) == 0L) {
      break
    }
  }
  text
}

# Break text into lines, and cut any beyond the `most` from the middle. A line
# ends after a space, between the parts of a name such as `net_income` or
# `netIncome`, or after a Chinese or Japanese character. A quoted label, a
# number and a word stay whole, unless they have over 40 letters.
wrap_label <- function(text, columns, most = 4L) {
  if (nchar(text, "width") <= columns) {
    return(text)
  }
  unit <- r"((?:"(?=.{0,40}")(?:\\.|[^"\\])*"|" +|.))"
  end <- paste0(
    r"((?<!\p{Ll}{41})(?: +|$|(?<=[\pL\pN][_./])(?=\pL)|)",
    r"((?<=\p{Ll}{3})(?=\p{Lu}\p{Ll})|)",
    "(?<=[\u3040-\u9fff])(?![,}\"]))"
  )
  form <- r"([.]{3} \S+ more[}]$|(?:= )?(?>%s){1,40}?%s|.{1,%d})"
  word <- sprintf(form, unit, end, as.integer(columns))
  lines <- wrap_text(text, columns, word)
  if (length(lines) > most) {
    lines <- c(lines[seq_len(most - 1L)], paste0("...", lines[length(lines)]))
  }
  lines
}
