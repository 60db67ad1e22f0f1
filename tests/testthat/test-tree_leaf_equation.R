linear_tree <- function(..., prune = "none") {
  cart_regressor(..., leaf = "linear", prune = prune)
}

# Predictions from the table of coefficients alone.
predict_by_coef <- function(fit, data, leaf) {
  table <- coef(fit)
  at <- match(leaf, table$leaf)
  value <- table[["(Intercept)"]][at]
  for (name in names(table)[-(1:2)]) {
    x <- replace(data[[name]], is.na(data[[name]]), attr(table, "fill")[[name]])
    slope <- table[[name]][at]
    value <- value + ifelse(slope == 0, 0, slope * x)
  }
  limits <- attr(table, "limits")
  pmin(pmax(value, limits$lower[at]), limits$upper[at])
}

test_that("at depth 0 the four points give the line y = 2.5x - 2", {
  fit <- linear_tree(c(1, 2, 2, 3), c(1, 2, 3, 6), max_depth = 0)
  expect_equal(unlist(coef(fit)), c(leaf = 1, `(Intercept)` = -2, x = 2.5))
  expect_equal(fitted(fit), c(0.5, 3, 3, 5.5))
  expect_output(print(fit), "y = -2 + 2.5 * x, within [", fixed = TRUE)
  expect_equal(adj_rsq(fit), 1 - (1.5 / 14) * 3 / 2)
})

test_that("each leaf's equation is least squares in its own terms", {
  expect_for_seeds(1:10, function(seed) {
    set.seed(seed)
    d <- friedman_table(200)
    w <- if (seed %% 2 == 0) runif(200) else rep(1, 200)
    fit <- linear_tree(y ~ ., d, weights = w, max_depth = 3)
    table <- as.matrix(coef(fit))
    leaf <- predict(fit, type = "leaf")
    expected <- table
    for (i in seq_len(nrow(table))) {
      rows <- leaf == table[i, "leaf"]
      terms <- names(which(table[i, -(1:2)] != 0))
      x <- cbind(1, as.matrix(d[rows, terms, drop = FALSE]))
      solved <- lm.wfit(x, d$y[rows], w[rows])
      expected[i, c("(Intercept)", terms)] <- solved$coefficients
    }
    all.equal(expected, table, tolerance = 1e-6)
  })
})

test_that("predictions, losses and means follow from the tables", {
  expect_for_seeds(1:40, function(seed) {
    case <- random_case(seed, 30:120, c(column_kinds, rep("continuous", 6)))
    trend <- Reduce(`+`, Filter(is.numeric, case$x), 0)
    case$y <- case$y + 3 * abs(ifelse(is.finite(trend), trend, 1))
    fit <- fit_case(case, leaf = "linear", shrink = c(0, 0, 10)[seed %% 3 + 1])
    rows <- rbind(case$x, case$fresh)
    by_coef <- predict_by_coef(fit, rows, leaves_by_code(tree_rules(fit), rows))
    defined <- !is.nan(by_coef)
    nodes <- tree_nodes(fit)
    w <- if (is.null(case$weights)) rep(1, nrow(case$x)) else case$weights
    members <- rows_by_node(nodes, predict(fit, type = "leaf"))
    all.equal(
      list(
        by_coef[defined],
        sum((w * residuals(fit)^2)[w > 0]),
        sapply(members, function(i) weighted.mean(case$y[i], w[i]))
      ),
      list(
        suppressWarnings(predict(fit, rows))[defined],
        sum(nodes$loss[nodes$is_leaf]),
        nodes$prediction
      )
    )
  })
})

test_that("splits are chosen for the equations' error, not the mean's", {
  set.seed(1)
  d <- data.frame(a = runif(200), b = runif(200), g = c("u", "v"))
  d$y <- 100 * d$a + ifelse(d$b > 0.5, 1, -1)
  expect_identical(
    tree_nodes(cart_regressor(y ~ ., d, prune = "none"))$variable[1],
    "a"
  )
  expect_identical(tree_nodes(linear_tree(y ~ ., d))$variable, c("b", NA, NA))
  d$y <- ifelse(d$g == "u", 1, -1) * (d$a - 0.5)
  fit <- linear_tree(y ~ ., d)
  expect_identical(tree_nodes(fit)$variable, c("g", NA, NA))
  expect_equal(coef(fit)$a, c(1, -1))
  expect_equal(
    predict(linear_tree(1:40, abs(1:40 - 10.5)), c(3, 30)),
    c(7.5, 19.5)
  )
})

