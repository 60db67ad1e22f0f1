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
