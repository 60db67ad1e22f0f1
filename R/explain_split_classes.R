# The sums behind the losses of a classifier's candidates.

# The weight of each class in a node, and left of each candidate. Returns a list
# of `node`, a named vector, and `left`, a matrix of candidates by classes that
# is `NA` where a condition is abridged. Both have only the classes that are in
# the node.
candidate_classes <- function(fit, rows, conditions) {
  classes <- fit$response$classes
  count <- function(group, groups) {
    count_classes(group, rows$y, rows$weights, c(groups, length(classes)))
  }
  left <- matrix(NA_real_, length(conditions$node), length(classes))
  for (at in split(seq_along(conditions$node), conditions$variable)) {
    x <- rows$columns[[conditions$variable[at[1L]]]]
    values <- sort(unique(x))
    last <- length(values) + 1L
    counts <- count(match(x, values, last), last)
    own <- lapply(conditions, `[`, at)
    left[at, ] <- passing_counts(own, values, counts[-last, , drop = FALSE]) +
      outer(own$missing, counts[last, ])
  }
  node <- stats::setNames(count(1L, 1L)[1L, ], classes)
  list(node = node[node > 0], left = left[, node > 0, drop = FALSE])
}

# With two classes: the event's observed rate on the `left` and `right` of each
# candidate, and the `text` for the node and the two sides of any `chosen` one.
observed_sides <- function(fit, rows, conditions, chosen) {
  label <- fit$response$classes[event_of(fit)]
  if (length(label) == 0L) {
    return(NULL)
  }
  rows$weights <- case_weights(rows)
  classes <- candidate_classes(fit, rows, conditions)
  sides <- child_counts(list(classes = classes), seq_along(conditions$node))
  stats_of <- function(counts) {
    events <- rowSums(counts[, names(classes$node) == label, drop = FALSE])
    total <- rowSums(counts)
    list(events = events, total = total, rate = events / total)
  }
  shown <- lapply(sides, function(counts) counts[chosen, , drop = FALSE])
  shown <- unname(rbind(classes$node, shown$left, shown$right))
  c(
    lapply(sides, function(counts) stats_of(counts)$rate),
    list(text = seen_event_text(fit, stats_of(shown)))
  )
}

# The weight of each class among the observed values that pass some conditions.
passing_counts <- function(conditions, values, counts) {
  up_to <- apply(rbind(0, counts), 2L, cumsum)
  dim(up_to) <- dim(counts) + 1:0
  upper <- replace(conditions$upper, is.na(conditions$upper), Inf)
  passing <- up_to[findInterval(upper, values) + 1L, , drop = FALSE]
  for (i in which(lengths(conditions$levels) > 0L)) {
    passes <- values %in% conditions$levels[[i]] != conditions$negated[i]
    passing[i, ] <- colSums(counts[passes, , drop = FALSE])
  }
  passing[!conditions$observed, ] <- 0
  passing[conditions$omitted > 0L, ] <- NA
  passing
}

# Both children of some candidates. Returns a list of two matrices of candidates
# by classes.
child_counts <- function(work, at) {
  node <- work$classes$node
  left <- work$classes$left[at, , drop = FALSE]
  right <- t(node - t(left))
  right[right < 1e-12 * sum(node)] <- 0
  list(left = left, right = right)
}

weight_text <- function(x) format_number(x, 4L)

impurity_sum <- function(counts, impurity) {
  counts <- counts[counts > 0]
  shares <- rbind(counts / sum(counts))
  value <- impurity$losses(list(counts = shares, shares = shares))
  fractions <- paste0(weight_text(counts), "/", weight_text(sum(counts)))
  paste(impurity$sum(fractions), "=", format_number(value, 4L))
}

class_opening <- function(x, work) {
  node <- work$classes$node
  criterion <- criterion_of(work$settings)
  size <- if (work$weighted) "weight" else "rows"
  held <- paste0(label_text(names(node)), " (", weight_text(node), ")")
  c(
    paragraph(paste0("Classes, with their ", size, ": ", toString(held), ".")),
    sprintf("Observed: %s.", work$observed[1L]),
    paste0(
      "Unsplit, the ", criterion$label, " is ", criterion$impurity$formula, ":"
    ),
    sum_lines("", impurity_sum(node, criterion$impurity)),
    paragraph(
      paste0(
        "A loss is the ", if (work$weighted) "weight" else "count of rows",
        " times that: here ",
        loss_text(work$unsplit$loss, x), "."
      ),
      search_sentences(work)
    )
  )
}

# A sum on indented lines, broken before its operators.
sum_lines <- function(label, sum) {
  indent <- 2L + nchar(label)
  room <- getOption("width", 80L) - 1L - indent
  lines <- wrap_text(sum, room, ".+?( (?=[-=] )|$)")
  paste0(pad(c(paste0("  ", label), character(length(lines) - 1L))), lines)
}

# The column of a classifier's table that adds up the children's losses.
class_columns <- function(x, work, at) {
  children <- child_counts(work, at)
  sizes <- lapply(children, rowSums)
  impurities <- c(x$left_loss[at] / sizes$left, x$right_loss[at] / sizes$right)
  impurities <- matrix(format_addends(round(impurities, 4L)), ncol = 2L)
  side <- function(k) {
    counts <- children[[k]]
    size <- weight_text(sizes[[k]])
    if (ncol(counts) <= 4L) {
      each <- matrix(weight_text(counts), nrow(counts))
      size <- paste0("(", apply(each, 1L, paste, collapse = "+"), ")")
    }
    loss <- format_number(x[[paste0(names(children)[k], "_loss")]][at], 7L)
    text <- paste(size, "x", impurities[, k])
    c(names(children)[k], ifelse(is.na(sizes[[k]]), loss, text))
  }
  list(paste(format(side(1L), justify = "right"), "+", pad(side(2L))))
}

chosen_class_lines <- function(x, work) {
  if (!any(x$chosen)) {
    return(NULL)
  }
  criterion <- criterion_of(work$settings)
  children <- child_counts(work, which(x$chosen))
  sums <- vapply(children, impurity_sum, "", criterion$impurity)
  c(
    paste0("The ", criterion$label, " of the chosen split's children:"),
    sum_lines("left:  ", sums[[1L]]),
    sum_lines("right: ", sums[[2L]]),
    sprintf("Observed on the %s %s.", c("left: ", "right:"), work$observed[-1L])
  )
}
