test_that("every kind of fit comes back the same, less its rows and call", {
  set.seed(1)
  fits <- export_fits(export_table(200))
  new <- export_table(300, fresh = TRUE)
  for (fit in fits) {
    copy <- through_json(fit)
    expect_identical(predict_unseen(copy, new), predict_unseen(fit, new))
    expect_identical(capture.output(copy), capture.output(fit))
    expect_identical(tree_rules(copy), tree_rules(fit))
    expect_null(copy$training)
    expect_null(copy$call)
    expect_identical(stored_parts(copy), stored_parts(fit))
  }
})

test_that("a fit that was read gives intervals, prunes, plots and scores", {
  set.seed(1)
  fit <- cart_regressor(log(mpg) ~ ., mtcars, prune = "min")
  copy <- through_json(fit)
  expect_identical(
    predict(copy, mtcars, interval = "prediction"),
    predict(fit, mtcars, interval = "prediction")
  )
  expect_identical(rmse(copy, mtcars), rmse(fit, mtcars))
  expect_identical(
    tree_nodes(through_json(prune_tree(copy, leaves = 2))),
    tree_nodes(prune_tree(fit, leaves = 2))
  )
  expect_error(fitted(copy), class = "cartreg_no_training_error")
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  for (type in c("tree", "pruning", "importance")) {
    expect_silent(plot(copy, type = type))
  }
})

test_that("extreme and degenerate fits come back exactly", {
  set.seed(2)
  x <- c(stats::rnorm(400) * 10^stats::runif(400, -300, 300), -Inf, Inf, NA)
  xor <- expand.grid(a = 0:1, b = 0:1)
  fits <- list(
    cart_regressor(x, stats::rnorm(403) * 1e200, prune = "none"),
    cart_regressor(x, stats::rnorm(403) * 1e-200, prune = "min"),
    cart_regressor(
      x,
      stats::rnorm(403),
      weights = rep(1e308, 403),
      prune = "none"
    ),
    cart_regressor(x, rep(0.1, 403), prune = "min"),
    cart_regressor(xor, c(0, 1, 1, 0)),
    cart_regressor(1, 1),
    cart_regressor(1:3000, rep(0:1, 1500), prune = "none"),
    cart_regressor(mpg ~ 1, mtcars, prune = "none"),
    cart_regressor(data.frame(y = 1:3, gap = NA), 1:3, prune = "none"),
    cart_regressor(1:3, as.difftime(1:3, units = "days"))
  )
  for (fit in fits) {
    expect_identical(stored_parts(through_json(fit)), stored_parts(fit))
  }
})

test_that("the stored file of version 1 predicts as it did", {
  fit <- read_tree(test_path("fixtures", "tree-v1.json"))
  air <- transform(airquality, Month = month.abb[Month])
  expect_equal(
    predict(fit, air, interval = "prediction", level = 0.8),
    as.matrix(utils::read.csv(test_path("fixtures", "tree-v1-predictions.csv")))
  )
})

test_that("the documented steps predict from the file alone", {
  fit <- cart_regressor(Ozone ~ ., airquality, max_depth = 4)
  path <- tempfile()
  on.exit(unlink(path))
  write_tree(fit, path)
  file <- jsonlite::fromJSON(path)
  nodes <- file$nodes
  walk <- function(row) {
    at <- 1
    while (!is.na(nodes$variable[at])) {
      x <- row[[file$predictors$name[nodes$variable[at]]]]
      cut <- as.numeric(nodes$threshold[at])
      left <- if (is.na(x)) nodes$missing_left[at] else x <= cut
      at <- if (left) at + 1 else nodes$right[at]
    }
    nodes$value[at]
  }
  expect_identical(unname(apply(airquality, 1, walk)), predict(fit, airquality))
})

test_that("files that are absent, cut short, foreign or newer are refused", {
  path <- tempfile()
  on.exit(unlink(path))
  expect_error(read_tree(path), "no file", class = "cartreg_file_error")
  expect_error(read_tree(NA_character_), class = "cartreg_argument_error")
  lines <- readLines(test_path("fixtures", "tree-v1.json"))
  for (text in list(character(), lines[1:40], "[1]", "null", "{\"a\": 1}")) {
    writeLines(text, path)
    expect_error(read_tree(path), "cannot be read", class = "cartreg_error")
  }
  writeLines(sub("\"version\": 1", "\"version\": 4", lines), path)
  expect_error(read_tree(path), "newer", class = "cartreg_version_error")
})

