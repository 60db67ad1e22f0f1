# Between a fit and the sections of a tree file, which is read as a fit of
# format 1 and then migrated.

fit_sections <- function(fit) {
  settings <- fit$settings
  if (is.character(settings$shrink)) {
    settings$shrink <- NA_real_
  }
  term <- function(term, ...) {
    if (!is.null(term)) {
      term$name <- plain_label(term$name, term$expr)
      c(term, list(expression = term$expr, ...))
    }
  }
  sections <- list(
    response = term(fit$response),
    weights = term(fit$sources$weights),
    counts = term(fit$sources$counts),
    exposure = term(fit$exposure, totals = fit$totals),
    terms = list(
      label = as.character(Map(plain_label, fit$terms$label, fit$terms$expr)),
      expression = fit$terms$expr
    ),
    inputs = fit$terms$inputs,
    predictors = fit$predictors,
    nodes = fit$tree,
    settings = settings,
    monotone = if (!is.null(settings$monotone)) {
      list(name = names(settings$monotone), direction = settings$monotone)
    },
    training = c(
      rmse = fit$scores$rmse %||% NA,
      rsq = fit$scores$rsq %||% NA,
      dropped_missing = fit$dropped[["missing"]],
      dropped_zero = fit$dropped[["zero"]],
      fit[c("limits", "shrink", "proven", "timed_out")],
      list(refitted = fit$refitted, counted = fit$counted),
      list(imported = fit$imported, left_out = fit$terms$left_out),
      if (is_guided(settings)) fit$scores[names(fit$scores) %in% class_scores]
    ),
    path = fit$path,
    path_errors = if (!is.null(fit$path$cv_error)) fit$path,
    equations = fit$tree$linear
  )
  c(sections, task_sections(fit))
}

# A guided classifier's nodes do not tell these.
class_scores <- c("accuracy", "brier", "cost")

sections_fit <- function(s) {
  settings <- without_old_guide(s$settings)
  if (is.na(settings$shrink)) {
    settings$shrink <- "cv"
  }
  settings$monotone <- stats::setNames(s$monotone$direction, s$monotone$name)
  predictors <- s$predictors
  check_stored_columns(s$inputs, "inputs")
  check_stored_predictors(predictors, length(s$terms$label))
  predictors$levels[!predictors$kind %in% labelled_kinds] <- list(NULL)
  tree <- s$nodes
  tree$held_from <- tree$by_hand <- NULL
  tree["linear"] <- list(s$equations)
  tree$held_from <- s$nodes$held_from
  tree$levels[lengths(tree$levels) == 0L] <- list(NULL)
  training <- s$training
  s$path$leaves <- as.double(s$path$leaves)
  fit <- list(
    format = 1L,
    call = NULL,
    settings = check_settings(settings),
    response = stored_response(s$response, s$terms$label),
    terms = c(
      stored_terms(s$terms$label, s$terms$expression),
      s["inputs"]
    ),
    predictors = predictors,
    tree = tree,
    path = c(s$path, s$path_errors),
    limits = training$limits,
    shrink = training$shrink,
    proven = training$proven,
    timed_out = training$timed_out,
    dropped = c(
      missing = training$dropped_missing,
      zero = training$dropped_zero
    ),
    scores = training[c("rmse", "rsq")]
  )
  fit$refitted <- if (isTRUE(training$refitted)) TRUE
  fit$imported <- if (isTRUE(training$imported)) TRUE
  fit$response$origin <- s$response$origin
  fit$terms$left_out <- training$left_out
  fit$counted <- training$counted
  for (name in intersect(c("weights", "counts"), names(s))) {
    require_keys(s[[name]], names(json_sections[[name]]), paste0(name, "."))
    fit$sources[[name]] <- stored_term(s[[name]])
  }
  if (!is.null(s$exposure)) {
    fit$exposure <- stored_exposure(s$exposure, fit)
    fit$totals <- s$exposure$totals
  }
  if (!is.null(s$validation)) {
    scores <- names(s$validation) %in% c("folds", "rmse", "rsq", "flat_loss")
    fit$validation <- c(
      s$validation[scores],
      list(intervals = s$validation[!scores])
    )
  }
  core_check_tree(tree, lengths(predictors$levels))
  fit <- with_stored_classes(fit, s)
  if (is_guided(fit$settings)) {
    require_field(!is.null(s$equations), "equations")
    fit$tree$linear <- append(s$equations, list(link = page_link(fit)), 9L)
    core_check_tree(fit$tree, lengths(predictors$levels))
  }
  fit$tree$by_hand <- if (any(s$nodes$by_hand)) s$nodes$by_hand
  check_conflicts(fit$settings)
  monotone_directions(fit$settings$monotone, predictors)
  check_stored_nodes(fit)
  check_stored_results(fit)
  as_current(structure(fit, class = c(fit_class(settings), "cart_tree")))
}

stored_terms <- function(labels, expressions) {
  computed <- !vapply(expressions, is.null, NA)
  require_field(vapply(expressions[computed], is.call, NA), "expression")
  require_field(nzchar(labels) & !duplicated(labels), "label")
  lapply(labels[computed], check_stored_label)
  expr <- needs <- as.list(labels)
  expr[computed] <- expressions[computed]
  needs[computed] <- lapply(expressions[computed], all.vars)
  list(label = labels, expr = expr, needs = needs, env = plain_env())
}

