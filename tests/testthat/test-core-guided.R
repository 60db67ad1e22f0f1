guided <- function(..., leaf = "additive", max_leaves = 16) {
  cart_regressor(..., leaf = leaf, search = "guided", max_leaves = max_leaves)
}

count_terms <- function(fit) sum(coef(fit)[-(1:2)] != 0)

set.seed(1)
d <- friedman_table(150)
fit <- guided(y ~ ., d)

test_that("it finds two planes and a step, and little else", {
  set.seed(1)
  d <- data.frame(a = runif(300), b = runif(300), noise = runif(300))
  d$side <- c("l", "r")
  d$g <- sample(letters[1:3], 300, replace = TRUE)
  truth <- with(d, ifelse(side == "l", 8 * a, 5 - 6 * b) + 2 * (g == "c"))
  d$y <- truth + rnorm(300, sd = 0.3)
  fit <- guided(y ~ ., d, max_leaves = 2)
  expect_identical(tree_nodes(fit)$variable[1], "side")
  expect_lt(rmse(truth, fitted(fit)), 0.12)
})

test_that("it keeps to a page, and beats the greedy search on new rows", {
  expect_lte(count_leaves(fit), 16)
  expect_lte(count_terms(fit), 100)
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

  wide <- as.data.frame(matrix(rnorm(400 * 40), 400))
  wide$y <- rowSums(wide) + 3 * abs(wide$V1) + rnorm(400)
  expect_lte(count_terms(guided(y ~ ., wide)), 100)
})

test_that("a sharp step is cut between the two rows beside it", {
  x <- 1:400
  fit <- guided(x, x / 100 + 50 * (x > 137), max_leaves = 2)
  expect_identical(tree_nodes(fit)$threshold[1], 137.5)
})

test_that("slopes survive a stray infinity and extreme units", {
  set.seed(1)
  x <- runif(120)
  y <- 10 * x + rnorm(120, sd = 0.1)
  line <- function(x, y) guided(x, y, max_leaves = 1)
  expect_lt(rmse(y[-1], fitted(line(c(Inf, x[-1]), c(10, y[-1])))[-1]), 0.2)
  expect_lt(rmse(line(x * 1e-200, y)), 0.2)
  expect_true(all(is.finite(fitted(line(x * 1e-200, y * 1e200)))))
})

test_that("a stray infinity leaves each slope its importance", {
  set.seed(1)
  d <- data.frame(a = runif(120), b = runif(120))
  d$y <- 3 * d$a + d$b
  for (row in c(1, 120)) {
    stray <- d
    stray[row, ] <- c(Inf, 0.5, 3.5)
    shares <- variable_importance(guided(y ~ ., stray, max_leaves = 1))
    # The terms' variances are as 9 to 1.
    expect_equal(shares$importance, c(0.9, 0.1), tolerance = 0.1)
  }
})

test_that("pure noise gives nearly the mean", {
  set.seed(1)
  noise <- transform(d, y = rnorm(150))
  expect_lt(sd(predict(guided(y ~ ., noise), friedman_table(500))), 0.25)
})

test_that("the rows decide the tree, whatever the threads and the seed", {
  set.seed(2)
  seed <- .Random.seed
  expect_identical(guided(y ~ ., d, threads = 1)$tree, fit$tree)
  expect_identical(.Random.seed, seed)
})

test_that("rounding does not decide the tree", {
  splits <- function(fit) tree_nodes(fit)[c("variable", "threshold")]
  # Other units round each sum differently, as fused multiply-add does.
  labelled <- data.frame(
    y = CO2$uptake,
    lapply(CO2[1:4], factor, ordered = FALSE)
  )
  for (d in list(d, labelled, transform(mtcars[-1], y = mtcars$mpg))) {
    fit <- guided(y ~ ., d)
    other <- guided(y ~ ., transform(d, y = 3 * y))
    expect_identical(splits(other), splits(fit))
    expect_equal(fitted(other), 3 * fitted(fit))
  }
})

