# Sets of levels under size limits, columns of many labels, and children
# without events.

# The greatest gain of a legal set, by trying all. `loss` takes a child's weight
# and its weighted sum of responses, and may leave out a constant.
best_legal_gain <- function(g, y, w, loss, rows = 1, weight = 0) {
  sums <- rowsum(cbind(1, w, w * y), replace(g, is.na(g), "?"))
  sets <- as.matrix(expand.grid(rep(list(0:1), nrow(sums) - 1)))
  left <- sets %*% sums[-1, ]
  all <- colSums(sums)
  right <- rep(all, each = nrow(left)) - left
  legal <- pmin(left[, 1], right[, 1]) >= rows &
    pmin(left[, 2], right[, 2]) >= weight
  after <- function(side) loss(side[legal, 2], pmax(side[legal, 3], 0))
  loss(all[[2]], all[[3]]) - min(after(left) + after(right), Inf)
}

sum_losses <- list(
  squared_error = function(w, s) -s^2 / w,
  poisson = function(w, s) -2 * s * log((s + (s == 0)) / w)
)

root_gain <- function(fit) {
  nodes <- tree_nodes(fit)
  if (nrow(nodes) == 1) -Inf else nodes$loss[1] - sum(nodes$loss[-1])
}

test_that("the best legal set is found among up to 12 levels", {
  expect_for_seeds(1:6, function(seed) {
    set.seed(seed)
    x <- data.frame(g = letters[c(1:(6 + seed), sample(6, 18 - seed, TRUE))])
    y <- rexp(24)^3
    grow <- function(fit) fit(x, y, min_samples_leaf = 11, max_depth = 1)
    all.equal(
      reference_nodes(grow(reference_tree)),
      tree_nodes(grow(cart_regressor))
    )
  })
})

test_that("a lone high level is joined by a small one, not by its neighbour", {
  g <- c("hi", rep("big", 20), paste0("s", 1:11))
  y <- c(100, rep(1, 20), rep(0, 11))
  fit <- cart_regressor(g, y, min_samples_leaf = 2, max_depth = 1)
  expect_equal(root_gain(fit), 100^2 / 2 + 20^2 / 30 - 120^2 / 32)
})

test_that("a set is found among levels whose shares are too close to rank", {
  g <- factor(c(rep(1:6, each = 3), 1, 5))
  fit <- cart_classifier(
    data.frame(g),
    factor(rep(1:2, c(18, 2))),
    weights = c(rep(1, 18), 3e-16, 1e-16),
    criterion = "entropy",
    min_samples_leaf = 5,
    max_depth = 1
  )
  leaf <- predict(fit, type = "leaf")
  expect_identical(leaf == leaf[1], g %in% c(1, 5))
})

test_that("of more levels, a legal set gains within 1% of the best", {
  expect_for_seeds(1:120, function(seed) {
    set.seed(seed)
    labels <- c(letters[1:13], if (seed %% 5 == 0) NA else "n")
    g <- rep(labels, ceiling(rexp(14)^2 * 3))
    y <- rexp(14)[match(g, labels)]^3 * runif(length(g), 0.8, 1.2)
    w <- if (seed %% 2 == 0) rexp(length(g)) + 0.1 else rep(1, length(g))
    criterion <- sample(names(sum_losses), 1)
    limits <- runif(2, 0, 0.5) * c(length(g), sum(w))
    rows <- if (seed %% 3 != 0) ceiling(limits[1]) else 1
    weight <- if (seed %% 3 != 1) limits[2] else 0
    grow <- function(at) {
      cart_regressor(
        factor(g[at]),
        y[at],
        weights = w[at],
        criterion = criterion,
        min_samples_leaf = rows,
        min_weight_leaf = weight,
        max_depth = 1
      )
    }
    fit <- grow(seq_along(g))
    best <- best_legal_gain(g, y, w, sum_losses[[criterion]], rows, weight)
    if (root_gain(fit) < 0.99 * best || root_gain(fit) > best + 1e-6) {
      return(paste(root_gain(fit), "for", best))
    }
    all.equal(tree_rules(grow(sample(length(g)))), tree_rules(fit))
  })
})

labelled_table <- function(n, seed = 1) {
  set.seed(seed)
  labels <- sprintf("L%03d", 1:300)
  d <- data.frame(
    x = runif(n),
    noise = sample(labels, n, TRUE),
    postcode = sample(labels, n, TRUE)
  )
  d$risk <- 0.7 * (d$x > 0.5)
  d
}

