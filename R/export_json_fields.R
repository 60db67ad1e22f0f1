# The fields of a tree file and their types: one table for writing and reading.
#
# A type is "string", "boolean", "integer", "number" or "expression". A "?"
# allows null, and "[]" makes it an array of those. In a table, each field is an
# array with one such value for each row.
#
# A leading "+" marks a field that version 1 lacks. It is left out where a fit
# has NULL for it, and so is a section of such fields alone.

json_sections <- list(
  response = c(
    name = "string",
    expression = "expression",
    unit = "string?",
    origin = "+string"
  ),
  weights = c(name = "+string", expression = "+expression"),
  counts = c(name = "+string", expression = "+expression"),
  exposure = c(
    name = "+string",
    expression = "+expression",
    unit = "+string?",
    totals = "+number[]"
  ),
  terms = c(label = "string", expression = "expression"),
  inputs = c(
    name = "string",
    kind = "string",
    levels = "string[]",
    unit = "string?"
  ),
  predictors = c(
    name = "string",
    term = "integer",
    part = "integer",
    kind = "string",
    levels = "string[]",
    unit = "string?",
    boxed = "boolean",
    column = "+string?",
    has_missing = "boolean",
    missing_rows = "+number"
  ),
  nodes = c(
    parent = "integer?",
    right = "integer?",
    depth = "integer",
    variable = "integer?",
    threshold = "number?",
    missing_left = "boolean?",
    levels = "integer[]",
    levels_left = "boolean?",
    n = "integer",
    weight = "number",
    value = "number",
    loss = "number",
    gain = "number",
    penalty = "number",
    held_from = "+number?",
    by_hand = "+boolean"
  ),
  classes = c(
    levels = "+string[]",
    labels = "+string[]",
    kind = "+string",
    balanced = "+boolean"
  ),
  class_weights = c(label = "+string", weight = "+number"),
  class_costs = c(label = "+string", cost = "+number[]"),
  class_priors = c(label = "+string", prior = "+number"),
  class_nodes = c(shares = "+number[]", totals = "+number[]"),
  class_validation = c(
    folds = "+integer",
    accuracy = "+number?",
    brier = "+number?",
    guessed = "+number",
    cost = "+number?"
  ),
  equations = c(
    intercept = "number",
    lower = "number",
    upper = "number",
    variables = "integer[]",
    slopes = "number[]",
    fills = "number[]",
    gains = "number[]",
    set_sizes = "+integer[]",
    levels = "+integer[]",
    kinds = "+integer[]",
    from = "+number[]",
    to = "+number[]",
    scores = "+integer[]",
    intercepts = "+number[]"
  ),
  settings = c(
    min_samples_split = "number",
    min_samples_leaf = "number",
    max_depth = "number",
    max_leaves = "number",
    digits = "number",
    cp = "number",
    prune = "string",
    criterion = "string",
    leaf = "string",
    shrink = "number?",
    search = "string",
    time_limit = "number",
    power = "+number",
    quantile = "+number",
    min_weight_leaf = "+number",
    event = "+string",
    threshold = "+number",
    max_terms = "+number"
  ),
  monotone = c(name = "string", direction = "integer"),
  training = c(
    rmse = "number?",
    rsq = "number?",
    dropped_missing = "integer",
    dropped_zero = "integer",
    limits = "string[]",
    shrink = "number",
    proven = "boolean",
    timed_out = "boolean",
    refitted = "+boolean",
    imported = "+boolean",
    counted = "+string",
    left_out = "+string[]",
    accuracy = "+number?",
    brier = "+number?",
    cost = "+number?"
  ),
  path = c(cp = "number", leaves = "integer", rel_error = "number?"),
  path_errors = c(cv_error = "number?", cv_se = "number?"),
  validation = c(
    folds = "integer",
    rmse = "number?",
    rsq = "number?",
    spread = "number[]",
    coverage = "number[]",
    multiple = "number[]",
    below = "+number[]",
    relative = "+boolean",
    least = "+number",
    effective = "+number",
    flat_loss = "+number"
  )
)

json_records <- c(
  c("response", "exposure", "settings", "training", "validation"),
  c("weights", "counts", "classes", "class_validation")
)

json_optional <- c("equations", "monotone", "path_errors", "validation")

# The types of the fields that a section must have, and of the optional ones
# among `keys`.
section_fields <- function(section, keys = NULL) {
  types <- json_sections[[section]]
  types <- types[!startsWith(types, "+") | names(types) %in% keys]
  replace(types, TRUE, sub("^[+]", "", types))
}

# The sections that a file must have, and the optional ones among `keys`.
section_names <- function(keys = NULL) {
  needed <- function(name) name %in% keys || length(section_fields(name)) > 0L
  stats::setNames(nm = Filter(needed, names(json_sections)))
}

