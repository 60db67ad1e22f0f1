skip_on_cran()
skip_if_not_installed("orbital", "0.7.0")
skip_if_not_installed("workflows")
skip_if_not_installed("dbplyr")

orbital_rows <- function(n) {
  d <- data.frame(
    x = rnorm(n, 50, 10),
    g = factor(sample(c("a", "it's", "c", "d"), n, TRUE)),
    o = ordered(sample(3, n, TRUE), labels = c("low", "mid", "high")),
    l = runif(n) < 0.5
  )
  d$y <- d$x / 10 + 2 * (d$g %in% c("a", "d")) + (d$o > "low") + d$l + rnorm(n)
  d$class <- cut(d$y, 3, c("small", "it's", "big"))
  for (column in c("x", "g", "o", "l")) {
    d[sample(n, n / 10), column] <- NA
  }
  d
}

check_together <- function(con) {
  set.seed(1)
  train <- orbital_rows(400)
  test <- orbital_rows(300)
  lazy <- dplyr::copy_to(con, test)
  flow <- function(formula, mode, depth = 6) {
    steps <- recipes::step_normalize(recipes::recipe(formula, train), "x")
    model <- parsnip::decision_tree(
      mode,
      "cartreg",
      tree_depth = depth,
      min_n = 20
    )
    parsnip::fit(workflows::workflow(steps, model), train)
  }
  expect_same <- function(object, expected) {
    expected <- lapply(expected, as.vector)
    testthat::expect_equal(as.list(predict(object, test)), expected)
    testthat::expect_equal(
      as.list(dplyr::collect(predict(object, lazy))),
      expected
    )
  }
  for (depth in c(0, 6)) {
    numbers <- flow(y ~ x + g + o + l, "regression", depth)
    expect_same(orbital::orbital(numbers), predict(numbers, test))
  }
  classes <- flow(class ~ x + g + o + l, "classification")
  expect_same(
    orbital::orbital(classes, type = c("class", "prob")),
    c(predict(classes, test), predict(classes, test, type = "prob"))
  )
}

test_on_databases(
  "a recipe and a tree go into SQL together",
  check_together,
  on = c("SQLite", "DuckDB")
)

test_that("an exposure multiplies the rate", {
  d <- data.frame(x = 1:4, y = c(1, 2, 10, 20), years = c(1, 2, 2, 4))
  model <- parsnip::decision_tree("regression", tree_depth = 1) |>
    parsnip::set_engine("cartreg", criterion = "poisson", exposure = years) |>
    parsnip::fit(y ~ x, d)
  expect_equal(predict(orbital::orbital(model), d)$.pred, d$y)
})

test_that("what orbital cannot translate is refused", {
  model <- parsnip::decision_tree("regression", "cartreg", tree_depth = 1)
  linear <- parsnip::set_engine(model, "cartreg", leaf = "linear")
  d <- transform(mtcars, day = as.Date("2020-01-01") + hp)
  fits <- list(
    parsnip::fit(linear, mpg ~ wt, d),
    parsnip::fit(model, mpg ~ log(wt), d),
    parsnip::fit(model, mpg ~ day, d)
  )
  for (fit in fits) {
    expect_error(orbital::orbital(fit), class = "cartreg_workflow_error")
  }
  expect_error(orbital::orbital(fits[[1]]$fit), "as_sql")
})
