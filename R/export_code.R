#' A tree as Python or R code
#'
#' Writes a fit as the source of one function, `predict_tree(row)`, so that a
#' decision tree can be read, reviewed and run where cartreg is not installed.
#' The code needs no package. It gives what [predict()] gives, also for missing
#' values, unseen levels and values that lie on a cut.
#'
#' Each split is one `if`, with the smaller branch inside it and the larger one
#' after it. So a deep tree nests no more than a shallow one. Numbers are
#' written in full. A classifier's class follows its costs, threshold and
#' priors: see [set_decision()]. An equation or a guided model adds up its terms
#' in a variable `total`, one to a line.
#'
#' @section Rows:
#' A row holds one value for each column that the tree uses, under its name. A
#' column that is absent is an error.
#'
#' * **Python** (3.7 or later). A row is a `dict`, or anything else that is
#'   indexed by name, such as a row of a pandas data frame. `None` and NaN are
#'   missing. Dates, times and durations are those of the `datetime` module. A
#'   time needs a zone, unless the training column was in UTC. Values may also
#'   be text, as `csv.DictReader` gives them. Dates and times are then in ISO
#'   8601, and `""` is missing in any column but one of levels.
#' * **R.** A row is a list or a data frame of one row, with the types of the
#'   training data. `NA` and `NaN` are missing.
#'
#' A plain number for a duration is in the training units. The code sees one row
#' and cannot check a table as [predict()] does, so another spelling of a level
#' is routed as a new level.
#'
#' @section Formula terms:
#' Python code has the terms that [as_sql()] translates. R code has any term
#' that needs no package beyond those of R itself, such as splines, but for a
#' `poly()` of several variables. Any other term that the tree uses is an error.
#'
#' The result is on the scale of the formula's left side: a fit of `log(y)`
#' predicts `log(y)`.
#'
#' @param fit A fit from [cart_regressor()] or [cart_classifier()].
#' @param language A string: `"python"` or `"r"`.
#' @param type A string: what the function returns. `"response"` is the
#'   predicted value or, for a classifier, the label of the `"class"`. `"prob"`
#'   is every class's probability, in a `dict` or a named vector. `"leaf"` is
#'   the leaf's node id, and `"rule"` its rule in words. With an exposure,
#'   `"response"` reads it from the row, and `"rate"` needs none.
#' @return A string of class `cartreg_code`, which prints as source. Save it
#'   with [writeLines()].
#' @seealso [as_sql()] to score rows in a database, and [write_tree()] to move a
#'   fit as a file.
#' @examples
#' fit <- cart_classifier(Species ~ ., iris)
#' as_code(fit, "python")
#' writeLines(as_code(fit, "python", type = "prob"), tempfile(fileext = ".py"))
#'
#' code <- as_code(cart_regressor(Ozone ~ Wind + Temp, airquality), "r")
#' code
#' eval(parse(text = code))
#' predict_tree(list(Wind = 8, Temp = NA))
#' @export
as_code <- function(fit, language = "python", type = "response") {
  fit <- as_standalone(fit)
  languages <- list(python = python_language, r = r_language)
  lang <- languages[[check_choice(language, "language", names(languages))]]
  types <- setdiff(prediction_types(fit), reason_types)
  if (identical(type, "response")) {
    type <- types[1L]
  }
  type <- check_choice(type, "type", types)
  structure(code_program(fit, lang, type), class = "cartreg_code")
}

#' @export
print.cartreg_code <- function(x, ...) {
  writeLines(x)
  invisible(x)
}

