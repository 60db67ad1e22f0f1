# A predictor as R source that needs only the data. It gives what predict()
# computes, whatever the workspace and the options.

predictor_code <- function(predictor, terms) {
  term <- terms$expr[[predictor$term]]
  vectors <- predictor$part == 0L || call_name(term) == "poly"
  expr <- explicit_term(term, terms$inputs, vectors)
  if (is.call(term)) {
    needs <- terms$needs[[predictor$term]]
    numbers <- any(terms$inputs$kind[terms$inputs$name %in% needs] == "number")
    spells <- spells_decimals(term, predictor$levels, numbers)
    expr <- standalone_term(expr, needs, terms, spells)
  }
  code <- term_code(expr)
  if (predictor$part == 0L) {
    return(code)
  }
  by_place <- predictor$column %in% c(NA, predictor$part)
  part <- if (by_place) predictor$part else string_code(predictor$column)
  sprintf("as.matrix(%s)[, %s]", code, part)
}

# Whether a term may turn fractions into text, which `options(OutDec)` changes.
# If only its outermost call can, the levels tell. `factor()` matches its given
# levels as text, and some versions of R spell 100000L and 1e5 differently.
spells_decimals <- function(term, levels, numbers) {
  writers <- c(labelling_functions, "cut")
  inner <- do.call(c, lapply(as.list(term)[-1L], called_functions))
  unknown <- !all(called_functions(term) %in% plain_functions)
  large <- grepl("[0-9]{6}|e[+]", deparse1(term$levels), useBytes = TRUE)
  any(grepl("[0-9][.][0-9]", levels, useBytes = TRUE)) ||
    numbers && (unknown || large || any(inner %in% writers))
}

called_functions <- function(expr) setdiff(all.names(expr), all.vars(expr))

# A term that needs more than R's own functions becomes a call to a function of
# its columns, which holds the rest.
standalone_term <- function(expr, needs, terms, spells) {
  if (spells) {
    expr <- bquote({
      .old <- options(scipen = 10, digits = 7, OutDec = ".")
      on.exit(options(.old))
      .(expr)
    })
  }
  arguments <- rlang::rep_named(needs, list(rlang::missing_arg()))
  code <- closure_code(rlang::new_function(arguments, expr, terms$env))
  if (call_name(code) == "local") {
    # Neither a column nor the workspace may stand in for a name of base R.
    code[[3L]] <- quote(new.env(parent = baseenv()))
  } else if (spells) {
    code <- call("(", code)
  } else {
    return(expr)
  }
  numbers <- terms$inputs$name[terms$inputs$kind == "number"]
  columns <- lapply(needs, as.name)
  columns[needs %in% numbers] <- lapply(
    columns[needs %in% numbers],
    as_doubles_code
  )
  as.call(c(code, columns))
}

# What `as_doubles()` does. A matrix keeps its shape, and a double its class.
as_doubles_code <- function(x) {
  wide <- bquote(if (inherits(.(x), "integer64")) as.numeric(.(x)) else .(x))
  bquote(if (is.integer(.(x))) .(x) + 0 else .(wide))
}

# A function as source, inside `local()` with the objects that it uses. `seen`
# has the functions being written, which an enclosing `local()` defines.
closure_code <- function(fun, seen = list()) {
  code <- call("function", formals(fun), body(fun))
  env <- environment(fun)
  called <- c(codetools::findGlobals(fun), all.names(body(fun)))
  objects <- mget(intersect(called, names(env)), env)
  is_known <- function(value, name) {
    identical(value, seen[[name]]) ||
      name == "poly" && length(seen) == 0L && identical(value, stats::poly)
  }
  objects <- objects[!as.logical(Map(is_known, objects, names(objects)))]
  if (length(objects) == 0L) {
    return(code)
  }
  define <- function(value, name) {
    seen[[name]] <- value
    call("<-", as.name(name), object_code(value, seen))
  }
  definitions <- unname(Map(define, objects, names(objects)))
  call("local", as.call(c(quote(`{`), definitions, code)))
}

object_code <- function(value, seen) {
  if (typeof(value) != "closure") {
    control <- c(exact_deparse, "quoteExpressions")
    code <- value_or_null(str2lang(deparse1(value, "\n", control = control)))
    exact <- identical(value_or_null(eval(code, baseenv())), value)
    return(if (exact) code else call("unserialize", serialize(value, NULL)))
  }
  home <- environment(value)
  is_value <- function(name) identical(home[[name]], value)
  name <- if (isNamespace(home)) Find(is_value, sort(names(home)))
  if (is.null(name)) {
    return(closure_code(value, seen))
  }
  colons <- if (name %in% getNamespaceExports(home)) "::" else ":::"
  call(colons, as.name(getNamespaceName(home)), as.name(name))
}

exact_deparse <- c(
  c("keepNA", "keepInteger", "niceNames", "showAttributes"),
  "digits17"
)

# A column's name or a call, as source that binds tighter than any operator.
term_code <- function(term) {
  if (is.character(term)) {
    # Backticks for all but ASCII, since what is a letter depends on the locale.
    plain <- grepl("^[A-Za-z][A-Za-z0-9._]*$", term, perl = TRUE) &&
      make.names(term) == term
    quoted <- paste0("`", gsub("([`\\\\])", "\\\\\\1", term), "`")
    return(if (plain) term else with_escapes(quoted))
  }
  code <- with_escapes(deparse1(term, "\n", control = exact_deparse))
  named <- grepl("^[A-Za-z.]", call_name(term)) && call_name(term) != "if"
  if (named || is.call(term[[1L]])) code else paste0("(", code, ")")
}

# Strings in UTF-8, as source that any locale reads the same.
string_code <- function(x) {
  code <- encodeString(x, quote = "\"")
  wide <- which(Encoding(x) == "UTF-8" & !l10n_info()[["UTF-8"]])
  code[wide] <- sprintf("\"%s\"", vapply(x[wide], unicode_escapes, ""))
  with_escapes(code)
}

unicode_escapes <- function(text) {
  paste(sprintf("\\U{%x}", utf8ToInt(text)), collapse = "")
}

# R's parser refuses the marks that set the direction of text, unless they are
# escaped, and between backticks it takes only the escapes of bytes.
with_escapes <- function(code) {
  marks <- "[\u202a-\u202e\u2066-\u2069]"
  rewrite <- function(text, pattern, how) {
    found <- gregexpr(pattern, text, perl = TRUE)
    `regmatches<-`(
      text,
      found,
      value = lapply(regmatches(text, found), vapply, how, "")
    )
  }
  bytes <- function(mark) {
    mark <- str2lang(sprintf("\"%s\"", rewrite(mark, marks, unicode_escapes)))
    paste0("\\x", charToRaw(enc2utf8(mark)), collapse = "")
  }
  in_name <- paste0(r"(\\\\(*SKIP)(*F)|\\u[0-9a-f]{4}|\\U[0-9a-f]{8}|)", marks)
  quoted <- function(token) {
    if (startsWith(token, "`")) {
      rewrite(token, in_name, bytes)
    } else {
      rewrite(token, marks, unicode_escapes)
    }
  }
  odd <- grepl(paste0(r"(\\[uU]|)", marks), code, perl = TRUE)
  code[odd] <- rewrite(code[odd], r"((["`])(?:\\.|[^\\])*?\1)", quoted)
  code
}
