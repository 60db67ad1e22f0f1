four_points <- data.frame(x = c(1, 2, 2, 3), y = c(1, 2, 3, 6))

mixed_table <- function(rows = 40) {
  data <- data.frame(
    a = sample(12, rows, TRUE),
    b = replace(round(runif(rows), 1), sample(rows, 5), NA),
    kind = sample(c(letters[1:5], NA), rows, TRUE),
    size = ordered(sample(3, rows, TRUE), labels = c("S", "M", "L")),
    flag = runif(rows) < 0.5
  )
  data$y <- rpois(rows, data$a + 4 * data$kind %in% c("b", "d"))
  data
}

test_that("the candidates of the four points are those found by hand", {
  fit <- cart_regressor(y ~ x, four_points, prune = "none")
  expect_equal(
    lapply(explain_split(fit, four_points), identity),
    list(
      variable = c("x", "x"),
      threshold = c(1.5, 2.5),
      condition = c("x <= 1.5", "x <= 2.5"),
      left_loss = c(0, 2),
      right_loss = c(26 / 3, 0),
      loss = c(26 / 3, 2),
      chosen = c(FALSE, TRUE)
    )
  )
  below <- explain_split(fit, four_points, node = 2)
  expect_equal(c(below$threshold, below$loss), c(1.5, 0.5))
})

test_that("every cut has the loss that its definition gives", {
  definitions <- list(
    squared_error = function(y, w) sum(w * (y - weighted.mean(y, w))^2),
    absolute_error = function(y, w) min(colSums(w * abs(outer(y, y, "-")))),
    poisson = function(y, w) {
      sum(poisson()$dev.resids(y, weighted.mean(y, w), w))
    }
  )
  for (criterion in names(definitions)) {
    fit <- cart_regressor(
      carb ~ wt + hp,
      mtcars,
      weights = gear,
      criterion = criterion,
      min_samples_leaf = 3
    )
    found <- explain_split(fit, mtcars)
    loss <- function(at) {
      definitions[[criterion]](mtcars$carb[at], mtcars$gear[at])
    }
    left <- lapply(found$condition, function(x) eval(str2lang(x), mtcars))
    expect_equal(found$left_loss, vapply(left, loss, 0))
    expect_equal(found$right_loss, vapply(lapply(left, `!`), loss, 0))
    legal <- function(x) sum(cumsum(table(x)) %in% 3:29)
    expect_identical(nrow(found), legal(mtcars$wt) + legal(mtcars$hp))
  }
})

test_that("the tree's own split is chosen at every node of any tree", {
  withr::local_seed(1)
  settings <- list(
    list(),
    list(min_samples_leaf = 4),
    list(criterion = "absolute_error"),
    list(criterion = "poisson"),
    list(weights = sample(0:3, 40, TRUE) / 3),
    list(monotone = c(a = 1, b = -1, size = 1)),
    list(monotone = c(a = 1, b = 1), criterion = "absolute_error"),
    list(shrink = 5, cp = 0.01),
    list(max_leaves = 5),
    list(leaf = "linear"),
    list(search = "optimal", max_depth = 2)
  )
  for (s in settings) {
    data <- mixed_table()
    data$y[1] <- NA
    fit <- do.call(cart_regressor, c(list(y ~ ., data), s))
    nodes <- tree_nodes(fit)
    found <- lapply(nodes$node, function(i) explain_split(fit, data, i))
    chosen <- do.call(rbind, lapply(found, function(x) x[x$chosen, ]))
    inner <- nodes[!nodes$is_leaf, ]
    expect_identical(chosen$variable, inner$variable)
    expect_identical(chosen$threshold, inner$threshold)
    if (is.null(s$search)) {
      least <- vapply(found[inner$node], function(x) min(x$loss), 0)
      expect_equal(chosen$loss, least)
    }
    if (!any(c("shrink", "monotone", "leaf") %in% names(s))) {
      expect_equal(chosen$left_loss, nodes$loss[inner$node + 1])
    }
  }
})

test_that("a monotone bound from an ancestor rules out a cut", {
  # The root cuts z between means 1 and 4, so the left side stays below
  # 2.5. There, x <= 2.5 would leave a mean of 3 on the right.
  data <- data.frame(x = 1:3, z = rep(0:1, each = 3), y = c(0, 0, 3, 4, 4, 4))
  fit <- cart_regressor(
    y ~ z + x,
    data,
    monotone = c(x = 1, z = 1),
    prune = "none"
  )
  expect_identical(explain_split(fit, data, 2)$condition, "x <= 1.5")
})

test_that("a shift or scaling of the response leaves the winner", {
  for (y in list(mtcars$mpg + 1e9, mtcars$mpg * 1e-12, mtcars$mpg * 1e200)) {
    data <- cbind(mtcars[-1], y = y)
    fit <- cart_regressor(y ~ ., data, prune = "none")
    nodes <- tree_nodes(fit)
    winners <- vapply(
      which(!nodes$is_leaf),
      function(i) with(explain_split(fit, data, i), threshold[chosen]),
      0
    )
    expect_identical(winners, nodes$threshold[!nodes$is_leaf])
  }
})

test_that("bad arguments are refused", {
  fit <- cart_regressor(y ~ x, four_points, prune = "none")
  wrong <- "cartreg_argument_error"
  expect_error(explain_split(fit), "`data` is missing", class = wrong)
  expect_error(explain_split(four_points, fit), "`fit`", class = wrong)
  for (node in list(0, 6, 1.5, NA, 1:2, "1")) {
    expect_error(explain_split(fit, four_points, node), "1 to 5", class = wrong)
  }
  expect_error(explain_split(fit, iris), class = "cartreg_absent_error")
})

test_that("sets of very many levels are abridged, but not the chosen one", {
  labels <- sprintf("g%04d", 1:1200)
  d <- data.frame(g = labels, y = as.double(1:1200))
  fit <- cart_regressor(y ~ g, d, max_depth = 1)
  found <- explain_split(fit, d)
  # The squared error of k consecutive whole numbers is (k^3 - k) / 12.
  k <- 1:1199
  expect_equal(found$left_loss, (k^3 - k) / 12)
  expect_equal(found$right_loss, rev(found$left_loss))
  expect_identical(which(found$chosen), 600L)
  set <- function(at, ...) paste0("{", toString(c(labels[at], ...)), "}")
  expect_identical(
    found$condition[c(500, 501, 699, 700)],
    c(
      paste("g in", set(1:500)),
      paste("g in", set(1:20, "... 481 more")),
      paste("g not in", set(1181:1200, "... 481 more")),
      paste("g in", set(1:700))
    )
  )
  expect_false(grepl("more", found$condition[600]))
  expect_identical(anyDuplicated(found$condition), 0L)
  expect_output(print(found), "[.]{3} 59[0-9] more")
  expect_silent(on_device(plot(found)))
})
