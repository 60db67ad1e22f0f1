luminance <- function(colours) {
  rgb <- t(col2rgb(colours)) / 255
  convertColor(rgb, "sRGB", "XYZ")[, 2L]
}

test_that("shades darken steadily and keep text readable", {
  light <- luminance(shade(0:20))
  expect_true(all(diff(light) < 0))
  # The contrast ratio that WCAG asks of text.
  expect_gte((min(light) + 0.05) / (luminance(inks[["dark"]]) + 0.05), 4.5)
  expect_identical(shade(c(-1.7e308, 1.7e308)), shade(0:1))
})

test_that("text outside the boxes follows par()", {
  for (bg in c("black", "transparent")) {
    on_device({
      par(bg = bg, fg = "white")
      light <- luminance(c(page_ink("text"), page_ink("note")))
      expect_gte((min(light) + 0.05) / 0.05, 4.5)
      expect_lt(luminance(page_ink("grid")), 0.05)
    })
  }
  expect_picture("dark", {
    par(bg = "black", fg = "white")
    plot(ozone_tree(max_leaves = 4), highlight = airquality[1L, ])
  })
})
