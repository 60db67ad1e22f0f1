#' Print or summarise a tree
#'
#' `print()` shows a short header and one if-then rule for each leaf, or the
#' indented tree. Cut points are the model's own numbers, and predictions are
#' rounded. `summary()` fits on one screen: the header, the leaves' sizes, the
#' residuals and the most important predictors.
#'
#' A rule names its levels in full, and wraps at `getOption("width")`.
#' [cartreg-data] says where missing values and new levels go.
#'
#' The header says how the size was chosen, and gives any held-out score first.
#' It scores the tree by its own criterion: RMSE and R-squared for squared
#' error, and otherwise the loss and the share "explained", which is 1 less the
#' tree's loss over that of its root. With `counts`, `n` counts cases. The rules
#' of a weighted fit show each leaf's weight. With an exposure they show its
#' rate, its exposure and its events (for Tweedie, its total), both times any
#' weights.
#'
#' A classifier's header has its accuracy and Brier score (see
#' [class_metrics()]), and the accuracy of always guessing the largest class.
#' With `costs` it has the mean cost too, and that of the cheapest guess.
#' `summary()` has the confusion matrix in place of the residuals.
#'
#' With two classes, each rule says what was observed of the
#' [event][set_decision], whichever class it predicts: its rate, its count, and
#' its lift, which is that rate over the whole table's. Where the model's
#' probability of the event differs, it follows as "predicted", or as "weighted"
#' if it is of reweighted classes. With more classes, a rule has the probability
#' of the class that it predicts and, under class weights or priors, that
#' class's observed share.
#'
#' A guided tree prints its shared terms and then its indented tree, in either
#' `style` and whatever the `digits`: see [cartreg-guided].
#'
#' A leaf that `monotone` keeps from its own mean, rate, quantile or share is
#' marked "held from" that value, and a Poisson or Tweedie leaf of zeros alone
#' "no events". Splits from [set_split()] are listed under the rules.
#'
#' @param x,object A fit from [cart_regressor()] or [cart_classifier()].
#' @param n A whole number of rules, or leaves, to show, or `Inf` for all.
#' @param digits A whole number: the significant digits of predictions and
#'   probabilities. If `NULL`, enough to tell the leaves apart, and to show the
#'   rate of a rare class. Cuts are never rounded.
#' @param style A string: `"rules"`, or `"tree"` for a line for each node, with
#'   its id and the condition that leads to it, indented by its depth.
#' @param node A whole number: the id of the node whose branch is shown, as in
#'   [tree_nodes()].
#' @param ... Ignored by `print()`; must be empty for `summary()`.
#' @return `print()` returns `x`, invisibly. `summary()` returns an object that
#'   prints.
#' @seealso [tree_rules()] for the rules as a table.
#' @examples
#' fit <- cart_regressor(Ozone ~ ., airquality)
#' fit
#' print(fit, style = "tree")
#' print(fit, style = "tree", node = 2)
#' summary(fit)
#' @name print.cart_regressor
#' @aliases summary.cart_regressor
#' @export
print.cart_tree <- function(
  x,
  n = 25,
  ...,
  digits = NULL,
  style = "rules",
  node = 1
) {
  x <- as_current(x)
  digits <- if (!is.null(digits)) check_digits(digits, "digits")
  tree <- x$tree
  style <- check_choice(style, "style", c("rules", "tree"))
  node <- as.integer(check_number(node, "node", 1, length(tree$n), TRUE))
  branch <- node:branch_ends(tree)[node]
  leaves <- branch[is_leaf(tree)[branch]]
  shown <- utils::head(leaves, check_number(n, "n", whole = TRUE))
  hidden <- length(leaves) - length(shown)
  header <- header_lines(x)
  unlisted <- if (length(shown) > 0L) unlisted_line(x)
  nodes <- branch[branch <= max(shown, 0L)]
  writeLines(c(
    header,
    "",
    if (node > 1L) {
      paragraph(paste0("From node ", node, ": ", rule_text(x, node)))
    },
    if (is_guided(x$settings)) {
      page_lines(x, nodes, length(c(header, "", unlisted)))
    } else if (style == "tree") {
      tree_lines(x, nodes, digits)
    } else {
      rule_lines(x, shown, digits)
    },
    hand_lines(x, shown),
    if (any(!is.na(tree$held_from[shown]) & !lacks_events(x, shown))) {
      "Held: `monotone` keeps such a leaf from the value of its own rows."
    },
    if (any(lacks_events(x, shown))) {
      "No events: such a leaf predicts just above 0. See ?\"cartreg-losses\"."
    },
    if (hidden > 0L) {
      c(
        paste0(
          "... and ", count_of(hidden, "more rule"),
          ". See all with print(fit, n = Inf) or tree_rules(fit),"
        ),
        "or get a smaller tree with prune_tree() or max_leaves."
      )
    },
    unlisted
  ))
  invisible(x)
}

