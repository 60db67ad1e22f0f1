# Tables and fits for the tests of SQL, JSON and partykit.

# A column of every kind, with gaps and awkward text. `fresh` adds values that
# the training rows lack.
export_table <- function(n, fresh = FALSE, gaps = 0.1) {
  draw <- function(x, extra = NULL) {
    x <- sample(c(x, if (fresh) extra), n, replace = TRUE)
    replace(x, stats::runif(n) < gaps, NA)
  }
  text <- c("O'Hara", "a\"b", "back\\", "100%s", "x\ny", "\u4e2d", "NA", "")
  ranks <- c("low", "mid", "high", "top")
  table <- list2DF(list(
    size = draw(seq(-2, 2, by = 0.2), c(-20:20 / 10, Inf, -Inf, NaN)),
    count = draw(seq(0L, 20L, by = 2L), 0:21),
    text = draw(text, c("new", "'); --")),
    flag = draw(c(TRUE, FALSE)),
    rank = ordered(draw(ranks, "other"), c(ranks, if (fresh) "other")),
    day = as.Date("2024-02-20") + draw(seq(0, 20, by = 2), 0:20),
    time = as.POSIXct("2024-03-10 01:59:58", "America/New_York") +
      draw(seq(0, 4, by = 0.5), seq(0, 4, by = 0.25)),
    wait = as.difftime(draw(seq(0, 20, by = 2), 0:20), units = "mins")
  ))
  effects <- lapply(table, function(x) {
    stats::rnorm(n)[match(x, unique(x))]
  })
  slope <- ifelse(is.finite(table$size), table$size, 0)
  table$y <- abs(Reduce(`+`, effects) + 3 * slope) + stats::runif(n)
  names(table)[1:3] <- c("si\"ze `%s` \u00e9", "select", "it's; --")
  table
}

export_fits <- function(table) {
  weights <- rep_len(c(0, 0.5, 1, 3), nrow(table))
  fit <- function(...) cart_regressor(y ~ ., table, ...)
  list(
    full = fit(prune = "none"),
    root = fit(max_depth = 0),
    weighted = cart_regressor(y ~ ., table, weights = weights, max_depth = 5),
    validated = fit(prune = "min", shrink = "cv", folds = 3),
    shrunken = fit(shrink = 5, max_leaves = 20),
    linear = fit(leaf = "linear", max_depth = 3, shrink = 2),
    line = fit(leaf = "linear", max_depth = 0),
    median = fit(criterion = "absolute_error", max_depth = 4),
    poisson = fit(criterion = "poisson", prune = "1se", folds = 3),
    monotone = fit(monotone = c(wait = -1, select = 1), max_depth = 5),
    optimal = fit(search = "optimal", max_depth = 2),
    guided = fit(search = "guided", leaf = "additive", max_leaves = 6),
    pruned = prune_tree(fit(prune = "none"), leaves = 9)
  )
}

predict_unseen <- function(...) {
  suppressWarnings(predict(...))
}

through_json <- function(fit) {
  path <- tempfile(fileext = ".json")
  on.exit(unlink(path))
  write_tree(fit, path)
  read_tree(path)
}

# What a file must keep of a fit. The order of a list's elements means nothing.
stored_parts <- function(fit) {
  sorted <- function(x) {
    if (is.list(x) && !is.null(names(x))) {
      lapply(x[sort(names(x))], sorted)
    } else {
      x
    }
  }
  fit <- forget_labels(fit)
  fit$left_out <- fit$terms$left_out
  sorted(unclass(fit)[setdiff(names(fit), c("call", "training", "terms"))])
}
