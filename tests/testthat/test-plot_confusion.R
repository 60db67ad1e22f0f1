test_that("the tiles hold the counts, shaded by share of the actual class", {
  fit <- cart_classifier(1:2, c("a", "b"))
  rows <- data.frame(x = c(1, 1, 1, 2, 2), y = c("a", "a", "b", "b", "b"))
  picture <- picture_of(fit, "confusion", data = rows)
  tiles <- marks_of(picture, "boxes")[[1L]]
  actual <- picture$y$labels[tiles$y + 0.5]
  predicted <- picture$panels[[1L]]$x$labels[tiles$x + 0.5]
  expect_identical(paste0(actual, predicted), c("aa", "ba", "ab", "bb"))
  expect_equal(tiles$value, c(1, 1 / 3, 0, 2 / 3))
  text <- drawn_text(plot(fit, "confusion", rows))
  expect_identical(tail(text, 7L), c("2", "100%", "1", "33%", "0", "2", "67%"))
  expect_match(text[2L], "accuracy 80.0%", fixed = TRUE)
  weighted <- drawn_text(plot(fit, "confusion", rows, weights = 10 * x))
  expect_among(c("40", "80%"), weighted)
})

test_that("a view of the other kind of tree is refused, with those it has", {
  expect_error(
    plot(iris_tree(), "residuals"),
    "\"confusion\"",
    class = "cartreg_error"
  )
  expect_error(
    plot(ozone_tree(), "roc"),
    "\"residuals\"",
    class = "cartreg_error"
  )
})
