test_that("a fit keeps no labels that it does not use", {
  d <- data.frame(
    age = 1:6,
    name = paste0("person", c(1, 2)),
    team = c("a", "a", "a", "b", "b", "ghost"),
    y = c(1, 1, 1, 9, 9, NA)
  )
  for (type in c(identity, factor, ordered)) {
    d$name <- type(d$name)
    fit <- cart_regressor(y ~ age + name, d)
    expect_false(holds_text(fit, "person"))
    edited <- set_split(fit, d, 1, name == "person1", grow = FALSE)
    expect_equal(predict(edited, d[1:2, ]), c(11 / 3, 5))
    expect_false(holds_text(prune_tree(edited, nodes = 1), "person"))
  }
  d$name <- factor(d$name, ordered = FALSE)
  coded <- cart_regressor(y ~ age + as.integer(name), d)
  expect_false(holds_text(coded, "person"))
  edited <- set_split(coded, d, 1, as.integer(name) <= 1, grow = FALSE)
  expect_equal(predict(edited, data.frame(name = "person2")), 5)
  d$team <- factor(d$team)
  expect_false(holds_text(cart_regressor(y ~ team, d), "ghost"))
  expect_false(holds_text(cart_regressor(y ~ toupper(team), d), "ghost"))
})

test_that("labels that only a branch's equation uses are kept for pruning", {
  set.seed(1)
  d <- data.frame(x = runif(400))
  d$g <- ifelse(d$x > 0.5, "p", "q")
  d$y <- 10 * (d$x > 0.5) + 9 * abs(d$x - 0.5) + rnorm(400, sd = 0.1)
  fit <- cart_regressor(y ~ ., d, leaf = "additive", max_depth = 1)
  expect_false(any(grepl("g", names(coef(fit)))))
  root <- prune_tree(fit, leaves = 1, data = d)
  expect_true(any(grepl("g", names(coef(root)))))
  path <- withr::local_tempfile(fileext = ".json")
  write_tree(fit, path)
  expect_equal(
    predict(prune_tree(read_tree(path), leaves = 1), d),
    predict(root, d)
  )
})
