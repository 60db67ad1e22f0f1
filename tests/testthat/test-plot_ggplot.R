skip_if_not_installed("ggplot2", "3.4.0")

autoplot <- ggplot2::autoplot
gg_text <- function(plot, ...) drawn_text(print(plot), ...)

test_that("every view is a ggplot that draws quietly, under its title", {
  fit <- ozone_tree(prune = "min", folds = rep_len(1:5, nrow(airquality)))
  for (type in plain_views(fit)) {
    data <- if (type %in% c("fit", "pruning")) airquality
    text <- expect_silent(gg_text(autoplot(fit, type, data)))
    expect_among(drawn_text(plot(fit, type, data))[1L], text)
  }
  line <- fit_line(cars$speed, cars$dist)
  expect_among(
    "Observed - predicted",
    gg_text(autoplot(line, type = "residuals"))
  )
  linear <- ozone_tree(max_depth = 1, leaf = "linear")
  expect_among(
    "node 2",
    expect_silent(gg_text(autoplot(linear, "fit", airquality)))
  )
})

test_that("a classifier's views have a legend of its classes", {
  fit <- iris_tree(max_leaves = 3)
  for (type in c("fit", "confusion", "roc")) {
    text <- expect_silent(gg_text(autoplot(fit, type, iris)))
    expect_match(text, "^virginica( .AUC.*)?$", all = FALSE)
  }
  without <- autoplot(fit) + ggplot2::theme(legend.position = "none")
  named <- function(plot) sum(gg_text(plot) == "virginica")
  expect_identical(named(autoplot(fit)) - named(without), 1L)
})

test_that("the tree has the words that it has in base graphics", {
  fit <- ozone_tree(max_leaves = 6)
  expect_identical(
    sort(gg_text(autoplot(fit, main = "", sub = ""))),
    sort(drawn_text(plot(fit, main = "", sub = "")))
  )
})

test_that("layers hold the data, on axes that others can share", {
  fit <- cart_regressor(dist ~ speed, cars, max_leaves = 3)
  plot <- autoplot(fit, "observed") +
    ggplot2::geom_point(ggplot2::aes(dist, predict(fit)), cars)
  on_device({
    ours <- ggplot2::layer_data(plot, 2L)[c("x", "y")]
    expect_equal(ours, ggplot2::layer_data(plot, 3L)[c("x", "y")])
  })
})

test_that("a tree follows a later theme and titles, and fits its file", {
  plot <- autoplot(cart_regressor(1:16 - 0.25, 1:16, prune = "none"))
  collapsed <- function(...) any(endsWith(gg_text(...), " leaves"))
  expect_true(collapsed(plot, 3, 3))
  expect_false(collapsed(plot, 12, 6))
  expect_true(collapsed(plot + ggplot2::theme_minimal(base_size = 40), 12, 6))
  expect_among("Steps", gg_text(plot + ggplot2::labs(title = "Steps")))

  red <- ggplot2::theme(text = ggplot2::element_text(colour = "red"))
  expect_true(
    page_inks("red", "white")[["text"]] %in% drawn_fills(print(plot + red))
  )

  path <- withr::local_tempfile(fileext = ".pdf")
  expect_silent(ggplot2::ggsave(
    path,
    plot + ggplot2::theme_void(),
    width = 4,
    height = 3
  ))
  expect_gt(file.size(path), 2000)
})

test_that("candidates have a facet for each predictor, with its own axis", {
  air <- transform(airquality[c(1, 4, 5)], Month = month.abb[Month])
  found <- explain_split(cart_regressor(Ozone ~ ., air, max_depth = 1), air)
  text <- expect_silent(gg_text(autoplot(found)))
  expect_among(c("Temp <= 82.5", "Month in {Aug, Jul}", "May", "90"), text)
  expect_identical(sum(text == "May"), 1L)
})

test_that("autoplot() checks its arguments as plot() does", {
  fit <- ozone_tree(max_depth = 1)
  expect_error(autoplot(fit, dept = 1), "`depth`", class = "cartreg_error")
  expect_error(autoplot(fit, "fit"), "needs `data`", class = "cartreg_error")
  expect_error(
    autoplot(fit, "tree", NULL, 2),
    "unnamed",
    class = "cartreg_error"
  )
  expect_among(
    "50%",
    gg_text(autoplot(cart_regressor(1:2, 1:2), show = "percent"))
  )
  line <- fit_line(dist ~ speed, cars)
  expect_error(autoplot(line, xlb = ""), "`xlab`", class = "cartreg_error")
})

