test_that("text is shortened from the middle to fit", {
  on_device({
    short <- shorten_to(c("area", "average_household_income"), 70, 12)
    expect_identical(short[1L], "area")
    expect_match(short[2L], "^av.*[.]{3}.*e$")
    expect_lte(text_width(short[2L], 12), 70)
  })
})

test_that("a device without Chinese gives one message and no warning", {
  people <- data.frame(c("\u7537", "\u5973"), 1:2)
  names(people) <- c("\u6027\u522b", "y")
  fit <- cart_regressor(people[1L], people$y, prune = "none")
  for (type in c("tree", "importance", "fit")) {
    data <- if (type == "fit") people
    result <- evaluate_promise(drawn_text(plot(fit, type, data)))
    expect_length(result$messages, 1L)
    expect_match(result$messages, "png() or cairo_pdf()", fixed = TRUE)
    expect_length(result$warnings, 0L)
    expect_true("??" %in% result$result)
  }

  withr::with_pdf(tempfile(), expect_silent(plot(fit)), family = "GB1")

  skip_if_not(capabilities("cairo"))
  skip_on_os("mac")
  path <- tempfile()
  for (device in list(png, cairo_pdf)) {
    device(path)
    expect_silent(plot(fit))
    dev.off()
  }
  unlink(path)
})

test_that("shortening keeps a number whole or leaves it out", {
  for (room in 6:24) {
    short <- shorten("from -12,345.67 to 8.9e+10", room)
    numbers <- regmatches(short, gregexpr("[^ ]*[0-9][^ ]*", short))[[1L]]
    numbers <- unlist(strsplit(numbers, "...", fixed = TRUE))
    expect_among(
      grep("[0-9]", numbers, value = TRUE),
      c("-12,345.67", "8.9e+10")
    )
    expect_lte(nchar(short), room)
  }
})

test_that("text wraps between words, and loses only whole ones", {
  on_device({
    room <- text_width("RMSE 2.08, R-squared", 10)
    text <- "RMSE 2.08, R-squared 0.878"
    expect_identical(
      wrap_to(text, room, 10, 1L, 2L),
      c("RMSE 2.08, R-squared", "0.878")
    )
    expect_identical(wrap_to(text, room, 10, 1L, 1L), "RMSE 2.08, ...")
  })
})

test_that("a heading in a small figure is whole", {
  line <- fit_line(cars$speed, cars$dist)
  text <- paste(drawn_text(plot(line), 2.8, 2.8), collapse = " ")
  # From lm(dist ~ speed, cars).
  expect_match(text, "y = 3.932x - 17.58", fixed = TRUE)
  expect_match(text, "RMSE 15.1, R-squared 0.651. Grey segments", fixed = TRUE)
  expect_silent(on_device(plot(cart_regressor(1:2, 1:2), main = "")))
})