test_that("counts, means, losses and limits are of the real rows", {
  expect_for_seeds(1:6, function(seed) {
    leaf <- c("additive", "linear")[seed %% 2 + 1]
    model <- list(search = "guided", leaf = leaf)
    set.seed(seed)
    d <- edit_rows(model, edit_kinds(), 40)
    fit <- edit_fit(model, d, max_leaves = 5, min_samples_leaf = 5)
    first_fault(list(
      recount_agrees(fit, d, model),
      count_leaves(fit) <= 5 && min(tree_rules(fit)$n) >= 5,
      all.equal(fitted(fit)[-1], predict_unseen(fit, d)[-1])
    ))
  })
  limited <- guided(y ~ ., d, max_depth = 2, min_weight_leaf = 30)
  expect_lte(max(tree_nodes(limited)$depth), 2)
  expect_gte(min(tree_rules(limited)$n), 30)
  expect_equal(rmse(fit), sqrt(mean((d$y - predict(fit, d))^2)))
})

test_that("tiny and awkward tables give true rules and finite predictions", {
  expect_for_seeds(1:25, function(seed) {
    case <- random_case(seed, rows = 1:16)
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

test_that("each fold has a teacher of its own, and gives intervals", {
  d <- d[1:60, ]
  fold <- rep(1:3, 20)
  grow <- function(rows, ...) guided(y ~ ., rows, max_leaves = 1, ...)
  fit <- grow(d, prune = "min", folds = fold)
  errors <- lapply(1:3, function(k) {
    d$y[fold == k] - predict(grow(d[fold != k, ]), d[fold == k, ])
  })
  expect_equal(glance(fit)$cv.rmse, sqrt(mean(unlist(errors)^2)))

  set.seed(3)
  fit <- guided(y ~ ., friedman_table(120), prune = "min", folds = 4)
  new <- friedman_table(2000)
  ends <- predict(fit, new, interval = "prediction", level = 0.8)
  inside <- new$y >= ends[, "lwr"] & new$y <= ends[, "upr"]
  expect_equal(mean(inside), 0.8, tolerance = 0.15)
})

test_that("it prints, explains and draws itself", {
  expect_match(printed_lines(fit)[2], "additive leaves and guided search")
  withr::local_options(width = 70)
  lines <- printed_lines(fit)
  expect_lte(max(nchar(lines)), 70)
  joined <- paste(trimws(lines), collapse = " ")
  for (equation in tidy(fit)$equation) {
    expect_match(joined, equation, fixed = TRUE)
  }
  expect_output(print(summary(fit)), "guided search")
  expect_equal(sum(variable_importance(fit)$importance), 1)
  expect_output(print(explain_prediction(fit, d[1, ])), "y")
  nodes <- tree_nodes(fit)
  told <- lapply(nodes$node, function(node) {
    work <- explain_split(fit, d, node)
    expect_identical(any(work$chosen), !nodes$is_leaf[node])
    paste(printed_lines(work), collapse = " ")
  })
  expect_match(toString(told), "A guided +search judges")
  withr::local_pdf(NULL)
  expect_silent(plot(fit))
  expect_silent(plot(fit, type = "residuals"))
})

test_that("what it does not serve is refused by name", {
  expect_refusal(guided(y ~ ., d, max_leaves = Inf), "max_leaves")
  expect_refusal(guided(y ~ ., d, shrink = "cv"), "shrink")
  expect_refusal(guided(y ~ ., d, leaf = "constant"), "guided.*constant")
  expect_refusal(guided(y ~ ., d, criterion = "poisson"), "poisson")
  expect_refusal(guided(y ~ ., d, use_gpu = TRUE), "use_gpu")
  expect_refusal(
    cart_classifier(Species ~ ., iris, search = "guided"),
    "search"
  )
})

test_that("parsnip passes it on", {
  skip_if_not_installed("parsnip")
  model <- parsnip::decision_tree(mode = "regression") |>
    parsnip::set_engine(
      "cartreg",
      leaf = "additive",
      search = "guided",
      max_leaves = 16
    ) |>
    parsnip::fit(y ~ ., d)
  expect_equal(predict(model, d)$.pred, fitted(fit))
})
