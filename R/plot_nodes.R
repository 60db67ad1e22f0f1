# How a fit's nodes look, in the tree and in the partition alike.
#
# A look is a list of these, where `nodes` are node ids:
#   title           string: what kind of tree it is
#   holds           string: what a box holds, for the note
#   note            NULL, or a sentence on what the fills mean
#   show            the argument of plot()
#   savings         ways to make its boxes smaller, each more so than the last:
#                   lists of `brief` (how many lines of `detail` inner nodes
#                   keep), `terms` (how many an equation may show) or
#                   `rows_only` (TRUE to leave out weights and exposures)
#   trace           the colour or ink of a traced path
#   key, scale      as in a picture; one of them is NULL
#   fill(nodes)     their colours
#   text(nodes)     their predictions, in words
#   label(nodes)    the same, with how sure they are
#   shares(nodes)   NULL, or a matrix of the shares of the key's series
#   detail(nodes)   NULL, or those shares in words, with a newline between lines
#   row_text(row)   the prediction of one row from `route_frame()`

node_look <- function(fit, options, show) {
  look <- outcome_look(fit, options$palette, options$digits)
  if (is_guided(fit$settings)) {
    briefer <- Filter(function(saving) is.null(saving$terms), look$savings)
    look$savings <- c(
      list(list(terms = 2L), list(terms = 0L)),
      lapply(briefer, c, terms = 0L)
    )
    look$holds <- c(
      sub("^class$", "usual class", look$holds),
      "own terms"
    )
    look$note <- c(
      look$note,
      "A row takes the terms of its whole path. print() has the shared ones."
    )
  }
  last <- unlist(utils::tail(look$savings, 1L), recursive = FALSE)
  if (!is.null(node_sizes(fit, 1L)) && is.null(last$rows_only)) {
    look$savings <- c(look$savings, list(c(last, list(rows_only = TRUE))))
  }
  c(
    look,
    title = paste(tree_title(fit), "tree"),
    list(show = options$show %||% show)
  )
}

outcome_look <- function(fit, palette, digits) UseMethod("outcome_look")

#' @export
outcome_look.cart_regressor <- function(fit, palette, digits) {
  force(digits)
  value <- fit$tree$value
  leaf <- is_leaf(fit$tree)
  scale <- prediction_scale(fit, palette)
  text <- function(nodes) {
    value_text(value[nodes], value[nodes[leaf[nodes]]], digits)
  }
  longest <- max(0L, lengths(fit$tree$linear$slopes[leaf]))
  terms <- c(24L, 12L, 6L, 3L, 0L)
  list(
    savings = lapply(terms[terms < longest], function(n) list(terms = n)),
    trace = view_inks(NULL)[["model"]],
    holds = paste0(
      if (is.null(fit$exposure)) leaf_words(fit)$box else "rate",
      if (!is.na(fit$response$unit)) paste(" in", fit$response$unit)
    ),
    scale = scale,
    fill = function(nodes) shade(value[nodes], scale),
    text = text,
    label = text,
    shares = function(nodes) NULL,
    detail = function(nodes) NULL,
    row_text = function(row) {
      value_text(c(row$value, value[c(1L, row$leaf)]), digits = digits)[1L]
    }
  )
}

#' @export
outcome_look.cart_classifier <- function(fit, palette, digits) {
  classes <- fit$response$classes
  event <- event_of(fit)
  colours <- class_colours(classes, palette, event)
  shares <- node_shares(fit)
  best <- decide_classes(fit, shares)
  text <- function(nodes) label_text(classes)[best[nodes]]
  force(digits)
  look <- if (is.null(event)) {
    classes_look(fit, colours, shares, best, digits)
  } else {
    event_look(fit, colours[event], shares, digits)
  }
  label <- function(nodes) sprintf("%s (%s)", text(nodes), look$share(nodes))
  # Weights are left out before what was observed, and the event's rate last.
  savings <- if (is.null(node_sizes(fit, 1L))) {
    list(list(brief = 0L))
  } else {
    lines <- c(Inf, if (!is.null(event)) 1L, 0L)
    lapply(lines, function(n) list(brief = n, rows_only = TRUE))
  }
  c(
    look,
    list(
      savings = savings,
      trace = "text",
      key = new_key(classes, colours, shape = 15L),
      text = text,
      label = label,
      row_text = function(row) {
        if (!is_guided(fit$settings)) {
          return(label(row$leaf))
        }
        own <- row_shares(fit, row)
        class <- decide_classes(fit, own)
        sprintf(
          "%s (%s)",
          label_text(classes)[class],
          share_text(own[class], digits)
        )
      }
    )
  )
}

# A node has the colour of its class, and more of it the surer it is.
classes_look <- function(fit, colours, shares, best, digits) {
  count <- length(colours)
  own <- shares[cbind(seq_along(best), best)]
  # The shares of a few classes are all written out.
  few <- count <= 3L
  list(
    holds = c("class", if (few) "shares" else "class's share"),
    fill = function(nodes) {
      sure <- pmax(count * own[nodes] - 1, 0) / max(count - 1, 1)
      fade(colours[best[nodes]], 0.94 - 0.26 * sure)
    },
    share = function(nodes) {
      words <- share_text(own[nodes], digits)
      join_present(list(words, observed_text(fit, nodes, digits)))
    },
    shares = function(nodes) shares[nodes, , drop = FALSE],
    detail = function(nodes) {
      shown <- if (few) shares[nodes, ] else own[nodes]
      words <- matrix(share_text(c(shown), digits), length(nodes))
      words <- apply(words, 1L, paste, collapse = "  ")
      join_present(list(words, observed_text(fit, nodes, digits)), "\n")
    }
  )
}

# A node has the colour of the event, and more of it the higher its observed
# rate. A node without rows goes by its probabilities.
event_look <- function(fit, colour, shares, digits) {
  counts <- observed_counts(fit)
  some <- rowSums(counts) > 0
  shares[some, ] <- (counts / rowSums(counts))[some, ]
  rate <- shares[, event_of(fit)]
  threshold <- threshold_text(fit)
  # The power spreads the low rates that most leaves of a rare event have.
  depth <- (rate / max(rate, .Machine$double.xmin))^0.75
  list(
    holds = c("class", "observed rate (count)", "lift"),
    note = paste0(
      "The darker, the higher the rate of ", event_label(fit),
      if (!is.null(threshold)) paste(", which is", threshold), "."
    ),
    fill = function(nodes) {
      fade(rep(colour, length(nodes)), 1 - 0.62 * depth[nodes])
    },
    share = function(nodes) event_text(fit, nodes, digits)$rate,
    shares = function(nodes) shares[nodes, , drop = FALSE],
    detail = function(nodes) {
      words <- event_text(fit, nodes, digits)
      count <- sub(" of .*", "", words$count)
      rate <- ifelse(
        is.na(count),
        words$rate,
        paste0(words$rate, " (", count, ")")
      )
      join_present(list(rate, words$lift, words$model), "\n")
    }
  )
}
