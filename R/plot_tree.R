# Draws a tree where plot_layout.R puts it.

#' @param fit A `cart_regressor`.
#' @param node,depth,highlight The arguments of `plot()`.
#' @param titles List from `check_titles()`.
#' @noRd
plot_tree <- function(fit, node, depth, highlight, titles) {
  tree <- fit$tree
  node <- check_number(node %||% 1, "node", 1, length(tree$n), whole = TRUE)
  part <- list(
    node = as.integer(node),
    depth = check_number(depth %||% Inf, "depth", whole = TRUE)
  )
  name <- value_name(fit)
  value <- paste0(
    if (is.null(fit$exposure)) leaf_model(fit$settings)$box_name else "rate",
    if (!is.na(fit$response$unit)) paste(" in", fit$response$unit)
  )
  shown <- c("id", value, "number of rows", names(node_sizes(fit, 1L)))
  shown <- sub(",,", ",", enumerate(shown, "", Inf), fixed = TRUE)
  notes <- paste0(
    count_of(tree$n[1L], "row"), ", ",
    count_of((length(tree$n) + 1) / 2, "leaf", "leaves"),
    ". Each node shows its ", shown, "."
  )
  notes <- c(notes, loss_note(fit))
  if (node > 1) {
    rule <- rule_text(fit, part$node, most_levels = 4L)
    notes <- c(notes, sprintf("From node %d: %s", part$node, rule))
  }
  if (!is.null(highlight)) {
    row <- route_one(fit, highlight)
    part$path <- path_between(tree, part$node, row$leaf)
    value <- value_text(c(row$value, tree$value[part$path]))[1L]
    notes <- c(
      notes,
      sprintf("The traced row ends in node %d: %s = %s", row$leaf, name, value)
    )
  }
  plot_canvas(
    titles$main %||% paste("Regression tree for", name),
    notes,
    draw_tree,
    fit[setdiff(names(fit), "training")],
    part,
    smallest = if (is.null(depth)) 7.5 else 4
  )
}

#' @param fit A `cart_regressor`.
#' @param highlight The argument of `plot()`.
#' @noRd
route_one <- function(fit, highlight) {
  frame <- new_frame(fit, highlight, "highlight")
  if (frame$rows != 1L) {
    abort(
      "argument",
      "`highlight` must be one row of data, such as `data[1, ]`, but has ",
      count_of(frame$rows, "row"), "."
    )
  }
  route_frame(fit, frame, rates = TRUE)
}

#' The ids of the nodes from one down to a leaf
#'
#' @param tree List: a fit's nodes.
#' @param top,leaf Integers: node ids.
#' @noRd
path_between <- function(tree, top, leaf) {
  path <- which(seq_along(tree$n) <= leaf & branch_ends(tree) >= leaf)
  if (!top %in% path) {
    abort(
      "argument",
      sprintf("The `highlight` row ends in node %d, ", leaf),
      sprintf("which is not under `node = %d`. Leave one of them out.", top)
    )
  }
  path[path >= top]
}

