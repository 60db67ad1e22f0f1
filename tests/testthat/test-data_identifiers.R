predictors_of <- function(formula, data, ...) {
  labels(terms(cart_regressor(formula, data, max_depth = 1, ...)))
}

test_that("`.` leaves identifiers out, and the tree is as without them", {
  d <- mtcars[order(mtcars$mpg), c("mpg", "wt", "hp")]
  identifiers <- list(
    name = rownames(d),
    model = factor(rownames(d)),
    day = format(as.Date("2024-01-01") + 1:32, "%d.%m.%Y"),
    code = sprintf("%04d", 1:32),
    id = 1:32,
    CarId = (1:32)^3,
    policy_no = 1e6 + 1:32,
    row = 0:31,
    X = 1:32,
    ...1 = 1:32
  )
  expected <- tree_rules(cart_regressor(mpg ~ ., d))
  for (name in names(identifiers)) {
    more <- list2DF(c(identifiers[name], d))
    fit <- expect_silent(cart_regressor(mpg ~ ., more))
    expect_identical(tree_rules(fit), expected)
    expect_identical(predict(fit, d), fitted(fit))
    expect_match(printed_lines(fit), name, fixed = TRUE, all = FALSE)
    apart <- cart_regressor(more[-2], more$mpg)
    expect_identical(fitted(apart), fitted(fit))
  }
})

test_that("a file from write.csv() gives the tree of its table", {
  for (rows in list(1:150, seq(1, 150, 12))) {
    lines <- capture.output(write.csv(iris[rows, ]))
    expect_identical(
      tree_rules(cart_classifier(Species ~ ., read.csv(text = lines)))$rule,
      tree_rules(cart_classifier(Species ~ ., iris[rows, ]))$rule
    )
  }
})

test_that("other columns of distinct values are predictors", {
  d <- data.frame(
    t = 1:20,
    x = 20:1,
    day = as.Date("2024-01-01") + 1:20,
    index = (1:20)^3,
    grid = 1:20,
    store_id = 1:10,
    postcode = letters[1:10],
    rank = ordered(letters[1:20]),
    y = sqrt(1:20)
  )
  expect_identical(predictors_of(y ~ ., d), names(d)[-9])
  expect_identical(predictors_of(Y ~ ., data.frame(X = 1:20, Y = d$y)), "X")
  tiny <- data.frame(id = 1:6, g = letters[1:6], y = 6:1)
  expect_identical(predictors_of(y ~ ., tiny), c("id", "g"))
})

test_that("an identifier that is named outright is kept", {
  d <- data.frame(id = 1:20, name = letters[1:20], x = 1:2, y = sqrt(1:20))
  expect_identical(predictors_of(y ~ ., d), "x")
  expect_identical(predictors_of(y ~ . + name, d), c("name", "x"))
  expect_identical(predictors_of(y ~ id + name, d), c("id", "name"))
  expect_identical(predictors_of(y ~ ., d, monotone = c(id = 1)), c("id", "x"))
  expect_equal(fitted(cart_regressor(d["name"], d$y, prune = "none")), d$y)
})

test_that("counts leave out what the expanded table does", {
  d <- data.frame(X = 1:20, g = letters[1:20], x = 1:2, y = sqrt(1:20))
  for (n in list(rep(1, 20), rep(1:4, 5), rep(0:1, c(12, 8)))) {
    expect_identical(
      labels(terms(cart_regressor(y ~ ., d, counts = n))),
      predictors_of(y ~ ., d[rep(1:20, n), ])
    )
  }
  expect_identical(predictors_of(y ~ ., d[rep(1:20, 3), ]), c("g", "x"))
})

through_csv <- function(d) read.csv(text = capture.output(write.csv(d)))

test_that("row names are left out of resampled, gappy and stacked files", {
  set.seed(1)
  resampled <- function() through_csv(iris[sample(150, replace = TRUE), ])
  whole <- through_csv(iris)
  tables <- list(
    resampled(),
    rbind(resampled(), resampled()),
    transform(whole, X = replace(X, 7, NA)),
    transform(whole, X = c(1:80, 1:70)),
    transform(whole, X = sample(50000, 150))
  )
  for (d in tables) {
    expect_identical(predictors_of(Sepal.Length ~ ., d), names(iris)[-1])
  }
  noise <- data.frame(
    matrix(runif(2000), 400),
    y = rep(c("a", "b"), c(360, 40))
  )
  balanced <- through_csv(noise[c(1:400, rep(361:400, 8)), ])
  expect_identical(count_leaves(cart_classifier(y ~ ., balanced)), 1L)
})

test_that("a name that a measurement may have needs numbers in a run", {
  set.seed(1)
  kept <- function(name, x, ...) {
    d <- data.frame(x, w = runif(100), z = runif(100), ...)
    name %in% predictors_of(z ~ ., setNames(d, c(name, names(d)[-1])))
  }
  names <- c("customerid", "PatientNumber", "case", "record", "subject")
  for (name in c(names, "Index", "items_no")) {
    expect_false(kept(name, 1:100))
    expect_false(kept(name, sample(140, 100)))
    expect_true(kept(name, sample(500, 100)))
  }
  close <- data.frame(X = c(1:20 * 9.13, 9.5), g = 1, y = c(1:20, 1) > 10)
  expect_identical(predictors_of(y ~ ., close), c("X", "g"))
  expect_true(kept("week_number", 1:100))
  expect_true(kept("X", sample(500, 100), Y = sample(500, 100)))
  expect_true(kept("X", 1:20, Y = rep(1:5, each = 20)))
  expect_true(kept("X", sample(1e6, 100)))
  expect_true(kept("X", 1:100 + runif(100)))
  expect_true(kept("X", sample(20, 100, replace = TRUE)))
})