many_label_fits <- list(
  squared = function(d, ...) cart_regressor(y ~ x + noise + postcode, d, ...),
  median = function(d, ...) {
    cart_regressor(
      y ~ x + noise + postcode,
      d,
      criterion = "absolute_error",
      ...
    )
  },
  poisson = function(d, ...) {
    d$y <- floor(exp(d$y - 1))
    cart_regressor(y ~ x + noise + postcode, d, criterion = "poisson", ...)
  },
  gini = function(d, ...) {
    cart_classifier(cut(y, c(-Inf, 0, 1, Inf)) ~ x + noise + postcode, d, ...)
  },
  balanced = function(d, ...) {
    cart_classifier(
      I(y > 1.5) ~ x + noise + postcode,
      d,
      criterion = "entropy",
      class_weights = "balanced",
      ...
    )
  }
)

for (name in names(many_label_fits)) {
  grow <- many_label_fits[[name]]
  splits <- function(fit) unique(c(na.omit(tree_nodes(fit)$variable)))

  test_that(paste("labels that carry nothing lose to a real split:", name), {
    d <- labelled_table(1500)
    d$y <- d$risk + rnorm(1500)
    expect_identical(splits(grow(d)), "x")
    expect_false(identical(splits(grow(d, max_depth = 1)), "x"))
  })

  test_that(paste("telling labels are used, on every path:", name), {
    d <- labelled_table(3000)
    d$y <- d$risk + 2 * (rnorm(300) > 0)[factor(d$postcode)] + rnorm(3000) - 1
    fit <- grow(d)
    expect_identical(splits(fit), c("postcode", "x"))
    old <- options(cartreg.buckets = 255L)
    on.exit(options(old))
    expect_equal(tree_nodes(grow(d[3000:1, ], threads = 1)), tree_nodes(fit))
  })
}

test_that("the penalty is of cases, and explain_split() shows it", {
  d <- labelled_table(600)
  d$y <- 2 * d$risk + rnorm(600)
  d$k <- rep_len(c(1, 1, 1, 1, 5), 600)
  long <- d[rep(1:600, d$k), ]
  found <- explain_split(cart_regressor(y ~ x + noise, long), long)
  levels <- length(unique(d$noise))
  chance <- (levels - 1) * var(long$y)
  expect_equal(found$penalty, 1.27 * chance * (found$variable == "noise"))
  expect_equal(found$loss, found$left_loss + found$right_loss + found$penalty)
  expect_output(print(found), "penalty")

  counted <- explain_split(cart_regressor(y ~ x + noise, d, counts = k), d)
  expect_equal(counted$loss, found$loss)
  exact <- cart_regressor(y ~ x + noise, d, max_depth = 1)
  expect_null(explain_split(exact, d)$penalty)
})

test_that("a child without events gets a hundredth of its parent's rate", {
  d <- data.frame(
    g = rep(c("a", "b"), each = 500),
    y = rep(c(0, 10), each = 500)
  )
  for (criterion in c("poisson", "tweedie")) {
    fit <- cart_regressor(y ~ g, d, criterion = criterion)
    expect_equal(predict(fit, data.frame(g = c("a", "b"))), c(0.05, 10))
    expect_equal(
      deviance(fit),
      if (criterion == "poisson") 500 * 2 * 0.05 else 500 * 4 * sqrt(0.05)
    )
    expect_silent(refit <- suppressMessages(refit_tree(fit, d)))
    expect_equal(tree_nodes(refit), tree_nodes(fit))
    expect_equal(tree_nodes(through_json(fit)), tree_nodes(fit))
  }
})

test_that("a database gives a child without events the same rate", {
  for (package in c("RSQLite", "dplyr", "dbplyr")) {
    skip_if_not_installed(package)
  }
  set.seed(1)
  d <- data.frame(x = runif(400), g = sample(letters[1:4], 400, TRUE))
  d$y <- rpois(400, 3 * (d$x > 0.4) * (d$g != "b"))
  con <- DBI::dbConnect(RSQLite::SQLite())
  on.exit(DBI::dbDisconnect(con))
  DBI::dbWriteTable(con, "d", d)
  old <- options(cartreg.fetch_limit = 300)
  on.exit(options(old), add = TRUE)
  grow <- function(data) {
    cart_regressor(y ~ x + g, data, criterion = "poisson", max_depth = 3)
  }
  expect_equal(tree_nodes(grow(dplyr::tbl(con, "d"))), tree_nodes(grow(d)))
})

test_that("a device penalises labels, and allows a child without events", {
  local_device()
  d <- labelled_table(12000)
  rate <- (d$x > 0.3) * (1 + (rnorm(300) > 0)[factor(d$postcode)])
  expect_same_on_device(
    d[1:3],
    rpois(12000, rate),
    criterion = "poisson",
    prune = "auto",
    max_depth = 4,
    folds = 3
  )
})
