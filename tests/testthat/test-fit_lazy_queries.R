test_lazily(
  "a mixed table gives the tree that it gives in memory",
  on = fitting_engines,
  function(con) {
    rows <- mixed_rows(1, 3000, con)
    lazy <- lazy_rows(con, rows)
    expect_same_fit(out ~ . - mass, lazy, rows, max_depth = 3, limit = 20000)
  }
)

test_lazily("so it does under every setting that is allowed", function(con) {
  settings <- list(
    list(max_depth = 4, weights = "mass"),
    list(max_leaves = 7, min_samples_leaf = 60, digits = 4),
    list(max_depth = 5, cp = 0.01, shrink = 30, min_samples_split = 200),
    list(max_depth = 4, monotone = c(x2 = 1, select = -1, `my col` = 1)),
    list(max_leaves = 5, monotone = c(x2 = -1), weights = "mass"),
    list(max_depth = 0)
  )
  for (i in seq_along(settings)) {
    rows <- mixed_rows(i + 1, 1500, con)
    given <- list(out ~ ., lazy_rows(con, rows), rows, limit = 10000)
    do.call(expect_same_fit, c(given, settings[[i]]))
  }
})

test_lazily(
  "small tables with ties give the same trees",
  on = "SQLite",
  function(con) {
    kinds <- c("continuous", "tied", "infinite", "text")
    for (seed in 1:12) {
      case <- random_case(seed, rows = 60:90, kinds = kinds)
      rows <- cbind(case$x, y = case$y, w = case$weights %||% 1)
      weights <- if (!is.null(case$weights)) "w"
      lazy <- lazy_rows(con, rows)
      expect_same_fit(
        y ~ . - w,
        lazy,
        rows,
        weights = weights,
        max_depth = 3,
        min_samples_leaf = seed %% 3 + 1,
        limit = 100
      )
    }
  }
)

test_lazily(
  "hard columns cost passes, and not memory",
  on = fitting_engines[1:2],
  function(con) {
    set.seed(1)
    n <- 4000
    rows <- data.frame(
      even = runif(n),
      tails = rcauchy(n)^5,
      zeros = ifelse(runif(n) < 0.9, 0, rexp(n)),
      spike = ifelse(runif(n) < 0.8, 0.37, runif(n)),
      vast = sample(c(-1, 1), n, TRUE) * 2^sample(-60:60, n, TRUE),
      same = 1,
      absent = NA_real_,
      noise = rnorm(n)
    )
    rows$outliers <- rows$even + rows$noise + 1e12 * (rank(rows$tails) > n - 3)
    rows$offset <- 1e9 + rows$spike + rows$noise
    rows$steps <- 0.1 * (rows$even > 0.3) + 0.7 * (rows$zeros > 0)
    lazy <- lazy_rows(con, rows)
    for (response in c("noise", "outliers", "offset", "steps")) {
      formula <- reformulate(names(rows)[1:7], response)
      expect_same_fit(formula, lazy, rows, max_depth = 3, limit = 4000)
    }
  }
)

test_lazily(
  "cuts that are forbidden are not fetched",
  on = "DuckDB",
  function(con) {
    set.seed(1)
    rows <- data.frame(x = runif(40000), z = runif(40000))
    rows$y <- rows$z - 9 * rows$x + rnorm(40000)
    lazy <- lazy_rows(con, rows)
    for (limit in list(
      list(monotone = c(x = 1)),
      list(min_samples_leaf = 19999)
    )) {
      given <- list(y ~ ., lazy, rows, max_depth = 1, limit = 1e5)
      expect_lt(sum(do.call(expect_same_fit, c(given, limit))$sizes), 40000)
    }
  }
)

test_lazily(
  "a deep and lopsided tree does not nest too far",
  on = "SQLite",
  function(con) {
    rows <- data.frame(x = 1:60, y = 4^(1:60))
    lazy <- lazy_rows(con, rows)
    expect_same_fit(y ~ x, lazy, rows, max_depth = 60, limit = 100)
  }
)

test_lazily("a table may be narrow or wide", on = "DuckDB", function(con) {
  set.seed(1)
  rows <- as.data.frame(matrix(runif(40 * 1000), 1000))
  rows$y <- rows$V1 + rows$V40 + rnorm(1000)
  lazy <- lazy_rows(con, rows)
  expect_same_fit(y ~ V1, lazy, rows, max_depth = 2, limit = 1000)
  expect_same_fit(y ~ ., lazy, rows, max_depth = 2, limit = 30000)
})
