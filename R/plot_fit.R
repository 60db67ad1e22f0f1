# The view of a tree's predictions over its one or two predictors.
#
# Here an axis (see plot_axes.R) also has `variable`, the index of its
# predictor, and `values`, the places of the rows along it. If its ticks are
# levels, it has their `codes`.

#' @param fit A `cart_regressor`.
#' @param frame List from `as_frame()`, or `NULL`.
#' @param titles List from `check_titles()`.
#' @noRd
plot_fit <- function(fit, frame, titles) {
  variables <- plotted_predictors(fit)
  if (is.null(frame)) {
    abort(
      "argument",
      "`type = \"fit\"` needs `data`, because a fit keeps no copy of its ",
      "predictors. Write `plot(fit, type = \"fit\", data = your_data)`."
    )
  }
  columns <- encode_frame(fit, frame, variables)
  y <- new_response(fit, frame)
  y <- y / (new_exposure(fit, frame, y) %||% 1)
  fit$response$name <- value_name(fit)
  shown <- !is.na(y)
  for (j in variables) {
    unseen <- fit$predictors$kind[j] %in% labelled_kinds & columns[[j]] == 0
    shown <- shown & is.finite(columns[[j]]) & !unseen
  }
  if (!any(shown)) {
    abort(
      "empty",
      sprintf("There is nothing to draw: no row of `%s` ", frame$argument),
      "has both a response and known, finite values of ",
      enumerate(fit$predictors$name[variables]), "."
    )
  }
  columns <- lapply(columns, `[`, shown)
  axes <- lapply(seq_along(variables), function(k) {
    fit_axis(fit, variables[k], columns, k)
  })
  leaves <- which(is_leaf(fit$tree))
  conditions <- node_conditions(fit, leaves)
  gaps <- length(unique(conditions$node[!conditions$observed]))
  note <- paste0(
    count_of(length(leaves), "leaf", "leaves"),
    if (gaps > 0L) {
      sprintf(" (%s for missing values, not drawn)", format_count(gaps))
    },
    ". Dots are the ",
    count_of(sum(shown), if (all(shown)) "row" else "complete row"),
    if (!all(shown)) paste(" of", format_count(length(shown))), "."
  )
  draw <- if (length(axes) == 1L) plot_steps else plot_partition
  with_room_for_levels(axes, draw(fit, axes, y[shown], note, titles))
}

plotted_predictors <- function(fit) {
  names <- fit$predictors$name
  variables <- seq_along(names)
  if (length(variables) > 2L) {
    variables <- used_predictors(fit)
  }
  if (!length(variables) %in% 1:2) {
    abort(
      "argument",
      "`type = \"fit\"` draws one or two predictors, but this tree uses ",
      if (length(variables) == 0L) "none" else enumerate(names[variables]),
      ". Fit a tree on one or two, or use `type = \"observed\"`."
    )
  }
  variables
}

#' @param fit A `cart_regressor`.
#' @param variable Integer: the index of a predictor.
#' @param columns List of the encoded columns of the rows to draw.
#' @param side Integer: 1 for the bottom, 2 for the left.
#' @noRd
fit_axis <- function(fit, variable, columns, side) {
  predictor <- lapply(fit$predictors, `[[`, variable)
  values <- columns[[variable]]
  axis <- predictor_axis(predictor, values)
  if (isTRUE(axis$named)) {
    axis$codes <- if (predictor$kind == "category") {
      levels_by_prediction(fit, variable, columns)
    } else {
      axis$at
    }
    axis$labels <- axis$labels[axis$codes]
    values <- match(values, axis$codes)
    # Multiples of an irrational number scatter rows without random numbers.
    turn <- c(0.7548776662, 0.5698402910)[side]
    values <- values + 0.6 * ((seq_along(values) * turn + 0.5) %% 1 - 0.5)
  }
  c(axis, list(variable = variable, values = values))
}

