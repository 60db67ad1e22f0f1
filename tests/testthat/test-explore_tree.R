# What the page does in a browser is tested in tests/browser/.

# The data in a page, as R reads it.
written_page <- function(...) {
  path <- withr::local_tempfile(fileext = ".html")
  write_html(path = path, ...)
  lines <- readLines(path, encoding = "UTF-8")
  json <- lines[grep("type=\"application/json\"", lines, fixed = TRUE) + 1L]
  jsonlite::parse_json(json, simplifyVector = TRUE, simplifyDataFrame = FALSE)
}

test_that("a page holds each node's sums, as worked by hand", {
  data <- data.frame(x = 1:4, y = c(1, 3, 10, 20))
  held <- data.frame(x = c(1, 2, 4), y = c(3, 7, 20), w = c(1, 3, 2))
  fit <- cart_regressor(y ~ x, data, max_depth = 1, min_samples_leaf = 2)
  sets <- written_page(fit, newdata = held, weights = w)$sets
  expect_equal(sets[[1]]$loss, c(221, 2, 50))
  expect_equal(sets[[2]]$n, c(3, 2, 1))
  expect_equal(sets[[2]]$weight, c(6, 4, 2))
  expect_equal(sets[[2]]$observed, c(10.67, 6, 20))
  expect_equal(sets[[2]]$loss, c(5.5^2 + 3 * 1.5^2 + 2 * 11.5^2, 76, 50))
})

test_that("a page holds no rows, no call and no unused levels", {
  rows <- data.frame(
    x = c(1.234567, 2.345678, 11.45678, 12.56789),
    note = c("private", "secret"),
    y = c(1.111357, 1.222468, 9.333579, 9.444681)
  )
  fit <- do.call(cart_regressor, list(y ~ ., rows, max_depth = 1))
  path <- withr::local_tempfile()
  do.call(write_html, list(fit, path, newdata = rows))
  private <- c("private", "secret", substr(c(rows$x, rows$y), 1, 6))
  expect_false(any(grepl(paste(private, collapse = "|"), readLines(path))))

  do.call(write_html, list(fit, path, data = rows))
  text <- readLines(path)
  expect_false(any(grepl(paste(private[-(1:2)], collapse = "|"), text)))
  expect_true(any(grepl("set_split(fit, data, 1, ", text, fixed = TRUE)))
})

test_that("small nodes have no rivals, which would spell out their rows", {
  fit <- cart_regressor(mpg ~ ., mtcars, prune = "none")
  rivals <- written_page(fit, data = mtcars)$rivals
  expect_equal(as.integer(names(rivals)) + 1, which(tree_nodes(fit)$n >= 10))
})

test_that("a page says when a workflow makes its columns", {
  skip_if_not_installed("workflows")
  spec <- parsnip::decision_tree("regression", engine = "cartreg")
  fit <- parsnip::fit(workflows::workflow(mpg ~ log(wt), spec), mtcars)
  expect_match(written_page(fit)$notice, "the workflow's formula makes")
})

test_that("each rival's call makes that split", {
  withr::local_seed(28)
  data <- export_table(150)
  data$many <- sample(letters, 150, TRUE)
  fit <- cart_regressor(y ~ ., data, max_depth = 2)
  all_rivals <- written_page(fit, data = data)$rivals
  for (id in names(all_rivals)) {
    node <- as.integer(id) + 1L
    rivals <- all_rivals[[id]]
    for (k in seq_along(rivals$call)) {
      call <- str2lang(rivals$call[k])
      call$grow <- FALSE
      nodes <- tree_nodes(eval(call))
      left <- sum(nodes$loss[nodes$parent %in% node])
      expect_equal(
        1 - left / nodes$loss[node],
        rivals$saved[k],
        tolerance = 1e-3
      )
    }
    expect_identical(
      which(rivals$chosen),
      which(!tree_nodes(fit)$is_leaf[node])
    )
  }
})

test_that("past `max_leaves`, a page holds the best subtree and says so", {
  fit <- cart_regressor(mag ~ ., quakes, max_depth = 5, leaf = "linear")
  page <- written_page(fit, max_leaves = 4)
  best <- prune_tree(fit, leaves = 4, data = quakes)
  expect_equal(page$sets[[1]]$n, tree_nodes(best)$n)
  expect_match(page$notice, paste("best subtree of", count_leaves(best)))
  expect_null(written_page(fit)$notice)
})

test_that("fits without their rows give the same page", {
  fit <- cart_classifier(Species ~ ., iris)
  parts <- c("nodes", "classes", "sets", "rivals")
  expect_equal(
    written_page(through_json(fit), newdata = iris, data = iris)[parts],
    written_page(fit, newdata = iris, data = iris)[parts]
  )
})

test_that("held-out rows may be in a database", {
  skip_if_not_installed("dbplyr")
  skip_if_not_installed("RSQLite")
  con <- withr::local_db_connection(DBI::dbConnect(RSQLite::SQLite()))
  held <- quakes[501:1000, ]
  fit <- cart_regressor(mag ~ ., quakes[1:500, ], max_depth = 3)
  expect_equal(
    written_page(fit, newdata = dplyr::copy_to(con, held))$sets,
    written_page(fit, newdata = held)$sets
  )
})

test_that("bad arguments are refused, and nothing is written", {
  fit <- cart_regressor(mpg ~ wt, mtcars)
  path <- withr::local_tempfile()
  refused <- function(code, class) {
    expect_error(code, class = paste0("cartreg_", class, "_error"))
  }
  refused(write_html(fit), "argument")
  refused(write_html(mtcars, path), "argument")
  refused(write_html(fit, path, max_leaves = 0), "argument")
  refused(write_html(fit, path, palette = "no such"), "argument")
  refused(write_html(fit, path, data = mtcars[-1, ]), "data")
  refused(write_html(fit, file.path(path, "tree.html")), "file")
  expect_false(file.exists(path))
})

test_that("the widget holds only the page, and names the fit as the user did", {
  skip_if_not_installed("htmlwidgets")
  cars <- cart_regressor(mpg ~ wt, mtcars)
  widget <- explore_tree(cars, data = mtcars)
  expect_s3_class(widget, "htmlwidget")
  expect_named(widget$x, "page")
  page <- jsonlite::parse_json(widget$x$page)
  expect_match(page$rivals[["0"]]$call[[1]], "^set_split\\(cars, mtcars, 1, wt")
})