test_that("a tree of six leaves is whole in a figure of 4 by 3 inches", {
  fit <- cart_regressor(mag ~ ., quakes, max_leaves = 6)
  expect_false(any(endsWith(gg_text(autoplot(fit), 4, 3), " leaves")))
})

test_that("making a ggplot opens no device", {
  skip_if(!is.null(grDevices::dev.list()), "A device is already open")
  withr::local_options(device = function(...) stop("A device was opened."))
  for (fit in list(ozone_tree(max_depth = 1), iris_tree(max_depth = 1))) {
    data <- if (inherits(fit, "cart_classifier")) iris else airquality
    for (type in plain_views(fit)) {
      expect_no_error(autoplot(fit, type, if (type == "fit") data))
    }
  }
})

test_that("a legend has one column at the side, and rows that fit below", {
  plot <- autoplot(iris_tree(max_leaves = 3), "fit", iris)
  aligned <- function(plot) {
    gg_place(plot, "setosa") == gg_place(plot, "virginica")
  }
  expect_identical(aligned(plot + ggplot2::theme_bw()), c(TRUE, FALSE))
  expect_identical(aligned(plot), c(FALSE, TRUE))
  # In two columns, both would be as wide as a long label.
  expect_identical(key_columns(strrep("x", c(30, 1, 1, 30))), 3L)
  expect_identical(key_columns(strrep("x", c(30, 30, 1, 1))), 1L)
})

test_that("a tree stands back from a theme's border", {
  plot <- autoplot(ozone_tree(max_leaves = 6)) + ggplot2::theme_bw()
  open <- plot + ggplot2::theme(panel.border = ggplot2::element_blank())
  expect_lt(gg_place(plot, "1")[2L], gg_place(open, "1")[2L] - 3)
})

test_that("long words are wrapped or thinned in a small figure", {
  data <- data.frame(
    shelf = rep(c("Bad", "Good", "Medium"), 4),
    income = 1e6 * 1:12,
    age = 12:1
  )
  name <- "yearly spending on child car seats"
  data[[name]] <- as.double(data$shelf == "Good")
  fit <- cart_regressor(
    `yearly spending on child car seats` ~ .,
    data,
    prune = "none"
  )
  expect_among("car seats", gg_text(autoplot(fit), 4, 3))
  text <- gg_text(autoplot(explain_split(fit, data)), 4, 3)
  expect_among(c("shelf in {Bad,", "Medium}"), text)

  plot <- autoplot(fit_line(age ~ income, data))
  ticks <- function(width) sum(endsWith(gg_text(plot, width, 3), ",000"))
  expect_lt(ticks(2.5), ticks(9))
})

test_that("a blank level is named, and hides no other", {
  rows <- data.frame(g = factor(c("", "a", "b")), y = c(10, 20, 30))
  fit <- cart_regressor(y ~ g, rows, prune = "none")
  labels <- c("\"\"", "a", "b")
  expect_among(labels, gg_text(autoplot(fit, "fit", rows)))
  expect_among(labels, drawn_text(plot(fit, "fit", rows)))
})

test_that("the user's titles break where they say", {
  fit <- ozone_tree(max_depth = 1)
  given <- list(fit, "observed", main = "A\nB", sub = "C\nD", xlab = "E\nF")
  lines <- c("A", "B", "C", "D", "E F")
  expect_among(lines, drawn_text(do.call(plot, given)))
  expect_among(lines, gg_text(do.call(autoplot, given)))
})

test_that("rules that name the leaves in smaller text stay whole", {
  data <- expand.grid(shelf_location = 1:2, rival_price = 1:2, copy = 1:2)
  data$sales <- data$shelf_location + 2 * data$rival_price + data$copy / 9
  fit <- cart_regressor(sales ~ ., data, max_depth = 2)
  rules <- tree_rules(fit)
  expect_gt(max(nchar(rules$rule)), 38)
  expect_among(
    paste0(rules$rule, " [", rules$leaf, "]"),
    gg_text(autoplot(fit, "leaves", cex = 0.7))
  )
})

test_that("a theme without text leaves the tree its own words", {
  blank <- ggplot2::theme(text = ggplot2::element_blank())
  fit <- iris_tree(max_leaves = 3)
  expect_among("Petal.Length", gg_text(autoplot(fit) + blank))
  expect_silent(gg_text(autoplot(fit, "fit", iris) + blank))
  old <- ggplot2::theme_set(ggplot2::theme_grey() + blank)
  on.exit(ggplot2::theme_set(old))
  expect_among("Petal.Length", gg_text(autoplot(fit)))
})
