#' @rdname explain_split
#' @export
plot.cartreg_candidates <- function(x, ..., main = NULL) {
  check_dots(...)
  title <- check_titles(main, NULL, NULL)$main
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
  title <- title %||% paste("Candidate splits of node", work$node)
  with_device(plot_candidates(shown, work, title))
  invisible(x)
}

#' The order of unordered levels in which each candidate is one cut
#'
#' @param work List: the attribute of a result of `explain_split()`.
#' @param variable Integer: the index of a predictor.
#' @return A list of the node's `levels` in that order, and each candidate's
#'   `entry` in the table of conditions and its `cut`. `NULL` if there is no
#'   such order, or too many levels to name.
#' @noRd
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

#' Draw a panel for each predictor, best first, as many as the device can hold
#'
#' @param x Rows of a result of `explain_split()`, with their `entry`.
#' @param work List: its attribute, with each predictor's levels as `ranked`.
#' @param title String.
#' @noRd
plot_candidates <- function(x, work, title) {
  best <- best_candidates(x)
  # A node's own loss has no charges, so cannot be set beside these.
  unsplit <- if (!leaf_model(work$settings)$charged) work$unsplit$loss
  y <- loss_axis(loss_name(work), c(x$loss, unsplit))
  key <- c(
    if (any(x$chosen)) "Orange: chosen.",
    if (!is.null(unsplit)) "Dashed: no split.",
    if (any(is_second_way(x))) "Hollow: missing values sent the other way."
  )
  if (length(best) == 1L) {
    return(plot_candidate_panel(x, work, best, y, unsplit, title, key))
  }

  grid <- panel_grid(length(best), grDevices::dev.size())
  if (prod(grid) < length(best)) {
    title <- paste0(
      title, " (", prod(grid), " of ", count_of(length(best), "predictor"), ")"
    )
    best <- best[seq_len(prod(grid))]
  }
  old <- graphics::par(c("mfrow", "cex", "mex", "mar", "oma"))
  on.exit(graphics::par(old))
  graphics::par(mfrow = grid)
  graphics::par(cex = 0.9, mar = c(3.4, 0.6, 2, 0.6))
  # The panels share one axis of losses, which stands in the outer margin.
  indent <- 0.8 + max(text_width(y$labels, font_size())) / font_size() / 1.2
  graphics::par(oma = c(0, indent + 1.3, 3.4, 0.4))
  bare <- utils::modifyList(y, list(title = "", labels = rep("", length(y$at))))
  for (row in best) {
    plot_candidate_panel(x, work, row, bare, unsplit, "", NULL)
    if (graphics::par("mfg")[2L] == 1L) {
      graphics::axis(
        2L,
        y$at,
        y$labels,
        tick = FALSE,
        las = 1L,
        cex.axis = 0.9,
        col.axis = page_ink("note"),
        mgp = c(3, 0.5, 0)
      )
    }
  }
  graphics::mtext(y$title, 2L, indent - 0.1, TRUE, cex = 0.9, las = 0L)
  redrawn(draw_heading, title, paste(key, collapse = " "), outer = TRUE)
}

#' An axis of losses, in millions or more if that shortens its ticks
#'
#' @param name String: what the loss is called.
#' @param losses Double vector.
#' @noRd
loss_axis <- function(name, losses) {
  axis <- number_axis(paste0("Loss (", name, ")"), losses)
  units <- c(millions = 1e6, billions = 1e9, trillions = 1e12)
  unit <- utils::tail(units[units <= max(axis$at)], 1L)
  if (length(unit) == 1L && max(axis$at) < 1e18) {
    axis$title <- paste0(axis$title, ", in ", names(unit))
    axis$labels <- with_commas(format_values(axis$at / unname(unit), 6L))
  }
  axis
}

