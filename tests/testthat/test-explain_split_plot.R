air_candidates <- function() {
  air <- airquality[1:5]
  air$Month <- month.abb[air$Month]
  explain_split(cart_regressor(Ozone ~ ., air, max_depth = 1), air)
}

test_that("the plot of losses looks as it should", {
  points <- data.frame(x = c(1, 2, 2, 3), y = c(1, 2, 3, 6))
  one <- explain_split(cart_regressor(y ~ x, points, prune = "none"), points)
  expect_picture("one predictor", plot(one))
  expect_picture("several predictors", plot(air_candidates()))
})

test_that("plot() returns its argument and restores the settings", {
  withr::local_pdf(NULL)
  found <- air_candidates()
  graphics::par(mfrow = c(1, 2), cex = 0.7, mar = rep(3, 4))
  settings <- c("mfrow", "cex", "mar", "oma")
  before <- graphics::par(settings)
  expect_identical(expect_invisible(plot(found)), found)
  expect_identical(graphics::par(settings), before)

  plot(found[found$variable == "Wind", ])
  expect_identical(graphics::par("mfg"), c(1L, 2L, 1L, 2L))
})

test_that("every kind of predictor and node can be drawn", {
  withr::local_pdf(NULL)
  data <- data.frame(
    day = as.Date("2024-01-01") + c(1:11, NA),
    time = .POSIXct(3600 * 1:12, "UTC"),
    wait = as.difftime(12:1, units = "mins"),
    size = ordered(c(rep(1:3, length.out = 11), NA)),
    flag = c(TRUE, FALSE),
    gaps = c(1, NA, 1),
    wild = c(-Inf, 1:9, Inf, NA),
    y = (1:12)^2
  )
  for (s in list(list(), list(max_depth = 0), list(leaf = "linear"))) {
    fit <- do.call(cart_regressor, c(list(y ~ ., data), s))
    expect_silent(plot(explain_split(fit, data)))
  }
})

test_that("names that the device cannot draw give one message", {
  withr::local_pdf(NULL)
  data <- data.frame(a = 1:4, b = c(2, 1, 4, 3), y = c(1, 2, 7, 9))
  names(data)[1:2] <- c("\u9762\u79ef", "\u5e74\u9f84")
  found <- explain_split(cart_regressor(y ~ ., data, prune = "none"), data)
  expect_message(plot(found), class = "cartreg_font_message")
})

test_that("panels fill the device without becoming too small", {
  expect_equal(panel_grid(4, c(7, 7)), c(2, 2))
  expect_equal(panel_grid(3, c(7, 2)), c(1, 3))
  found <- explain_split(
    cart_regressor(mpg ~ ., mtcars, prune = "none"),
    mtcars
  )
  title <- function(...) drawn_text(plot(found), ...)[1L]
  expect_identical(title(14, 7), "Candidate splits of node 1")
  expect_match(title(7, 7), "(9 of 10 predictors)", fixed = TRUE)
})

test_that("what cannot be drawn is refused", {
  found <- air_candidates()
  expect_error(plot(found[0, ]), class = "cartreg_empty_error")
  expect_error(plot(found[1:3]), "x\\[rows, \\]", class = "cartreg_error")
  expect_error(plot(found, col = 1), "`col`", class = "cartreg_argument_error")
})

test_that("large losses are drawn in a unit that keeps the ticks short", {
  found <- explain_split(cart_regressor(1:4, 1e6 * c(1, 2, 8, 9)), 1:4)
  text <- drawn_text(plot(found))
  expect_among(c("Loss (squared error), in trillions", "10", "50"), text)
})

test_that("levels are named in the order of their means, if they fit", {
  found <- explain_split(
    cart_regressor(weight ~ feed, chickwts, prune = "none"),
    chickwts
  )
  ranked <- names(sort(tapply(chickwts$weight, chickwts$feed, mean)))
  text <- drawn_text(plot(found))
  expect_identical(text[text %in% ranked], ranked)
  # Horsebean alone is the first cut, and so on.
  expect_identical(level_ranking(attr(found, "work"), 1L)$cut, 1:5 + 0.5)

  gappy <- transform(chickwts, feed = replace(feed, 1:5, NA))
  found <- explain_split(
    cart_regressor(weight ~ feed, gappy, prune = "none"),
    gappy
  )
  expect_among(c(ranked, "NA"), drawn_text(plot(found)))

  houses <- awkward_houses()
  found <- explain_split(
    cart_regressor(price ~ ., houses, prune = "none"),
    houses
  )
  expect_false(any(state.name %in% drawn_text(plot(found))))
})

test_that("sets that follow no one ranking are drawn unnamed", {
  sets <- list(1:2, c(1L, 3L), c(1L, 4L))
  work <- list(
    conditions = list(variable = rep(1L, 3L), levels = sets),
    seen = list(1:4)
  )
  expect_null(level_ranking(work, 1L))
})

test_that("the chosen split has a panel, even if it is not among the best", {
  fit <- cart_regressor(mpg ~ ., mtcars, max_depth = 1)
  found <- explain_split(set_split(fit, mtcars, 1, gear <= 4.5), mtcars)
  text <- drawn_text(plot(found), 4, 3)
  expect_match(text, "^gear <= ", all = FALSE)
  expect_among("Set by hand: gear <= 4.5", text)
})

test_that("a classifier's candidates are drawn by their impurity", {
  found <- explain_split(iris_tree(max_depth = 1), iris)
  picture <- view_picture(candidates_view, found, list(), ggplot_room)
  expect_identical(picture$y$title, "Loss (Gini impurity)")
  # 150 rows at a Gini of 2/3 become 50 at 0 and 100 at 1/2.
  expect_equal(unlist(lapply(marks_of(picture, "rule"), `[[`, "y")), c(100, 50))
})