lacks_events <- function(fit, leaves) {
  criterion_of(fit$settings)$least == 0 & fit$tree$held_from[leaves] %in% 0
}

# What follows each node's prediction.
node_notes <- function(fit, nodes, digits) {
  details <- rule_details(fit, nodes, digits)
  notes <- paste0("(", join_present(details$facts), ")")
  held <- which(!is.na(fit$tree$held_from[nodes]) & is_leaf(fit$tree)[nodes])
  marks <- paste("held from", details$held[held])
  marks[lacks_events(fit, nodes[held])] <- "no events"
  replace(notes, held, paste0(notes[held], "  ", marks))
}

rule_lines <- function(fit, leaves, digits = NULL) {
  if (length(leaves) == 0L) {
    return(character())
  }
  name <- if (is.null(fit$exposure)) one_line(fit$response$name) else "rate"
  outcome <- paste(name, "=", leaf_text(fit, leaves, digits))
  size <- node_notes(fit, leaves, digits)
  if (identical(leaves, 1L)) {
    return(outcome_lines(fit, leaves, paste("always", name), size, digits))
  }
  rules <- rule_text(fit, leaves, breaks = TRUE)
  width <- getOption("width", 80L) - 3L
  ending <- paste0("  then ", pad(outcome), "  ", size)
  room <- width - max(text_columns(ending))
  # Endings stand beside the rules, unless that would break a condition or leave
  # too narrow a strip.
  whole <- if (room < 36L) rules else strsplit(rules, "\n", fixed = TRUE)
  if (any(text_columns(unbroken(unlist(whole))) > room)) {
    lines <- vapply(wrap_rules(rules, width), paste, "", collapse = "\n   ")
    outcome <- outcome_lines(fit, leaves, paste("  then", name), size, digits)
    return(paste0("if ", lines, "\n", outcome))
  }
  lines <- wrap_rules(rules, room)
  last <- cumsum(lengths(lines))
  lines <- unlist(lines)
  lines[last] <- paste0(pad(lines)[last], ending)
  starts <- seq_along(lines) %in% c(1L, last + 1L)
  paste0(ifelse(starts, "if ", "   "), lines)
}

# What leaves predict, with a long equation broken between its phrases.
outcome_lines <- function(fit, leaves, start, size, digits) {
  if (!has_equations(fit$settings)) {
    outcome <- paste0(start, " = ", leaf_text(fit, leaves, digits))
    long <- text_columns(paste(outcome, size)) >= getOption("width", 80L)
    return(paste0(outcome, ifelse(long, "\n       ", "  "), size))
  }
  one <- function(leaf, size) {
    pieces <- equation_phrases(fit, leaf, digits = digits)
    last <- length(pieces)
    pieces[1L] <- paste(start, "=", pieces[1L])
    pieces[last] <- paste0(pieces[last], "  ", size)
    lines <- fill_lines(pieces, getOption("width", 80L), seq_len(last) > 1L)
    paste(lines, collapse = "\n")
  }
  mapply(one, leaves, size)
}

# Break rules between conditions, and a condition that is too long between its
# levels. Returns a list with the lines of each rule.
wrap_rules <- function(rules, room) {
  lines <- as.list(unbroken(rules))
  long <- text_columns(unbroken(rules)) > room
  lines[long] <- lapply(strsplit(rules[long], "\n", fixed = TRUE), function(x) {
    wide <- text_columns(unbroken(x)) > room
    pieces <- as.list(unbroken(x))
    pieces[wide] <- strsplit(x[wide], "\t", fixed = TRUE)
    fill_lines(unlist(pieces), room, sequence(lengths(pieces)) > 1L)
  })
  lines
}

# Put as many pieces on each line as fit. An `inner` piece that starts a line is
# indented.
fill_lines <- function(pieces, room, inner, indent = 4L) {
  inner <- rep_len(inner, length(pieces))
  widths <- text_columns(pieces)
  starts <- logical(length(pieces))
  used <- Inf
  for (i in seq_along(pieces)) {
    used <- used + 1L + widths[i]
    if (used > room) {
      starts[i] <- TRUE
      used <- widths[i] + indent * inner[i]
    }
  }
  pieces[starts & inner] <- paste0(strrep(" ", indent), pieces[starts & inner])
  unname(vapply(split(pieces, cumsum(starts)), paste, "", collapse = " "))
}

unbroken <- function(rules) gsub("[\t\n]", " ", rules)
