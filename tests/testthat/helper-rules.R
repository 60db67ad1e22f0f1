# Reads printed rules as a person would, knowing nothing of the fit.

# Each printed rule on one line, without its "if" and its ending.
printed_rules <- function(fit, width = 80) {
  old <- options(width = width)
  on.exit(options(old))
  lines <- utils::capture.output(print(fit, n = Inf))
  lines <- grep("^(if | )", lines, value = TRUE)
  rules <- split(trimws(lines), cumsum(startsWith(lines, "if ")))
  rules <- vapply(rules, paste, "", collapse = " ")
  unname(sub("^if (.*?) +then \\S+ = \\S+ +[(]n = .*", "\\1", rules))
}

# Split at a separator that is outside quotes and braces.
split_outside <- function(text, separator) {
  skipped <- "(?:\"(?:\\\\.|[^\"])*\"|[{](?:\"(?:\\\\.|[^\"])*\"|[^}])*[}])"
  strsplit(text, paste0(skipped, "(*SKIP)(*F)|", separator), perl = TRUE)[[1]]
}

read_labels <- function(text) {
  labels <- split_outside(text, ", ")
  quoted <- startsWith(labels, "\"")
  labels[quoted] <- vapply(labels[quoted], str2lang, "")
  labels
}

# Which rows of `data` a condition on numbers or levels lets pass.
read_condition <- function(text, data) {
  text <- sub("^[(](.* or missing)[)]$", "\\1", text)
  gaps <- endsWith(text, " or missing")
  text <- sub(" or missing$", "", text)
  form <- "^(?:(\\S+) < )?(\\S+) (<=|>|=|in|not in|is) (.*)$"
  part <- regmatches(text, regexec(form, text, perl = TRUE))[[1]][-1]
  x <- data[[part[2]]]
  inside <- sub("^[{](.*)[}]$", "\\1", part[4])
  passes <- switch(
    part[3],
    "<=" = x <= as.numeric(part[4]) & (part[1] == "" | x > as.numeric(part[1])),
    ">" = x > as.numeric(part[4]),
    "not in" = !is.na(x) & !x %in% read_labels(inside),
    is = switch(
      part[4],
      missing = is.na(x),
      "not missing" = !is.na(x),
      x == as.logical(part[4])
    ),
    x %in% read_labels(inside)
  )
  passes %in% TRUE | (gaps & is.na(x))
}

# Expects that each row passes one of `rules`: that of its own leaf.
expect_rules_route <- function(rules, fit, data) {
  passes <- vapply(
    rules,
    function(rule) {
      conditions <- split_outside(rule, " and ")
      Reduce(`&`, lapply(conditions, read_condition, data))
    },
    logical(nrow(data))
  )
  leaf <- predict(fit, data, type = "leaf")
  testthat::expect_identical(
    unname(passes),
    outer(leaf, tree_rules(fit)$leaf, "==")
  )
}
