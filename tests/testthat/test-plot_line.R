four <- data.frame(x = c(1, 2, 2, 3), y = c(1, 2, 3, 6))

test_that("coordinates are left in place for more drawing", {
  on_device({
    plot(fit_line(four$x, four$y))
    expect_equal(par("usr")[1:2], c(0.9, 3.1))
  })
})

test_that("the line view looks as it did", {
  expect_picture("line", plot(fit_line(four$x, four$y)))
})
