# A fit keeps no labels of a column that it does not use, since they may be
# private. A verb that searches for other splits learns them from its data.

forget_labels <- function(fit) {
  labelled <- fit$predictors$kind %in% c("category", "ordered")
  if (any(labelled)) {
    labelled[model_predictors(fit)] <- FALSE
    fit$predictors$levels[labelled] <- list(character())
  }
  if (any(lengths(fit$terms$inputs$levels) > 0L)) {
    fit$terms$inputs$levels[unused_inputs(fit)] <- list(character())
  }
  fit
}

# Pruning can make a leaf of any node, so its equation is part of the model.
model_predictors <- function(fit) {
  used_predictors(fit, seq_along(fit$tree$n))
}

unused_inputs <- function(fit) {
  terms <- fit$predictors$term[model_predictors(fit)]
  needs <- c(fit$terms$needs[terms], role_columns(fit), fit$response$needs)
  which(!fit$terms$inputs$name %in% unlist(needs))
}

# Learns from the rows in use, for the predictors whose columns the frame has.
recall_labels <- function(fit, frame, used = NULL) {
  inputs <- fit$terms$inputs
  for (k in intersect(
    which(lengths(inputs$levels) == 0L),
    unused_inputs(fit)
  )) {
    x <- frame$columns[[inputs$name[k]]]
    fit$terms$inputs$levels[[k]] <- factor_levels(x)
  }
  p <- fit$predictors
  forgotten <- p$kind %in% c("category", "ordered") & lengths(p$levels) == 0L
  for (j in which(forgotten & frame$rows > 0L)) {
    if (all(fit$terms$needs[[p$term[j]]] %in% names(frame$columns))) {
      x <- predictor_values(fit, frame, j)[[1L]]
      x <- column_part(x, p, j, frame$argument)
      fit$predictors$levels[[j]] <- recall_levels(x, p, j, used, frame$argument)
    }
  }
  fit
}

recall_levels <- function(x, predictors, j, used, argument) {
  kind <- predictors$kind[j]
  if (all(is.na(x))) {
    return(character())
  }
  if (kind == "category" && is_text(x)) {
    x <- factor(x, ordered = FALSE)
  }
  learned <- learn_column(x, predictors$name[j], used)
  if (learned$kind != kind) {
    abort_kind(x, predictors$name[j], kind, learned$kind, argument)
  }
  learned$levels
}
