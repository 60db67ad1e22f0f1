# A font whose letters are 0.6 ems wide, with widths rounded up as on a screen.
measure <- function(text, size, font) nchar(text, "width") * ceiling(0.6 * size)

lay_out <- function(fit, room, node = 1L, depth = Inf, path = NULL) {
  look <- node_look(fit, list(), c("id", "n"))
  part <- list(node = node, depth = depth, path = path)
  layout_tree(fit, part, room, c(7.5, 9, 16), measure, look)
}

# The rectangles of the parts, and of the lines that join them.
rectangles <- function(layout) {
  nodes <- layout$nodes
  parts <- layout$parts
  bottom <- parts$top + parts$height
  stack <- cbind(0, 0, nodes$collapsed * spacing[["stack"]] * layout$size, 0)
  from <- nodes$x[nodes$parent]
  x <- nodes$x
  all <- rbind(
    cbind(
      c(x - parts$width / 2),
      # An id takes the left half of its tag.
      c(x + parts$width %*% diag(c(0.5, 0, 0.5, 0.5)) + stack),
      c(parts$top),
      c(bottom + stack)
    )[c(parts$height) > 0, , drop = FALSE],
    cbind(from, from, bottom[nodes$parent, "foot"], nodes$fork),
    cbind(pmin(from, x), pmax(from, x), nodes$fork, nodes$fork),
    cbind(x, x, nodes$fork, parts$top[, "head"])[-1L, , drop = FALSE],
    cbind(x, x, bottom[, "head"], parts$top[, "box"])[-1L, , drop = FALSE]
  )
  stats::setNames(
    as.data.frame(unname(all[!is.na(all[, 1L]), , drop = FALSE])),
    c("left", "right", "top", "bottom")
  )
}

expect_tidy <- function(layout, room) {
  r <- rectangles(layout)
  slack <- 1e-6
  across <- outer(r$left + slack, r$right, "<")
  down <- outer(r$top + slack, r$bottom, "<")
  overlaps <- across & t(across) & down & t(down)
  testthat::expect_false(any(overlaps[upper.tri(overlaps)]))
  testthat::expect_gte(min(r$left, r$top), -slack)
  testthat::expect_lte(max(r$right - room[1L], r$bottom - room[2L]), slack)

  lines <- layout$lines
  cell <- cbind(lines$owner, match(lines$part, colnames(layout$parts$top)))
  parts <- lapply(layout$parts, `[`, cell)
  size <- layout$size * lines$size
  reach <- abs(lines$x - layout$nodes$x[lines$owner]) +
    measure(lines$text, size) / 2
  testthat::expect_true(all(reach <= parts$width / 2 + slack))
  right <- lines$x + measure(lines$text, size) / 2
  id <- lines$role == "id"
  testthat::expect_true(all(right[id] < layout$nodes$x[lines$owner[id]]))
  testthat::expect_true(all(lines$y - size / 2 >= parts$top))
  testthat::expect_true(all(lines$y + size / 2 <= parts$top + parts$height))
}

test_that("nothing overlaps or is clipped, and text stays legible", {
  houses <- awkward_houses()
  chinese <- houses
  names(chinese)[1:2] <- c(strrep("\u6536\u5165", 8L), "\u8ddd\u79bb")
  for (leaves in c(1, 3, 8, 25, 400)) {
    fits <- list(
      cart_regressor(mag ~ ., quakes, max_leaves = leaves),
      cart_regressor(price ~ ., houses, max_leaves = leaves),
      cart_regressor(chinese[1:4], chinese$price, max_leaves = leaves),
      cart_regressor(price ~ ., houses, max_leaves = leaves, leaf = "linear")
    )
    for (fit in fits) {
      for (room in list(c(460, 410), c(1170, 700))) {
        layout <- lay_out(fit, room)
        expect_tidy(layout, room)
        expect_gte(layout$size, 7.5 * 0.9)
      }
    }
  }
})

test_that("random trees are tidy in rooms of any shape", {
  set.seed(5)
  for (i in 1:25) {
    x <- data.frame(a = rexp(80), b = sample(c(month.name, NA), 80, TRUE))
    fit <- cart_regressor(x, rexp(80)^3, max_leaves = sample(40L, 1L))
    room <- runif(2L, 60, 1200)
    expect_tidy(lay_out(fit, room), room)
  }
})

test_that("each leaf is drawn or counted in one collapsed branch", {
  fit <- cart_regressor(mag ~ ., quakes, max_leaves = 400)
  layout <- lay_out(fit, c(460, 410))
  counts <- grep(" leaves$", layout$lines$text, value = TRUE)
  nodes <- layout$nodes
  expect_length(counts, sum(nodes$collapsed))
  expect_identical(
    sum(as.integer(sub(" .*", "", counts)), !nodes$open & !nodes$collapsed),
    400L
  )
  expect_gt(length(lay_out(fit, c(1170, 700))$nodes$id), length(nodes$id))
})

test_that("a small tree is whole, with its leaves in order on one line", {
  fit <- ozone_tree(max_leaves = 6)
  layout <- lay_out(fit, c(460, 410))
  leaf <- tree_nodes(fit)$is_leaf
  expect_identical(layout$nodes$id, 1:11)
  expect_length(unique(layout$parts$top[leaf, "box"]), 1L)
  expect_false(is.unsorted(layout$nodes$x[leaf]))
})

test_that("node, depth and a path choose the part", {
  # A full tree of depth 4: node 2 has children 3 and 10.
  fit <- cart_regressor(1:16 - 0.25, 1:16, prune = "none")
  room <- c(460, 410)
  expect_identical(lay_out(fit, room, 2L, 1)$nodes$id, c(2L, 3L, 10L))
  expect_identical(lay_out(fit, room, 1L, 0)$nodes$collapsed, TRUE)
  expect_identical(lay_out(fit, room, 31L)$nodes$id, 31L)
  narrow <- c(300, 410)
  expect_false(31L %in% lay_out(fit, narrow)$nodes$id)
  path <- c(1L, 17L, 25L, 29L, 31L)
  expect_true(all(path %in% lay_out(fit, narrow, path = path)$nodes$id))
})
