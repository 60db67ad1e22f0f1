# Fits a tree on a lazy table.

#' @param given Named list of the call's `formula` and `data`, or `x` and `y`.
#' @param call The fit's call, from `match.call()`.
#' @param env The environment of the fitting function.
#' @param caller The environment that it was called from.
#' @param settings List from `check_settings()`.
#' @param threads Number of threads.
#' @noRd
fit_lazy <- function(given, call, env, caller, settings, threads) {
  formula <- given$formula
  check_lazy_call(formula, call, env, settings)
  table <- lazy_table(given$data, "data")
  if (is.null(table$db$checksum)) {
    abort(
      "lazy",
      "A tree can be fitted in DuckDB, PostgreSQL, SQLite or Spark, not on ",
      describe(table$db$con), ". Fetch the rows with `dplyr::collect()`."
    )
  }
  weights <- lazy_argument("weights", call, env, caller, table)
  exposure <- lazy_argument("exposure", call, env, caller, table)
  design <- lazy_design(formula, table, weights, exposure)
  design$settings <- settings
  task <- lazy_task(settings)
  outcome <- task$learn(table, design, weights$column)
  design$response <- outcome$response
  if (!is.null(design$exposure)) {
    check_takes_exposure(settings)
    design$exposure$unit <- unit_of(term_values(
      design$exposure,
      design$terms,
      table$frame
    ))
  }
  amounts <- lazy_amounts(table, design, weights$column, y = outcome$y)
  check_lazy_amounts(table, design, amounts, fitting = TRUE)

  encoded <- encode_lazy(table, design, rate_amounts(amounts))
  encoded$criterion <- criterion_of(settings)
  encoded$response <- design$response
  survey <- survey_lazy(encoded, design$response$name)
  expect_unchanged(outcome$agrees(survey), table)
  values <- survey$rows * (length(encoded$labelled) + 1 + encoded$weighted)
  grow <- if (values <= table$limit) grow_fetched else grow_in_place
  grown <- grow(encoded, survey, settings, threads)
  grown$has_missing <- survey$has_missing
  fit <- new_fit(design, encoded$predictors, grown, settings, survey$dropped)
  fit <- task$record(fit, table, amounts)
  check_checksum(encoded, survey)
  fit
}

#' What `formula_design()` gives, for a lazy table
#'
#' A term that needs the rows, such as `cut(x, 3)`, fails here for lack of them.
#'
#' @param formula A formula.
#' @param table List from `lazy_table()`.
#' @param weights,exposure Results of `lazy_argument()`.
#' @noRd
lazy_design <- function(formula, table, weights, exposure) {
  reserved <- c(weights$column, exposure$column)
  design <- withCallingHandlers(
    formula_design(formula, table$frame, reserved, exposure),
    simpleWarning = function(w) tryInvokeRestart("muffleWarning"),
    cartreg_term_error = function(e) {
      e$message <- paste0(
        conditionMessage(e),
        "\nOn a lazy table, R sees no rows. Use the terms that `?as_sql` ",
        "lists, or add a column with `dplyr::mutate()`."
      )
      stop(e)
    }
  )
  check_columns(table$frame, unlist(design$terms$needs))
  amounts <- c(design$response$needs, design$exposure$needs, weights$column)
  check_unmixed(table, c(unlist(design$terms$needs), amounts))
  design
}

# What a task (see fit_tasks.R) does differently for a lazy table.
lazy_task <- function(settings) {
  list(
    regression = list(
      learn = learn_lazy_numbers,
      record = record_lazy_numbers,
      augmented = augment_lazy_numbers
    ),
    classification = list(
      learn = learn_lazy_classes,
      record = record_lazy_classes,
      augmented = augment_lazy_classes
    )
  )[[criterion_of(settings)$task]]
}

