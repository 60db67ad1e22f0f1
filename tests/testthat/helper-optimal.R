# Every way to divide the values of one predictor, as a list of flags for going
# left. Missing values go to either side, or are parted from the rest.
every_division <- function(x) {
  values <- sort(unique(x[!is.na(x)]))
  sets <- if (is.factor(x) && !is.ordered(x)) {
    lapply(seq_len(2^length(values) %/% 2), function(mask) {
      values[bitwAnd(2L * mask - 1L, 2L^(seq_along(values) - 1L)) > 0L]
    })
  } else {
    lapply(seq_along(values), function(k) values[seq_len(k)])
  }
  left <- lapply(sets, function(set) x %in% set)
  unique(c(left, lapply(left, function(flags) flags | is.na(x))))
}

# The least squared error of any tree within the limits, by trying them all.
exhaustive_loss <- function(x, y, w, depth, min_leaf = 1, min_split = 2) {
  divisions <- unlist(lapply(x, every_division), recursive = FALSE)
  known <- new.env()
  least <- function(rows, depth) {
    key <- paste(c(depth, rows), collapse = " ")
    if (is.null(known[[key]])) {
      assign(key, try_all(rows, depth), envir = known)
    }
    known[[key]]
  }
  try_all <- function(rows, depth) {
    centre <- sum(w[rows] * y[rows]) / sum(w[rows])
    loss <- sum(w[rows] * (y[rows] - centre)^2)
    if (depth == 0 || length(rows) < min_split) {
      return(loss)
    }
    for (left in unique(lapply(divisions, `[`, rows))) {
      if (min(sum(left), sum(!left)) >= min_leaf) {
        both <- least(rows[left], depth - 1) + least(rows[!left], depth - 1)
        loss <- min(loss, both)
      }
    }
    loss
  }
  least(seq_along(y), depth)
}

# The least loss over every legal root split, where `below(rows)` is the loss of
# the subtree on one side.
best_root_loss <- function(case, below) {
  roots <- unlist(lapply(case$x, every_division), recursive = FALSE)
  legal <- function(left) min(sum(left), sum(!left)) >= case$min_leaf
  both <- function(left) below(left) + below(!left)
  min(vapply(Filter(legal, roots), both, 0))
}

# A small table with a random mix of column types, ties, gaps and weights, and
# random size limits.
optimal_case <- function(seed, rows = 8:22) {
  set.seed(seed)
  n <- sample(rows, 1)
  pick <- function(values) sample(values, n, replace = TRUE)
  columns <- list(
    number = stats::runif(n),
    tied = pick(1:4),
    category = factor(pick(letters[1:4])),
    flag = pick(c(TRUE, FALSE)),
    grade = factor(pick(1:5), ordered = TRUE),
    day = as.Date("2020-01-01") + pick(0:9)
  )
  x <- as.data.frame(sample(columns, sample(2:3, 1)))
  for (j in which(stats::runif(ncol(x)) < 0.4)) {
    x[sample(n, n %/% 4), j] <- NA
  }
  list(
    x = x,
    y = if (seed %% 3 == 0) pick(0:3) else stats::rnorm(n),
    w = if (seed %% 2 == 0) pick(c(0.1, 1, 2, 7)) else rep(1, n),
    min_leaf = sample(c(1, 1, 2, 3), 1),
    min_split = sample(c(2, 2, 5, 8), 1)
  )
}

fit_optimal_case <- function(case, depth, ..., search = "optimal") {
  cart_regressor(
    case$x,
    case$y,
    weights = if (any(case$w != 1)) case$w,
    max_depth = depth,
    min_samples_leaf = case$min_leaf,
    min_samples_split = case$min_split,
    search = search,
    ...
  )
}

leaf_loss <- function(fit) {
  nodes <- tree_nodes(fit)
  sum(nodes$loss[nodes$is_leaf])
}

# Friedman's first function, of the first five columns, with noise.
friedman_case <- function(n, p = 5) {
  set.seed(n)
  x <- as.data.frame(matrix(stats::runif(n * p), n))
  y <- 10 * sin(pi * x$V1 * x$V2) + 20 * (x$V3 - 0.5)^2 + 10 * x$V4 + 5 * x$V5
  list(x = x, y = y + stats::rnorm(n), w = 1, min_leaf = 1, min_split = 2)
}