test_that("an exact plane needs no split, and only its own terms", {
  set.seed(1)
  d <- transform(friedman_table(100, 8), y = 3 + 2 * x2 - 5 * x7)
  expect_equal(
    unlist(coef(linear_tree(y ~ ., d))),
    c(leaf = 1, `(Intercept)` = 3, x2 = 2, x7 = -5)
  )
})

test_that("equations stay short, and steady under collinear columns", {
  set.seed(1)
  d <- friedman_table(300, 40)
  d$y <- rowSums(d[1:40])
  expect_lt(ncol(coef(linear_tree(y ~ ., d, max_depth = 0))), 15)
  d <- transform(d["x1"], copy = x1, near = x1 + rnorm(300, sd = 1e-7), one = 1)
  fit <- linear_tree(
    d,
    2 * d$x1 + rnorm(300, sd = 0.1),
    max_depth = 2,
    min_samples_leaf = 40
  )
  slopes <- as.matrix(coef(fit)[-(1:2)])
  expect_true(all(rowSums(slopes != 0) <= 1))
  expect_lt(max(abs(slopes)), 4)
})

test_that("far or missing values never give wild predictions", {
  fit <- linear_tree(mpg ~ wt + hp + qsec, mtcars)
  far <- c(-Inf, -1e308, -50, NA, 3, 1e6, 1e308, Inf)
  value <- predict(fit, expand.grid(wt = far, hp = far, qsec = far))
  expect_true(all(value >= 0 & value < 2 * max(mtcars$mpg)))
  fit <- linear_tree(c(1:20, NA), 2 * c(1:20, 10.5), max_depth = 0)
  expect_equal(predict(fit, NA), 21)
  expect_output(print(fit), "missing x as 10.5")
})

test_that("shrinkage pulls equations towards their ancestors", {
  set.seed(1)
  d <- friedman_table(300)
  grow <- function(...) linear_tree(y ~ ., d, ...)
  root <- fitted(grow(max_depth = 0))
  distance <- sapply(c(0, 10, 300, 1e9), function(shrink) {
    sqrt(mean((fitted(grow(max_depth = 3, shrink = shrink)) - root)^2))
  })
  expect_true(all(diff(distance) < 0))
  expect_lt(distance[4], distance[1] / 3)
})

test_that("row order and units do not change a linear tree", {
  expect_for_seeds(1:10, function(seed) {
    set.seed(seed)
    d <- friedman_table(120)
    d$x1[1:10] <- NA
    d$x2 <- round(d$x2, 1)
    grow <- function(d, ...) {
      predict(linear_tree(y ~ ., d, max_depth = 3, ...), type = "leaf")
    }
    variants <- list(
      reversed = rev(grow(d[120:1, ])),
      tiny = grow(transform(d, y = y * 1e-200)),
      huge = grow(transform(d, y = y * 1e200)),
      shifted = grow(transform(d, y = y + 1e6)),
      predictors = grow(transform(
        d,
        x3 = x3 + 1e6,
        x4 = x4 * 1e200,
        x5 = x5 * 1e-200
      )),
      weights = grow(d, weights = rep(1e-9, 120))
    )
    same <- vapply(variants, identical, NA, grow(d))
    if (all(same)) TRUE else names(which(!same))
  })
})

test_that("printed equations reproduce the predictions", {
  set.seed(1)
  for (offset in c(0, 2000, 1e9)) {
    x <- offset + runif(50)
    y <- 3 * (x - offset) + rnorm(50, sd = 0.1)
    fit <- linear_tree(x, y, max_depth = 0)
    rule <- grep("within", printed_lines(fit), value = TRUE)
    equation <- sub(".*y = (.*), within.*", "\\1", rule)
    expect_equal(eval(str2lang(equation)), fitted(fit), tolerance = 0.01)
  }
})

