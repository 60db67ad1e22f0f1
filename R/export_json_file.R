json_format <- "cartreg-tree"
json_version <- 3L

#' Save a tree as JSON, and read it back
#'
#' `write_tree()` stores a fit in a text file that any language can read, and
#' that later versions of cartreg will read too. [cartreg-json] describes the
#' format. The fit that `read_tree()` returns predicts the same numbers and
#' intervals, and prints, plots, prunes and exports as before.
#'
#' The file holds no training rows and no call, so `fitted()`, `residuals()` and
#' `update()` do not work on a fit that was read, and metrics need `newdata`. It
#' does hold the levels of the predictors that the tree uses (of an ordered
#' factor, its whole scale), and the leaves' values: a leaf of one row shows
#' that row's response.
#'
#' Reading never runs code from the file. Formula terms are stored as data, and
#' can call only the functions that [cartreg-json] lists. Any other term is an
#' error in `write_tree()`: compute it as a column first, or use [saveRDS()].
#'
#' A write that fails leaves an existing file as it was. A read-only file, a
#' pipe or a device is never replaced. Reading a damaged file, or one from a
#' newer version of the format, is an error.
#'
#' @param fit A fit from [cart_regressor()] or [cart_classifier()].
#' @param path A string: the path of a file.
#' @return `write_tree()` returns `fit`, invisibly. `read_tree()` returns a fit.
#' @seealso [as_sql()] to score rows in a database.
#' @examples
#' fit <- cart_regressor(Ozone ~ log(Wind) + Temp, airquality)
#' path <- tempfile(fileext = ".json")
#' write_tree(fit, path)
#'
#' copy <- read_tree(path)
#' copy
#' identical(predict(copy, airquality), predict(fit, airquality))
#' unlink(path)
#' @export
write_tree <- function(fit, path) {
  fit <- as_standalone(fit)
  check_path(path)
  check_storable_terms(fit)
  values <- fit_sections(forget_labels(fit))
  sections <- lapply(section_names(present_keys(values)), function(section) {
    pack_section(values[[section]], section)
  })
  text <- jsonlite::toJSON(
    c(
      list(
        format = json_value(json_format, "string"),
        version = json_value(json_version, "integer")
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
  terms <- fit$terms
  computed <- lapply(which(vapply(terms$expr, is.call, NA)), function(i) {
    list(
      name = terms$label[i],
      expr = terms$expr[[i]],
      needs = terms$needs[[i]]
    )
  })
  others <- Filter(
    function(term) is.call(term$expr),
    list(fit$response, fit$exposure)
  )
  for (term in c(others, computed)) {
    check_plain_term(term$expr, term$needs, terms$env, function(...) {
      abort(
        "json",
        "The term ", enumerate(term$name), " cannot be written to JSON: ", ...,
        ". Make it a column of its own and fit again, or use `saveRDS()`. ",
        "`?\"cartreg-json\"` lists the functions that a file can hold."
      )
    })
  }
}

# Write a file beside `path`, and move it there once it is whole.
replace_file <- function(path, text) {
  # Follows a link, so that the file is replaced and the link kept.
  target <- normalizePath(path, mustWork = FALSE)
  draft <- tempfile(".cartreg", dirname(target))
  on.exit(unlink(draft))
  # R reports a full disk, and a move that fails, as warnings.
  failure <- tryCatch(
    {
      if (file.exists(target)) {
        check_replaceable(target)
      }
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
      ". Give the path of a plain file that may be written, in a folder that ",
      "exists, may be written to and has room."
    )
  }
}

# A move would replace whatever is there, so the file itself must allow writing.
check_replaceable <- function(path) {
  if (bitwAnd(file.mode(path), strtoi("222", 8L)) == 0L) {
    stop("it is read-only")
  }
  if (path == nullfile()) {
    stop("it is not a regular file")
  }
  # This changes nothing. Before it opens a pipe or a device, `file()` warns.
  close(file(path, "ab"))
}
