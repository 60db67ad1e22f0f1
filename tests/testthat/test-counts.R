# Rows with `counts` must give what their expanded table gives.

# Coarse rows repeat by nature. Repeats of fine ones are copies.
counted_table <- function(seed, coarse) {
  set.seed(seed)
  n <- 60
  d <- data.frame(
    a = if (coarse) sample(3, n, TRUE) else runif(n, 0, 3),
    b = if (coarse) sample(c(1, 2, NA), n, TRUE) else rnorm(n),
    g = sample(c("p", "q", "r"), n, TRUE),
    k = sample(c(0, 1, 2, 3, 7, 13, 45), n, TRUE),
    w = 1
  )
  d$y <- 1 + d$a + 2 * (d$g == "p") + if (coarse) rpois(n, 1) else rexp(n)
  d$class <- factor(d$y > 4.5, labels = c("low", "high"))
  d$w <- if (coarse) d$a / 2 else runif(n, 0.5, 2)
  d
}

expanded <- function(d) d[rep(seq_len(nrow(d)), d$k), names(d) != "k"]

counted_models <- alist(
  default = cart_regressor(y ~ a + b + g, d),
  classes = cart_classifier(class ~ a + b + g, d),
  weights = cart_regressor(y ~ a + b + g, d, weights = w),
  balanced = cart_classifier(class ~ a + b + g, d, class_weights = "balanced"),
  limits = cart_regressor(
    y ~ a + b + g,
    d,
    min_samples_leaf = 11,
    min_samples_split = 40
  ),
  drawn = cart_regressor(y ~ a + b + g, d, prune = "1se", shrink = "cv"),
  labels = cart_regressor(y ~ a + b, d, folds = g),
  median = cart_regressor(y ~ a + b + g, d, criterion = "absolute_error"),
  rates = cart_regressor(y ~ a + b + g, d, criterion = "poisson", exposure = w),
  linear = cart_regressor(y ~ a + b + g, d, leaf = "linear"),
  additive = cart_regressor(y ~ a + b + g, d, leaf = "additive", max_depth = 1),
  guided = cart_regressor(
    y ~ a + b + g,
    d,
    leaf = "additive",
    search = "guided",
    max_leaves = 3
  ),
  optimal = cart_regressor(
    y ~ a + b + g,
    d,
    search = "optimal",
    max_depth = 2,
    prune = "auto"
  )
)

model_view <- function(fit) {
  list(tree_nodes(fit), pruning_path(fit), glance(fit), nobs(fit))
}

# Each verb takes a fit, its training rows, and other rows. `both` is for either
# kind of tree.
counted_verbs <- list(
  both = list(
    fit = function(fit, d, new) model_view(fit),
    deviance = function(fit, d, new) c(deviance(fit), deviance(fit, new)),
    pruning_path = function(fit, d, new) pruning_path(fit, new),
    leaf_report = function(fit, d, new) as.data.frame(leaf_report(fit, new)),
    refit_tree = function(fit, d, new) model_view(refit_tree(fit, new)),
    prune_tree = function(fit, d, new) {
      model_view(prune_tree(fit, leaves = 1, data = d))
    },
    set_split = function(fit, d, new) model_view(set_split(fit, d, 1, a <= 1)),
    explain_split = function(fit, d, new) {
      sub("cases", "rows", printed_lines(explain_split(fit, d, 1)))
    }
  ),
  cart_regressor = list(
    metrics = function(fit, d, new) {
      c(rmse(fit), rmse(fit, new), mae(fit, new), rsq(fit, new))
    },
    intervals = function(fit, d, new) {
      if (!is.null(fit$validation)) {
        rows <- counted_table(1, TRUE)
        predict(fit, rows, interval = "prediction", level = 0.5)
      }
    }
  ),
  cart_classifier = list(
    metrics = function(fit, d, new) {
      list(class_metrics(fit), class_metrics(fit, new))
    },
    confusion_matrix = function(fit, d, new) confusion_matrix(fit, new)
  )
)