#' A predictor's level codes, from the lowest mean prediction to the highest
#'
#' Each level is tried in the same rows, so those that the tree treats alike end
#' up side by side.
#'
#' @inheritParams fit_axis
#' @noRd
levels_by_prediction <- function(fit, variable, columns) {
  codes <- seq_along(fit$predictors$levels[[variable]])
  rows <- round(seq(1, length(columns[[variable]]), length.out = 100L))
  grid <- lapply(columns, function(x) rep(x[rows], length(codes)))
  grid[[variable]] <- rep(as.double(codes), each = 100L)
  value <- route_columns(fit, grid, 100L * length(codes), leaves = FALSE)$value
  order(colMeans(matrix(value, 100L)))
}

#' The stretches of an axis that each leaf covers
#'
#' @param fit A `cart_regressor`.
#' @param axis An axis.
#' @return A data frame of `leaf`, `from` and `to`. A leaf has a row for each
#'   run of adjacent levels, and none if it is out of view or only for missing
#'   values.
#' @noRd
leaf_spans <- function(fit, axis) {
  leaf <- which(is_leaf(fit$tree))
  all <- node_conditions(fit, leaf)
  own <- which(all$variable == axis$variable)
  rule <- lapply(all, `[`, own[match(leaf, all$node[own])])
  shift <- if (isTRUE(axis$named)) 0.5 else 0
  edge <- function(cut) if (shift > 0) floor(cut) + shift else cut
  spans <- data.frame(
    leaf = leaf,
    from = pmax(edge(rule$lower), axis$limits[1L], na.rm = TRUE),
    to = pmin(edge(rule$upper), axis$limits[2L], na.rm = TRUE)
  )
  observed <- !rule$observed %in% FALSE
  listed <- lengths(rule$levels) > 0L
  runs <- lapply(which(listed & observed), function(i) {
    inside <- xor(axis$codes %in% rule$levels[[i]], rule$negated[i])
    change <- diff(c(FALSE, inside, FALSE))
    from <- which(change > 0L) - shift
    to <- which(change < 0L) - shift
    data.frame(leaf = rep(leaf[i], length(from)), from = from, to = to)
  })
  spans <- do.call(rbind, c(list(spans[observed & !listed, ]), runs))
  spans[spans$from < spans$to, ]
}

#' Predictions at some places on the axes
#'
#' @param fit A `cart_regressor`.
#' @param axes List of axes.
#' @param places List of double vectors, one for each axis.
#' @noRd
predict_at <- function(fit, axes, places) {
  columns <- vector("list", length(fit$predictors$name))
  for (k in seq_along(axes)) {
    named <- isTRUE(axes[[k]]$named)
    columns[[axes[[k]]$variable]] <- if (named) {
      as.double(axes[[k]]$codes[round(places[[k]])])
    } else {
      places[[k]]
    }
  }
  route_columns(fit, columns, length(places[[1L]]), leaves = FALSE)$value
}

#' @param fit A `cart_regressor`.
#' @param axes List of one or two axes.
#' @param y Double vector: the rows' responses.
#' @param note String: the line under the title.
#' @param titles List from `check_titles()`.
#' @noRd
plot_steps <- function(fit, axes, y, note, titles) {
  axis <- axes[[1L]]
  spans <- leaf_spans(fit, axis)
  spans <- spans[order(spans$from), ]
  if (leaf_model(fit$settings)$flat || isTRUE(axis$named)) {
    x <- rbind(spans$from, spans$to)
    value <- rep(predict_at(fit, axes, list(colMeans(x))), each = 2L)
  } else {
    # An equation bends where it meets its limits.
    share <- seq(1e-4, 1, length.out = 60L)
    x <- outer(1 - share, spans$from) + outer(share, spans$to)
    value <- predict_at(fit, axes, list(c(x)))
  }
  plot_axes(
    axis,
    number_axis(response_title(fit), c(y, value)),
    paste("Predicted", fit$response$name, "by", axis$title),
    note,
    titles
  )
  draw_points(axis$values, y)
  ink <- inks[["model"]]
  if (!isTRUE(axis$named)) {
    graphics::lines(c(x), value, col = ink)
  }
  graphics::lines(
    c(rbind(x, NA)),
    c(rbind(matrix(value, nrow(x)), NA)),
    col = ink,
    lwd = if (nrow(spans) > 50L) 1.5 else 3.5,
    lend = "butt"
  )
}

