# Lays a tree out as nested tests, for any language.
#
# Of the two children of a split, one is tested and opens a block of its own.
# The other needs no test, and continues the block that its parent is in. So
# each split is tested once, and each block ends in one untested leaf:
#
#   if a:                     WHEN a THEN CASE
#       if b: return 1          WHEN b THEN 1
#       return 2                ELSE 2 END
#   if c: return 3            WHEN c THEN 3
#   return 4                  ELSE 4
#
# The child that needs fewer levels is the tested one. A branch then needs k
# levels (its Strahler number) only if it has 2^k leaves, however deep it is.

# `first` and `second` are each node's children, which come after it, or NA in a
# leaf. On a tie `first` is tested. The result has an element for each line,
# in order:
#   node     a leaf, or a node that opens a block
#   tested   FALSE for the leaf that ends a block
#   opens    whether a block follows
#   block    the node that opened the line's block, or 1 for the outermost
#   level    how many blocks are around the line
#   height   how many levels the node's own branch needs
nested_branches <- function(first, second) {
  count <- length(first)
  inner <- which(!is.na(first))
  height <- integer(count)
  size <- rep(1L, count)
  for (i in rev(inner)) {
    if (height[first[i]] > height[second[i]]) {
      lower <- second[i]
      second[i] <- first[i]
      first[i] <- lower
    }
    height[i] <- max(height[first[i]] + 1L, height[second[i]])
    size[i] <- 1L + size[first[i]] + size[second[i]]
  }
  tested <- seq_len(count) %in% first
  place <- block <- level <- c(1L, rep(NA_integer_, count - 1L))
  for (i in inner) {
    children <- c(first[i], second[i])
    place[children] <- place[i] + 1L + c(0L, size[first[i]])
    block[children] <- if (tested[i]) i else block[i]
    level[children] <- level[i] + tested[i]
  }
  node <- order(place, na.last = NA)
  node <- node[tested[node] | is.na(first[node])]
  list(
    node = node,
    tested = tested[node],
    opens = !is.na(first[node]),
    block = block[node],
    level = level[node],
    height = height[node]
  )
}

# A tie goes to the child without the missing values, whose test is shorter.
tree_branches <- function(tree) {
  left <- ifelse(is_leaf(tree), NA_integer_, seq_along(tree$right) + 1L)
  nested_branches(
    ifelse(tree$missing_left, tree$right, left),
    ifelse(tree$missing_left, left, tree$right)
  )
}

# For each node, what holds for those rows of its parent that go to it.
step_conditions <- function(fit, nodes) {
  core(core_conditions(fit$tree, lengths(fit$predictors$levels), nodes, FALSE))
}

# The lines as one `CASE`. `tests` and `outcomes` have an element for each line.
# The result is NULL for a row where any of `unless` holds.
sql_case <- function(lines, tests, outcomes, unless = NULL) {
  if (length(lines$node) == 1L && length(unless) == 0L) {
    return(outcomes)
  }
  # The parser of SQLite before 3.46 overflows at about 16 levels. So a block
  # that needs 8 or more is not opened, and each of its lines repeats its test.
  unfolded <- lines$opens & lines$height >= 8L
  opener <- match(lines$block, lines$node)
  for (i in which(unfolded)) {
    own <- which(opener == i)
    tests[own] <- ifelse(
      lines$tested[own],
      paste(tests[i], "AND", tests[own]),
      tests[i]
    )
    lines$tested[own] <- TRUE
    inside <- i:max(own)
    lines$level[inside] <- lines$level[inside] - 1L
  }
  indent <- strrep("  ", pmax(lines$level - 1L, 0L))
  outcomes[lines$opens] <- "CASE"
  text <- ifelse(
    lines$tested,
    paste0(indent, "  WHEN ", tests, " THEN ", outcomes),
    paste0(indent, "  ELSE ", outcomes, "\n", indent, "END")
  )
  guards <- sprintf("  WHEN %s THEN NULL", unless)
  paste(c("CASE", guards, text[!unfolded]), collapse = "\n")
}

# The lines as statements. Each `opening` ends in an `if`, and each of the
# `outcomes` in a `return`.
code_blocks <- function(lines, opening, outcomes, lang) {
  whole <- paste0(opening, "\n", indented(outcomes, lang$indent), lang$close)
  text <- ifelse(lines$opens, opening, ifelse(lines$tested, whole, outcomes))
  ends <- !lines$tested & lines$level > 1L
  text[ends] <- paste0(indented(text[ends], lang$indent), lang$close)
  for (at in split(seq_along(text), lines$level - ends)) {
    depth <- lines$level[at[1L]] - ends[at[1L]] - 1L
    text[at] <- indented(text[at], strrep(lang$indent, depth))
  }
  text
}

indented <- function(text, by) gsub("(?m)^(?=.)", by, text, perl = TRUE)
