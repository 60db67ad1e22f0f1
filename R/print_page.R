# A guided tree in print: the shared terms, and then each node with its own.

page_length <- 66L

# `nodes` are the first nodes of a branch, and `used` lines are taken already.
page_lines <- function(fit, nodes, used) {
  model <- shown_model(fit)
  room <- getOption("width", 80L)
  legend <- unlist(lapply(page_legend(fit), wrap_text, room))
  above <- if (length(nodes) > 0L) path_between(fit$tree, 1L, nodes[1L])
  nodes <- setdiff(c(above, nodes), 1L)
  shared <- node_terms(fit, 1L, model)
  table <- shared_table(shared, room)
  tree <- page_tree_lines(fit, nodes, model, room)
  left <- page_length - used - length(legend)
  if (length(c(table, tree)) > left) {
    # Lines are filled, if that is what keeps the model on one page.
    packed <- wrapped_pieces(run_on(term_phrases(shared)), room, 2L, TRUE)
    filled <- page_tree_lines(fit, nodes, model, room, TRUE)
    if (length(c(packed, filled)) <= left) {
      tree <- filled
      table <- if (length(c(table, tree)) > left) packed else table
    }
  }
  spare <- left - length(c(table, tree))
  gap <- if (!spare %in% 0:1) ""
  parts <- Filter(length, list(table, tree))
  c(legend, unlist(lapply(parts, function(lines) c(gap, lines))))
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
    sub(" +$", "", wrapped_pieces(pieces, room, min(width + 2L, room %/% 3L)))
  }
  unlist(Map(lines, heads, shared$terms), use.names = FALSE)
}

page_tree_lines <- function(fit, nodes, model, room, filled = FALSE) {
  steps <- node_conditions(fit, nodes, merged = FALSE)
  heads <- sprintf("[%d] %s:", nodes, condition_text(steps, fit$predictors))
  depth <- pmin(fit$tree$depth[nodes] - 1L, deepest_indent)
  sizes <- sprintf("(n = %s)", format_count(fit$tree$n[nodes]))
  lines <- function(node, head, depth, size) {
    own <- term_phrases(node_terms(fit, node, model))
    pieces <- run_on(c(intercept_text(fit, node, model), own))
    pieces <- c(head, pieces, if (is_leaf(fit$tree)[node]) size)
    guide <- strrep("| ", depth)
    paste0(guide, wrapped_pieces(pieces, room - nchar(guide), 2L, filled))
  }
  unlist(Map(lines, nodes, heads, depth, sizes), use.names = FALSE)
}

# The phrases of several predictors in one run.
run_on <- function(phrases) {
  last <- utils::head(cumsum(lengths(phrases)), -1L)
  phrases <- as.character(unlist(phrases))
  replace(phrases, last, paste0(phrases[last], ";"))
}

# Lines that break between pieces, and within a piece's list of levels if it is
# too wide, or if they are to be `filled`.
wrapped_pieces <- function(pieces, room, indent, filled = FALSE) {
  wide <- filled | text_columns(pieces) > room - indent
  broken <- strsplit(pieces[wide], "(?<=,) ", perl = TRUE)
  pieces <- as.character(unlist(replace(as.list(pieces), wide, broken)))
  fill_lines(pieces, room, seq_along(pieces) > 1L, indent)
}
