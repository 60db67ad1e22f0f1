test_that("each row lies in just one cell: that of its leaf", {
  houses <- awkward_houses()
  houses$grade <- cut(houses[[1L]], 5L, letters[1:5], ordered_result = TRUE)
  houses$near <- houses[[2L]] < 10
  pairs <- list(c(1L, 2L), c(3L, 4L), c(6L, 3L), c(7L, 4L))
  for (pair in pairs) {
    fit <- cart_regressor(houses[pair], houses$price, max_leaves = 30)
    rows <- na.omit(houses[pair])
    columns <- encode_frame(fit, new_frame(fit, rows), 1:2)
    axes <- lapply(1:2, function(j) fit_axis(fit, j, columns, j))
    spans <- lapply(axes, leaf_spans, fit = fit)
    found <- lapply(seq_len(nrow(rows)), function(i) {
      within <- function(j) {
        at <- axes[[j]]$values[i]
        spans[[j]]$leaf[spans[[j]]$from < at & at <= spans[[j]]$to]
      }
      intersect(within(1L), within(2L))
    })
    expect_identical(found, as.list(predict(fit, rows, type = "leaf")))
  }
})

test_that("rows that have no place on an axis are counted", {
  fit <- cart_regressor(c("a", "b"), 1:2)
  rows <- data.frame(x = c("a", "b", "c", NA, "a"), y = c(1:4, NA))
  expect_warning(
    text <- drawn_text(plot(fit, "fit", rows)),
    class = "cartreg_unseen_level_warning"
  )
  expect_true("2 leaves. Dots are the 2 complete rows of 5." %in% text)
})

test_that("of many predictors, those that the tree uses are drawn", {
  fit <- cart_regressor(mpg ~ ., mtcars, max_depth = 1)
  text <- drawn_text(plot(fit, "fit", mtcars[c("mpg", "wt")]))
  expect_true("Predicted mpg by wt" %in% text)
})

test_that("steps and partitions look as they did", {
  steps <- cart_regressor(dist ~ speed, cars, max_leaves = 4)
  expect_picture("steps", plot(steps, "fit", cars))
  cells <- cart_regressor(mpg ~ wt + factor(cyl), mtcars, max_leaves = 4)
  expect_picture("partition", plot(cells, "fit", mtcars))
})

test_that("levels are whole, and in the order of their predictions", {
  data <- data.frame(x = paste("District", state.name[1:40]), y = 1:40 %% 4)
  fit <- cart_regressor(y ~ x, rbind(data, data, data), prune = "none")
  text <- drawn_text(plot(fit, "fit", data))
  expect_identical(text[text %in% data$x], data$x[order(data$y)])

  on_device({
    before <- par("mar")
    plot(fit, "fit", data)
    expect_identical(par("mar"), before)
    # The axis is at -0.15, above labels that need more than the usual margin.
    expect_gt(grconvertY(-0.15, to = "inches"), 1.2 * par("mai")[1L])
    expect_equal(par("usr"), c(0.5, 40.5, -0.15, 3.15))
  })
})

test_that("a leaf that has no place on the axis is accounted for", {
  data <- data.frame(x = c(1, 2, NA), y = c(1, 2, 50))
  text <- drawn_text(plot(
    cart_regressor(y ~ x, data, prune = "none"),
    "fit",
    data
  ))
  expect_match(text, "^3 leaves .1 for missing values, not drawn", all = FALSE)
})
