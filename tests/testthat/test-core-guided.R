guided <- function(...) cart_regressor(..., search = "guided")
guided_classes <- function(...) cart_classifier(..., search = "guided")

count_terms <- function(fit) length(page_terms(fit)$node)

set.seed(1)
d <- friedman_table(150)
fit <- guided(y ~ ., d)

test_that("it finds two planes and a shared step, and little else", {
  set.seed(1)
  d <- data.frame(a = runif(400), b = runif(400), noise = runif(400))
  d$side <- c("l", "r")
  d$g <- sample(letters[1:3], 400, replace = TRUE)
  truth <- with(d, ifelse(side == "l", 8 * a, 5 - 6 * b) + 2 * (g == "c"))
  d$y <- truth + rnorm(400, sd = 0.3)
  fit <- guided(y ~ ., d, max_leaves = 2)
  expect_identical(tree_nodes(fit)$variable[1], "side")
  terms <- page_terms(fit)
  expect_true("g" %in% fit$predictors$name[terms$variable[terms$node == 1]])
  expect_lt(rmse(truth, fitted(fit)), 0.12)
})

test_that("it beats the greedy search on new rows", {
  set.seed(2)
  new <- friedman_table(2000)
  greedy <- cart_regressor(
    y ~ .,
    d,
    leaf = "additive",
    max_leaves = 16,
    shrink = "cv",
    prune = "min"
  )
  expect_lt(rmse(fit, new), rmse(greedy, new))
})

test_that("it keeps to `max_terms`, to 16 leaves and to a page", {
  set.seed(1)
  wide <- as.data.frame(matrix(rnorm(600 * 45), 600))
  wide$y <- with(wide, rowSums(wide) + 6 * V1 * V2 + 3 * abs(V3))
  fit <- guided(y ~ ., wide)
  expect_identical(
    fit$settings[c("leaf", "max_leaves", "max_terms")],
    list(leaf = "additive", max_leaves = 16, max_terms = 60)
  )
  expect_lte(count_terms(fit), 60)
  expect_lte(count_leaves(fit), 16)
  withr::local_options(width = 80)
  expect_lte(length(printed_lines(fit)), 66)
  expect_identical(count_terms(guided(y ~ ., d, max_terms = 3)), 3L)
  expect_identical(count_terms(guided(y ~ ., d, max_terms = 0)), 0L)
})

test_that("leaves, and the terms below the root, have real rows behind them", {
  set.seed(1)
  d <- data.frame(a = runif(200), b = runif(200), c = runif(200))
  fit <- guided(y ~ ., transform(d, y = 9 * a * b * c))
  expect_gt(count_leaves(fit), 2)
  expect_gte(min(fit$tree$n), 10)
  own <- tabulate(page_terms(fit)$node, length(fit$tree$n))
  expect_true(all(fit$tree$n[-1] >= 10 * own[-1]))
})

test_that("a line is one slope, and a sharp step is cut beside its rows", {
  line <- guided(1:40, 3 + 2 * (1:40))
  expect_equal(page_terms(line)$slope, 2, tolerance = 1e-4)
  expect_equal(fitted(line), 3 + 2 * (1:40), tolerance = 1e-3)
  x <- 1:400
  y <- x / 100 + 50 * (x > 137)
  expect_lt(max(abs(fitted(guided(x, y)) - y)), 0.5)
})

test_that("a strong slope is not shared between two near copies", {
  set.seed(2)
  d <- data.frame(x = runif(120), z = rnorm(120))
  d$y <- 10 * d$x + d$z + rnorm(120, 0, 0.3)
  slopes <- page_terms(guided(y ~ ., d))$slope
  expect_equal(slopes, unname(coef(lm(y ~ ., d))[-1]), tolerance = 0.02)
})

test_that("predictions stay level outside the training range", {
  far <- function(value) predict(fit, replace(d[1, ], 1:5, value))
  expect_identical(far(10), far(1e300))
  expect_identical(far(-10), far(-Inf))
})