test_that("only the columns in splits or equations are needed", {
  set.seed(1)
  d <- data.frame(a = runif(60), b = runif(60), unused = runif(60))
  fit <- linear_tree(d, d$a + 9 * (d$b > 0.5))
  expect_identical(predict(fit, d[1:2]), fitted(fit))
  expect_error(predict(fit, d[2:3]), "`a`", class = "cartreg_error")
})

test_that("linear leaves beat constant ones on a smooth surface", {
  set.seed(1)
  train <- friedman_table(400)
  test <- friedman_table(1000)
  linear <- linear_tree(y ~ ., train, shrink = "cv", prune = "min")
  constant <- cart_regressor(y ~ ., train, prune = "min")
  expect_lt(rmse(linear, test), 0.75 * rmse(constant, test))
})

test_that("coef() of constant leaves gives their predictions", {
  table <- coef(cart_regressor(1:2, c(5, 7)))
  expect_identical(as.list(table), list(leaf = 2:3, `(Intercept)` = c(5, 7)))
})

test_that("a slope that only the leaves have is found among many columns", {
  expect_for_seeds(1:6, function(seed) {
    set.seed(seed)
    d <- data.frame(matrix(runif(600 * c(60, 12)[seed %% 2 + 1]), 600))
    d$g <- c(-1, 1)
    d$y <- d$g * (10 * (d$X1 - 0.5) + 3) + rnorm(600, sd = 0.1)
    fits <- list(
      linear_tree(y ~ ., d, max_depth = 1),
      linear_tree(y ~ ., transform(d, g = factor(g)), max_depth = 1),
      linear_tree(y ~ ., d, max_depth = 1, shrink = 0.01)
    )
    slopes <- vapply(fits, function(fit) coef(fit)$X1, c(0, 0))
    all(
      abs(vapply(fits, rmse, 0) - 0.1) < 0.015,
      abs(slopes - c(-10, 10)) < 0.1
    )
  })
})

test_that("among many columns, leaves still shrink to their parent's terms", {
  set.seed(1)
  d <- data.frame(matrix(runif(200 * 80), 200), g = rep(c("a", "b"), c(192, 8)))
  d$y <- with(d, 5 * (X1 + X2 + X3 + X4 + X5) + 9 * (g == "b")) + rnorm(200)
  root <- linear_tree(y ~ ., d, max_depth = 0)
  fit <- linear_tree(y ~ ., d, max_depth = 2, shrink = 1e12)
  expect_gt(nrow(coef(fit)), 1)
  expect_equal(fitted(fit), fitted(root), tolerance = 1e-6)
})

test_that("a wild value in one leaf costs no other leaf its slope", {
  d <- data.frame(x = c(1:20, 1:20), g = rep(c("a", "b"), each = 20))
  d$y <- ifelse(d$g == "a", 2 * d$x, 1000)
  for (wild in c(Inf, -Inf, 1e200)) {
    d$x[40] <- wild
    fit <- linear_tree(y ~ ., d, max_depth = 1)
    expect_equal(coef(fit)$x, c(2, 0))
    expect_equal(fitted(fit), d$y)
  }
  d$x[40] <- Inf
  fit <- linear_tree(y ~ ., d, max_depth = 1, shrink = 1e-6)
  expect_equal(coef(fit)$x, c(2, 0), tolerance = 1e-4)
  expect_equal(attr(coef(fit), "fill"), c(x = 400 / 39))
})

test_that("slopes follow the units of the predictor and the response", {
  x <- c(1, 2, 2, 3)
  y <- c(1, 2, 3, 6)
  for (unit in c(1e-300, 1e-200, 1e200)) {
    fit <- linear_tree(x * unit, y, max_depth = 0)
    expect_equal(coef(fit)$x * unit, 2.5)
    expect_equal(fitted(fit), c(0.5, 3, 3, 5.5))
    expect_equal(tree_nodes(fit)$loss, 1.5)
  }
  # No double holds a slope of 2.5e400.
  fit <- linear_tree(x * 1e-200, y * 1e200, max_depth = 0)
  expect_equal(fitted(fit), rep(3e200, 4))
})

