test_on_databases("every criterion is scored as by predict()", function(con) {
  set.seed(1)
  d <- friedman_table(60)
  d$y <- abs(d$y)
  store_rows(con, d)
  for (loss in every_loss) {
    fit <- do.call(cart_regressor, c(list(y ~ ., d, max_depth = 2), loss))
    expect_sql_predicts(con, fit, d)
  }
})

test_on_databases("an exposure multiplies the rate", function(con) {
  set.seed(1)
  d <- data.frame(x = runif(200), days = sample(700L, 200, replace = TRUE))
  d$y <- rpois(200, d$days / 100 * (1 + 3 * (d$x > 0.5)))
  grow <- function(...) {
    cart_regressor(y ~ x, d, criterion = "poisson", prune = "1se", ...)
  }
  fits <- list(
    grow(exposure = days),
    grow(exposure = days / 365),
    grow(exposure = days, max_depth = 0)
  )
  rows <- transform(d[1:30, ], days = c(-1L, 0L, NA, 1L, days[5:30]))
  store_rows(con, rows)
  rows$days[1] <- NA
  for (fit in fits) {
    score <- function(...) score_rows(con, fit, as_sql(fit, con, ...))
    limits <- predict(fit, rows, interval = "prediction", level = 0.8)
    expect_equal(score(), limits[, "fit"])
    expect_equal(score("rate"), predict(fit, rows, type = "rate"))
    expect_equal(score("lwr", 0.8), limits[, "lwr"])
    expect_equal(score("upr", 0.8), limits[, "upr"])
  }
})
