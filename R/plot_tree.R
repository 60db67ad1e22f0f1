# The view of the tree itself. plot_labels.R has its words, plot_layout.R their
# places, and plot_tree_marks.R the drawing.

tree_view <- function(fit, options) {
  # The picture is kept with the device, so it holds no training rows.
  bare <- replace(fit, "training", list(NULL))
  tree <- fit$tree
  node <- check_number(options$node %||% 1, "node", 1, length(tree$n), TRUE)
  part <- list(
    node = as.integer(node),
    depth = check_number(options$depth %||% Inf, "depth", whole = TRUE)
  )
  look <- node_look(bare, options, c("id", "n"))
  notes <- c(contents_note(fit, look), look$note, loss_note(fit))
  if (node > 1) {
    rule <- rule_text(fit, part$node, most_levels = 4L)
    notes <- c(notes, sprintf("From node %d: %s", part$node, rule))
  }
  if (!is.null(options$highlight)) {
    row <- route_one(fit, options$highlight)
    part$path <- path_between(tree, part$node, row$leaf)
    notes <- c(
      notes,
      sprintf(
        "The traced row ends in node %d: %s = %s",
        row$leaf,
        value_name(fit),
        look$row_text(row)
      )
    )
  }
  whole <- mark(
    "fitted",
    x = 0,
    y = 0,
    x2 = 1,
    y2 = 1,
    draw = tree_marks,
    fit = bare,
    part = part,
    look = look
  )
  title <- paste(look$title, "for", value_name(fit))
  new_picture(title, notes, list(whole), key = look$key)
}

contents_note <- function(fit, look) {
  tree <- fit$tree
  shown <- c(
    if ("id" %in% look$show) "id",
    look$holds,
    if ("n" %in% look$show) "number of rows",
    if ("percent" %in% look$show) "share of the rows"
  )
  paste0(
    count_of(tree$n[1L], "row"), ", ",
    count_of((length(tree$n) + 1) / 2, "leaf", "leaves"),
    ". Each node shows its ", enumerate(shown, "", Inf), "."
  )
}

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
