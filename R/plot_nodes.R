# How a fit's nodes look, in the tree and in the partition alike.
#
# A look is a list of these, where `nodes` are node ids:
#   title           string: what kind of tree it is
#   holds           string: what a box holds, for the note
#   show            the argument of plot()
#   savings         ways to make its boxes smaller, each more so than the last:
#                   lists of `brief` (TRUE if inner nodes leave their shares to
#                   their bar), `terms` (how many an equation may show) or
#                   `rows_only` (TRUE to leave out weights and exposures)
#   trace           the colour or ink of a traced path
#   key, scale      as in a picture; one of them is NULL
#   fill(nodes)     their colours
#   text(nodes)     their predictions, in words
#   label(nodes)    the same, with how sure they are
#   shares(nodes)   NULL, or a matrix of the shares of the key's series
#   detail(nodes)   NULL, or those shares in words
#   row_text(row)   the prediction of one row from `route_frame()`

node_look <- function(fit, options, show) {
  look <- outcome_look(fit, options$palette, options$digits)
  if (!is.null(node_sizes(fit, 1L))) {
    last <- unlist(utils::tail(look$savings, 1L), recursive = FALSE)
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
  colours <- class_colours(classes, palette)
  shares <- node_shares(fit)
  best <- likeliest(shares)
  top <- shares[cbind(seq_along(best), best)]
  force(digits)
  # The shares of a few classes are all written out.
  few <- length(classes) <= 3L
  text <- function(nodes) label_text(classes)[best[nodes]]
  label <- function(nodes) {
    sprintf("%s (%s)", text(nodes), share_text(top[nodes], digits))
  }
  list(
    savings = list(list(brief = TRUE)),
    trace = "text",
    holds = c("class", if (few) "shares" else "top share"),
    key = new_key(classes, colours, shape = 15L),
    fill = function(nodes) {
      sure <- (length(classes) * top[nodes] - 1) / max(length(classes) - 1, 1)
      fade(colours[best[nodes]], 0.94 - 0.26 * sure)
    },
    text = text,
    label = label,
    shares = function(nodes) shares[nodes, , drop = FALSE],
    detail = function(nodes) {
      shown <- if (few) shares[nodes, ] else top[nodes]
      words <- matrix(share_text(c(shown), digits), length(nodes))
      apply(words, 1L, paste, collapse = "  ")
    },
    row_text = function(row) label(row$leaf)
  )
}
