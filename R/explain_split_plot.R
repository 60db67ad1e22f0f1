#' @param object A result of `explain_split()`, or some of its rows, for
#'   `ggplot2::autoplot()`, which takes the arguments of `plot()` as `...`.
#' @param cex,palette,sub,ylim The size of text, the colours, the line under the
#'   title and the range of losses, as for [plot.cart_regressor()].
#' @rdname explain_split
#' @export
plot.cartreg_candidates <- function(
  x,
  ...,
  main = NULL,
  cex = NULL,
  palette = NULL,
  sub = NULL,
  ylim = NULL
) {
  check_dots(...)
  given <- given_options()
  draw_picture(view_picture(candidates_view, x, given, figure_room))
  invisible(x)
}

# nolint start: object_name_linter.
#' @rdname explain_split
#' @exportS3Method ggplot2::autoplot
autoplot.cartreg_candidates <- function(object, ...) {
  given <- passed_options(plot.cartreg_candidates, ...)
  as_ggplot(view_picture(candidates_view, object, given, ggplot_room))
}
# nolint end

candidates_view <- function(x, options) {
  work <- attr(x, "work")
  drawn <- c("variable", "threshold", "condition", "loss", "chosen")
  # Where each row is in the table of conditions.
  entry <- match(x[["condition"]], work$conditions$condition)
  if (is.null(work) || !all(drawn %in% names(x)) || anyNA(entry)) {
    abort(
      "argument",
      "`x` has lost a part of what `explain_split()` returned. To draw some ",
      "of its rows, choose them with `x[rows, ]`."
    )
  }
  shown <- x
  shown$entry <- entry
  shown <- shown[is.finite(x$loss), ]
  if (nrow(shown) == 0L) {
    abort("empty", "There are no candidate splits with a finite loss to draw.")
  }
  work$ranked <- work$predictors$levels
  for (variable in unique(work$conditions$variable[shown$entry])) {
    ranking <- level_ranking(work, variable)
    if (!is.null(ranking)) {
      own <- match(shown$entry, ranking$entry)
      shown$threshold[!is.na(own)] <- ranking$cut[own[!is.na(own)]]
      work$ranked[[variable]] <- ranking$levels
    }
  }
  candidates_picture(shown, work, options)
}

# The order of unordered levels in which each candidate is one cut: the node's
# `levels`, and each candidate's `entry` in the table of conditions and its
# `cut`. `NULL` if there is no such order, or too many levels to name.
level_ranking <- function(work, variable) {
  conditions <- work$conditions
  codes <- work$seen[[variable]]
  entry <- which(conditions$variable == variable)
  listed <- lengths(conditions$levels[entry]) > 0L
  if (!any(listed) || length(codes) > 100L) {
    return(NULL)
  }
  sets <- conditions$levels[entry[listed]]
  inside <- vapply(sets, function(set) codes %in% set, logical(length(codes)))
  # The further apart two levels are, the more candidates part them.
  apart <- function(from) colSums(t(inside) != inside[from, ])
  rank <- order(apart(which.max(apart(1L))))
  changes <- diff(inside[rank, , drop = FALSE]) != 0
  if (any(colSums(changes) != 1L)) {
    return(NULL)
  }
  cuts <- row(changes)[changes] + 0.5
  if (cuts[1L] > cuts[length(cuts)]) {
    rank <- rev(rank)
    cuts <- length(codes) + 1 - cuts
  }
  list(
    levels = work$predictors$levels[[variable]][codes[rank]],
    entry = entry,
    cut = replace(rep(Inf, length(entry)), listed, cuts)
  )
}

# A panel for each predictor, best first, as many as the figure can hold.
candidates_picture <- function(x, work, options) {
  all <- best_candidates(x)
  room <- options$room()
  most <- pmin(pmax(floor((room - c(3, 4)) / c(13, 10)), 1), c(5, 4))
  # A split that was set by hand is drawn however poor it is.
  taken <- x$variable[all] %in% x$variable[x$chosen]
  best <- all[sort(utils::head(order(!taken), prod(most)))]
  # A node's own loss has no penalty for terms, so cannot be set beside these.
  unsplit <- if (!has_equations(work$settings)) work$unsplit$loss
  inks <- view_inks(options$palette)
  columns <- floor(room[1L] / panel_grid(length(best), room)[2L] / 0.45) - 6
  panels <- lapply(best, candidate_panel, x, work, unsplit, inks, columns)
  shown <- c(any(x$chosen), !is.null(unsplit), any(is_second_way(x)))
  key <- new_key(
    c(chosen_label(x, work), "No split", "NA sent the other way")[shown],
    c(inks[["model"]], "line", inks[["data"]])[shown],
    dash = c(0L, 2L, 0L)[shown],
    shape = c(16L, NA, 1L)[shown]
  )
  if (length(best) == 1L) {
    note <- paste("Best:", panels[[1L]]$label)
    panels[[1L]]$label <- NULL
  } else {
    note <- "Each predictor's best split is above its panel."
    panels <- lapply(panels, among_panels, length(panels))
  }
  new_picture(
    paste0(
      "Candidate splits of node ", work$node,
      if (length(best) < length(all)) {
        sprintf(" (%d of %s)", length(best), count_of(length(all), "predictor"))
      }
    ),
    note,
    y = loss_axis(loss_name(work), c(x$loss, unsplit)),
    key = if (any(shown)) key,
    panels = panels
  )
}

