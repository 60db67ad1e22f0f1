test_that("plain terms keep their constants and what they learned", {
  k <- 1 / 3
  terms <- expression(
    I(wt^k + pi),
    log(hp, base = 2),
    poly(wt, 3),
    poly(wt, hp, degree = 2),
    scale(hp),
    factor(cyl, levels = c(8, 4, 6), labels = c("a", "b", NA)),
    cut(wt, c(-Inf, 2.5, 3.5, Inf)),
    ifelse(gear %in% 3:4, hp %/% 10L, NA)
  )
  new <- transform(mtcars[1:9, ], wt = wt + 0.1)
  for (term in terms) {
    fit <- cart_regressor(
      stats::as.formula(call("~", quote(mpg), term)),
      mtcars,
      prune = "none"
    )
    copy <- through_json(through_json(fit))
    expect_identical(predict(copy, new), predict(fit, new))
    expect_identical(formula(copy), formula(fit))
  }
})

test_that("other terms are refused when writing", {
  log <- function(x) x
  deep <- Reduce(function(x, i) call("abs", x), 1:41, quote(wt))
  terms <- c(expression(gamma(wt), log(wt), sapply(wt, abs)), deep)
  for (term in terms) {
    fit <- cart_regressor(
      stats::as.formula(call("~", quote(mpg), term)),
      mtcars,
      prune = "none"
    )
    expect_error(through_json(fit), "saveRDS", class = "cartreg_json_error")
  }
  expect_error(through_json(cart_regressor(gamma(mpg) ~ wt, mtcars)), "gamma")
  deepest <- stats::as.formula(call("~", quote(mpg), deep[[2]]))
  expect_s3_class(
    through_json(cart_regressor(deepest, mtcars, prune = "none")),
    "cart_regressor"
  )
})

test_that("a file that names another function is refused", {
  path <- tempfile()
  on.exit(unlink(path))
  lines <- readLines(test_path("fixtures", "tree-v1.json"))
  for (place in c("\"sqrt\"", "\"sqrt(Wind)\"")) {
    other <- sub("sqrt", "print", place)
    writeLines(sub(place, other, lines, fixed = TRUE), path)
    expect_error(read_tree(path), "`print\\(\\)`", class = "cartreg_file_error")
  }
})

test_that("a term is stored with the constants that it learned", {
  fit <- cart_classifier(
    I(mpg > median(mpg)) ~ I(wt - mean(wt)) + poly(hp - mean(hp), 2),
    mtcars,
    max_depth = 3
  )
  copy <- through_json(fit)
  expect_identical(tree_rules(copy), tree_rules(fit))
  expect_identical(
    class_metrics(copy, mtcars[1:9, ]),
    class_metrics(fit, mtcars[1:9, ])
  )
})