#' A response of numbers
#'
#' @param table List from `lazy_table()`.
#' @param design List from `formula_design()`, with the `settings`.
#' @param weights The name of a column, or `NULL`.
#' @return A list of the fit's `response`, its values `y` in SQL, and a function
#'   that says whether a later survey `agrees` with what was learned.
#' @noRd
learn_lazy_numbers <- function(table, design, weights) {
  learned <- regression_task()$learn(design, NULL, design$settings)
  response <- learned$response
  list(
    response = response,
    y = lazy_term(table, response, design$terms),
    agrees = function(survey) TRUE
  )
}

#' What `with_training()` records, but for the rows themselves
#'
#' @param fit A fit.
#' @param table List from `lazy_table()`: its training rows.
#' @param amounts Result of `lazy_amounts()`.
#' @noRd
record_lazy_numbers <- function(fit, table, amounts) {
  if (criterion_of(fit$settings)$squares) {
    fit$scores <- scores_from_losses(fit)
    return(fit)
  }
  fit$scores <- lazy_scores(table, fit, amounts, fit$tree$value[1L])[c(
    "rmse",
    "rsq"
  )]
  if (!is.null(fit$exposure)) {
    fit$totals <- leaf_sums(table, fit, amounts, NULL, "y")[, 1L]
  }
  fit
}

#' Refuse what needs the rows in memory
#'
#' @inheritParams fit_lazy
#' @param formula A formula, or `NULL`.
#' @param s List from `check_settings()`.
#' @noRd
check_lazy_call <- function(formula, call, env, s) {
  refuse <- function(applies, what, remedy) {
    if (applies) {
      abort("lazy", "`", what, "` is not for a lazy table. ", remedy, ".")
    }
  }
  setting <- function(name) paste0(name, " = \"", s[[name]], "\"")
  collect <- "Leave it out, or fetch the rows with `dplyr::collect()`"
  refuse(is.null(formula), paste0(task_of(s)$class, "(x, y)"), "Give a formula")
  refuse(
    s$prune != "none",
    setting("prune"),
    "Choose the size on a held-out table, with `pruning_path(fit, newdata)`"
  )
  refuse(is.character(s$shrink), setting("shrink"), "Give a number")
  refuse(!criterion_of(s)$sums, setting("criterion"), collect)
  refuse(!leaf_model(s)$flat, setting("leaf"), collect)
  refuse(s$search != "greedy", setting("search"), collect)
  refuse(isTRUE(env$use_gpu), "use_gpu = TRUE", collect)
  refuse("folds" %in% names(call), "folds", collect)
  refuse(!is.null(call$subset), "subset", "Use `dplyr::filter()`")
  called <- setdiff(all.names(formula), all.vars(formula))
  for (name in intersect(c("scale", "poly"), called)) {
    refuse(TRUE, paste0(name, "()"), "A tree needs only the column itself")
  }
  if (is.infinite(s$max_depth) && is.infinite(s$max_leaves)) {
    abort(
      "lazy",
      "A fit on a lazy table needs `max_depth` or `max_leaves`, since each ",
      "level of the tree reads the table again. Try `max_depth = 6`."
    )
  }
}

#' An argument that must be a column. An exposure may also be computed.
#'
#' @param name String: the argument's name.
#' @inheritParams fit_lazy
#' @param table List from `lazy_table()`.
#' @return `NULL`, or the list from `column_argument()`, with its `env`.
#' @noRd
lazy_argument <- function(name, call, env, caller, table) {
  origin <- argument_origin(call[[name]], caller)
  found <- column_argument(name, origin, env[[name]], table$frame)
  if (is.null(found$value)) {
    return(NULL)
  }
  if (is.null(if (name == "exposure") found$term else found$column)) {
    abort_not_column(name)
  }
  c(found, origin["env"])
}