test_that("a failed write leaves the old file whole, and nothing beside it", {
  folder <- tempfile()
  dir.create(file.path(folder, "taken"), recursive = TRUE)
  on.exit(unlink(folder, recursive = TRUE))
  path <- file.path(folder, "tree.json")
  fit <- cart_regressor(mpg ~ wt, mtcars, prune = "none")
  write_tree(fit, path)
  before <- readLines(path)
  expect_error(
    write_tree(cart_regressor(mpg ~ gamma(wt), mtcars), path),
    class = "cartreg_json_error"
  )
  for (bad in file.path(folder, c("taken", "absent/tree.json"))) {
    expect_error(write_tree(fit, bad), class = "cartreg_file_error")
  }
  expect_identical(readLines(path), before)
  expect_setequal(
    list.files(folder, all.files = TRUE, no.. = TRUE),
    c("taken", "tree.json")
  )
})

test_that("a read-only file or a pipe is refused, and kept", {
  fit <- cart_regressor(mpg ~ wt, mtcars, max_depth = 1)
  path <- tempfile()
  on.exit(unlink(path, force = TRUE))
  writeLines("kept", path)
  Sys.chmod(path, "444")
  expect_error(write_tree(fit, path), "read-only", class = "cartreg_file_error")
  expect_identical(readLines(path), "kept")

  skip_on_os("windows")
  unlink(path, force = TRUE)
  close(fifo(path, "w+"))
  expect_error(write_tree(fit, path), class = "cartreg_file_error")
  expect_identical(system2("test", c("-p", shQuote(path))), 0L)
})

test_that("a file has no labels of an unused column, or of unused rows", {
  rows <- data.frame(
    age = 1:12,
    name = paste0("Person ", letters[c(1:3, 3:1)]),
    team = c(rep(c("red", "blue"), 5), "Secret", "Hidden"),
    w = c(rep(1, 11), 0)
  )
  rows$salary <- c(
    10 * (rows$age[1:10] > 5) + (rows$team[1:10] == "red"),
    NA,
    1
  )
  written <- function(fit) {
    path <- tempfile()
    on.exit(unlink(path))
    write_tree(fit, path)
    paste(readLines(path), collapse = " ")
  }
  for (type in list(identity, factor)) {
    typed <- transform(rows, name = type(name), team = type(team))
    for (formula in c(
      salary ~ age + name + team,
      salary ~ age + team + factor(name),
      salary ~ age + team + I(name == "x")
    )) {
      fit <- cart_regressor(formula, typed, weights = w, max_depth = 2)
      expect_match(written(fit), "red|blue")
      expect_no_match(written(fit), "Person|Secret|Hidden")
      expect_no_match(written(prune_tree(fit, leaves = 2)), "\"red|blue")
    }
  }
})

test_that("a file keeps the column of weights, and how the size was chosen", {
  rows <- data.frame(x = 1, y = c(0, 10), w = c(99, 1))
  copy <- through_json(cart_regressor(y ~ x, rows, weights = w, max_depth = 0))
  expect_equal(rmse(copy, rows), sqrt(0.99 * 0.1^2 + 0.01 * 9.9^2))
  expect_equal(predict(refit_tree(copy, rows[2:1, ]), rows), c(0.1, 0.1))

  named <- transform(quakes[1:200, ], id = paste("quake", 1:200))
  fits <- list(
    cart_regressor(mag ~ ., named),
    cart_regressor(named[c("stations", "id")], log(named$mag)),
    cart_classifier(Survived ~ ., as.data.frame(Titanic), weights = Freq)
  )
  for (fit in fits) {
    copy <- through_json(fit)
    expect_identical(stored_parts(copy), stored_parts(fit))
    expect_identical(printed_lines(copy), printed_lines(fit))
  }
})
