# A guided tree in print: the shared terms, and then each node with its own.

page_length <- 66L

# `nodes` are the first nodes of a branch, and `used` lines are taken already.
page_lines <- function(fit, nodes, used) {
  model <- shown_model(fit)
  room <- getOption("width", 80L)
  legend <- wrap_text(paste(page_legend(fit), collapse = " "), room)
  above <- if (length(nodes) > 0L) path_between(fit$tree, 1L, nodes[1L])
  shared <- node_terms(fit, 1L, model)
  tree <- page_tree_lines(fit, setdiff(c(above, nodes), 1L), model, room)
  table <- shared_table(shared, room)
  left <- page_length - used - length(c(legend, tree))
  if (length(table) > left) {
    # The predictors run on, if that is what keeps the model on one page.
    packed <- fill_lines(run_on(term_phrases(shared)), room, FALSE)
    table <- if (length(packed) <= left) packed else table
  }
  parts <- Filter(length, list(legend, table, tree))
  gap <- if (left - length(table) >= 2L) ""
  c(legend, unlist(lapply(parts[-1L], function(lines) c(gap, lines))))
}

shared_table <- function(shared, room) {
  typical <- sub("(.+)", "(\\1)", shared$typical)
  heads <- sub(" $", "", paste(shared$name, typical))
  # One long name must not push all the terms aside.
  widths <- text_columns(heads)
  width <- max(widths[widths <= 26L], 0L)
  heads <- paste0(heads, strrep(" ", pmax(width - widths, 0L) + 1L))
  lines <- function(head, terms) {
    pieces <- c(head, with_ending(terms, ","))
    wrapped_pieces(pieces, room, min(width + 2L, room %/% 3L))
  }
  unlist(Map(lines, heads, shared$terms), use.names = FALSE)
}

page_tree_lines <- function(fit, nodes, model, room) {
  steps <- node_conditions(fit, nodes, merged = FALSE)
  heads <- sprintf("[%d] %s:", nodes, condition_text(steps, fit$predictors))
  depth <- pmin(fit$tree$depth[nodes] - 1L, deepest_indent)
  sizes <- sprintf("(n = %s)", format_count(fit$tree$n[nodes]))
  lines <- function(node, head, depth, size) {
    own <- term_phrases(node_terms(fit, node, model))
    pieces <- run_on(c(intercept_text(fit, node, model), own))
    guide <- strrep("| ", depth)
    paste0(guide, wrapped_pieces(c(head, pieces, size), room - nchar(guide)))
  }
  unlist(Map(lines, nodes, heads, depth, sizes), use.names = FALSE)
}

# The phrases of several predictors in one run.
run_on <- function(phrases) {
  last <- utils::head(cumsum(lengths(phrases)), -1L)
  phrases <- as.character(unlist(phrases))
  replace(phrases, last, paste0(phrases[last], ";"))
}

# Lines that break between pieces, and within one only if it is too wide.
wrapped_pieces <- function(pieces, room, indent = 4L) {
  pieces <- as.list(pieces)
  wide <- text_columns(unlist(pieces)) > room - indent
  pieces[wide] <- strsplit(unlist(pieces[wide]) %||% "", "(?<=,) ", perl = TRUE)
  pieces <- unlist(pieces)
  fill_lines(pieces, room, seq_along(pieces) > 1L, indent)
}