test_that("the printed rule gives the prediction for a missing value", {
  set.seed(1)
  for (offset in c(0, 2020, 1e9)) {
    d <- data.frame(year = offset + runif(50))
    d$y <- 10 * (d$year - offset) + rnorm(50, sd = 0.1)
    d$year[1:3] <- NA
    fit <- linear_tree(y ~ year, d, max_depth = 0)
    rule <- paste(trimws(printed_lines(fit)), collapse = " ")
    equation <- str2lang(sub(".*y = (.*), within.*", "\\1", rule))
    year <- as.numeric(sub(".*missing year as (\\S+).*", "\\1", rule))
    expect_lt(abs(eval(equation) - predict(fit, d[1, ])), 0.015)
    step <- grep("missing as", explain_prediction(fit, d[1, ])$condition)
    shown <- explain_prediction(fit, d[1, ])$condition[step]
    expect_identical(as.numeric(sub(".* as ", "", shown)), year)
  }
})

test_that("a logical response is predicted within 0 and 1", {
  d <- data.frame(x = 1:20, y = 1:20 > 10)
  for (y in list(d$y, as.numeric(d$y))) {
    fit <- linear_tree(d$x, y, max_depth = 0)
    expect_identical(range(predict(fit, -50:50)), c(0, 1))
  }
  expect_equal(max(fitted(linear_tree(d$x, 2 * d$y, max_depth = 0))), 2.3)
})

test_that("a wrapped equation keeps each term whole", {
  set.seed(1)
  d <- data.frame(a = runif(40), b = runif(40))
  d$y <- 1.2345 * (d$a + 2 * d$b) + 100
  fit <- linear_tree(y ~ I(a + 2 * b), d)
  whole <- "[+] 1[.]23\\d* [*] I[(]a [+] 2 [*] b[)]"
  expect_match(equation_lines(fit, 1L, 21L), whole, all = FALSE)
  skip_if_not_installed("partykit")
  info <- partykit::info_node(partykit::node_party(partykit::as.party(fit)))
  expect_match(info, whole, all = FALSE)
})

test_that("a narrow picture keeps each term whole", {
  set.seed(1)
  d <- data.frame(a = runif(40), b = runif(40))
  fit <- linear_tree(1.2345 * (a + 2 * b) + 100 ~ I(a + 2 * b), d)
  look <- node_look(fit, list(), "n")
  lines <- tree_labels(fit, 1L, 1L, look)(min(wrap_columns))
  expect_match(lines$text, "* I(a + 2 * b)", fixed = TRUE, all = FALSE)
})

equation_models <- list(
  linear = list(leaf = "linear", max_depth = 3),
  shrunk = list(leaf = "additive", max_depth = 3, shrink = 5),
  guided = list(leaf = "additive", search = "guided", max_leaves = 4)
)

fit_model <- function(model, d, ...) {
  do.call(cart_regressor, c(list(y ~ ., d), model, list(...)))
}

test_that("a column that is constant but for rounding is a constant", {
  set.seed(1)
  shares <- prop.table(matrix(runif(600), 200), 1)
  d <- data.frame(x = runif(200))
  d$total <- shares[, 1] + shares[, 2] + shares[, 3]
  # The rounding even foretells the response.
  d$y <- 5 * d$x + rnorm(200) + 3 * (d$total < 1)
  expect_gt(sum(d$total != 1), 5)
  exact <- transform(d, total = 1)
  for (model in equation_models) {
    expect_equal(fitted(fit_model(model, d)), fitted(fit_model(model, exact)))
  }
})

test_that("a column gets no slope in a leaf where only rounding varies it", {
  set.seed(1)
  d <- data.frame(g = rep(c("a", "b"), each = 40), u = runif(80))
  d$x <- ifelse(d$g == "a", 1 + (d$u > 0.5) * 2^-52, 9 * d$u)
  d$y <- ifelse(d$g == "a", 100 + (d$u > 0.5), 2 * d$x)
  expect_equal(coef(linear_tree(y ~ g + x, d))$x, c(0, 2))
})