# What the key calls the node's own split, which may not be the best one.
chosen_label <- function(x, work) {
  if (!identical(work$origin, "hand") || !any(x$chosen)) {
    return("Chosen")
  }
  condition <- lapply(work$conditions, `[`, x$entry[x$chosen][1L])
  paste("Set by hand:", short_conditions(condition, work$predictors, most = 30))
}

# A panel that shares its figure: with no title on its axis, and smaller dots.
among_panels <- function(panel, count) {
  panel$x$title <- ""
  panel$marks <- lapply(Filter(Negate(is.null), panel$marks), function(mark) {
    replace(mark, "size", mark$size * count^-0.15)
  })
  panel
}

# An axis of losses, in millions or more if that shortens its ticks.
loss_axis <- function(name, losses) {
  axis <- number_axis(paste0("Loss (", name, ")"), losses)
  units <- c(millions = 1e6, billions = 1e9, trillions = 1e12)
  unit <- utils::tail(units[units <= max(axis$at)], 1L)
  if (length(unit) == 0L || max(axis$at) >= 1e18) {
    return(axis)
  }
  ticks <- function(limits) {
    at <- number_ticks(limits)$at
    list(at = at, labels = with_commas(format_values(at / unname(unit), 6L)))
  }
  number_axis(paste0(axis$title, ", in ", names(unit)), losses, ticks)
}

# Which candidates are the worse of the two ways to send a cut's missing values.
is_second_way <- function(x) {
  ranked <- order(match(x$variable, x$variable), x$threshold, !x$chosen, x$loss)
  later <- ranked[-1L]
  earlier <- ranked[-length(ranked)]
  twin <- x$variable[later] == x$variable[earlier] &
    x$threshold[later] == x$threshold[earlier]
  seq_along(ranked) %in% later[which(twin)]
}

candidate_panel <- function(best, x, work, unsplit, inks, columns) {
  variable <- work$conditions$variable[x$entry[best]]
  predictor <- lapply(work$predictors, `[[`, variable)
  predictor$levels <- work$ranked[[variable]]
  own <- x[x$variable == x$variable[best], ]
  places <- candidate_places(predictor, own$threshold)
  at <- places$at
  second <- is_second_way(own)
  path <- which(is.finite(own$threshold) & !second)
  path <- path[order(at[path])]
  marks <- list(
    mark("rule", y = unsplit, colour = "line", dash = 2L),
    mark("rule", y = x$loss[x$chosen], colour = inks[["model"]], dash = 3L),
    mark(
      "dots",
      x = at[second],
      y = own$loss[second],
      shape = 1L,
      size = 0.8 * dot_size(sum(!second)),
      colour = inks[["data"]],
      alpha = 0.6
    ),
    if (length(path) > 1L) {
      mark("lines", x = at[path], y = own$loss[path], colour = inks[["data"]])
    },
    row_dots(at[!second], own$loss[!second], colour = inks[["data"]]),
    chosen_dot(at[own$chosen], own$loss[own$chosen], fill = inks[["model"]])
  )
  condition <- lapply(work$conditions, `[`, x$entry[best])
  label <- short_conditions(condition, work$predictors, most = columns)
  list(x = places$axis, marks = marks, label = label)
}

# Where a predictor's candidates stand along its axis. Returns a list of the
# `axis` and each candidate's place `at`.
candidate_places <- function(predictor, threshold) {
  cuts <- is.finite(threshold)
  if (!any(cuts)) {
    axis <- list(
      title = paste0(
        predictor$name, " (", count_of(length(cuts), "split"), ")"
      ),
      limits = padded_range(c(0.5, length(cuts) + 0.5)),
      at = double(),
      labels = character()
    )
    return(list(axis = axis, at = seq_along(cuts)))
  }
  axis <- predictor_axis(predictor, threshold[cuts])
  axis$optional <- predictor$kind == "category"
  only <- unique(threshold[cuts])
  if (length(only) == 1L && !isTRUE(axis$named)) {
    axis[c("at", "labels")] <- list(
      only,
      cut_text(written_cuts(only)$value, predictor)
    )
    axis$ticks <- NULL
  }
  # A cut at -Inf stands at the left edge.
  at <- pmax(threshold, axis$limits[1L])
  parts_missing <- threshold == Inf
  if (any(parts_missing)) {
    step <- diff(axis$limits / 10)
    inside <- isTRUE(axis$named) | axis$at < axis$limits[2L] - step
    at[parts_missing] <- axis$limits[2L] + step
    axis$at <- c(axis$at[inside], axis$limits[2L] + step)
    axis$labels <- c(axis$labels[inside], "NA")
    axis$limits[2L] <- axis$limits[2L] + 2 * step
    axis$ticks <- NULL
  }
  list(axis = axis, at = at)
}
