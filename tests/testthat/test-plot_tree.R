test_that("the picture has the response, cuts, ids, values and sizes", {
  text <- drawn_text(plot(cart_regressor(c(1, 2, 2, 3), c(1, 2, 3, 6))))
  expect_identical(text[1L], "Regression tree for y")
  expect_identical(
    sort(text[-(1:2)]),
    sort(c(
      c("<= 2.5", "> 2.5", "<= 1.5", "> 1.5", "x", "x"),
      1:5,
      c("3", "2", "1", "2.5", "6"),
      paste("n =", c(4, 3, 1, 2, 1))
    ))
  )
})

test_that("a highlighted row is traced to its leaf", {
  fit <- cart_regressor(1:16 - 0.25, 1:16, prune = "none")
  expect_identical(path_between(fit$tree, 1L, 31L), c(1L, 17L, 25L, 29L, 31L))
  expect_identical(path_between(fit$tree, 3L, 6L), c(3L, 4L, 6L))
  text <- drawn_text(plot(fit, highlight = data.frame(x = 2)))
  expect_true("The traced row ends in node 6: y = 2" %in% text)
})

test_that("a recorded tree is laid out again for a device of another size", {
  fit <- cart_regressor(1:16 - 0.25, 1:16, prune = "none")
  recorded <- on_device(width = 3, height = 3, {
    dev.control("enable")
    plot(fit)
    recordPlot()
  })
  is_collapsed <- function(text) any(endsWith(text, " leaves"))
  expect_true(is_collapsed(drawn_text(replayPlot(recorded), 3, 3)))
  wide <- drawn_text(replayPlot(recorded), 14, 7)
  expect_false(is_collapsed(wide))
  expect_identical(wide, drawn_text(plot(fit), 14, 7))
})

test_that("a very deep tree is drawn from any node", {
  fit <- cart_regressor(1:20000, rep(0:1, 10000L), prune = "none")
  expect_match(drawn_text(plot(fit)), "^19,99[0-9] leaves$", all = FALSE)
  last <- which.max(tree_nodes(fit)$depth)
  expect_true("> 19,999.5" %in% drawn_text(plot(fit, node = last - 1L)))
})

test_that("trees look as they did", {
  houses <- awkward_houses()
  fit <- ozone_tree(max_leaves = 6)
  expect_picture("tree", plot(fit))
  expect_picture("traced", plot(fit, highlight = airquality[1L, ]))
  expect_picture("collapsed", plot(ozone_tree(), node = 2, depth = 2))
  expect_picture("linear", plot(ozone_tree(max_depth = 1, leaf = "linear")))
  expect_picture(
    "long labels",
    plot(cart_regressor(price ~ ., houses, max_leaves = 8))
  )
})

test_that("predictions mark their thousands, and a cut at a year does not", {
  text <- drawn_text(plot(cart_regressor(c(2004, 2006), c(3000, 4866))))
  expect_among(c("3,933", "> 2005"), text)
})

test_that("the boxes hold what `show` and `digits` ask for", {
  fit <- cart_regressor(1:3, c(1.234, 1.234, 5.678))
  boxes <- function(...) {
    setdiff(drawn_text(plot(fit, main = "", sub = "", ...)), "x")[-(1:2)]
  }
  expect_setequal(boxes(show = character(), digits = 2), c("2.7", "1.2", "5.7"))
  expect_among(c("100%", "67%", "33%"), boxes(show = "percent"))
  expect_false(any(c("1", "n = 3") %in% boxes(show = "percent")))
  expect_match(
    drawn_text(plot(fit, show = c("n", "percent")))[2L],
    "shows its prediction, number of rows and share of the rows.",
    fixed = TRUE
  )
})

test_that("a tree that is legible whole is not collapsed", {
  stacks <- function(leaves, width, height, ...) {
    fit <- cart_regressor(mag ~ ., quakes, max_leaves = leaves)
    text <- drawn_text(plot(fit, ...), width, height)
    sum(endsWith(text, " leaves"))
  }
  expect_identical(stacks(18, 1600 / 150, 900 / 150), 0L)
  expect_identical(stacks(18, 1600 / 72, 900 / 72), 0L)
  expect_identical(stacks(6, 4, 3), 0L)
  expect_gt(stacks(18, 1600 / 150, 900 / 150, cex = 2.5), 0L)
})

test_that("the footer names both ways to see more", {
  # A full tree of depth 4.
  text <- drawn_text(plot(
    cart_regressor(1:16 - 0.25, 1:16, prune = "none"),
    depth = 1
  ))
  expect_match(text, "node = 2, or more with depth = 2.$", all = FALSE)
})

test_that("branches beside a long traced path stay collapsed", {
  fit <- cart_regressor(mag ~ ., quakes, max_leaves = 400)
  depth <- tree_nodes(fit)$depth[predict(fit, type = "leaf")]
  row <- quakes[match(11L, depth), ]
  text <- drawn_text(plot(fit, highlight = row), 1200 / 72, 800 / 72)
  # The root, and two children for each of the 11 splits.
  expect_identical(sum(startsWith(text, "n = ")), 23L)
})

test_that("splits set by hand are marked, and nodes without rows are drawn", {
  fit <- cart_regressor(mpg ~ wt + hp, mtcars, max_depth = 2)
  marked <- function(fit) sum(drawn_text(plot(fit)) == "set by hand")
  expect_identical(marked(fit), 0L)
  expect_identical(marked(set_split(fit, mtcars, 1, hp <= 150)), 1L)

  light <- suppressWarnings(refit_tree(fit, mtcars[mtcars$wt < 2, ]))
  text <- drawn_text(plot(light, node = light$tree$right[1L]))
  expect_identical(sum(text == "n = 0"), 3L)
})

test_that("equations lose their least terms before a branch is collapsed", {
  set.seed(1)
  x <- as.data.frame(matrix(runif(4000), 400L))
  y <- c(as.matrix(x) %*% 1:10) * ifelse(x$V1 > 0.5, 1, -1)
  fit <- cart_regressor(x, y, leaf = "linear", max_depth = 1)
  # Both equations have the five steepest slopes, from V10 down.
  terms <- function(height) {
    text <- drawn_text(plot(fit), 4, height)
    unique(sub(".* [*] ", "", grep(" [*] | terms$|coef", text, value = TRUE)))
  }
  expect_setequal(terms(4), paste0("V", 6:10))
  short <- leaf_box(2L, fit, 3L)$equation[-1L]
  expect_setequal(
    sub(".* [*] ", "", short),
    c("V10", "V9", "V8", "... 2 more terms")
  )
  least <- terms(1.4)
  expect_identical(least[1L], "5 terms")
  expect_match(
    least[2L],
    "For the equations, use coef() or node =",
    fixed = TRUE
  )
})

test_that("exposures are left out before a branch is collapsed", {
  skip_if_not_installed("MASS")
  fit <- cart_regressor(
    Claims ~ District + Group + Age,
    MASS::Insurance,
    criterion = "poisson",
    exposure = Holders,
    max_leaves = 6
  )
  expect_identical(sum(startsWith(drawn_text(plot(fit)), "exposure = ")), 11L)
  small <- drawn_text(plot(fit), 4, 3)
  expect_identical(sum(startsWith(small, "n = ")), 11L)
  expect_false(any(startsWith(small, "exposure = ")))
})

test_that("the further lines of a long term are indented", {
  expect_identical(term_lines("+ 2 * x"), "+ 2 * x")
  expect_identical(
    term_lines("+ 2 * (class in {compact, midsize, minivan})"),
    c("+ 2 * (class in {compact, midsize,", "    minivan})")
  )
})
