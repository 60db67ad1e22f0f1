test_that("ticks are written as people write them", {
  expect_identical(
    number_axis("", c(0, 1e6))$labels[2:3],
    c("200,000", "400,000")
  )
  expect_true("2010" %in% number_axis("", c(2000, 2020))$labels)
  expect_false(anyDuplicated(number_axis("", 1e9 + 0:1)$labels) > 0L)
})

test_that("a date axis has dates", {
  days <- as.double(as.Date(c("2015-06-01", "2020-06-01")))
  axis <- predictor_axis(list(name = "day", kind = "date"), days)
  expect_identical(
    axis$at[axis$labels == "2018"],
    as.double(as.Date("2018-01-01"))
  )
})