#' @inheritParams plot_steps
#' @noRd
plot_partition <- function(fit, axes, y, note, titles) {
  across <- axes[[1L]]
  up <- axes[[2L]]
  cells <- merge(leaf_spans(fit, across), leaf_spans(fit, up), by = "leaf")
  cells$value <- fit$tree$value[cells$leaf]
  # A few extreme rows must not use up the scale.
  key <- number_axis("", c(stats::quantile(y, c(0.05, 0.95)), cells$value))
  plot_axes(
    across,
    up,
    paste("Predicted and observed", response_title(fit)),
    note,
    titles
  )
  flat <- leaf_model(fit$settings)$flat
  if (!flat) {
    share <- (seq_len(300L) - 0.5) / 300
    grid <- expand.grid(
      across$limits[1L] + share * diff(across$limits),
      up$limits[2L] - share * diff(up$limits)
    )
    fills <- shade(predict_at(fit, axes, grid), key$limits)
    graphics::rasterImage(
      matrix(fills, 300L, byrow = TRUE),
      across$limits[1L],
      up$limits[1L],
      across$limits[2L],
      up$limits[2L],
      interpolate = FALSE
    )
  }
  cells$fill <- shade(cells$value, key$limits)
  graphics::rect(
    cells$from.x,
    cells$from.y,
    cells$to.x,
    cells$to.y,
    col = if (flat) cells$fill else NA,
    border = if (nrow(cells) <= 1000L) "white" else NA,
    lwd = if (nrow(cells) <= 50L) 2 else 0.5
  )
  graphics::points(
    across$values,
    up$values,
    pch = 21L,
    cex = point_size(length(y)),
    bg = shade(y, key$limits),
    col = if (length(y) <= 2000L) inks[["dark"]] else NA,
    lwd = 0.6
  )
  if (flat && nrow(cells) <= 50L) {
    redrawn(label_cells, cells)
  }
  redrawn(draw_shade_key, key)
}

#' Write its prediction in each cell that has room
#'
#' @param cells Data frame of the cells' edges, `value` and `fill`.
#' @noRd
label_cells <- function(cells) {
  text <- value_text(cells$value)
  cex <- 0.9 * zoom(Inf)
  half_x <- graphics::strwidth(text, cex = cex, font = 2L) /
    2 +
    graphics::strwidth("0", cex = cex / 3)
  half_y <- graphics::strheight("0", cex = cex) * 0.85
  roomy <- cells$to.x - cells$from.x > 2 * half_x &
    cells$to.y - cells$from.y > 2 * half_y
  x <- cells$from.x / 2 + cells$to.x / 2
  y <- cells$from.y / 2 + cells$to.y / 2
  x[!roomy] <- NA
  graphics::rect(
    x - half_x,
    y - half_y,
    x + half_x,
    y + half_y,
    col = "white",
    border = NA
  )
  graphics::text(x, y, text, cex = cex, font = 2L, col = inks[["dark"]])
}

#' Draw the scale of shades in the right margin
#'
#' @param key An axis over the values.
#' @noRd
draw_shade_key <- function(key) {
  usr <- graphics::par("usr")
  place <- function(value) {
    usr[3L] + diff(usr[3:4]) * ((value - key$limits[1L]) / diff(key$limits))
  }
  edges <- seq(key$limits[1L], key$limits[2L], length.out = 51L)
  line <- graphics::xinch(graphics::par("csi") * graphics::par("mex"))
  fills <- shade(edges[-1L], key$limits)
  graphics::rect(
    usr[2L] + 0.3 * line,
    place(edges[-51L]),
    usr[2L] + 0.9 * line,
    place(edges[-1L]),
    col = fills,
    border = fills,
    xpd = TRUE
  )
  graphics::axis(
    4L,
    place(key$at),
    key$labels,
    tick = FALSE,
    las = 0L,
    mgp = c(3, 0.8, 0),
    cex.axis = 0.8 * zoom(1.15),
    col.axis = page_ink("note")
  )
}
