# Where everything goes in a picture of a tree. Nothing here touches a device:
# text is measured by a function that the caller gives. Results are in points
# from the top left corner, and working lengths in ems (units of the font size).

spacing <- c(line = 1.2, pad = 0.35, across = 0.45, down = 0.95, stack = 0.4)

# The widths that labels are wrapped at, in order of preference.
wrap_columns <- c(24L, 14L, 9L)

# Lay out as much of a branch as is legible. `part` has its top `node`, the
# `depth` allowed below that, and a `path` to open first. `sizes` are font
# sizes: the smallest, the smallest once branches collapse, and the largest.
# The result has the font's `size`, the `nodes` (see `place_nodes()`), matrices
# of the `top`, `width` and `height` of their `parts`, and the `lines` of text
# with their centres.
layout_tree <- function(fit, part, room, sizes, measure, look, at_most = "<=") {
  tree <- fit$tree
  # No more than this could fit, so the rest of the tree is never looked at.
  most <- ceiling(room / sizes[1L] / c(2.5, 6))
  splits <- opening_order(tree, part, most[1L], most[2L])
  crowded <- length(splits) == most[1L]
  if (crowded) {
    splits <- utils::head(splits, ceiling(room[1L] / sizes[2L] / 3))
  }
  nodes <- shown_nodes(tree, part$node, splits)
  leaves <- (branch_ends(tree)[nodes] - nodes) %/% 2L + 1L
  label <- tree_labels(fit, nodes, leaves, look, at_most)
  wraps <- unique(lapply(wrap_columns, label))
  wraps <- lapply(wraps, measure_lines, sizes[1L], measure)

  arrange <- function(count, lines, level) {
    place_nodes(tree, part$node, splits[seq_len(count)], lines, level)
  }
  largest <- function(plan) min(room / plan$extent, sizes[3L])
  best <- function(count) {
    plans <- c(
      lapply(wraps, arrange, count = count, level = TRUE),
      lapply(wraps, arrange, count = count, level = FALSE)
    )
    # Narrow labels and uneven leaves must earn their place with larger text.
    size <- vapply(plans, largest, 0)
    merit <- size * outer(0.92^seq_along(wraps), c(1, 0.8))
    plans[[which.max(merit + sizes[3L] * (size >= sizes[1L]))]]
  }
  # A path may have the smallest text, but no branch beside it may cause that.
  fits <- function(count) {
    beyond <- count >= length(part$path)
    legible <- function(lines) {
      largest(arrange(count, lines, beyond)) >= sizes[1L + beyond]
    }
    !is.null(Find(legible, wraps))
  }
  plan <- if (!crowded) best(length(splits))
  if (crowded || largest(plan) < sizes[1L + !is.null(part$path)]) {
    plan <- best(last_true(fits, min(1L, length(splits)), length(splits)))
  }

  # Widths are not quite proportional to size, so measure again at the real one.
  size <- largest(plan)
  repeat {
    lines <- measure_lines(plan$lines, size, measure)
    plan <- arrange(sum(plan$nodes$open), lines, plan$level)
    if (largest(plan) >= size || size < 1) {
      return(spread_plan(plan, room, size))
    }
    size <- 0.98 * size
  }
}

# The largest count that passes a test, by bisection, or else the least.
last_true <- function(test, least, most) {
  while (least < most) {
    middle <- (least + most + 1L) %/% 2L
    if (test(middle)) least <- middle else most <- middle - 1L
  }
  least
}

# The splits that might be drawn: the path, then level by level, best first.
opening_order <- function(tree, part, most, levels) {
  splitting <- function(nodes) nodes[!is.na(tree$right[nodes])]
  levels <- min(part$depth, levels)
  splits <- utils::head(splitting(part$path), levels)
  front <- splitting(part$node)
  while (length(front) > 0L && levels > 0L && length(splits) < most) {
    splits <- union(splits, front[order(-tree$penalty[front])])
    front <- splitting(c(front + 1L, tree$right[front]))
    levels <- levels - 1L
  }
  utils::head(splits, most)
}

shown_nodes <- function(tree, top, splits) {
  sort(c(top, splits + 1L, tree$right[splits]))
}

measure_lines <- function(lines, size, measure) {
  lines$width <- double(length(lines$text))
  for (at in split(seq_along(lines$text), lines$role)) {
    text <- unique(lines$text[at])
    width <- measure(text, size * lines$size[at[1L]], lines$font[at[1L]])
    lines$width[at] <- width[match(lines$text[at], text)] / size
  }
  lines
}

# Pack some nodes as closely as their labels allow. Returns a plan, whose
# `nodes` are a list of `id`, `parent` (an index), `open`, `collapsed`,
# `head_row`, `row` and `x`, and whose `extent` is its width and height.
place_nodes <- function(tree, top, splits, lines, level) {
  id <- shown_nodes(tree, top, splits)
  open <- id %in% splits
  head_row <- tree$depth[id] - tree$depth[top] + 1L
  nodes <- list(
    id = id,
    parent = match(tree$parent[id], id),
    open = open,
    collapsed = !open & !is.na(tree$right[id]),
    head_row = head_row,
    row = ifelse(open | !level, head_row, max(head_row))
  )
  lines$owner <- match(lines$node, id)
  used <- lines$part != "foot" | open[lines$owner] != (lines$role == "leaves")
  lines <- lapply(lines, `[`, which(used & !is.na(lines$owner)))
  parts <- part_sizes(lines, nodes)
  width <- parts$width
  height <- parts$height
  body <- pmax(
    width[, "box"] + 2 * parts$stack,
    width[, "foot"],
    width[, "tag"]
  )
  nodes$x <- pack_across(nodes, width[, "head"], body)
  nodes$reach <- pmax(width[, "head"], body) / 2
  rows <- max(nodes$row)
  heads <- group_max(height[, "head"], head_row, rows)
  below <- height[, "tag"] + height[, "box"] + parts$stack + height[, "foot"]
  bodies <- group_max(below, nodes$row, rows)
  list(
    nodes = nodes,
    lines = lines,
    parts = parts,
    heads = heads,
    bodies = bodies,
    level = level,
    extent = c(
      max(nodes$x + nodes$reach) - min(nodes$x - nodes$reach),
      sum(heads, bodies) + (rows - 1L) * spacing[["down"]]
    )
  )
}

