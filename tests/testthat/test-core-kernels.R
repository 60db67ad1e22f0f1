# Large nodes on hard tables: sums in fixed point, children by subtraction and
# each set of vector instructions. A set that the processor lacks runs as the
# widest that it has, and tools/check_kernels.cpp emulates it.

skip_if_not_installed("withr")

vector_sets <- c("portable", "avx2", "avx512")

# Each changes a table `d` with a positive response `y` and weights `w`.
hardships <- list(
  plain = \(d) d,
  noise = \(d) transform(d, y = rexp(nrow(d))),
  counts = \(d) transform(d, y = rpois(nrow(d), y / 20)),
  tenths = \(d) transform(d, y = round(y / 4) / 10, twin = -a),
  offset = \(d) transform(d, y = y + 1e6 * (b > 0)),
  heavy_tails = \(d) transform(d, y = y + abs(rcauchy(nrow(d)))^3),
  wide_range = \(d) transform(d, y = y * 10^(-30 * (a < 0.4))),
  whole_weights = \(d) transform(d, w = sample(5, nrow(d), TRUE)),
  skewed_weights = \(d) transform(d, w = rlnorm(nrow(d), 0, 4)),
  faint_rows = \(d) transform(d, w = ifelse(b > 0, 1e-40, 1))
)

table_with <- function(hardship, n) {
  set.seed(n)
  d <- data.frame(
    a = runif(n),
    b = rnorm(n),
    skewed = rlnorm(n, 0, 5),
    tied = sample(600, n, TRUE),
    gaps = sample(c(NA, -Inf, Inf, 1:7), n, TRUE) + rnorm(n)
  )
  d$y <- exp(2 * d$a + sin(d$b) + is.na(d$gaps) / 2) + d$tied / 200 + rexp(n)
  hardship(d)
}

# What a child of this weight and weighted total saves, up to a constant. The
# responses have been centred, or divided by their mean.
child_scores <- list(
  squared_error = \(w, total) total^2 / w,
  poisson = \(w, total) 2 * total * log((total + (total == 0)) / w),
  gamma = \(w, total) -2 * w * log(total / w),
  gini = \(w, total) 2 * total^2 / w
)

# The best score of the cuts of a column, with missing values on either side.
best_score <- function(x, y, w, score) {
  scores <- lapply(c(TRUE, FALSE), function(last) {
    rank <- order(x, na.last = last)
    k <- which(diff(match(x[rank], x)) != 0)
    before <- \(v) cumsum(v[rank])[k]
    after <- \(v) rev(cumsum(rev(v[rank])))[k + 1]
    score(before(w), before(w * y)) + score(after(w), after(w * y))
  })
  max(unlist(scores), -Inf)
}

# The most by which a split falls short of the best, as a share of its node's
# loss.
greatest_shortfall <- function(fit, x, y, w, criterion) {
  nodes <- tree_nodes(fit)
  rows <- rows_by_node(nodes, predict(fit, x, type = "leaf"))
  score <- child_scores[[criterion]]
  shortfalls <- vapply(nodes$node[!nodes$is_leaf], FUN.VALUE = 0, function(i) {
    own <- rows[[i]]
    mean <- stats::weighted.mean(y[own], w[own])
    y <- if (criterion %in% c("poisson", "gamma")) y / mean else y - mean
    unit <- switch(criterion, poisson = mean, 1)
    children <- rows[which(nodes$parent == i)]
    found <- sum(vapply(children, \(k) score(sum(w[k]), sum(w[k] * y[k])), 0))
    best <- max(vapply(x, \(v) best_score(v[own], y[own], w[own], score), 0))
    (best - found) * unit / nodes$loss[i]
  })
  max(shortfalls)
}

fit_with <- function(set, d, criterion, ..., buckets = NULL) {
  withr::local_envvar(CARTREG_SIMD = set)
  withr::local_options(cartreg.buckets = buckets)
  fitter <- if (is.factor(d$y)) cart_classifier else cart_regressor
  x <- d[setdiff(names(d), c("y", "w"))]
  fitter(x, d$y, weights = d[["w"]], criterion = criterion, ...)
}

for (criterion in names(child_scores)) {
  test_that(paste("every path finds the best cuts for", criterion), {
    for (name in names(hardships)) {
      d <- table_with(hardships[[name]], 9000)
      y <- d$y <- legal_response(d$y, list(criterion = criterion))
      if (criterion == "gini") {
        d$y <- factor(y > stats::quantile(y, 0.6))
        y <- as.double(d$y) - 1
      }
      fits <- lapply(vector_sets, fit_with, d, criterion, max_depth = 4)
      x <- d[setdiff(names(d), c("y", "w"))]
      w <- d[["w"]] %||% rep(1, nrow(d))
      shortfall <- greatest_shortfall(fits[[1]], x, y, w, criterion)
      expect_lt(shortfall, 1e-8, label = name)
      for (fit in fits[-1]) {
        expect_identical(tree_nodes(fit), tree_nodes(fits[[1]]), info = name)
      }
    }
  })
}

test_that("sums handed down many levels give the tree that sorting does", {
  for (criterion in c(
    "squared_error",
    "poisson",
    "absolute_error",
    "entropy"
  )) {
    for (name in names(hardships)) {
      d <- table_with(hardships[[name]], 2500)
      if (criterion == "entropy") {
        d$y <- cut(rank(d$y), 6)
      }
      grow <- function(set, buckets) {
        fit <- fit_with(set, d, criterion, max_depth = 9, buckets = buckets)
        tree_nodes(fit)
      }
      bucketed <- grow("portable", 255)
      expect_equal(bucketed, grow("portable", 0), info = paste(criterion, name))
      expect_identical(grow("avx512", 255), bucketed, info = name)
    }
  }
})

test_that("threads that share a node's rows change no bit", {
  for (name in c("plain", "noise", "skewed_weights")) {
    d <- table_with(hardships[[name]], 140000)
    grow <- function(set, threads, ...) {
      fit_with(set, d, "squared_error", max_depth = 3, threads = threads, ...)
    }
    alone <- tree_nodes(grow("portable", 1))
    expect_identical(tree_nodes(grow("avx2", 2)), alone, info = name)
    expect_identical(tree_nodes(grow("avx512", 9)), alone, info = name)
    expect_equal(tree_nodes(grow("avx2", 2, buckets = 0)), alone, info = name)
  }
})