test_that("slopes survive a stray infinity and extreme units", {
  set.seed(1)
  x <- runif(120)
  y <- 10 * x + rnorm(120, sd = 0.1)
  expect_lt(rmse(y[-1], fitted(guided(c(Inf, x[-1]), c(10, y[-1])))[-1]), 0.2)
  expect_lt(rmse(y[-1], fitted(guided(c(1e12, x[-1]), c(10, y[-1])))[-1]), 0.2)
  expect_lt(rmse(guided(x * 1e-200, y)), 0.2)
  expect_true(all(is.finite(fitted(guided(x * 1e-200, y * 1e200)))))
})

test_that("noise gets a nearly empty page", {
  sizes <- vapply(11:20, FUN.VALUE = 0, function(seed) {
    set.seed(seed)
    fit <- switch(
      seed %% 3 + 1,
      guided(y ~ ., transform(d, y = rnorm(150))),
      guided(y ~ ., transform(d, y = rpois(150, 1)), criterion = "poisson"),
      guided_classes(y ~ ., transform(d, y = runif(150) < 0.3))
    )
    count_terms(fit) + count_leaves(fit) - 1
  })
  expect_gte(sum(sizes == 0), 8)
  expect_lte(max(sizes), 5)
})

test_that("copies of a row are one heavier row, and do not vouch for noise", {
  set.seed(1)
  noise <- transform(d, y = rnorm(150), n = rep_len(1:3, 150))
  weighted <- guided(y ~ ., noise, weights = n)
  copied <- guided(y ~ . - n, noise[rep(1:150, noise$n), ])
  expect_lte(count_terms(copied) + count_leaves(copied), 5)
  expect_equal(predict(copied, noise), predict(weighted, noise))
  expect_equal(
    predict(guided(y ~ ., noise, counts = n), noise),
    predict(weighted, noise)
  )
  expect_equal(
    predict(guided(y ~ ., d[rep(1:150, 2), ]), d),
    predict(fit, d),
    tolerance = 0.01
  )
})

test_that("the teacher holds out a group of `folds` whole", {
  set.seed(1)
  at <- rep(1:40, each = 8)
  x <- matrix(rnorm(200), 40)[at, ] + rnorm(1600, sd = 0.05)
  sites <- data.frame(x, y = rnorm(40)[at] + rnorm(320, sd = 0.3), g = at %% 4)
  grouped <- guided(y ~ ., sites, folds = g, prune = "auto")
  expect_lte(count_terms(grouped) + count_leaves(grouped), 6)
  expect_lte(count_terms(update(grouped, folds = at %% 2)), 5)
  edited <- suppressMessages(set_split(grouped, sites, 1, X1 < 0))
  expect_lte(count_terms(set_split(edited, sites, 1, X2 < 0)), 5)
})

test_that("one row that outweighs the rest does not hide their signal", {
  set.seed(1)
  active <- data.frame(a = runif(300), b = runif(300))
  active$y <- 5 + 10 * active$a + 5 * active$b + rnorm(300)
  all <- transform(rbind(active, 0), w = c(rep(1, 300), 300.5))
  # The true function explains 91% among the active rows.
  expect_gt(rsq(guided(y ~ a + b, all, weights = w), active), 0.85)
  expect_gt(rsq(guided(y ~ a + b, all[pmin(1:600, 301), ]), active), 0.85)
})

test_that("the rows decide the model, whatever their order, threads and seed", {
  set.seed(2)
  order <- sample(150)
  seed <- .Random.seed
  other <- guided(y ~ ., d[order, ], threads = 1)
  expect_identical(.Random.seed, seed)
  expect_identical(predict(other, d), predict(fit, d))
  expect_identical(printed_lines(other), printed_lines(fit))
})

test_that("rounding does not decide the splits or the terms", {
  shape <- function(fit) {
    list(
      tree_nodes(fit)[c("variable", "threshold")],
      page_terms(fit)[c("node", "variable", "from", "to", "levels")]
    )
  }
  # Other units round each sum differently, as fused multiply-add does.
  labelled <- data.frame(
    y = CO2$uptake,
    lapply(CO2[1:4], factor, ordered = FALSE)
  )
  for (d in list(d, labelled, transform(mtcars[-1], y = mtcars$mpg))) {
    expect_identical(
      shape(guided(y ~ ., transform(d, y = 10 * y))),
      shape(guided(y ~ ., d))
    )
  }
})