#' Which candidates are the worse of the two ways to send a cut's missing values
#'
#' @param x Rows of a result of `explain_split()`.
#' @noRd
is_second_way <- function(x) {
  ranked <- order(match(x$variable, x$variable), x$threshold, !x$chosen, x$loss)
  later <- ranked[-1L]
  earlier <- ranked[-length(ranked)]
  twin <- x$variable[later] == x$variable[earlier] &
    x$threshold[later] == x$threshold[earlier]
  seq_along(ranked) %in% later[which(twin)]
}

#' Rows and columns for panels that are near square and large enough to read
#'
#' @param count Number of panels wanted.
#' @param size Double vector: the device's width and height in inches.
#' @noRd
panel_grid <- function(count, size) {
  most <- pmin(pmax(floor((size - c(0, 0.6)) / 1.9), 1), c(5, 4))
  count <- min(count, prod(most))
  columns <- seq(ceiling(count / most[2L]), most[1L])
  rows <- ceiling(count / columns)
  at <- which.max(pmin(size[1L] / columns, 1.3 * size[2L] / rows))
  c(rows[at], columns[at])
}

#' Draw the candidates of one predictor
#'
#' @param x Rows of a result of `explain_split()`.
#' @param work List, as for `plot_candidates()`.
#' @param best Integer: the row of that predictor's best candidate.
#' @param y The axis of losses.
#' @param unsplit Number: the node's own loss, or `NULL`.
#' @param title String.
#' @param key Character vector: what to add to the note under the title.
#' @noRd
plot_candidate_panel <- function(x, work, best, y, unsplit, title, key) {
  variable <- work$conditions$variable[x$entry[best]]
  predictor <- lapply(work$predictors, `[[`, variable)
  predictor$levels <- work$ranked[[variable]]
  own <- x[x$variable == x$variable[best], ]
  places <- candidate_places(predictor, own$threshold)
  condition <- short_conditions(
    lapply(work$conditions, `[`, x$entry[best]),
    work$predictors,
    most = floor(72 * graphics::par("fin")[1L] / font_size() / 0.4) - 6
  )
  note <- paste(c(paste("Best:", condition), key), collapse = "   ")
  plot_axes(places$axis, y, title, note, list())
  graphics::abline(h = unsplit, col = page_ink("line"), lty = 2L)
  graphics::abline(h = x$loss[x$chosen], col = inks[["model"]], lty = 3L)

  second <- is_second_way(own)
  graphics::points(
    places$at[second],
    own$loss[second],
    cex = 0.9 * point_size(sum(!second)),
    col = fade(inks[["data"]], 0.4)
  )
  path <- which(is.finite(own$threshold) & !second)
  path <- path[order(places$at[path])]
  graphics::lines(places$at[path], own$loss[path], col = inks[["data"]])
  draw_points(places$at[!second], own$loss[!second])
  graphics::points(
    places$at[own$chosen],
    own$loss[own$chosen],
    pch = 21L,
    cex = 2,
    col = "white",
    bg = inks[["model"]]
  )
}

#' Where a predictor's candidates stand along its axis
#'
#' @param predictor List: one predictor.
#' @param threshold Double vector: the candidates' thresholds.
#' @return A list of the `axis` and each candidate's place `at`.
#' @noRd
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
    axis[c("at", "labels")] <- list(only, cut_text(only, predictor))
  }
  # A cut at -Inf stands at the left edge.
  at <- pmax(threshold, axis$limits[1L])
  parts_gaps <- threshold == Inf
  if (any(parts_gaps)) {
    step <- diff(axis$limits / 10)
    inside <- isTRUE(axis$named) | axis$at < axis$limits[2L] - step
    at[parts_gaps] <- axis$limits[2L] + step
    axis$at <- c(axis$at[inside], axis$limits[2L] + step)
    axis$labels <- c(axis$labels[inside], "NA")
    axis$limits[2L] <- axis$limits[2L] + 2 * step
  }
  list(axis = axis, at = at)
}
