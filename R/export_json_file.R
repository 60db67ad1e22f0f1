json_format <- "cartreg-tree"
json_version <- 2L

#' Save a tree as JSON, and read it back
#'
#' `write_tree()` stores a fit in a text file that any language can read, and
#' that later versions of cartreg will read too. [cartreg-json] describes the
#' format. The fit that `read_tree()` returns predicts the same numbers and
#' intervals, and prints, plots, prunes and exports as before.
#'
#' The file holds no training rows and no call, so `fitted()`, `residuals()` and
#' `update()` do not work on a fit that was read, and metrics need `newdata`. It
#' does hold the levels and the leaves' values: a leaf of one row shows that
#' row's response.
#'
#' Reading never runs code from the file. Formula terms are stored as data, and
#' can call only the functions that [cartreg-json] lists. Any other term is an
#' error in `write_tree()`: compute it as a column first, or use [saveRDS()].
#'
#' A write that fails leaves an existing file as it was. A damaged file, or one
#' from a newer version of the format, is an error.
#'
#' @param fit A fit from [cart_regressor()] or [cart_classifier()].
#' @param path A string: the path of a file.
#' @return `write_tree()` returns `fit`, invisibly. `read_tree()` returns a fit.
#' @seealso [as_sql()] to score rows in a database.
#' @examples
#' fit <- cart_regressor(Ozone ~ log(Wind) + Temp, airquality, max_depth = 2)
#' path <- tempfile(fileext = ".json")
#' write_tree(fit, path)
#'
#' copy <- read_tree(path)
#' copy
#' identical(predict(copy, airquality), predict(fit, airquality))
#' unlink(path)
#' @export
write_tree <- function(fit, path) {
  fit <- as_current(fit)
  check_path(path)
  check_storable_terms(fit)
  values <- fit_sections(fit)
  sections <- lapply(section_names(present_keys(values)), function(section) {
    pack_section(values[[section]], section)
  })
  text <- jsonlite::toJSON(
    c(
      list(
        format = json_value(json_format, "string"),
        version = json_value(least_version(sections, fit), "integer")
      ),
      sections
    ),
    null = "null",
    na = "null",
    json_verbatim = TRUE,
    pretty = TRUE
  )
  replace_file(path, text)
  invisible(fit)
}

#' @rdname write_tree
#' @export
read_tree <- function(path) {
  check_path(path)
  if (!utils::file_test("-f", path)) {
    abort("file", "There is no file ", enumerate(path), ". Check `path`.")
  }
  damaged <- function(cause) {
    abort(
      "file",
      enumerate(path), " cannot be read as a tree: ",
      sub("[.]?\n.*|[.]$", "", conditionMessage(cause)),
      ". Use an unedited file from `write_tree()`."
    )
  }
  guarded <- function(code) {
    result <- tryCatch(code, error = identity, warning = identity)
    if (inherits(result, "condition")) damaged(result) else result
  }
  # The full path, since file() gives names such as "stdin" other meanings.
  json <- guarded(jsonlite::read_json(normalizePath(path)))
  version <- guarded(stored_version(json))
  if (version > json_version) {
    abort(
      "version",
      enumerate(path), " has version ", version,
      " of the format, from a newer cartreg. Update the package to read it."
    )
  }
  guarded({
    sections <- section_names(if (version > 1L) names(json))
    require_keys(json, c("format", "version", sections), "")
    unpack <- function(section) {
      unpack_section(json[[section]], section, version)
    }
    sections_fit(lapply(sections, unpack))
  })
}

#' The oldest version of the format that holds a fit
#'
#' @param sections Named list from `pack_section()`.
#' @param fit The fit that they come from.
#' @noRd
least_version <- function(sections, fit) {
  first_fields <- lengths(lapply(names(sections), section_fields))
  chosen <- mapply(`%in%`, fit$settings[names(first_choices)], first_choices)
  columns <- Map(
    c,
    fit$predictors[c("kind", "unit")],
    fit$terms$inputs[c("kind", "unit")]
  )
  calls <- Filter(is.call, c(fit$terms$expr, list(fit$response$expr)))
  first_values <- c(
    is.na(columns$unit[columns$kind == "number"]),
    fit$response$unit %in% c(NA, duration_units),
    fit$settings$digits >= 0,
    fit$limits != "set_split",
    !"difftime" %in% unlist(lapply(calls, all.names))
  )
  holds <- all(lengths(sections) <= first_fields, chosen, first_values)
  if (holds) 1L else json_version
}

stored_version <- function(json) {
  if (!is_json_object(json) || !identical(json[["format"]], json_format)) {
    stop("its `format` is not \"", json_format, "\".", call. = FALSE)
  }
  version <- read_values(list(json[["version"]]), "integer", "version")
  require_field(version >= 1L, "version")
  version
}

check_path <- function(path) {
  if (!is.character(path) || !isTRUE(nzchar(path, keepNA = TRUE))) {
    abort("argument", "`path` must be one file name, not ", describe(path), ".")
  }
}

check_storable_terms <- function(fit) {
  others <- unname(fit[intersect(c("response", "exposure"), names(fit))])
  terms <- c(lapply(others, `[[`, "expr"), fit$terms$expr)
  labels <- c(vapply(others, `[[`, "", "name"), fit$terms$label)
  needs <- c(lapply(others, `[[`, "needs"), fit$terms$needs)
  for (i in which(!vapply(terms, is.character, NA))) {
    check_plain_term(terms[[i]], needs[[i]], fit$terms$env, function(...) {
      abort(
        "json",
        "The term ", enumerate(labels[i]), " cannot be written to JSON: ", ...,
        ". Make it a column of its own and fit again, or use `saveRDS()`. ",
        "`?\"cartreg-json\"` lists the functions that a file can hold."
      )
    })
  }
}

#' Write a file beside `path`, and move it there once it is whole
#'
#' @param path String.
#' @param text String in UTF-8.
#' @noRd
replace_file <- function(path, text) {
  # Follows a link, so that the file is replaced and the link kept.
  target <- normalizePath(path, mustWork = FALSE)
  draft <- tempfile(".cartreg", dirname(target))
  on.exit(unlink(draft))
  # R reports a full disk, and a move that fails, as warnings.
  failure <- tryCatch(
    {
      writeBin(c(charToRaw(text), charToRaw("\n")), draft)
      if (file.exists(target)) {
        Sys.chmod(draft, file.mode(target), use_umask = FALSE)
      }
      file.rename(draft, target)
    },
    error = identity,
    warning = identity
  )
  if (inherits(failure, "condition")) {
    abort(
      "file",
      enumerate(path), " cannot be written: ", conditionMessage(failure),
      ". Check that its folder exists, can be written to and has room."
    )
  }
}