group_max <- function(x, group, groups) {
  rank <- order(x)
  replace(double(groups), group[rank], x[rank])
}

part_sizes <- function(lines, nodes) {
  names <- c("head", "tag", "box", "foot")
  count <- length(nodes$id)
  cell <- lines$owner + count * (match(lines$part, names) - 1L)
  width <- height <- matrix(0, count, 4L, dimnames = list(NULL, names))
  width[] <- group_max(lines$width, cell, 4L * count)
  height[unique(cell)] <- spacing[["line"]] *
    rowsum(lines$size, cell, reorder = FALSE)
  width[, "box"] <- pmax(width[, "box"], 2)
  width <- width + rep(c(0.3, 0.3, 2 * spacing[["pad"]], 0.2), each = count)
  # The branch runs down the middle of a tag, whose id keeps to the left half.
  width[, "tag"] <- pmax(2 * width[, "tag"], width[, "box"] - 0.2)
  height <- height + (height > 0) * rep(c(0.1, 0, 0.45, 0.3), each = count)
  list(
    width = width,
    height = height,
    cell = cell,
    stack = nodes$collapsed * spacing[["stack"]]
  )
}

# Centre each parent over its children, and push sibling branches together. A
# branch's outline is how far it reaches to each side in each band, and each row
# has two bands: one for heads, and one for tags, boxes and feet. Returns each
# node's distance to the right of the top one.
pack_across <- function(nodes, head, body) {
  count <- length(head)
  parent <- nodes$parent
  left <- right <- matrix(-Inf, 2L * max(nodes$row), count)
  second <- integer(count)
  second[parent[-1L]] <- seq_len(count)[-1L]
  x <- double(count)
  for (i in rev(seq_len(count))) {
    if (nodes$open[i]) {
      a <- i + 1L
      b <- second[i]
      half <- (max(right[, a] + left[, b]) + spacing[["across"]]) / 2
      x[c(a, b)] <- c(-half, half)
      left[, i] <- pmax.int(left[, a] + half, left[, b] - half)
      right[, i] <- pmax.int(right[, a] - half, right[, b] + half)
    }
    bands <- (2L * nodes$head_row[i] - 1L):(2L * nodes$row[i])
    widths <- c(head[i], rep(0.4, length(bands) - 2L), body[i])
    left[bands, i] <- right[bands, i] <- widths / 2
  }
  for (i in seq_len(count)[-1L]) {
    x[i] <- x[i] + x[parent[i]]
  }
  x
}

# Spread a plan over the room, without letting a small tree fall apart.
spread_plan <- function(plan, room, size) {
  nodes <- plan$nodes
  parts <- plan$parts
  lines <- plan$lines
  ems <- room / size
  apart <- abs(outer(nodes$x, nodes$x, "-"))
  free <- ems[1L] - outer(nodes$reach, nodes$reach, "+")
  x <- nodes$x * max(1, min((free / apart)[apart > 0], 2))
  x <- x + (ems[1L] - max(x + nodes$reach) - min(x - nodes$reach)) / 2

  gaps <- length(plan$heads) - 1L
  spare <- max(0, ems[2L] - plan$extent[2L])
  gap <- spacing[["down"]] + min(spare / max(gaps, 1L), 4)
  # A row is: 45% of the gap, the fork, 50%, heads, 5%, tags, boxes and feet.
  bottom <- cumsum(plan$heads + plan$bodies + gap) - gap
  bottom <- bottom + (ems[2L] - bottom[gaps + 1L]) / 2
  tag <- bottom - plan$bodies
  head <- tag - 0.05 * gap - plan$heads
  box <- tag[nodes$row] + parts$height[, "tag"]
  top <- cbind(
    head = head[nodes$head_row] +
      (plan$heads[nodes$head_row] - parts$height[, "head"]) / 2,
    tag = tag[nodes$row],
    box = box,
    foot = box + parts$height[, "box"] + parts$stack
  )
  nodes$x <- size * x
  nodes$fork <- size * (head[nodes$head_row] - 0.5 * gap)

  step <- spacing[["line"]] * lines$size
  within <- stats::ave(step, parts$cell, FUN = function(step) {
    cumsum(step) - (step + sum(step)) / 2
  })
  # Ids, and the terms of an equation, line up on the left.
  term <- lines$role == "equation"
  block <- group_max(term * lines$width, lines$owner, length(x))[lines$owner]
  id <- lines$role == "id"
  block[id] <- parts$width[lines$owner[id], "tag"]
  lines$x <- size * (x[lines$owner] - (term | id) * (block - lines$width) / 2)
  lines$y <- size * ((top + parts$height / 2)[parts$cell] + within)
  list(
    size = size,
    nodes = nodes,
    parts = list(
      top = size * top,
      width = size * parts$width,
      height = size * parts$height
    ),
    lines = lines
  )
}
