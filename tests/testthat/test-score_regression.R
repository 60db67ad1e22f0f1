test_that("the metrics of vectors and models are yardstick's", {
  skip_if_not_installed("yardstick", "1.2.0")
  test <- mtcars[23:32, ]
  tree <- cart_regressor(mpg ~ wt, mtcars[1:22, ], max_depth = 2)
  for (fit in list(tree, lm(mpg ~ wt, mtcars[1:22, ]))) {
    p <- unname(predict(fit, test))
    for (w in list(NULL, 1:10)) {
      peer <- data.frame(
        rmse = yardstick::rmse_vec(test$mpg, p, case_weights = w),
        mae = yardstick::mae_vec(test$mpg, p, case_weights = w),
        rsq = yardstick::rsq_trad_vec(test$mpg, p, case_weights = w)
      )
      expect_equal(regression_metrics(test$mpg, p, w)[1:3], peer)
      expect_equal(regression_metrics(fit, test, weights = w)[1:3], peer)
    }
  }
})

test_that("a tree's own loss is that of its criterion", {
  d <- transform(warpbreaks, e = rep(1:2, 27))
  grow <- function(...) cart_regressor(breaks ~ tension, d, prune = "none", ...)
  expect_equal(
    regression_metrics(grow())$mean_loss,
    mean(residuals(lm(breaks ~ tension, d))^2)
  )
  scores <- regression_metrics(grow(criterion = "absolute_error"), d)
  expect_equal(scores$mean_loss, scores$mae)

  rates <- grow(criterion = "poisson", exposure = e)
  peer <- glm(breaks ~ tension + offset(log(e)), poisson, d)
  scores <- regression_metrics(rates)
  expect_equal(scores$mean_loss, deviance(peer) / 81)
  expect_equal(regression_metrics(through_json(rates), d[-1], d$breaks), scores)

  gappy <- rbind(d, transform(d[1, ], e = NA))
  expect_true(all(is.na(regression_metrics(rates, gappy))))
  expect_equal(regression_metrics(rates, gappy, na.rm = TRUE), scores)
})

test_that("vectors have no loss of their own, and classes are refused", {
  expect_equal(
    regression_metrics(c(1, 3), c(2, 3)),
    data.frame(rmse = sqrt(0.5), mae = 0.5, rsq = 0.5, mean_loss = NA_real_)
  )
  expect_error(regression_metrics(iris_tree()), "class_metrics")
})