# Throughout, `lang` is a list of all that differs between languages. Templates
# are for `sprintf()`, and may call the language's `helpers`.
#   program     function of the statements, the helpers that they call and the
#               columns that they read: the whole source
#   helpers     function: the source of each helper, by its name
#   reserved    the names that no variable may have
#   read        function of a predictor and its fit: its value in `row`
#   number, string, cut   functions that write literals
#   among       function of a value, literals and `negated`: is it one of them?
#   named       function of labels and values: a dict or a named vector
#   element     function of a name and places from 1: those of its elements
#   and the templates and words that the languages list themselves.
code_program <- function(fit, lang, type) {
  used <- used_predictors(fit)
  if (type %in% c("leaf", "rule")) {
    used <- intersect(used, fit$tree$variable)
  }
  read <- function(j, fit) lang$read(lapply(fit$predictors, `[[`, j), fit)
  values <- vapply(used, read, "", fit)
  names <- fit$predictors$name[used]
  columns <- unlist(fit$terms$needs[fit$predictors$term[used]])
  exposed <- type == "response" && !is.null(fit$exposure)
  if (exposed) {
    exposure <- read(1L, exposure_draft(fit))
    values <- c(values, helper_call(lang, "exposure", exposure))
    names <- c(names, fit$exposure$name)
    columns <- c(columns, fit$exposure$needs)
  }
  names <- variable_names(names, lang$reserved)
  variables <- character(length(fit$predictors$name))
  variables[used] <- names[seq_along(used)]
  predictors <- c(fit$predictors, list(variable = variables))

  lines <- tree_branches(fit$tree)
  leaves <- lines$node[!lines$opens]
  tested <- lines$node[lines$tested]
  model <- code_model(fit, leaves, predictors, lang, type)
  if (exposed) {
    model$value <- paste(model$value, "*", names[length(names)])
  }
  steps <- model$steps %||% character(length(fit$tree$n))
  tests <- outcomes <- character(length(lines$node))
  tests[lines$tested] <- sprintf(
    lang$open,
    code_conditions(step_conditions(fit, tested), predictors, lang)
  )
  # A branch's own steps come before the test that divides it.
  tests[lines$tested] <-
    paste0(steps[fit$tree$parent[tested]], tests[lines$tested])
  outcomes[!lines$opens] <-
    paste0(steps[leaves], sprintf(lang$result, model$value, leaves))

  body <- c(
    model$setup,
    sprintf(lang$assign, names, values),
    if (length(names) > 0L) "",
    code_blocks(lines, tests, outcomes, lang)
  )
  body <- paste(body, collapse = "\n")
  paste0(
    "# A decision tree with ", count_of(length(leaves), "leaf", "leaves"),
    ", from the R package cartreg.\n",
    lang$program(body, called_helpers(body, lang$helpers()), unique(columns))
  )
}

# Names in ASCII that start with a letter, which those of helpers do not.
variable_names <- function(names, reserved) {
  names <- gsub("[^A-Za-z0-9]+", "_", names, perl = TRUE)
  names <- gsub("^_|_$", "", substr(names, 1L, 60L))
  names <- sub("^(?![A-Za-z])", "x", names, perl = TRUE)
  reserved <- c("result", "row", "shares", "total", reserved)
  make.unique(c(reserved, names), "_")[-seq_along(reserved)]
}

helper_call <- function(lang, name, ...) {
  sprintf(lang$helper, name, paste(..., sep = ", ", recycle0 = TRUE))
}

called_helpers <- function(code, helpers) {
  called <- logical(length(helpers))
  repeat {
    found <- vapply(paste0(names(helpers), "("), grepl, NA, code, fixed = TRUE)
    if (!any(found & !called)) {
      return(helpers[called])
    }
    called <- called | found
    code <- paste(helpers[called], collapse = "\n")
  }
}

# Rows of the table of conditions, as tests that are never missing.
code_conditions <- function(conditions, predictors, lang) {
  by_predictor(conditions, predictors, function(conditions, predictor) {
    if (!predictor$kind %in% labelled_kinds) {
      return(code_range(conditions, predictor, lang))
    }
    sets <- passing_labels(conditions, predictor)
    unlist(Map(
      code_among,
      sets$labels,
      sets$negated,
      conditions$missing != sets$negated,
      MoreArgs = list(predictor = predictor, lang = lang)
    ))
  })
}

code_range <- function(conditions, predictor, lang) {
  x <- predictor$variable
  compare <- function(side, cuts) {
    written <- written_cuts(cuts)
    paste(x, written[[side]], lang$cut(written$value, predictor))
  }
  above <- compare("above", conditions$lower)
  below <- compare("below", conditions$upper)
  range <- by_bounds(conditions, above, below, paste(above, lang$and, below))
  by_missing(
    conditions,
    lang$without_missing(x, range),
    paste(sprintf(lang$absent, x), lang$or, range),
    sprintf(lang$present, x),
    sprintf(lang$absent, x)
  )
}

# Whether a predictor has one of some labels or, if `missing`, none at all.
code_among <- function(labels, negated, missing, predictor, lang) {
  literals <- if (predictor$kind == "logical") {
    lang$logicals[labels]
  } else {
    numbered <- !anyNA(suppressWarnings(as.double(predictor$levels)))
    lang$string(
      if (numbered) all_spellings(labels, predictor$levels) else labels
    )
  }
  literals <- c(literals, if (missing) lang$no_label)
  lang$among(predictor$variable, literals, negated)
}
