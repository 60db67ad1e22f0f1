luminance <- function(colours) {
  rgb <- t(col2rgb(colours)) / 255
  convertColor(rgb, "sRGB", "XYZ")[, 2L]
}

test_that("shades darken steadily and keep text readable", {
  light <- luminance(shade(0:20))
  expect_true(all(diff(light) < 0))
  # The contrast ratio that WCAG asks of text.
  expect_gte((min(light) + 0.05) / (luminance(inks[["text"]]) + 0.05), 4.5)
  expect_identical(shade(c(-1.7e308, 1.7e308)), shade(0:1))
})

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
  fit <- cart_regressor(people[1L], people$y)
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