#' Grow a tree: on the fetched rows, or where they are
#'
#' @param table List from `encode_lazy()`, with the `criterion` and `response`.
#' @param survey List from `survey_lazy()`.
#' @inheritParams fit_lazy
#' @return What `core_fit()` does.
#' @noRd
grow_fetched <- function(table, survey, settings, threads) {
  query <- sql_select("*", table$rows)
  rows <- lazy_query(table, query, "LIMIT", sql_whole(survey$rows))
  rows <- lapply(rows, as.double)
  # The core trusts what it is given.
  check_checksum(table, survey)
  columns <- unname(rows[seq_along(table$labelled)])
  data <- core_data(
    table$predictors,
    columns,
    rows$y,
    rows$w,
    settings$monotone,
    table$response$classes
  )
  with_progress(
    "Fitting",
    function(progress) {
      core_fit(data, settings, NULL, -1L, threads, progress)
    },
    stored = FALSE
  )
}

grow_in_place <- function(table, survey, settings, threads) {
  predictors <- table$predictors
  classes <- table$response$classes
  monotone <- settings$monotone
  layout <- core_data(predictors, NULL, NULL, NULL, monotone, classes)$layout
  table$classes <- layout$classes %||% 0L
  table$totals <- !table$criterion$squares && table$classes == 0L
  values <- survey$rows * length(predictors$name)
  ration <- lazy_ration(table$limit, values, table$classes)
  for (j in which(layout$levels > 0L)) {
    check_level_count(predictors$name[j], layout$levels[j], ration$cells - 1)
  }
  table$rows <- surveyed_rows(table, survey)
  buckets <- min(bucket_count(survey, settings), ration$cells - 1)
  table$grids <- lazy_grids(table, survey, which(layout$levels == 0L), buckets)
  table$buckets <- ifelse(layout$levels > 0L, layout$levels, buckets) + 1
  table$has_missing <- survey$has_missing
  survey[c("layout", "buckets", "weighted", "totals")] <-
    list(layout, as.integer(table$buckets), table$weighted, table$totals)

  grown <- with_progress(
    "Fitting",
    function(progress) {
      answers <- lazy_answers(table, stage_reporter(progress, settings))
      core_fit_lazy(answers, survey, ration, settings, threads)
    },
    stored = FALSE
  )
  expect_unchanged(!is.null(grown), table)
  grown
}

#' The most groups and rows that one query of the search returns
#'
#' A group has at most 10 values for each class, and a row 4. Fetching more than
#' a small share of a table costs more than the pass that it would save.
#'
#' @param limit Number: the fetch limit.
#' @param values Number of values in the table.
#' @param classes Whole number of classes, or 0.
#' @noRd
lazy_ration <- function(limit, values, classes) {
  if (limit < 100 * classes) {
    abort(
      "lazy",
      "The option `cartreg.fetch_limit` is too low for ", classes, " classes. ",
      "Raise it to at least ", format_count(100 * classes), "."
    )
  }
  limit <- min(limit, 1e9)
  rows <- min(limit %/% 4, max(8e5, values %/% 800))
  # The core holds a fetched row's weight in every class.
  list(
    cells = limit %/% (10 * max(classes, 1)),
    rows = rows %/% (1 + classes %/% 16)
  )
}

#' Buckets for a numeric column: more of them leave fewer rows open, but in a
#' small node they would outnumber those rows
#'
#' @inheritParams grow_fetched
#' @noRd
bucket_count <- function(survey, settings) {
  nodes <- min(2^(settings$max_depth - 1), settings$max_leaves)
  rows <- survey$rows / nodes / max(length(survey$lowest), 1L)
  min(max(round(2 * rows^(2 / 3)), 64), 1024)
}

#' @param progress Function from `with_progress()`, or `NULL`.
#' @param s List from `check_settings()`.
#' @return A function for `lazy_answers()`.
#' @noRd
stage_reporter <- function(progress, s) {
  function(splits, depth) {
    by_leaf <- is.finite(s$max_leaves)
    most <- if (by_leaf) s$max_leaves else s$max_depth
    at <- min(1 + if (by_leaf) splits else depth, most)
    stage <- paste(if (by_leaf) "leaf" else "level", at, "of", most)
    if (!is.null(progress)) progress(max(at - 1, 0) / max(most, 1), stage)
  }
}
