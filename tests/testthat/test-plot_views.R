views <- c("tree", "fit", "observed", "residuals", "pruning", "importance")

plot_view <- function(fit, type, data = airquality) {
  needs_data <- type %in% c("fit", "observed", "residuals")
  plot(fit, type = type, data = if (needs_data) data)
}

test_that("every view draws every kind of fit, and returns it invisibly", {
  folds <- rep_len(1:5, nrow(airquality))
  bare <- ozone_tree(max_depth = 2)
  bare[c("training", "call")] <- list(NULL)
  fits <- list(
    ozone_tree(),
    ozone_tree(max_depth = 0),
    ozone_tree(max_depth = 2, leaf = "linear"),
    ozone_tree(prune = "1se", shrink = "cv", folds = folds),
    ozone_tree(max_depth = 3, monotone = c(Temp = 1)),
    ozone_tree(max_depth = 3, weights = folds - 1),
    ozone_tree(max_depth = 3, criterion = "poisson"),
    ozone_tree(max_depth = 3, criterion = "absolute_error"),
    bare
  )
  on_device(
    for (fit in fits) {
      for (type in views) {
        shown <- expect_silent(withVisible(plot_view(fit, type)))
        expect_identical(shown, list(value = fit, visible = FALSE))
      }
    }
  )
})

test_that("every view draws extreme numbers", {
  wave <- sin(1:20)
  tables <- list(
    data.frame(x = 1, y = 2),
    data.frame(x = 1:20, y = 0.1),
    data.frame(x = 1:20, y = wave * 1e200),
    data.frame(x = 1:20, y = wave * 1e-12),
    data.frame(x = 1:20, y = wave + 1e9),
    data.frame(x = c(1, 1 + 2^-52), y = 1:2),
    data.frame(x = c(-Inf, 1, 2, Inf, NA), y = 1:5)
  )
  on_device(
    for (table in tables) {
      for (type in views) {
        expect_silent(plot_view(
          cart_regressor(y ~ x, table, prune = "none"),
          type,
          table
        ))
      }
    }
  )
  vast <- cart_regressor(1:2, c(-1.7e308, 1.7e308))
  expect_error(on_device(plot(vast, "observed")), class = "cartreg_limit_error")
})

test_that("views leave par() and the random numbers alone", {
  fit <- cart_regressor(Ozone ~ Wind + factor(Month), airquality, max_depth = 3)
  set.seed(1)
  seed <- .Random.seed
  for (type in views) {
    on_device(width = 12, height = 10, {
      before <- par(no.readonly = TRUE)
      plot_view(fit, type)
      changed <- names(before)[!mapply(identical, before, par(names(before)))]
      expect_length(setdiff(changed, c("usr", "xaxp", "yaxp", "xlog")), 0L)
    })
  }
  expect_identical(.Random.seed, seed)
})

test_that("each view takes one figure of a grid", {
  fit <- ozone_tree(max_depth = 3)
  on_device({
    par(mfrow = c(1L, 6L), mar = c(4, 2, 3, 2))
    for (i in seq_along(views)) {
      plot_view(fit, views[i])
      expect_identical(par("mfg"), c(1L, i, 1L, 6L))
    }
  })
})

test_that("titles can be replaced", {
  fit <- ozone_tree(max_depth = 1)
  text <- drawn_text(plot(fit, "observed", main = "A", xlab = "B", ylab = "C"))
  expect_true(all(c("A", "B", "C") %in% text))
  expect_false("Observed Ozone" %in% text)
  expect_identical(drawn_text(plot(fit, main = "Smog"))[1L], "Smog")
})

test_that("bad arguments are refused by name", {
  fit <- ozone_tree(max_depth = 2)
  bare <- fit
  bare$training <- NULL
  refusal <- function(...) {
    writeLines(tryCatch(plot(...), cartreg_error = conditionMessage))
  }
  expect_snapshot({
    refusal(fit, type = "leafs")
    refusal(fit, dept = 2)
    refusal(fit, depth = -1)
    refusal(fit, node = 8)
    refusal(fit, main = 1)
    refusal(fit, data = airquality)
    refusal(fit, type = "pruning", depth = 2)
    refusal(fit, highlight = airquality)
    refusal(fit, highlight = airquality[1, ], node = 5)
    refusal(fit, highlight = data.frame(Temp = 70))
    refusal(fit, type = "fit")
    refusal(fit, type = "fit", data = airquality[5, ])
    refusal(
      cart_regressor(mpg ~ ., mtcars, prune = "none"),
      type = "fit",
      data = mtcars
    )
    refusal(fit, type = "observed", data = airquality[-1])
    refusal(fit, type = "observed", data = airquality, newdata = airquality)
    refusal(bare, type = "residuals")
    refusal(fit, xlim = c(0, 1))
    refusal(fit, weights = Wind)
    refusal(fit, type = "observed", xlim = c(1, 0))
    refusal(fit, cex = 0)
    refusal(fit, digits = 0)
    refusal(fit, show = "rows")
    refusal(fit, palette = "bluish")
  })
})
