# From the call of an entry point to a fit.

# `class` names the entry point, `call` is its matched call, and `env` is its
# environment, which holds the arguments.
fit_call <- function(class, call, env) {
  named <- as.character(names(call))
  capture <- function(name, how) do.call(how, list(as.name(name)), envir = env)
  by_row <- named[named %in% names(column_roles)]
  names(by_row) <- by_row
  by_row <- lapply(by_row, capture, rlang::enquo)
  written <- if ("y" %in% named) capture("y", rlang::enquo0)
  call <- stored_call(call, env, by_row, class)
  settings <- call_settings(env, named, class)
  threads <- check_threads(env$threads)
  absent <- eval(
    quote(c(missing(x), missing(y), missing(formula), missing(data))),
    env
  )
  given <- mget(c("x", "y", "formula", "data")[!absent], env)
  roles <- argument_roles(given, class)
  names(call)[match(names(given), named)] <- roles
  names(given) <- roles

  others <- list(
    use_gpu = check_flag(env$use_gpu, "use_gpu"),
    lazy = any(vapply(given, is_lazy, NA)),
    offset = has_offset(given$formula) && !"exposure" %in% named,
    named = names(call)
  )
  check_conflicts(c(settings, others))
  fit <- if (others$lazy) {
    fit_lazy(given$formula, given$data, by_row, settings, threads, others$named)
  } else {
    given$written <- written
    device <- if (others$use_gpu) choose_device()
    fit_frame(given, by_row, settings, threads, device, others$named)
  }
  if ("folds" %in% named && !cross_validates(settings)) {
    warn(
      "unused",
      "`folds` is not used, since nothing is cross-validated. Add ",
      "`prune = \"auto\"` to choose the size within this call's limits."
    )
  }
  fit$call <- call
  within_workflow(fit)
}

has_offset <- function(formula) {
  variables <- all.vars(formula, unique = FALSE)
  sum(all.names(formula) == "offset") > sum(variables == "offset")
}

# `given` holds `formula` and `data`, or `x`, `y` and the quosure of `y` as it
# was `written`. `by_row` holds the quosures of the arguments that may name
# columns, and `named` the names of all the call's arguments.
fit_frame <- function(given, by_row, settings, threads, device, named) {
  data <- given$data
  is_table <- inherits(data, c("table", "ftable"))
  if (is_table) {
    data <- as.data.frame(data)
  }
  frame <- if (!is.null(data)) as_frame(data, "data")
  by_row$weights <- parsnip_weights(by_row$weights)
  for (name in names(by_row)) {
    by_row[name] <- list(row_argument(by_row[[name]], name, frame))
  }
  if (is_table) {
    by_row <- with_table_counts(by_row, frame, given$formula)
  }
  by_row <- weights_as_counts(by_row, frame, given)
  design <- row_design(given, frame, by_row)

  values <- lapply(by_row, `[[`, "value")
  if (any(vapply(values, is.object, NA))) {
    response <- rlang::set_names(list(design$y), design$response$name)
    check_aligned_series(c(response, values))
  }
  kept <- subset_design(design, values)
  values <- kept$values
  folds <- if ("folds" %in% names(by_row)) values$folds else 10
  within_subset(
    fit_design(
      kept$design,
      values$weights,
      folds,
      settings,
      threads,
      device,
      values$counts,
      named
    ),
    by_row$subset$value
  )
}

row_design <- function(given, frame, by_row) {
  reserved <- lapply(by_row[column_roles[names(by_row)]], `[[`, "column")
  exposure <- if (!is.null(by_row$exposure$term)) by_row$exposure
  design <- if (is.null(given$formula)) {
    xy_design(as_frame(given$x, "x"), given$y, given$written)
  } else {
    reserved <- as.character(unlist(reserved))
    formula_design(given$formula, frame, reserved, exposure)
  }
  design$sources$weights <- source_of(by_row$weights, design$frame)
  design$sources$counts <- source_of(by_row$counts, design$frame)
  if (!is.null(by_row$counts)) {
    design$counted <- by_row$counts$reason %||% "counts"
  }
  with_exposure(design, by_row$exposure$value)
}

# Where new rows hold a by-row argument. Beside `x` and `y`, `d$w` shows that as
# it does for the response, unless a predictor has the name.
source_of <- function(argument, frame) {
  picked <- setdiff(argument$picked, names(frame$columns))
  if (length(picked) > 0L) picked else source_expr(argument, frame)
}

# The cells of a `table` are counts, or weights if they are not whole, unless
# the call gives them another use.
with_table_counts <- function(by_row, frame, formula) {
  name <- names(frame$columns)[length(frame$columns)]
  cells <- row_argument(rlang::quo(!!name), "counts", frame)
  role <- if (rlang::is_integerish(cells$value)) "counts" else "weights"
  used <- c(all.vars(formula[[2L]]), by_row$weights$column)
  if (is.null(by_row[[role]]) && !name %in% used) {
    by_row[[role]] <- c(cells, reason = "table")
  }
  by_row
}

weights_as_counts <- function(by_row, frame, given) {
  weights <- by_row$weights
  if (is.null(weights) || !is.null(by_row$counts)) {
    return(by_row)
  }
  if (inherits(weights$value, "hardhat_frequency_weights")) {
    weights$value <- as.double(unclass(weights$value))
    weights$reason <- "frequency"
  } else if (is_cross_table(weights, frame, given)) {
    weights$reason <- "cross-table"
  } else {
    return(by_row)
  }
  by_row$weights <- NULL
  by_row$counts <- weights
  by_row
}

# Whether the rows are the cells of a table and `weights` its counts: the other
# columns are labels, and each row is another combination of them. Empty cells
# may be left out, but an identifier never fills more than half of its table.
is_cross_table <- function(weights, frame, given) {
  could_count <- !is.null(weights$column %||% weights$picked) &&
    !inherits(weights$value, "hardhat_importance_weights") &&
    rlang::is_integerish(weights$value)
  if (!could_count) {
    return(FALSE)
  }
  rows <- length(weights$value)
  margins <- if (is.null(frame)) {
    c(as_frame(given$x, "x")$columns, list(given$y))
  } else {
    frame$columns[names(frame$columns) != weights$column]
  }
  # A file may add row numbers, and code a label of two values as numbers.
  margins <- margins[!is_unnamed_column(names(margins))]
  is_labels <- function(x) {
    all(is_vector(x), length(x) == rows) &&
      (is_text(x) || length(unique(x)) <= 2L)
  }
  if (!all(vapply(margins, is_labels, NA))) {
    return(FALSE)
  }
  sizes <- lengths(lapply(margins, unique))
  sum(sizes > 1L) > 1L &&
    prod(sizes) < 2 * rows &&
    anyDuplicated(list2DF(unname(margins))) == 0L
}
