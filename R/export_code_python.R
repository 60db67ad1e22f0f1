# Python, as a language of `as_code()`. Its helpers are in inst/code/helpers.py.

python_read <- function(predictor, fit) {
  lang <- list(
    refuse = term_refusal(predictor, fit, "code", "Python"),
    kinds = stats::setNames(fit$terms$inputs$kind, fit$terms$inputs$name)
  )
  term <- portable_term(predictor, fit, lang)
  if (is.character(term)) {
    return(python_column(term, predictor$kind, predictor$unit))
  }
  value <- python_value(term, lang)
  if (predictor$kind == "logical") sprintf("_logical(%s)", value) else value
}

python_column <- function(name, kind, unit = NA) {
  value <- sprintf("row[%s]", python_string(name))
  if (kind == "duration") {
    unit <- switch(unit, secs = "seconds", mins = "minutes", unit)
    return(sprintf("_duration(%s, \"%s\")", value, unit))
  }
  if (kind == "time" && unit %in% c("UTC", "GMT", "Etc/UTC")) {
    return(sprintf("_time(%s, datetime.timezone.utc)", value))
  }
  sprintf("_%s(%s)", if (kind == "ordered") "category" else kind, value)
}

# An expression as a float, which for a truth value is 0, 1 or NaN.
python_value <- function(expr, lang) {
  expr <- simpler_call(expr)
  if (is_kind(expr, "logical", lang)) {
    return(sprintf("_number(%s)", python_column(as.character(expr), "logical")))
  }
  if (is_kind(expr, "number", lang)) {
    return(python_column(as.character(expr), "number"))
  }
  if (is.name(expr)) {
    lang$refuse(enumerate(as.character(expr)), " is not numeric or logical")
  }
  if (is.call(expr)) {
    return(python_call(expr, lang))
  }
  if (is.character(expr) || length(expr) != 1L) {
    lang$refuse("it computes with ", describe(expr))
  }
  python_number(expr)
}

python_call <- function(expr, lang) {
  template <- python_templates[paste(call_name(expr), length(expr) - 1L)]
  if (is.na(template) || !is_positional(expr, 1:3)) {
    lang$refuse(
      "`",
      call_name(expr),
      "()` has no translation with these arguments"
    )
  }
  compared <- label_comparison(expr, lang)
  arguments <- if (is.null(compared)) {
    lapply(as.list(expr)[-1L], python_value, lang)
  } else {
    c(python_column(compared$column, "category"), python_string(compared$label))
  }
  code <- do.call(sprintf, as.list(unname(c(template, arguments))))
  if (nchar(code, "bytes") > 1e5) {
    lang$refuse("it is too long")
  }
  code
}

# By function and number of arguments.
python_templates <- c(
  `+ 1` = "%s",
  `- 1` = "(-%s)",
  `+ 2` = "(%s + %s)",
  `- 2` = "(%s - %s)",
  `* 2` = "(%s * %s)",
  `/ 2` = "_divide(%s, %s)",
  `^ 2` = "_power(%s, %s)",
  `< 2` = "_known(operator.lt, %s, %s)",
  `<= 2` = "_known(operator.le, %s, %s)",
  `> 2` = "_known(operator.gt, %s, %s)",
  `>= 2` = "_known(operator.ge, %s, %s)",
  `== 2` = "_known(operator.eq, %s, %s)",
  `!= 2` = "_known(operator.ne, %s, %s)",
  `! 1` = "_known(operator.eq, %s, 0)",
  `& 2` = "_and(%s, %s)",
  `| 2` = "_or(%s, %s)",
  `ifelse 3` = "_ifelse(%s, %s, %s)",
  `abs 1` = "abs(%s)",
  `sqrt 1` = "_sqrt(%s)",
  `exp 1` = "_exp(%s)",
  `log 1` = "_log(%s)",
  `log2 1` = "_log(%s, math.log2)",
  `log10 1` = "_log(%s, math.log10)",
  `log1p 1` = "_log(%s, math.log1p, -1)",
  `floor 1` = "_whole(math.floor, %s)",
  `ceiling 1` = "_whole(math.ceil, %s)",
  `pmin 2` = "_known(min, %s, %s)",
  `pmax 2` = "_known(max, %s, %s)"
)

