# What users of rpart and scikit-learn call our arguments.
other_names <- c(
  maxdepth = "max_depth",
  tree_depth = "max_depth",
  minsplit = "min_samples_split",
  min_n = "min_samples_split",
  minbucket = "min_samples_leaf",
  max_leaf_nodes = "max_leaves",
  ccp_alpha = "cp",
  cost_complexity = "cp",
  xval = "folds",
  cv = "folds",
  monotonic_cst = "monotone",
  bit = "digits",
  sample_weight = "weights",
  case_weights = "weights",
  freq = "counts",
  min_child_weight = "min_weight_leaf",
  min_weight_fraction_leaf = "min_weight_leaf",
  offset = "exposure",
  tau = "quantile",
  tweedie_variance_power = "power",
  n_jobs = "threads",
  data = "newdata",
  new_data = "newdata",
  na_rm = "na.rm"
)

# What to do in place of the arguments that other fitting functions have.
other_ways <- c(
  na.action = paste(
    "Rows with a missing response are dropped, and missing predictors are",
    "routed by the tree. To drop those too, give `na.omit(data)`."
  ),
  control = paste(
    "Give each setting directly, as in `max_depth = 3`, `cp = 0.01` or",
    "`min_samples_leaf = 5`."
  ),
  method = paste(
    "Call `cart_regressor()` for numbers or `cart_classifier()` for classes,",
    "and choose the loss with `criterion`."
  ),
  parms = paste(
    "Its `split` is `criterion`. In `cart_classifier()`, its `loss` is `costs`",
    "and its `prior` is `priors`, both named by class."
  ),
  threshold = "Fit a classifier, then use `set_decision(fit, threshold = )`.",
  event = "It is for `cart_classifier()`.",
  costs = "It is for `cart_classifier()`.",
  priors = "It is for `cart_classifier()`.",
  class_weights = "It is for `cart_classifier()`.",
  leaf = "It is for `cart_regressor()`: a classifier's leaves hold shares.",
  exposure = "It is for `cart_regressor()`. Use `weights`, or a predictor."
)

# Refuses whatever landed in the caller's dots, and suggests the right name.
check_dots <- function(...) {
  if (...length() == 0L) {
    return(invisible())
  }
  known <- setdiff(names(formals(rlang::caller_fn())), "...")
  given <- c(names(substitute(list(...)))[-1L], "")[1L]
  if (length(known) < 2L) {
    abort(
      "argument",
      "This takes only the fit, but got ",
      if (nzchar(given)) enumerate(given) else "another argument",
      ". For new data, use `predict()` or a metric such as `rmse()`."
    )
  }
  if (!nzchar(given)) {
    abort(
      "argument",
      "There is an unnamed argument too many. Name it: the arguments are ",
      enumerate(known, most = Inf), "."
    )
  }
  distance <- utils::adist(given, known, ignore.case = TRUE)[1L, ]
  guesses <- c(
    intersect(other_names[given], known),
    known[startsWith(known, given)],
    known[distance == min(distance) & distance <= nchar(given) / 3]
  )
  abort(
    "argument",
    "There is no argument `", given, "`. ",
    if (given %in% names(other_ways) && "max_depth" %in% known) {
      other_ways[[given]]
    } else if (length(guesses) > 0L) {
      paste0("Did you mean `", guesses[1L], "`?")
    } else {
      paste0("The arguments are ", enumerate(known, most = Inf), ".")
    }
  )
}

# Each check returns its argument, a number as a plain double.
check_number <- function(x, name, least = 0, most = Inf, whole = FALSE) {
  is_number <- is.numeric(x) && length(x) == 1L && !is.na(x)
  if (is_number && all(x >= least, x <= most, !whole | x == trunc(x))) {
    return(as.double(x))
  }
  range <- if (most < .Machine$double.xmax) {
    paste("from", format_count(least), "to", format_count(most))
  } else {
    paste("of at least", format_count(least))
  }
  abort(
    "argument",
    "`", name, "` must be a ", if (whole) "whole ",
    if (most == .Machine$double.xmax) "finite ", "number ", range, ", not ",
    describe(x), "."
  )
}

check_choice <- function(x, name, choices) {
  if (rlang::is_string(x, choices)) {
    return(as.vector(x))
  }
  abort(
    "argument",
    "`", name, "` must be ", enumerate(choices, "\"", Inf, "or"), ", not ",
    describe(x), "."
  )
}

check_flag <- function(x, name) {
  if (rlang::is_bool(x)) {
    return(x)
  }
  abort(
    "argument",
    "`", name, "` must be TRUE or FALSE, not ", describe(x), "."
  )
}

check_threads <- function(x) {
  check_number(x, "threads", 1, size_limits[["threads"]], whole = TRUE)
}

size_limits <- c(rows = 2^30, columns = 1e6, threads = 256)

check_size <- function(count, what) {
  if (count > size_limits[[what]]) {
    abort(
      "limit",
      "The data has ", format_count(count), " ", what, ", and the limit is ",
      format_count(size_limits[[what]]), ". Use a part of it."
    )
  }
}
