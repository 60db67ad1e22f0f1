test_that("code predicts as every kind of regression tree does", {
  set.seed(1)
  fits <- export_fits(export_table(300))
  rows <- export_table(150, fresh = TRUE)
  expect_code_predicts(fits, rows)
  expect_code_predicts(fits[c("full", "root", "linear")], rows, "leaf")
  expect_code_predicts(fits[c("pruned", "root")], rows, "rule")
})

test_that("code follows a classifier's decision and gives its probabilities", {
  set.seed(2)
  table <- export_table(300)
  labels <- c("use.names", "a\"\\\n", "\u4e2d")
  table$y <- factor(labels[cut(rank(table$y), 3)], c(labels, "never"))
  three <- cart_classifier(y ~ ., table, max_leaves = 20)
  table$y <- table$y == "use.names"
  two <- cart_classifier(y ~ ., table, max_leaves = 12)
  fits <- list(
    three = three,
    two = two,
    costs = set_decision(two, costs = c(`TRUE` = 9, `FALSE` = 1)),
    threshold = set_decision(two, threshold = 0.9),
    priors = set_decision(two, priors = c(`TRUE` = 0.02, `FALSE` = 0.98))
  )
  rows <- export_table(100, fresh = TRUE)
  expect_code_predicts(fits, rows)
  expect_code_predicts(fits, rows, "prob")
})

test_that("code routes values on a cut, in every kind of column", {
  set.seed(3)
  table <- random_predictors(column_kinds, 80, gaps = rep(c(0, 0.2), 5))
  table$y <- stats::rnorm(80)
  fits <- term_fits(lapply(names(table)[1:10], as.name), table)
  fits$edited <- set_split(fits$x2, 1, x2 < 3, data = table)
  rows <- random_predictors(column_kinds, 200, gaps = 0.1, fresh = TRUE)
  cuts <- stats::na.omit(fits$x1$tree$threshold)
  rows$x1 <- rep_len(c(cuts, cuts * (1 + 2^-52), NA), 200)
  expect_code_predicts(fits, rows)
})

test_that("code multiplies a rate by the row's exposure", {
  set.seed(4)
  table <- data.frame(x = stats::runif(200), years = stats::runif(200, 1, 3))
  table$y <- stats::rpois(200, 5 * table$x * table$years)
  table$span <- as.difftime(round(table$years * 4), units = "hours")
  fit <- function(...) {
    cart_regressor(..., data = table, criterion = "poisson", max_leaves = 4)
  }
  fits <- list(
    column = fit(y ~ x + offset(log(years))),
    term = fit(y ~ x + offset(log(years / 2))),
    duration = cart_regressor(
      y ~ x,
      table,
      exposure = span,
      criterion = "poisson",
      max_leaves = 4
    )
  )
  rows <- table[1:20, ]
  rows$years[1:2] <- c(NA, 0)
  units(rows$span) <- "mins"
  expect_code_predicts(fits, rows)
  expect_code_predicts(fits, rows["x"], "rate")

  wrong <- data.frame(x = 1, years = -1)
  expect_error(r_function(as_code(fits$column, "r"))(wrong), "negative")
  expect_match(run_python(as_code(fits$column), wrong)[[1]][[1]], "negative")
})

test_that("names and levels stay text", {
  names <- c(
    c("row", "total", "if", "lambda", "math", "min", "c", "NA", "_number"),
    c("a b", "a_b", "1", "\u4e2d", "\u6587", "a\nb", "\"]); stop(); #", "%s")
  )
  levels <- c(
    c("\"\"\"", "'", "\\", "\\n", "\r\n", "</script>", "{x}", "#", "None"),
    c("\u202e", "\u2028", "\U0001f333", "\u00e9", "\\u0041", "_date(", "NA")
  )
  table <- stats::setNames(as.data.frame(diag(length(names))), names)
  table$level <- factor(rep_len(levels, nrow(table)))
  table$y <- 2^seq_len(nrow(table))
  fits <- list(
    names = cart_regressor(y ~ . - level, table, prune = "none"),
    levels = cart_regressor(y ~ level, table, prune = "none")
  )
  expect_code_predicts(fits, table)
  expect_code_predicts(fits, table, "rule")
})

test_that("a tree of great depth still parses", {
  table <- data.frame(x = 1:300, y = 3^(1:300))
  fit <- cart_regressor(y ~ x, table, prune = "none")
  expect_gt(max(tree_nodes(fit)$depth), 100)
  expect_code_predicts(list(deep = fit), table, "leaf")
  expect_no_match(as_code(fit), strrep(" ", 17), fixed = TRUE)
})

test_that("the code reads as the tree does", {
  table <- data.frame(x = c(1, 2, 3, 4), g = c("a", "b"), y = c(1, 1, 5, 7))
  fit <- cart_regressor(y ~ g + x, table, prune = "none")
  expect_output(
    print(as_code(fit, "python")),
    paste(
      "    if x <= 2.5:",
      "        return 1.0  # leaf 2",
      "    if g == \"a\":",
      "        return 5.0  # leaf 4",
      "    return 7.0  # leaf 5",
      sep = "\n"
    ),
    fixed = TRUE
  )
})

test_that("as_code() checks its arguments", {
  fit <- cart_regressor(mpg ~ wt, mtcars)
  expect_error(as_code(fit, "java"), class = "cartreg_argument_error")
  expect_error(as_code(fit, type = "prob"), class = "cartreg_argument_error")
  expect_error(as_code(mtcars), class = "cartreg_error")
})
