# R, as a language of `as_code()`. Terms are written as in the code of rules.

r_read <- function(predictor, fit) {
  term <- fit$terms$expr[[predictor$term]]
  if (is.character(term) && predictor$part == 0L) {
    value <- sprintf("row[[%s]]", string_code(term))
  } else {
    value <- sprintf("with(row, %s)", r_term(predictor, fit$terms))
    check_r_term(term, value, term_refusal(predictor, fit, "code", "R"))
  }
  kind <- if (predictor$kind == "ordered") "category" else predictor$kind
  if (kind %in% c("number", "duration") && !is.na(predictor$unit)) {
    return(sprintf(".measure(%s, %s)", value, string_code(predictor$unit)))
  }
  sprintf(".%s(%s)", kind, value)
}

r_term <- function(predictor, terms) {
  code <- predictor_code(predictor, terms)
  term <- terms$expr[[predictor$term]]
  if (!function_name(term) %in% c("bs", "ns")) {
    return(code)
  }
  # A spline stops if it is given nothing but a missing value.
  x <- match.call(function(x, ...) NULL, term)$x
  terms$expr[[predictor$term]] <- as_term(x)
  predictor$part <- 0L
  sprintf("if (is.na(%s)) NA else %s", predictor_code(predictor, terms), code)
}

check_r_term <- function(term, code, refuse) {
  names <- all.names(str2lang(code))
  packages <- names[which(names %in% c("::", ":::")) + 1L]
  foreign <- setdiff(packages, c("base", "splines", "stats", "tools", "utils"))
  if (length(foreign) > 0L) {
    refuse("it needs the package ", foreign[1L])
  }
  # Given one row, poly() takes a second variable for the degree.
  if (function_name(term) == "poly") {
    given <- match.call(stats::poly, term, expand.dots = FALSE)
    if (!all(vapply(given$..., is.numeric, NA))) {
      refuse("`poly()` must have one variable and a constant degree")
    }
  }
}

r_vector <- function(literals) {
  if (length(literals) == 1L) literals else sprintf("c(%s)", toString(literals))
}

r_reader <- function(name, accepted, converter = "as.numeric") {
  paste0(
    name, " <- function(x) {\n",
    "  stopifnot(length(x) == 1", sprintf(", %s || is.na(x)", accepted), ")\n",
    "  ", converter, "(x)\n}"
  )
}

r_helpers <- c(
  .number = r_reader(".number", "is.numeric(x)"),
  .category = r_reader(".category", character(), "as.character"),
  .logical = r_reader(".logical", "x %in% c(TRUE, FALSE)", "as.logical"),
  .date = r_reader(".date", "inherits(x, \"Date\")"),
  .time = r_reader(".time", "inherits(x, \"POSIXt\")"),
  .measure = r"(.measure <- function(x, unit) {
  if (inherits(x, "units")) units(x) <- unit
  timed <- inherits(x, c("difftime", "Duration"))
  .number(if (timed) as.numeric(x, units = unit) else x)
})",
  .exposure = r"(.exposure <- function(x) {
  if (!is.na(x) && x < 0) stop("The exposure is negative.")
  x
})",
  .fill = ".fill <- function(x, otherwise) if (is.na(x)) otherwise else x",
  .rank = ".rank <- function(x, levels) match(x, levels)",
  .within = r"(.within <- function(x, lower, upper, otherwise = NA) {
  if (is.na(x)) otherwise else min(max(x, lower), upper)
})",
  .slope = r"(.slope <- function(x, lower, upper, centre) {
  .within(x, lower, upper, centre) - centre
})",
  .exp = ".exp <- function(x) exp(x)",
  .logistic = ".logistic <- function(x) 1 / (1 + exp(c(x, -x)))",
  .softmax = r"(.softmax <- function(scores, lower, upper) {
  scores <- pmin(pmax(scores, lower), upper)
  .reweighted(exp(scores - max(scores)), 1)
})",
  .reweighted = r"(.reweighted <- function(shares, weights) {
  shares * weights / sum(shares * weights)
})",
  .cheapest = r"(.cheapest <- function(shares, costs) {
  expected <- vapply(costs, function(cost) sum(shares * cost), 0)
  names(costs)[which.max(expected <= min(expected) * (1 + 1e-12))]
})"
)

r_language <- list(
  program = function(body, helpers, columns) {
    check <- if (length(columns) > 0L) {
      c(
        sprintf(
          ".absent <- setdiff(%s, names(row))",
          r_vector(string_code(columns))
        ),
        "if (length(.absent) > 0) stop(\"The row lacks \", toString(.absent))"
      )
    }
    body <- c(helpers, check, if (length(check) > 0L) "", body)
    body <- paste(indented(body, "  "), collapse = "\n")
    if (nchar(body) < 1e4) {
      return(paste0("predict_tree <- function(row) {\n", body, "\n}"))
    }
    paste0(
      "predict_tree <- local({\n",
      "  # Quoted, or R would take far longer to compile it than to run it.\n",
      "  .tree <- quote({\n", indented(body, "  "), "\n  })\n",
      "  function(row) eval(.tree)\n})"
    )
  },
  helpers = function() r_helpers,
  reserved = c(
    c("if", "else", "repeat", "while", "function", "for", "in", "next"),
    c("break", "TRUE", "FALSE", "NULL", "Inf", "NaN", "NA")
  ),
  read = r_read,
  number = function(x) format_exact(x),
  string = function(x) string_code(x),
  cut = function(cuts, predictor) cut_code(cuts, predictor),
  among = function(x, literals, negated) {
    paste0(if (negated) "!", x, " %in% ", r_vector(literals))
  },
  named = function(labels, values, of = "c") {
    values <- toString(values)
    sprintf("structure(%s(%s), names = %s)", of, values, r_vector(labels))
  },
  element = function(name, at) sprintf("%s[%d]", name, at),
  without_missing = function(x, test) sprintf("!is.na(%s) && %s", x, test),
  logicals = c(`FALSE` = "FALSE", `TRUE` = "TRUE"),
  no_label = "NA",
  integer = "%dL",
  absent = "is.na(%s)",
  present = "!is.na(%s)",
  and = "&&",
  or = "||",
  indent = "  ",
  open = "if (%s) {",
  close = "\n}",
  assign = "%s <- %s",
  add = "%1$s <- %1$s + %2$s",
  define = "result <- function(total) {\n%s\n}",
  give = "%s",
  result = "return(%s) # leaf %d",
  vector = "c(%s)",
  helper = ".%s(%s)"
)