# The shortest decimals that R and C's `strtod()` both read back exactly. The
# two differ now and then, since R rounds twice.
format_portable <- function(x) {
  text <- sprintf("%.17g", x)
  finite <- which(is.finite(x))
  for (form in c("%.16g", "%.15g")) {
    short <- sprintf(form, x[finite])
    read <- jsonlite::parse_json(paste0("[", toString(short), "]"))
    exact <- unlist(read) == x[finite] & as.double(short) == x[finite]
    text[finite[exact]] <- short[exact]
  }
  text
}

# Values as JSON, which jsonlite is to leave as it is. Numbers are written here
# because jsonlite before 1.8.5 stops at 15 digits.
json_value <- function(x, type) {
  if (type == "string") {
    return(jsonlite::unbox(as_utf8(x)))
  }
  structure(json_scalars(x, type), class = "json")
}

json_array <- function(x, type) {
  if (type == "string") {
    return(as_utf8(as.character(x)))
  }
  structure(paste0("[", toString(json_scalars(x, type)), "]"), class = "json")
}

json_arrays <- function(x, type) {
  if (type == "string") {
    return(lapply(x, json_array, type))
  }
  owner <- factor(rep(seq_along(x), lengths(x)), seq_along(x))
  items <- vapply(split(json_scalars(unlist(x), type), owner), toString, "")
  structure(paste0("[", toString(sprintf("[%s]", items)), "]"), class = "json")
}

json_scalars <- function(x, type) {
  x <- as.double(x)
  text <- switch(
    type,
    boolean = ifelse(x == 1, "true", "false"),
    integer = sprintf("%.0f", x),
    number = format_portable(x)
  )
  text[!is.finite(x)] <- sprintf("\"%s\"", x[!is.finite(x)])
  text[is.na(x) & !is.nan(x)] <- "null"
  text
}

pack_section <- function(values, section) {
  if (is.null(values)) {
    return(NULL)
  }
  record <- section %in% json_records
  pack_term <- function(term) if (is.call(term)) pack_expression(term)
  pack <- function(type, x) {
    if (type == "expression") {
      return(if (record) pack_term(x) else lapply(x, pack_term))
    }
    depth <- 1L + endsWith(type, "[]") + !record
    list(json_value, json_array, json_arrays)[[depth]](x, bare_type(type))
  }
  types <- section_fields(section, present_keys(values))
  Map(pack, types, values[names(types)])
}

present_keys <- function(x) names(Filter(Negate(is.null), x))

bare_type <- function(type) sub("[?[].*", "", type)

unpack_section <- function(x, section, version) {
  if (is.null(x) && section %in% json_optional) {
    return(NULL)
  }
  types <- section_fields(section, if (version > 1L) names(x))
  require_field(is_json_object(x), section)
  require_keys(x, names(types), paste0(section, "."))
  record <- section %in% json_records
  unpack <- function(type, values, field) {
    if (record) {
      return(read_values(list(values), type, field)[[1L]])
    }
    require_field(length(values) == length(x[[names(types)[1L]]]), field)
    read_array(values, type, field)
  }
  Map(unpack, types, x[names(types)], paste0(section, ".", names(types)))
}

# Parsed values as a vector, or as a list of vectors or terms.
read_values <- function(x, type, field) {
  if (type == "expression") {
    return(lapply(x, function(e) if (!is.null(e)) unpack_expression(e, field)))
  }
  if (endsWith(type, "[]")) {
    require_field(all(vapply(x, is_json_array, NA)), field)
    values <- read_values(do.call(c, x), bare_type(type), field)
    owner <- factor(rep(seq_along(x), lengths(x)), seq_along(x))
    return(unname(split(values, owner)))
  }
  found <- vapply(x, typeof, "")
  present <- found != "NULL"
  wanted <- switch(
    bare_type(type),
    string = "character",
    boolean = "logical",
    integer = "integer",
    number = c("double", "integer", "character")
  )
  require_field(all(found[present] %in% wanted), field)
  values <- rep(as.vector(NA, wanted[1L]), length(x))
  words <- found == "character" & is.double(values)
  require_field(all(unlist(x[words]) %in% c("Inf", "-Inf", "NaN")), field)
  x[words] <- lapply(x[words], as.double)
  values[present] <- as.vector(unlist(x), wanted[1L])
  require_field(endsWith(type, "?") || !anyNA(values), field)
  values
}

read_array <- function(x, type, field) {
  require_field(is_json_array(x), field)
  read_values(x, type, field)
}

is_json_array <- function(x) is.list(x) && is.null(names(x))

is_json_object <- function(x) {
  is.list(x) && !is.null(names(x)) && anyDuplicated(names(x)) == 0L
}

# Stop unless a field is valid. `read_tree()` adds the file's name and a class.
require_field <- function(holds, field) {
  if (!isTRUE(all(holds))) {
    stop("`", field, "` is not valid.", call. = FALSE)
  }
}

require_keys <- function(x, keys, prefix) {
  absent <- setdiff(keys, names(x))
  unknown <- setdiff(names(x), keys)
  if (length(absent) + length(unknown) > 0L) {
    stop(
      enumerate(paste0(prefix, c(absent, unknown)[1L])),
      if (length(absent) > 0L) " is absent." else " is not a known field.",
      call. = FALSE
    )
  }
}
