contrast <- function(a, b) {
  light <- cbind(luminance(a), luminance(b)) + 0.05
  pmax(light[, 1L], light[, 2L]) / pmin(light[, 1L], light[, 2L])
}

test_that("shades darken steadily", {
  expect_true(all(diff(luminance(shade(0:20, shade_scale(0:20)))) < 0))
  vast <- c(-1.7e308, 1.7e308)
  expect_identical(shade(vast, shade_scale(vast)), shade(0:1, shade_scale(0:1)))
})

test_that("text is readable on the shades of any palette", {
  usual <- shade_scale(0:1)$colours
  # The contrast ratios that WCAG asks of text, and of bold text.
  expect_gte(min(contrast(usual, ink_on(usual))), 4.5)
  viridis <- shade_scale(0:1, "Viridis")$colours
  expect_gte(min(contrast(viridis, ink_on(viridis))), 3)
})

test_that("a palette gives the ends of the shades, or the first inks", {
  scale <- shade_scale(c(10, 20), c("white", "black"))
  expect_identical(shade(c(5, 20), scale), c("#FFFFFF", "#000000"))
  expect_identical(view_inks("red")[["data"]], "red")
  expect_identical(view_inks("red")[-1L], view_inks(NULL)[-1L])
})

test_that("text outside the boxes follows par()", {
  for (bg in c("black", "transparent")) {
    inks <- page_inks("white", bg)
    expect_gte(min(contrast(inks[c("text", "note")], "black")), 4.5)
    expect_lt(luminance(inks[["grid"]]), 0.05)
  }
  expect_picture("dark", {
    par(bg = "black", fg = "white")
    plot(ozone_tree(max_leaves = 4), highlight = airquality[1L, ])
  })
})

test_that("a palette's name is spelt as freely as in hcl.colors()", {
  expect_identical(palette_colours("viridis", 3), hcl.colors(3, "Viridis"))
  expect_identical(palette_colours("Set1", 3), palette_colours("Set 1", 3))
  expect_identical(palette_colours("magenta", 3), "magenta")
  expect_identical(palette_colours("Magenta", 3), hcl.colors(3, "Magenta"))
})
