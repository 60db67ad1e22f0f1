stones <- data.frame(carat = 1:4, y = 5:8, price = c(100, 100, 900, 900))

test_that("a fit from x and y finds the response that its call shows", {
  x <- stones["carat"]
  price <- stones$price
  target <- "price"
  fits <- list(
    cart_regressor(x, stones$price),
    cart_regressor(x, stones[["price"]]),
    cart_regressor(x, stones[1:4, target]),
    cart_regressor(x, stones[3]),
    cart_regressor(x, stones$price[1:4]),
    cart_regressor(x, price)
  )
  doubled <- transform(stones, price = 2 * price)
  for (fit in c(fits, lapply(fits, through_json))) {
    expect_identical(predict(refit_tree(fit, doubled), x), doubled$price)
    expect_identical(rmse(fit, data.frame(x, y = price + 1)), 1)
  }
  logged <- cart_regressor(x, log(stones$price))
  expect_equal(rmse(logged, doubled), log(2))
})

test_that("a column `y` is the response only if no other might be", {
  y <- stones$price
  fit <- cart_regressor(stones["carat"], y)
  expect_refusal(refit_tree(fit, stones), "cannot tell")
  expect_identical(rmse(fit, data.frame(carat = 1:4, y, note = "a")), 0)
})
