policies <- function(n = 300) {
  d <- data.frame(x = runif(n), g = sample(letters[1:4], n, replace = TRUE))
  d$years <- rlnorm(n, 0, 1.5)
  d$y <- rpois(n, d$years * ifelse(d$x > 0.5, 8, 2) * (1 + (d$g == "a")))
  d
}

rate_tree <- function(formula, data, ...) {
  cart_regressor(formula, data, criterion = "poisson", ...)
}

test_that("a Poisson tree equals glm() with an offset on its leaves", {
  skip_if_not_installed("MASS")
  d <- MASS::Insurance
  for (w in list(rep(1, 64), rep(1:4, each = 16))) {
    fit <- rate_tree(Claims ~ ., d, exposure = Holders, weights = w, cp = 0.02)
    expect_identical(fit$terms$label, c("District", "Group", "Age"))
    leaf <- factor(predict(fit, type = "leaf"))
    peer <- glm(Claims ~ leaf + offset(log(Holders)), poisson, d, weights = w)
    expected <- unname(fitted(peer))
    expect_equal(fitted(fit), expected)
    expect_equal(predict(fit, d), expected)
    expect_equal(predict(fit, type = "rate"), expected / d$Holders)
    expect_equal(predict(fit, d[1:3], type = "rate"), expected / d$Holders)
    expect_equal(residuals(fit), d$Claims - expected)
    expect_equal(augment(fit, d)$.resid, d$Claims - expected)
    expect_equal(augment(fit)$.fitted, expected)
    expect_equal(rmse(fit), rmse(peer))
    expect_equal(glance(fit)$rmse, rmse(peer))
    expect_equal(rmse(fit, d, weights = w), rmse(peer))
    expect_equal(deviance(fit), deviance(peer))
    expect_equal(deviance(fit, d, weights = w), deviance(peer))
    expect_equal(
      glance(fit)$deviance.explained,
      1 - peer$deviance / peer$null.deviance
    )
  }
  fit <- rate_tree(Claims ~ ., d, exposure = Holders, min_weight_leaf = 4000)
  expect_gte(min(tree_rules(fit)$exposure), 4000)
  expect_text_snapshot(c(printed_lines(fit), printed_lines(summary(fit))))
})

test_that("a Tweedie tree is that of the rate, weighted by the exposure", {
  set.seed(1)
  d <- policies()
  grow <- function(...) {
    set.seed(2)
    cart_regressor(data = d, criterion = "tweedie", prune = "min", ...)
  }
  fit <- grow(y ~ x + g, exposure = years)
  rates <- grow(y / years ~ x + g, weights = years)
  expect_identical(tree_nodes(fit), tree_nodes(rates))
  expect_identical(pruning_path(fit), pruning_path(rates))
  expect_equal(deviance(fit, d), deviance(rates))
  expect_equal(sum(fitted(fit)), sum(d$y))
  expect_equal(sum(tree_rules(fit)$total), sum(d$y))
})

test_that("every way to give an exposure gives one tree", {
  set.seed(1)
  d <- policies()
  grow <- function(...) rate_tree(..., max_depth = 2)
  expected <- predict(grow(y ~ x + g, d, exposure = years), d)
  days <- transform(d, days = years * 365, years = NULL)
  logs <- transform(d, logged = log(years), years = NULL)
  per_year <- 365
  ways <- list(
    list(grow(y ~ . + offset(log(years)), d), d),
    list(grow(y ~ ., d, exposure = "years"), d),
    list(grow(y ~ ., d, exposure = d$years), d),
    list(grow(y ~ ., days, exposure = days / per_year), days),
    list(grow(y ~ . + stats::offset(log(days / 365)), days), days),
    list(grow(y ~ offset(logged) + ., logs), logs),
    list(
      cart_regressor(
        d[1:2],
        d$y,
        criterion = "poisson",
        exposure = d$years,
        max_depth = 2
      ),
      transform(d, exposure = years)
    )
  )
  for (way in ways) {
    expect_identical(way[[1]]$terms$label, c("x", "g"))
    expect_equal(predict(way[[1]], way[[2]][10:1, ]), expected[10:1])
    expect_equal(predict(through_json(way[[1]]), way[[2]]), expected)
  }

  odd <- grow(y ~ x, d, exposure = rev(rev(years)))
  expect_error(through_json(odd), "rev", class = "cartreg_json_error")

  other <- transform(d, exposure = 1)
  fit <- grow(y ~ x, other, exposure = other$years * 2)
  expect_refusal(predict(fit, other), "exposure.1")
})

test_that("an exposure goes through subset, update() and pruning", {
  set.seed(1)
  d <- policies()
  f <- y ~ x + g + offset(log(years))
  fit <- cart_regressor(f, d, criterion = "poisson", max_depth = 3)
  expect_identical(deparse(formula(fit)), deparse(f))
  named <- cart_regressor(
    y ~ x,
    d,
    criterion = "poisson",
    exposure = years,
    prune = "none"
  )
  expect_identical(
    fitted(update(fit, . ~ . - g)),
    fitted(update(named, . ~ ., max_depth = 3))
  )
  part <- update(fit, subset = x > 0.2)
  expect_identical(fitted(part), fitted(update(fit, data = d[d$x > 0.2, ])))
  small <- prune_tree(fit, leaves = 2)
  expect_equal(fitted(small), predict(small, d))
  expect_equal(deviance(small), deviance(small, d))
})

