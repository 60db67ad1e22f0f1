test_that("every method works after readRDS() in a new process", {
  set.seed(1)
  d <- transform(airquality, Month = month.abb[Month])
  power <- 2
  raise <- function(x) x^power
  fits <- list(
    cart_regressor(Ozone ~ ., d, shrink = "cv", max_depth = 3),
    cart_regressor(Ozone ~ ., d, leaf = "linear", prune = "min"),
    cart_regressor(
      log(Ozone) ~ raise(Wind) + poly(Temp, 2) + Month,
      d,
      prune = "min"
    )
  )
  use_all <- function(input) {
    lapply(input$fits, function(fit) {
      list(
        predict(fit, input$d, interval = "prediction"),
        utils::capture.output(print(fit), summary(fit)),
        tree_rules(fit),
        tree_list(fit),
        residuals(prune_tree(fit, leaves = 2, data = input$d)),
        coef(fit),
        rsq(fit, input$d)
      )
    })
  }
  input <- list(fits = fits, d = d)
  expect_identical(in_new_process(use_all, input), use_all(input))
})

# data-raw/fixture-rds.R wrote the file, which must never change.
test_that("fits saved in format 1 still open", {
  saved <- readRDS(test_path("fixtures", "format-1.rds"))
  x <- saved$x
  y <- saved$y
  fits <- saved$fits
  # Its unseen level is another spelling of a known one, which is an error.
  rows <- rbind(x, saved$fresh)
  rows$text[!rows$text %in% c(x$text, NA)] <- "unseen"
  expect_reference <- function(fit, ...) {
    expected <- reference_tree(x, y, ...)
    nodes <- reference_nodes(expected)
    expect_equal(tree_nodes(fit), nodes)
    expect_equal(
      suppressWarnings(predict(fit, rows)),
      nodes$prediction[reference_leaves(expected, rows)]
    )
    expect_true_rules(fit, rows)
  }
  expect_reference(fits$full)
  expect_reference(
    fits$median,
    saved$weights,
    criterion = "absolute_error",
    max_depth = 3
  )
  expect_reference(
    fits$counts,
    criterion = "poisson",
    monotone = c(size = 1),
    max_depth = 2
  )

  expect_equal(
    predict(fits$terms, data.frame(x = c(1, 2, 3))),
    log(c(1, 6, 36)) / c(1, 2, 2)
  )
  expect_equal(predict(fits$shrunk, 3), 4.5)
  expect_equal(predict(fits$linear, c(1.5, 2.5, NA)), c(1.75, 4.25, 3))
  expect_equal(predict(saved$line, 4), 8)
  expect_equal(rsq(saved$line), 12.5 / 14)
  expect_output(print(saved$line), "2.5x - 2")
  # Left out, each row misses the mean of the other five by 1.2.
  expect_equal(
    c(predict(fits$validated, 0, interval = "prediction", level = 0.8)),
    c(11, 11 - 1.2, 11 + 1.2)
  )

  for (fit in fits) {
    expect_output(print(fit), "Regression tree")
    expect_output(print(summary(fit)), "Training (RMSE|deviance|MAE)")
    expect_identical(pruning_path(fit)$leaves[1], 1L)
    expect_identical(count_leaves(prune_tree(fit, leaves = 1)), 1L)
    expect_true(is.finite(rmse(fit)))
  }
})

test_that("the response of a row without weight is not stored", {
  y <- c(1, 2, 123456.789, 6)
  w <- c(1, 1, 0, 1)
  fits <- list(
    cart_regressor(1:4, y, weights = w),
    cart_regressor(1:4, y, counts = w)
  )
  for (fit in fits) {
    for (copy in list(fit, prune_tree(fit, leaves = 2))) {
      secret <- writeBin(y[3], raw(), endian = "big")
      expect_length(grepRaw(secret, serialize(copy, NULL), fixed = TRUE), 0)
      expect_equal(fitted(copy), predict(copy, 1:4))
    }
  }
})