test_that("`monotone` holds along every line, against the data", {
  set.seed(1)
  d <- data.frame(a = runif(300), b = runif(300), c = runif(300))
  score <- with(d, 2 * sin(7 * a) + 3 * a * (c > 0.5) - 2 * b * c)
  signs <- c(a = 1, b = -1)
  fits <- list(
    guided(d, score + rnorm(300, sd = 0.2), monotone = signs),
    guided(d, rpois(300, exp(score)), criterion = "poisson", monotone = signs),
    guided_classes(d, runif(300) < plogis(2 * score), monotone = signs)
  )
  grid <- expand.grid(a = 0:40 / 40, b = 0:10 / 10, c = 0:10 / 10)
  for (fit in fits) {
    values <- if (inherits(fit, "cart_classifier")) {
      predict(fit, grid, type = "prob")[, 2]
    } else {
      predict(fit, grid)
    }
    values <- array(values, c(41, 11, 11))
    expect_gte(min(values[-1, , ] - values[-41, , ]), 0)
    expect_lte(max(values[, -1, ] - values[, -11, ]), 0)
    expect_gt(max(values[41, , ] - values[1, , ]), 0)
  }
})

test_that("under a link it comes near the glm that made the data", {
  set.seed(1)
  d <- data.frame(x = runif(1500), g = c("a", "b", "c"), e = runif(1500, 1, 3))
  score <- 2 * d$x - 1 + 0.7 * (d$g == "b")
  gap <- function(ours, peer) mean(abs(ours / fitted(peer) - 1))

  d$y <- rpois(1500, d$e * exp(score))
  peer <- glm(y ~ x + g + offset(log(e)), poisson, d)
  for (loss in c("poisson", "tweedie")) {
    fit <- guided(y ~ x + g, d, criterion = loss, exposure = e)
    expect_lt(gap(fitted(fit), peer), 0.08)
  }
  d$y <- rgamma(1500, 4, 4 / exp(score))
  fit <- guided(y ~ x + g, d, criterion = "gamma")
  expect_lt(gap(fitted(fit), glm(y ~ x + g, Gamma("log"), d)), 0.08)
  d$y <- runif(1500) < plogis(score)
  ours <- predict(guided_classes(y ~ x + g, d), d, type = "prob")[, 2]
  expect_lt(gap(ours, glm(y ~ x + g, binomial, d)), 0.08)
})

test_that("the training rows' predictions add up to their responses", {
  set.seed(1)
  d <- data.frame(x = rlnorm(600, sdlog = 0.5), z = runif(600))
  counts <- rpois(600, 0.1 * d$x^2)
  for (loss in c("poisson", "tweedie")) {
    fit <- guided(d, counts, criterion = loss)
    expect_equal(sum(fitted(fit)), sum(counts), tolerance = 0.02)
  }
  shares <- predict(guided_classes(d, counts > 1), d, type = "prob")
  expect_equal(sum(shares[, 2]), sum(counts > 1), tolerance = 0.02)
})

test_that("classes that part cleanly get no probability of 0 or 1", {
  for (rows in list(iris, droplevels(iris[1:100, ]))) {
    fit <- guided_classes(Species ~ ., rows)
    shares <- predict(fit, rows, type = "prob")
    expect_true(all(shares > 0 & shares < 1))
    expect_gt(mean(predict(fit, rows) == rows$Species), 0.95)
  }
})

test_that("a missing value can have a step of its own", {
  set.seed(1)
  x <- replace(runif(200), 1:40, NA)
  truth <- ifelse(is.na(x), 9, 4 * x)
  expect_lt(rmse(truth, fitted(guided(x, truth + rnorm(200, sd = 0.3)))), 0.1)
})

test_that("the limits on size are of the real rows", {
  set.seed(1)
  d <- data.frame(a = runif(200), b = runif(200), w = 1:2)
  d$y <- 9 * d$a * d$b
  limited <- guided(
    y ~ a + b,
    d,
    weights = w,
    max_depth = 2,
    min_weight_leaf = 60
  )
  expect_identical(max(tree_nodes(limited)$depth), 2L)
  expect_gte(min(limited$tree$weight), 60)
  expect_gte(min(guided(y ~ a + b, d, min_samples_leaf = 45)$tree$n), 45)
  expect_equal(rmse(fit), sqrt(mean((fit$training$response - fitted(fit))^2)))
})

