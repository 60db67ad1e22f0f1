test_that("class shares are stacked, with each row in its class's band", {
  data <- data.frame(x = rep(1:2, each = 4L), y = c(1, 1, 1, 2, 2, 2, 3, 3))
  picture <- picture_of(
    cart_classifier(y ~ x, data, prune = "none"),
    "fit",
    data = data
  )
  bands <- marks_of(picture, "boxes")[[1L]]
  expect_equal(bands$y2 - bands$y, c(0.75, 0, 0.25, 0.5, 0, 0.5))
  dots <- marks_of(picture, "dots")[[1L]]
  own <- data$x + 2 * (data$y - 1)
  expect_true(all(dots$y > bands$y[own] & dots$y < bands$y2[own]))
})