python_number <- function(x) {
  x <- as.double(x)
  text <- sub("^(-?[0-9]+)$", "\\1.0", format_portable(x))
  replace(sub("Inf", "math.inf", text, fixed = TRUE), is.na(x), "math.nan")
}

# What cannot be seen is escaped, and so is all but ASCII where R would not
# write the file in UTF-8.
python_string <- function(x) {
  x <- gsub("([\"\\\\])", "\\\\\\1", as_utf8(as.character(x)))
  odd <- if (l10n_info()[["UTF-8"]]) "(?! )[\\p{C}\\p{Z}]" else "[^ -~]"
  found <- gregexpr(odd, x, perl = TRUE)
  regmatches(x, found) <- lapply(regmatches(x, found), function(marks) {
    codes <- vapply(marks, utf8ToInt, 0L)
    sprintf(c("\\u%04x", "\\U%08x")[1L + (codes > 65535L)], codes)
  })
  sprintf("\"%s\"", x)
}

python_cut <- function(cuts, predictor) {
  code <- python_number(cuts)
  if (predictor$kind %in% c("date", "time")) {
    # Where R's code has a date or a time in quotes, that is exact.
    moments <- cut_code(cuts, predictor)
    at <- grep("\"", moments, fixed = TRUE)
    quoted <- regmatches(moments, regexpr("\"[^\"]+", moments))
    zone <- if (predictor$kind == "time") "Z" else ""
    code[at] <- sprintf("_%s(%s%s\")", predictor$kind, quoted, zone)
  }
  code
}

python_language <- list(
  program = function(body, helpers, columns) {
    main <- paste0("def predict_tree(row):\n", indented(body, "    "))
    code <- paste(c(main, helpers), collapse = "\n\n\n")
    modules <- c("datetime", "math", "operator")
    used <- vapply(paste0(modules, "."), grepl, NA, code, fixed = TRUE)
    imports <- paste(sprintf("import %s\n", modules[used]), collapse = "")
    paste0(imports, "\n\n", code)
  },
  helpers = function() {
    lines <- readLines(system.file("code", "helpers.py", package = "cartreg"))
    helpers <- strsplit(paste(lines, collapse = "\n"), "\n\n\n")[[1L]][-1L]
    stats::setNames(helpers, sub("^def (\\w+).*", "\\1", helpers))
  },
  reserved = c(
    c("False", "None", "True", "and", "as", "assert", "async", "await"),
    c("break", "class", "continue", "def", "del", "elif", "else", "except"),
    c("finally", "for", "from", "global", "if", "import", "in", "is", "lambda"),
    c("nonlocal", "not", "or", "pass", "raise", "return", "try", "while"),
    c("with", "yield", "abs", "max", "min", "datetime", "math", "operator")
  ),
  read = python_read,
  number = python_number,
  string = python_string,
  cut = python_cut,
  among = function(x, literals, negated) {
    if (length(literals) != 1L) {
      return(paste0(x, if (negated) " not", " in {", toString(literals), "}"))
    }
    signs <- if (startsWith(literals, "\"")) {
      c("==", "!=")
    } else {
      c("is", "is not")
    }
    paste(x, signs[1L + negated], literals)
  },
  named = function(labels, values, ...) {
    paste0("{", toString(paste0(labels, ": ", values)), "}")
  },
  element = function(name, at) sprintf("%s[%d]", name, at - 1L),
  # A comparison with NaN is false already.
  without_missing = function(x, test) test,
  logicals = c(`FALSE` = "False", `TRUE` = "True"),
  no_label = "None",
  integer = "%d",
  absent = "math.isnan(%s)",
  present = "not math.isnan(%s)",
  and = "and",
  or = "or",
  indent = "    ",
  open = "if %s:",
  close = "",
  assign = "%s = %s",
  add = "%s += %s",
  define = "def result(total):\n%s\n",
  give = "return %s",
  result = "return %s  # leaf %d",
  vector = "[%s]",
  helper = "_%s(%s)"
)