stored_term <- function(section) {
  term <- stored_terms(section$name, list(section$expression))
  list(name = section$name, expr = term$expr[[1L]], needs = term$needs[[1L]])
}

stored_response <- function(response, labels) {
  require_field(nzchar(response$unit), "response.unit")
  term <- c(stored_term(response), list(unit = response$unit))
  # A predictor must not be taken for the response of a fit from `x` and `y`.
  own <- c(response$name, if (!is.null(response$origin)) term$needs)
  replace(term, "needs"[any(own %in% labels)], list(NULL))
}

stored_exposure <- function(exposure, fit) {
  require_keys(exposure, names(json_sections$exposure), "exposure.")
  require_field(!is.null(criterion_of(fit$settings)$total), "exposure")
  totals <- exposure$totals
  require_field(
    c(length(totals) == length(fit$tree$n), totals >= 0),
    "exposure.totals"
  )
  stored_response(exposure, NULL)
}

duration_units <- c("secs", "mins", "hours", "days", "weeks")

check_stored_predictors <- function(p, terms) {
  check_stored_columns(p, "predictors")
  runs <- rle(p$term)
  require_field(identical(runs$values, seq_len(terms)), "predictors.term")
  alone <- rep(runs$lengths == 1L, runs$lengths)
  require_field(
    p$part == sequence(runs$lengths) | (alone & p$part == 0L),
    "predictors.part"
  )
}

check_stored_columns <- function(p, section) {
  need <- function(field, ...) {
    require_field(c(...), paste0(section, ".", field))
  }
  kinds <- c("number", "date", "time", "duration", labelled_kinds)
  need("name", nzchar(p$name), !duplicated(p$name))
  need("kind", p$kind %in% kinds)
  need(
    "levels",
    lengths(p$levels[!p$kind %in% labelled_kinds]) == 0L,
    vapply(p$levels, anyDuplicated, 0L) == 0L,
    unlist(p$levels[p$kind == "logical"]) %in% c("FALSE", "TRUE")
  )
  need(
    "unit",
    p$kind == "number" | is.na(p$unit) != p$kind %in% c("time", "duration"),
    p$unit[p$kind == "duration"] %in% duration_units
  )
}

# What the core's own check leaves open, since it knows no kinds of column.
check_stored_nodes <- function(fit) {
  tree <- fit$tree
  kind <- fit$predictors$kind
  by_set <- lengths(tree$levels) > 0L
  unordered <- kind[tree$variable] %in% c("category", "logical")
  require_field(unordered | !by_set, "nodes.levels")
  require_field(is.na(tree$levels_left) != by_set, "nodes.levels_left")
  require_field(tree$threshold[unordered & !by_set] == Inf, "nodes.threshold")
  require_field(!is_leaf(tree)[hand_splits(tree)], "nodes.by_hand")
  require_field(leaf_is_valid(fit), "equations")
}

check_stored_results <- function(fit) {
  require_field(fit$limits %in% size_limit_names, "training.limits")
  require_field(c(fit$dropped >= 0L, fit$shrink >= 0), "training")
  counted <- c("counts", "table", "frequency", "cross-table")
  require_field(fit$counted %in% counted, "training.counted")
  check_stored_scores(fit$scores, "training")
  path <- fit$path
  require_field(lengths(path) == length(path$cp), "path_errors")
  require_field(c(path$cp >= 0, diff(path$cp) <= 0), "path.cp")
  require_field(
    c(
      path$leaves[1L] == 1L,
      diff(path$leaves) > 0L,
      sum(is_leaf(fit$tree)) %in% path$leaves
    ),
    "path.leaves"
  )
  if (!is.null(fit$validation)) {
    check_stored_scores(fit$validation, "validation")
    require_field(fit$validation$folds >= 1L, "validation.folds")
    require_field(fit$validation$flat_loss >= 0, "validation.flat_loss")
  }
  if (!is.null(fit$validation$intervals)) {
    check_stored_intervals(fit$validation$intervals, length(fit$tree$n))
  }
}

check_stored_scores <- function(scores, section) {
  require_field(!isTRUE(scores$rmse < 0), paste0(section, ".rmse"))
  require_field(!isTRUE(scores$rsq > 1), paste0(section, ".rsq"))
}

check_stored_intervals <- function(intervals, nodes) {
  spread <- intervals$spread
  coverage <- intervals$coverage
  multiple <- intervals$multiple
  require_field(c(length(spread) == nodes, spread >= 0), "validation.spread")
  require_field(
    c(length(coverage) > 0L, !is.unsorted(c(0, coverage, 1))),
    "validation.coverage"
  )
  require_field(
    c(length(multiple) == length(coverage), !is.unsorted(c(0, multiple))),
    "validation.multiple"
  )
  below <- intervals$below %||% multiple
  require_field(
    c(length(below) == length(coverage), !is.unsorted(c(0, below))),
    "validation.below"
  )
  require_field(
    is.null(intervals$relative) || !is.null(intervals$below),
    "validation.relative"
  )
  require_field(intervals$least %in% c(0, -Inf), "validation.least")
  require_field(intervals$effective > 0, "validation.effective")
}
