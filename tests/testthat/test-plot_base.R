test_that("what is added to a view lands on its coordinates", {
  line <- fit_line(c(1, 2, 2, 3), c(1, 2, 3, 6))
  lines <- pdf_lines(
    {
      plot(line)
      points(3, 6, cex = dot_size(4), pch = 16)
    },
    7,
    7
  )
  # The last row's dot and the added one start at the same place.
  starts <- grep("^  [0-9. ]+ m$", lines, value = TRUE, useBytes = TRUE)
  expect_length(unique(tail(starts, 2L)), 1L)
  clips <- grep(" re W n$", lines, value = TRUE, useBytes = TRUE)
  expect_length(unique(tail(clips, 2L)), 1L)
})

test_that("the user's own margins are kept clear", {
  on_device({
    par(mai = c(2, 2.5, 1.5, 1))
    plot(ozone_tree(max_depth = 2), "observed")
    expect_equal(grconvertX(par("usr")[1:2], to = "inches"), c(2.5, 6))
    expect_equal(grconvertY(par("usr")[3:4], to = "inches"), c(2, 5.5))
  })
})

test_that("limits and the line under the title can be set", {
  fit <- ozone_tree(max_depth = 2)
  text <- drawn_text({
    plot(fit, "observed", xlim = c(0, 400), ylim = c(0, 20), sub = "1973")
    expect_equal(par("usr"), c(-20, 420, -1, 21))
  })
  expect_identical(text[2L], "1973")
  expect_among(c("400", "15"), text)
})

test_that("a figure of any size is drawn", {
  fit <- ozone_tree(max_depth = 2)
  for (size in list(c(0.5, 0.5), c(1, 9), c(9, 1))) {
    for (type in c("tree", "fit", "pruning", "importance")) {
      data <- if (type == "fit") airquality
      expect_silent(on_device(plot(fit, type, data), size[1L], size[2L]))
    }
  }
})

test_that("a device without transparency draws without a warning", {
  withr::local_postscript(withr::local_tempfile())
  expect_silent(plot(ozone_tree(max_depth = 2), "residuals"))
})

test_that("the next plot lies where it would after any other", {
  fit <- ozone_tree(max_depth = 1)
  settings <- alist(
    par(pty = "s"),
    par(cex = 1.5),
    par(plt = c(0.2, 0.7, 0.3, 0.8)),
    layout(matrix(1:3, 1), widths = c(3, 2, 4))
  )
  for (setting in settings) {
    after <- function(first) {
      on_device(width = 9, {
        eval(setting)
        plot(first)
        plot(1)
        par(no.readonly = TRUE)
      })
    }
    expect_equal(after(fit), after(1))
  }
})
