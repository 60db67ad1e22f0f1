# Draws a tree where plot_layout.R puts it.

tree_marks <- function(page, tree) {
  footer <- max(0.75 * page$size, page$smallest)
  layout <- fitted_layout(tree, page, 1.4 * footer)
  id <- layout$nodes$id
  traced <- id %in% tree$part$path
  state <- list(
    traced = traced,
    faded = !traced & any(traced),
    trace = ink(tree$look$trace, page),
    zoom = layout$size / page$size,
    back = page$inks[["page"]]
  )
  fills <- fade(tree$look$fill(id), 0.7 * state$faded, state$back)
  c(
    branch_marks(layout, tree$fit$tree$n[id], state, page),
    box_marks(layout, fills, state, page),
    list(
      share_bars(layout, tree$look, state),
      word_mark(layout, fills, state),
      footer_mark(layout, tree, footer, page)
    )
  )
}

# The layout that shows the most of a tree. Returns a list from `layout_tree()`.
fitted_layout <- function(tree, page, footer) {
  # A tree that must collapse gets easier text, unless a depth was asked for.
  free <- is.infinite(tree$part$depth)
  smallest <- page$smallest * if (free) 1 else 0.6
  collapsed <- max(1.15 * smallest, free * 0.6 * page$size)
  lay_out <- function(saving, spare) {
    layout <- layout_tree(
      tree$fit,
      tree$part,
      pmax(page$room - c(0, spare), 1),
      c(smallest, collapsed, max(1.1 * collapsed, 1.3 * page$size)),
      text_width,
      c(tree$look, saving),
      if (can_draw("\u2264")) "\u2264" else "<="
    )
    c(layout, saving)
  }
  # Smaller boxes are better than collapsed branches. Equations are dense, so
  # they need the easier text for as long as there are terms to leave out.
  ways <- c(list(NULL), tree$look$savings)
  terms <- vapply(ways, function(way) way$terms %||% Inf, 0)
  dense <- terms > min(terms)
  needed <- 0.9 * ifelse(dense, collapsed, smallest)
  for (i in seq_along(ways)) {
    layout <- lay_out(ways[[i]], footer * !is.null(ways[[i]]$terms))
    if (!any(layout$nodes$collapsed) && layout$size >= needed[i]) {
      return(layout)
    }
  }
  layouts <- lapply(ways, lay_out, footer)
  legible <- pmin(vapply(layouts, `[[`, 0, "size") / needed, 1)
  drawn <- vapply(layouts, function(layout) length(layout$nodes$id), 0)
  layouts[[order(-drawn, -legible)[1L]]]
}

# Join each node to its parent, leaving a gap for the condition. `state` says
# which nodes are `traced` or `faded`, and has the colours of the `trace` and
# the `back`ground, and the `zoom` of the text against the page's.
branch_marks <- function(layout, rows, state, page) {
  nodes <- layout$nodes
  top <- layout$parts$top
  bottom <- top + layout$parts$height
  colour <- ifelse(state$traced, state$trace, page$inks[["line"]])
  colour <- fade(colour, state$faded / 2, state$back)
  share <- rows / max(rows[1L], 1)
  width <- state$zoom * ifelse(state$traced, 3.5, 1.2 + 3 * share)
  turn <- seq(0, pi / 2, length.out = 7L)
  lapply(setdiff(order(state$traced, rows), 1L), function(i) {
    parent <- nodes$parent[i]
    from <- nodes$x[parent]
    to <- nodes$x[i]
    fork <- nodes$fork[i]
    radius <- min(0.45 * layout$size, abs(to - from))
    corner <- to - sign(to - from) * radius * (1 - sin(turn))
    mark(
      "lines",
      x = c(from, from, corner, to, NA, to, to),
      y = c(
        bottom[parent, "foot"],
        fork,
        fork + radius * (1 - cos(turn)),
        top[i, "head"],
        NA,
        bottom[i, "head"],
        top[i, "box"]
      ),
      colour = colour[i],
      width = width[i]
    )
  })
}