#' @param room Double vector: the width and height of the canvas.
#' @param fit A fit, without its training rows.
#' @param part List, as for `layout_tree()`.
#' @param smallest Number: the smallest font size, on a 12-point device.
#' @return A footnote, or `NULL`.
#' @noRd
draw_tree <- function(room, fit, part, smallest) {
  smallest <- smallest * graphics::par("ps") / 12
  # A tree that is folded anyway gets easier text, unless a depth was asked for.
  free <- is.infinite(part$depth)
  folded <- max(1.15 * smallest, free * 0.6 * font_size())
  layout <- layout_tree(
    fit,
    part,
    room,
    c(smallest, folded, max(1.1 * folded, 1.3 * font_size())),
    function(text, size, font) text_width(drawable(text), size, font),
    if (can_draw("\u2264")) "\u2264" else "<="
  )
  nodes <- layout$nodes
  traced <- nodes$id %in% part$path
  faded <- !traced & any(traced)
  fills <- fade(shade(fit$tree$value[nodes$id]), 0.7 * faded)
  draw_branches(layout, fit$tree$n[nodes$id], traced, faded)
  draw_boxes(layout, fills, traced, faded)

  lines <- layout$lines
  quiet <- lines$role %in% c("id", "fold") | faded[lines$owner]
  colour <- ifelse(lines$part == "box", inks[["dark"]], page_ink("text"))
  size <- layout$size * lines$size
  graphics::text(
    lines$x,
    lines$y + 0.35 * size,
    drawable(lines$text),
    adj = c(0.5, 0),
    cex = size / font_size(),
    font = lines$font,
    col = replace(colour, quiet, page_ink("note"))
  )
  if (any(nodes$folded)) {
    stacks <- nodes$id[nodes$folded]
    stacks <- stacks[order(!stacks %in% part$path, -fit$tree$n[stacks])]
    sprintf(
      "Stacks are folded branches. Open one with plot(fit, node = %d).",
      stacks[1L]
    )
  }
}

#' Join each node to its parent, leaving a gap for the condition
#'
#' @param layout List from `layout_tree()`.
#' @param rows Integer vector: each node's number of rows.
#' @param traced,faded Logical vectors: is it on the highlighted path, or off
#'   it?
#' @noRd
draw_branches <- function(layout, rows, traced, faded) {
  nodes <- layout$nodes
  top <- layout$parts$top
  bottom <- top + layout$parts$height
  colour <- fade(ifelse(traced, inks[["model"]], page_ink("line")), faded / 2)
  width <- layout$size / 12 * ifelse(traced, 3.5, 1.2 + 3 * rows / rows[1L])
  turn <- seq(0, pi / 2, length.out = 7L)
  for (i in setdiff(order(traced, rows), 1L)) {
    parent <- nodes$parent[i]
    from <- nodes$x[parent]
    to <- nodes$x[i]
    fork <- nodes$fork[i]
    radius <- min(0.45 * layout$size, abs(to - from))
    corner <- to - sign(to - from) * radius * (1 - sin(turn))
    graphics::lines(
      c(from, from, corner, to, NA, to, to),
      c(
        bottom[parent, "foot"],
        fork,
        fork + radius * (1 - cos(turn)),
        top[i, "head"],
        NA,
        bottom[i, "head"],
        top[i, "box"]
      ),
      col = colour[i],
      lwd = width[i],
      lty = 1L,
      lend = "butt"
    )
  }
}

#' @param layout List from `layout_tree()`.
#' @param fills Character vector: each node's colour.
#' @param traced,faded Logical vectors, as for `draw_branches()`.
#' @noRd
draw_boxes <- function(layout, fills, traced, faded) {
  nodes <- layout$nodes
  width <- layout$parts$width[, "box"]
  height <- layout$parts$height[, "box"]
  y <- layout$parts$top[, "box"] + height / 2
  border <- ifelse(traced, inks[["model"]], fade(page_ink("note"), 0.2))
  border <- fade(border, 0.6 * faded)
  radius <- 0.35 * layout$size
  angle <- rep(0:3, each = 5L) * pi / 2 + seq(0, pi / 2, length.out = 5L)
  across <- rep(c(1, -1, -1, 1), each = 5L)
  down <- rep(c(1, 1, -1, -1), each = 5L)
  for (i in seq_along(fills)) {
    behind <- if (nodes$folded[i]) c(1, 0.5, 0) else 0
    for (shift in behind * spacing[["stack"]] * layout$size) {
      graphics::polygon(
        nodes$x[i] +
          shift +
          across * (width[i] / 2 - radius) +
          radius * cos(angle),
        y[i] + shift + down * (height[i] / 2 - radius) + radius * sin(angle),
        col = fills[i],
        border = border[i],
        lty = 1L,
        lwd = if (traced[i]) layout$size / 4.5 else 0.8
      )
    }
  }
}