test_that("zero, negative and missing exposures have their stated results", {
  d <- data.frame(x = 1:4, e = c(2, 0, NA, 4), y = c(1, 0, NA, 6))
  grow <- function(...) rate_tree(y ~ x, transform(d, ...), exposure = e)
  fit <- grow()
  expect_identical(nobs(fit), 2L)
  expect_identical(fitted(fit), c(1, 0, NA, 6))
  expect_output(print(fit), "1 row with zero exposure")
  expect_identical(deviance(fit, d), 0)
  expect_identical(predict(fit, d), c(1, 0, NA, 6))
  expect_identical(deviance(fit, transform(d, y = c(1, 0, 1, 6))), NA_real_)

  expect_refusal(grow(y = c(1, 3, NA, 6)), "0 in row 2")
  expect_refusal(grow(y = c(1, 0, 0, 6)), "missing in row 3")
  expect_refusal(grow(e = c(2, 1, 1, -4)), "negative in row 4")
  expect_refusal(grow(e = c(Inf, 1, 1, 4)), "infinite in row 1")
  expect_refusal(grow(e = 0, y = 0), "every row")
  expect_refusal(grow(e = letters[1:4]), "numeric")
  expect_refusal(predict(fit, transform(d, e = -1)), "negative in row 1")
  expect_refusal(predict(fit, d["x"]), "type = \"rate\"")
  expect_refusal(deviance(fit, transform(d, y = 1)), "0 in row 2")
  expect_refusal(rate_tree(y ~ x, d, exposure = 1:3), "3 values")
  expect_refusal(rate_tree(y ~ offset(log(e)), d, exposure = e), "once")
  expect_refusal(cart_regressor(y ~ x, d, exposure = e), "poisson")
  expect_refusal(
    rate_tree(y ~ x, d, exposure = e, weights = rep(1e308, 4)),
    "too large in row 1"
  )
})

test_that("intervals cover at small and large exposures alike", {
  set.seed(1)
  grow <- function(d) rate_tree(y ~ ., d, exposure = years, prune = "1se")
  fit <- grow(policies(3000))
  fresh <- policies(6000)
  limits <- predict(fit, fresh, interval = "prediction", level = 0.8)
  expect_identical(limits[, "fit"], predict(fit, fresh))
  covered <- fresh$y >= limits[, "lwr"] & fresh$y <= limits[, "upr"]
  coverage <- tapply(covered, cut(fresh$years, c(0, 0.5, 3, Inf)), mean)
  expect_lt(max(abs(coverage - 0.8)), 0.06)

  odd <- transform(fresh[1:2, ], years = c(0, NA))
  expect_equal(
    unname(predict(fit, odd, interval = "prediction")),
    matrix(c(0, NA), 2, 3)
  )
  expect_identical(
    augment(fit, fresh, interval = "prediction", level = 0.8)$.upper,
    limits[, "upr"]
  )
  expect_identical(
    predict(through_json(fit), fresh, interval = "prediction", level = 0.8),
    limits
  )
})

test_that("explanations work in rates, and end at the prediction", {
  set.seed(1)
  d <- policies()
  d[1, c("years", "y")] <- 0
  fit <- rate_tree(y ~ ., d, exposure = years, max_depth = 1)
  candidates <- explain_split(fit, d)
  expect_equal(candidates$loss[candidates$chosen], deviance(fit))
  expect_output(print(candidates), "Unsplit, the rate is")
  totals <- function(steps) as.vector(rowsum(steps$change, steps$row))
  expect_equal(totals(explain_prediction(fit, d)), predict(fit, d))
  expect_equal(
    totals(explain_prediction(fit, d[1:2])),
    predict(fit, d, type = "rate")
  )
  rows <- data.frame(x = 0.9, years = c(2, NA))
  expect_text_snapshot(printed_lines(explain_prediction(fit, rows)))
})

test_that("a large exposure does not round an explanation's rates away", {
  d <- data.frame(x = 1:2, y = c(125, 375), days = 1e6)
  fit <- rate_tree(y ~ x, d, exposure = days)
  lines <- printed_lines(explain_prediction(fit, d[2, ]))
  expect_match(lines[1], "predicts y = 375$")
  expect_match(lines[3], " 0.000250$")
  expect_match(lines[4], " [+]0.000125 +0.000375$")
})

test_that("partykit is given rates", {
  skip_if_not_installed("partykit")
  set.seed(1)
  d <- policies()
  fit <- rate_tree(y ~ ., d, exposure = years, max_depth = 2)
  for (party in list(
    partykit::as.party(fit),
    partykit::as.party(fit, data = d)
  )) {
    expect_equal(unname(predict(party, d)), predict(fit, d, type = "rate"))
  }
})

test_that("a Tweedie offset is refused, since it is not glm()'s", {
  d <- data.frame(x = 1:4, y = c(0, 1, 5, 9), e = c(1, 2, 2, 4))
  formula <- y ~ x + offset(log(e))
  expect_refusal(cart_regressor(formula, d, criterion = "tweedie"), "`exposure")
  fit <- cart_regressor(formula, d, criterion = "poisson", max_depth = 0)
  fit <- update(
    fit,
    . ~ . - offset(log(e)),
    criterion = "tweedie",
    exposure = e
  )
  expect_equal(fitted(fit), d$e * 15 / 9)
})