box_marks <- function(layout, fills, state, page) {
  nodes <- layout$nodes
  width <- layout$parts$width[, "box"]
  height <- layout$parts$height[, "box"]
  y <- layout$parts$top[, "box"] + height / 2
  border <- fade(page$inks[["note"]], 0.2, state$back)
  border <- ifelse(state$traced, state$trace, border)
  border <- fade(border, 0.6 * state$faded, state$back)
  radius <- 0.35 * layout$size
  angle <- rep(0:3, each = 5L) * pi / 2 + seq(0, pi / 2, length.out = 5L)
  across <- rep(c(1, -1, -1, 1), each = 5L)
  down <- rep(c(1, 1, -1, -1), each = 5L)
  copies <- 1L + 2L * nodes$collapsed
  behind <- rep(copies, copies) - sequence(copies)
  box <- function(i, shift) {
    mark(
      "area",
      x = nodes$x[i] +
        shift +
        across * (width[i] / 2 - radius) +
        radius * cos(angle),
      y = y[i] + shift + down * (height[i] / 2 - radius) + radius * sin(angle),
      fill = fills[i],
      colour = border[i],
      width = if (state$traced[i]) 2.7 * state$zoom else 0.8
    )
  }
  shifts <- behind / 2 * spacing[["stack"]] * layout$size
  Map(box, rep(seq_along(fills), copies), shifts)
}

# A bar across each box, divided as its classes are.
share_bars <- function(layout, look, state) {
  shares <- look$shares(layout$nodes$id)
  if (is.null(shares)) {
    return(NULL)
  }
  bars <- which(layout$lines$role == "bar")
  y <- layout$lines$y[bars[order(layout$lines$owner[bars])]]
  width <- layout$parts$width[, "box"] - 2 * spacing[["pad"]] * layout$size
  end <- layout$nodes$x + width * (stacked(shares) - 0.5)
  some <- which(shares > 0)
  node <- row(shares)[some]
  colours <- look$key$colour[col(shares)[some]]
  mark(
    "boxes",
    x = (end - width * shares)[some],
    y = y[node] - 0.28 * layout$size,
    x2 = end[some],
    y2 = y[node] + 0.28 * layout$size,
    fill = fade(colours, 0.7 * state$faded[node], state$back)
  )
}

# The running sums along each row of a matrix.
stacked <- function(shares) shares %*% upper.tri(diag(ncol(shares)), TRUE)

word_mark <- function(layout, fills, state) {
  lines <- layout$lines
  quiet <- lines$role %in% c("id", "leaves") | state$faded[lines$owner]
  colour <- ifelse(lines$part == "box", ink_on(fills)[lines$owner], "text")
  colour[lines$role == "hand"] <- state$trace
  mark(
    "text",
    x = lines$x,
    y = lines$y,
    text = lines$text,
    size = state$zoom * lines$size,
    font = lines$font,
    colour = replace(colour, quiet, "note")
  )
}

footer_mark <- function(layout, tree, size, page) {
  text <- collapse_note(layout, tree) %||% terms_note(layout, tree)
  if (is.null(text)) {
    return(NULL)
  }
  text <- text[1L + (text_width(text[1L], size) > page$room[1L])]
  mark(
    "text",
    x = 0,
    y = page$room[2L] - 0.5 * size,
    text = text,
    size = fitting_size(text, page$room[1L], size, 1L, 0.5) / page$size,
    adj = 0,
    colour = "note"
  )
}

# A footer in a long and a short form, or `NULL`.
collapse_note <- function(layout, tree) {
  stacks <- layout$nodes$id[layout$nodes$collapsed]
  if (length(stacks) == 0L) {
    return(NULL)
  }
  nodes <- tree$fit$tree
  top <- tree$part$node
  levels <- max(nodes$depth[top:branch_ends(nodes)[top]]) - nodes$depth[top]
  drawn <- max(nodes$depth[layout$nodes$id]) - nodes$depth[top]
  sprintf(
    c(
      "Stacks are collapsed. Open a branch with node = %d, or more with %s.",
      "Stacks are collapsed: try node = %d or %s."
    ),
    stacks[order(!stacks %in% tree$part$path, -nodes$n[stacks])][1L],
    paste("depth =", min(levels, drawn + 1L))
  )
}

terms_note <- function(layout, tree) {
  if (is.null(layout$terms)) {
    return(NULL)
  }
  leaves <- layout$nodes$id[!layout$nodes$open]
  largest <- leaves[which.max(tree$fit$tree$n[leaves])]
  ways <- paste0(
    "coef()", if (length(leaves) > 1L) paste(" or node =", largest), "."
  )
  shown <- if (layout$terms > 0L) "the terms that gain most" else "their means"
  c(
    paste0("Leaves show ", shown, ". For the equations, use ", ways),
    paste("For the equations, use", ways)
  )
}