test_that("tiny and awkward tables give true rules and finite predictions", {
  expect_for_seeds(1:25, function(seed) {
    case <- random_case(seed, rows = c(1:16, 60))
    fit <- suppressWarnings(fit_case(case, fit = guided))
    rows <- case$fresh
    all(is.finite(predict_unseen(fit, rows))) &&
      identical(leaves_by_code(tree_rules(fit), rows), leaves_of(fit, rows))
  })
  expect_equal(fitted(guided(1:9, rep(4, 9))), rep(4, 9))
})

test_that("weights count, in any unit, and a row without weight does not", {
  d <- data.frame(x = rep(1:20, 2), w = rep(c(9, 1), each = 20))
  d$y <- d$x + 10 * (d$w == 1)
  fit <- guided(y ~ x, d, weights = w)
  # The weighted line is x + 1, and the unweighted one x + 5.
  expect_equal(mean(fitted(fit) - d$x), 1, tolerance = 0.5)
  more <- rbind(transform(d, w = 8 * w), data.frame(x = 5, w = 0, y = 1e3))
  expect_equal(predict(guided(y ~ x, more, weights = w), d), fitted(fit))
})

test_that("counts give the model of the expanded table", {
  d <- transform(d[1:40, ], n = 1:4)
  expanded <- d[rep(1:40, d$n), names(d) != "n"]
  expect_identical(
    predict(guided(y ~ ., d, counts = n), d),
    predict(guided(y ~ ., expanded), d)
  )
})

test_that("each fold has a teacher of its own, and gives intervals", {
  d <- d[1:60, ]
  fold <- rep(1:3, 20)
  grow <- function(at) {
    guided(y ~ ., d[at, ], max_leaves = 1, prune = "min", folds = fold[at])
  }
  fit <- grow(TRUE)
  errors <- lapply(1:3, function(k) {
    d$y[fold == k] - predict(grow(fold != k), d[fold == k, ])
  })
  expect_equal(glance(fit)$cv.rmse, sqrt(mean(unlist(errors)^2)))

  set.seed(3)
  fit <- guided(y ~ ., friedman_table(120), prune = "min", folds = 4)
  new <- friedman_table(2000)
  ends <- predict(fit, new, interval = "prediction", level = 0.8)
  inside <- new$y >= ends[, "lwr"] & new$y <= ends[, "upr"]
  expect_equal(mean(inside), 0.8, tolerance = 0.15)
})

test_that("linear leaves leave the factors to the splits", {
  fit <- guided(len ~ ., ToothGrowth, leaf = "linear", max_leaves = 4)
  expect_identical(
    unique(fit$predictors$name[page_terms(fit)$variable]),
    "dose"
  )
})

test_that("what it does not serve is refused by name", {
  expect_refusal(guided(y ~ ., d, max_leaves = Inf), "max_leaves")
  expect_refusal(guided(y ~ ., d, shrink = "cv"), "shrink")
  expect_refusal(guided(y ~ ., d, leaf = "constant"), "guided.*constant")
  expect_refusal(guided(y ~ ., d, criterion = "quantile"), "quantile")
  expect_refusal(guided(y ~ ., d, use_gpu = TRUE), "use_gpu")
  expect_refusal(guided(y ~ ., d, max_terms = 2.5), "max_terms")
  expect_refusal(cart_regressor(y ~ ., d, max_terms = 9), "max_terms")
  expect_refusal(
    cart_classifier(Species ~ ., iris, search = "optimal"),
    "search"
  )
})

test_that("parsnip passes it on", {
  skip_if_not_installed("parsnip")
  model <- parsnip::decision_tree(mode = "regression") |>
    parsnip::set_engine("cartreg", search = "guided") |>
    parsnip::fit(y ~ ., d)
  expect_equal(predict(model, d)$.pred, fitted(fit))
})