for (name in names(counted_models)) {
  test_that(paste("counts equal the expanded table in every verb:", name), {
    for (seed in 1:2) {
      cells <- counted_table(seed, coarse = seed == 1)
      new <- counted_table(seed + 10, coarse = seed == 1)
      call <- with_counts <- counted_models[[name]]
      with_counts$counts <- quote(k)
      set.seed(seed)
      fit <- eval(with_counts, list(d = cells))
      set.seed(seed)
      whole <- eval(call, list(d = expanded(cells)))
      verbs <- c(counted_verbs$both, counted_verbs[[class(fit)[1]]])
      for (verb in names(verbs)) {
        run <- function(...) {
          suppressMessages(suppressWarnings(verbs[[verb]](...)))
        }
        expect_equal(
          run(fit, cells, new),
          run(whole, expanded(cells), expanded(new)),
          label = paste(verb, "with seed", seed)
        )
      }
    }
  })
}

test_that("resamples draw cases, not rows", {
  cells <- as.data.frame(Titanic)
  people <- cells[rep(1:32, cells$Freq), 1:4]
  fit <- cart_classifier(Survived ~ ., cells, counts = Freq, max_depth = 2)
  whole <- cart_classifier(Survived ~ ., people, max_depth = 2)
  set.seed(1)
  counted <- tree_stability(fit, cells, times = 20)
  set.seed(1)
  expect_equal(counted, tree_stability(whole, people, times = 20))
})

test_that("listed folds take all the cases of their rows", {
  cells <- counted_table(1, coarse = FALSE)
  row <- rep(1:60, cells$k)
  folds <- list(list(train = c(1:30, 1:5), test = 31:50))
  cases <- lapply(folds, lapply, function(rows) {
    unlist(lapply(rows, function(one) which(row == one)))
  })
  expect_equal(
    model_view(cart_regressor(y ~ a + g, cells, counts = k, folds = folds)),
    model_view(cart_regressor(y ~ a + g, expanded(cells), folds = cases))
  )
})

test_that("a cross-table gives the tree of its people", {
  cells <- as.data.frame(Titanic)
  set.seed(1)
  fit <- cart_classifier(Survived ~ ., cells, weights = Freq, prune = "1se")
  expect_gte(count_leaves(fit), 5)
  expect_gt(glance(fit)$cv.accuracy, 0.78)
})

test_that("a cross-table is known when recoded, from a file, or as x and y", {
  cells <- as.data.frame(Titanic)
  coded <- transform(cells, Survived = as.integer(Survived == "Yes"))
  fits <- list(
    cart_classifier(Survived ~ ., coded, weights = Freq),
    cart_classifier(Survived ~ ., cbind(X = 1:32, cells), weights = Freq),
    cart_classifier(cells[1:3], cells$Survived, weights = cells$Freq)
  )
  for (fit in fits) {
    expect_equal(nobs(fit), 2201)
    expect_gt(glance(fit)$cv.accuracy, 0.78)
  }
})

test_that("a guided search refuses counts that it cannot expand", {
  expect_error(
    cart_regressor(
      1:40,
      40:1,
      counts = rep(5e6, 40),
      leaf = "linear",
      search = "guided",
      max_leaves = 2
    ),
    "as `weights`",
    class = "cartreg_limit_error"
  )
})

test_that("the order of the columns does not change the folds", {
  path <- function(d) {
    pruning_path(cart_regressor(mpg ~ ., d, max_depth = 1, prune = "auto"))
  }
  expect_equal(path(rev(mtcars[c(1, 4:7)])), path(mtcars[c(1, 4:7)]))
})

test_that("huge counts are not expanded", {
  cells <- as.data.frame(Titanic)
  cells$Freq <- cells$Freq * 9e5
  fit <- cart_classifier(Survived ~ ., cells, counts = Freq)
  expect_equal(nobs(fit), 2201 * 9e5)
  expect_equal(sum(as.double(tree_rules(fit)$n)), 2201 * 9e5)
  expect_equal(glance(fit)$cv.accuracy, 1740 / 2201, tolerance = 1e-3)
})

test_that("bad counts are refused", {
  with_counts <- function(k) cart_regressor(1:3, 1:3, counts = k)
  expect_refusal(with_counts(1:2), "3 rows")
  expect_refusal(with_counts(c(1, 2.5, 1)), "2.5 in row 2")
  expect_refusal(with_counts(c(1, 1, -1)), "row 3")
  expect_refusal(with_counts(c(NA, 1, 1)), "row 1")
  expect_refusal(with_counts(c(0, 0, 0)), "every row")
  expect_refusal(with_counts(c(2e9, 2e9, 1)), "limit")
})