test_that("large whole numbers are split, however close they are", {
  y <- rep(c(0, 10), each = 10)
  expect_equal(fitted(linear_tree(1e15 + 1:20, y)), y)
})

test_that("outliers do not move the value that replaces a missing one", {
  set.seed(1)
  d <- data.frame(a = runif(200), b = runif(200))
  d$y <- 10 * d$a + 5 * d$b
  new <- transform(d, a = replace(a, -1, NA))
  for (wild in list(9999, -1e12, rep(9999, 60))) {
    rows <- seq_along(wild)
    stray <- transform(d, a = replace(a, rows, wild))
    # A guided tree takes the median, which only many outliers move.
    models <- c("linear", if (length(wild) == 1L) "guided")
    for (model in equation_models[models]) {
      fit <- fit_model(model, stray)
      if (is.null(model$search)) {
        expect_equal(attr(coef(fit), "fill")[["a"]], mean(d$a[-rows]))
      }
      # Without `a`, the error is at best 10 / sqrt(12), or 2.89.
      expect_lt(rmse(fit, new), 3.1)
    }
  }
})

test_that("the rare values of a column of zeros count towards its fill", {
  x <- rep(0:1, c(45, 5))
  fit <- linear_tree(x, 3 * x, weights = 1 + x, max_depth = 0)
  expect_equal(attr(coef(fit), "fill"), c(x = 10 / 55))
})

test_that("equations with counts are those of the expanded table", {
  expect_for_seeds(1:12, function(seed) {
    set.seed(seed)
    d <- friedman_table(40, 7)
    d$x2[1:5] <- NA
    d$g <- sample(letters[1:6], 40, replace = TRUE)
    d$y <- d$y + 4 * (d$g < "d")
    guided <- seed == 3
    counts <- sample(c(0:3, if (!guided) c(30, 200)), 40, replace = TRUE)
    model <- equation_models[[if (guided) 3 else seed %% 2 + 1]]
    counted <- fit_model(model, d, counts = counts)
    expanded <- fit_model(model, d[rep(1:40, counts), ])
    all.equal(
      list(tree_nodes(counted), coef(counted)),
      list(tree_nodes(expanded), coef(expanded)),
      tolerance = 1e-6
    )
  })
})

test_that("a tree of equations chooses its own size", {
  set.seed(1)
  d <- data.frame(a = runif(300), b = runif(300), g = c("u", "v"))
  plane <- transform(d, y = 4 * a - 2 * b + rnorm(300, sd = 0.3))
  bent <- transform(plane, y = y + 9 * (g == "u") * (a - 0.5))
  for (leaf in c("linear", "additive")) {
    expect_equal(count_leaves(cart_regressor(y ~ ., plane, leaf = leaf)), 1)
    fit <- cart_regressor(y ~ ., bent, leaf = leaf)
    expect_equal(coef(fit)$a, c(13, 4), tolerance = 0.05)
  }
  fit <- fit_model(
    equation_models$guided,
    bent[1:80, ],
    prune = "auto",
    folds = 3
  )
  expect_equal(count_leaves(fit), 2)
})

test_that("the fill is the mean within ten deviations of the median", {
  expect_for_seeds(1:20, function(seed) {
    set.seed(seed)
    x <- round(rcauchy(sample(30:300, 1))^sample(3, 1), sample(c(0, 9), 1))
    w <- sample(4, length(x), replace = TRUE)
    middle <- function(x) quantile(x, 0.5, type = 1, names = FALSE)
    cases <- rep(x, w)
    gaps <- abs(cases - middle(cases))
    fit <- linear_tree(x, 2 * x + 1, weights = w, max_depth = 0)
    all.equal(
      attr(coef(fit), "fill"),
      c(x = mean(cases[gaps <= 10 * middle(gaps[gaps > 0])]))
    )
  })
})
